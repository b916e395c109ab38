// A form in front of the page, for one change.

import { Refusal } from "./api.js";
import { button, byId, h, onSubmit } from "./dom.js";
import { showProblem } from "./frame.js";
import { note } from "./parts.js";

/** `act` makes the change. If that is refused, the form stays and says why. */
export function openDialog({ title, fields, advice, action, act }) {
  const [problem, submit] = [h("p.problem", { role: "alert" }), h("button.primary", {}, action)];
  const buttons = h(
    "div.controls",
    {},
    submit,
    button("Cancel", () => dialog.close()),
  );
  const form = h(
    "form",
    {},
    h("h2", { dir: "auto" }, title),
    fields,
    note(advice),
    problem,
    buttons,
  );
  const dialog = h("dialog", { "aria-label": title }, form);
  onSubmit(form, async () => {
    if (submit.ariaDisabled) return;
    submit.ariaDisabled = "true";
    try {
      await act();
      dialog.close();
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      showProblem(problem, error);
    } finally {
      submit.ariaDisabled = null;
    }
  });
  const leaving = new AbortController();
  addEventListener("popstate", () => dialog.close(), { signal: leaving.signal });
  dialog.addEventListener("close", () => {
    leaving.abort();
    dialog.remove();
  });
  (byId("panel").checkVisibility() ? byId("panel") : document.body).append(dialog);
  dialog.showModal();
  dialog.querySelector("input")?.select();
  return dialog;
}
