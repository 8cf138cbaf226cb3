import assert from "node:assert/strict";
import { test } from "node:test";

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

test("a provider is added and removed", () =>
  withDashboard({}, async ({ page, model, ctl, see, press }) => {
    await press("link", "Providers");
    await press("button", "Add provider");
    await page.getByRole("combobox").selectOption("custom");
    await page.getByLabel("Key").fill("a-key-for-the-test");
    await page.getByLabel("Base URL").fill(model.url);
    await page.getByLabel("Name").fill("second");
    await press("button", "Test and add");
    await see("birch");
    assert.match(await ctl("provider", "list"), /second/);
    await press("button", "Remove second");
    await press("button", "Remove");
    await see("Removed second.");
    assert.doesNotMatch(await ctl("provider", "list"), /second/);
  }));

test("the page outlasts the daemon, and asks for the token once signed out", () =>
  withDashboard({}, async ({ page, link, ctl, see, press }) => {
    await see("No runs yet");
    assert.doesNotMatch(page.url(), /token/);
    await ctl("daemon", "stop");
    await see("Offline");
    await ctl("run", "decision-board", "Started after a restart", "--demo", "--detach");
    await see("Started after a restart");

    await press("button", "Sign out");
    await page.getByLabel("Token", { exact: true }).fill("not the token");
    await press("button", "Sign in");
    await see("missing or wrong");
    await page.getByLabel("Token", { exact: true }).fill(link.split("=")[1] ?? "");
    await press("button", "Sign in");
    await see("Started after a restart");
  }));
