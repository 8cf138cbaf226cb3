// A chat's event as an entry of its transcript.

import { inPageTerms } from "../../advice.js";
import { h } from "../../dom.js";
import { capital, counted, moment, toolVerb } from "../../format.js";
import { notice, withCode } from "../../parts/basics.js";
import { patchCards } from "../../parts/diff.js";
import { icon } from "../../parts/icons.js";
import { markdown } from "../../parts/markdown.js";
import { parsePatch } from "../../patch.js";
import { subagentOf } from "./standing.js";

/** A longer diff, or output, starts folded. */
const OPEN_DIFF_LINES = 60;
const OPEN_OUTPUT_LINES = 8;

/** @type {Record<string, string>} */
const STOPS = {
  max_steps: "The turn used all of its steps. Send a message to go on, or allow more with `/steps`.",
  circuit_breaker: "The agent kept failing or repeating itself, so the turn was ended.",
  interrupted: "Interrupted.",
};
/** @type {Record<string, string>} */
const ANSWERS = { approved: "Allowed", rejected: "Denied", cancelled: "Not answered" };

/** Nothing for an event that is shown elsewhere. @param {Api.Event} event @returns {HTMLElement | null} */
export function entry(event) {
  const { kind, data } = event;
  const subagent = subagentOf(event);
  switch (kind) {
    case "run.message":
      return h("p", { class: "said words", title: moment(event.ts) }, data.text);
    case "agent.call":
      return subagent || !data.text.trim() ? null : markdown(data.text);
    case "agent.start":
      return subagent ? deed("start", subagent, "Took up", data.task) : null;
    case "agent.answer":
      return subagent ? fold(deed("reply", subagent, "Reported"), markdown(data.text)) : null;
    case "agent.tool":
      return tool(data, subagent);
    case "approval.decided":
      return fold(
        deed(
          "approvals",
          subagent,
          ANSWERS[data.status] ?? capital(data.status),
          data.prompt.split("\n").at(-1),
        ),
        h("pre", {}, data.prompt, data.answer && `\n\n${data.answer}`),
      );
    case "run.notice":
      return h("p", "muted", withCode(data.text));
    case "run.warning":
      return notice("warn", inPageTerms(data.text));
    case "chat.turn_ended":
      return ending(data);
    case "chat.undone":
      return restoring("Took back", data);
    case "chat.redone":
      return restoring("Brought back", data);
    default:
      return null;
  }
}

/** @param {Api.EventData["agent.tool_started"]} call @param {string | null} subagent */
export function toolUnderWay({ tool, subject }, subagent) {
  const row = deed("tool", subagent, tool, subject);
  row.dataset["state"] = "busy";
  return row;
}

/** @param {Api.EventData["agent.tool"]} call @param {string | null} subagent */
function tool({ tool, subject, ok, result, diff, output }, subagent) {
  if (!ok) {
    const row = deed("warning", subagent, `${tool} was refused`, subject);
    return h("div", { "data-tone": "warn" }, row, h("p", "reason words", withCode(result)));
  }
  // The plan, and what subagents do, have events of their own.
  if (tool === "update_plan" || tool === "delegate") return null;
  if (diff) return h("div", "stack", patchCards(parsePatch(diff), OPEN_DIFF_LINES));
  const row = deed(/_files?$/.test(tool) ? "file" : "tool", subagent, capital(toolVerb(tool)), subject);
  if (!output) return row;
  const isShort = output.trimEnd().split("\n").length <= OPEN_OUTPUT_LINES;
  const whole = subject.includes("\n") && `${subject}\n\n`;
  return fold(row, h("pre", { tabindex: 0 }, whole, output), isShort);
}

/**
 * One line about something that was done.
 * @param {import("../../parts/icons.js").IconName} picture @param {string | null} subagent @param {string} verb
 */
function deed(picture, subagent, verb, subject = "") {
  return h(
    "div",
    "deed",
    icon(picture),
    subagent && h("span", "tag", subagent),
    h("span", {}, verb),
    subject && h("code", { class: "clip", title: subject }, subject),
  );
}

/** @param {HTMLElement} row @param {HTMLElement} body */
const fold = (row, body, open = false) => h("details", { class: "fold", open }, h("summary", {}, row), body);

/** @param {Api.EventData["chat.turn_ended"]} end */
function ending({ reason, answer, calls, tokens }) {
  if (reason === "done") return h("small", {}, `${counted(calls, "call")} · ${counted(tokens, "token")}`);
  const why = STOPS[reason];
  return why
    ? notice(reason === "interrupted" ? "quiet" : "warn", why)
    : notice("bad", capital(inPageTerms(answer)));
}

/** @param {string} verb @param {Api.Undone} outcome */
function restoring(
  verb,
  { turn, restored, partly_restored, deleted, kept, uncovered, unlisted, copies, saved },
) {
  const partly = partly_restored.filter((path) => !deleted.includes(path));
  const sentences = [
    restored.length > 0 && `${verb} the edits of turn ${turn} to ${restored.join(", ")}.`,
    deleted.length > 0 && `That deleted ${deleted.join(", ")}.`,
    saved && `Files that changed while a command ran were first copied to \`${saved}\`.`,
    partly.length > 0 && `Partly restored, to what you saved during the turn: ${partly.join(", ")}.`,
    kept.length > 0 && `Left alone, as something else has changed them since: ${kept.join(", ")}.`,
    copies && `The versions from before the turn are in \`${copies}\`.`,
    uncovered.length > 0 && `No snapshot has a copy of ${uncovered.join(", ")}.`,
    unlisted > 0 && `Another ${unlisted} are not listed.`,
  ];
  const isWhole = partly.length + kept.length + uncovered.length === 0;
  return notice(isWhole ? "quiet" : "warn", sentences.filter(Boolean).join("\n"));
}

/** @param {Api.ChatDiff} diff */
export function changes({ turn, files, unlisted }) {
  const shown = files.map(({ path, summary, patch }) =>
    patch
      ? patchCards(
          parsePatch(patch).map((file) => ({ ...file, path })),
          OPEN_DIFF_LINES,
        )
      : [deed("file", null, capital(summary), path)],
  );
  const more = unlisted > 0 && h("p", "muted", `And ${unlisted} more.`);
  return h("div", "stack", h("p", "muted", `The changes of turn ${turn}`), shown, more);
}
