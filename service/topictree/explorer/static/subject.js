// The page of one topic or theme.

import { unless } from "./api.js";
import { documentCards, listLink } from "./cards.js";
import { fill, h } from "./dom.js";
import { subjectEdits } from "./edits.js";
import { lineage } from "./lineage.js";
import { measureSection } from "./measure.js";
import { childBars, nodeLink, note, section, sizeLine, trail, wordChips } from "./parts.js";
import { link } from "./route.js";
import { timeline } from "./timeline.js";
import { whySection } from "./why.js";

const [WORDS, TYPICAL, LATEST] = [16, 3, 5];
// More are fetched than shown, for the sources and metadata that the filters suggest.
const FETCHED = 30;

export function subjectPage(kind, id, options, refresh) {
  const [path, title, size, top, rest] = ["div", "h2", "div", "div", "div"].map((tag) => h(tag));
  const lists = h("div.controls");
  const [edits, time] = [subjectEdits(kind), timeline(kind, options, refresh)];
  const why = whySection(options, refresh);
  const sections = [top, time.element, why.element, rest];
  const [gone, body] = [h("div"), h("div", {}, size, lists, edits.element, sections)];
  const element = h("div", {}, path, title, gone, body);
  title.dir = "auto";
  let node;

  async function load(collection) {
    const filter = { [`${kind}_id`]: id };
    const [details, latest, counts] = await Promise.all([
      collection.details(kind, id, WORDS, TYPICAL),
      collection.latest({ ...filter, by_time: true }, FETCHED),
      time.ask(collection, id),
    ]);
    node = collection.node(kind, details.id, details.subject.label);
    const isRoot = node === collection.topics.root;
    const events = !isRoot && (await lineage(collection, kind, node.id, details));
    const causes = kind === "topic" && (await why.ask(collection, node.id, counts));
    const list = { [kind]: node.id };
    if (node.hue) element.style.setProperty("--hue", node.hue);
    fill(path, node.parent && trail(node.parent.path));
    showHead(collection);
    fill(
      lists,
      listLink("All documents", list),
      kind === "topic" && listLink("Least certain", { ...list, order: "uncertain" }),
      node.taught &&
        h("a.button.onward", { href: link("accuracy", "", list) }, "Doubtful tags"),
    );
    edits.aim(collection, node);
    fill(
      top,
      node.id !== id && h("p.notice", {}, `The ${kind} with id ${id} was merged into this one.`),
      details.subject.line && h("p.line", { dir: "auto" }, h("q", {}, details.subject.line)),
      !isRoot && section("Words", wordChips(details.subject.words)),
      node.measure && measureSection(node, collection.topics.measure),
    );
    time.show(collection, node, counts);
    why.show(causes);
    fill(
      rest,
      node.children?.length > 0 && section("Topics within", childBars(node)),
      !isRoot && section("Typical documents", documentCards(details.typical_documents, list)),
      section("Latest documents", documentCards(latest.slice(0, LATEST), list)),
      events && section("Lineage", events),
    );
    return { title: node.label, kind, id: node.id, filter };
  }

  function showHead(collection) {
    fill(gone);
    body.hidden = false;
    const now = collection.treeOf(kind).nodes.get(node.id) ?? node;
    fill(title, now.label);
    fill(size, sizeLine(collection.treeOf(kind), now));
  }

  /** A theme may also be missing for being small. */
  const isMissing = (collection) => !collection.treeOf(kind).nodes.has(node.id);

  async function follow(collection) {
    const heir = isMissing(collection)
      ? await collection.details(kind, node.id).catch(unless("NOT_FOUND"))
      : node;
    if (heir?.id === node.id) return showHead(collection);
    const fate = heir
      ? ["was merged into ", nodeLink(collection.node(kind, heir.id, heir.subject.label)), "."]
      : "has no documents any more.";
    fill(gone, h("p.notice", {}, `This ${kind} has gone: it `, fate));
    body.hidden = true;
  }
  return { element, load, follow, isMissing };
}

export function themesPage() {
  const element = h("div");
  async function load({ themes }) {
    fill(
      element,
      h("h2", {}, themes.root.label),
      note("A document has one place among the topics, but mixes several themes."),
      section("Share of all words", childBars(themes.root)),
    );
    return { title: themes.root.label, kind: "theme", id: themes.root.id };
  }
  return { element, load };
}
