// One topic's or theme's counts over all its time, from as many answers as that takes.

import { finerThan, intervalOf, unitOf } from "./chart.js";

const [PERIODS_PER_ANSWER, MOST_ANSWERS] = [366, 6];
const [SHORTEST_GAP, FEWEST_PERIODS] = [12, 6];

/**
 * Gives the `unit`, the `periods`, the `values` of a breakdown, and whether it `isCut` at the early
 * end. Each period has the subject's `count`, and `groups` with that of each value. A long stretch
 * with no documents at all is one null among them. With no unit given, a fitting one is found.
 * With a measure, a period has the subject's as `own`. `laterCount` is of the documents after them.
 */
export async function series(collection, request, unit) {
  const ask = (more) =>
    collection.ask("GetTrends", { ...request, period_count: PERIODS_PER_ANSWER, ...more });
  const answers = [await ask({ interval: intervalOf(unit) })];
  const { interval } = answers[0];
  let isCut = false;
  while (!isCut && answers[0].periods.length === PERIODS_PER_ANSWER) {
    // An answer ends with the latest document before its end, so this leaps over empty years.
    const earlier = await ask({ interval, end_time: answers[0].periods[0].start_time });
    if (!earlier.periods.length) break;
    isCut = answers.length === MOST_ANSWERS;
    if (!isCut) answers.unshift(earlier);
  }
  const periods = withGaps(answers.flatMap(periodsOf));
  const found = { unit: unitOf(answers[0]), periods, values: valuesOf(answers), isCut };
  // The server fits the unit to the whole span, of which gaps may be the most.
  const isCoarse = !unit && periods.includes(null) && periods.length < FEWEST_PERIODS;
  const finer = isCoarse && finerThan(found.unit);
  if (finer) return series(collection, request, finer);
  return { ...found, laterCount: await countLater(collection, request, periods.at(-1)) };
}

/** Trends leave out the future, and a few dates far after all the others. */
async function countLater(collection, { themes, ids: [id], source, metadata, conditions }, last) {
  if (!last) return 0;
  const filter = { [themes ? "theme_id" : "topic_id"]: id, source, metadata, conditions };
  const request = { ...filter, start_time: last.end_time, count: true, page_size: 1 };
  return (await collection.ask("ListDocuments", request)).document_count;
}

function periodsOf({ periods, trends, groups }) {
  const named = groups.filter((group) => !group.other);
  const groupAt = (index) => (group) => [
    group.value,
    { count: group.trends[0].counts[index], total: group.document_counts[index] },
  ];
  return periods.map((period, index) => ({
    ...period,
    count: trends[0].counts[index],
    own: trends[0].measures[index],
    groups: new Map(named.map(groupAt(index))),
  }));
}

/** Each answer names only its commonest values, so only those that all have named are exact. */
function valuesOf(answers) {
  const named = ({ groups }) => groups.filter((group) => !group.other).map(({ value }) => value);
  const partial = answers.filter(({ groups }) => groups.some((group) => group.other));
  return [...new Set(answers.flatMap(named))].filter((value) =>
    partial.every((answer) => named(answer).includes(value)),
  );
}

function withGaps(periods) {
  const longest = Math.max(SHORTEST_GAP, periods.filter((it) => it.document_count).length / 2);
  const kept = [];
  let empty = [];
  for (const period of periods) {
    if (!period.document_count) {
      empty.push(period);
      continue;
    }
    const follows = (empty[0] ?? period).start_time === kept.at(-1)?.end_time;
    if (kept.length) kept.push(...(follows && empty.length <= longest ? empty : [null]));
    kept.push(period);
    empty = [];
  }
  return kept;
}
