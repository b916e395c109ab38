// The page that a search leads to: what has that id, labels that hold it, and its uses.

import { unless } from "./api.js";
import { documentCards, listLink } from "./cards.js";
import { fill, h } from "./dom.js";
import { filterOf } from "./filters.js";
import { counted, number } from "./format.js";
import { bars, branchOf, note, section } from "./parts.js";
import { link } from "./route.js";
import { holdsAll } from "./tree.js";

const [TOPICS, LATEST] = [8, 8];

export function searchPage(query) {
  const element = h("div");
  const [title, list] = [`“${query}”`, { search: query }];
  const filter = filterOf(list);

  async function load(collection) {
    const [found, uses, page] = await Promise.all([
      // What cannot be an id may still be a word.
      collection.ask("GetDocuments", { ids: [query] }).catch(unless("INVALID_ARGUMENT")),
      collection.ask("SearchWord", { word: query, search_excerpts: true }),
      collection.page({ ...filter, newest_first: true }, LATEST),
    ]);
    const exact = found?.documents.filter((stored) => !stored.error) ?? [];
    const { topics, document_count } = uses;
    const labelled = labelRows(collection, query);
    const numbered = collection.topics.nodes.get(Number(/^#?(\d+)$/.exec(query)?.[1]));
    const useRow = (use) => {
      const node = collection.node("topic", use.topic_id, use.label);
      const there = link("documents", "", { ...list, topic: use.topic_id });
      const value = use.document_count;
      return { node, value, figure: h("a", { href: there }, number(value)), above: branchOf(node) };
    };
    const results = [
      exact.length > 0 && section("The document with this id", documentCards(exact)),
      numbered && section("The topic with this id", bars([rowOf(collection.topics, numbered)], 1)),
      topics.length > 0 &&
        section("Topics that use it most", bars(topics.slice(0, TOPICS).map(useRow))),
      labelled.length > 0 && section("In labels", bars(labelled, 1)),
      document_count > 0 &&
        section("Latest documents with it", documentCards(page.documents, list)),
    ].filter(Boolean);
    fill(
      element,
      h("h2", { dir: "auto" }, title),
      document_count > 0 &&
        h("div.controls", {}, listLink(`List ${counted(document_count, "document")}`, list)),
      results.length ? results : note("Nothing found. Try fewer words, or a whole id."),
    );
    const id = exact[0]?.path.at(-1)?.topic_id;
    return { title, kind: "topic", id, marks: marksOf(topics), filter };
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
