import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";

import { held, writes } from "./model.js";
import { BUILDER, CHECKS } from "./fixtures.js";
import { withDashboard } from "./rig.js";

const LIST = `# This week
- [ ] Greet warmly
- [x] Done before
- [ ] Add a farewell
- [ ] Make a mess
- [ ] Greet formally
- [ ] Not needed`;

const DONE = { say: "Done." };

test("a backlog is queued and ordered at night, and reviewed in the morning", () => {
  const first = held(writes("greeting.txt", "hello, friend\n"));
  const resolved = held(writes("greeting.txt", "good day, friend\n"));
  const signed = held(writes("signature.txt", "Yours\n"));
  const script = {
    "engineer: <<<<<<<": [resolved.reply, DONE],
    "engineer: Sign it too": [signed.reply, DONE],
    "engineer: Greet warmly": [first.reply, DONE],
    "engineer: Add a farewell": [writes("farewell.txt", "bye\n"), DONE],
    "engineer: Make a mess": [writes("bad.txt", "oops\n"), DONE],
    "engineer: Greet formally": [writes("greeting.txt", "good day\n"), DONE],
  };
  return withDashboard(script, async ({ page, git, write, repository, see, press }) => {
    const project = await repository("project", { "greeting.txt": "hello\n", ...CHECKS });
    await write("home/orgs/builder.yaml", BUILDER);
    /** @param {string} goal */
    async function enqueue(goal) {
      await press("link", "Add jobs");
      await page.getByLabel("Goal").fill(goal);
      await page.getByRole("combobox", { name: "Org" }).selectOption("builder");
      await page.getByRole("combobox", { name: "Project" }).fill("~/project");
      await press("button", "Add to the queue");
      await page.getByRole("dialog").getByText("tidy").waitFor();
      await press("button", "Allow");
    }
    const job = (/** @type {number} */ place) => page.locator(".job").nth(place - 1);

    await press("link", "Queue");
    await enqueue(LIST);
    await see("Added 5 jobs.");
    await job(1).getByText("Running").waitFor();
    await job(5)
      .getByText(/^Due .*\d/)
      .waitFor();
    await enqueue("- Add a farewell");
    await see("Added 0 jobs, and left out 1");
    await press("button", "Move up: Greet formally");
    await job(3).getByText("Greet formally").waitFor();
    await press("button", "Remove: Not needed");
    await job(5).waitFor({ state: "detached" });
    first.release();
    await see("The queue is empty");

    await page.getByRole("link", { name: "4 jobs to review" }).click();
    const isShown = (/** @type {string} */ name) => page.getByRole("heading", { level: 1, name }).waitFor();
    await isShown("Greet warmly");
    await page.locator(".added", { hasText: "hello, friend" }).waitFor();
    await page.locator(".findings dt", { hasText: "Tested" }).waitFor();
    await press("button", "Apply");
    await press("button", "Apply to main");

    await isShown("Add a farewell");
    await press("button", "Continue");
    await page.getByLabel("What should the team do next?").fill("Sign it too");
    await press("button", "Send");

    await isShown("Make a mess");
    await see("1 newly failing");
    signed.release();
    await page.getByRole("link", { name: "Add a farewell" }).waitFor();
    const branch = await page.locator("h1 + .facts code").innerText();
    await git(project, "switch", branch);
    await git(project, "commit", "--allow-empty", "-m", "My own idea");
    await git(project, "switch", "main");
    await press("button", "Discard");
    await see("My own idea");
    await press("button", "Go back");
    assert.notEqual(await git(project, "branch", "--list", branch), "");
    await press("button", "Discard");
    await press("button", "Delete the branch");
    await isShown("Greet formally");
    assert.equal(await git(project, "branch", "--list", branch), "");

    await press("button", "Apply");
    await press("button", "Apply to main");
    await see("or “Update” to have the team do it");
    await press("button", "Go back");
    await press("button", "Update");
    await see("Merging main into its branch");
    await isShown("Add a farewell");
    resolved.release();
    await page.getByRole("link", { name: "Greet formally" }).click();
    await page.locator(".added", { hasText: "good day, friend" }).waitFor();
    await press("button", "Apply");
    await page.getByLabel("As one commit").check();
    await page.getByLabel("Commit message").fill("Greet a friend formally");
    await press("button", "Apply to main");

    await see("Then: Sign it too");
    assert.equal(await git(project, "log", "-1", "--format=%s"), "Greet a friend formally");
    assert.equal(await readFile(`${project}/greeting.txt`, "utf8"), "good day, friend\n");
    await press("button", "Mark as reviewed");
    await see("Nothing awaits your review");

    await page.keyboard.press("1");
    const row = (/** @type {string} */ goal) => page.locator(".run-row", { hasText: goal }).innerText();
    assert.match(await row("Greet warmly"), /tested.*project.*applied to main.*\+1.*−1/s);
    assert.match(await row("Make a mess"), /Unapproved.*discarded/s);
  });
});

test("a job builds on another, and a run with no project is taken out", () => {
  const first = held(writes("one.txt", "1\n"));
  const script = { "engineer: Lay the floor": [first.reply], writer: [writes("poem.txt", "Roses\n")] };
  return withDashboard(script, async ({ page, root, api, git, write, repository, see, press }) => {
    const project = await repository("project", CHECKS);
    await write("home/orgs/builder.yaml", BUILDER);
    await api("/queue", {
      org: "builder",
      goal: "Lay the floor",
      project,
      allow_exec: true,
      no_sandbox: true,
    });
    await press("link", "Queue");
    await press("link", "Add jobs");
    await page.getByLabel("Goal").fill("Raise the walls, which need:\n- bricks\n- mortar");
    await page.getByRole("combobox", { name: "Org" }).selectOption("builder");
    await page.getByLabel("Build on").selectOption({ index: 1 });
    await press("button", "Add to the queue");
    await press("button", "Ask me when it begins");
    await page.locator(".job", { hasText: /Raise the walls.*builds on/s }).waitFor();
    await press("button", "Remove: Lay the floor");
    await press("button", "Remove");
    await see("see to that with the Review page, or “Remove”");

    const yaml =
      "{name: poet, agents: [{id: writer, role: W, tools: [write_file]}], workflow: {agent: writer, task: Go}}";
    await api("/runs", { yaml, goal: "Write a poem" });
    await page.keyboard.press("1");
    await page.getByText("Write a poem").click();
    await press("button", "Apply");
    await page.getByLabel("Folder").fill("~/poems");
    await press("button", "Make the repository");
    await see(/applied to .*poems/);
    assert.equal(await git(`${root}/poems`, "show", "HEAD:poem.txt"), "Roses");
  });
});
