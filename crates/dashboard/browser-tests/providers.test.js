import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";

import { WRONG_KEY, held, stalls } from "./model.js";
import { withDashboard } from "./rig.js";

const KEY = "a-key-for-the-test";

/** @param {import("./rig.js").Rig} rig */
async function fillInSecond({ page, model, press }) {
  await press("button", "Add provider");
  await page.getByRole("combobox").selectOption("custom");
  await page.getByLabel("Key").fill(KEY);
  await page.getByLabel("Base URL").fill(model.url);
  await page.getByLabel("Name").fill("second");
}

test("a provider is added and removed, and Go back during its test adds nothing", () => {
  const greeting = held({ say: "Hello" });
  return withDashboard({ "": [greeting.reply] }, async (rig) => {
    const { page, ctl, see, press } = rig;
    await press("link", "Providers");
    await fillInSecond(rig);
    const tested = page.waitForResponse((response) => response.request().method() === "POST");
    await press("button", "Test and add");
    await press("button", "Go back");
    greeting.release();
    await tested;

    // If the first had been added, this would be refused as its twin.
    await fillInSecond(rig);
    await press("button", "Test and add");
    await page.getByRole("dialog").waitFor({ state: "detached" });
    await see("birch");
    await see("key held in memory, only until the daemon stops");
    assert.match(await ctl("provider", "list"), /second/);
    await press("button", "Remove second");
    await press("button", "Remove");
    await see("Removed second.");
    assert.doesNotMatch(await ctl("provider", "list"), /second/);
  });
});

test("a wrong key does not replace a good one, its warning outlasts a test, and a broken config.yaml shows", () =>
  withDashboard({}, async ({ page, root, api, write, see, press }) => {
    const good = await readFile(`${root}/home/config.yaml`, "utf8");
    await write("home/config.yaml", good.replace('"local":true', '"key_ref":"local"'));
    /** @param {string} key */
    async function setKey(key) {
      await press("button", "Set key local");
      await page.getByLabel("Key", { exact: true }).fill(key);
      await press("button", "Test and save");
    }
    await press("link", "Providers");
    await setKey(KEY);
    await see("The key is set.");
    await setKey(WRONG_KEY);
    await see("Nothing was changed");
    assert.equal((await api("/providers/local/test", {})).ok, true);

    await page.getByLabel("Save without testing").check();
    await press("button", "Test and save");
    await page.getByRole("dialog").waitFor({ state: "detached" });
    await api("/runs", {
      yaml: "{name: a, agents: [{id: a, role: A}], workflow: {agent: a, task: Go}}",
      goal: "Go",
    });
    await see("Bad key");
    await press("button", "Test local");
    await see("local failed the test");
    await page.reload();
    await see("Bad key");

    await write("home/config.yaml", "providers: [");
    await see("config.yaml does not load");
    await write("home/config.yaml", good);
    await page.getByText("config.yaml does not load").waitFor({ state: "detached" });
  }));

test("usage is the bill: refused calls are apart, and a stopped reply is counted", () => {
  const assistant = [{ status: 503 }, { status: 503 }, { say: "Here at last." }, stalls("Let me think")];
  return withDashboard({ assistant }, async ({ page, link, model, api, ctl, repository, see, press }) => {
    const { id } = await api("/chats", { folder: await repository("shop", { "a.txt": "" }) });
    /** @param {string} text */
    async function say(text) {
      await page.goto(new URL(`#/chat/${id}`, link).href);
      await page.getByRole("textbox", { name: "Message" }).fill(text);
      await page.keyboard.press("Enter");
    }
    async function figures() {
      await page.getByRole("button", { name: "Stop" }).waitFor({ state: "hidden" });
      await press("link", "Usage");
      await see("Refused calls");
      const shown = await page.locator(".stats dd").allInnerTexts();
      const [tokens = 0, calls, , refused] = shown.map((text) => Number(text.replaceAll(",", "")));
      return { tokens, calls, refused };
    }
    await say("Are you there?");
    await see("Here at last.");
    const [billed = 0] = model.bill;
    assert.deepEqual(await figures(), { tokens: billed, calls: 1, refused: 2 });

    await say("Think hard");
    await see("Let me think");
    await page.keyboard.press("Escape");
    await see("Interrupted.");
    const { tokens, calls, refused } = await figures();
    assert.deepEqual([calls, refused, Math.round(tokens / billed)], [2, 2, 2]);
    await see("The tokens of 1 call that ended early are estimates.");
    assert.match(await ctl("usage"), /left out: 2 requests\n.*estimated: 1 request/);
  });
});
