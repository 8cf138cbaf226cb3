import { at, get } from "../api.js";
import { h } from "../dom.js";
import { counted, spaced } from "../format.js";
import { avatar, heading } from "../parts/basics.js";
import { whose } from "./org-changes.js";

/** @type {View} */
export async function orgs() {
  /** @type {Api.Org[]} */
  const all = await get("/orgs");
  return [
    heading(
      "Orgs",
      "Who is on a team, and how they work. Open one to change it, or to save a copy of your own.",
    ),
    h("div", "tiles", all.map(tile)),
  ];
}

/** @param {Api.Org} org */
function tile(org) {
  const { name, description, workflow = "", agents = [], problems, shadows_built_in } = org;
  return h(
    "a",
    { class: "card tile", href: at`#/orgs/${name}` },
    h("h2", {}, name, h("span", "tag", whose(org), shadows_built_in && ", in place of the built-in")),
    problems
      ? h(
          "p",
          { class: "notice", "data-tone": "bad" },
          `${counted(problems.length, "problem")} to fix before it can run.`,
        )
      : [
          h("p", "muted", description),
          h(
            "div",
            "who",
            h(
              "span",
              "crowd",
              agents.map(({ id }, place) => avatar(id, place)),
            ),
            h("small", {}, `${counted(agents.length, "agent")} · ${spaced(workflow)}`),
          ),
        ],
  );
}
