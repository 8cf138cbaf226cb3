// What can be done to a run as it stands.

import { at, send } from "../../api.js";
import { h } from "../../dom.js";
import { may } from "../../me.js";
import { button, toast } from "../../parts/basics.js";
import { dialog, field } from "../../parts/forms.js";

const RESUMABLE = ["parked", "failed", "cancelled", "unapproved"];

/** @param {Api.RunInFull} run */
export function actions(run) {
  if (!may("run") || run.discarded) return [];
  /** @template T @param {string} action @param {object} [body] @returns {Promise<T>} */
  const post = (action, body) => send("POST", at`/runs/${run.id}/${action}`, body);

  function say() {
    const text = h("textarea", { rows: 4, required: true });
    dialog(
      "Tell the team something",
      field("Message", text, "They hear it at their next call."),
      "Send",
      () => post("say", { text: text.value }),
    );
  }
  function cancel() {
    dialog(
      "Cancel this run?",
      h("p", "muted", "Its work is kept, and it can be resumed."),
      "Cancel the run",
      () => post("cancel"),
    );
  }
  function topUp() {
    const amountInput = () => h("input", { type: "number", min: 0, value: 0 });
    const [calls, tokens] = [amountInput(), amountInput()];
    dialog("Add to the budget", [field("More calls", calls), field("More tokens", tokens)], "Resume", () =>
      post("resume", { add_calls: Number(calls.value), add_tokens: Number(tokens.value) }),
    );
  }
  function apply() {
    const warning =
      run.status !== "succeeded" &&
      h(
        "p",
        { class: "notice", "data-tone": "warn" },
        "This run did not succeed, so its work may be wrong or unfinished.",
      );
    dialog(
      "Merge into your checkout?",
      [
        warning,
        h(
          "p",
          "muted",
          "The branch is merged into ",
          h("code", {}, run.project_path),
          ". A conflict or uncommitted changes stop it.",
        ),
      ],
      "Merge",
      async () => {
        /** @type {{ summary: string }} */
        const { summary } = await post("apply");
        toast(summary);
      },
    );
  }
  return [
    run.live && button("Message", say),
    run.status === "running" && !run.pause_requested && button("Pause", () => post("pause")),
    RESUMABLE.includes(run.status) && button("Resume", () => post("resume")),
    run.status === "stopped" && button("Resume", topUp),
    run.live && button("Cancel", cancel),
    may("admin") &&
      Boolean(run.report?.commits.length) &&
      run.branch &&
      button("Apply branch", apply, run.report?.acceptable ? "" : "primary"),
  ];
}
