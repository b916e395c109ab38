// What is being looked at lives in the address, such as #topic=12, so links and Back work.

import { byId, onSubmit } from "./dom.js";

/** Options that are empty are left out. */
export function link(kind, value = "", options = {}) {
  const pairs = [[kind, value], ...Object.entries(options).filter(([, given]) => given)];
  return `#${new URLSearchParams(pairs)}`.replace(/^(#\w*)=(&|$)/, "$1$2");
}

export function currentRoute() {
  const [[kind, value] = ["", ""], ...options] = new URLSearchParams(location.hash.slice(1));
  return { kind, value, options: Object.fromEntries(options) };
}

/** Puts a page's new options into its address, with no further step for Back. */
export function amend(options) {
  const { kind, value } = currentRoute();
  history.replaceState(history.state, "", link(kind, value, options));
}

/** What holds for every page is in the address's query, which links within it leave as it is. */
export const setting = (name) => new URLSearchParams(location.search).get(name) ?? "";

export function setSetting(name, value) {
  const query = new URLSearchParams(location.search);
  if (value) query.set(name, value);
  else query.delete(name);
  history.replaceState(history.state, "", `?${query}${location.hash}`);
}

/** What is noted here is in `history.state` again after Back or a reload. */
export function remember(name, value) {
  if (history.state?.[name] === value) return;
  history.replaceState({ ...history.state, [name]: value }, "");
}

/** Goes to any address of this page, such as another collection's, without loading it again. */
export function go(address) {
  history.pushState(null, "", address);
  dispatchEvent(new PopStateEvent("popstate"));
}

/** Calls `show` now, and whenever the route changes. */
export function followRoutes(show) {
  onSubmit(byId("search"), ({ query }) => {
    byId("panel").focus({ preventScroll: true });
    go(link("search", query.value.trim()));
  });
  addEventListener("keydown", pressShortcut);
  addEventListener("popstate", () => show(currentRoute()));
  show(currentRoute());
}

/** A key works the control that names it in aria-keyshortcuts, or enters such a list. */
function pressShortcut(event) {
  const typing = event.target.matches("input:not([type=checkbox]), textarea, select, dialog *");
  if (typing || event.altKey || event.ctrlKey || event.metaKey || !event.key) return;
  const controls = document.querySelectorAll(`[aria-keyshortcuts="${CSS.escape(event.key)}"]`);
  const control = [...controls].find((it) => it.offsetParent && !it.closest("[aria-busy]"));
  const isList = control?.matches("ul");
  if (!control || (isList && control.contains(event.target))) return;
  event.preventDefault();
  if (isList) return control.querySelector("a")?.focus();
  if (!control.matches("input")) return control.click();
  control.focus();
  control.select();
}

export function putInPanel(content) {
  const panel = byId("panel");
  // A link in the panel goes with the page that it was on, and the keyboard must not be lost.
  const hadFocus = panel.contains(document.activeElement);
  const isFirst = !byId("page").firstChild;
  byId("page").replaceChildren(content);
  panel.scrollTop = 0;
  if (hadFocus) panel.focus({ preventScroll: true });
  content.querySelector("textarea")?.focus({ preventScroll: true });
  // On a narrow screen the parts are stacked, and what was chosen may be out of sight.
  const { kind } = currentRoute();
  const inPicture = ["topic", "theme", "themes"].includes(kind);
  if (isFirst && (inPicture || !kind)) return;
  if (document.activeElement.matches("[role=treeitem]:focus-visible")) return;
  (inPicture ? byId("stage") : panel).scrollIntoView();
}
