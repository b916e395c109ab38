// The box that shows where a text would belong.

import { mixtureSection, noveltyText, stepRow, themeSection } from "./cards.js";
import { fill, h } from "./dom.js";
import { counted, number } from "./format.js";
import { bars, note, section } from "./parts.js";

const [PATHS, TYPING_PAUSE_MS] = [5, 250];
// Kept here, so that it is still there on coming back from a topic.
let draft = "";

export function classifyPage(refresh) {
  const box = h("textarea", { rows: 5, "aria-label": "Text to classify", dir: "auto" }, draft);
  const answer = h("div", { "aria-live": "polite" });
  const advice = note("Paste a text to see where it would belong. Nothing is learned or kept.");
  let timer;
  box.addEventListener("input", () => {
    draft = box.value;
    fill(answer, draft.trim() && note("Waiting for the answer…"));
    clearTimeout(timer);
    timer = setTimeout(refresh, TYPING_PAUSE_MS);
  });

  async function load(collection) {
    const text = box.value;
    const result = text.trim() ? await classify(collection, text) : null;
    if (text === box.value) fill(answer, result && describe(collection, result, text));
    const ends = result && isPlaced(result) ? result.paths.map(({ steps }) => steps.at(-1)) : [];
    const marks = new Map(ends.map((end) => [end.topic_id, end.probability / ends[0].probability]));
    for (const { topic_id } of ends.length ? result.mixture : []) marks.set(topic_id, 1);
    return { title: "Classify", kind: "topic", marks: marks.size ? marks : null };
  }
  return { element: h("div", {}, h("h2", {}, "Classify"), advice, box, answer), load };
}

async function classify(collection, text) {
  try {
    const documents = [{ text: text.toWellFormed() }];
    const request = { documents, path_count: PATHS, mixture: collection.settings.tree };
    return (await collection.ask("Classify", request)).results[0];
  } catch (refusal) {
    if (refusal.code !== "INVALID_ARGUMENT") throw refusal;
    return { error: refusal };
  }
}

// With an encoder, a text is placed even if none of its words is known.
const isPlaced = (result) => result.known_word_count > 0 || result.path?.length > 1;

function describe(collection, result, text) {
  if (result.error) return h("p.problem", {}, result.error.message);
  if (!isPlaced(result)) return note("The collection knows none of these words.");
  const rows = result.paths.map(({ steps }) => stepRow(collection, steps.at(-1)));
  const known = `Knows ${number(result.known_word_count)} of its ${counted(result.word_count, "word")}`;
  const characters = [...text]; // Spans count code points.
  const quote = ({ start, end }) =>
    h("blockquote", { dir: "auto" }, characters.slice(start, end).join(""));
  return [
    note(known, rows.length > 0 && ` · ${noveltyText(result.novelty)}`),
    mixtureSection(collection, result.mixture, ({ spans }) => spans.map(quote)),
    rows.length > 0 && section("Most probable paths", bars(rows, 1)),
    themeSection(collection, result.themes),
  ];
}
