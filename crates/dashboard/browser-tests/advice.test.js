import assert from "node:assert/strict";
import { test } from "node:test";

import { inPageTerms } from "../assets/js/advice.js";
import { BUILDER, CHECKS } from "./fixtures.js";
import { withDashboard } from "./rig.js";

test("a command becomes its control, and one that has none stays", () => {
  const cases = {
    "go on with `cadrectl resume 20-ab --add-calls 20`": "go on with “Resume”",
    "`cadrectl resume` tries again": "“Resume” tries again",
    "`cadrectl apply ab` first, or `git merge x`": "apply that one first, or `git merge x`",
    "`cadrectl queue` lists them; `cadrectl queue remove ab`": "the Queue page lists them; “Remove”",
    "Run `cadrectl provider key groq`, or set KEY.": "Press “Set key”, or set KEY.",
    "`cadrectl runs cleanup` may free some": "`cadrectl runs cleanup` may free some",
    "`cadrectl constructor`, `cadrectl daemon logs`": "`cadrectl constructor`, `cadrectl daemon logs`",
  };
  assert.deepEqual(Object.keys(cases).map(inPageTerms), Object.values(cases));
});

test("each refusal names a control of the page, and doing as it says works", () =>
  withDashboard({ "": [{ status: 500 }] }, async ({ page, model, write, repository, see, press }) => {
    /** @param {string} verb @param {string} control */
    async function isRefused(verb, control) {
      await press("button", verb);
      const refusal = page.locator("form [role=alert]", { hasText: `“${control}”` });
      assert.doesNotMatch(await refusal.innerText(), /\s--\w|cadrectl/);
      return page.getByLabel(new RegExp(`^${control}`)).last();
    }
    await repository("project", CHECKS);
    await write("project/.cadre/checks.yaml", "checks: []");
    await write("home/orgs/builder.yaml", BUILDER);
    await press("link", "New run");
    await page.getByLabel("Goal").fill("Half a goal");
    await page.getByRole("combobox", { name: "Org" }).selectOption("builder");
    for (const label of ["Run checks without asking", "No sandbox", "Show me the plan first"])
      await page.getByLabel(label).check();
    await press("link", "Orgs");
    await see("Who is on a team");
    await page.goBack();
    assert.equal(await page.getByLabel("Goal").inputValue(), "Half a goal");

    await (await isRefused("Start run", "Show me the plan first")).uncheck();
    await (await isRefused("Start run", "Project")).fill("~/project");
    await (await isRefused("Start run", "Start from the last commit")).check();
    await press("button", "Start run");
    await see("The run ended");
    await page.keyboard.press("n");
    assert.equal(await page.getByLabel("Goal").inputValue(), "");

    await press("link", "Providers");
    await press("button", "Add provider");
    await page.getByRole("combobox").selectOption("custom");
    await page.getByLabel("Base URL").fill(model.url);
    await (await isRefused("Test and add", "Key")).fill("a-key-for-the-test");
    await (await isRefused("Test and add", "Save without testing")).check();
    await press("button", "Test and add");
    await see("birch");
  }));
