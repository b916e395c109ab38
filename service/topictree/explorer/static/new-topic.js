// The dialog that makes a topic. It shows the documents that would come, to accept or reject.

import { Refusal } from "./api.js";
import { button, fill, h, labelled, textInput } from "./dom.js";
import { counted, quoted } from "./format.js";
import { say, showProblem } from "./frame.js";
import { note, section } from "./parts.js";
import { go, link } from "./route.js";

const SHOWN = 8;

const parts = (text, separator) =>
  text
    .split(separator)
    .map((part) => part.trim())
    .filter(Boolean);

/** With a `search`, the topic takes what that finds. */
export function newTopic(collection, parent, search) {
  const [name, words] = [textInput({ required: "" }), textInput()];
  const examples = h("textarea", { rows: 3, dir: "auto" });
  const takeHeld = h("input", { type: "checkbox" });
  const held = h("label.tick", { hidden: "" }, takeHeld, h("span"));
  const [list, problem] = [h("div.candidates"), h("p.problem", { role: "alert" })];
  const answers = new Map(); // By id: the document, and whether it belongs.
  let [found, turn] = [null, 0];

  const idsThat = (belong) => [...answers.keys()].filter((id) => answers.get(id).belongs === belong);
  const topic = () => ({
    parent_id: parent.id,
    names: [name.value],
    words: parts(words.value, /[,，、]/),
    examples: parts(examples.value, "\n"),
    accept: idsThat(true),
    reject: idsThat(false),
    search,
    take_held: takeHeld.checked,
  });

  async function look() {
    const own = ++turn;
    try {
      const answer = await collection.ask("FindCandidates", { topic: topic(), page_size: SHOWN });
      if (own !== turn) return;
      found = answer;
      problem.replaceChildren();
      show();
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      showProblem(problem, error);
    }
  }

  function row({ document: { id, excerpt } }) {
    const choice = (text, belongs) => {
      const pressed = String(answers.get(id)?.belongs === belongs);
      const data = { "data-id": id, "data-belongs": String(belongs), "aria-pressed": pressed };
      return h("button", { type: "button", "aria-label": `${text} ${id}`, ...data }, text);
    };
    const text = h("span", { dir: "auto" }, excerpt || id);
    return h("li", {}, text, choice("Accept", true), choice("Reject", false));
  }

  function show() {
    const group = (title, some) => some.length > 0 && section(title, h("ul", {}, some.map(row)));
    const side = (inside) => found.borderline.filter((it) => it.found === inside);
    held.hidden = !(found.held_count || takeHeld.checked);
    if (found.held_count) {
      fill(held.lastChild, `Also take ${counted(found.held_count, "document")} put elsewhere by people`);
    }
    fill(
      list,
      h("p", { role: "status" }, `It would take ${counted(found.document_count, "document")}.`),
      group("The best", found.candidates),
      group("Just inside the line", side(true)),
      group("Just outside", side(false)),
      group("Your answers", [...answers.values()]),
    );
  }

  /** The lists hold still until they are asked for again. */
  list.addEventListener("click", ({ target: { dataset } }) => {
    if (!dataset.id) return;
    const listed = [...found.candidates, ...found.borderline, ...answers.values()];
    const { document } = listed.find((it) => it.document.id === dataset.id);
    const belongs = dataset.belongs === "true";
    if (answers.get(dataset.id)?.belongs === belongs) answers.delete(dataset.id);
    else answers.set(dataset.id, { document, belongs });
    show();
  });
  takeHeld.addEventListener("change", look);
  if (search) {
    name.value = search.query.replaceAll('"', "");
    look();
  }

  return {
    title: parent.parent ? `New topic under “${parent.label}”` : "New topic",
    fields: [
      labelled("Name", name),
      search && note(`It takes what the search for ${quoted(search.query)} finds.`),
      !search && labelled("Words that its documents would use, with commas", words),
      !search && labelled("Example texts, one on each line", examples),
      h("div.controls", {}, button("Show its documents", () => name.reportValidity() && look())),
      problem,
      list,
      held,
    ],
    advice: "It takes its documents at once, and their like later. A topic of that name is added to.",
    action: "Create",
    async act() {
      const { topic_ids } = await collection.change("CreateTopics", { topics: [topic()] });
      say(`Made “${name.value.trim()}”.`);
      go(link("topic", topic_ids[0]));
    },
  };
}
