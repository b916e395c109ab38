// Columns over time, and the names of their periods.

import { choices, h } from "./dom.js";
import { setSetting, setting } from "./route.js";

const UNITS = ["hour", "day", "week", "month", "year"];
const PREPOSITIONS = { hour: "at", day: "on", week: "in the", month: "in", year: "in" };
const FIGURES_UP_TO = 12;

export const intervalOf = (unit) => `INTERVAL_${(unit || "unspecified").toUpperCase()}`;

export const unitOf = (trends) => trends.interval.replace("INTERVAL_", "").toLowerCase();

export const finerThan = (unit) => UNITS[UNITS.indexOf(unit) - 1];

/** The choice of a period's length is in the address, and holds for every chart. */
export function unitChooser(changed) {
  const names = choices(["", ...UNITS], (unit) => (unit ? `By ${unit}` : "Automatic"));
  const chooser = h("select", { "aria-label": "Length of a period" }, names);
  chooser.value = UNITS.includes(setting("by")) ? setting("by") : "";
  chooser.addEventListener("change", () => {
    setSetting("by", chooser.value);
    changed();
  });
  return chooser;
}

const isPartial = (period) => Boolean(period.covered_start_time || period.covered_end_time);

export function periodName(period, unit) {
  const extent = period.unfinished ? " so far" : isPartial(period) ? " (partly covered)" : "";
  return `${unit === "week" ? "week of " : ""}${period.label}${extent}`;
}

/** Such as "on 2024-03-10", or "in the week of 2024-03-04". */
export const during = (period, unit) => `${PREPOSITIONS[unit]} ${periodName(period, unit)}`;

/**
 * A column for each period, as tall as its `value` out of `top`. A period that is null is a gap.
 * `describe` gives its words, `figure` the number above it, and `isPale` tells one not to trust.
 * A column with a `count` leads to its `href`, and `marks` are drawn in it.
 */
export function columns(periods, { value, top, describe, figure, isPale, href, marks }) {
  const shown = periods.filter(Boolean);
  const whole = top ?? Math.max(...shown.map(value));
  const column = (period) =>
    h(
      period.unfinished || isPartial(period) || isPale?.(period) ? "i.pale" : "i",
      { style: `--height: ${Math.min(value(period) / whole, 1) || 0}`, title: describe?.(period) },
      figure &&
        periods.length <= FIGURES_UP_TO &&
        value(period) > 0 &&
        h("b", {}, figure(value(period))),
      marks?.(period),
      href && period.count > 0 && h("a", { href: href(period), tabindex: -1 }),
    );
  return h(
    periods.length > 70 ? "div.columns.dense" : "div.columns",
    { "aria-hidden": "true" },
    figure && periods.length > FIGURES_UP_TO && h("span.scale", {}, figure(whole)),
    periods.map((period) => (period ? column(period) : h("i.gap"))),
  );
}

export function axis(periods, unit) {
  // Among an even number of wide columns none is in the middle, and a gap puts it elsewhere.
  const hasMiddle = (periods.length % 2 || periods.length > 20) && periods.every(Boolean);
  const fits = hasMiddle && !["hour", "week"].includes(unit);
  const tick = (period) => h("span", {}, period && periodName(period, unit));
  return h(
    "div.axis",
    {},
    [periods[0], fits && periods[periods.length >> 1], periods.at(-1)].map(tick),
  );
}
