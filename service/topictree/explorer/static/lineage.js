// How a topic or theme came to be what it is, in words.

import { unless } from "./api.js";
import { h } from "./dom.js";
import { ago, moment } from "./format.js";
import { nodeLink, note } from "./parts.js";
import { editItem } from "./undo.js";

const EVENTS = 12;

export async function lineage(collection, kind, id, { lineage: all, edits }) {
  // An edit stands for the events of its call.
  const moments = new Set(edits.flatMap((edit) => [edit.time, edit.undo_time]));
  const events = all.filter((event) => !(event.by_person && moments.has(event.time)));
  const subjectOf = (event) => event[`${kind}_id`];
  // An offshoot that came back again changed nothing, and a young tree has many.
  const mentions = (subject) => events.filter((event) => subjectOf(event) === subject).length;
  const lasted = (event) => subjectOf(event) === id || mentions(subjectOf(event)) === 1;
  const [first, ...later] = events.filter(lasted);
  const shown = first ? [first, ...later.slice(-EVENTS), ...edits] : [...edits];
  shown.sort((a, b) => new Date(a.time) - new Date(b.time)).reverse();

  /** One that is gone is known by its last label, and by where its documents went. */
  async function name(other, label) {
    const node = collection.treeOf(kind).nodes.get(other);
    if (node) return nodeLink(node);
    const former = label && !label.startsWith("#") ? `“${label}”` : `an earlier ${kind}`;
    const heir = await collection.details(kind, other).catch(unless("NOT_FOUND"));
    if (!heir || heir.id === id) return former;
    const link = nodeLink(collection.node(kind, heir.id, heir.subject.label));
    return heir.id === other ? link : [`${former}, now part of `, link];
  }

  async function item(event) {
    const [subject, other] = [subjectOf(event), event.other_id];
    const counterpart =
      subject === id ? other && (await name(other)) : await name(subject, event.label);
    const then = event.label && !event.label.startsWith("#") && `, as “${event.label}”`;
    const sentence = {
      BORN: [
        event.by_person ? "Made" : "Born as a new subject",
        other && " under ",
        counterpart,
        then,
      ],
      SPLIT: subject === id ? ["Split from ", counterpart, then] : ["Gave off ", counterpart],
      MERGED: ["Took in ", counterpart],
      MOVED: ["Moved under ", counterpart],
      LOCKED: ["Locked"],
      UNLOCKED: ["Unlocked"],
    }[event.kind.replace("EVENT_KIND_", "")];
    const when = h(
      "small",
      { title: moment(event.time) },
      ago(event.time),
      event.by_person && ", by a person",
    );
    return sentence && h("li", {}, sentence, when);
  }
  const items = (await Promise.all(shown.map((it) => (it.edit_id ? editItem(it) : item(it))))).filter(Boolean);
  return items.length ? h("ol.events", {}, items) : note("No change is remembered.");
}
