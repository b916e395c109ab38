// All the documents of a topic, a theme or a search, page by page, under filters.

import { unless } from "./api.js";
import { total } from "./cards.js";
import { cutOffSlider } from "./cut-off.js";
import { deleteList } from "./deleting.js";
import { button, choices, fill, h, labelled, textInput } from "./dom.js";
import { download } from "./download.js";
import { byMeaning, fieldFilters, filterOf, listFilters, orderOf } from "./filters.js";
import { number, quoted } from "./format.js";
import { note, notices, stepLink, trail } from "./parts.js";
import { amend, link } from "./route.js";
import { Rows } from "./rows.js";

const PAGE = 50;
const FURTHEST_PAGES = 20; // To go on in search of a row.
const ORDERS = {
  "": "Newest first",
  oldest: "Oldest first",
  uncertain: "Least certain first",
  alike: "Most alike first",
  unlike: "Least alike first",
};
const PATHS = { "": "Usual path", any: "Any of its paths" };

/**
 * The option `pages` has the token of each page up to this one, so that there is a way back.
 * `row` is the id of a document to open the list at.
 */
export function listPage({ row, ...options }, refresh) {
  function set(changes) {
    amend(Object.assign(options, changes, { pages: "" }));
    refresh();
  }
  const request = () => ({ ...filterOf(options), ...orderOf(options) });
  const [path, title, size, turns] = ["div", "h2", "div", "nav.controls"].map((tag) => h(tag));
  const [controls, fields, rows] = [
    listControls(options, set),
    fieldFilters(options, set),
    new Rows(refresh),
  ];
  let shown, page;
  const save = button("Download CSV", () => download(shown, request(), save));
  const remove = button("Delete all", () => deleteList(shown, request(), remove, () => set({})));
  const top = h("div.heading", {}, title, h("div.controls", {}, save, remove));
  const filters = [controls.element, fields.element];
  const element = h("div", {}, path, top, filters, size, rows.element, turns);

  async function load(collection, isEcho) {
    let tokens = options.pages ? options.pages.split(".") : [];
    if (row && !shown) {
      tokens = await tokensOfRow(collection, request(), row, tokens);
      options.pages = tokens.join(".");
    }
    const kind = options.theme ? "theme" : "topic";
    const details = options[kind] && (await collection.details(kind, options[kind]));
    const shownWith = { count: true, snippets: true };
    // A document that was corrected stays in its row, where that can be seen and taken back.
    page =
      isEcho && page
        ? await broughtUpToDate(collection, page, request())
        : await collection.page({ ...request(), ...shownWith, page_token: tokens.at(-1) }, PAGE);
    shown = collection;
    const node = details && collection.node(kind, details.id, details.subject.label);
    const name = heading(node, options);
    const turn = (text, pages, key) =>
      stepLink(text, pages && link("documents", "", { ...options, pages: pages.join(".") }), key);
    controls.show(collection);
    fields.show(collection, listFilters(collection, options));
    rows.show(collection, page.documents, { order: "newest", ...options });
    fill(path, node && trail(node.path ?? [node]));
    fill(title, name);
    remove.hidden = !page.documents.length;
    fill(size, note(extent(page, tokens.length * PAGE, options)), notices(page.warnings));
    fill(
      turns,
      turn("Previous page", tokens.length > 0 && tokens.slice(0, -1), "p"),
      turn("Next page", page.next_page_token && [...tokens, page.next_page_token], "n"),
    );
    // New documents would come at the top of the first page.
    return { title: name, kind, id: node?.id, filter: !tokens.length && filterOf(options) };
  }
  function arrive() {
    amend(options);
    rows.goTo(row);
  }
  return { element, load, wide: true, arrive: row && arrive };
}

/** Those that lead to the page with this document: Next may have gone past the given one. */
async function tokensOfRow(collection, request, after_id, given) {
  const count = (more) =>
    collection.ask("ListDocuments", { ...request, ...more, count: true, page_size: 1 });
  const [all, later] = await Promise.all([count(), count({ after_id }).catch(unless("NOT_FOUND"))]);
  if (!later || all.count_is_partial || request.least_certain_first) return given;
  const wanted = Math.floor(Math.max(all.document_count - later.document_count - 1, 0) / PAGE);
  if (wanted > given.length + FURTHEST_PAGES) return given;
  const tokens = given.slice(0, wanted);
  while (tokens.length < wanted) {
    const page = await collection.page({ ...request, page_token: tokens.at(-1) }, PAGE);
    if (!page.next_page_token) break;
    tokens.push(page.next_page_token);
  }
  return tokens;
}

function listControls(options, set) {
  const inputs = new Map();
  function control(text, name, input) {
    inputs.set(name, input);
    // A date that is partly cleared, or whose year is half typed, is none and filters nothing.
    const take = () => {
      const value = input.validity.valid ? input.value.trim() : "";
      if (value !== (options[name] ?? "")) set({ [name]: value });
    };
    input.addEventListener("change", take);
    return labelled(text, input);
  }
  const date = () => h("input", { type: "date", min: "1000-01-01", max: "9998-12-31" });
  const select = (names) =>
    h(
      "select",
      {},
      choices(Object.keys(names), (value) => names[value]),
    );
  const [order, cutOff] = [select(ORDERS), cutOffSlider((meaning) => set({ meaning }))];
  const paths = control("Here by", "paths", select(PATHS));
  const element = h(
    "div.controls.filters",
    {},
    control("Words", "search", textInput({ type: "search" })),
    cutOff.element,
    control("Order", "order", order),
    paths,
    control("From", "since", date()),
    control("To", "until", date()),
  );

  function show(collection) {
    for (const [name, input] of inputs) {
      if (input === document.activeElement) continue;
      input.value = (options[name] ?? "").slice(0, input.type === "date" ? 10 : undefined);
      input.value ||= ""; // A select has no choice for an unknown value.
    }
    const offer = (value, offered) => (order.querySelector(`[value=${value}]`).hidden = !offered);
    offer("uncertain", collection.settings.tree);
    for (const value of ["alike", "unlike"]) offer(value, byMeaning(options));
    paths.hidden = !options.topic;
    cutOff.show(byMeaning(options) && options.meaning);
  }
  return { element, show };
}

async function broughtUpToDate(collection, page, { mixture }) {
  const ids = page.documents.map((stored) => stored.id);
  const { documents } = await collection.ask("GetDocuments", { ids, mixture });
  const asFound = ({ similarity, snippet }, at) => ({ ...documents[at], similarity, snippet });
  return { ...page, documents: page.documents.map(asFound).filter((stored) => !stored.error) };
}

function heading(node, { order, search, meaning, unsorted }) {
  const what = order === "uncertain" ? "Least certain documents" : "Documents";
  const rest = node?.parent ? ` in ${node.label} but none of its topics` : " that are unsorted";
  const where = unsorted ? rest : node ? ` in ${node.label}` : "";
  return `${what}${where}${search ? ` ${meaning ? "like" : "with"} ${quoted(search)}` : ""}`;
}

function extent(page, before, { order }) {
  const count = before + Math.max(page.document_count, page.documents.length);
  if (!page.documents.length)
    return before ? "No more documents." : "No document passes the filters.";
  return [
    `${number(before + 1)} to ${number(before + page.documents.length)} of ${total(count, page)}`,
    order === "uncertain" && "that were not taught, among the latest 5,000",
  ]
    .filter(Boolean)
    .join(" ");
}
