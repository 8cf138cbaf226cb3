// A night's queue and the morning's review, in real VS Code. Each test carries on from the one before.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, afterEach, before, test } from "node:test";
import { Editor, press } from "../support/editor";
import { Provider, type Reply } from "../support/provider";
import { until, User, write } from "../support/user";

const CENTS = "Keep two digits of cents";
const USAGE = "Document the options";
const ROUND = "Round to whole dollars";
const SPLIT = "Split a bill evenly";
const EXTRA = "Translate the manual";
const LATER = "Say what the result holds";

const money = (text: string) => `def format_amount(amount):
    """1250 becomes "$12.50"."""
    dollars, cents = divmod(amount, 100)
    return f"$${text}"
`;
const tests = (name: string, amount: number, text: string) => `import unittest

from money import format_amount


class Amounts(unittest.TestCase):
    def test_${name}(self):
        self.assertEqual(format_amount(${amount}), "${text}")
`;
const split = (doc: string) =>
  `def split(total, people):\n${doc}    return divmod(total, people)\n`;

/** The files that the model writes, by the first of these that its prompt has. */
const WORK: Record<string, Record<string, string>> = {
  "<<<<<<<": { "README.md": "# Splitbill\n\nMine, and the options.\n" },
  [LATER]: { "split.py": split('    """A share, and what is left over."""\n') },
  [SPLIT]: { "split.py": split("") },
  [ROUND]: { "money.py": money("{dollars}") },
  [USAGE]: { "README.md": "# Splitbill\n\nThe options.\n" },
  [CENTS]: {
    "test_cents.py": tests("five_cents", 105, "$1.05"),
    "money.py": money("{dollars}.{cents:02d}"),
  },
};

function work(request: string): Reply {
  const files = Object.entries(WORK).find(([words]) => request.includes(words))?.[1] ?? {};
  const [path, content] = Object.entries(files)[request.split('"role":"tool"').length - 1] ?? [];
  return path ? { content: "", call: ["write_file", { path, content }] } : { content: "Done." };
}

const user = new User();
const provider = new Provider(work);
let editor: Editor;

before(async () => {
  user.configure([await provider.listen("local", { rpd: 100 })]);
  const team = "agents: [{id: engineer, role: Engineer, tools: [write_file]}]\n";
  const flow = 'workflow: {builder: engineer, task: "{goal}", checks: [all], max_rounds: 1}';
  user.addOrg("fixer", team + flow);
  user.addOrg("gate", `${team}workflow: {approval: "Go on with {goal}?"}`);
  user.commit({
    ".cadre/checks.yaml": "checks: [{name: tests, command: [/usr/bin/python3, -B, -m, unittest]}]",
    "README.md": "# Splitbill\n",
    "money.py": money("{dollars}.{cents}"),
    "test_money.py": tests("fifty_cents", 1250, "$12.50"),
  });
  editor = await Editor.open(user);
  await editor.trustWorkspace();
  await editor.command("View: Show Cadre");
});

afterEach(({ name }) => editor.photograph(name));

after(async () => {
  await editor.close();
  provider.close();
  user.leave();
});

interface Run {
  id: string;
  goal: string;
}

const listed = (...command: string[]) => JSON.parse(user.ctl(...command, "--json")) as Run[];
const idOf = (goal: string) => listed("runs").find((run) => run.goal === goal)?.id ?? "";
const hasOrder = (...goals: string[]) =>
  until("the order", async () => {
    const rows = await editor.treeItem(/^\d+\. /, "Queue").allTextContents();
    return rows.join() === goals.map((goal, index) => `${index + 1}. ${goal}`).join();
  });

function add(...args: string[]): string {
  const terms = ["--org", "fixer", "--project", ".", "--allow-exec", "--no-sandbox"];
  return user.ctl("queue", "add", ...args, ...terms);
}

async function reviewing(goal: string, progress: string): Promise<void> {
  await editor.timeline.getByRole("heading", { name: goal }).waitFor();
  await editor.timeline.getByText(`Reviewing ${progress}`).waitFor();
}

