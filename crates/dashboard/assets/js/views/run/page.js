// One run: where it stands, what it asks, and a tab for each way to look at its work.

import { at, get } from "../../api.js";
import { h, redraw } from "../../dom.js";
import { amount, capital, duration, lastName, moment, shortId, tokens, waiting } from "../../format.js";
import { keepFresh } from "../../live.js";
import { approvalList } from "../../parts/approval.js";
import { outcome, stats, toneOf, withCode } from "../../parts/basics.js";
import { actions } from "./actions.js";
import { checks } from "./checks.js";
import { diff } from "./diff.js";
import { files } from "./files.js";
import { report } from "./report.js";
import { spending } from "./spending.js";
import { tasks } from "./tasks.js";
import { timeline } from "./timeline.js";
import { verdict } from "./verdict.js";

const TABS = new Map(Object.entries({ timeline, tasks, diff, files, checks, report, tokens: spending }));
const EVENTS_A_PAGE = 1000;

/** @type {View} */
export async function run([fragment = "", tabName = "timeline"], signal) {
  const id = await find(fragment);
  const tab = (TABS.get(tabName) ?? timeline)(id);
  const [title, buttons, figures, asked] = [h("div"), h("div", "actions"), h("div", "stack"), approvalList()];
  const judged = h("div", "stack verdict");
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
    redraw(title, [run.status, run.evidence, run.discarded], () => headline(run));
    redraw(buttons, [run.status, run.pause_requested, run.discarded], () => actions(run));
    redraw(figures, run, () => standing(run));
    redraw(judged, [run.report, run.discarded], () => verdict(run));
    asked.update(run.approvals);
    await tab.update(run, events);
  }
  await keepFresh(signal, refresh, { run: id });

  const links = [...TABS.keys()].map((name) =>
    h("a", { href: at`#/runs/${id}/${name}`, "aria-current": name === tabName && "page" }, capital(name)),
  );
  return [
    h("header", "heading", title, buttons),
    asked.element,
    figures,
    judged,
    h("nav", { class: "tabs", "aria-label": "Views of the run" }, links),
    tab.element,
  ];
}

/** A run's whole id. An approval may name a chat as its run: then the page goes there instead. @param {string} fragment */
async function find(fragment) {
  try {
    return /** @type {Api.Run} */ (await get(at`/runs/${fragment}?brief=true`)).id;
  } catch (error) {
    /** @type {Api.Chat} */
    const chat = await get(at`/chats/${fragment}`).catch(() => Promise.reject(error));
    if (chat.id === fragment) location.replace(at`#/chat/${chat.id}`);
    throw error;
  }
}

/** @param {Api.RunInFull} run */
function headline(run) {
  return [
    h("p", "crumbs", h("a", { href: "#/runs" }, "Runs"), " / ", h("code", {}, shortId(run.id))),
    h("h1", { class: "goal", title: run.goal }, run.goal),
    h(
      "p",
      "facts",
      outcome(run),
      h("span", {}, run.org),
      run.project_path && h("span", { title: run.project_path }, lastName(run.project_path)),
      run.discarded ? h("span", "tag", "branch discarded") : run.branch && h("code", {}, run.branch),
      h("span", {}, moment(run.created)),
      run.demo && h("span", "tag", "demo model"),
    ),
  ];
}

/** @param {Api.RunInFull} run */
function standing(run) {
  const trouble = run.wait && run.wait.reason !== "person" ? waiting(run.wait) : run.error;
  const results = run.report?.checks_after ?? [];
  const passing =
    results.length > 0
      ? `${results.filter(({ passed }) => passed).length} of ${results.length} pass`
      : run.live
        ? "To come"
        : "None";
  return [
    trouble && h("p", { class: "notice", "data-tone": toneOf(run.status) }, withCode(trouble)),
    stats([
      ["Final checks", passing],
      ["Model calls", amount(run.calls)],
      ["Tokens", amount(tokens(run))],
      ["Time at work", duration(run.active_seconds)],
    ]),
  ];
}
