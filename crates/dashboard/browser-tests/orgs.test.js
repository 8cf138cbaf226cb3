import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";

import { GATE } from "./fixtures.js";
import { withDashboard } from "./rig.js";

test("the editor marks the line of a problem, and saves only a valid org", () =>
  withDashboard({}, async ({ page, ctl, see, press }) => {
    const org =
      "name: mine\nagents:\n  - {id: writer, role: Writer}\nworkflow: {agent: writter, task: Write}\n";
    await press("link", "Orgs");
    await page.getByRole("link", { name: "research-desk" }).click();
    await page.getByLabel("Org file").fill(org);
    await page.getByLabel("Save as").fill("mine");
    await see("Line 4");
    assert.match(await page.locator(".underlay .wrong").innerText(), /^workflow:/);
    await press("button", "Save");
    await page.locator("form [role=alert]", { hasText: "writter" }).waitFor();
    await assert.rejects(ctl("org", "show", "mine"));

    await page.getByLabel("Org file").fill(org.replace("writter", "writer"));
    await see("This org is valid.");
    await press("button", "Save");
    await see("Saved mine.");
    assert.match(await ctl("org", "show", "mine"), /writer/);
  }));

test("an edit from another tab is not lost unasked, even after a look at another page", () =>
  withDashboard({}, async ({ page, link, root, write, see, press }) => {
    const saved = () => readFile(`${root}/home/orgs/gate.yaml`, "utf8");
    await write("home/orgs/gate.yaml", GATE);
    const other = await page.context().newPage();
    await other.goto(link);
    for (const [tab, role] of /** @type {const} */ ([
      [page, "Second"],
      [other, "First"],
    ])) {
      await tab.goto(new URL("#/orgs/gate", link).href);
      await tab.getByLabel("Org file").fill(GATE.replace("Clerk", role));
    }
    await other.getByRole("button", { name: "Save" }).click();
    await other.getByText("Saved gate.").waitFor();

    await press("link", "Usage");
    await see("Nothing spent");
    await page.goBack();
    await press("button", "Save");
    await see("changed elsewhere");
    await press("button", "Go back");
    assert.match(await saved(), /First/);
    await press("button", "Save");
    await press("button", "Replace it");
    await see("Saved gate.");
    assert.match(await saved(), /Second/);
  }));

test("a copy runs under its own name; shadowing and adopting ask first; an org can be deleted", () =>
  withDashboard({}, async ({ page, link, ctl, write, see, press }) => {
    /** @param {string} name */
    async function open(name) {
      await press("link", "Orgs");
      await page.locator(`.tile[href$="/${name}"]`).click();
      await page.getByRole("heading", { name, level: 1 }).waitFor();
    }
    const tagOf = (/** @type {string} */ name) => page.locator(`.tile[href$="/${name}"] .tag`).innerText();
    await write("home/orgs/gate.yaml", GATE);
    await ctl("user", "add", "ana", "--role", "member");
    await page.goto(new URL(`#token=${await ctl("token", "new", "ana")}`, link).href);
    await see("ana · member");
    await open("gate");
    await page.getByLabel("Save as").fill("copy");
    await press("button", "Save");
    await see("Saved copy.");
    await press("link", "Orgs");
    assert.deepEqual([await tagOf("gate"), await tagOf("copy")], ["the owner's", "yours"]);
    await ctl("run", "copy", "Go", "--detach");
    assert.equal(JSON.parse(await ctl("show", "last", "--json")).org, "copy");

    await page.goto(link);
    await see("owner · admin");
    await open("copy");
    await see("ana's");
    await press("button", "Save");
    await see("Saving makes it yours");
    await press("button", "Replace it");
    await page.locator(".heading .tag", { hasText: "yours" }).waitFor();

    await open("solo");
    await press("button", "Save");
    await see("solo is built in");
    await press("button", "Replace it");
    await press("button", "Delete");
    await see("The built-in org of that name comes back");
    await press("button", "Delete it");
    assert.equal(await tagOf("solo"), "built in");
  }));
