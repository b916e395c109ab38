// A measure in the picture and the outline: each topic's colour, and how the figures read.

import { h } from "./dom.js";
import { counted } from "./format.js";

const [WARM, COOL] = [45, 245];
const FAINTEST = 0.15;

/** Below and above the mean. A low score is mostly what is looked for, or a high rate. */
const huesOf = ({ is_share }) => (is_share ? [COOL, WARM] : [WARM, COOL]);

/** Gives the words for a mean and for a difference of two, with decimals to suit the measure. */
export function measureFormat({ is_share, mean, low, high, count }) {
  const size = ((high - low) * Math.sqrt(count)) / 4 || Math.abs(mean) || 1;
  const decimals = is_share ? 1 : Math.min(Math.max(2 - Math.round(Math.log10(size)), 0), 12);
  const fixed = (value, digits, signDisplay) =>
    (is_share ? 100 * value : value).toLocaleString("en", {
      minimumFractionDigits: digits,
      maximumFractionDigits: digits,
      signDisplay,
    });
  return {
    mean: (value) => (value === undefined ? "–" : fixed(value, decimals) + (is_share ? "%" : "")),
    difference: (value) => fixed(value, decimals + 1, "exceptZero") + (is_share ? " pt" : ""),
  };
}

/** A topic whose interval holds the overall mean may differ from it by chance, and stays grey. */
export function colourBy(tree, overall) {
  const format = measureFormat(overall);
  const nodes = [...tree.nodes.values()].flatMap((node) => [node, node.rest ?? []].flat());
  const distance = ({ measure: { low, high, mean } }) =>
    low > overall.mean || high < overall.mean ? mean - overall.mean : 0;
  const furthest = Math.max(...nodes.map((node) => Math.abs(distance(node))));
  for (const node of nodes) {
    const away = distance(node);
    node.hue = huesOf(overall)[Number(away > 0)];
    node.strength = away && FAINTEST + ((1 - FAINTEST) * Math.abs(away)) / furthest;
    node.reading = format.mean(node.measure.mean);
  }
  tree.measure = overall;
}

/** What the colours mean, and what the measure could not use. */
export function colourKey(overall) {
  const swatch = (hue, strength, text) =>
    h("span.swatch.measured", { style: `--hue: ${hue}; --strength: ${strength}` }, text);
  const { count, missing_count, unreadable_count, unreadable_values } = overall;
  const [below, above] = huesOf(overall);
  const fault = overall.is_share ? "cannot be compared" : "is no number";
  const examples = unreadable_values.map((value) => `“${value}”`).join(", ");
  const left = `Left out: ${counted(unreadable_count, "document")} whose value ${fault}`;
  const sentences = [
    unreadable_count > 0 && `${left}${examples && `, such as ${examples}`}. `,
    missing_count > 0 && `${counted(missing_count, "document")} had no value.`,
  ];
  return [
    count > 0 && [
      swatch(below, 0.8, "lower"),
      swatch(above, 0, `near ${measureFormat(overall).mean(overall.mean)}`),
      swatch(above, 0.8, "higher"),
    ],
    sentences.some(Boolean) && h("small", { dir: "auto" }, sentences),
  ];
}
