import { h, redraw } from "../../dom.js";
import { duration } from "../../format.js";
import { badge, empty } from "../../parts/basics.js";

/** @type {RunTab} */
export function checks() {
  const element = h("div", "stack");
  return {
    element,
    update({ report }, events) {
      const all = events.flatMap((event) => (event.kind === "check.finished" ? [event.data] : []));
      redraw(element, [report, all.length], () =>
        all.length === 0
          ? empty(
              "approvals",
              "No checks have run",
              "Checks are the programs that decide whether the work is right. `cadrectl checks` shows those of a project.",
            )
          : [
              report?.altered_tests.map(({ path, reason }) =>
                h("p", { class: "notice", "data-tone": "warn" }, h("code", {}, path), `: ${reason}`),
              ),
              group("On the delivered commit", report?.checks_after),
              group("With the original tests put back", report?.checks_with_base_tests),
              group("Before the run", report?.checks_before),
              group("Every check, newest first", all.toReversed()),
            ],
      );
    },
  };
}

/** @param {string} title @param {Api.Check[]} [results] */
function group(title, results = []) {
  return (
    results.length > 0 &&
    h("section", {}, h("h2", "label", title), h("div", "card rows", results.map(result)))
  );
}

/** @param {Api.Check} check */
function result({ name, passed, note, seconds, output_tail, summary }) {
  const title = h(
    "summary",
    {},
    badge(passed ? "passed" : "failed"),
    h("strong", {}, name),
    h("small", {}, `${note} · ${summary} · ${duration(seconds)}`),
  );
  return h("details", "check-result", title, h("pre", { tabindex: 0 }, output_tail || "It printed nothing."));
}
