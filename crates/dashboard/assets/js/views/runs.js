import { address, setQuery } from "../address.js";
import { get } from "../api.js";
import { h, redraw } from "../dom.js";
import { capital, fromNow, lastName } from "../format.js";
import { announce, keepFresh } from "../live.js";
import { may } from "../me.js";
import { button, empty, heading } from "../parts/basics.js";
import { icon } from "../parts/icons.js";
import { runRow } from "../parts/run-row.js";

const PAGE = 50;
const MOST_IN_PROGRESS = 1000;
const BEGUN = ["running", "waiting", "parked", "interrupted", "cancelling"];
const ENDED = ["succeeded", "unapproved", "rejected", "stopped", "failed", "cancelled"];

/** @type {View} */
export async function runs(_, signal) {
  const { query } = address();
  const text = h("input", {
    type: "search",
    "aria-label": "Search",
    placeholder: "Search goals, ids, orgs and reasons",
  });
  const project = h("select", { "aria-label": "Project" }, new Option("Any project", ""));
  const status = h("select", { "aria-label": "Status" }, new Option("Any status", ""));
  status.append(...["queued", ...BEGUN, ...ENDED].map((value) => h("option", { value }, capital(value))));
  /** @param {string | null} path */
  function offerProject(path) {
    if (path && ![...project.options].some(({ value }) => value === path)) {
      project.append(h("option", { value: path, title: path }, lastName(path)));
    }
  }
  offerProject(query.get("project"));
  for (const [name, control] of Object.entries({ text, project, status }))
    control.value = query.get(name) ?? "";
  let limit = Math.max(PAGE, parseInt(query.get("limit") ?? "") || 0);

  function changed(newLimit = PAGE) {
    limit = newLimit;
    const shown = limit > PAGE ? String(limit) : "";
    setQuery({ text: text.value, project: project.value, status: status.value, limit: shown });
    announce();
  }

  /** @param {string[]} statuses @param {number} most @returns {Promise<Api.Run[]>} */
  async function find(statuses, most) {
    const wanted = statuses.filter((it) => !status.value || it === status.value).join();
    const filter = { status: wanted, text: text.value, project: project.value, limit: String(most) };
    const live = String(statuses !== ENDED);
    return wanted ? get(`/runs?${new URLSearchParams({ ...filter, live })}`) : [];
  }

  const list = h("div", "stack");
  async function refresh() {
    // Each is asked for apart, so that no number of newer runs hides one that is parked.
    const found = await Promise.all([
      find(BEGUN, MOST_IN_PROGRESS),
      find(["queued"], limit),
      find(ENDED, limit),
    ]);
    const [begun, queued, ended] = found;
    const isFiltered = Boolean(text.value || project.value || status.value);
    const inLine = queued.filter((run) => run.queue?.in_line);
    const all = found.flat();
    for (const run of all) offerProject(run.project_path);
    redraw(list, [all, isFiltered, limit, all.map((run) => fromNow(run.created))], () => [
      all.length === 0 &&
        (isFiltered
          ? empty("runs", "No run matches", "Try fewer words, or another project or status.")
          : welcome()),
      group("In progress", [...queued.filter((run) => !inLine.includes(run)), ...begun]),
      isFiltered
        ? group("In the queue", inLine)
        : inLine.length > 0 && h("a", { href: "#/queue" }, "More jobs are in line in the queue"),
      group("Ended", ended),
      (ended.length === limit || (isFiltered && queued.length === limit)) &&
        button("Show older runs", () => changed(limit + PAGE)),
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
    h("search", { class: "filters", input: () => changed() }, text, project, status),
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
    members.length > 0 &&
    h("section", { "aria-label": title }, h("h2", "label", title), h("div", "card rows", members.map(runRow)))
  );
}
