// Runs the explorer: keeps one collection up to date, and shows the page that the address names.
//
// A page has an `element`, and a `load(collection)` that fills it and then says what the picture
// should show: a `kind` (topic or theme), and perhaps an `id` to select or `marks` to bring out.

import { Refusal, setToken } from "./api.js";
import { classifyPage } from "./classify.js";
import { Collection } from "./collection.js";
import { documentPage } from "./documents.js";
import { byId, fill, h, onSubmit, setAttribute } from "./dom.js";
import { counted } from "./format.js";
import { newsPage } from "./news.js";
import { Outline } from "./outline.js";
import { Picture } from "./picture.js";
import { followRoutes, putInPanel } from "./route.js";
import { searchPage } from "./search.js";
import { subjectPage, themesPage } from "./subject.js";

const POLL_MS = 1000;
// However large the collection, an open page keeps the server busy for a third of the time at most.
const REST_FACTOR = 2;

const [picture, outline] = [new Picture(), new Outline()];
const [main, panel, signIn] = [document.querySelector("main"), byId("panel"), byId("sign-in")];
const askedName = new URLSearchParams(location.search).get("collection");
let collection, page, timer;
let [updating, outdated] = [false, false];

function pageFor({ kind, value }) {
  const id = Number(value);
  if (["topic", "theme"].includes(kind) && id > 0) return subjectPage(kind, id, refresh);
  if (kind === "themes") return themesPage();
  if (kind === "document" && value) return documentPage(value);
  if (kind === "search" && value) return searchPage(value);
  return kind === "classify" ? classifyPage(refresh) : newsPage(refresh);
}

/** Loads the page again, even if the collection has not changed. */
function refresh() {
  outdated = true;
  poll();
}

/** One update runs at a time, so an old answer never overwrites a newer one. */
async function poll() {
  if (updating) return;
  clearTimeout(timer);
  const started = performance.now();
  updating = true;
  try {
    if (!document.hidden || outdated) await update();
    byId("trouble").hidden = true;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    page.loaded = null;
    showRefusal(error);
  } finally {
    updating = false;
    const rest = Math.max(POLL_MS, REST_FACTOR * (performance.now() - started));
    if (outdated || signIn.hidden) timer = setTimeout(poll, outdated ? 0 : rest);
  }
}

async function update() {
  if (outdated) {
    outdated = false;
    page.loaded = null;
    // A click is answered from the tree at hand, without waiting for a newer one.
    if (!main.hidden) await showPage(page);
  }
  const names = await Collection.names();
  const name = askedName ?? collection?.name ?? (names.includes("default") ? "default" : names[0]);
  collection = names.includes(name) ? await Collection.load(name, collection) : null;
  showHeader(names, name);
  if (!collection?.statistics.document_count) showEmpty(name);
  else if (page.loaded !== collection) await showPage(page);
}

async function showPage(shown) {
  let view = {};
  let content = shown.element;
  try {
    view = await shown.load(collection);
  } catch (error) {
    if (!["NOT_FOUND", "INVALID_ARGUMENT", "FAILED_PRECONDITION"].includes(error.code)) throw error;
    content = h("p.notice", {}, error.message);
  }
  if (shown !== page) return;
  page.loaded = collection;
  showScreen(main);
  if (panel.firstChild !== content) putInPanel(content);
  const kind = collection.settings.tree ? (view.kind ?? "topic") : "theme";
  const tree = collection.treeOf(kind);
  const selected = kind === view.kind ? tree.nodes.get(view.id) : undefined;
  picture.show(tree, selected, view.marks);
  outline.show(tree, selected);
  markTab("models", kind === "topic" ? "#topic=1" : "#themes");
}

function showHeader(names, name) {
  const chooser = byId("collections");
  const choices = [...new Set([...names, name])].filter(Boolean);
  fill(
    chooser,
    choices.map((choice) => h("option", { selected: choice === name && "" }, choice)),
  );
  chooser.hidden = choices.length < 2;
  document.title = name ? `${name} · topictree` : "topictree";
  const { statistics, settings, topics } = collection ?? {};
  const totals = collection && [
    counted(statistics.document_count, "document"),
    settings.tree && counted(topics.nodes.size - 1, "topic"),
    settings.themes && counted(statistics.theme_count, "theme"),
  ];
  fill(byId("totals"), totals?.filter(Boolean).join(" · "));
  byId("models").hidden = !(settings?.tree && settings.themes);
}

function showEmpty(name = "default") {
  // The name may come from a link, and this line is meant to be pasted into a shell.
  const safe = /^[a-z0-9][\w.-]*$/i.test(name) ? name : "NAME";
  const option = name === "default" ? "" : ` --collection ${safe}`;
  fill(byId("first-command"), `topictree ingest tickets.csv${option}`);
  showScreen(byId("empty"));
}

function showRefusal(refusal) {
  const needsToken = refusal.code === "UNAUTHENTICATED";
  byId("trouble").hidden = needsToken;
  fill(byId("trouble"), `${refusal.message} Trying again…`);
  if (!needsToken) return;
  showScreen(signIn);
  fill(signIn.querySelector(".problem"), refusal.reason === "TOKEN_UNKNOWN" && refusal.message);
  signIn.elements.token.focus();
}

function showScreen(shown) {
  for (const screen of [main, signIn, byId("empty")]) screen.hidden = screen !== shown;
  byId("search").hidden = byId("tools").hidden = shown !== main;
}

function markTab(group, href) {
  for (const tab of byId(group).children) {
    setAttribute(tab, "aria-current", tab.getAttribute("href") === href);
  }
}

onSubmit(signIn, ({ token }) => {
  setToken(token.value.trim());
  signIn.reset();
  signIn.hidden = true;
  refresh();
});
byId("collections").addEventListener("change", ({ target }) => {
  location.href = `?${new URLSearchParams({ collection: target.value })}`;
});
followRoutes((route) => {
  page = pageFor(route);
  markTab("tools", `#${route.kind}`);
  refresh();
});
