// The panel holds its page still while documents arrive, and keeps the latest pages for Back.
//
// A page has an `element`, and a `load(collection, isEcho)` that fills it and gives a view. An echo
// is a load that nobody asked for, to show the user's own edit. A view has a `title`, and says what
// the picture should show: a `kind` (topic or theme), and perhaps an `id` to select or `marks` to
// bring out. Its `filter`, if any, tells which new documents are worth offering. A page may also be
// `wide`, and may `follow(collection)` with those parts that need not hold still. Its `arrive()` is
// called when it is first in sight. One whose subject `isMissing(collection)` follows even in use.

import { unless } from "./api.js";
import { byId, fill, h, randomId, setAttribute } from "./dom.js";
import { counted } from "./format.js";
import { putInPanel, remember } from "./route.js";

const KEPT_VISITS = 30;
const LASTING_REFUSALS = ["NOT_FOUND", "INVALID_ARGUMENT", "FAILED_PRECONDITION"];

export class Panel {
  #element = byId("panel");
  #offer = byId("offer");
  #visits = new Map();
  #visit;
  #shown;

  constructor(refresh) {
    history.scrollRestoration = "manual";
    this.#offer.addEventListener("click", () => {
      this.#element.focus({ preventScroll: true });
      refresh();
    });
  }

  /** Marks answer a question, and must go when that has changed. */
  get view() {
    return this.#visit.isStale ? { ...this.#visit.view, marks: null } : this.#visit.view;
  }

  /** Whether the page has yet to be shown. */
  get isTurning() {
    return this.#visit !== this.#shown;
  }

  get isWaiting() {
    return this.#visit.isStale || this.isTurning;
  }

  /** Turns to the page that this step of the history had before, or else to a new one. */
  open(makePage) {
    if (this.#visit && this.#visit === this.#shown) {
      const [top, focused] = [this.#element.scrollTop, document.activeElement];
      this.#visit.place = { top, focused, windowTop: scrollY };
    }
    const key = history.state?.visit ?? randomId();
    remember("visit", key);
    this.#visit = this.#visits.get(key) ?? { page: makePage(), isStale: true, view: {} };
    this.#visits.delete(key);
    this.#visits.set(key, this.#visit);
    if (this.#visits.size > KEPT_VISITS) this.#visits.delete(this.#visits.keys().next().value);
    this.#offer.hidden = true;
    setAttribute(byId("page"), "aria-busy", "true");
  }

  outdate() {
    this.#visit.isStale = true;
  }

  /** The loads of one page take turns, so that the last one stands. */
  load(collection) {
    const visit = this.#visit;
    const isEcho = !visit.isStale;
    if (visit.isStale || visit.editCount !== collection.editCount) {
      Object.assign(visit, { isStale: false, editCount: collection.editCount });
      const earlier = Promise.allSettled([visit.loading]);
      visit.loading = earlier.then(() => loadVisit(visit, collection, isEcho));
    }
    return visit.loading;
  }

  show(collection) {
    const visit = this.#visit;
    document.querySelector("main").classList.toggle("wide", Boolean(visit.page.wide));
    setAttribute(byId("page"), "aria-busy", null);
    if (visit.loaded === collection.version) this.#offer.hidden = true;
    if (visit === this.#shown && visit.content.isConnected) return;
    this.#shown = visit;
    putInPanel(visit.content);
    if (!visit.place) return visit.page.arrive?.();
    this.#element.scrollTop = visit.place.top;
    scrollTo(0, visit.place.windowTop);
    if (visit.content.contains(visit.place.focused)) {
      visit.place.focused.focus({ preventScroll: true });
    }
  }

  async offerNews(collection) {
    const visit = this.#visit;
    if (this.isWaiting || visit.loaded === collection.version) return;
    const inUse = this.#element.matches(":hover, :has(:focus-visible)");
    const mayMove = !inUse || (visit.content === visit.page.element && visit.page.isMissing?.(collection));
    if (visit.followed !== collection.version && visit.content === visit.page.element && mayMove) {
      await visit.page.follow?.(collection);
      visit.followed = collection.version;
    }
    if (visit.counted !== collection.version) {
      const { filter } = visit.view;
      const arrivals = filter && collection.countAfter(visit.newest, filter);
      visit.news = await arrivals?.catch(unless(...LASTING_REFUSALS));
      visit.counted = collection.version;
    }
    if (visit !== this.#visit || visit.loaded === collection.version || this.isWaiting) return;
    fill(this.#offer, visit.news ? `Show ${counted(visit.news, "new document")}` : "Refresh");
    this.#offer.className = visit.news ? "primary" : "";
    this.#offer.hidden = false;
  }
}

async function loadVisit(visit, collection, isEcho) {
  try {
    const loading = [collection.latest({}, 1), visit.page.load(collection, isEcho)];
    [[visit.newest], visit.view] = await Promise.all(loading);
    visit.content = visit.page.element;
  } catch (error) {
    visit.view = {};
    if (!LASTING_REFUSALS.includes(error.code)) {
      visit.isStale = true;
      throw error;
    }
    visit.content = h("p.notice", {}, error.message, " ", h("a", { href: "#" }, "Go to the start"));
  }
  visit.loaded = collection.version;
}
