// The front page: what is rising, and what is new.

import { askTrends, intervalChooser, periodName, shareColumns, unitOf } from "./chart.js";
import { documentCards } from "./documents.js";
import { fill, h } from "./dom.js";
import { ago, counted, number } from "./format.js";
import { nodeLink, note, section } from "./parts.js";

const [RISING, NEWEST, CANDIDATES, UNUSUAL, RECENT] = [5, 4, 12, 3, 100];
// In standard deviations. With a hundred topics, some pass a lower mark by chance in every period.
const LEAST_SCORE = 3;

export function newsPage(refresh) {
  const [rising, rest] = [h("div"), h("div")];
  const heading = h("div.heading", {}, h("h2", {}, "Rising"), intervalChooser(refresh));

  async function load(collection) {
    const kind = collection.settings.tree ? "topic" : "theme";
    const [trends, newest, recent] = await Promise.all([
      askTrends(collection, { themes: kind === "theme" }),
      Promise.all(
        newestNodes(collection.treeOf(kind)).map((node) => origin(collection, kind, node)),
      ),
      kind === "topic" ? collection.latest({}, RECENT) : [],
    ]);
    const unusual = recent.sort((a, b) => b.novelty - a.novelty).slice(0, UNUSUAL);
    const subjects = kind === "topic" ? newest.filter(({ event }) => isBirth(event)) : [];
    fill(rising, risingList(collection, kind, trends));
    fill(
      rest,
      subjects.length > 0 && section("New subjects", originList(subjects)),
      section(`Newest ${kind}s`, originList(newest)),
      unusual.length > 0 && section("Unusual recent arrivals", documentCards(unusual)),
    );
    return { kind };
  }
  return { element: h("div", {}, heading, rising, rest), load };
}

function risingList(collection, kind, trends) {
  const { periods } = trends;
  if (periods.length < 2) {
    return note(
      `All documents so far fall in one ${unitOf(trends)}, so there is nothing to compare.`,
    );
  }
  const item = (trend) => {
    const node = collection.node(kind, trend[`${kind}_id`], trend.label);
    const usual = trend.expected_count < 0.5 ? "none" : number(trend.expected_count);
    const [plot] = shareColumns(periods, trend);
    return newsItem(node, `${counted(trend.counts.at(-1), "document")}, usually ${usual}`, plot);
  };
  const risen = trends.trends.filter((trend) => trend.score >= LEAST_SCORE).slice(0, RISING);
  const latest = periodName(periods.at(-1));
  if (!risen.length) return note(`No ${kind} is clearly above its usual share in ${latest}.`);
  return [
    note(`${latest}, against the ${counted(periods.length - 1, unitOf(trends))} before`),
    h("ul.news", {}, risen.map(item)),
  ];
}

/** Ids are given out in order, so the highest are the newest. */
const newestNodes = (tree) => tree.leaves.sort((a, b) => b.id - a.id).slice(0, CANDIDATES);

/** A node with the event that began it, if that is remembered. */
async function origin(collection, kind, node) {
  const request = { [`${kind}_id`]: node.id, word_count: 0, typical_count: 0 };
  try {
    const { lineage } = await collection.ask(kind === "topic" ? "GetTopic" : "GetTheme", request);
    return { node, event: lineage.find((event) => event[`${kind}_id`] === node.id) };
  } catch (refusal) {
    if (refusal.code === "NOT_FOUND") return { node }; // It has lost its last document since.
    throw refusal;
  }
}

const isBirth = (event) => event?.kind === "EVENT_KIND_BORN";

function originList(origins) {
  const item = ({ node, event }) => {
    const split = event?.kind === "EVENT_KIND_SPLIT";
    const how = isBirth(event) ? "born" : split && "cut from an old subject";
    return newsItem(node, how ? `${node.caption}, ${how} ${ago(event.time)}` : node.caption);
  };
  return h("ul.news", {}, origins.slice(0, NEWEST).map(item));
}

function newsItem(node, detail, plot) {
  const text = h("div", {}, nodeLink(node), h("small", {}, detail));
  return h("li", { style: `--hue: ${node.hue ?? 255}` }, text, plot);
}
