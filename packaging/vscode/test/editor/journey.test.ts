// One user's afternoon in real VS Code. Each test carries on from the one before.
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { after, afterEach, before, test } from "node:test";
import type { Locator } from "playwright-core";
import { Editor, press } from "../support/editor";
import { Provider, type Reply } from "../support/provider";
import { until, User, write } from "../support/user";

const markup = (tag: string) => `<img src=${tag}> [${tag}](command:cadre.quota) $(bug) **b**`;
const [GOAL, REPLY] = [markup("g"), markup("r")];
const FILE = "<img src=f> $(bug) __b__.txt";
const TEAM = "agents: [{id: writer, role: Writer, tools: [write_file, ask_human]}]\n";

const user = new User();
const provider = new Provider();
let editor: Editor;

before(async () => {
  user.configure([await provider.listen("local", { rpd: 100 })]);
  user.addOrg("gate", `${TEAM}workflow: {approval: Go on?}`);
  user.addOrg("alone", `${TEAM}workflow: {agent: writer, task: "{goal}"}`);
  user.addOrg("pair", `${TEAM}workflow: [{agent: writer, task: Go}, {approval: "Keep {goal}?"}]`);
  editor = await Editor.open(user);
});

afterEach(({ name }) => editor.photograph(name));

after(async () => {
  await editor.close();
  provider.close();
  user.leave();
});

/** All of `text` shows, and none of it has become an element. */
async function assertStaysText(place: Locator, text: string): Promise<void> {
  const shown = async () => (await place.allTextContents()).join("\n").replaceAll("\u2060", "");
  await until(`${text} to show`, async () => (await shown()).includes(text));
  const made = place.locator("img, strong, a[href*=command], a[data-href], .codicon-bug");
  assert.equal(await made.count(), 0);
}

const status = (id: string) =>
  (JSON.parse(user.ctl("show", id, "--json")) as { status: string }).status;

test("in Restricted Mode it starts no daemon, and only watches one that is started elsewhere", async () => {
  await editor.command("View: Show Cadre");
  await editor.page.getByText("Cadre only shows runs").waitFor();
  assert.ok(!existsSync(join(user.home, "cadred.lock")));

  const id = user.ctl("run", "gate", "From a terminal", "--detach");
  await editor.treeItem(/From a terminal.*waiting for you/).waitFor();
  await press(await editor.findNotification("Go on?"), "Review");
  await editor.timeline.locator(".request").filter({ hasText: "Go on?" }).waitFor();
  assert.equal(await editor.timeline.locator(".request button").count(), 0);

  user.ctl("cancel", id);
  await editor.treeItem(/From a terminal.*cancelled/).waitFor();
  user.ctl("daemon", "stop");
  await editor.statusBar.locator(".codicon-debug-disconnect").waitFor();
});

test("trusting the workspace starts the daemon", async () => {
  await editor.trustWorkspace();
  await editor.statusBar.getByText("local 100% left").waitFor();
});

test("a run starts after its forecast, and is watched as it works", async () => {
  let release: (reply: Reply) => void = () => undefined;
  provider.script(
    { content: "", call: ["write_file", { path: FILE, content: "fresh\n" }] },
    new Promise((resolve) => (release = resolve)),
    { content: REPLY },
  );
  write(join(user.project, "greeting.txt"), "unsaved thoughts\n");
  await editor.command("Cadre: Start a Run");
  await editor.page.getByText("Which team?").waitFor();
  await editor.choose("pair");
  await editor.type("What should the team do?", GOAL);
  await editor.dialog.getByText("Forecast: fits now").waitFor();
  await press(editor.dialog, "Start");
  await press(editor.dialog, "Use the Last Commit");
  user.git("checkout", "greeting.txt");

  await assertStaysText(editor.timeline.locator("ol"), `write_file ${FILE}`);
  await editor.treeItem(/writer.*calling local\/ash/).waitFor();
  release({ content: "", call: ["write_file", { path: "greeting.txt", content: "goodbye\n" }] });
  await assertStaysText(editor.timeline.locator("ol"), REPLY);
  await editor.statusBar.getByText(/local 97% left · resets/).waitFor();
});

test("markup in the goal stays text in the tree, its tooltip, the timeline and the picker", async () => {
  await assertStaysText(editor.timeline.locator("header"), GOAL);
  const item = editor.treeItem("<img src=g>").first();
  await assertStaysText(item, GOAL);
  const tooltip = editor.page.locator(".monaco-hover");
  // A redraw of the tree closes a tooltip, or keeps it from opening.
  await until("a tooltip", async () => {
    await editor.page.mouse.move(0, 0);
    await item.locator(".monaco-icon-label").hover();
    return tooltip.waitFor({ timeout: 3000 }).then(
      () => true,
      () => false,
    );
  });
  await assertStaysText(tooltip, GOAL);
  await editor.command("Cadre: Show Timeline");
  await assertStaysText(editor.page.locator(".quick-input-list"), GOAL);
  await editor.page.keyboard.press("Escape");
});

test("the timeline outlives a crash of the daemon, with no row lost or repeated", async () => {
  const pid = () => (JSON.parse(user.ctl("daemon", "status", "--json")) as { pid: number }).pid;
  await editor.timeline.locator(".request").waitFor();
  const crashed = pid();
  process.kill(crashed, "SIGKILL");
  await until("a new daemon", () => {
    try {
      return pid() !== crashed;
    } catch {
      return false;
    }
  });
  user.ctl("say", "last", "Still there?");
  await editor.timeline.getByText("Still there?").waitFor();
  assert.equal(await editor.timeline.getByText("write_file greeting.txt").count(), 1);
});

