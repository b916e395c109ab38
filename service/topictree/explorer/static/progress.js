// The bar above the page that says how far a file has got, and then what came of it.

import { call } from "./api.js";
import { askToDelete } from "./deleting.js";
import { button, byId, fill, h } from "./dom.js";
import { counted, number, percent } from "./format.js";
import { showProblem } from "./frame.js";
import { inFormWords } from "./wording.js";

const STATUSES = ["added", "unchanged", "updated", "replaced", "refused"];
const worded = (status) => (status === "refused" ? "left out" : status);

export class Progress {
  #element = byId("progress");
  #staying = new AbortController();
  #added = [];
  #notes = [];
  #name;
  #collection;
  #refresh;

  constructor(name, collection, refresh) {
    [this.#name, this.#collection, this.#refresh] = [name, collection, refresh];
    addEventListener("beforeunload", (event) => event.preventDefault(), this.#staying);
    this.#element.replaceChildren(h("p", {}, `Sending ${name}…`), h("progress"));
    this.#element.hidden = false;
  }

  advance({ share, tally, added = [] }) {
    this.#added.push(...added);
    const text = `Learning ${this.#name}: ${percent(share)}, ${counted(rowCount(tally), "document")}`;
    fill(this.#element, h("p", {}, text), h("progress", { value: share }));
  }

  /** For the summary at the end. */
  note(text) {
    this.#notes.push(text);
  }

  finish(report, refusal) {
    this.#staying.abort();
    const { tally = {}, problems = [], notes = [], warnings = [], wordless } = report ?? {};
    const statuses = STATUSES.filter((status) => tally[status]);
    const counts = statuses.map((it) => `${number(tally[it])} ${worded(it)}`).join(", ");
    const outcome = refusal ? `Learning ${this.#name} stopped` : `Learned ${this.#name}`;
    const summary = h("div", {}, h("p", {}, `${outcome}: ${counts || "nothing was added"}.`));
    const unsorted = `${counted(wordless ?? 0, "document")} had no usable words, and so no topic.`;
    if (wordless) summary.append(h("p.problem", {}, unsorted));
    if (refusal) showProblem(summary.appendChild(h("p.problem")), refusal);
    if (refusal && counts) summary.append("Sending the file again adds only what is missing.");
    const unlisted = tally.refused > problems.length ? ["And more."] : [];
    const lines = [...this.#notes, ...warnings, ...notes, ...problems, ...unlisted].map(inFormWords);
    summary.append(
      h(
        "ul.note",
        {},
        lines.map((text) => h("li", {}, text)),
      ),
    );
    const close = () => (this.#element.hidden = true);
    const send = (request) => call("DeleteDocuments", { collection: this.#collection, ...request });
    const takeBack = () => askToDelete(this.#added, send, () => close() && this.#refresh());
    const undo = this.#added.length > 0 && button("Delete what it added", takeBack);
    this.#element.replaceChildren(summary, h("div.controls", {}, undo, button("Close", close)));
  }
}

const rowCount = (tally) => Object.values(tally).reduce((total, count) => total + count, 0);
