// What surrounds every page: the header, and the notices.

import { lateCalls, signOut, token } from "./api.js";
import { button, byId, fill, h, setAttribute } from "./dom.js";
import { counted } from "./format.js";
import { go } from "./route.js";

const STATUS_MS = 6000;
const chooser = byId("collections");
let failure, statusTimer;

export const collectionLink = (name) => `?${new URLSearchParams({ collection: name })}`;

export function showHeader(names, name, collection) {
  fill(
    chooser,
    names.map((choice) => h("option", {}, choice)),
  );
  if (chooser.value !== name) chooser.value = name;
  chooser.hidden = names.length < 2 || !collection;
  const { statistics, settings, topics } = collection ?? {};
  const totals = collection && [
    counted(statistics.document_count, "document"),
    settings.tree && counted(topics.nodes.size - 1, "topic"),
    settings.themes && counted(statistics.theme_count, "theme"),
  ];
  fill(byId("totals"), totals?.filter(Boolean).join(" · "));
  byId("models").hidden = !(settings?.tree && settings.themes);
  byId("accuracy").hidden = ![...(topics?.nodes.values() ?? [])].some((node) => node.taught);
  byId("uncertain").hidden = byId("suggestions").hidden = !settings?.tree;
  byId("sign-out").hidden = !token();
}

export function markTab(group, href) {
  for (const tab of byId(group).children) {
    setAttribute(tab, "aria-current", tab.getAttribute("href") === href);
  }
}

/** Says why the page cannot be kept up to date; with null, only whether calls are late. */
export function showTrouble(refusal) {
  failure = refusal;
  const delay = lateCalls.size > 0 && "The server is slow to answer. Still waiting…";
  const text = failure ? `${failure.message} Trying again…` : delay;
  byId("trouble").hidden = !text;
  fill(byId("trouble"), text);
}

/** Says for a moment what has been done. */
export function say(text) {
  fill(byId("status"), text);
  clearTimeout(statusTimer);
  statusTimer = setTimeout(() => fill(byId("status")), STATUS_MS);
}

/** Puts why an action failed into an element, with the way out if there is one. */
export function showProblem(element, refusal) {
  const wayOut = refusal.reason === "ROLE_TOO_LOW" ? [button("Use another token", signOut)] : [];
  element.replaceChildren(`${refusal.message} `, ...wayOut);
}

chooser.addEventListener("change", () => go(collectionLink(chooser.value)));
byId("sign-out").addEventListener("click", signOut);
addEventListener("delay", () => showTrouble(failure));
