/** A panel: the kernel describes it as a tree of plain data, and is told which control was used. */

/*! Includes Preact. Its MIT licence is in preact-LICENSE.txt, beside the bundle. */

import type { RenderProps } from "@anywidget/types";
import { render as show } from "preact";
import { html } from "./dom";
import { lineTo } from "./host";
import { Events } from "./panels/events";
import { handOnFocus, listenToKeys } from "./panels/keys";
import { build, type Tree } from "./panels/tree";

function render({ model, el }: RenderProps<{ _tree: string }>): () => void {
  const life = new AbortController();
  const root = html("div", {
    // The last two stop MathJax from reading dollar signs in names as formulas.
    class: "graphlab-panel tex2jax_ignore mathjax_ignore",
    tabindex: -1,
    "data-jp-suppress-context-menu": "true",
  });
  const events = new Events(model, lineTo(model, el, life.signal), root, life.signal);
  const paint = () => {
    const focused = root.contains(document.activeElement);
    const trees: Tree[] = JSON.parse(model.get("_tree"));
    show(
      trees.map((tree) => build(tree, events)),
      root,
    );
    if (focused && !root.contains(document.activeElement)) handOnFocus(root);
  };
  el.classList.add("glp-host");
  el.append(root);
  listenToKeys(root, events, life.signal);
  model.on("change:_tree", paint);
  paint();
  return () => {
    model.off("change:_tree", paint);
    show(null, root);
    life.abort();
  };
}

export default { render };
