import assert from "node:assert/strict";
import { homedir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { version } from "../../package.json";
import { checkVersion } from "../../src/daemon/client";
import { findHome } from "../../src/daemon/home";
import { findProgram } from "../../src/daemon/launch";
import { isOrgFile } from "../../src/org/files";

test("the home is the setting, else CADRE_HOME, else ~/.cadre", () => {
  assert.equal(findHome("/a/b/", { CADRE_HOME: "/c" }), "/a/b");
  assert.equal(findHome("", { CADRE_HOME: "~/c" }), join(homedir(), "c"));
  assert.equal(findHome("", { CADRE_HOME: "" }), join(homedir(), ".cadre"));
});

test("a relative path is never taken for the daemon", () => {
  assert.throws(() => findProgram("package.json"), /absolute path/);
  assert.equal(findProgram(process.execPath), process.execPath);
});

test("a daemon must speak our protocol and be no older", () => {
  checkVersion({ version, protocol: 1 });
  checkVersion({ version: "0.100.0", protocol: 1 });
  assert.throws(() => checkVersion({ version: "0.0.9", protocol: 1 }), /upgrade Cadre/);
  assert.throws(() => checkVersion({ version, protocol: 2 }), /upgrade the extension/);
});

test("org files are told from other YAML", () => {
  assert.ok(isOrgFile("/home", "/home/orgs/new.yaml", ""));
  assert.ok(isOrgFile("/home", "/code/team.cadre.yml", ""));
  assert.ok(isOrgFile("/home", "/code/orgs/team.yaml", "name: x\nagents:\n"));
  assert.ok(!isOrgFile("/home", "/code/orgs/github.yaml", "admins: []\n"));
  assert.ok(!isOrgFile("/home", "/home/config.yaml", "agents:\n"));
});
