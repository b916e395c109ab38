// The buttons that change a topic or a theme. Each opens a dialog that says what will follow.

import { openDialog } from "./dialog.js";
import { button, h, labelled, textInput } from "./dom.js";
import { counted } from "./format.js";
import { say } from "./frame.js";
import { newTopic } from "./new-topic.js";
import { picker } from "./picker.js";
import { go, link } from "./route.js";

const levelOf = (node) => node.path.length - 1;

const heightOf = (node) => Math.max(-1, ...node.children.map(heightOf)) + 1;

const deepest = ({ settings }) => settings.depth - 1;

/** The topics that this one can be merged with, or with a `step` of 1 be put below. */
function placesFor({ collection, tree, node }, step) {
  const fits = (level) =>
    collection.settings.variable_depth && node.parent && tree === collection.treeOf("topic")
      ? level > 0 && level + heightOf(node) <= deepest(collection)
      : level === levelOf(node);
  return [...tree.nodes.values()].filter(
    (it) => fits(levelOf(it) + step) && !it.path.includes(node),
  );
}

const mergeChoices = (target) => placesFor(target, 0);

const moveChoices = (target) => placesFor(target, 1).filter((it) => it !== target.node.parent);

const isDeepest = ({ collection, node }) => levelOf(node) === deepest(collection);

const isLeaf = ({ node }) => node.parent && !node.children.length;

const mayHideParts = (target) =>
  target.collection.settings.variable_depth &&
  isLeaf(target) &&
  !isDeepest(target) &&
  (target.node.edited || (target.node.named && !target.node.taught));

export function subjectEdits(kind) {
  let target;
  const isTopic = kind === "topic";
  const edits = [
    ["Rename", rename, ({ node }) => node.parent],
    ["Merge", merge, (it) => mergeChoices(it).length],
    ["Move", move, (it) => isTopic && moveChoices(it).length],
    ["Split", split, (it) => isTopic && isLeaf(it) && it.node.size > 1],
    ["Open", open, (it) => isTopic && mayHideParts(it)],
    ["Lock", lock, ({ node }) => isTopic && !node.locked],
    ["Unlock", unlock, ({ node }) => node.locked],
    ["New topic", create, () => isTopic],
  ].map(([text, dialog, applies]) => [button(text, () => openDialog(dialog(target))), applies]);

  /** A node that is not in the tree at hand has no path, and can only be renamed. */
  function aim(collection, node) {
    target = { collection, kind, tree: collection.treeOf(kind), node };
    edits.forEach(([control, applies], index) => {
      control.hidden = node.path ? !applies(target) : index > 0;
    });
  }
  const controls = edits.map(([control]) => control);
  return { element: h("div.controls", { role: "group", "aria-label": "Edit" }, controls), aim };
}

function rename({ collection, kind, node }) {
  const name = textInput(node.named ? { value: node.label } : { placeholder: node.label });
  const request = { [`${kind}_id`]: node.id, exact: true };
  return {
    title: `Rename “${node.label}”`,
    fields: labelled("Name", name),
    advice: node.taught
      ? "Leave it empty to give this topic back to the learner."
      : "The name stays as the tree changes. Leave it empty for the automatic label.",
    action: "Save",
    act: () => collection.change("SetLabel", { ...request, label: name.value }),
  };
}

function merge(target) {
  const { collection, kind, node } = target;
  const isSibling = (other) => other.parent === node.parent;
  const siblingsFirst = mergeChoices(target).sort((a, b) => isSibling(b) - isSibling(a));
  const { fields, chosen } = picker("Into", siblingsFirst);
  return {
    title: `Merge “${node.label}”`,
    fields,
    advice: `This ${kind} goes, and its address will lead to the other. Undo brings it back.`,
    action: "Merge",
    async act() {
      const into = chosen();
      const request = { ids: [node.id], into_id: into.id, themes: kind === "theme" };
      await collection.change("MergeTopics", request);
      say(`Merged “${node.label}” into “${into.label}”.`);
      go(into.href);
    },
  };
}

function move(target) {
  const { collection, node } = target;
  const { fields, chosen } = picker("Under", moveChoices(target));
  return {
    title: `Move “${node.label}”`,
    fields,
    advice: "It keeps its id and its documents, and can be moved again.",
    action: "Move",
    async act() {
      const parent = chosen();
      await collection.change("MoveTopic", { topic_id: node.id, parent_id: parent.id });
      say(`Moved “${node.label}” under “${parent.label}”.`);
    },
  };
}

function split({ collection, node }) {
  const [word, name] = [textInput(), textInput()];
  return {
    title: `Split “${node.label}”`,
    fields: [
      labelled("Take out the documents with this word", word),
      labelled("Name of the new topic", name),
    ],
    advice: "Both may be empty. With no word, the model finds two parts.",
    action: "Split",
    async act() {
      const request = { topic_id: node.id, word: word.value.trim(), name: name.value };
      const { topic_id, document_count } = await collection.change("SplitTopic", request);
      say(`Split ${counted(document_count, "document")} from “${node.label}”.`);
      go(link("topic", topic_id));
    },
  };
}

const open = ({ collection, node }) => ({
  title: `Open “${node.label}”`,
  advice: "Any parts that it has learned out of sight become its children. It keeps its documents.",
  action: "Open",
  async act() {
    const { topic_ids } = await collection.change("OpenTopic", { topic_id: node.id });
    say(`“${node.label}” now shows ${counted(topic_ids.length, "part")}.`);
  },
});

const lock = ({ collection, node }) => ({
  title: node.parent ? `Lock “${node.label}”` : "Lock the whole tree",
  advice: "The learner will leave its shape alone. It still gets documents, and you can edit it.",
  action: "Lock",
  act: () => collection.change("LockTopic", { topic_id: node.id }),
});

function unlock({ collection, node }) {
  const top = node.path.find((step) => step.locked);
  const why = top === node ? "" : `“${node.label}” is locked as a part of it. `;
  return {
    title: top.parent ? `Unlock “${top.label}”` : "Unlock the whole tree",
    advice: `${why}The learner may reshape it again, with all that is in it.`,
    action: "Unlock",
    act: () => collection.change("LockTopic", { topic_id: top.id, unlock: true }),
  };
}

function create(target) {
  const { collection, node } = target;
  return newTopic(collection, isDeepest(target) ? node.parent : node);
}
