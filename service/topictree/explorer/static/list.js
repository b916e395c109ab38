// All the documents of a topic, a theme or a search, page by page, under filters.

import { total } from "./cards.js";
import { button, choices, fill, h, labelled, textInput } from "./dom.js";
import { download } from "./download.js";
import { fieldFilters, filterOf, orderOf } from "./filters.js";
import { number } from "./format.js";
import { note, stepLink, trail } from "./parts.js";
import { amend, link } from "./route.js";
import { Rows } from "./rows.js";

const PAGE = 50;
const ORDERS = { "": "Newest first", oldest: "Oldest first", uncertain: "Least certain first" };
const PATHS = { "": "Usual path", any: "Any of its paths" };

/** The option `pages` has the token of each page up to this one, so that there is a way back. */
export function listPage(options, refresh) {
  function set(changes) {
    amend(Object.assign(options, changes, { pages: "" }));
    refresh();
  }
  const request = () => ({ ...filterOf(options), ...orderOf(options) });
  const [path, title, size, turns] = ["div", "h2", "div", "nav.controls"].map((tag) => h(tag));
  const [controls, fields, rows] = [
    listControls(options, set),
    fieldFilters(options, set),
    new Rows(),
  ];
  let shown, page;
  const save = button("Download CSV", () => download(shown, request(), save));
  const top = h("div.heading", {}, title, save);
  const element = h("div", {}, path, top, controls, fields.element, size, rows.element, turns);

  async function load(collection, isEcho) {
    const tokens = options.pages ? options.pages.split(".") : [];
    const kind = options.theme ? "theme" : "topic";
    const details = options[kind] && (await collection.details(kind, options[kind]));
    // A document that was corrected stays in its row, where that can be seen and taken back.
    page =
      isEcho && page
        ? await broughtUpToDate(collection, page, request())
        : await collection.page({ ...request(), page_token: tokens.at(-1), count: true }, PAGE);
    shown = collection;
    const node = details && collection.node(kind, details.id, details.subject.label);
    const name = heading(node, options);
    const turn = (text, pages, key) =>
      stepLink(text, pages && link("documents", "", { ...options, pages: pages.join(".") }), key);
    controls.querySelector("[value=uncertain]").hidden = !collection.settings.tree;
    fields.show(collection);
    rows.show(collection, page.documents, { order: "newest", ...options });
    fill(path, node && trail(node.path ?? [node]));
    fill(title, name);
    fill(size, note(extent(page, tokens.length * PAGE, options)));
    fill(
      turns,
      turn("Previous page", tokens.length > 0 && tokens.slice(0, -1), "p"),
      turn("Next page", page.next_page_token && [...tokens, page.next_page_token], "n"),
    );
    // New documents would come at the top of the first page.
    return { title: name, kind, id: node?.id, filter: !tokens.length && filterOf(options) };
  }
  return { element, load, wide: true };
}

function listControls(options, set) {
  function control(text, name, input) {
    input.value = (options[name] ?? "").slice(0, input.type === "date" ? 10 : undefined);
    // A year that is half typed is no date yet.
    input.addEventListener(
      "change",
      () => input.validity.valid && set({ [name]: input.value.trim() }),
    );
    return labelled(text, input);
  }
  const date = () => h("input", { type: "date", min: "1000-01-01", max: "9998-12-31" });
  function select(text, name, names) {
    const offered = choices(Object.keys(names), (value) => names[value]);
    const label = control(text, name, h("select", {}, offered));
    label.control.value ||= "";
    return label;
  }
  return h(
    "div.controls.filters",
    {},
    control("Words", "search", textInput({ type: "search" })),
    select("Order", "order", ORDERS),
    options.topic && select("Here by", "paths", PATHS),
    control("From", "since", date()),
    control("To", "until", date()),
  );
}

async function broughtUpToDate(collection, page, { mixture }) {
  const ids = page.documents.map((stored) => stored.id);
  const { documents } = await collection.ask("GetDocuments", { ids, mixture });
  return { ...page, documents: documents.filter((stored) => !stored.error) };
}

function heading(node, { order, search, unsorted }) {
  const what = order === "uncertain" ? "Least certain documents" : "Documents";
  const rest = node?.parent ? ` in ${node.label} but none of its topics` : " that are unsorted";
  const where = unsorted ? rest : node ? ` in ${node.label}` : "";
  return `${what}${where}${search ? ` with “${search}”` : ""}`;
}

function extent(page, before, { order, since, until }) {
  const count = before + Math.max(page.document_count, page.documents.length);
  if (!page.documents.length)
    return before ? "No more documents." : "No document passes the filters.";
  return [
    `${number(before + 1)} to ${number(before + page.documents.length)} of ${total(count, page)}`,
    since?.includes("T") && since === until && `in the hour from ${since.slice(11)}:00 UTC`,
    order === "uncertain" && "that were not taught, among the latest 5,000",
  ]
    .filter(Boolean)
    .join(" ");
}
