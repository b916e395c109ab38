// The page that a search leads to: what has that id, labels that hold it, and its uses.

import { unless } from "./api.js";
import { documentCards, listLink } from "./cards.js";
import { intervalOf, unitChooser, unitOf } from "./chart.js";
import { cutOffSlider } from "./cut-off.js";
import { openDialog } from "./dialog.js";
import { choices, fill, h, labelled } from "./dom.js";
import { filterOf } from "./filters.js";
import { counted, number, quoted } from "./format.js";
import { newTopic } from "./new-topic.js";
import { bars, branchOf, note, notices, section } from "./parts.js";
import { amend, link } from "./route.js";
import { charts } from "./timeline.js";
import { holdsAll } from "./tree.js";

const [TOPICS, LATEST] = [8, 8];
const WAYS = { "": "Its words", meaning: "Its meaning" };

/** The option `meaning` is the cut-off of a search by meaning, or "default". */
export function searchPage(query, { meaning }, refresh) {
  function set(cutOff) {
    amend({ meaning: (meaning = cutOff) });
    refresh();
  }
  const title = quoted(query);
  const way = h(
    "select",
    {},
    choices(Object.keys(WAYS), (value) => WAYS[value]),
  );
  const [slider, units] = [cutOffSlider(set), unitChooser(refresh)];
  const [top, period, plots, bottom] = ["div", "h3", "div", "div"].map((tag) => h(tag));
  const time = h("section", {}, h("div.heading", {}, period, units), plots);
  const controls = h("div.controls.filters", {}, labelled("Search by", way), slider.element);
  const element = h("div", {}, h("h2", { dir: "auto" }, title), controls, top, time, bottom);
  way.value = meaning ? "meaning" : "";
  way.addEventListener("change", () => set(way.value && "default"));

  let making;
  top.addEventListener("click", ({ target }) => target.matches(".make") && openDialog(making()));

  async function load(collection) {
    const [byId, found] = await Promise.all([
      // What cannot be an id may still be a word.
      collection.ask("GetDocuments", { ids: [query] }).catch(unless("INVALID_ARGUMENT")),
      collection.ask("SearchDocuments", {
        query,
        by_meaning: Boolean(meaning),
        min_similarity: Number(meaning) || undefined,
        interval: intervalOf(units.value),
        page_size: LATEST,
        snippets: true,
      }),
    ]);
    const { topics, document_count, count_outside_periods } = found;
    const cutOff = meaning && String(Number(found.min_similarity.toFixed(4)));
    const list = { search: query, meaning: cutOff, order: meaning && "alike" };
    const exact = byId?.documents.filter((stored) => !stored.error) ?? [];
    const inLabels = labelRows(collection, query);
    const numbered = collection.topics.nodes.get(Number(/^#?(\d+)$/.exec(query)?.[1]));
    const useRow = ({ topic_id, label, unsorted, document_count: value }) => {
      const node = collection.node("topic", topic_id, label);
      const href = link("documents", "", { ...list, topic: topic_id, unsorted: unsorted && "yes" });
      const figure = h("a", { href }, number(value));
      return { node: unsorted ? { ...node, label } : node, value, figure, above: branchOf(node) };
    };
    const periods = found.periods.map((it) => ({ ...it, count: it.document_count }));
    const isEmpty = !(document_count || exact.length || numbered || inLabels.length);
    const first = meaning ? "Most alike" : "Latest documents with it";
    const search = { query, min_similarity: Number(cutOff) || undefined };
    making = () => newTopic(collection, collection.topics.root, search);
    controls.hidden = !collection.settings.embed;
    slider.show(cutOff, found.cut_offs);
    fill(
      top,
      document_count > 0 &&
        h(
          "div.controls",
          {},
          listLink(`List ${counted(document_count, "document")}`, list),
          meaning && listLink("Nearest the cut-off", { ...list, order: "unlike" }),
          collection.settings.tree && h("button.make", { type: "button" }, "Make a topic of them"),
        ),
      notices(found.warnings),
      isEmpty &&
        note(`Nothing found. Try ${meaning ? "a lower cut-off" : "fewer words, or a whole id"}.`),
      exact.length > 0 && section("The document with this id", documentCards(exact)),
      numbered && section("The topic with this id", bars([rowOf(collection.topics, numbered)], 1)),
      topics.length > 0 &&
        section("Topics that use it most", bars(topics.slice(0, TOPICS).map(useRow))),
    );
    time.hidden = !document_count;
    fill(period, `Found by ${unitOf(found)}`);
    fill(
      plots,
      charts({ periods, unit: unitOf(found) }, list, true),
      count_outside_periods > 0 &&
        note(`${counted(count_outside_periods, "document")} at other times.`),
    );
    fill(
      bottom,
      inLabels.length > 0 && section("In labels", bars(inLabels, 1)),
      document_count > 0 && section(first, documentCards(found.documents, list)),
    );
    const id = exact[0]?.path.at(-1)?.topic_id;
    return { title, kind: "topic", id, marks: marksOf(topics), filter: filterOf(list) };
  }
  return { element, load };
}

function labelRows({ topics, themes }, query) {
  return [topics, themes].flatMap((tree) =>
    [...tree.nodes.values()]
      .filter((node) => node.parent && holdsAll(node.label, query))
      .map((node) => rowOf(tree, node)),
  );
}

const rowOf = (tree, node) => ({
  node,
  above: tree.kind === "theme" ? "theme" : branchOf(node) || "top level",
  figure: node.figure,
  value: node.size / tree.root.size,
});

function marksOf(uses) {
  const greatest = Math.max(...uses.map((use) => use.share));
  return uses.length ? new Map(uses.map((use) => [use.topic_id, use.share / greatest])) : null;
}
