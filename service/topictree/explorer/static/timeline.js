// The section of a topic's or theme's page that shows it over time, filtered and broken down.

import { axis, columns, during, periodName, unitChooser } from "./chart.js";
import { choices, fill, h, labelled } from "./dom.js";
import {
  fieldFilter,
  fieldFilters,
  fieldName,
  fieldOptions,
  narrowed,
  periodOptions,
} from "./filters.js";
import { counted, number, percent } from "./format.js";
import { meanChart } from "./measure.js";
import { note } from "./parts.js";
import { amend, link } from "./route.js";
import { series } from "./series.js";

const TABLE_ROWS = 100;
// A period with less than this share of the usual documents, such as a Saturday, has wild shares.
const THIN = 1 / 3;

const sum = (values) => values.reduce((total, value) => total + value, 0);
const greatest = (items, value) => items.reduce((a, b) => (value(b) > value(a) ? b : a));
const countOf = (period) => period.count;
const shareOf = (period) => period.count / period.document_count || 0;

export function timeline(kind, options, refresh) {
  function set(changes) {
    amend(Object.assign(options, changes));
    refresh();
  }
  const [title, plots, groups, by] = [h("h3"), h("div"), h("div"), h("select")];
  const [chooser, fields] = [unitChooser(refresh), fieldFilters(options, set)];
  const breakdown = h("div.controls", {}, labelled("Break down by", by));
  by.addEventListener("change", () => set({ by: by.value }));
  const heading = h("div.heading", {}, title, chooser);
  const element = h("section", {}, heading, plots, fields.element, breakdown, groups);

  function ask(collection, id) {
    const request = { themes: kind === "theme", ids: [id], breakdown: options.by };
    request.measure = collection.topics.measure?.name;
    return series(collection, { ...request, ...fieldFilter(options) }, chooser.value);
  }

  function show(collection, node, found) {
    const list = { [kind]: node.id, ...Object.fromEntries(fieldOptions(options)) };
    const keys = new Set(["", ...collection.fields.keys(), options.by ?? ""]);
    fields.show(collection);
    fill(
      by,
      choices([...keys], (key) => fieldName(key) || "nothing"),
    );
    by.value = options.by ?? "";
    breakdown.hidden = keys.size < 2;
    fill(title, `Documents by ${found.unit}`);
    const [isRoot, overall] = [node === collection.topics.root, collection.topics.measure];
    fill(plots, charts(found, list, isRoot), overall && meanChart(found, overall, list, isRoot));
    fill(groups, options.by && groupList(found, options.by, list));
  }
  return { element, ask, show };
}

/** With `isRoot`, the counts are all that there is, and no shares are shown. */
export function charts({ periods, unit, isCut, laterCount }, list, isRoot) {
  const real = periods.filter(Boolean);
  const cut = [
    isCut &&
      h("p.notice", {}, `Documents before ${real[0].label} are left out. Choose a longer period.`),
    laterCount > 0 && laterNotice(laterCount, real.at(-1), list),
  ];
  if (!sum(real.map(countOf))) return [cut, note("No documents.")];
  if (real.length < 2) {
    const which = laterCount > 0 ? "The others" : "All documents so far";
    return [cut, note(`${which} fall ${during(real[0], unit)}.`)];
  }
  const href = (period) => link("documents", "", { ...list, ...periodOptions(period) });
  const describe = (period) => {
    const [own, all] = [number(period.count), number(period.document_count)];
    const part = `${own} of ${all}, ${percent(shareOf(period))}`;
    return `${during(period, unit)}: ${isRoot ? counted(period.count, "document") : part}`;
  };
  const filled = real.filter((period) => period.document_count);
  const usual = sum(filled.map((period) => period.document_count)) / filled.length;
  const isPale = (period) => period.document_count < THIN * usual;
  const busiest = greatest(real, countOf);
  const largest = greatest(real, (period) => (isPale(period) ? 0 : shareOf(period)));
  const shares = { value: shareOf, top: shareOf(largest), figure: percent, describe, isPale };
  return [
    cut,
    h(
      "figure.chart",
      {},
      h("figcaption.note", {}, `Highest ${describe(busiest)}`),
      columns(periods, { value: countOf, figure: number, describe, href }),
      axis(periods, unit),
    ),
    !isRoot &&
      largest.count > 0 &&
      h(
        "figure.chart.shares",
        {},
        h("figcaption.note", {}, `Largest share ${describe(largest)}`),
        columns(periods, { ...shares, href }),
      ),
    legend(periods, unit, !isRoot && filled.some((period) => period.count && isPale(period))),
    table(real, unit, href, isRoot),
  ];
}

function laterNotice(count, { end_time }, list) {
  const since = end_time.slice(0, 13).replace(/T00$/, "");
  const href = link("documents", "", { ...list, since });
  const documents = h("a", { href }, counted(count, "document"));
  return h("p.notice", {}, "Left out: ", documents, " dated far later, or in the future.");
}

function legend(periods, unit, hasPale) {
  const gaps = periods.flatMap((period, index) => (period ? [] : [index]));
  const between = (index) => `${periods[index - 1].label} and ${periods[index + 1].label}`;
  const where = gaps.length === 1 ? ` between ${between(gaps[0])}` : "";
  const sentences = [
    gaps.length > 0 && `A dotted line stands for ${unit}s with no documents${where}. `,
    hasPale && `Pale ${unit}s have too few documents for a share to mean much.`,
  ];
  return sentences.some(Boolean) && note(sentences);
}

function table(periods, unit, href, isRoot) {
  const filled = periods.filter((period) => period.count >= 0.5);
  const busiest = new Set(filled.toSorted((a, b) => b.count - a.count).slice(0, TABLE_ROWS));
  const cells = (tag, ...texts) =>
    h(
      "tr",
      {},
      texts.filter(Boolean).map((text) => h(tag, {}, text)),
    );
  const row = (period) => {
    const name = h("a", { href: href(period) }, periodName(period, unit));
    return cells("td", name, number(period.count), !isRoot && percent(shareOf(period)));
  };
  const rows = filled.filter((period) => busiest.has(period)).map(row);
  return h(
    "details",
    {},
    h(
      "summary",
      {},
      busiest.size < filled.length ? `The busiest ${TABLE_ROWS} ${unit}s` : "As a table",
    ),
    h("table", {}, cells("th", "Period", "Documents", !isRoot && "Share"), rows),
  );
}

/** Each value of a field with its own small chart, all on one scale. */
function groupList({ periods, values }, field, list) {
  const real = periods.filter(Boolean);
  const rows = values.map((name) => {
    const part = (period, key) => period.groups.get(name)?.[key] ?? 0;
    const [count, total] = ["count", "total"].map((key) => sum(real.map((it) => part(it, key))));
    return { name, count, total, value: (period) => part(period, "count") };
  });
  const top = Math.max(...rows.map(({ value }) => Math.max(...real.map(value))));
  const rest = sum(real.map(countOf)) - sum(rows.map(countOf));
  const item = ({ name, count, total, value }) => {
    const href = name && link("documents", "", narrowed(list, field, name));
    const text = h("a", { href: href || null, dir: "auto" }, name || `No ${fieldName(field)}`);
    const detail = `${number(count)} of its ${counted(total, "document")}, ${percent(count / total)}`;
    return h(
      "li",
      {},
      h("div", {}, text, h("small", {}, detail)),
      columns(periods, { value, top }),
    );
  };
  return [
    h("ul.news", {}, rows.sort((a, b) => b.count - a.count).map(item)),
    rest >= 0.5 && note(`${counted(rest, "document")} with other values.`),
  ];
}