const changes = (text: string) => editor.page.locator(".multiDiffEditor").getByText(text).first();

test("a job is added only with permission to run its checks, and then asks nothing", async () => {
  provider.hold();
  for (const answer of ["Cancel", "Allow and Add"]) {
    await editor.command("Cadre: Add a Job to the Queue");
    await editor.page.getByText("Which team?").waitFor();
    await editor.choose("fixer");
    await editor.type("What should the team do?", CENTS);
    await editor.dialog.getByText("tests: /usr/bin/python3 -B -m unittest").waitFor();
    await editor.photograph("permission");
    assert.deepEqual(listed("queue"), []);
    await press(editor.dialog, answer);
  }
  await editor.treeItem(/done around .* running/, "Queue").waitFor();
  await until("the first call", () => provider.requests.length > 0);
});

test("jobs are moved, removed and put back", async () => {
  for (const goal of [SPLIT, ROUND, USAGE, EXTRA]) add(goal);
  await hasOrder(CENTS, SPLIT, ROUND, USAGE, EXTRA);
  await editor.pressInRow(editor.treeItem(USAGE, "Queue"), "Move in Queue");
  await editor.type("Its new place", "2");
  await hasOrder(CENTS, USAGE, SPLIT, ROUND, EXTRA);
  user.ctl("queue", "move", idOf(ROUND), "3");
  await hasOrder(CENTS, USAGE, ROUND, SPLIT, EXTRA);

  await editor.pressInRow(editor.treeItem(EXTRA, "Queue"), "Remove from Queue");
  await hasOrder(CENTS, USAGE, ROUND, SPLIT);
  await press(await editor.findNotification("Removed"), "Put Back");
  await hasOrder(CENTS, USAGE, ROUND, SPLIT, EXTRA);
  user.ctl("queue", "remove", idOf(EXTRA));
  await hasOrder(CENTS, USAGE, ROUND, SPLIT);
  assert.equal(await editor.treeItem(new RegExp(`${EXTRA}|${SPLIT}`)).count(), 0);
});

test("one notification sums up the night", async () => {
  provider.release();
  await editor.findNotification("The queue is done: 3 succeeded, 1 unapproved.");
  assert.equal(await editor.notifications.count(), 1);
  await editor.backlog.getByText("4 to review").waitFor();
  await editor.treeItem("succeeded (proven) · +9 −1 in 2 files", "To Review").waitFor();
});

test("the review shows a verdict beside its changes, and squashes them", async () => {
  await press(await editor.findNotification("The queue is done"), "Review");
  await reviewing(CENTS, "1 of 4");
  await editor.timeline.locator(".verdict", { hasText: "test_five_cents" }).waitFor();
  await changes("02d").waitFor();
  await editor.clearNotifications();
  await editor.photograph("review");
  await press(editor.timeline, "Squash");
  await editor.type("The commit's message", "Pad the cents");
  await editor.dialog.getByText("Commit this run's work to main").waitFor();
  await press(editor.dialog, "Apply");
  await editor.treeItem(new RegExp(`${CENTS}.*applied to main`)).waitFor();
  assert.equal(user.git("log", "-2", "--format=%s"), "Pad the cents\nChange");
});

test("a run that is skipped stays, and a discard names what is at stake", async () => {
  // Runs are reviewed in the order in which they were added.
  await reviewing(SPLIT, "2 of 4");
  await press(editor.timeline, "Skip");
  await reviewing(ROUND, "3 of 4");
  const dependent = add("Round up", "--after", idOf(ROUND));
  await editor.treeItem("no estimate · held in the queue", "Queue").waitFor();
  await editor.clearNotifications();
  await editor.photograph("unapproved");
  await press(editor.timeline, "Discard");
  await editor.dialog.getByText(/lost: \+1 −1 in 1 file.*never begin:\s*Round up/s).waitFor();
  await editor.photograph("discard");
  await press(editor.dialog, "Discard");
  await editor.treeItem(new RegExp(`${ROUND}.*discarded`)).waitFor();
  user.ctl("queue", "remove", dependent);
});

