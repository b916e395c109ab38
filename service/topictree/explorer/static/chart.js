// Shares over time.

import { h } from "./dom.js";
import { number, percent } from "./format.js";

const INTERVALS = ["hour", "day", "week", "month", "year"];
let chosenInterval = "INTERVAL_UNSPECIFIED";

/** The choice holds for every chart, until the page is loaded again. */
export function intervalChooser(changed) {
  const chooser = h(
    "select",
    { "aria-label": "Length of a period" },
    h("option", { value: "INTERVAL_UNSPECIFIED" }, "Automatic"),
    INTERVALS.map((unit) => h("option", { value: `INTERVAL_${unit.toUpperCase()}` }, `By ${unit}`)),
  );
  chooser.value = chosenInterval;
  chooser.addEventListener("change", () => {
    chosenInterval = chooser.value;
    changed();
  });
  return chooser;
}

export const askTrends = (collection, request) =>
  collection.ask("GetTrends", { interval: chosenInterval, ...request });

export const unitOf = (trends) => trends.interval.replace("INTERVAL_", "").toLowerCase();

export const periodName = (period) => `${period.label}${period.unfinished ? " so far" : ""}`;

/** A column for each period, as tall as its value. */
export function columns(periods, values, describe) {
  const peak = Math.max(...values);
  const column = (period, index) =>
    h(period.unfinished ? "i.unfinished" : "i", {
      style: `--height: ${values[index] / peak || 0}`,
      title: `${periodName(period)}: ${describe(index)}`,
    });
  const top = values.indexOf(peak);
  const summary = `Highest in ${periodName(periods[top])}: ${describe(top)}`;
  const selector = periods.length > 70 ? "div.columns.dense" : "div.columns";
  return [h(selector, { role: "img", "aria-label": summary }, periods.map(column)), summary];
}

export function shareColumns(periods, { shares, counts }) {
  const describe = (index) =>
    `${percent(shares[index])}, ${number(counts[index])} of ${number(periods[index].document_count)}`;
  return columns(periods, shares, describe);
}

export function chart(periods, [plot, summary]) {
  // Among an even number of wide columns, none is in the middle.
  const middle = periods.length % 2 || periods.length > 20 ? periods[periods.length >> 1] : null;
  const tick = (period) => h("span", {}, period && periodName(period));
  return h(
    "figure.chart",
    {},
    h("figcaption.note", {}, summary),
    plot,
    h("div.axis", {}, [periods[0], middle, periods.at(-1)].map(tick)),
  );
}
