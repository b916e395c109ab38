// How often the taught topics are right, and the tags that are probably wrong.

import { Refusal } from "./api.js";
import { card, documentCards } from "./cards.js";
import { choices, fill, h, labelled } from "./dom.js";
import { counted, number, percent } from "./format.js";
import { say } from "./frame.js";
import { note, section } from "./parts.js";
import { amend, link } from "./route.js";

const PRECISIONS = ["0.8", "0.9", "0.95", "0.98", "0.99"];
const DOUBTFUL = 50;

const share = (value) => (typeof value === "number" ? `${(100 * value).toFixed(1)}%` : "–");

const topicLink = (id, name) =>
  id ? h("a", { href: link("topic", id), dir: "auto" }, name) : "no category";

const arrow = (it) => [topicLink(it.tag_id, it.tag), " → ", topicLink(it.placed_id, it.placed)];

function table(headings, rows) {
  const row = (tag) => (cells) => {
    const cell = (content) => h(tag, {}, content);
    return h("tr", {}, cells.map(cell));
  };
  const head = h("thead", {}, row("th")(headings));
  return h("table.scores", {}, head, h("tbody", {}, rows.map(row("td"))));
}

/** With a `topic`, its doubtful tags are all that is shown. */
export function accuracyPage({ topic, precision = "0.95" }, refresh) {
  const wanted = h("select", {}, choices([...new Set([...PRECISIONS, precision])], percent));
  const [top, rest, doubts] = [h("div"), h("div"), h("div")];
  const controls = h("div.controls", {}, labelled("Precision wanted", wanted));
  const title = topic ? "Doubtful tags" : "How often is it right?";
  const element = h("div", {}, h("h2", {}, title), top, controls, rest, doubts);
  let present, found;
  wanted.value = precision;
  wanted.addEventListener("change", () => {
    amend({ precision: wanted.value });
    refresh();
  });
  doubts.addEventListener("click", async ({ target }) => {
    const tag = found.doubtful[target.dataset.mend];
    if (!tag) return;
    try {
      await present.change("Teach", { ids: [tag.document.id], topic_id: tag.placed_id });
      say(`Moved ${tag.document.id} to “${tag.placed}”.`);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      say(error.message);
    }
  });

  /** It takes seconds, so after an edit only the listed documents are looked up again. */
  async function load(collection, isEcho) {
    const topic_id = Number(topic) || 0;
    const request = { topic_id, precision: Number(wanted.value), page_size: DOUBTFUL };
    if (!(isEcho && found)) found = await collection.ask("Evaluate", request);
    present = collection;
    const ids = found.doubtful.map((it) => it.document.id);
    const { documents } = await collection.ask("GetDocuments", { ids });
    controls.hidden = Boolean(topic) || !found.tag_count;
    fill(top, (!topic || !found.tag_count) && summary(found));
    fill(rest, !controls.hidden && details(found));
    fill(doubts, found.tag_count > 0 && doubtful(found, documents));
    return { title, kind: "topic", id: topic_id || undefined };
  }
  return { element, load };
}

function summary({ tag_count, examined_count, accuracy, margin, too_few }) {
  if (!tag_count) {
    return note(
      "There are no tags to tell by. Add a file, and choose its column of categories to teach. ",
      "Documents that were only corrected by hand are no fair sample.",
    );
  }
  return [
    h(
      "p",
      {},
      h("b", {}, share(accuracy)),
      ` of ${counted(examined_count, "tagged document")} go to the topic of their tag,`,
      ` give or take ${(100 * margin).toFixed(1)} points.`,
    ),
    note("Each was placed by a copy of the tree that had not learned its tag."),
    too_few && h("p.notice", {}, "That is too few tags to tell. It takes about 400."),
  ];
}

function details({ threshold, thresholds, categories, confusions }) {
  const advice = threshold
    ? `Route at a probability of ${threshold.min_probability} or more: ` +
      `${share(threshold.routed)} are routed, and ${share(threshold.precision)} of those are right.`
    : "No threshold can be trusted to give that precision.";
  const score = (it) => [
    [topicLink(it.topic_id, it.name), it.too_few && h("small", {}, " too few tags to tell")],
    number(it.tag_count),
    share(it.precision),
    share(it.recall),
  ];
  const confusion = (it) =>
    h(
      "details",
      {},
      h("summary", {}, arrow(it), ` · ${number(it.document_count)}`),
      documentCards(it.examples),
    );
  const line = (it) => [String(it.min_probability), share(it.routed), share(it.precision)];
  return [
    h("p", {}, advice),
    section("Thresholds", table(["Least probability", "Routed", "Right"], thresholds.map(line))),
    section(
      "Categories, those with most mistakes first",
      h("div.long", { tabindex: 0 }, table(["Category", "Tags", "Precision", "Recall"], categories.map(score))),
    ),
    confusions.length > 0 && section("Commonest confusions", confusions.map(confusion)),
  ];
}

function doubtful(found, documents) {
  const item = (it, index) =>
    h(
      "li",
      {},
      card(it.document),
      h(
        "div.controls",
        {},
        h("span", {}, arrow(it), ` ${percent(it.probability)}`),
        documents[index]?.taught_topic_id === it.tag_id
          ? h("button", { type: "button", "data-mend": index }, "Move it there")
          : h("small", {}, "Changed since"),
      ),
    );
  const shown = found.doubtful.length;
  return section(
    "Tags that are probably wrong",
    shown < found.doubtful_count && note(`The first ${shown} of ${number(found.doubtful_count)}.`),
    shown ? h("ul.cards.doubtful", {}, found.doubtful.map(item)) : note("None."),
  );
}
