// The buttons that change a topic or a theme.

import { openDialog } from "./dialog.js";
import { button, h, labelled } from "./dom.js";

const textInput = (attributes) => h("input", { autocomplete: "off", dir: "auto", ...attributes });

export function subjectEdits(kind, refresh) {
  let collection, node;
  const rename = button("Rename", () => {
    const name = textInput(node.named ? { value: node.label } : { placeholder: node.label });
    openDialog({
      title: `Rename ${node.label}`,
      fields: labelled("Name", name),
      advice: "The name stays as the tree changes. Leave it empty for the automatic label.",
      action: "Save",
      act: () =>
        collection.change("SetLabel", { [`${kind}_id`]: node.id, label: name.value }).then(refresh),
    });
  });

  function aim(...target) {
    [collection, node] = target;
    rename.hidden = node === collection.topics.root;
  }
  return { element: h("div.controls", {}, rename), aim };
}
