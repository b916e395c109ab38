// The choices that a first file brings, since a collection keeps them: its language and its encoder.

import { byId, choices, fill } from "./dom.js";

const SHORT_TEXT = 300; // Characters.
const ENCODERS = {
  "": "None: by words alone",
  static: "static: fast, for English",
  sentence: "sentence: better and slower, for English",
};
const [languageNames, and] = [
  new Intl.DisplayNames("en", { type: "language" }),
  new Intl.ListFormat("en"),
];

const nameOf = (codes) =>
  codes === "none"
    ? "None of these"
    : and.format(codes.split(",").map((it) => languageNames.of(it)));

export class Creating {
  #element = byId("creating");
  #language = this.#element.elements.language;
  #embed = this.#element.elements.embed;
  #isChosen = false;

  constructor() {
    this.#language.addEventListener("change", () => (this.#isChosen = true));
  }

  forget() {
    this.#isChosen = false;
    this.#embed.value = "";
    this.#element.hidden = this.#element.disabled = true;
  }

  show(server, { is_new, languages, usual_length }) {
    if (is_new && !languages) return; // There is no text to go by yet.
    this.#element.hidden = !is_new;
    this.#element.disabled = !is_new || !server.may_create;
    if (!is_new) return;
    const advised = (server.may_create && languages.join(",")) || "en";
    const [language, embed] = [this.#isChosen ? this.#language.value : advised, this.#embed.value];
    const all = server.languages.toSorted((a, b) => nameOf(a).localeCompare(nameOf(b)));
    fill(this.#language, choices([...new Set([advised, language, ...all, "none"])], nameOf));
    fill(
      this.#embed,
      choices(["", ...server.encoders], (name) => ENCODERS[name] ?? name),
    );
    [this.#language.value, this.#embed.value] = [language, embed];
    fill(this.#element.querySelector(".note"), advice(server, languages, usual_length).join(" "));
  }
}

function advice(server, languages, length) {
  const found = languages.length
    ? `The first texts are in ${nameOf(languages.join(","))}.`
    : "The first texts do not show their language.";
  if (!server.may_create) return [found, "Another language or an encoder needs an admin token."];
  if (languages.some((code) => code !== "en"))
    return [found, "Learn them by words alone, unless this server has a multilingual encoder."];
  if (length > SHORT_TEXT) return [found, "They are long, so their words say enough."];
  const isOffered = server.encoders.includes("sentence");
  const cost = "It downloads 23 MB once, and takes some seconds for each thousand texts.";
  return [found, isOffered ? `They are short, so “sentence” would sort them better. ${cost}` : ""];
}
