import assert from "node:assert/strict";
import { test } from "node:test";

import { GATE } from "./fixtures.js";
import { withDashboard } from "./rig.js";

test("a viewer is offered nothing to change, and is signed out with their token", () =>
  withDashboard({}, async ({ page, link, ctl, write, see, press }) => {
    await write("home/orgs/gate.yaml", GATE);
    await ctl("user", "add", "vic", "--role", "viewer");
    await ctl("team", "add", "web");
    await ctl("team", "member", "add", "web", "vic");
    await ctl("run", "gate", "Tidy up", "--detach", "--team", "web");
    await see("owner · admin");
    await page.goto(`${new URL(link).origin}/#token=${await ctl("token", "new", "vic")}`);
    /** @param {string[]} names */
    async function lacks(...names) {
      const controls = await page.locator("main a, main button").allInnerTexts();
      assert.deepEqual(
        names.filter((name) => controls.includes(name)),
        [],
      );
    }

    await see("vic · viewer");
    await see("Signed in for this tab");
    await see("Tidy up");
    await lacks("New run");
    await page.getByText("Tidy up").click();
    await see("May I begin?");
    await lacks("Approve", "Reject", "Message", "Cancel");
    await press("link", "Providers");
    await see("needs no key");
    await lacks("Add provider", "Test", "Remove");

    assert.equal(await page.getByRole("link", { name: "Chat" }).count(), 0);
    await page.keyboard.press("c");
    await see("Chat is for admins");

    await ctl("user", "role", "vic", "member");
    await see("vic · member");
    await ctl("user", "disable", "vic");
    await see("Sign in to Cadre");
  }));
