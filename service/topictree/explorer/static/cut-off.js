// The slider for the least similarity that a search by meaning takes.

import { fill, h } from "./dom.js";
import { counted } from "./format.js";

/** `set` is given the new cut-off when the slider is let go. */
export function cutOffSlider(set) {
  const range = { type: "range", min: 0.05, max: 0.95, step: 0.05 };
  const input = h("input", { ...range, "aria-label": "Cut-off" });
  const figure = h("output");
  const element = h("label", {}, h("span", {}, "Cut-off"), input, figure);
  let known = [];

  function describe(value) {
    const there = known.find((it) => Math.abs(it.min_similarity - value) < 1e-6);
    fill(figure, value, there && `: ${counted(there.document_count, "document")}`);
  }
  input.addEventListener("input", () => describe(input.value));
  input.addEventListener("change", () => set(input.value));

  /** With no value it is hidden. `cutOffs` say what other values would find. */
  function show(value, cutOffs = []) {
    known = cutOffs;
    element.hidden = !value;
    if (!value) return;
    input.value = value;
    describe(value);
  }
  return { element, show };
}
