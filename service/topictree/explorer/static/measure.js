// The choice of a measure, and the section of a topic's page that shows it.

import { axis, columns, during, periodName } from "./chart.js";
import { colourKey, measureFormat } from "./colours.js";
import { byId, choices, fill, h, labelled } from "./dom.js";
import { fieldName, periodOptions } from "./filters.js";
import { counted, number } from "./format.js";
import { bars, note, section } from "./parts.js";
import { link, setSetting } from "./route.js";

const [FEW_VALUES, LARGEST, TABLE_ROWS] = [8, 6, 100];
const OTHER = "\0";

/** Keys that mostly hold numbers, and a condition for each value of those that have few. */
function offers(fields) {
  return [...fields].flatMap(([field, seen]) => {
    const [key, values] = [fieldName(field), [...seen].filter(Boolean).sort()];
    if (field === "source" || /[<=>]/.test(key)) return [];
    if (2 * values.filter((value) => Number.isFinite(Number(value))).length > values.length)
      return [key];
    return values.length <= FEW_VALUES ? values.map((value) => `${key}=${value}`) : [];
  });
}

/** The control above the picture. It gives the function that brings it up to date. */
export function measureChooser(refresh) {
  const [chooser, key] = [h("select"), h("div.key")];
  const written = h("input", { "aria-label": "Measure", placeholder: "rating<=2", hidden: "" });
  const element = h("div.controls.colouring", {}, labelled("Colour by", chooser), written, key);
  byId("zoom").after(element);
  function choose(name) {
    written.hidden = name !== OTHER;
    if (!written.hidden) return written.focus();
    setSetting("measure", name);
    refresh();
  }
  chooser.addEventListener("change", () => choose(chooser.value));
  written.addEventListener("change", () => choose(written.value.trim()));

  return (collection, kind) => {
    const { measure, measureProblem, fields, topics } = collection;
    const names = new Set(["", ...offers(fields), measure, OTHER]);
    const hasKeys = [...fields.keys()].some((field) => field !== "source");
    element.hidden = kind !== "topic" || !(hasKeys || measure);
    const text = (name) => (name === OTHER ? "something else…" : name || "branch");
    fill(chooser, choices([...names], text));
    chooser.value = written.hidden ? measure : OTHER;
    fill(key, measureProblem, topics.measure && colourKey(topics.measure));
  };
}

/** A topic's mean and impact, and the topics within it that have the largest impact. */
export function measureSection(node, overall) {
  const [format, { count, mean, impact }] = [measureFormat(overall), node.measure];
  if (!count) return section(overall.name, note("None of its documents has a value."));
  const without = `Without them, that of all would be ${format.mean(overall.mean + impact)}`;
  const named = ({ rest, label, parent }) =>
    rest ? { ...rest, label: parent ? `${label} (other)` : rest.label } : [];
  const ends = (at) => (at.children.length ? [...at.children.flatMap(ends), named(at)] : [at]);
  const within = node.children.length ? ends(node).flat() : [];
  const row = (leaf) => ({
    node: leaf,
    above: leaf.parent !== node && leaf.parent?.label,
    value: Math.abs(leaf.measure.impact),
    figure: `${leaf.reading} · ${format.difference(leaf.measure.impact)}`,
  });
  const rows = within.map(row).filter(({ value }) => value > 0);
  return section(
    `${overall.is_share ? "Share with" : "Mean"} ${overall.name}`,
    h(
      "p",
      {},
      h("b", {}, format.mean(mean)),
      ` over ${counted(count, "document")}${interval(node.measure, format)}. `,
      count < overall.count && `${without}, and not ${format.mean(overall.mean)}.`,
    ),
    rows.length > 0 && [
      note("Largest impact: each one's mean, and how far that of all would move without it"),
      bars(rows.sort((a, b) => b.value - a.value).slice(0, LARGEST)),
    ],
  );
}

const interval = ({ low, high }, format) =>
  low === undefined ? "" : ` (95% interval ${format.mean(low)} to ${format.mean(high)})`;

/** Each period's mean as a dot, on a line as long as its interval. A dash marks that of all. */
export function meanChart({ periods, unit }, overall, list, isRoot) {
  const filled = periods.filter((period) => period?.own?.count);
  if (filled.length < 2) return null;
  const format = measureFormat(overall);
  const means = filled.flatMap(({ own, measure }) => [own.mean, measure.mean]);
  const [least, most] = [Math.min(...means), Math.max(...means)];
  const margin = (most - least) / 8 || 1;
  const place = (value) =>
    Math.min(Math.max((value - least + margin) / (most - least + 2 * margin), 0), 1);
  const marks = ({ own: { count, mean, low = mean, high = mean }, measure }) =>
    count > 0 && [
      !isRoot && h("span.all", { style: `--at: ${place(measure.mean)}` }),
      h("span.reach", { style: `--at: ${place(low)}; --to: ${place(high)}` }),
      h("span.dot", { style: `--at: ${place(mean)}` }),
    ];
  const href = (period) => link("documents", "", { ...list, ...periodOptions(period) });
  const describe = (period) =>
    `${during(period, unit)}: ${format.mean(period.own.mean)}${interval(period.own, format)}`;
  const plot = columns(periods, { value: () => 0, top: 1, describe, href, marks });
  const scale = (value) => h("span.level", { style: `--at: ${place(value)}` }, format.mean(value));
  plot.prepend(scale(least), scale(most));
  const cells = (tag, texts) => texts.map((text) => h(tag, {}, text));
  const row = (period) => {
    const name = h("a", { href: href(period) }, periodName(period, unit));
    return h("tr", {}, cells("td", [name, number(period.own.count), format.mean(period.own.mean)]));
  };
  const key = `with its 95% interval${isRoot ? "" : ". Dashes are all documents"}`;
  return [
    h(
      "figure.chart.means",
      {},
      h("figcaption.note", {}, `${overall.name} by ${unit}, ${key}.`),
      plot,
      axis(periods, unit),
    ),
    h(
      "details",
      {},
      h("summary", {}, filled.length > TABLE_ROWS ? `The latest ${TABLE_ROWS} means` : "The means"),
      h(
        "table",
        {},
        h("tr", {}, cells("th", ["Period", "With a value", "Mean"])),
        filled.slice(-TABLE_ROWS).map(row),
      ),
    ),
  ];
}
