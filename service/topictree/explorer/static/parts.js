// Pieces that the pages of the panel share.

import { h } from "./dom.js";
import { percent } from "./format.js";
import { link } from "./route.js";

export const note = (...text) => h("p.note", {}, ...text);

/** The warnings of an answer. */
export const notices = (warnings) =>
  warnings.map((text) => h("p.notice", {}, `${text[0].toUpperCase()}${text.slice(1)}.`));

export const section = (title, ...content) => h("section", {}, h("h3", {}, title), ...content);

/** A node of a tree as a link. One that is gone, or too small to be listed, has no href. */
export const nodeLink = (node) => h("a", { href: node.href, dir: "auto" }, node.label);

export const crumbs = (nodes) =>
  h(
    "ol",
    {},
    nodes.map((node) => h("li", {}, nodeLink(node))),
  );

/** The way up from a page. Escape takes its last step. */
export function trail(nodes) {
  const element = h("nav.crumbs", { "aria-label": "Path" }, crumbs(nodes));
  element.querySelector("li:last-child a").setAttribute("aria-keyshortcuts", "Escape");
  return element;
}

/** A link that a key follows too. With nowhere to go, it is greyed. */
export const stepLink = (text, href, key) =>
  h("a.button", href ? { href, "aria-keyshortcuts": key, title: `Key: ${key}` } : {}, text);

/** Whether a topic is taught, named, locked or new. `briefly`, a lock shows only at its top. */
export function badges(node, briefly) {
  const locked = node.locked && !(briefly && node.parent?.locked);
  const states = {
    taught: node.taught,
    named: node.named && !node.taught,
    locked,
    new: node.isNew,
  };
  return Object.keys(states)
    .filter((state) => states[state])
    .map(badge);
}

export const badge = (state) => h(`span.badge.${state}`, {}, state);

/** Rows of {node, figure, value, above, below}, each with a bar for its value out of `whole`. */
export function bars(rows, whole = Math.max(...rows.map((row) => row.value))) {
  const item = ({ node, figure, value, above, below }) =>
    h(
      "li",
      { style: `--hue: ${node.hue ?? 255}; --length: ${value / whole || 0}` },
      above && h("small", { dir: "auto" }, above),
      nodeLink(node),
      h("span.figure", {}, figure),
      below,
    );
  return h("ul.bars", {}, rows.map(item));
}

export const childBars = (node) =>
  bars(
    [...node.children, node.rest]
      .filter(Boolean)
      .map((child) => ({ node: child, figure: child.figure, value: child.size })),
  );

/** The labels between the root and a node. */
export const branchOf = (node) =>
  (node.path ?? [])
    .slice(1, -1)
    .map((step) => step.label)
    .join(" › ");

/** The more distinctive a word, the stronger its colour. Each leads to a search for it. */
export function wordChips(words) {
  const greatest = Math.max(...words.map(({ weight }) => weight));
  const chip = ({ word, weight }) => {
    const style = `--weight: ${Math.max(weight / greatest, 0) || 0}`;
    return h("li", {}, h("a", { href: link("search", word), style, dir: "auto" }, word));
  };
  return words.length ? h("ul.chips", {}, words.map(chip)) : note("No word stands out yet.");
}

/** Such as "120 documents · 4.5% of all · topic 7". */
export function sizeLine(tree, node) {
  const ofAll =
    tree.kind === "topic" && node.parent && `${percent(node.size / tree.root.size)} of all`;
  return note(
    [node.caption, ofAll, `${tree.kind} ${node.id}`].filter(Boolean).join(" · "),
    badges(node),
  );
}
