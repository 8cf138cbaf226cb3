// What a run asks, with the means to answer.

import { at, send } from "../api.js";
import { h } from "../dom.js";
import { fromNow, shortId } from "../format.js";
import { may } from "../me.js";
import { button } from "./basics.js";

/** @type {Record<string, string>} */
const TITLES = {
  gate: "The team is waiting for your approval",
  exec: "May this run execute its checks?",
  question: "An agent has a question",
  memory: "Remember this for later runs?",
};

/** A list that keeps each card, and so a half-typed answer, for as long as it is pending. */
export function approvalList() {
  const element = h("div", "stack");
  /** @type {Map<string, HTMLElement>} */
  const cards = new Map();

  /** @param {Api.Approval[]} approvals */
  function update(approvals) {
    const pending = approvals.filter(({ status }) => status === "pending");
    for (const [id, card] of cards) {
      if (!pending.some((approval) => approval.id === id) && cards.delete(id)) card.remove();
    }
    for (const approval of pending.filter(({ id }) => !cards.has(id))) {
      cards.set(approval.id, element.appendChild(approvalCard(approval)));
    }
  }
  return { element, update };
}

/** @param {Api.Approval} approval */
function approvalCard({ id, run_id, kind, agent, prompt, created }) {
  const isQuestion = kind === "question";
  const label = isQuestion ? "Your answer" : "A note for the team (optional)";
  const words = h("input", { "aria-label": label, placeholder: label });
  /** @param {boolean} approve */
  const answer = (approve) => () => send("POST", at`/approvals/${id}`, { approve, answer: words.value });
  return h(
    "section",
    "card approval",
    h(
      "h2",
      {},
      TITLES[kind] ?? "Your answer is needed",
      h(
        "small",
        {},
        agent && `${agent} · `,
        h("a", { href: at`#/runs/${run_id}` }, `run ${shortId(run_id)}`),
        ` · ${fromNow(created)}`,
      ),
    ),
    h("p", "words", prompt),
    may("approve") &&
      h(
        "div",
        "actions",
        words,
        button(isQuestion ? "Answer" : "Approve", answer(true), "primary"),
        button(isQuestion ? "Decline" : "Reject", answer(false)),
      ),
  );
}
