// The screen for a server or a collection with no documents, which also takes further files.

import { call, Refusal, send } from "./api.js";
import { Creating } from "./creating.js";
import { byId, fill, h, onSubmit } from "./dom.js";
import { collectionLink, showProblem } from "./frame.js";
import { recall, remember } from "./memory.js";
import { note } from "./parts.js";
import { forecastOf, previewOf, withLevelRaised, withRole } from "./preview.js";
import { Progress } from "./progress.js";
import { go } from "./route.js";
import { inFormWords, namesAnOption } from "./wording.js";

const FORGOTTEN = "Not all of these choices could be remembered: check them for the next file.";
// The others, such as the encoding, are a file's own.
const REMEMBERED = ["date_order", "date_language", "time_zone", "same_id", "teach_separator"];
const NOTHING_CHOSEN = { roles: {}, seen: [] };

export class Start {
  #form = byId("upload");
  #details = this.#form.querySelector("details");
  #problem = this.#form.querySelector(".problem");
  #creating = new Creating();
  #previewing = new AbortController();
  #chosen = NOTHING_CHOSEN;
  #isTouched = false;
  #refresh;
  #server;
  #name;

  constructor(refresh) {
    this.#refresh = refresh;
    this.#form.addEventListener("change", ({ target }) => {
      const { column } = target.dataset;
      if (target.closest("#creating")) return void (this.#isTouched = true);
      if (target.name === "file" || (target.name === "collection" && !this.#isTouched))
        return this.#begin();
      this.#choose(column ? withRole(this.#chosen, column, target.value) : this.#chosen);
    });
    byId("preview").addEventListener("click", ({ target }) => {
      const { level } = target.dataset;
      if (level) this.#choose(withLevelRaised(this.#chosen, Number(level)));
    });
    onSubmit(this.#form, () => this.#learn());
    byId("start").addEventListener("dragover", (event) => event.preventDefault());
    byId("start").addEventListener("drop", (event) => {
      event.preventDefault();
      this.#form.elements.file.files = event.dataTransfer.files;
      this.#begin();
    });
  }

  async show(names, name = "default", collection) {
    this.#server ??= await call("DescribeServer");
    const isUnknown = !collection && (names.length > 0 || name !== "default");
    const usual = collection?.isEmpty === false ? "Add a file" : "No documents yet";
    const title = isUnknown ? `There is no collection “${name}”` : usual;
    const other = (choice) => h("li", {}, h("a.button", { href: collectionLink(choice) }, choice));
    document.title = `${title} · topictree`;
    fill(byId("start-title"), title);
    byId("others").hidden = !isUnknown || !names.length;
    fill(byId("others").querySelector("ul"), names.map(other));
    // What a preview said may no longer hold for another collection, or after a deletion.
    const isStale = name !== this.#name || byId("start").hidden;
    if (name !== this.#name) this.#form.elements.collection.value = this.#name = name;
    if (isStale && !this.#form.inert) this.#isTouched ? this.#preview() : this.#begin();
    // The name may come from a link, and this line is meant to be pasted into a shell.
    const safe = /^[a-z0-9][\w.-]*$/i.test(name) ? name : "NAME";
    const option = name === "default" ? "" : ` --collection ${safe}`;
    const command = `topictree ingest tickets.csv${option} ${this.#server.client_options}`;
    fill(byId("first-command"), command);
  }

  /** A file starts from what was chosen for the collection's last one. */
  async #begin() {
    const { collection, file } = this.#form.elements;
    const signal = this.#startOver();
    [this.#chosen, this.#isTouched] = [NOTHING_CHOSEN, false];
    this.#creating.forget();
    byId("remembered").hidden = true;
    fill(byId("preview"), note("Reading…"));
    if (!file.files.length) return;
    const last = await recall(collection.value);
    if (signal.aborted) return;
    const fields = [...this.#details.querySelectorAll("[name]")];
    for (const field of fields) field.value = last.options?.[field.name] ?? "";
    this.#details.open = fields.some((field) => field.value);
    this.#chosen = last.chosen;
    byId("remembered").hidden = !last.chosen.seen.length;
    this.#preview();
  }

  /** Drops what the last preview said, and gives the signal that ends the next. */
  #startOver() {
    this.#previewing.abort();
    this.#previewing = new AbortController();
    const { file, learn } = this.#form.elements;
    learn.disabled = true;
    byId("reading").hidden = !file.files.length;
    for (const element of [this.#problem, byId("forecast")]) fill(element);
    return this.#previewing.signal;
  }

  #choose(chosen) {
    [this.#chosen, this.#isTouched] = [chosen, true];
    this.#preview();
  }

  async *#send(method, signal) {
    const { file, ...plan } = Object.fromEntries(new FormData(this.#form));
    if (file.size >= this.#server.file_bytes) {
      const limit = `${this.#server.file_bytes >> 20} MiB`;
      throw new Refusal({
        message: `this page takes files of up to ${limit}: use the command below`,
      });
    }
    for await (const line of send(method, { ...plan, ...this.#chosen }, file, signal)) {
      if (line.refusal) throw new Refusal(line.refusal);
      yield line;
    }
  }

  /** The answer has the first rows, and then what a reading of the whole file shows. */
  async #preview() {
    const signal = this.#startOver();
    const { file, learn } = this.#form.elements;
    if (!file.files.length || !this.#server) return; // `show` will ask again.
    try {
      for await (const line of this.#send("PreviewFile", signal)) {
        if (signal.aborted) return;
        if (line.columns) this.#showPreview(line);
        else fill(byId("forecast"), forecastOf(line, this.#chosen.roles));
        // A new collection has nothing to lose, so a long file need not be checked to its end.
        if (line.is_new || line.done) learn.disabled = false;
      }
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      if (signal.aborted) return;
      learn.disabled = true;
      fill(byId("forecast"));
      if (!byId("preview").querySelector("select")) fill(byId("preview"));
      this.#details.open ||= namesAnOption(error.message);
      showProblem(this.#problem, reworded(error));
    }
  }

  #showPreview(preview) {
    const seen = preview.columns.map(({ name }) => name);
    this.#chosen = { ...this.#chosen, roles: preview.roles, seen };
    fill(byId("preview"), previewOf(preview));
    // One that the user has touched no longer follows its options' attributes.
    for (const chooser of byId("preview").querySelectorAll("select"))
      chooser.value = chooser.querySelector("[selected]").value;
    this.#creating.show(this.#server, preview);
    if (preview.error) throw new Refusal({ message: preview.error });
  }

  /** The tree is shown as it grows, under a bar that says how far the file has got. */
  async #learn() {
    const { file, learn, collection } = this.#form.elements;
    const progress = new Progress(file.files[0].name, collection.value, this.#refresh);
    let report;
    this.#previewing.abort();
    const chosen = this.#chosen;
    const options = Object.fromEntries(REMEMBERED.map((it) => [it, this.#form.elements[it].value]));
    learn.disabled = this.#form.inert = true;
    try {
      for await (const latest of this.#send("LearnFile")) {
        if (!report) {
          go(collectionLink(collection.value));
          scrollTo(0, 0);
          if (!(await remember(collection.value, options, chosen))) progress.note(FORGOTTEN);
        }
        progress.advance((report = latest));
      }
      if (!report?.done) throw new Refusal({ message: "the server stopped answering" });
      progress.finish(report);
      [file.value, this.#isTouched] = ["", false];
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      progress.finish(report, reworded(error));
    } finally {
      this.#form.inert = false;
      this.#preview();
      this.#refresh();
    }
  }
}

const reworded = (refusal) => Object.assign(refusal, { message: inFormWords(refusal.message) });
