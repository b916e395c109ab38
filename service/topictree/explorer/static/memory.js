// What was chosen for a collection's files. The collection keeps it, so every browser finds it.

import { call, Refusal } from "./api.js";
import { ROLES } from "./preview.js";

const MOST_CHARACTERS = 16384; // That the server keeps.
const FILLED_BY_ONE_FILE = ["id", "source", "time"];

const unlessRefused = (error) => {
  if (!(error instanceof Refusal || error instanceof SyntaxError)) throw error;
};

/** `columns` are pairs of a name and a role, and a role's columns are in their order. */
async function stored(collection) {
  const text = await call("GetCollection", { collection })
    .then((answer) => JSON.parse(answer.collection.settings.upload_choices))
    .catch(unlessRefused);
  const { options, columns, is_ordered } = text ?? {};
  const isSound = (it) => typeof it?.[0] === "string" && Object.hasOwn(ROLES, it[1]);
  return { options, columns: Array.isArray(columns) ? columns.filter(isSound) : [], is_ordered };
}

export async function recall(collection) {
  const { options, columns, is_ordered } = await stored(collection);
  const roles = {};
  for (const [name, role] of columns) if (role) (roles[role] ??= []).push(name);
  return { options, chosen: { roles, seen: columns.map(([name]) => name), is_ordered } };
}

/**
 * A column that this file lacks keeps its role, for the next file that has it. Columns with no role
 * are the first to go if there is no room. Gives whether all the roles that were chosen are kept.
 */
export async function remember(collection, options, { roles, seen, is_ordered }) {
  const last = await stored(collection);
  const used = Object.entries(roles).flatMap(([role, names]) => names.map((it) => [it, role]));
  const unused = seen.filter((it) => !used.some(([name]) => name === it)).map((it) => [it, ""]);
  const isFilled = (role) => FILLED_BY_ONE_FILE.includes(role) && roles[role]?.length;
  const absent = last.columns.filter(([name, role]) => !seen.includes(name) && !isFilled(role));
  // Nobody has said where the levels of two files stand to each other.
  const hasLevels = (pairs) => pairs.some(([, role]) => role === "teach");
  is_ordered &&= !(hasLevels(used) && hasLevels(absent));
  let room = MOST_CHARACTERS - JSON.stringify({ options, columns: [], is_ordered }).length;
  const fits = (column) => (room -= JSON.stringify(column).length + 1) >= 0;
  const columns = [...used, ...absent, ...unused].filter(fits);
  const choices = JSON.stringify({ options, columns, is_ordered });
  const save = () => call("SaveUploadChoices", { collection, choices }).catch(unlessRefused);
  const isSaved = choices === JSON.stringify(last) || Boolean(await save());
  return isSaved && columns.length >= used.length;
}
