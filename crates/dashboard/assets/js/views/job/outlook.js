// Who would do a job, and whether it fits the quota.

import { inPageTerms } from "../../advice.js";
import { messageOf, send } from "../../api.js";
import { fill, h } from "../../dom.js";
import { capital, counted, moment } from "../../format.js";
import { avatar, card, notice } from "../../parts/basics.js";

/** @param {Api.Org[]} orgs @param {boolean} isQueued then when it ends depends on the jobs ahead */
export function outlook(orgs, isQueued) {
  const [team, cost] = [h("div", "stack"), h("div", { class: "stack", "aria-live": "polite" })];
  let asked = 0;

  /** @param {Api.Job} job */
  async function update(job) {
    fill(team, members(orgs.find(({ name }) => name === job.org)));
    const mine = ++asked;
    const said = await forecast(job, isQueued).catch((error) => notice("warn", messageOf(error)));
    if (mine === asked) fill(cost, said);
  }
  return {
    element: h("div", "stack", card("Team", team), card(isQueued ? "Each job" : "Forecast", cost)),
    update,
  };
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

/** @param {Api.Job} job @param {boolean} isQueued */
async function forecast(job, isQueued) {
  /** @type {Api.Forecast} */
  const { verdict, headline, estimate, expected_finish } = await send("POST", "/forecast", job);
  const finish = expected_finish && !isQueued ? ` Done around ${moment(expected_finish)}.` : "";
  return [
    (!isQueued || verdict === "cannot_run") &&
      notice(verdict.startsWith("fits") ? "good" : "warn", capital(inPageTerms(headline))),
    h("p", {}, `About ${counted(estimate.calls, "call")} and ${counted(estimate.tokens, "token")}.${finish}`),
    h("small", {}, capital(estimate.basis)),
  ];
}
