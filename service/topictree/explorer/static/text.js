// A document's whole text, with what was left out of it and the words that placed it.

import { h } from "./dom.js";
import { note } from "./parts.js";

const PASSAGE = "HIGHLIGHT_KIND_PASSAGE";

/** `sent` is the text with its markup. */
export function wholeText({ text, excerpt, text_is_cut, highlights, telling_words }, sent) {
  const open = document.querySelector("details.sent")?.open; // An update must not shut it.
  const key = (sample, meaning) => h("p.key", {}, sample, " ", meaning);
  const marks = telling_words.map((word, at) => [at > 0 && " ", h("mark", { dir: "auto" }, word)]);
  return [
    (text || excerpt) &&
      h("blockquote.text", { dir: "auto", tabindex: 0 }, text ? marked(text, highlights) : excerpt),
    (text ? text_is_cut : excerpt.endsWith("…")) && note("Only the start of this text is kept."),
    marks.length > 0 && key("Words that speak for its topic:", marks),
    highlights.some(({ kind }) => kind === PASSAGE) &&
      key(h("s", {}, "Struck through:"), "a repeated passage, which was left out of its words."),
    sent &&
      sent !== text &&
      h(
        "details.sent.key",
        { open },
        h("summary", {}, "With its markup"),
        h("blockquote", { dir: "auto" }, sent),
      ),
  ];
}

function marked(text, highlights) {
  const characters = [...text]; // The server counts code points.
  const between = (start, end) => characters.slice(start, end).join("");
  const pieces = [];
  let at = 0;
  for (const { kind, start, end } of highlights) {
    if (end <= at) continue; // Words of a script without spaces may overlap.
    const from = Math.max(start, at);
    pieces.push(between(at, from), h(kind === PASSAGE ? "s" : "mark", {}, between(from, end)));
    at = end;
  }
  return [...pieces, between(at)];
}
