// The screen for a server or a collection with no documents, which also takes further files.

import { call, Refusal, send } from "./api.js";
import { button, byId, fill, h, onSubmit } from "./dom.js";
import { counted, number, percent } from "./format.js";
import { collectionLink, showProblem } from "./frame.js";
import { previewOf, rolesIn } from "./preview.js";
import { go } from "./route.js";

export class Start {
  #form = byId("upload");
  #problem = this.#form.querySelector(".problem");
  #refresh;
  #server;
  #name;
  #latestPreview = 0;

  constructor(refresh) {
    this.#refresh = refresh;
    this.#form.addEventListener("change", ({ target }) => {
      // Another file, or another way to read it, has other columns.
      const roles = target.closest("#preview") ? rolesIn(this.#form) : {};
      if (target.name !== "collection") this.#preview(roles);
    });
    onSubmit(this.#form, () => this.#learn());
    byId("start").addEventListener("dragover", (event) => event.preventDefault());
    byId("start").addEventListener("drop", (event) => {
      event.preventDefault();
      this.#form.elements.file.files = event.dataTransfer.files;
      this.#preview({});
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
    if (name !== this.#name) this.#form.elements.collection.value = this.#name = name;
    // The name may come from a link, and this line is meant to be pasted into a shell.
    const safe = /^[a-z0-9][\w.-]*$/i.test(name) ? name : "NAME";
    const option = name === "default" ? "" : ` --collection ${safe}`;
    const command = `topictree ingest tickets.csv${option} ${this.#server.client_options}`;
    fill(byId("first-command"), command);
  }

  #send(method, roles) {
    const { file, ...plan } = Object.fromEntries(new FormData(this.#form));
    if (file.size >= this.#server.file_bytes) {
      const limit = `${this.#server.file_bytes >> 20} MiB`;
      throw new Refusal({
        message: `this page takes files of up to ${limit}: use the command below`,
      });
    }
    return send(method, { ...plan, roles }, file);
  }

  async #preview(roles) {
    const turn = ++this.#latestPreview;
    const { file, learn } = this.#form.elements;
    learn.disabled = true;
    byId("reading").hidden = !file.files.length;
    fill(this.#problem);
    if (!Object.keys(roles).length) fill(byId("preview"), file.files.length > 0 && "Reading…");
    if (!file.files.length) return;
    try {
      const { value: preview } = await this.#send("PreviewFile", roles).next();
      if (turn !== this.#latestPreview) return;
      fill(byId("preview"), previewOf(preview));
      if (preview.error) throw new Refusal({ message: preview.error });
      learn.disabled = false;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      if (turn !== this.#latestPreview) return;
      if (!Object.keys(roles).length && !byId("preview").firstElementChild) fill(byId("preview"));
      if (error.message.includes("--")) this.#form.querySelector("details").open = true;
      showProblem(this.#problem, inFormWords(error));
    }
  }

  /** The tree is shown as it grows, under a bar that says how far the file has got. */
  async #learn() {
    const { file, learn, collection } = this.#form.elements;
    const progress = new Progress(file.files[0].name);
    let report;
    learn.disabled = this.#form.inert = true;
    try {
      for await (const latest of this.#send("LearnFile", rolesIn(this.#form))) {
        if (latest.error) throw new Refusal(latest.error);
        if (!report) go(collectionLink(collection.value));
        progress.advance((report = latest));
      }
      if (!report?.done) throw new Refusal({ message: "the server stopped answering" });
      progress.finish(report);
      file.value = "";
      this.#preview({});
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      progress.finish(report, inFormWords(error));
      learn.disabled = false;
    } finally {
      this.#form.inert = false;
      this.#refresh();
    }
  }
}

/** The readers name options as the command line does, and the form has each under that name. */
function inFormWords(refusal) {
  const named = (_, option) => `“${option[0].toUpperCase()}${option.slice(1).replace("-", " ")}”`;
  refusal.message = refusal.message.replace(/--([a-z][a-z-]+)/g, named);
  return refusal;
}

class Progress {
  #element = byId("progress");
  #staying = new AbortController();
  #name;

  constructor(name) {
    this.#name = name;
    addEventListener("beforeunload", (event) => event.preventDefault(), this.#staying);
    this.#element.replaceChildren(h("p", {}, `Sending ${name}…`), h("progress"));
    this.#element.hidden = false;
  }

  advance({ share, tally }) {
    const text = `Learning ${this.#name}: ${percent(share)}, ${counted(rowCount(tally), "document")}`;
    fill(this.#element, h("p", {}, text), h("progress", { value: share }));
  }

  finish(report, refusal) {
    this.#staying.abort();
    const { tally = {}, problems = [], warnings = [] } = report ?? {};
    const parts = Object.entries(tally).filter(([, count]) => count);
    const counts = parts.map(([status, count]) => `${number(count)} ${status}`).join(", ");
    const outcome = refusal ? `Learning ${this.#name} stopped` : `Learned ${this.#name}`;
    const summary = h("div", {}, h("p", {}, `${outcome}: ${counts || "nothing was added"}.`));
    if (refusal) showProblem(summary.appendChild(h("p.problem")), refusal);
    if (refusal && counts) summary.append("Sending the file again adds only what is missing.");
    const unlisted = tally.refused > problems.length ? ["And more."] : [];
    const lines = [...warnings, ...problems, ...unlisted].map((text) => h("li", {}, text));
    summary.append(h("ul.note", {}, lines));
    this.#element.replaceChildren(
      summary,
      button("Close", () => (this.#element.hidden = true)),
    );
  }
}

const rowCount = (tally) => Object.values(tally).reduce((total, count) => total + count, 0);
