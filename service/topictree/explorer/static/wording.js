// The readers name their options as the command line does. Here they get the form's words.

const ROLES = { text: "Text", id: "Id", time: "Time", metadata: "Keep for filters" };
const OPTIONS =
  "columns|date-language|date-order|delimiter|encoding|format|language|quote|rows|same-id|sheet|time-zone";

const field = (option) => `“${option[0].toUpperCase()}${option.slice(1).replace("-", " ")}”`;

const REWORDINGS = [
  [/ignore the field with --time ''/g, "leave that column out"],
  [/ignore it with --id ''/g, "leave it out"],
  [/give --time for each of the two/g, "read both as “Time”"],
  [/by naming them with --text or --metadata/g, "by reading them as “Text” or “Keep for filters”"],
  [/give their list with --vocabulary FILE/g, "use the command below, with their list"],
  [
    /--quote '' reads quotes as text/g,
    "a “Quote” that the file lacks, such as ¬, reads them as text",
  ],
  [
    /, create a collection with --language (\S+).*/g,
    ", learn it into a new collection of its “Language”",
  ],
  [/\(--teach-separator\)/g, "(under “How to read it”)"],
  [/ in a file or folder/g, ""],
  [
    new RegExp(`(?:give|try) --(${OPTIONS}) (?!with\\b)`, "g"),
    (_, option) => `set ${field(option)} to `,
  ],
  [
    /--(same-id|rows|format) (\w[\w.]*\w)(?= (?:makes|keeps|reads|for|or)\b|$)/g,
    (_, it, value) => `${field(it)} set to ${value}`,
  ],
  [new RegExp(`--(${OPTIONS})\\b`, "g"), (_, option) => field(option)],
  [/--(text|id|time|metadata)\b/g, (_, role) => `“${ROLES[role]}”`],
];

export const inFormWords = (message) =>
  REWORDINGS.reduce((text, [pattern, words]) => text.replace(pattern, words), message);

/** Whether it speaks of something under “How to read it”. */
export const namesAnOption = (message) => new RegExp(`--(${OPTIONS})\\b`).test(message);

export const sentence = (text) =>
  `${text[0].toUpperCase()}${text.slice(1)}${text.endsWith(".") ? "" : "."}`;
