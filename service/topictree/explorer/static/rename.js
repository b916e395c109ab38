// The button and the form that name a topic or a theme.

import { h, onSubmit } from "./dom.js";
import { note } from "./parts.js";

export function renamer(kind, renamed) {
  const button = h("button", { type: "button" }, "Rename");
  const input = h("input", { "aria-label": "Name", autocomplete: "off", dir: "auto" });
  const cancel = h("button", { type: "button" }, "Cancel");
  const problem = h("p.problem", { role: "alert" });
  const form = h(
    "form.rename",
    { hidden: "" },
    h("div.field", {}, input, h("button.primary", {}, "Save"), cancel),
    note("The name stays as the tree changes. Leave it empty for the automatic label."),
    problem,
  );
  let collection, subject;

  function close() {
    form.hidden = true;
    button.focus();
  }

  button.addEventListener("click", () => {
    form.hidden = false;
    problem.textContent = "";
    input.value = subject.named ? subject.label : "";
    input.placeholder = subject.named ? "" : subject.label;
    input.focus();
    input.select();
  });
  cancel.addEventListener("click", close);
  form.addEventListener("keydown", (event) => {
    if (event.key !== "Escape") return;
    event.stopPropagation();
    close();
  });
  onSubmit(form, async () => {
    try {
      await collection.ask("SetLabel", {
        [`${kind}_id`]: subject[`${kind}_id`],
        label: input.value.trim(),
        request_id: crypto.getRandomValues(new Uint32Array(4)).join("-"),
      });
      close();
      renamed();
    } catch (refusal) {
      problem.textContent = refusal.message;
    }
  });

  function aim(...target) {
    [collection, subject] = target;
  }
  return { button, form, aim };
}
