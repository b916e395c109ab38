// All the documents of a topic, a theme or a search, page by page, under filters.

import { card, total } from "./cards.js";
import { button, choices, fill, h, labelled } from "./dom.js";
import { download } from "./download.js";
import { fieldFilters, filterOf, orderOf } from "./filters.js";
import { number, percent } from "./format.js";
import { note, stepLink, trail } from "./parts.js";
import { amend, link } from "./route.js";

const PAGE = 50;
const ORDERS = { "": "Newest first", oldest: "Oldest first", uncertain: "Least certain first" };
const STEPS = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1 };

/** The option `pages` has the token of each page up to this one, so that there is a way back. */
export function listPage(options, refresh) {
  function set(changes) {
    amend(Object.assign(options, changes, { pages: "" }));
    refresh();
  }
  const input = (text, name, control) => {
    control.value = (options[name] ?? "").slice(0, control.type === "date" ? 10 : undefined);
    control.addEventListener("change", () => set({ [name]: control.value.trim() }));
    return labelled(text, control);
  };
  const order = h(
    "select",
    {},
    choices(Object.keys(ORDERS), (name) => ORDERS[name]),
  );
  const fields = fieldFilters(options, set);
  const [path, title, size, rows, turns] = ["div", "h2", "div", "ul.rows", "nav.controls"].map(
    (selector) => h(selector),
  );
  let shown;
  const save = button("Download CSV", () => download(shown, request(), save));
  const element = h(
    "div",
    {},
    path,
    h("div.heading", {}, title, save),
    h(
      "div.controls",
      {},
      input("Words", "search", h("input", { type: "search", dir: "auto" })),
      input("From", "since", h("input", { type: "date" })),
      input("To", "until", h("input", { type: "date" })),
      input("Order", "order", order),
    ),
    fields.element,
    size,
    rows,
    turns,
  );
  rows.addEventListener("keydown", stepThroughRows);

  const request = () => ({ ...filterOf(options), ...orderOf(options) });

  async function load(collection) {
    const tokens = options.pages ? options.pages.split(".") : [];
    const kind = options.theme ? "theme" : "topic";
    const [page, details] = await Promise.all([
      collection.page({ ...request(), page_token: tokens.at(-1), count: true }, PAGE),
      options[kind] && collection.details(kind, options[kind]),
    ]);
    shown = collection;
    const node = details && collection.node(kind, details.id, details.subject.label);
    const name = heading(node, options);
    const turn = (text, pages, key) =>
      stepLink(text, pages && link("documents", "", { ...options, pages: pages.join(".") }), key);
    order.lastChild.hidden = !collection.settings.tree;
    fields.show(collection);
    fill(path, node && trail(node.path ?? [node]));
    fill(title, name);
    fill(size, note(extent(page, tokens.length * PAGE, options)));
    fill(
      rows,
      page.documents.map((stored) => row(stored, { order: "newest", ...options })),
    );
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

function heading(node, { order, search }) {
  const what = order === "uncertain" ? "Least certain documents" : "Documents";
  return `${what}${node ? ` in ${node.label}` : ""}${search ? ` with “${search}”` : ""}`;
}

function extent(page, before, { order, since, until }) {
  const count = before + Math.max(page.document_count, page.documents.length);
  if (!page.documents.length)
    return before ? "No more documents." : "No document passes the filters.";
  return [
    `${number(before + 1)} to ${number(before + page.documents.length)} of ${total(count, page)}`,
    since?.includes("T") && since === until && `in the hour from ${since.slice(11)}:00 UTC`,
    order === "uncertain" && "(only the latest 5,000 are ranked)",
  ]
    .filter(Boolean)
    .join(" ");
}

function row(stored, list) {
  const leaf = stored.path.length > 1 && stored.path.at(-1);
  const place = leaf && [" · ", h("b", {}, leaf.label), ` ${percent(leaf.probability)}`];
  return h("li", {}, card(stored, list, place));
}

function stepThroughRows(event) {
  const rows = [...event.currentTarget.children];
  const next = rows[rows.indexOf(event.target.closest("li")) + STEPS[event.key]];
  if (!next || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  next.querySelector(event.target.localName).focus();
}
