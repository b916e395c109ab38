// The outline, which is also the way through the picture for keyboards and screen readers.

import { byId, fill, h, setAttribute } from "./dom.js";
import { badges } from "./parts.js";

export class Outline {
  #element = byId("outline");
  #open = new Set();
  #rows = new Map();
  #nodes = [];
  #tree;
  #selected;

  constructor() {
    this.#element.addEventListener("keydown", (event) => this.#press(event));
    this.#element.addEventListener("click", (event) => {
      const node = this.#nodeAt(event.target);
      if (!event.target.matches(".twist") || !foldable(node)) return;
      event.preventDefault();
      this.#toggle(node);
    });
  }

  show(tree, selected) {
    const moved = selected?.href !== this.#selected?.href;
    [this.#tree, this.#selected] = [tree, selected];
    if (moved) for (const node of selected?.path ?? []) this.#open.add(node.href);
    this.#draw();
    const scrolls = this.#element.scrollHeight > this.#element.clientHeight;
    if (moved && scrolls) this.#rows.get(selected?.href)?.scrollIntoView({ block: "nearest" });
  }

  #isOpen(node) {
    return !node.parent || this.#open.has(node.href);
  }

  #visible(node) {
    const below = this.#isOpen(node) ? node.children : [];
    return [node, ...below.flatMap((child) => this.#visible(child))];
  }

  #draw() {
    const focused = this.#nodeAt(document.activeElement);
    const old = this.#rows;
    this.#nodes = this.#visible(this.#tree.root);
    this.#rows = new Map(
      this.#nodes.map(({ href }) => [href, old.get(href) ?? h("a", { href, role: "treeitem" })]),
    );
    for (const [href, row] of old) if (!this.#rows.has(href)) row.remove();
    const stop = [focused, this.#selected, this.#tree.root].find((at) => this.#rows.has(at?.href));
    this.#nodes.forEach((node, index) => {
      const [row, inPlace] = [this.#rows.get(node.href), this.#element.children[index] ?? null];
      this.#describe(row, node);
      row.tabIndex = node.href === stop.href ? 0 : -1;
      if (row !== inPlace) this.#element.insertBefore(row, inPlace);
    });
    if (focused) this.#rows.get(stop.href).focus({ preventScroll: true });
  }

  #describe(row, node) {
    row.title = node.label;
    row.style.cssText = `--hue: ${node.hue}; --level: ${node.path.length - 1}`;
    row.style.setProperty("--strength", node.strength ?? 0);
    row.classList.toggle("measured", Boolean(node.reading));
    setAttribute(row, "aria-level", node.path.length);
    setAttribute(row, "aria-selected", String(node === this.#selected));
    setAttribute(row, "aria-expanded", foldable(node) && String(this.#isOpen(node)));
    const label = h("span.label", { dir: "auto" }, node.label);
    const figure = h("span.figure", {}, node.reading ?? node.figure);
    fill(row, h("span.twist"), label, badges(node, true), figure);
  }

  #nodeAt(element) {
    return this.#nodes.find((node) => this.#rows.get(node.href).contains(element));
  }

  #toggle(node) {
    if (!this.#open.delete(node.href)) this.#open.add(node.href);
    this.#draw();
  }

  #press(event) {
    const node = this.#nodeAt(event.target);
    if (!node || event.altKey || event.ctrlKey || event.metaKey) return;
    const index = this.#nodes.indexOf(node);
    const [open, closed] = [true, false].map((is) => foldable(node) && this.#isOpen(node) === is);
    const go = (target) => this.#rows.get(target?.href)?.focus();
    const action = {
      ArrowDown: () => go(this.#nodes[index + 1]),
      ArrowUp: () => go(this.#nodes[index - 1]),
      ArrowRight: () => (closed ? this.#toggle(node) : go(node.children[0])),
      ArrowLeft: () => (open ? this.#toggle(node) : go(node.parent)),
      Home: () => go(this.#nodes[0]),
      End: () => go(this.#nodes.at(-1)),
    }[event.key];
    if (!action) return;
    event.preventDefault();
    action();
    this.#draw();
  }
}

const foldable = (node) => Boolean(node.parent) && node.children.length > 0;
