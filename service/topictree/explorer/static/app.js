// Runs the explorer: keeps one collection up to date, and shows the page that the address names.

import { Refusal, setToken } from "./api.js";
import { accuracyPage } from "./accuracy.js";
import { classifyPage } from "./classify.js";
import { Collection } from "./collection.js";
import { documentPage } from "./document.js";
import { byId, fill, onSubmit } from "./dom.js";
import { markTab, showHeader, showTrouble } from "./frame.js";
import { listPage } from "./list.js";
import { measureChooser } from "./measure.js";
import { newsPage } from "./news.js";
import { Outline } from "./outline.js";
import { Panel } from "./panel.js";
import { Picture } from "./picture.js";
import { currentRoute, followRoutes, setSetting, setting } from "./route.js";
import { searchPage } from "./search.js";
import { Start } from "./start.js";
import { subjectPage, themesPage } from "./subject.js";
import { suggestionsPage } from "./suggestions.js";
import { editsPage, handleUndo } from "./undo.js";

const POLL_MS = 1000;
// However large the collection, an open page keeps the server busy for a third of the time at most.
const REST_FACTOR = 2;

const [main, signIn] = [document.querySelector("main"), byId("sign-in")];
const [picture, outline] = [new Picture(), new Outline()];
const [panel, start] = [new Panel(refresh), new Start(refresh)];
const showMeasure = measureChooser(refresh);
let collection, timer;
let [latestTurn, lastDuration] = [0, 0];

const askedName = () => setting("collection");

function pageFor({ kind, value, options }) {
  if (["topic", "theme"].includes(kind))
    return subjectPage(kind, Number(value) || value, options, refresh);
  if (kind === "accuracy") return accuracyPage(options, refresh);
  if (kind === "suggestions") return suggestionsPage();
  if (kind === "edits") return editsPage();
  if (kind === "themes") return themesPage();
  if (kind === "documents") return listPage(options, refresh);
  if (kind === "document" && value) return documentPage(value, options);
  if (kind === "search" && value) return searchPage(value, options, refresh);
  return kind === "classify" ? classifyPage(refresh) : newsPage(refresh);
}

/** Loads the page again. Unless it is asked to, it holds still. */
function refresh() {
  panel.outdate();
  poll();
}

/** A later turn takes over from an earlier one, so an old answer never overwrites a newer one. */
async function poll() {
  clearTimeout(timer);
  const [turn, started] = [++latestTurn, performance.now()];
  const isLatest = () => turn === latestTurn;
  try {
    if (!document.hidden || panel.isWaiting) await update(isLatest);
    if (isLatest()) showTrouble(null);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    if (isLatest()) showRefusal(error);
  } finally {
    // One long turn is a hang, and only two are a large collection.
    const duration = performance.now() - started;
    const rest = Math.max(POLL_MS, REST_FACTOR * Math.min(duration, lastDuration));
    if (isLatest()) lastDuration = byId("trouble").hidden ? duration : 0;
    if (isLatest() && signIn.hidden) timer = setTimeout(poll, rest);
  }
}

async function update(isLatest) {
  // A click is answered from the tree at hand, without waiting for a newer one.
  const isAsked = collection?.name === askedName() && collection.measure === setting("measure");
  const atHand = isAsked && !collection.edited && !main.hidden;
  if (panel.isTurning && atHand && currentRoute().kind !== "file") await showPage(isLatest);
  const names = await Collection.names();
  const name = askedName() || (names.includes("default") ? "default" : names[0]);
  const loaded = names.includes(name) ? await Collection.load(name, collection) : null;
  if (!isLatest()) return;
  collection = loaded;
  // Or the address would mean another collection once there are more.
  if (collection && !askedName()) setSetting("collection", name);
  showHeader(names, name, collection);
  if (collection?.isEmpty === false && currentRoute().kind !== "file") {
    await showPage(isLatest);
    await panel.offerNews(collection);
  } else {
    await start.show(names, name, collection);
    if (isLatest()) showScreen(byId("start"));
  }
}

async function showPage(isLatest) {
  await panel.load(collection);
  if (!isLatest()) return;
  showScreen(main);
  panel.show(collection);
  draw(panel.view);
}

function draw(view) {
  const kind = collection.settings.tree ? (view.kind ?? "topic") : "theme";
  const tree = collection.treeOf(kind);
  const selected = kind === view.kind ? tree.nodes.get(view.id) : undefined;
  showMeasure(collection, kind);
  picture.show(tree, selected, view.marks);
  outline.show(tree, selected);
  markTab("models", kind === "topic" ? "#topic=1" : "#themes");
  document.title = [view.title, collection.name, "topictree"].filter(Boolean).join(" · ");
}

function showRefusal(refusal) {
  const needsToken = refusal.code === "UNAUTHENTICATED";
  showTrouble(needsToken ? null : refusal);
  if (!main.hidden && collection) draw(panel.view);
  if (!needsToken) return;
  showScreen(signIn);
  fill(signIn.querySelector(".problem"), refusal.reason === "TOKEN_UNKNOWN" && refusal.message);
  signIn.elements.token.focus();
}

function showScreen(shown) {
  for (const screen of [main, signIn, byId("start")]) screen.hidden = screen !== shown;
  byId("search").hidden = byId("tools").hidden = shown === signIn || collection?.isEmpty !== false;
}

onSubmit(signIn, ({ token }) => {
  setToken(token.value.trim());
  signIn.reset();
  signIn.hidden = true;
  refresh();
});
addEventListener("edit", poll);
handleUndo(() => collection);
followRoutes((route) => {
  panel.open(() => pageFor(route));
  markTab("tools", location.hash || "#");
  poll();
});
