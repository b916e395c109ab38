// The topics, or the themes under a root of their own, in the one shape that all views draw.

import { colourBy } from "./colours.js";
import { counted, number, percent } from "./format.js";
import { link } from "./route.js";

const HUES = [255, 160, 55, 320, 205, 20, 120, 290, 88, 350, 182, 230];
const huesById = new Map();

export class Tree {
  /** `nodes` come parents first, each with an id, a parentId, a label, words and a size. */
  constructor(kind, nodes) {
    this.kind = kind;
    this.root = nodes[0];
    this.nodes = new Map(nodes.map((node) => [node.id, node]));
    for (const node of nodes) {
      const parent = this.nodes.get(node.parentId);
      Object.assign(node, { parent, children: [], path: [...(parent?.path ?? []), node] });
      parent?.children.push(node);
    }
    this.#colour();
  }

  get leaves() {
    return [...this.nodes.values()].filter((node) => node.parent && !node.children.length);
  }

  /** A branch keeps its hue for as long as it lives, and a new one gets the least used. */
  #colour() {
    const old = huesById.get(this.kind) ?? new Map();
    const ids = this.root.children.map((branch) => branch.id);
    const hues = new Map(ids.filter((id) => old.has(id)).map((id) => [id, old.get(id)]));
    const uses = (hue) => [...hues.values()].filter((other) => other === hue).length;
    for (const id of ids.filter((id) => !old.has(id))) {
      hues.set(
        id,
        HUES.reduce((best, hue) => (uses(hue) < uses(best) ? hue : best)),
      );
    }
    huesById.set(this.kind, hues);
    for (const node of this.nodes.values()) node.hue = hues.get(node.path[1]?.id) ?? HUES[0];
  }
}

const NO_TOPICS = [{ topic_id: 1, parent_id: 0, document_count: 0, words: [] }];

export function topicTree({ topics = [], new_topic_ids = [], measure }) {
  const nodes = (topics.length ? topics : NO_TOPICS).map((topic) => ({
    id: topic.topic_id,
    parentId: topic.parent_id,
    href: link("topic", topic.topic_id),
    label: topic.parent_id || topic.named ? topic.label : "All topics",
    named: topic.named,
    taught: topic.taught,
    locked: topic.locked,
    edited: topic.edited,
    isNew: new_topic_ids.includes(topic.topic_id),
    words: topic.words,
    measure: topic.measure,
    restMeasure: topic.unsorted_measure,
    size: topic.document_count,
    figure: number(topic.document_count),
    caption: counted(topic.document_count, "document"),
  }));
  const tree = new Tree("topic", nodes);
  for (const node of nodes) node.rest = restOf(node);
  if (measure) colourBy(tree, measure);
  return tree;
}

/** The documents that stop at a branch, as if they were a child of it. */
function restOf(node) {
  const size = node.children.reduce((left, child) => left - child.size, node.size);
  if (!node.children.length || size <= 0) return null;
  const { id, hue } = node;
  const href = link("documents", "", { topic: id, unsorted: "yes" });
  const label = node.parent ? "In none of these" : "Unsorted";
  const sizes = { size, figure: number(size), caption: counted(size, "document") };
  return { id, href, hue, label, words: [], children: [], measure: node.restMeasure, ...sizes };
}

export function themeTree(themes) {
  const root = { id: 0, href: "#themes", label: "All themes", words: [], size: 1 };
  const nodes = themes.map((theme) => ({
    id: theme.theme_id,
    parentId: root.id,
    href: link("theme", theme.theme_id),
    label: theme.label,
    named: theme.named,
    words: theme.words,
    size: theme.share,
    figure: percent(theme.share),
    caption: `${percent(theme.share)} of all words`,
  }));
  return new Tree("theme", [root, ...nodes]);
}

/** Whether a text has every word of a query, in any order and letter case. */
export const holdsAll = (text, query) =>
  query
    .toLowerCase()
    .split(/\s+/)
    .every((word) => text.toLowerCase().includes(word));

/** The words of a node that its label does not already show. */
export function furtherWords(node) {
  const shown = node.label.toLowerCase().split(/[ ,]+/);
  return node.words.map(({ word }) => word).filter((word) => !shown.includes(word));
}
