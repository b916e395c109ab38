// Documents as cards, and what the pages of documents share.

import { h } from "./dom.js";
import { counted, moment, percent } from "./format.js";
import { bars, branchOf, note, section } from "./parts.js";
import { link } from "./route.js";

/** `list` holds the options of the list that the document's Next and Previous will go through. */
export const card = (stored, list, ...more) =>
  h(
    "a.card",
    { href: link("document", stored.id, list) },
    h("span.excerpt", { dir: "auto" }, stored.snippet || stored.excerpt || stored.id),
    h(
      "small",
      {},
      h("bdi", {}, stored.id),
      stored.source && [" · ", h("bdi", {}, stored.source)],
      ` · ${moment(stored.time)}`,
      stored.similarity > 0 && ` · similarity ${stored.similarity.toFixed(2)}`,
      more,
    ),
  );

export function documentCards(documents, list) {
  const item = (stored) => h("li", {}, card(stored, list));
  return documents.length ? h("ul.cards", {}, documents.map(item)) : note("None.");
}

export const listLink = (text, list) =>
  h("a.button.onward", { href: link("documents", "", list) }, text);

/** Such as "1,204 documents", for a page that was counted. */
export const total = (count, { count_is_partial }) =>
  `${count_is_partial ? "at least " : ""}${counted(count, "document")}`;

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

/** `quote` gives what to show under one of the paths. Nothing is shown for a single one. */
export function mixtureSection(collection, mixture, quote = () => []) {
  const row = (part) => ({
    ...stepRow(collection, { ...part, probability: part.share }),
    below: quote(part),
  });
  return mixture.length > 1 && section("Shares of its words", bars(mixture.map(row), 1));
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
