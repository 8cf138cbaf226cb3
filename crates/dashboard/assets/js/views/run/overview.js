// The top of a run's page: where it stands, what it asks, its verdict and what can be done about it.

import { at, get } from "../../api.js";
import { h, redraw } from "../../dom.js";
import { amount, duration, lastName, moment, reasonOf, shortId, tokens } from "../../format.js";
import { approvalList } from "../../parts/approval.js";
import { notice, outcome, stats, toneOf } from "../../parts/basics.js";
import { fate } from "../../parts/run-row.js";
import { actions } from "./actions.js";
import { verdict } from "./verdict.js";

const EVENTS_A_PAGE = 1000;

/** @param {string} id */
export function overview(id) {
  const [title, buttons, figures, judged] = [
    h("div"),
    h("div", "actions"),
    h("div", "stack"),
    h("div", "stack"),
  ];
  const asked = approvalList({ namesRun: false });
  /** @type {Api.Event[]} */
  const events = [];

  async function refresh() {
    /** @type {Api.RunInFull} */
    const run = await get(at`/runs/${id}?brief=true`);
    for (let more = true; more;) {
      /** @type {Api.Event[]} */
      const page = await get(at`/runs/${id}/events?after=${events.at(-1)?.seq ?? 0}&limit=${EVENTS_A_PAGE}`);
      events.push(...page);
      more = page.length === EVENTS_A_PAGE;
    }
    const { status, evidence, pause_requested, discarded, applied_to, awaits_review, follow_ups, queue } =
      run;
    const state = [
      status,
      evidence,
      pause_requested,
      discarded,
      applied_to,
      awaits_review,
      follow_ups,
      queue,
    ];
    redraw(title, state, () => headline(run));
    redraw(buttons, state, () => actions(run));
    redraw(figures, run, () => standing(run));
    redraw(judged, [run.report, discarded], () => verdict(run));
    asked.update(run.approvals);
    return { run, events };
  }
  return {
    refresh,
    element: [h("header", "heading run-heading", title, buttons), asked.element, figures, judged],
  };
}

/** @param {Api.RunInFull} run */
function headline(run) {
  // Resuming and updating repeat the latest goal.
  const further = run.follow_ups.filter((goal, index) => goal !== (run.follow_ups[index - 1] ?? run.goal));
  const [after, hasBranch] = [run.queue?.after, !run.discarded && run.queue?.has_begun !== false];
  return [
    h("p", "crumbs", h("a", { href: "#/runs" }, "Runs"), " / ", h("code", {}, shortId(run.id))),
    h("h1", { class: "goal", title: run.goal }, run.goal),
    further.map((goal) => h("p", { class: "goal", title: goal }, h("span", "muted", "Then: "), goal)),
    h(
      "p",
      "facts",
      outcome(run),
      fate(run),
      h("span", {}, run.org),
      run.project_path && h("span", { title: run.project_path }, lastName(run.project_path)),
      hasBranch && run.branch && h("code", {}, run.branch),
      after && h("a", { href: at`#/runs/${after}` }, `builds on ${shortId(after)}`),
      h("span", {}, moment(run.created)),
      run.demo && h("span", "tag", "demo model"),
    ),
  ];
}

/** @param {Api.RunInFull} run */
function standing(run) {
  const [reason, results] = [reasonOf(run), run.report?.checks_after ?? []];
  const passing =
    results.length > 0
      ? `${results.filter(({ passed }) => passed).length} of ${results.length} pass`
      : run.live
        ? "To come"
        : "None";
  return [
    reason && notice(toneOf(run.status), reason),
    stats([
      ["Final checks", passing],
      ["Model calls", amount(run.calls)],
      ["Tokens", amount(tokens(run))],
      ["Time at work", duration(run.active_seconds)],
    ]),
  ];
}
