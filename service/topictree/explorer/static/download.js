// Saves a whole list as CSV, with the columns of `topictree export`.

import { Refusal } from "./api.js";
import { fieldsOf } from "./collection.js";
import { h } from "./dom.js";
import { counted } from "./format.js";
import { say } from "./frame.js";

const PAGE = 1000;

export async function download(collection, request, button) {
  const rows = [];
  button.disabled = true;
  try {
    let page_token = "";
    do {
      const page = await collection.page({ ...request, page_token }, PAGE);
      rows.push(...page.documents.map(csvRow));
      say(`Downloading: ${counted(rows.length, "document")} so far`);
      page_token = page.next_page_token;
    } while (page_token);
    save(`${collection.name}.csv`, rows);
    say(`Downloaded ${counted(rows.length, "document")}.`);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    say(`Nothing was downloaded. ${error.message}`);
  } finally {
    button.disabled = false;
  }
}

function csvRow(stored) {
  const leaf = stored.path.at(-1) ?? { topic_id: 0, label: "", probability: 0 };
  const joined = (steps, part) => steps.map((step) => step[part]).join(" > ");
  const mixture = stored.mixture.map(({ topic_id, share }) => `${topic_id}=${share.toFixed(3)}`);
  return {
    id: stored.id,
    topic_id: leaf.topic_id,
    label: leaf.label,
    probability: Number(leaf.probability.toFixed(4)),
    path: joined(stored.path.slice(1), "label"),
    path_ids: joined(stored.path, "topic_id"),
    themes: stored.themes.map(({ theme_id, share }) => `${theme_id}=${share.toFixed(3)}`).join(" "),
    novelty: Number(stored.novelty.toFixed(4)),
    time: stored.time,
    source: stored.source,
    excerpt: stored.excerpt,
    ...(mixture.length > 0 && { mixture: mixture.join(" ") }),
    ...Object.fromEntries(fieldsOf(stored)),
  };
}

function save(name, rows) {
  const columns = new Set();
  for (const row of rows) for (const column of Object.keys(row)) columns.add(column);
  const line = (cells) => `${cells.map(csvCell).join(",")}\n`;
  const lines = rows.map((row) => line([...columns].map((column) => row[column] ?? "")));
  // Excel takes a file for UTF-8 only if it starts with a byte-order mark.
  const file = new Blob(["\ufeff", line([...columns])].concat(lines), { type: "text/csv" });
  const href = URL.createObjectURL(file);
  h("a", { href, download: name }).click();
  URL.revokeObjectURL(href);
}

/** An apostrophe before what looks like a formula makes a spreadsheet take it as text. */
function csvCell(value) {
  if (typeof value === "number") return value;
  const inert = /^([\t\r]|\s*[=+\-@＝＋－＠])/.test(value) ? `'${value}` : value;
  return `"${inert.replaceAll('"', '""')}"`;
}
