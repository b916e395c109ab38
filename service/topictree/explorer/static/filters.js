// Which documents are meant. The options of an address say it: topic, unsorted, theme, search,
// meaning (the cut-off of a search by it), since, until, source, metadata.KEY, paths, order and
// where, a JSON list of [key, operator, value].

import { Refusal } from "./api.js";
import { button, choices, fill, h, labelled, onSubmit, randomId } from "./dom.js";
import { shortened } from "./format.js";

const [HOUR_MS, DAY_MS] = [3_600_000, 86_400_000];
const METADATA = "metadata.";
const OPERATORS = {
  "=": "is",
  "!=": "is not",
  "<": "is below",
  "<=": "is at most",
  ">": "is above",
  ">=": "is at least",
};

export const fieldName = (field) => field.replace(METADATA, "");

/** The options that filter by a field. */
export const fieldOptions = (options) =>
  Object.entries(options).filter(
    ([name, value]) => value && (["source", "where"].includes(name) || name.startsWith(METADATA)),
  );

function conditionsOf({ where }) {
  try {
    return JSON.parse(where || "[]").map(([key, operator, value]) => ({ key, operator, value }));
  } catch {
    throw new Refusal({ code: "INVALID_ARGUMENT", reason: "MALFORMED_REQUEST" });
  }
}

const whereOf = (conditions) => ({
  where: conditions.length ? JSON.stringify(conditions.map(Object.values)) : "",
});

/** The options for those documents under a filter that have one value of a field. */
export function narrowed(options, field, value) {
  const others = conditionsOf(options).filter(({ key }) => METADATA + key !== field);
  return { ...options, ...whereOf(others), [field]: value };
}

/** What listing and trends both take. */
export function fieldFilter(options) {
  const pairs = fieldOptions(options).filter(([name]) => name.startsWith(METADATA));
  return {
    source: options.source || undefined,
    metadata: Object.fromEntries(pairs.map(([name, value]) => [fieldName(name), value])),
    conditions: conditionsOf(options),
  };
}

export const byMeaning = ({ search, meaning }) => Boolean(search && meaning);

export const filterOf = (options) => ({
  ...fieldFilter(options),
  topic_id: options.topic,
  unsorted: Boolean(options.unsorted),
  mixture: options.paths === "any",
  theme_id: options.theme,
  ...(byMeaning(options)
    ? { meaning: { text: options.search, min_similarity: options.meaning } }
    : { word: options.search }),
  start_time: options.since ? span(options.since)[0] : undefined,
  end_time: options.until ? span(options.until)[1] : undefined,
});

export const orderOf = ({ order, ...options }) => ({
  by_time: true,
  newest_first: order !== "oldest",
  least_certain_first: order === "uncertain",
  most_similar_first: order === "alike" && byMeaning(options),
  least_similar_first: order === "unlike" && byMeaning(options),
});

export const reversed = (order) => ({
  ...order,
  newest_first: !order.newest_first,
  most_similar_first: order.least_similar_first,
  least_similar_first: order.most_similar_first,
});

/** The start and the end of a day such as 2024-03-10, or of an hour such as 2024-03-10T14. */
function span(text) {
  const isHour = text.includes("T");
  const start = Date.parse(isHour ? `${text}:00Z` : text);
  if (Number.isNaN(start)) throw new Refusal({ code: "INVALID_ARGUMENT", reason: "INVALID_TIME" });
  return [start, start + (isHour ? HOUR_MS : DAY_MS)].map((time) => new Date(time).toISOString());
}

/** The options for the documents of a period of a chart. */
export function periodOptions({ start_time, end_time }) {
  const length = Date.parse(end_time) - Date.parse(start_time) === HOUR_MS ? 13 : 10;
  const last = new Date(Date.parse(end_time) - 1).toISOString();
  return { since: start_time.slice(0, length), until: last.slice(0, length) };
}

/** The filters of a list that are not by a field: each one's words, and the change that ends it. */
export function listFilters(collection, options) {
  const { topic, theme, unsorted, search, meaning, since, until } = options;
  const label = (kind) => collection.node(kind, Number(options[kind])).label;
  const time = (text, minute) => text.replace(/T(\d\d)$/, ` $1:${minute} UTC`);
  const way = meaning ? "Meaning" : "Words";
  return [
    topic && [`Topic: ${label("topic")}`, { topic: "", unsorted: "", paths: "" }],
    unsorted && [topic ? "In none of its topics" : "Unsorted", { unsorted: "" }],
    theme && [`Theme: ${label("theme")}`, { theme: "" }],
    search && [`${way}: ${shortened(search)}`, { search: "", meaning: "" }],
    since && [`From ${time(since, "00")}`, { since: "" }],
    until && [`To ${time(until, "59")}`, { until: "" }],
  ].filter(Boolean);
}

/** Adds and removes filters by source and metadata. `set` is given the options to change. */
export function fieldFilters(options, set) {
  const field = h("select");
  const values = h("datalist", { id: randomId() });
  const value = h("input", { list: values.id, "aria-label": "Value", dir: "auto", required: "" });
  const operator = h("select", { "aria-label": "Comparison" });
  const form = h("form.controls", {}, labelled("Only where", field), operator, value, values);
  const [chosen, problem] = [h("div.controls"), h("div", { "aria-live": "polite" })];
  let shown;

  function suggest() {
    const operators = field.value === "source" ? ["="] : Object.keys(OPERATORS);
    const named = choices(operators, (it) => OPERATORS[it]);
    fill(values, choices([...(shown.fields.get(field.value) ?? [])].sort()));
    fill(operator, named);
  }
  form.append(h("button", {}, "Filter"));
  field.addEventListener("change", suggest);
  onSubmit(form, async () => {
    const added = { key: fieldName(field.value), operator: operator.value, value: value.value };
    const isSource = field.value === "source";
    fill(problem);
    // A bound that is refused must not reach the address, where it would put an end to the page.
    if (/[<>]/.test(added.operator)) {
      try {
        const conditions = [...conditionsOf(options), added];
        await shown.ask("ListDocuments", { conditions, page_size: 1 });
      } catch (error) {
        return fill(problem, h("p.notice", {}, error.message));
      }
    }
    set(isSource ? { source: added.value } : whereOf([...conditionsOf(options), added]));
    value.value = "";
  });

  const words = ({ key, operator, value: wanted }) =>
    `${key}${(operator || "=") === "=" ? ":" : ` ${OPERATORS[operator]}`} ${wanted}`;

  function chip([text, without]) {
    const remove = () => {
      value.focus({ preventScroll: true });
      set(without);
    };
    return button(`${text} ×`, remove, {
      class: "chip",
      "aria-label": `Remove the filter ${text}`,
    });
  }

  /** `others` are further filters to show, as `listFilters` gives them. */
  function show(collection, others = []) {
    const pairs = fieldOptions(options).filter(([name]) => name !== "where");
    const conditions = conditionsOf(options);
    shown = collection;
    form.hidden = shown.fields.size === 0;
    fill(field, choices([...shown.fields.keys()], fieldName));
    suggest();
    const all = [
      ...others,
      ...pairs.map(([name, value]) => [words({ key: fieldName(name), value }), { [name]: "" }]),
      ...conditions.map((it, at) => [words(it), whereOf(conditions.toSpliced(at, 1))]),
    ];
    chosen.replaceChildren(...all.map(chip));
  }
  return { element: h("div", {}, form, problem, chosen), show };
}
