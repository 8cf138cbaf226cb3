// The two forms that give a team work: now, or through the queue.

import { at, get, send } from "../../api.js";
import { h } from "../../dom.js";
import { counted, firstLine, shortId } from "../../format.js";
import { may } from "../../me.js";
import { card, empty, heading, toast } from "../../parts/basics.js";
import { field, form, option } from "../../parts/forms.js";
import { jobFields } from "./fields.js";
import { outlook } from "./outlook.js";
import { withPermission } from "./permission.js";

const DEMO_GOAL = "Plan the launch of an app for sharing tools between neighbours";
const ANY_GOAL = "Make the failing tests pass";

const notForViewers = () =>
  empty("warning", "Viewers cannot start runs", "Ask an admin to make you a member.");

/** @type {View} */
export async function newRun([chosen, mode]) {
  if (!may("run")) return notForViewers();
  /** @type {Api.Org[]} */
  const orgs = await get("/orgs");
  const fields = jobFields("run", orgs, "project-finisher");
  if (orgs.some(({ name, valid }) => valid && name === chosen)) fields.org.value = chosen ?? "";
  if (mode === "demo") [fields.goal.value, fields.project.value, fields.demo.checked] = [DEMO_GOAL, "", true];

  /** @param {Api.Job} job */
  async function start(job) {
    /** @type {{ id: string, volatile_keys: string[] }} */
    const { id, volatile_keys } = await send("POST", "/runs", job);
    fields.forget();
    if (volatile_keys.length > 0) toast(keyWarning(volatile_keys), "warn");
    location.hash = at`#/runs/${id}`;
  }
  const entry = form([field("Goal", fields.goal), fields.setting, fields.terms], "Start run", () =>
    withPermission(fields.read(), start),
  );
  return [
    heading("New run", "Say what you want. The run carries on after you close this page."),
    beside(entry, outlook(orgs, false), fields.read),
  ];
}

/** @type {View} */
export async function newJobs() {
  if (!may("run")) return notForViewers();
  /** @type {[Api.Org[], Api.Run[]]} */
  const [orgs, runs] = await Promise.all([get("/orgs"), get("/runs?limit=200")]);
  const fields = jobFields("queue", orgs, "solo");
  Object.assign(fields.goal, {
    rows: 7,
    placeholder: "One goal, or a list:\n\n- Fix the date parser\n- Add a --quiet flag",
  });
  const list = listOption(fields.goal);
  const foundations = runs.filter(
    (run) => run.branch && !run.discarded && !run.applied_to && run.status !== "cancelled",
  );
  const after = h(
    "select",
    {},
    new Option("Nothing: the project as it is by then", ""),
    foundations.map(({ id, goal }) => new Option(`${firstLine(goal)} (${shortId(id)})`, id)),
  );
  after.addEventListener("change", () => {
    fields.project.value ||= runs.find(({ id }) => id === after.value)?.project_path ?? "";
  });
  const calls = h("input", { type: "number", min: 1, placeholder: "As the settings say" });

  /** @param {Api.Job} job */
  async function add(job) {
    const more = { list: list.box.checked, after: after.value, max_calls: Number(calls.value) };
    /** @type {{ jobs: { already_added: boolean }[], volatile_keys: string[] }} */
    const { jobs, volatile_keys } = await send("POST", "/queue", { ...job, ...more });
    fields.forget();
    const old = jobs.filter(({ already_added }) => already_added).length;
    const added = `Added ${counted(jobs.length - old, "job")}${old ? `, and left out ${old} that had been added before` : ""}.`;
    if (volatile_keys.length > 0) toast(`${added} ${keyWarning(volatile_keys)}`, "warn");
    else toast(added);
    location.hash = "#/queue";
  }
  const inQueue = h(
    "div",
    "pair",
    field("Build on", after, "They wait until that run has been accepted."),
    field("Most calls for each", calls, "So that a hopeless job cannot eat the week."),
  );
  const entry = form(
    [field("Goal", fields.goal), list.element, fields.setting, inQueue, fields.terms],
    "Add to the queue",
    () => withPermission(fields.read(), add),
  );
  return [
    heading("Add jobs", "Each starts from your branch's latest commit when its turn comes."),
    beside(entry, outlook(orgs, true), fields.read),
  ];
}

/** Offered once the text has an item, and ticked if it begins as a list does. @param {HTMLTextAreaElement} goal */
function listOption(goal) {
  const list = option("Each item of this list is a job", "Ticked items are left out.");
  let isChosen = false;
  function guess() {
    const item = /^\s*(?:[-*+]|\d+[.)])[ [].*\S/m.exec(goal.value);
    list.element.hidden = !item;
    if (!item || !isChosen)
      list.box.checked = item !== null && (item.index === 0 || /^\s*#/.test(goal.value));
  }
  list.box.addEventListener("change", () => (isChosen = true));
  goal.addEventListener("input", guess);
  guess();
  return list;
}

/** @param {HTMLFormElement} entry @param {ReturnType<typeof outlook>} preview @param {() => Api.Job} read */
function beside(entry, preview, read) {
  const update = () => preview.update({ ...read(), goal: read().goal.trim() || ANY_GOAL });
  entry.addEventListener("change", update);
  void update();
  return h("div", "split", card(null, entry), preview.element);
}

/** @param {string[]} providers */
function keyWarning(providers) {
  return `The key of ${providers.join(", ")} is held in memory only. Once the daemon stops, as at a reboot, work waits for it.`;
}