test("a conflict offers an update, after which the run can be applied", async () => {
  await reviewing(USAGE, "4 of 4");
  user.commit({ "README.md": "# Splitbill\n\nMine.\n" });
  provider.hold();
  await press(editor.timeline, "Apply");
  await editor.dialog.getByText("Merge this run's branch into main?").waitFor();
  await press(editor.dialog, "Apply");
  await editor.dialog.getByText("conflicts with your branch in README.md").waitFor();
  await editor.photograph("conflict");
  await press(editor.dialog, "Update");
  await editor.findNotification("1 run still to review.");
  provider.release();

  await editor.backlog.getByText("2 to review").waitFor();
  await editor.clearNotifications();
  await editor.treeItem(USAGE, "To Review").click();
  await reviewing(USAGE, "1 of 2");
  await changes("Mine, and the options.").waitFor();
  await press(editor.timeline, "Apply");
  await press(editor.dialog, "Apply");
  await editor.findNotification("Fast-forwarded main");
  assert.match(readFileSync(join(user.project, "README.md"), "utf8"), /Mine, and the options/);
});

test("a run is continued, comes back, and is marked as reviewed", async () => {
  await reviewing(SPLIT, "2 of 2");
  await editor.clearNotifications();
  provider.hold();
  await press(editor.timeline, "Continue");
  await editor.type("What should the team do next?", LATER);
  await editor.findNotification("Nothing awaits your review.");
  provider.release();

  await editor.backlog.getByText("1 to review").click();
  await reviewing(LATER, "1 of 1");
  await changes("what is left over").waitFor();
  await editor.clearNotifications();
  await press(editor.timeline, "Mark as Reviewed");
  await editor.backlog.waitFor({ state: "hidden" });
  assert.deepEqual(listed("review"), []);
});

test("the changes include a commit that the owner made in the detached worktree", async () => {
  const { workspace } = JSON.parse(user.ctl("show", idOf(SPLIT), "--json")) as {
    workspace: string;
  };
  write(join(workspace, "split.py"), split("    # By my own hand.\n"));
  user.git("-C", workspace, "commit", "--all", "--message", "Say it my way");
  await editor.pressInRow(editor.treeItem(SPLIT), "Review Changes");
  await changes("By my own hand").waitFor();
  await editor.command("View: Close All Editors");
});

test("jobs that ask at the same time raise one notification at a time", async () => {
  await editor.clearNotifications();
  for (const goal of ["tea", "toast"]) user.ctl("queue", "add", goal, "--org", "gate");
  await editor.backlog.getByText("2 to review").waitFor();
  const first = await editor.findNotification("Go on with tea?");
  assert.equal(await editor.notifications.count(), 1);
  await press(first, "Approve");
  await press(await editor.findNotification("Go on with toast?"), "Approve");
  await editor.findNotification("The queue is done: 2 succeeded.");
});

test("a queue of 2,000 floods nothing, and its last job can be found and moved", async () => {
  await editor.clearNotifications();
  provider.hold();
  const list = join(user.root, "TODO.md");
  write(list, Array.from({ length: 2000 }, (_, index) => `- Chore ${index + 1}\n`).join(""));
  add("--from", list);
  await editor.backlog.getByText("2,000 queued").waitFor();
  const rows = (view: "Runs" | "Queue") =>
    editor.treeItem("Chore", view).first().getAttribute("aria-setsize");
  assert.deepEqual([await rows("Runs"), await rows("Queue")], ["7", "41"]);
  assert.equal(await editor.notifications.count(), 0);

  await editor.command("Cadre: Focus on Queue View");
  await editor.page.locator(".sidebar .monaco-list:focus").press("End");
  await editor.treeItem("and 1,960 more", "Queue").click();
  await editor.page.getByText("Which job?").waitFor();
  await editor.choose("2000. Chore 2000");
  await press(editor.timeline, "Move in Queue");
  await editor.type("Its new place", "40");
  await editor.treeItem("40. Chore 2000", "Queue").waitFor();
});
