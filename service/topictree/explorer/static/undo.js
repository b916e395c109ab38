// People's edits, and the buttons that take them back.

import { Refusal } from "./api.js";
import { byId, fill, h } from "./dom.js";
import { ago, counted, moment } from "./format.js";
import { say } from "./frame.js";
import { note } from "./parts.js";

const SHOWN = 200;

const by = (author) => author && `, by ${author}`;

export function editItem(edit) {
  const { edit_id, description, document_count, undo_time } = edit;
  const control = { type: "button", "data-undo": edit_id, "aria-label": `Undo edit ${edit_id}` };
  return h(
    "li.edit",
    {},
    h(undo_time ? "s" : "span", { dir: "auto" }, description),
    !undo_time && h("button", control, "Undo"),
    h(
      "small",
      { title: moment(edit.time) },
      `Edit ${edit_id}, ${ago(edit.time)}`,
      by(edit.author),
      document_count > 0 && ` · ${counted(document_count, "document")}`,
      undo_time && [` · taken back ${ago(undo_time)}`, by(edit.undo_author)],
    ),
  );
}

export function editsPage() {
  const list = h("section");
  const advice = note("Any one can be taken back. The documents that have come since are kept.");
  async function load(collection) {
    const { edits } = await collection.ask("ListEdits", { page_size: SHOWN });
    fill(list, edits.length ? h("ol.events", {}, edits.map(editItem)) : note("None yet."));
    return { title: "Edits" };
  }
  return { element: h("div", {}, h("h2", {}, "Edits"), advice, list), load, follow: load };
}

/** The header's button is for the latest edit that was made on this page, never another's. */
export function handleUndo(present) {
  const latest = byId("undo");
  let own = [];
  function offer() {
    own = own.filter(({ name }) => name === present()?.name);
    latest.hidden = !own.length;
    latest.dataset.undo = own.at(-1)?.id ?? "";
  }
  addEventListener("edit", ({ detail: { name, answer } }) => {
    const { edit_id, undo_time } = answer.edit ?? answer;
    own = own.filter(({ id }) => id !== edit_id);
    if (edit_id && !undo_time) own.push({ name, id: edit_id });
    offer();
  });
  addEventListener("popstate", () => {
    const name = new URLSearchParams(location.search).get("collection");
    own = own.filter((edit) => edit.name === name);
    offer();
  });
  addEventListener("click", async ({ target }) => {
    const edit_id = Number(target.closest("[data-undo]")?.dataset.undo);
    if (!edit_id) return;
    try {
      const { edit, kept_topic_ids } = await present().change("Undo", { edit_id });
      const kept = kept_topic_ids.length > 0 && ". What has been tagged since keeps its topic";
      say(`Took back: ${edit.description}${kept || ""}.`);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      if (["INVALID_EDIT", "EDIT_NOT_FOUND"].includes(error.reason)) {
        own = own.filter(({ id }) => id !== edit_id);
        offer();
      }
      say(error.message);
    }
  });
}
