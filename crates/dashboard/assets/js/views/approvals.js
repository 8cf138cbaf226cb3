import { at, get } from "../api.js";
import { h, redraw } from "../dom.js";
import { fromNow, shortId } from "../format.js";
import { keepFresh } from "../live.js";
import { approvalList } from "../parts/approval.js";
import { badge, empty, heading } from "../parts/basics.js";

const RECENT = 20;

/** @type {View} */
export async function approvals(_, signal) {
  const [pending, rest] = [approvalList(), h("div", "stack")];
  await keepFresh(signal, async () => {
    /** @type {Api.Approval[]} */
    const all = await get("/approvals?pending=false");
    const answered = all.filter(({ status }) => status !== "pending");
    pending.update(all);
    redraw(rest, all, () => [
      answered.length === all.length &&
        empty(
          "approvals",
          "Nothing needs you",
          "Gates, questions and requests to run checks appear here as soon as a run asks.",
        ),
      answered.length > 0 &&
        h(
          "section",
          {},
          h("h2", "label", "Answered"),
          h("div", "card rows", answered.slice(-RECENT).reverse().map(row)),
        ),
    ]);
  });
  return [heading("Approvals", "What your runs are waiting to hear from you."), pending.element, rest];
}

/** @param {Api.Approval} approval */
function row({ run_id, kind, prompt, status, answer, created }) {
  return h(
    "a",
    { class: "run-row", href: at`#/runs/${run_id}` },
    badge(status),
    h(
      "div",
      "what",
      h("strong", "clip", prompt),
      h("small", "clip", h("code", {}, shortId(run_id)), ` · ${kind}`, answer && ` · ${answer}`),
    ),
    h("div", "figures", h("small", {}, fromNow(created))),
  );
}
