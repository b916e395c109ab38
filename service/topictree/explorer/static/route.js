// What is being looked at lives in the address, such as #topic=12, so links and Back work.

import { byId, onSubmit } from "./dom.js";

export const link = (kind, value) => `#${new URLSearchParams({ [kind]: value })}`;

export function currentRoute() {
  const [[kind, value] = ["", ""]] = new URLSearchParams(location.hash.slice(1));
  return { kind, value };
}

/** Calls `show` now, and whenever the route changes. */
export function followRoutes(show) {
  const [search, panel] = [byId("search"), byId("panel")];
  onSubmit(search, ({ query }) => {
    location.hash = link("search", query.value.trim());
    panel.focus({ preventScroll: true });
  });
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target.matches("input, textarea")) return;
    event.preventDefault();
    search.elements.query.focus();
    search.elements.query.select();
  });
  addEventListener("hashchange", () => {
    const focused = document.activeElement;
    const route = currentRoute();
    show(route);
    // On a narrow screen the parts are stacked, and what was chosen may be out of sight.
    const inPicture = ["topic", "theme", "themes"].includes(route.kind);
    const part = inPicture ? byId("stage") : panel;
    if (!focused.matches("[role=treeitem]:focus-visible")) part.scrollIntoView();
  });
  show(currentRoute());
}

export function putInPanel(content) {
  const panel = byId("panel");
  // A link in the panel goes with the page that it was on, and the keyboard must not be lost.
  const hadFocus = panel.contains(document.activeElement);
  panel.replaceChildren(content);
  panel.scrollTop = 0;
  if (hadFocus) panel.focus({ preventScroll: true });
  content.querySelector("textarea")?.focus();
}
