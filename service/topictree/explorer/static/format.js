// Numbers and times as people read them. Times are in UTC, as on the command line.

export const number = (value) => Math.round(value).toLocaleString("en");

export const counted = (value, noun) =>
  `${number(value)} ${noun}${Math.round(value) === 1 ? "" : "s"}`;

export const shortened = (text) => (text.length > 80 ? `${text.slice(0, 80)}…` : text);

/** A query, as a heading has it. */
export const quoted = (text) => `“${shortened(text.replace(/^"([^"]*)"$/, "$1"))}”`;

export function percent(share) {
  if (share > 0 && share < 0.001) return "<0.1%";
  if (share >= 0.995 && share < 1) return ">99%";
  return `${(100 * share).toFixed(share > 0 && share < 0.0995 ? 1 : 0)}%`;
}

/** Midnight is taken to mean a date with no time. */
export function moment(timestamp) {
  const [day, time] = [timestamp.slice(0, 10), timestamp.slice(11, 16)];
  return time === "00:00" ? day : `${day} ${time} UTC`;
}

export function ago(timestamp) {
  const seconds = (Date.now() - Date.parse(timestamp)) / 1000;
  for (const [unit, length] of [
    ["day", 86400],
    ["hour", 3600],
    ["minute", 60],
  ]) {
    if (seconds >= length) return `${counted(Math.floor(seconds / length), unit)} ago`;
  }
  return "just now";
}
