// How a file will be read: what each column is for, and the first documents that come of it.

import { choices, h } from "./dom.js";
import { moment } from "./format.js";
import { note } from "./parts.js";

const ROLES = {
  "": "Leave out",
  text: "Text",
  id: "Id",
  time: "Time",
  source: "Source",
  metadata: "Keep for filters",
  teach: "Your category",
};

/** The columns that the form has chosen for each role. */
export function rolesIn(form) {
  const choosers = [...form.querySelectorAll("select[data-column]")];
  const chosen = (role) =>
    choosers.filter((it) => it.value === role).map((it) => it.dataset.column);
  return Object.fromEntries(
    Object.keys(ROLES)
      .filter(Boolean)
      .map((role) => [role, chosen(role)]),
  );
}

export function previewOf({ columns, roles, documents = [], problems = [] }) {
  function row({ name, values }) {
    const role = Object.keys(roles).find((it) => roles[it].includes(name)) ?? "";
    const options = choices(Object.keys(ROLES), (it) => ROLES[it]);
    options.find((option) => option.value === role).defaultSelected = true;
    const chooser = h("select", { "aria-label": `Read ${name} as`, "data-column": name }, options);
    const sample = h("small.excerpt", { dir: "auto" }, values.join(" | "));
    return h("li", {}, h("div", {}, h("b", { dir: "auto" }, name), sample), chooser);
  }

  function card({ id, excerpt, time, source, metadata, teach }) {
    const pairs = Object.entries(metadata).map((pair) => pair.join(": "));
    const when = time ? moment(new Date(time).toISOString()) : "timed on arrival";
    const facts = [id, when, source, teach?.join(" › "), ...pairs].filter(Boolean).join(" · ");
    return h("li.card", {}, h("span.excerpt", { dir: "auto" }, excerpt), h("small", {}, facts));
  }

  return [
    h("h3", {}, "Its columns"),
    h("ul.roles", {}, columns.map(row)),
    documents.length > 0 && [h("h3", {}, "Its first documents"), h("ul", {}, documents.map(card))],
    problems.map((problem) => note(`To be left out. ${problem}`)),
  ];
}
