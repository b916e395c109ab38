// How a file will be read: what each column is for, its first documents, and what it would change.

import { choices, h } from "./dom.js";
import { counted, moment, number, percent } from "./format.js";
import { note } from "./parts.js";
import { inFormWords, sentence } from "./wording.js";

export const ROLES = {
  "": "Leave out",
  text: "Text",
  id: "Id",
  time: "Time",
  source: "Source",
  metadata: "Keep for filters",
  teach: "Your category",
};
const ALONE = ["id", "source"];
const SHOWN_PROBLEMS = 3;

/** The choices once a column has another role. The levels of the categories keep their order. */
export function withRole(chosen, column, role) {
  const others = ([it, names]) => [it, names.filter((name) => name !== column)];
  const roles = Object.fromEntries(Object.entries(chosen.roles).map(others));
  const all = [...(ALONE.includes(role) ? [] : (roles[role] ?? [])), column];
  if (role) roles[role] = role === "teach" ? all : chosen.seen.filter((it) => all.includes(it));
  return { ...chosen, roles };
}

export function withLevelRaised(chosen, level) {
  const teach = [...chosen.roles.teach];
  teach.splice(level - 1, 2, teach[level], teach[level - 1]);
  return { ...chosen, roles: { ...chosen.roles, teach }, is_ordered: true };
}

const notice = (text) => h("p.notice", {}, sentence(inFormWords(text)));

export function previewOf({ columns, roles, documents = [], doubts = [] }) {
  function row({ name, values }) {
    const role = Object.keys(roles).find((it) => roles[it].includes(name)) ?? "";
    const options = choices(Object.keys(ROLES), (it) => ROLES[it]);
    options.find((option) => option.value === role).defaultSelected = true;
    const chooser = h("select", { "aria-label": `Read ${name} as`, "data-column": name }, options);
    const sample = h("small.excerpt", { dir: "auto" }, values.join(" | ") || "Empty at the start");
    return h("li", {}, h("div", {}, h("b", { dir: "auto" }, name), sample), chooser);
  }

  function level(name, at) {
    const raise = { type: "button", "data-level": at, "aria-label": `Move ${name} up` };
    return h("li", {}, h("bdi", {}, `${at + 1}. ${name}`), at > 0 && h("button", raise, "Move up"));
  }

  function card({ id, excerpt, time, source, metadata, teach }) {
    const pairs = Object.entries(metadata).map((pair) => pair.join(": "));
    const when = time ? moment(new Date(time).toISOString()) : "timed on arrival";
    const facts = [id, when, source, teach?.join(" › "), ...pairs].filter(Boolean).join(" · ");
    return h("li.card", {}, h("span.excerpt", { dir: "auto" }, excerpt), h("small", {}, facts));
  }

  const levels = roles.teach?.length > 1 && [
    h("h3", {}, "Your categories, from the top"),
    h("ol.roles", {}, roles.teach.map(level)),
  ];
  const cards = documents.length > 0 && [
    h("h3", {}, "Its first documents"),
    h("ul", {}, documents.map(card)),
  ];
  return [
    h("div", {}, h("h3", {}, "Its columns"), h("ul.roles", {}, columns.map(row))),
    h("div", {}, levels),
    h("div", {}, doubts.map(notice)),
    h("div", {}, cards),
  ];
}

/** What a reading of the whole file has shown so far. */
export function forecastOf({ tally, problems, notes, share, done }, roles) {
  if (!done) return note(`Checking the whole file: ${percent(share)}`);
  const { added = 0, unchanged = 0, updated = 0, replaced = 0, refused = 0 } = tally;
  const counts = [
    `${number(added)} will be added`,
    unchanged && `${number(unchanged)} unchanged`,
    updated && `${number(updated)} updated`,
    replaced && `${number(replaced)} replaced`,
    refused && `${number(refused)} left out`,
  ];
  const loss =
    `${counted(replaced, "document")} will lose the text that is there, for another of the same id.` +
    " If this file numbers other things, leave out its id, or learn it into another collection";
  const update = `${counted(updated, "document")} will get another time, source, filter or category.`;
  const regrouping =
    "Those that get another category leave the topics that they are in, and Undo does not bring them back." +
    " To keep those topics, choose “Keep for filters” for the categories";
  const more = refused > SHOWN_PROBLEMS ? [`And ${number(refused - SHOWN_PROBLEMS)} more.`] : [];
  const lines = [...problems.slice(0, SHOWN_PROBLEMS), ...more, ...notes];
  return [
    h("p", {}, h("b", {}, `${counts.filter(Boolean).join(", ")}.`)),
    replaced > 0 && notice(loss),
    updated > 0 && note(update),
    updated > 0 && roles.teach?.length > 0 && notice(regrouping),
    lines.map((line) => note(inFormWords(line))),
  ];
}
