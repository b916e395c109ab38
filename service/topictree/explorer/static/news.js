// The front page: what is rising, and what is new.

import { unless } from "./api.js";
import { documentCards } from "./cards.js";
import { columns, during, intervalOf, unitChooser, unitOf } from "./chart.js";
import { fill, h } from "./dom.js";
import { periodOptions } from "./filters.js";
import { ago, counted, number } from "./format.js";
import { nodeLink, note, section } from "./parts.js";
import { link } from "./route.js";

const [NEWEST, CANDIDATES, UNUSUAL, RECENT] = [4, 12, 3, 100];
// In standard deviations. With a hundred themes, some pass a lower mark by chance in every period.
const LEAST_SCORE = 3;

export function newsPage(refresh) {
  const [rising, origins, arrivals] = [h("div"), h("div"), h("div")];
  const chooser = unitChooser(refresh);
  const heading = h("div.heading", {}, h("h2", {}, "Rising"), chooser);
  const kindOf = (collection) => (collection.settings.tree ? "topic" : "theme");

  async function follow(collection) {
    const kind = kindOf(collection);
    const [rises, ...newest] = await Promise.all([
      risesOf(collection, kind, intervalOf(chooser.value)),
      ...newestNodes(collection.treeOf(kind)).map((node) => origin(collection, kind, node)),
    ]);
    const subjects = kind === "topic" ? newest.filter(({ event }) => isBirth(event)) : [];
    fill(rising, risingList(collection, kind, rises));
    fill(
      origins,
      subjects.length > 0 && section("New subjects", originList(subjects)),
      section(`Newest ${kind}s`, originList(newest)),
    );
  }

  async function load(collection) {
    const [recent] = await Promise.all([
      collection.settings.tree ? collection.latest({}, RECENT) : [],
      follow(collection),
    ]);
    const unusual = recent.sort((a, b) => b.novelty - a.novelty).slice(0, UNUSUAL);
    fill(
      arrivals,
      unusual.length > 0 && section("Unusual recent arrivals", documentCards(unusual)),
    );
    return { kind: kindOf(collection), filter: {} };
  }
  return { element: h("div", {}, heading, rising, origins, arrivals), load, follow };
}

/** Topics rise as a report has it: by one matter, at any level, and the largest rise first. */
async function risesOf(collection, kind, interval) {
  const request = kind === "theme" ? { themes: true } : { ids: [collection.topics.root.id] };
  const found = await collection.ask("GetTrends", { ...request, interval });
  const [unit, last] = [unitOf(found), found.periods.at(-1)];
  if (kind === "theme" || !last) {
    return { ...found, unit, risen: found.trends.filter(({ score }) => score >= LEAST_SCORE) };
  }
  const report = await collection.ask("GetReport", {
    interval: found.interval,
    end_time: last.unfinished ? undefined : last.end_time,
    example_count: 0,
  });
  const gain = (topic) => topic.document_count - topic.expected_count;
  const risen = [...report.new, ...report.rose].sort((a, b) => gain(b) - gain(a));
  return { periods: report.periods, unit, risen };
}

function risingList(collection, kind, { periods, unit, risen }) {
  const earlier = periods.slice(0, -1).filter((period) => period.document_count);
  if (!earlier.length) {
    return note(`All recent documents fall in one ${unit}, so there is nothing to compare.`);
  }
  const item = (trend) => {
    const whole = collection.node(kind, trend[`${kind}_id`], trend.label);
    const node = trend.unsorted ? { ...whole, ...whole.rest, label: trend.label } : whole;
    const usual = trend.expected_count < 0.5 ? "none" : number(trend.expected_count);
    const plot = columns(periods, { value: (period) => trend.counts[periods.indexOf(period)] });
    const size = `${counted(trend.counts.at(-1), "document")}, usually ${usual}`;
    const label = trend.headline || node.label;
    if (trend.word) {
      const search = `counted:${trend.word}`;
      const href = link("documents", "", { search, ...periodOptions(periods.at(-1)) });
      return newsItem({ ...node, label, href }, `${size}, in any topic`, plot);
    }
    const detail = label === node.label ? size : `${size}, in ${node.label}`;
    return newsItem({ ...node, label }, detail, plot);
  };
  const latest = during(periods.at(-1), unit);
  if (!risen.length) return note(`No ${kind} is clearly above its usual share ${latest}.`);
  return [
    note(`Counted ${latest}, against the ${counted(periods.length - 1, unit)} before`),
    h("ul.news", {}, risen.map(item)),
  ];
}

/** Ids are given out in order, so the highest are the newest. */
const newestNodes = (tree) => tree.leaves.sort((a, b) => b.id - a.id).slice(0, CANDIDATES);

/** A node with the event that began it, if that is remembered. */
async function origin(collection, kind, node) {
  const details = await collection.details(kind, node.id).catch(unless("NOT_FOUND"));
  return { node, event: details?.lineage.find((event) => event[`${kind}_id`] === node.id) };
}

const isBirth = (event) => event?.kind === "EVENT_KIND_BORN" && !event.by_person;

function originList(origins) {
  const item = ({ node, event }) => {
    const split = event?.kind === "EVENT_KIND_SPLIT";
    const learned = isBirth(event) ? "born" : split && "cut from an old subject";
    const how = event?.by_person ? "made by a person" : learned;
    return newsItem(node, how ? `${node.caption}, ${how} ${ago(event.time)}` : node.caption);
  };
  return h("ul.news", {}, origins.slice(0, NEWEST).map(item));
}

function newsItem(node, detail, plot) {
  const text = h("div", {}, nodeLink(node), h("small", {}, detail));
  return h("li", { style: `--hue: ${node.hue ?? 255}` }, text, plot);
}
