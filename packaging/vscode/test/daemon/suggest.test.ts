// Completion is tested against the schema that the daemon really serves.
import assert from "node:assert/strict";
import { before, test } from "node:test";
import { suggest, type Schema } from "../../src/org/suggest";
import { User } from "../support/user";

const TEAM = "name: x\nagents:\n  - id: ann\n  - id: bob\nchecks:\n  - name: unit\n";
let schema: Schema;

before(() => {
  const user = new User();
  schema = JSON.parse(user.ctl("org", "schema")) as Schema;
  user.leave();
});

/** The cursor is at `|`. */
const at = (text: string) => suggest(schema, text.replace("|", ""), text.indexOf("|"));
const labels = (text: string) => at(text).map(({ label }) => label);

test("keys are those that the mapping lacks", () => {
  assert.ok(labels("|").includes("agents"));
  const left = ["budget", "description", "memory", "privacy", "workflow"];
  assert.deepEqual(labels(`${TEAM}wo|`).sort(), left);
  assert.deepEqual(labels(`${TEAM}wo|\n`.replaceAll("\n", "\r\n")).sort(), left);
  assert.ok(labels("agents:\n  - id: a\n    |\n  - id: b").includes("role"));
  assert.ok(labels("budget: {max_calls: 3, |}").includes("max_days"));
});

test("a key brings its colon, unless it has one", () => {
  const name = (text: string) => at(text).find(({ label }) => label === "name")?.insert;
  assert.equal(name("na|"), "name: ");
  assert.equal(name("na|m: x"), "name");
});

test("a step's keys narrow to its type", () => {
  assert.ok(["builder", "chair"].every((key) => labels("workflow:\n  - |").includes(key)));
  for (const step of ["chair: ann", "type: council"]) {
    const keys = labels(`workflow:\n  - steps:\n      - ${step}\n        |`);
    assert.ok(keys.includes("members") && !keys.includes("builder"), step);
  }
});

test("values come from the schema, in block and flow style", () => {
  assert.deepEqual(labels("agents:\n  - tier: |"), ["strong", "fast"]);
  assert.deepEqual(labels("memory:\n  auto: t|"), ["true", "false"]);
  assert.ok(labels("agents:\n  - tools: [search, |]").includes("read_file"));
  assert.ok(labels("agents:\n  - tools:\n      - re|").includes("read_file"));
});

test("agents and checks are offered by the names that the file gives them", () => {
  assert.deepEqual(labels(`${TEAM}workflow:\n  builder: |`), ["ann", "bob"]);
  assert.deepEqual(labels(`${TEAM}workflow:\n  checks: [|]`), ["all", "unit"]);
});

test("prose and comments get nothing", () => {
  assert.deepEqual(labels("description: >\n  some\n  |\n"), []);
  assert.deepEqual(labels("# a |"), []);
});
