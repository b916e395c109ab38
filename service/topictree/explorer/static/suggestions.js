// The edits that the learner would make if it might, each to accept or dismiss.

import { Refusal } from "./api.js";
import { documentCards } from "./cards.js";
import { button, h, labelled, textInput } from "./dom.js";
import { counted } from "./format.js";
import { say, showProblem } from "./frame.js";
import { nodeLink, note } from "./parts.js";

const OTHERS = {
  MERGE: "In the other topic",
  SPLIT: "What would stay",
  MOVE: "In the nearest topic there",
  CREATE: "In the nearest topic",
};

function item(collection, suggestion) {
  const { suggestion_id, description, evidence, document_count, words } = suggestion;
  const kind = suggestion.kind.replace("EDIT_KIND_", "");
  const name = textInput({ placeholder: words.slice(0, 2).join(", ") });
  const problem = h("p.problem", { role: "alert" });
  const decide = (dismiss) => async () => {
    try {
      const request = { suggestion_id, dismiss, name: dismiss ? "" : name.value };
      element.inert = true;
      say(`${(await collection.change("DecideSuggestion", request)).edit.description}.`);
    } catch (error) {
      element.inert = false;
      if (!(error instanceof Refusal)) throw error;
      showProblem(problem, error);
    }
  };
  const element = h(
    "section.suggestion",
    { "aria-label": description },
    h("h3", { dir: "auto" }, description),
    note(evidence, " See ", nodeLink(collection.node("topic", suggestion.topic_id)), "."),
    h("small", {}, `Typical of about ${counted(document_count, "document")}`),
    documentCards(suggestion.examples.slice(0, 2)),
    h("small", {}, OTHERS[kind]),
    documentCards(suggestion.other_examples.slice(0, 2)),
    h(
      "div.controls",
      {},
      ["SPLIT", "CREATE"].includes(kind) && labelled("Name of the new topic", name),
      button("Accept", decide(false)),
      button("Dismiss", decide(true)),
    ),
    problem,
  );
  return element;
}

export function suggestionsPage() {
  const list = h("div");
  const advice = "What the learner would change in the topics that are named, taught or locked.";
  async function load(collection) {
    const { suggestions } = await collection.ask("ListSuggestions", {});
    const items = suggestions.map((suggestion) => item(collection, suggestion));
    list.replaceChildren(...(items.length ? items : [note("None for now.")]));
    return { title: "Suggestions" };
  }
  return { element: h("div", {}, h("h2", {}, "Suggestions"), note(advice), list), load };
}
