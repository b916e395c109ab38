// The zoomable picture: two levels of the tree as nested tiles, with areas in proportion to size.

import { byId, fill, h, setAttribute } from "./dom.js";
import { badges, crumbs } from "./parts.js";
import { remember } from "./route.js";
import { furtherWords } from "./tree.js";
import { squarify } from "./treemap.js";

// In pixels. tree.css has the same line height and padding.
const [LINE, PADDING, HEADING, BRANCH_GAP, LEAF_GAP] = [15, 5, 24, 5, 2];
// Below this, as on a phone, tiles within tiles would be too small to read or to tap.
const TWO_LEVEL_WIDTH = 440;

export class Picture {
  #element = byId("picture");
  #tiles = new Map();
  #zoomId;
  #view;

  constructor() {
    new ResizeObserver(() => this.#view && this.show(...this.#view)).observe(this.#element);
  }

  /** `marks`, if given, holds a strength from 0 to 1 for each leaf that should stand out. */
  show(tree, selected, marks) {
    this.#view = [tree, selected, marks];
    const { clientWidth: width, clientHeight: height } = this.#element;
    if (!width) return;
    const levels = width < TWO_LEVEL_WIDTH ? 1 : 2;
    const zoom = this.#zoomFor(selected ?? tree.root, levels);
    this.#zoomId = zoom.id;
    fill(byId("zoom"), crumbs(zoom.path));
    const old = this.#tiles;
    this.#tiles = new Map();
    for (const place of layOut(zoom, { x: 0, y: 0, width, height }, levels)) {
      const { node } = place;
      const key = node.path ? node.href : `${node.href} rest`;
      const tile = old.get(key) ?? this.#element.appendChild(h("a", { tabindex: -1 }));
      old.delete(key);
      this.#tiles.set(key, tile);
      draw(tile, place, marks ? markOf(node, marks) : null);
      setAttribute(tile, "aria-current", selected?.path.includes(node) && place.role === "leaf");
    }
    for (const tile of old.values()) tile.remove();
  }

  /** A branch is zoomed into. A leaf keeps the zoom that it was chosen in, if it is in that. */
  #zoomFor(selected, levels) {
    if (selected.children.length || !selected.parent) return selected;
    const showing = selected.path.slice(-1 - levels, -1);
    const wanted = history.state?.zoom ?? this.#zoomId;
    const zoom = showing.find((node) => node.id === wanted) ?? selected.parent;
    remember("zoom", zoom.id);
    return zoom;
  }
}

function* layOut(zoom, box, levels) {
  const flat = zoom.children.every((child) => !child.children.length);
  for (const [node, outer] of divide(zoom, box, flat ? LEAF_GAP : BRANCH_GAP)) {
    const fits = levels > 1 && outer.width > 56 && outer.height > 2 * HEADING;
    const nested = fits && node.children.length > 0;
    yield { node, box: outer, role: nested ? "branch" : "leaf" };
    if (!nested) continue;
    const inside = {
      x: outer.x + LEAF_GAP,
      y: outer.y + HEADING,
      width: outer.width - 2 * LEAF_GAP,
      height: outer.height - HEADING - LEAF_GAP,
    };
    for (const [child, inner] of divide(node, inside, LEAF_GAP)) {
      yield { node: child, box: inner, role: "leaf" };
    }
  }
}

function divide(parent, box, gap) {
  const children = [...parent.children, parent.rest]
    .filter((child) => child?.size > 0)
    .sort((a, b) => b.size - a.size);
  const grown = { ...box, width: box.width + gap, height: box.height + gap };
  return squarify(
    children.map((child) => child.size),
    grown,
  ).map((tile, index) => [
    children[index],
    { ...tile, width: Math.max(tile.width - gap, 1), height: Math.max(tile.height - gap, 1) },
  ]);
}

const markOf = (node, marks) =>
  Math.max(marks.get(node.id) ?? 0, ...node.children.map((child) => markOf(child, marks)));

function draw(tile, { node, box, role }, mark) {
  const roomy = box.width > 140 && box.height > 105;
  const room = roomy ? "roomy" : box.width < 76 ? "narrow" : "";
  const cornerFree = box.width > 50 && box.height > (box.width > 140 ? 38 : 68);
  const hasFigure = role === "branch" ? box.width > 190 : cornerFree;
  const lines = Math.floor((box.height - PADDING) / LINE) - hasFigure;
  tile.className = `tile ${role} ${room} ${node.path ? "" : "rest"}`;
  tile.classList.toggle("measured", Boolean(node.reading));
  tile.href = node.href;
  const caption = [node.caption, node.reading].filter(Boolean).join(" · ");
  tile.title = `${node.label}\n${caption}\n${furtherWords(node).join(", ")}`;
  tile.style.cssText = `
    left: ${box.x}px; top: ${box.y}px; width: ${box.width}px; height: ${box.height}px;
    --hue: ${node.hue}; --strength: ${node.strength ?? 0}; --mark: ${mark ?? 1}; --lines: ${lines}`;
  const more = roomy && h("span.more", {}, furtherWords(node).join(" "));
  const label = h("b", { dir: "auto" }, node.label, box.width >= 76 && badges(node, true));
  const text = box.width > 34 && lines > 0 && h("span.text", { dir: "auto" }, label, more);
  const figure = hasFigure && h("span.figure", {}, node.reading ?? node.figure);
  fill(tile, role === "branch" ? label : text, figure);
}
