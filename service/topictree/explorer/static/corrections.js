// The buttons that teach the tree where documents belong.

import { Refusal, unless } from "./api.js";
import { openDialog } from "./dialog.js";
import { button, h } from "./dom.js";
import { counted } from "./format.js";
import { say, showProblem } from "./frame.js";
import { picker } from "./picker.js";

const SUGGESTIONS = 5;

/** `chosen()` gives the collection and the documents to act on, and `done()` follows a change. */
export function corrections(chosen, done = () => {}) {
  const problem = h("span.problem", { role: "alert" });
  function control(text, key, explanation, act) {
    async function press() {
      const [collection, documents] = chosen();
      problem.replaceChildren(documents.length ? "" : "Tick some documents first.");
      try {
        if (documents.length) await act(collection, documents, done);
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        showProblem(problem, error);
      }
    }
    return button(text, press, { "aria-keyshortcuts": key, title: `${explanation}. Key: ${key}` });
  }
  return [
    control("Move to a topic", "m", "It stays there, and documents like it follow", move),
    control("Confirm", "c", "It is in the right topic, and stays there", confirm),
    control("Forget", "f", "Take back what it was taught", forget),
    problem,
  ];
}

const idsOf = (documents) => documents.map((stored) => stored.id);

async function teach(collection, documents, request) {
  const { found } = await collection.change("Teach", { ids: idsOf(documents), ...request });
  return found.filter(Boolean).length;
}

async function move(collection, documents, done) {
  const topics = [...collection.topics.nodes.values()].filter((node) => node.parent);
  const { fields, chosen, suggest } = picker("To", topics, true);
  // It opens at once, or the first letters of a name would be taken for shortcuts.
  openDialog({
    title: `Move ${counted(documents.length, "document")}`,
    fields,
    advice: "What you move stays there, and documents like it follow. Forget takes that back.",
    action: "Move",
    async act() {
      const { id, label } = chosen();
      const topics = [{ names: [label], accept: idsOf(documents) }];
      if (!id) await collection.change("CreateTopics", { topics });
      const count = id ? await teach(collection, documents, { topic_id: id }) : documents.length;
      say(`Moved ${counted(count, "document")} to “${label}”${id ? "" : ", with any like them"}.`);
      done();
    },
  });
  suggest((await likelyTopics(collection, documents)) ?? []);
}

/** The topics that their excerpts would go to, other than those that they are in. */
async function likelyTopics(collection, documents) {
  const text = documents.map((stored) => stored.excerpt).join("\n");
  const request = { documents: [{ text }], path_count: SUGGESTIONS };
  const answer = await collection.ask("Classify", request).catch(unless("INVALID_ARGUMENT"));
  const present = documents.map((stored) => stored.path.at(-1).topic_id);
  return answer?.results[0].paths
    .map(({ steps }) => collection.topics.nodes.get(steps.at(-1).topic_id))
    .filter((node) => node?.parent && !present.includes(node.id));
}

async function confirm(collection, documents, done) {
  const placed = documents.filter((stored) => stored.path.length > 1);
  let count = 0;
  for (const [topic_id, some] of Map.groupBy(placed, (stored) => stored.path.at(-1).topic_id)) {
    count += await teach(collection, some, { topic_id });
  }
  say(`Confirmed ${counted(count, "document")}.`);
  done();
}

async function forget(collection, documents, done) {
  const count = await teach(collection, documents, { forget: true });
  say(`The learner may place ${counted(count, "document")} again.`);
  done();
}
