// The page of one document, with the way to its neighbours in a list and to similar ones.

import { unless } from "./api.js";
import { documentCards, mixtureSection, noveltyText, stepRow, themeSection } from "./cards.js";
import { fieldsOf } from "./collection.js";
import { corrections } from "./corrections.js";
import { fill, h } from "./dom.js";
import { fieldName, filterOf, orderOf, reversed } from "./filters.js";
import { counted, moment } from "./format.js";
import { badge, bars, note, section, stepLink, trail } from "./parts.js";
import { link } from "./route.js";
import { wholeText } from "./text.js";

const SIMILAR = 6;

export function documentPage(id, options) {
  const [top, left, right] = [h("div"), h("div"), h("div")];
  let shown;
  const controls = h(
    "div.controls",
    {},
    corrections(() => shown),
  );
  const element = h("div", {}, top, controls, h("div.halves", {}, left, right));
  // Settled once, since a correction changes the document's place in its list.
  let list, neighbours;

  async function load(collection) {
    const request = { ids: [id], mixture: collection.settings.tree, highlights: true, plain: true };
    const get = async (asked) => (await collection.ask("GetDocuments", asked)).documents[0];
    const [stored, sent] = await Promise.all([get(request), get({ ids: [id], text: true })]);
    shown = [collection, [stored]];
    controls.hidden = Boolean(stored.error) || !collection.settings.tree;
    if (stored.error) {
      fill(top, h("h2", { dir: "auto" }, id), note("There is no document with this id."));
      for (const half of [left, right]) fill(half);
      return { title: id };
    }
    const leaf = stored.path.at(-1)?.topic_id;
    list ??= Object.keys(options).length ? options : { topic: leaf };
    neighbours ??= await neighboursOf(collection, id, list);
    const { results } = await collection.ask("FindSimilar", { id, count: SIMILAR });
    const similar = results.map((result) => result.document);
    const step = (text, other, key) =>
      stepLink(text, other && link("document", other.id, list), key);
    fill(
      top,
      trail([{ label: "Back to the list", href: link("documents", "", { ...list, row: id }) }]),
      h(
        "div.heading",
        {},
        h("h2", { dir: "auto" }, id),
        h(
          "nav.controls",
          {},
          stored.link &&
            h("a.button", { href: stored.link, target: "_blank", rel: "noreferrer" }, "Open original"),
          step("Previous", neighbours[0], "p"),
          step("Next", neighbours[1], "n"),
        ),
      ),
    );
    fill(left, wholeText(stored, sent.text), describe(collection, stored));
    fill(right, section("Similar documents", documentCards(similar)));
    return { title: id, kind: "topic", id: leaf };
  }
  return { element, load, wide: true };
}

/** The one before and the one after. A list by certainty can only be followed forwards. */
function neighboursOf(collection, after_id, list) {
  const order = orderOf(list);
  const first = async (direction) => {
    const request = { ...filterOf(list), ...direction, after_id };
    return (await collection.page(request, 1).catch(unless("NOT_FOUND")))?.documents[0];
  };
  const before = !order.least_certain_first && first(reversed(order));
  return Promise.all([before, first(order)]);
}

function describe(collection, stored) {
  const steps = stored.path.slice(1).map((step) => ({ ...stepRow(collection, step), above: "" }));
  const others = ([field, value]) => [
    field === "source" ? "Source" : fieldName(field),
    h("a", { href: link("documents", "", { [field]: value }) }, value),
  ];
  const facts = [
    ["Time", moment(stored.time)],
    ["Length", counted(stored.word_count, "usable word")],
    ["On arrival", steps.length > 0 && noveltyText(stored.novelty)],
    ...fieldsOf(stored).map(others),
  ].filter(([, value]) => value);
  const fact = ([name, value]) => [h("dt", {}, name), h("dd", {}, h("bdi", {}, value))];
  return [
    h("dl", {}, facts.map(fact)),
    steps.length > 0 &&
      section(["Path", stored.taught_topic_id > 0 && badge("taught")], bars(steps, 1)),
    mixtureSection(collection, stored.mixture),
    themeSection(collection, stored.themes),
  ];
}
