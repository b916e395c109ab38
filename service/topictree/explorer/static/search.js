// The page that a search leads to: a document with that id, names that hold it, and a word's uses.

import { documentCards } from "./documents.js";
import { fill, h } from "./dom.js";
import { counted, number } from "./format.js";
import { bars, branchOf, note, section } from "./parts.js";

const [TOPICS, LATEST] = [8, 8];

export function searchPage(query) {
  const element = h("div");

  async function load(collection) {
    const [found, uses, latest] = await Promise.all([
      collection.ask("GetDocuments", { ids: [query] }).catch(unlessInvalid),
      collection.settings.tree &&
        collection.ask("SearchWord", { word: query }).catch(unlessInvalid),
      collection.latest({ word: query }, LATEST).catch(unlessInvalid),
    ]);
    const exact = found?.documents.filter((stored) => !stored.error) ?? [];
    const topics = uses?.topics ?? [];
    const labelled = labelRows(collection, query, topics.length > 0);
    const useRow = (use) => {
      const node = collection.node("topic", use.topic_id, use.label);
      const value = use.document_count;
      return { node, value, figure: number(value), above: branchOf(node) };
    };
    const results = [
      exact.length > 0 && section("The document with this id", documentCards(exact)),
      topics.length > 0 &&
        section("Topics that use it most", bars(topics.slice(0, TOPICS).map(useRow))),
      labelled.length > 0 && section("In labels", bars(labelled.slice(0, TOPICS), 1)),
      latest?.length > 0 && section("Latest documents with it", documentCards(latest)),
    ].filter(Boolean);
    fill(
      element,
      h("h2", { dir: "auto" }, `“${query}”`),
      topics.length > 0 && note(`In ${counted(uses.document_count, "document")}`),
      results.length
        ? results
        : note("Nothing found. Try one word that is not a stop word, or a whole id."),
    );
    return { kind: "topic", id: exact[0]?.path.at(-1)?.topic_id, marks: marksOf(topics) };
  }
  return { element, load };
}

/** What cannot be an id may still be a word, and the other way round. */
function unlessInvalid(refusal) {
  if (refusal.code !== "INVALID_ARGUMENT") throw refusal;
}

/** Topics that are listed for using the word need not be listed again for their automatic labels. */
function labelRows({ topics, themes }, query, listed) {
  return [topics, themes].flatMap((tree) =>
    [...tree.nodes.values()]
      .filter((node) => node.parent && (node.named || !listed || tree === themes))
      .filter((node) => node.label.toLowerCase().includes(query.toLowerCase()))
      .map((node) => ({
        node,
        above: tree.kind,
        figure: node.figure,
        value: node.size / tree.root.size,
      })),
  );
}

function marksOf(uses) {
  const greatest = Math.max(...uses.map((use) => use.share));
  return uses.length ? new Map(uses.map((use) => [use.topic_id, use.share / greatest])) : null;
}
