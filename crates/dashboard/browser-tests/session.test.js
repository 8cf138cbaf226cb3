import assert from "node:assert/strict";
import { test } from "node:test";

import { withDashboard } from "./rig.js";

test("the page outlasts the daemon, and asks for the token once signed out", () =>
  withDashboard({}, async ({ page, link, ctl, see, press }) => {
    await see("No runs yet");
    assert.doesNotMatch(page.url(), /token/);
    await ctl("daemon", "stop");
    await see("Offline");
    await page.reload();
    await see("This page cannot be shown");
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
