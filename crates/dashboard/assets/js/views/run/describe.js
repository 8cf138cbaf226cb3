// An event in words.

import { inPageTerms } from "../../advice.js";
import { h } from "../../dom.js";
import { amount, capital, counted, duration, toolVerb, waiting } from "../../format.js";
import { toneOf } from "../../parts/basics.js";

/** @typedef {{ picture: import("../../parts/icons.js").IconName, title: Child, tone?: Tone, aside?: string, text?: string | null }} Description */

/** How a check ends that never began. */
const REFUSED = "the owner did not allow it to run";

/** @param {string} text */
const code = (text) => text && h("code", {}, text);

/** A reply in JSON is a plan, a vote or a verdict, which has an event of its own. @param {string} text */
const prose = (text) => (/^\s*(```json\s*)?\{\s*"/.test(text) ? null : text);

/** @param {boolean} good @returns {Pick<Description, "picture" | "tone">} */
const outcome = (good) => (good ? { picture: "good", tone: "good" } : { picture: "bad", tone: "bad" });

/** Nothing for an event that the lanes, or another event, show well enough. @param {Api.Event} event @returns {Description | null} */
export function describe({ kind, data, agent }) {
  /** @param {string} deed */
  const did = (deed) => (agent ? deed : capital(deed));
  switch (kind) {
    case "run.started":
      return { picture: "start", title: "The run was created" };
    case "run.status":
      if (!["parked", "interrupted"].includes(data.status)) return null;
      return {
        picture: "wait",
        tone: "warn",
        title: `The run was ${data.status}`,
        text: data.wait && waiting(data.wait),
      };
    case "run.finished":
      return {
        picture: data.status === "succeeded" ? "good" : "warning",
        tone: toneOf(data.status),
        title: `The run ended: ${data.status}${data.evidence ? ` (${data.evidence})` : ""}`,
        text: data.error && inPageTerms(data.error),
      };
    case "run.commit":
      return {
        picture: "commit",
        title: [did("committed "), code(data.id.slice(0, 7))],
        aside: data.subject,
      };
    case "run.message":
      return { picture: "reply", tone: "busy", title: "You said", text: data.text };
    case "run.notice":
      return { picture: "warning", title: data.text };
    case "run.warning":
      return { picture: "warning", tone: "warn", title: inPageTerms(data.text) };
    case "agent.start":
      return { picture: "start", title: "took up a task", aside: data.role, text: data.task };
    case "agent.waiting":
      return { picture: "wait", tone: "warn", title: "is waiting", aside: waiting(data) };
    case "agent.call":
      return {
        picture: "reply",
        title: `called ${data.model}`,
        aside: `${amount(data.tokens_in)} in · ${amount(data.tokens_out)} out · ${duration(data.seconds)}`,
        text: prose(data.text),
      };
    case "agent.tool":
      if (!data.ok)
        return {
          picture: "warning",
          tone: "warn",
          title: [`was refused ${data.tool} `, code(data.subject)],
          text: data.result,
        };
      return { picture: "tool", title: [toolVerb(data.tool), " ", code(data.subject)] };
    case "check.finished":
      if (data.note === REFUSED)
        return { ...outcome(false), title: [did("was not allowed to run "), code(data.name)] };
      return {
        ...outcome(data.passed),
        title: [did("ran the check "), code(data.name), data.passed ? " and it passed" : " and it failed"],
        aside: `${data.note} · ${duration(data.seconds)}`,
        text: data.failures.join("\n"),
      };
    case "review.verdict":
      return {
        ...outcome(data.approve),
        title: data.approve ? "approved the work" : "asked for changes",
        aside: data.independent ? "from another model family" : "from the builder's own model family",
        text: [
          data.summary,
          ...data.issues.map(({ severity, file, detail }) => `${severity}: ${file} ${detail}`),
        ].join("\n"),
      };
    case "review.round":
      return {
        ...outcome(data.approved),
        title: did(`${data.approved ? "passed" : "did not pass"} round ${data.round} of ${data.rounds}`),
      };
    case "plan.created":
      return {
        picture: "orgs",
        tone: "busy",
        title: `planned ${counted(data.tasks.length, "task")}`,
        text: data.tasks.map(({ title, assignee }) => `${title} (${assignee})`).join("\n"),
      };
    case "task.finished":
      return {
        ...outcome(data.state === "done"),
        title: [did("ended task "), code(data.task), ` as ${data.state}`],
        text: data.detail,
      };
    case "council.vote":
      return {
        picture: "approvals",
        title: data.choice ? `voted for ${data.choice}` : "abstained",
        text: data.reason,
      };
    case "council.tally":
      return {
        ...outcome(true),
        title: did(`decided on ${data.winner}: ${data.title}`),
        aside: `by ${data.decided_by}`,
      };
    case "approval.requested":
      return { picture: "wait", tone: "warn", title: did("asked you"), text: data.prompt };
    case "approval.decided":
      if (data.kind === "exec" && data.status === "rejected") {
        return { ...outcome(false), title: "The checks were refused, so none will run", text: data.answer };
      }
      return {
        picture: "approvals",
        tone: toneOf(data.status),
        title: did(`heard back: ${data.status}`),
        text: data.answer,
      };
    default:
      return null;
  }
}
