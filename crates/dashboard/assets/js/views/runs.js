import { at, get } from "../api.js";
import { h, redraw } from "../dom.js";
import { counted, fromNow, lastName, shortId, tokens, waiting } from "../format.js";
import { keepFresh } from "../live.js";
import { may } from "../me.js";
import { button, empty, heading, outcome } from "../parts/basics.js";
import { icon } from "../parts/icons.js";

const PAGE = 50;

/** @type {View} */
export async function runs(_, signal) {
  const list = h("div", "stack");
  let limit = PAGE;
  async function refresh() {
    /** @type {Api.Run[]} */
    const all = await get(at`/runs?limit=${limit}`);
    redraw(list, [all, limit, all.map((run) => fromNow(run.created))], () => [
      all.length === 0 && welcome(),
      group(
        "In progress",
        all.filter((run) => run.live),
      ),
      group(
        "Ended",
        all.filter((run) => !run.live),
      ),
      all.length === limit && button("Show older runs", () => (limit += PAGE)),
    ]);
  }
  await keepFresh(signal, refresh, { everyMs: 60_000 });
  const start = h(
    "a",
    { class: "button primary", href: "#/new", "aria-keyshortcuts": "n" },
    icon("plus"),
    "New run",
  );
  return [
    heading("Runs", "Everything your teams are doing, wherever it was started.", may("run") && start),
    list,
  ];
}

function welcome() {
  return empty(
    "runs",
    "No runs yet",
    "Give a team a goal. The demo model needs no key, so you can watch one at work right now.",
    may("run") && h("a", { class: "button primary", href: "#/new/startup-company/demo" }, "Try the demo"),
    may("providers") && h("a", { class: "button", href: "#/providers" }, "Add a free key"),
  );
}

/** @param {string} title @param {Api.Run[]} members */
function group(title, members) {
  return (
    members.length > 0 && h("section", {}, h("h2", "label", title), h("div", "card rows", members.map(row)))
  );
}

/** @param {Api.Run} run */
function row(run) {
  const facts = [
    run.org,
    run.project_path && lastName(run.project_path),
    run.demo && "demo",
    run.wait && run.wait.reason !== "person" ? waiting(run.wait) : run.error,
  ];
  return h(
    "a",
    { class: "run-row", href: at`#/runs/${run.id}` },
    outcome(run),
    h(
      "div",
      "what",
      h("strong", "clip", run.goal),
      h("small", "clip", h("code", {}, shortId(run.id)), " · ", facts.filter(Boolean).join(" · ")),
    ),
    h("div", "figures", h("span", {}, counted(tokens(run), "token")), h("small", {}, fromNow(run.created))),
  );
}
