// node:test. Each file reports from its own process: its parent takes any exit 0 for a pass.
"use strict";

const { existsSync, readFileSync, statSync } = require("fs");
const { start, describe, isChosenFile } = require("./report.cjs");

const flags = process.execArgv.join(" ");
const onlyStartsChildren =
  process.execArgv.includes("--test") &&
  !process.env.NODE_TEST_CONTEXT &&
  !/test-isolation[= ]none/.test(flags);

let report;
let ownFile;
let hasTests = false;

function hookChild() {
  ownFile = process.argv[1];
  if (!existsSync(ownFile) || !statSync(ownFile).isFile()) return;
  if (!isChosenFile(ownFile)) process.exit(0);
  report = start("node:test");
  const source = readFileSync(ownFile, "utf8");
  let crash;
  let ranToItsEnd = false;
  process.on("uncaughtExceptionMonitor", (error) => (crash = crash || describe(error)));
  process.on("beforeExit", () => (ranToItsEnd = true));
  process.on("exit", (code) => {
    if (hasTests) return;
    const isScript = !source.includes("node:test");
    if (code === 0 && !isScript && !ranToItsEnd) return;
    // A plain script is one test, which its exit code decides.
    if (isScript) report.test(ownFile, [], code ? "failed" : "passed", crash);
    else if (code || crash) report.test(ownFile, [], "unloadable", crash);
    if (!isScript || source.includes("assert")) report.file(ownFile);
    report.end();
  });
}

function listenTo(stream) {
  report = report || start("node:test");
  const titles = [];
  // Why a test was cancelled comes later, with its parent's result.
  let cancelled = [];
  const record = ({ name, nesting, file, skip, todo, details = {} }, outcome) => {
    const { error } = details;
    const test = [ownFile || file || process.argv[1], [...titles.slice(0, nesting), name]];
    const text = error && describe(error.cause || error);
    const isSkipped = [skip, todo].some((reason) => reason !== undefined && reason !== false);
    if (error && error.failureType === "cancelledByParent" && nesting > 0 && !isSkipped) {
      if (details.type !== "suite") cancelled.push(test);
      return;
    }
    const inside = cancelled.filter(([, path]) => path.length > nesting + 1);
    cancelled = cancelled.filter((it) => !inside.includes(it));
    inside.forEach((it) => report.test(...it, "failed", text));
    const isExplained = !error || error.failureType === "subtestsFailed" || inside.length;
    if (details.type !== "suite" || !isExplained || skip) {
      report.test(...test, isSkipped ? "skipped" : outcome, text);
    }
    hasTests = true;
    report.file(test[0]);
  };
  stream.on("test:start", ({ name, nesting }) => (titles[nesting] = name));
  stream.on("test:pass", (test) => record(test, "passed"));
  stream.on("test:fail", (test) => record(test, "failed"));
  stream.on("test:plan", ({ nesting }) => nesting === 0 && (hasTests || !ownFile) && report.end());
}

module.exports = { onlyStartsChildren, hookChild, listenTo };
