// What can be done to a run as it stands.

import { at, send } from "../../api.js";
import { h } from "../../dom.js";
import { forgetDrafts, remembered } from "../../drafts.js";
import { may } from "../../me.js";
import { button, toast } from "../../parts/basics.js";
import { dialog } from "../../parts/dialog.js";
import { field, option } from "../../parts/forms.js";
import { apply, discard, takeOut, update } from "./branch.js";

const RESUMABLE = ["parked", "failed", "cancelled", "unapproved"];
const JUDGED = ["succeeded", "unapproved"];
const MORE_CALLS = 20;

/** @param {Api.RunInFull} run */
export function actions(run) {
  if (!may("run") || run.discarded) return [];
  const { id, status, live, branch, applied_to } = run;
  const hasWork = !live && Boolean(run.report?.commits.length) && branch && !applied_to;
  const look = status === "succeeded" ? "primary" : "";
  return [
    live && button("Message", () => say(id)),
    status === "running" && !run.pause_requested && button("Pause", () => post(id, "pause")),
    may("admin") && hasWork && button("Apply", () => apply(run), look),
    may("admin") && !live && !branch && !applied_to && button("Apply", () => takeOut(id)),
    hasWork && JUDGED.includes(status) && button("Update", () => update(id)),
    RESUMABLE.includes(status) && button("Resume", () => post(id, "resume")),
    status === "stopped" && button("Resume", () => topUp(id)),
    !live && status !== "rejected" && button("Continue", () => followUp(id)),
    may("admin") &&
      !live &&
      branch &&
      run.queue?.has_begun !== false &&
      button("Discard", () => discard(run)),
    run.awaits_review && button("Mark as reviewed", () => markReviewed(id)),
    live && button("Cancel", () => cancel(id)),
  ];
}

/** @param {string} id @param {string} action @param {object} [body] */
const post = (id, action, body) => send("POST", at`/runs/${id}/${action}`, body);

/** @param {string} id */
function say(id) {
  const text = remembered(`say.${id}`, h("textarea", { rows: 4, required: true }));
  dialog(
    "Tell the team something",
    field("Message", text, "They hear it at their next call."),
    "Send",
    async () => {
      await post(id, "say", { text: text.value });
      forgetDrafts(`say.${id}`);
    },
  );
}

/** @param {string} id */
function followUp(id) {
  const goal = remembered(`continue.${id}`, h("textarea", { rows: 4, required: true }));
  const tests = option("Let it change tests", "Tests as they were before the run no longer judge it.");
  const fields = [
    field("What should the team do next?", goal, "It goes on from its work so far."),
    tests.element,
  ];
  dialog("Continue this run", fields, "Send", async () => {
    await post(id, "continue", { goal: goal.value, allow_test_changes: tests.box.checked });
    forgetDrafts(`continue.${id}`);
    toast("The team goes on, and the run comes back for review.");
  });
}

/** @param {string} id */
function cancel(id) {
  dialog(
    "Cancel this run?",
    h("p", "muted", "Its work is kept, and it can be resumed."),
    "Cancel the run",
    () => post(id, "cancel"),
  );
}

/** @param {string} id */
function topUp(id) {
  /** @param {number} value */
  const amountInput = (value) => h("input", { type: "number", min: 0, value });
  const [calls, tokens] = [amountInput(MORE_CALLS), amountInput(0)];
  dialog("Add to the budget", [field("More calls", calls), field("More tokens", tokens)], "Resume", () =>
    post(id, "resume", { add_calls: Number(calls.value), add_tokens: Number(tokens.value) }),
  );
}

/** @param {string} id */
async function markReviewed(id) {
  await post(id, "reviewed");
  toast("Kept as it is, and marked as reviewed.");
}
