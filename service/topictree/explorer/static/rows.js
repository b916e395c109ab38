// A page of a list: rows to step through, tick and correct.

import { card } from "./cards.js";
import { corrections } from "./corrections.js";
import { askToDelete } from "./deleting.js";
import { button, fill, h } from "./dom.js";
import { percent } from "./format.js";
import { say } from "./frame.js";
import { badge } from "./parts.js";

const STEPS = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1 };

export class Rows {
  #list = h("ul.rows", { "aria-keyshortcuts": "j" });
  #all = h("input", { type: "checkbox", "aria-label": "Tick all on this page" });
  #corrections = corrections(
    () => [this.#collection, this.#chosen()],
    () => this.#tick(() => false),
  );
  #toolbar = h(
    "div.controls.toolbar",
    {},
    this.#all,
    this.#corrections,
    button("Delete", () => this.#delete(), { title: "Take them out of the collection" }),
  );
  #refresh;
  #collection;
  #documents = [];
  element = h("div", {}, this.#toolbar, this.#list);

  constructor(refresh) {
    this.#refresh = refresh;
    this.#all.addEventListener("change", () => this.#tick(() => this.#all.checked));
    this.#list.addEventListener("keydown", (event) => this.#press(event));
  }

  /** `list` holds the options of the list. */
  show(collection, documents, list) {
    const ticked = this.#having(":checked").map(({ id }) => id);
    [this.#collection, this.#documents] = [collection, documents];
    this.#toolbar.hidden = !documents.length;
    for (const control of this.#corrections) control.hidden = !collection.settings.tree;
    const tick = ({ id }) => h("input", { type: "checkbox", "aria-label": `Tick ${id}` });
    const row = (stored) => h("li", {}, tick(stored), card(stored, list, placesOf(stored)));
    fill(this.#list, documents.map(row));
    this.#tick(({ id }) => ticked.includes(id));
  }

  goTo(id) {
    const row = this.#list.children[this.#documents.findIndex((stored) => stored.id === id)];
    row?.querySelector("a").focus({ preventScroll: true });
    row?.scrollIntoView({ block: "center" });
  }

  #delete() {
    const ids = this.#having(":checked").map(({ id }) => id);
    if (!ids.length) return say("Tick some documents first.");
    const collection = this.#collection;
    askToDelete(ids, (request) => collection.ask("DeleteDocuments", request), this.#refresh);
  }

  #tick(isTicked) {
    const boxes = [...this.#list.querySelectorAll("input")];
    boxes.forEach((box, index) => (box.checked = isTicked(this.#documents[index])));
    this.#all.checked = boxes.every((box) => box.checked);
  }

  #having(selector) {
    return this.#documents.filter((_, index) => this.#list.children[index].querySelector(selector));
  }

  /** Those that are ticked, or else the one that the keyboard is on. */
  #chosen() {
    return this.#having(this.#list.querySelector(":checked") ? ":checked" : ":focus");
  }

  #press(event) {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const [rows, row] = [[...this.#list.children], event.target.closest("li")];
    if (event.key === "x") row.querySelector("input")?.click();
    const next = rows[rows.indexOf(row) + STEPS[event.key]];
    if (!next) return;
    event.preventDefault();
    next.querySelector(event.target.localName).focus();
  }
}

function placesOf(stored) {
  const further = stored.mixture.filter((it) => it.topic_id !== stored.path.at(-1).topic_id);
  const also = (it) => [" · also ", h("b", {}, it.label), ` (${percent(it.share)} of its words)`];
  return [placeOf(stored), further.map(also)];
}

function placeOf({ path, taught_topic_id }) {
  if (path.length < 2) return [];
  const step = path.find((it) => it.topic_id === taught_topic_id) ?? path.at(-1);
  const names = path.slice(1, path.indexOf(step)).filter((it) => it.named);
  const certainty = taught_topic_id ? badge("taught") : ` ${percent(step.probability)}`;
  return [" · ", ...names.map((it) => `${it.label} › `), h("b", {}, step.label), certainty];
}
