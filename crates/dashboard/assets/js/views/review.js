// What has ended or needs an answer, one run at a time: its goal, verdict, evidence and diff.

import { at, get } from "../api.js";
import { fill, h, redraw } from "../dom.js";
import { counted, lastName } from "../format.js";
import { changesStatus, keepFresh } from "../live.js";
import { empty, outcome } from "../parts/basics.js";
import { sizeOf } from "../parts/run-row.js";
import { account } from "./run/account.js";
import { diff } from "./run/diff.js";
import { overview } from "./run/overview.js";

const MOST_RUNS = 1000;

/** Questions first, since work waits on them. Then the oldest, which later ones may build on. */
export async function needingReview() {
  /** @type {Api.Run[][]} */
  const lists = await Promise.all([
    get(at`/runs?live=true&status=waiting&limit=${MOST_RUNS}`),
    get(at`/runs?awaiting_review=true&limit=${MOST_RUNS}`),
  ]);
  return lists.flatMap((runs) => runs.toReversed());
}

/** @type {View} */
export async function review([wanted], signal) {
  const [list, stage] = [h("nav", { class: "worklist", "aria-label": "Runs to review" }), h("div", "stack")];
  /** @type {ReturnType<typeof examine> | undefined} */
  let shown;
  let place = 0;

  async function refresh() {
    const runs = await needingReview();
    // A run that has been dealt with leaves its place to the next.
    const found = runs.findIndex(({ id }) => id === (shown?.id ?? wanted));
    place = found >= 0 ? found : Math.max(0, Math.min(place, runs.length - 1));
    const current = runs[place];
    redraw(list, [runs, place], () => runs.length > 0 && worklist(runs, place));
    if (!current) {
      shown = undefined;
      return fill(
        stage,
        empty(
          "review",
          "Nothing awaits your review",
          "A run comes here when it ends, or when it needs an answer.",
        ),
      );
    }
    if (current.id === shown?.id) return shown.refresh();
    const next = examine(current.id);
    await next.refresh();
    if (signal.aborted) return;
    fill(stage, next.element);
    history.replaceState(history.state, "", at`#/review/${next.id}`);
    if (shown) scrollTo(0, 0);
    shown = next;
  }
  await keepFresh(signal, refresh, { about: changesStatus() });
  return h("div", "review", list, stage);
}

/** @param {Api.Run[]} runs @param {number} place */
function worklist(runs, place) {
  const links = runs.map((run, index) =>
    h(
      "a",
      { href: at`#/review/${run.id}`, "aria-current": index === place && "page", title: run.goal },
      h("strong", "clip", run.goal),
      h("span", "outcome", outcome(run), sizeOf(run)),
      run.project_path && h("small", "clip", lastName(run.project_path)),
    ),
  );
  return [h("h2", "label", `${counted(runs.length, "run")} to review`), h("div", "card rows", links)];
}

/** @param {string} id */
function examine(id) {
  const [top, said, changes] = [overview(id), h("div", "stack"), diff(id)];
  async function refresh() {
    const { run, events } = await top.refresh();
    redraw(said, run.report, () => account(run));
    await changes.update(run, events);
  }
  const more = h("a", { href: at`#/runs/${id}` }, "See its timeline, checks and report");
  return { id, refresh, element: [top.element, said, more, changes.element] };
}
