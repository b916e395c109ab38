// The page of one topic or theme.

import { askTrends, chart, columns, intervalChooser, shareColumns, unitOf } from "./chart.js";
import { documentCards } from "./documents.js";
import { fill, h } from "./dom.js";
import { ago, counted } from "./format.js";
import { childBars, crumbs, nodeLink, note, section, sizeLine, wordChips } from "./parts.js";
import { renamer } from "./rename.js";

const [WORDS, TYPICAL, LATEST, EVENTS, PERIODS] = [16, 3, 5, 12, 366];

export function subjectPage(kind, id, refresh) {
  const [path, title, top, timeTitle, time, rest] = [
    h("nav.crumbs", { "aria-label": "Path" }),
    h("h2", { dir: "auto" }),
    h("div"),
    h("h3"),
    h("div"),
    h("div"),
  ];
  const rename = renamer(kind, refresh);
  const element = h(
    "div",
    {},
    path,
    h("div.heading", {}, title, rename.button),
    rename.form,
    top,
    h("section", {}, h("div.heading", {}, timeTitle, intervalChooser(refresh)), time),
    rest,
  );

  async function load(collection) {
    const [details, latest, trends] = await Promise.all([
      collection.ask(kind === "topic" ? "GetTopic" : "GetTheme", {
        [`${kind}_id`]: id,
        word_count: WORDS,
        typical_count: TYPICAL,
      }),
      collection.latest({ [`${kind}_id`]: id }, LATEST),
      askTrends(collection, { themes: kind === "theme", ids: [id], period_count: PERIODS }),
    ]);
    const subject = details[kind];
    const node = collection.node(kind, subject[`${kind}_id`], subject.label);
    const isRoot = node === collection.topics.root;
    rename.aim(collection, subject);
    rename.button.hidden = isRoot;
    setHue(element, node);
    fill(path, node.parent && crumbs(node.parent.path));
    fill(title, isRoot ? node.label : subject.label);
    fill(
      top,
      sizeLine(collection.treeOf(kind), node),
      node.id !== id && h("p.notice", {}, `The ${kind} with id ${id} was merged into this one.`),
      !isRoot && section("Words", wordChips(subject.words)),
    );
    fill(timeTitle, `${isRoot ? "Documents" : "Share of documents"} by ${unitOf(trends)}`);
    fill(time, overTime(trends, isRoot));
    fill(
      rest,
      node.children?.length > 0 && section("Topics within", childBars(node)),
      !isRoot && section("Typical documents", documentCards(details.typical_documents)),
      section("Latest documents", documentCards(latest)),
      !isRoot && section("Lineage", lineage(collection, kind, node.id, details.lineage)),
    );
    return { kind, id: node.id };
  }
  return { element, load };
}

const setHue = (element, node) => node.hue && element.style.setProperty("--hue", node.hue);

function overTime({ periods, trends }, isRoot) {
  if (periods.length < 2) return note("All documents so far fall in one period.");
  const totals = periods.map((period) => period.document_count);
  const total = (index) => counted(totals[index], "document");
  return chart(
    periods,
    isRoot ? columns(periods, totals, total) : shareColumns(periods, trends[0]),
  );
}

function lineage(collection, kind, id, events) {
  const name = (other, label) => {
    const node = collection.treeOf(kind).nodes.get(other);
    if (node) return nodeLink(node);
    return label ? `“${label}”` : `${kind} ${other}`;
  };
  const sentence = (event) => {
    const [subject, other] = [event[`${kind}_id`], event.other_id];
    return {
      EVENT_KIND_BORN: other ? ["Born as a new subject under ", name(other)] : ["Born"],
      EVENT_KIND_SPLIT:
        subject === id
          ? ["Split from ", name(other), ", an old subject cut finer"]
          : ["Gave off ", name(subject, event.label)],
      EVENT_KIND_MERGED: ["Took in ", name(subject, event.label)],
      EVENT_KIND_MOVED: ["Moved under ", name(other)],
    }[event.kind];
  };
  const item = (event) =>
    h("li", {}, sentence(event), h("small", {}, `${ago(event.time)} · revision ${event.revision}`));
  // An offshoot that came back again changed nothing, and a young tree has many.
  const mentions = (subject) => events.filter((event) => event[`${kind}_id`] === subject).length;
  const lasted = (event) => event[`${kind}_id`] === id || mentions(event[`${kind}_id`]) === 1;
  const [first, ...later] = events.filter(sentence).filter(lasted);
  const shown = first ? [first, ...later.slice(-EVENTS)].reverse() : [];
  return shown.length ? h("ol.events", {}, shown.map(item)) : note("No change is remembered.");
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
    return { kind: "theme", id: themes.root.id };
  }
  return { element, load };
}
