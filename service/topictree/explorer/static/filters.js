// Which documents are meant. The options of an address say it: topic, theme, search, since, until,
// source, metadata.KEY, paths and order.

import { Refusal } from "./api.js";
import { button, choices, fill, h, labelled, onSubmit, randomId } from "./dom.js";

const [HOUR_MS, DAY_MS] = [3_600_000, 86_400_000];
const METADATA = "metadata.";

export const fieldName = (field) => field.replace(METADATA, "");

/** The options that name a value of a field. */
export const fieldOptions = (options) =>
  Object.entries(options).filter(
    ([name, value]) => value && (name === "source" || name.startsWith(METADATA)),
  );

/** What listing and trends both take. */
export function fieldFilter(options) {
  const pairs = fieldOptions(options).filter(([name]) => name !== "source");
  return {
    source: options.source || undefined,
    metadata: Object.fromEntries(pairs.map(([name, value]) => [fieldName(name), value])),
  };
}

export const filterOf = (options) => ({
  ...fieldFilter(options),
  topic_id: options.topic,
  mixture: options.paths === "any",
  theme_id: options.theme,
  word: options.search,
  search_excerpts: true,
  start_time: options.since ? span(options.since)[0] : undefined,
  end_time: options.until ? span(options.until)[1] : undefined,
});

export const orderOf = ({ order }) => ({
  newest_first: order !== "oldest",
  least_certain_first: order === "uncertain",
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

/** Adds and removes filters by source and metadata. `set` is given the options to change. */
export function fieldFilters(options, set) {
  const field = h("select");
  const values = h("datalist", { id: randomId() });
  const value = h("input", { list: values.id, "aria-label": "Value", dir: "auto", required: "" });
  const form = h("form.controls", {}, labelled("Only where", field), "is", value, values);
  const chosen = h("div.controls");
  let fields;

  const suggest = () => fill(values, choices([...(fields.get(field.value) ?? [])].sort()));
  form.append(h("button", {}, "Filter"));
  field.addEventListener("change", suggest);
  onSubmit(form, () => {
    set({ [field.value]: value.value });
    value.value = "";
  });

  function chip([name, wanted]) {
    const text = `${fieldName(name)}: ${wanted}`;
    const remove = () => {
      value.focus({ preventScroll: true });
      set({ [name]: "" });
    };
    return button(`${text} ×`, remove, {
      class: "chip",
      "aria-label": `Remove the filter ${text}`,
    });
  }

  function show(collection) {
    ({ fields } = collection);
    form.hidden = fields.size === 0;
    fill(field, choices([...fields.keys()], fieldName));
    suggest();
    chosen.replaceChildren(...fieldOptions(options).map(chip));
  }
  return { element: h("div", {}, form, chosen), show };
}
