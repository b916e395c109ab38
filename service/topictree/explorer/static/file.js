// Runs the one-file page, which has a tree inside it and no server behind it.

import { colourKey } from "./colours.js";
import { byId, h } from "./dom.js";
import { counted } from "./format.js";
import { Outline } from "./outline.js";
import { bars, branchOf, childBars, note, section, sizeLine, trail, wordChips } from "./parts.js";
import { Picture } from "./picture.js";
import { followRoutes, putInPanel } from "./route.js";
import { holdsAll, topicTree } from "./tree.js";

const topics = topicTree(JSON.parse(byId("tree").textContent));
const fileTitle = document.title;
const [picture, outline] = [new Picture(), new Outline()];

function topicPanel(node) {
  return [
    node.parent && trail(node.parent.path),
    h("h2", { dir: "auto" }, node.label),
    sizeLine(topics, node),
    node.parent && section("Words", wordChips(node.words)),
    node.children.length > 0 && section("Topics within", childBars(node)),
  ];
}

function searchPanel(query, found) {
  const row = (node) => ({ node, figure: node.figure, value: node.size, above: branchOf(node) });
  return [
    h("h2", { dir: "auto" }, `“${query}”`),
    note(`In the label or the words of ${counted(found.length, "topic")}.`),
    bars(found.map(row)),
  ];
}

function matching(query) {
  const wording = (node) => [node.label, ...node.words.map(({ word }) => word)].join(" ");
  return [...topics.nodes.values()]
    .filter((node) => node.parent && holdsAll(wording(node), query))
    .sort((a, b) => b.size - a.size);
}

// This page has no lists of documents.
for (const { rest, href } of topics.nodes.values()) if (rest) rest.href = href;

byId("totals").textContent = `${topics.root.caption} · ${counted(topics.nodes.size - 1, "topic")}`;

if (topics.measure) {
  const name = h("bdi", {}, `${topics.measure.name} `);
  byId("zoom").after(h("div.colouring", {}, h("div.key", {}, name, colourKey(topics.measure))));
}

followRoutes(({ kind, value }) => {
  const found = kind === "search" ? matching(value) : null;
  const selected = found ? null : (topics.nodes.get(Number(value)) ?? topics.root);
  const content = found ? searchPanel(value, found) : topicPanel(selected);
  putInPanel(h("div", { style: `--hue: ${selected?.hue ?? 255}` }, content));
  picture.show(topics, selected, found && new Map(found.map((node) => [node.id, 1])));
  outline.show(topics, selected);
  document.title = selected?.parent ? `${selected.label} · ${fileTitle}` : fileTitle;
});
