// What the team says of its work, and what its reviewers said.

import { h } from "../../dom.js";
import { badge, card } from "../../parts/basics.js";
import { markdown } from "../../parts/markdown.js";

/** @param {Api.RunInFull} run */
export function account({ result, report }) {
  const reviews = report?.reviews ?? [];
  return [
    result && card("The team's account", markdown(result)),
    reviews.length > 0 && card("Reviews", reviews.map(review)),
  ];
}

/** @param {Api.Review} review */
function review({ reviewer, model, independent, approve, summary, issues }) {
  const family = independent ? "another family than the builder's" : "the builder's own family";
  return h(
    "div",
    "stack",
    h(
      "p",
      "facts",
      badge(approve ? "approved" : "rejected"),
      h("strong", {}, reviewer),
      `${model}, of ${family}`,
    ),
    summary && h("p", "words", summary),
    issues.map(({ severity, file, detail }) =>
      h("p", "words", h("span", "tag", severity), " ", file && h("code", {}, `${file} `), detail),
    ),
  );
}
