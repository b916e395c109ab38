// Documents in the panel: as cards in a list, and one in full.

import { fill, h } from "./dom.js";
import { counted, moment, percent } from "./format.js";
import { bars, branchOf, note, section } from "./parts.js";
import { link } from "./route.js";

export function documentCards(documents) {
  const card = (stored) =>
    h(
      "li",
      {},
      h(
        "a",
        { href: link("document", stored.id) },
        h("span.excerpt", { dir: "auto" }, stored.excerpt || stored.id),
        h("small", {}, h("bdi", {}, stored.source || stored.id), ` · ${moment(stored.time)}`),
      ),
    );
  return documents.length ? h("ul.cards", {}, documents.map(card)) : note("None.");
}

/** Rows for `bars`. */
export function stepRow(collection, step) {
  const node = collection.node("topic", step.topic_id, step.label);
  return {
    node,
    above: branchOf(node),
    value: step.probability,
    figure: percent(step.probability),
  };
}

export function themeSection(collection, themes) {
  const row = ({ theme_id, share }) => ({
    node: collection.node("theme", theme_id),
    value: share,
    figure: percent(share),
  });
  return themes.length > 0 && section("Themes", bars(themes.slice(0, 6).map(row), 1));
}

export const noveltyText = (novelty) =>
  novelty < 0.5
    ? `more ordinary than ${percent(1 - novelty)} of recent arrivals`
    : `more unusual than ${percent(novelty)} of recent arrivals`;

export function documentPage(id) {
  const element = h("div");
  async function load(collection) {
    const [stored] = (await collection.ask("GetDocuments", { ids: [id] })).documents;
    if (stored.error) {
      fill(element, h("h2", { dir: "auto" }, id), note("There is no document with this id."));
      return {};
    }
    fill(element, describe(collection, stored));
    return { kind: "topic", id: stored.path.at(-1)?.topic_id };
  }
  return { element, load };
}

function describe(collection, stored) {
  const steps = stored.path.slice(1).map((step) => ({ ...stepRow(collection, step), above: "" }));
  const facts = [
    ["Time", moment(stored.time)],
    ["Source", stored.source],
    ["Length", counted(stored.word_count, "usable word")],
    ["On arrival", steps.length > 0 && noveltyText(stored.novelty)],
    ...Object.entries(stored.metadata).sort(),
  ].filter(([, value]) => value);
  const fact = ([name, value]) => [h("dt", {}, name), h("dd", {}, h("bdi", {}, value))];
  return [
    note("Document"),
    h("h2", { dir: "auto" }, stored.id),
    stored.excerpt && h("blockquote", { dir: "auto" }, stored.excerpt),
    h("dl", {}, facts.map(fact)),
    steps.length > 0 && section("Path", bars(steps, 1)),
    themeSection(collection, stored.themes),
  ];
}
