import { h, redraw } from "../../dom.js";
import { card, empty } from "../../parts/basics.js";
import { markdown } from "../../parts/markdown.js";

/** @type {RunTab} */
export function report() {
  const element = h("div");
  return {
    element,
    update({ report }) {
      redraw(element, report, () =>
        report
          ? card(null, markdown(report.markdown))
          : empty(
              "file",
              "No report yet",
              "When the run ends, this says what changed, what the checks and reviewers found, and what is left.",
            ),
      );
    },
  };
}
