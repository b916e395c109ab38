// The section of a topic's page that says why it rose or fell in one period.

import { documentCards } from "./cards.js";
import { intervalOf, periodName } from "./chart.js";
import { fill, h } from "./dom.js";
import { fieldFilter, fieldOptions, narrowed, periodOptions } from "./filters.js";
import { counted, number, percent, quoted } from "./format.js";
import { note } from "./parts.js";
import { amend, link } from "./route.js";

const [CLEAR, EXAMPLES] = [3, 2];

const sum = (values) => values.reduce((total, value) => total + value, 0);
const signed = (value) => `${Math.round(value) < 0 ? "−" : "+"}${number(Math.abs(value))}`;
const usual = (count) => `where ${count < 0.5 ? "none" : number(count)} would be usual`;

/** The option `period` is the label of the one to explain; by default, the latest. */
export function whySection(options, refresh) {
  const [title, body] = [h("h3"), h("div")];
  const chooser = h("select", { "aria-label": "Period to explain" });
  const element = h("section.why", {}, h("div.heading", {}, title, chooser), body);
  chooser.addEventListener("change", () => {
    amend(Object.assign(options, { period: chooser.value }));
    refresh();
  });

  /** `series` is the topic's, and has the periods to choose from. */
  async function ask(collection, topic_id, { periods, unit }) {
    const offered = periods.filter((period) => period?.document_count).slice(1);
    const period = offered.find(({ label }) => label === options.period) ?? offered.at(-1);
    if (!period) return null;
    const found = await collection.ask("ExplainTopic", {
      ...fieldFilter(options),
      topic_id,
      interval: intervalOf(unit),
      end_time: period.end_time,
      example_count: EXAMPLES,
    });
    return { found, offered, period, unit };
  }

  function show(answer) {
    element.hidden = !answer;
    if (!answer) return;
    const { found, offered, period, unit } = answer;
    const option = (it) => h("option", { value: it.label }, periodName(it, unit));
    fill(chooser, offered.toReversed().map(option));
    chooser.value = period.label;
    const change = found.document_count - Math.round(found.expected_count);
    const isClear = Math.abs(found.score) >= CLEAR;
    fill(title, isClear ? `Why did it ${change > 0 ? "rise" : "fall"}?` : "What changed?");
    const list = { topic: found.topic_id, ...Object.fromEntries(fieldOptions(options)) };
    fill(body, explanation(found, change, unit, { ...list, ...periodOptions(period) }));
  }
  return { element, ask, show };
}

function explanation(found, change, unit, list) {
  const { causes, periods } = found;
  const size = counted(found.document_count, "document");
  if (!periods.slice(0, -1).some((period) => period.document_count))
    return note(`${size}. There are none just before to compare with.`);
  const rest = change - sum(causes.map(({ part }) => Math.round(part)));
  const others = `${counted(found.other_count, "document")}, ${usual(found.other_count - rest)}`;
  const nothing =
    Math.abs(found.score) >= CLEAR
      ? "No topic below it, word, source or metadata value stands out in that."
      : "That is within its usual swings.";
  const row = (part, ...content) =>
    h("li", {}, h("b.figure", {}, signed(part)), h("div", {}, content));
  const item = (cause) =>
    row(
      cause.part,
      causeLink(cause, list),
      `: ${counted(cause.document_count, "document")}, `,
      cause.mix ? `after ${number(cause.earlier_count)} before` : usual(cause.expected_count),
      cause.mix && note("A change of mix. ", shift(found, cause)),
      cause.also.length > 0 &&
        note(
          "Overlaps with ",
          cause.also.map((it, at) => [at > 0 && ", ", causeLink(it, list), ` ${signed(it.part)}`]),
        ),
      documentCards(cause.examples, { topic: found.topic_id }),
    );
  return [
    h("p", {}, `${size}, ${usual(found.expected_count)}`, change !== 0 && `: ${signed(change)}`),
    note(`Against the ${counted(periods.length - 1, unit)} before. `, !causes.length && nothing),
    causes.length > 0 &&
      h("ul.causes", {}, causes.map(item), row(rest, `Without these: ${others}`)),
    found.examples.length > 0 && documentCards(found.examples, { topic: found.topic_id }),
    found.shifts.map((it) =>
      note("The mix has changed too. ", shift(found, it)),
    ),
  ];
}

const nameOf = ({ kind, key, value }) =>
  ({
    CAUSE_KIND_TOPIC: value,
    CAUSE_KIND_WORD: quoted(value),
    CAUSE_KIND_SOURCE: value ? `Source ${value}` : "No source",
    CAUSE_KIND_METADATA: `${key}: ${value}`,
  })[kind];

/** It leads to the cause's documents in the period. */
function causeLink(cause, list) {
  const { kind, key, value, topic_id, unsorted } = cause;
  const options = {
    CAUSE_KIND_TOPIC: { ...list, topic: topic_id, unsorted: unsorted && "yes" },
    CAUSE_KIND_WORD: { ...list, search: value },
    CAUSE_KIND_SOURCE: value && narrowed(list, "source", value),
    CAUSE_KIND_METADATA: narrowed(list, `metadata.${key}`, value),
  }[kind];
  const href = Boolean(options) && cause.document_count > 0 && link("documents", "", options);
  return h("a", { href, dir: "auto" }, nameOf(cause));
}

function shift({ periods, counts }, cause) {
  const totals = periods.map((period) => period.document_count);
  const now = [cause.document_count, cause.total_count, counts.at(-1), totals.at(-1)];
  const earlier = [counts, totals].map((values) => sum(values.slice(0, -1)));
  const before = [cause.earlier_count, cause.earlier_total_count, ...earlier];
  const grew = now[1] / now[3] > before[1] / before[3];
  const [own, total, topic, all] = grew ? now : before;
  return [
    `${nameOf(cause)} has ${number(now[1])} of all ${counted(now[3], "document")},`,
    `and had ${number(before[1])} of ${number(before[3])} before.`,
    `This topic ${grew ? "is" : "was"} ${percent(own / total)} of those,`,
    `and ${percent((topic - own) / (all - total) || 0)} of the rest.`,
  ].join(" ");
}