test("a gate is approved from its notification", async () => {
  const gate = await editor.findNotification("Keep <img");
  await assertStaysText(gate, `Keep ${GOAL}?`);
  await press(gate, "Approve");
  await editor.timeline.locator(".status", { hasText: "succeeded" }).waitFor();
  assert.equal(status("last"), "succeeded");
});

test("the branch is read in the diff view, and applied", async () => {
  await press(await editor.findNotification("Run succeeded"), "Review Changes");
  const diff = editor.page.locator(".multiDiffEditor");
  await diff.locator(".editor.original").getByText("hello").waitFor();
  await diff.locator(".editor.modified").getByText("goodbye").waitFor();
  await assertStaysText(diff.locator(".header"), FILE);

  await press(editor.page.locator(".editor-actions"), "Apply Branch");
  await press(editor.dialog, "Apply");
  await editor.findNotification("Fast-forwarded");
  assert.equal(readFileSync(join(user.project, "greeting.txt"), "utf8"), "goodbye\n");
});

test("the branch is discarded", async () => {
  assert.notEqual(user.git("branch", "--list", "cadre/*"), "");
  await press(editor.page.locator(".editor-actions"), "Discard Branch");
  await press(editor.dialog, "Discard");
  await editor.findNotification("Discarded the branch");
  assert.equal(user.git("branch", "--list", "cadre/*"), "");
  await editor.command("View: Close All Editors");
});

test("an answer that comes second is not used, and says so", async () => {
  await editor.clearNotifications();
  const id = user.ctl("run", "gate", "A race", "--detach");
  const gate = await editor.findNotification("A race");
  user.ctl("approve", "last");
  await press(gate, "Reject");
  await editor.findNotification("already approved");
  await until("the run to succeed", () => status(id) === "succeeded");
});

test("an agent's question is answered from its notification", async () => {
  provider.script({ content: "", call: ["ask_human", { question: "Tea?" }] }, { content: "Done." });
  const id = user.ctl("run", "alone", "Brew", "--detach");
  await press(await editor.findNotification("writer has a question: Tea?"), "Answer");
  await editor.type("Tea?", "Oolong, please");
  await until("the run to succeed", () => status(id) === "succeeded");
  assert.match(provider.requests.at(-1) ?? "", /Oolong, please/);
});

test("a prompt too long for a notification is answered in the timeline, where it is whole", async () => {
  user.addOrg("wordy", `${TEAM}workflow: {approval: "${"Small print. ".repeat(40)}The catch."}`);
  const id = user.ctl("run", "wordy", "Sign", "--detach");
  await press(await editor.findNotification("Small print"), "Review");
  const request = editor.timeline.locator(".request", { hasText: "The catch." });
  // A timeline that is still opening takes the focus, and with it the next key.
  await request.waitFor();
  await editor.clearNotifications();
  await press(request, "Reject");
  await until("the run to be rejected", () => status(id) === "rejected");
});

test("a run with no project shows its files as a patch", async () => {
  provider.script(
    { content: "", call: ["write_file", { path: "a.txt", content: "verse\n" }] },
    { content: "Done." },
  );
  user.ctl("run", "alone", "A poem", "--detach");
  await press(await editor.findNotification("“A poem”"), "Review Changes");
  await editor.page.locator(".monaco-editor").getByText("+verse").waitFor();
});

test("changes to tests are read and accepted in the timeline", async () => {
  await editor.command("View: Close All Editors");
  user.addOrg(
    "checked",
    `${TEAM}workflow: {builder: writer, task: "{goal}", checks: [all], max_rounds: 1}`,
  );
  user.commit({
    "verify.sh": "grep -q goodbye greeting.txt\n",
    ".cadre/checks.yaml": "checks: [{name: t, command: [sh, verify.sh]}]",
  });
  provider.script(
    { content: "", call: ["write_file", { path: "greeting.txt", content: "farewell\n" }] },
    {
      content: "",
      call: ["write_file", { path: "verify.sh", content: "grep -q farewell greeting.txt\n" }],
    },
    { content: "Done." },
  );
  const leave = ["--allow-exec", "--no-sandbox"];
  const id = user.ctl("run", "checked", "Reword", "--project", ".", ...leave, "--detach");
  await press(await editor.findNotification("“Reword”"), "Show Timeline");
  const verdict = editor.timeline.locator(".verdict", { hasText: "+grep -q farewell" });
  await verdict.waitFor();
  await editor.clearNotifications();
  await press(verdict, "Accept");
  await editor.timeline.getByText("Accepted: changes to tests").waitFor();
  assert.equal(status(id), "succeeded");
});

test("an org file is completed and checked, with no other extension", async () => {
  write(join(user.project, "mine.cadre.yaml"), "name: mine\nagents:\n  - id: a\n    rol: x\n    ");
  await editor.command("Go to File...");
  await editor.choose("mine.cadre.yaml");
  await editor.page.locator(".squiggly-error").first().waitFor();
  await editor.page.keyboard.press("Control+End");
  await editor.page.keyboard.type("max_o");
  await editor.page.locator(".suggest-widget").getByText("max_output_tokens").waitFor();
});
