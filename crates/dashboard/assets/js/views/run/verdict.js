// What shows that a run's work is right, and the changes to tests that await the owner's answer.

import { at, send } from "../../api.js";
import { h } from "../../dom.js";
import { capital, printable } from "../../format.js";
import { may } from "../../me.js";
import { button, card } from "../../parts/basics.js";
import { patchCards } from "../../parts/diff.js";
import { parsePatch } from "../../patch.js";

/** Files past this many lines in all start folded. */
const OPEN_LINES = 200;

/** @param {Api.RunInFull} run */
export function verdict(run) {
  return run.report ? [evidence(run, run.report), testChanges(run, run.report)] : [];
}

/** @param {Api.Run} run @param {Api.Report} report */
function evidence({ evidence, accepted }, { evidence_meaning, findings }) {
  const rows = [
    evidence && [h("dt", {}, capital(evidence)), h("dd", {}, capital(evidence_meaning ?? ""))],
    ...findings.map(finding),
    accepted && [
      h("dt", {}, "Accepted"),
      h("dd", {}, `The changes to tests up to ${accepted.commit.slice(0, 7)}, by ${accepted.by}`),
    ],
  ];
  return rows.some(Boolean) && card(null, h("dl", "findings", rows));
}

/** @param {Api.TestGroup} finding */
function finding({ heading, tests, more, blocks }) {
  const names = tests.map((name) => h("code", {}, printable(name)));
  return [
    h("dt", { "data-tone": blocks && "bad" }, heading),
    h("dd", {}, names, more > 0 && h("small", {}, `and ${more} more`)),
  ];
}

/** @param {Api.Run} run @param {Api.Report} report */
function testChanges({ id, status, discarded }, { test_changes, acceptable }) {
  if (!test_changes || status !== "unapproved" || discarded) return null;
  const advice = acceptable
    ? "Nothing else is left. If they are right, accept them: it costs no call."
    : "They cannot be accepted yet, as more is left to do.";
  const accept = () => send("POST", at`/runs/${id}/accept`);
  return h(
    "section",
    { class: "stack", "aria-label": "Changes to tests" },
    h(
      "header",
      "heading",
      h("div", {}, h("h2", {}, "The work passes only with these changes to tests"), h("p", "muted", advice)),
      acceptable && may("run") && button("Accept", accept, "primary"),
    ),
    patchCards(parsePatch(printable(test_changes)), OPEN_LINES),
  );
}
