// Chooses a topic or theme from many: type to narrow them, and use the arrows to pick one.

import { fill, h, labelled, textInput } from "./dom.js";
import { branchOf } from "./parts.js";
import { holdsAll } from "./tree.js";

const STEPS = { ArrowDown: 1, ArrowUp: -1 };

const plain = (name) => name.toLowerCase().replace(/\s+/g, " ");

/**
 * Gives the `fields` for a dialog, `chosen()`, which is a node, and `suggest(nodes)`, which puts
 * those first. With `mayCreate`, the last choice is a topic with the name that was typed, and no id.
 */
export function picker(text, nodes, mayCreate) {
  const query = textInput({ placeholder: "Type to narrow the list" });
  const list = h("select", { size: 8, required: "", "aria-label": "Choices" });
  const wording = (node) => [node.label, branchOf(node)].filter(Boolean).join(" · in ");
  let offered;

  function narrow() {
    const typed = query.value.trim();
    // First that very name, then labels that hold it, and then those that are only under such a one.
    const exact = nodes.filter((node) => plain(node.label) === plain(typed));
    const own = nodes.filter((node) => holdsAll(node.label, typed));
    const under = nodes.filter((node) => holdsAll(wording(node), typed));
    const found = new Set([...exact, ...own, ...under]);
    const isNew = mayCreate && typed && !exact.length;
    offered = [...found, ...(isNew ? [{ label: typed }] : [])];
    const name = (node) => (node.id ? wording(node) : `A new topic, “${node.label}”`);
    fill(
      list,
      offered.map((node) => h("option", {}, name(node))),
    );
    // A slip of the finger must neither merge with the first choice nor make a topic.
    list.selectedIndex = typed && found.size ? 0 : -1;
  }

  query.addEventListener("input", narrow);
  query.addEventListener("keydown", (event) => {
    const index = list.selectedIndex + STEPS[event.key];
    if (!offered[index]) return;
    event.preventDefault();
    list.selectedIndex = index;
  });
  list.addEventListener("dblclick", () => list.form.requestSubmit());
  list.addEventListener("keydown", (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    list.form.requestSubmit();
  });
  function suggest(likely) {
    nodes = [...new Set([...likely, ...nodes])];
    if (!query.value && list.selectedIndex < 0) narrow();
  }

  narrow();
  const chosen = () => offered[list.selectedIndex];
  return { fields: [labelled(text, query), list], chosen, suggest };
}
