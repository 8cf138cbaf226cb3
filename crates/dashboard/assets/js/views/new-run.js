import { at, get, messageOf, send } from "../api.js";
import { fill, h } from "../dom.js";
import { capital, counted, moment } from "../format.js";
import { may, me } from "../me.js";
import { avatar, card, empty, heading, toast, withCode } from "../parts/basics.js";
import { field, form, option } from "../parts/forms.js";

const DEMO_GOAL = "Plan the launch of an app for sharing tools between neighbours";

/** @type {View} */
export async function newRun([chosen = "project-finisher", mode]) {
  if (!may("run")) return empty("warning", "Viewers cannot start runs", "Ask an admin to make you a member.");
  const { teams, projects } = me();
  /** @type {Api.Org[]} */
  const orgs = await get("/orgs");
  const goal = h("textarea", {
    rows: 4,
    required: true,
    autofocus: true,
    placeholder: "Make the failing tests pass",
  });
  const org = h(
    "select",
    {},
    orgs.filter(({ valid }) => valid).map(({ name }) => h("option", { selected: name === chosen }, name)),
  );
  const payer = h(
    "select",
    {},
    teams.map((id) => h("option", {}, id)),
  );
  const shared = h(
    "datalist",
    { id: "shared" },
    projects.map((value) => h("option", { value })),
  );
  const project = h("input", {
    list: shared.id,
    placeholder: "/path/to/your/repository",
    spellcheck: "false",
    autocapitalize: "off",
  });
  const options = {
    allow_exec: option("Run checks without asking", "Checks run code that agents wrote, in the sandbox."),
    approve_plan: option("Show me the plan first", "A manager's plan waits for your approval."),
    auto_approve: option("Approve gates for me", "Gates and questions answer themselves."),
    private: option("Private", "Only providers that do not train on what they are sent."),
    demo: option("Demo model", "A scripted model that needs no key."),
  };
  if (mode === "demo") [goal.value, options.demo.box.checked] = [DEMO_GOAL, true];

  const job = () => ({
    org: org.value,
    goal: goal.value,
    project: project.value.trim(),
    team: payer.value,
    allow_exec: options.allow_exec.box.checked,
    approve_plan: options.approve_plan.box.checked,
    auto_approve: options.auto_approve.box.checked,
    privacy: options.private.box.checked ? "private" : "standard",
    demo: options.demo.box.checked,
  });

  async function start() {
    /** @type {{ id: string, volatile_keys: string[] }} */
    const { id, volatile_keys } = await send("POST", "/runs", job());
    if (volatile_keys.length)
      toast(
        `After a reboot, this run will wait for the key of ${volatile_keys.join(", ")}, which is held in memory only.`,
        "warn",
      );
    location.hash = at`#/runs/${id}`;
  }

  const [team, outlook] = [h("div", "stack"), h("div", { class: "stack", "aria-live": "polite" })];
  let asked = 0;
  async function preview() {
    fill(team, members(orgs.find(({ name }) => name === org.value)));
    const mine = ++asked;
    const said = await forecast({ ...job(), goal: goal.value.trim() || goal.placeholder });
    if (mine === asked) fill(outlook, said);
  }
  const fields = [
    field("Goal", goal),
    h(
      "div",
      "pair",
      field("Org", org),
      field("Project", project, "Optional. The work goes on a new branch."),
    ),
    shared,
    teams.length > 1 && field("Budget", payer, "Which of your teams this run is for."),
    h(
      "div",
      "options",
      Object.values(options).map(({ element }) => element),
    ),
  ];
  const entry = form(fields, "Start run", start);
  entry.addEventListener("change", preview);
  void preview();
  return [
    heading("New run", "Say what you want. The run carries on after you close this page."),
    h("div", "split", card(null, entry), h("div", "stack", card("Team", team), card("Forecast", outlook))),
  ];
}

/** @param {Api.Org | undefined} org */
function members(org) {
  return [
    h("p", "muted", org?.description),
    org?.agents?.map(({ id, role }, place) =>
      h("div", "who", avatar(id, place), h("strong", {}, id), h("small", "clip", role)),
    ),
  ];
}

/** @param {object} job */
async function forecast(job) {
  try {
    /** @type {Api.Forecast} */
    const { verdict, headline, estimate, expected_finish } = await send("POST", "/forecast", job);
    const finish = expected_finish ? ` Done around ${moment(expected_finish)}.` : "";
    return [
      h(
        "p",
        { class: "notice", "data-tone": verdict.startsWith("fits") ? "good" : "warn" },
        withCode(capital(headline)),
      ),
      h(
        "p",
        {},
        `About ${counted(estimate.calls, "call")} and ${counted(estimate.tokens, "token")}.${finish}`,
      ),
      h("small", {}, capital(estimate.basis)),
    ];
  } catch (error) {
    return h("p", { class: "notice", "data-tone": "warn" }, withCode(messageOf(error)));
  }
}
