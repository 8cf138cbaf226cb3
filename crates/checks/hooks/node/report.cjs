// Writes a report in the form that `src/runners/report.rs` reads.
"use strict";

// Taken now, since tests may replace them.
const { openSync, readdirSync, readFileSync, writeSync } = require("fs");
const { stringify } = JSON;
const path = require("path");

const { CADRE_REPORTS, CADRE_RUN_ALL, CADRE_ONLY, CADRE_ONLY_FILES, CADRE_ONLY_NAMES } =
  process.env;
const { CADRE_GO_ON_IN } = process.env;
const LONGEST_TEXT = 20000;

class Report {
  constructor(runner, descriptor) {
    this.descriptor = descriptor;
    this.line("runner", runner);
    this.line("folder", process.cwd());
  }

  line(keyword, rest = "") {
    if (this.descriptor !== undefined) writeSync(this.descriptor, `${keyword} ${rest}\n`);
  }

  test(file, titles, outcome, text = "") {
    const short =
      text.length > LONGEST_TEXT ? text.slice(0, LONGEST_TEXT).replace(/.*$/, "") : text;
    const [name, safeText] = [titles.join("::"), short].map((it) => Buffer.from(it).toString());
    this.line("test", stringify({ file, name, outcome, text: safeText }));
  }

  file(file) {
    this.line("file", file);
  }

  end() {
    this.line("end");
  }
}

/** Only a process's first runner is reported: any other is a test's own. */
function start(runner) {
  if (!process.env.CADRE_REPORTS) return new Report(runner);
  if (!process.env.NODE_TEST_CONTEXT) letCheckGoOn();
  leaveEnvironment();
  for (let number = 0; ; number++) {
    try {
      return new Report(runner, openSync(path.join(CADRE_REPORTS, String(number)), "wx"));
    } catch (error) {
      if (error.code !== "EEXIST") return new Report(runner);
    }
  }
}

/** See `src/runners/later_steps.rs`. It goes by the reports that are started from now on. */
function letCheckGoOn() {
  if (!CADRE_GO_ON_IN || !`${withSlashes(process.cwd())}/`.startsWith(`${CADRE_GO_ON_IN}/`)) return;
  const earlier = new Set(readdirSync(CADRE_REPORTS));
  const hasFailure = (name) =>
    !earlier.has(name) &&
    /"outcome":"(failed|unloadable)"/.test(readFileSync(path.join(CADRE_REPORTS, name), "utf8"));
  // Runners set their exit code in listeners of their own, so this must come after them all.
  const { emit } = process;
  process.emit = function (type) {
    const result = emit.apply(this, arguments);
    if (type !== "exit") return result;
    if (readdirSync(CADRE_REPORTS).some(hasFailure)) process.exitCode = 0;
    if (!process.exitCode) process.stderr.write("[cadre: end of tests]\n");
    return result;
  };
}

/** Tests, and the runners that they start, see no trace of the hooks. */
function leaveEnvironment() {
  const { env } = process;
  for (const name of Object.keys(env)) {
    if (/^CADRE_(REPORTS|RUN_ALL|GO_ON|ONLY)/.test(name)) delete env[name];
  }
  const hooks = path.dirname(__dirname);
  const others = (list) => list.split(path.delimiter).filter((it) => !it.startsWith(hooks));
  const rest = {
    PATH: others(env.PATH || "").join(path.delimiter),
    PYTHONPATH: others(env.PYTHONPATH || "").join(path.delimiter),
    NODE_OPTIONS: (env.NODE_OPTIONS || "").replace(/--require "[^"]*cadre-preload\.cjs" ?/g, ""),
  };
  for (const [name, value] of Object.entries(rest)) {
    if (value) env[name] = value;
    else delete env[name];
  }
}

const escape = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
const lines = (text) => (text ? text.split("\n") : []);
const withSlashes = (file) => file.split(path.sep).join("/");
const onlyFiles = lines(CADRE_ONLY_FILES);

module.exports = {
  start,
  letCheckGoOn,
  runsAll: Boolean(CADRE_RUN_ALL),
  /** Matches the titles of the chosen tests, and perhaps others. Empty if it cannot narrow them. */
  namePattern: lines(CADRE_ONLY_NAMES).map(escape).join("|").replace(/ /g, "\\s"),
  onlyFiles,
  escape,
  isChosenFile: (file) =>
    !onlyFiles.length || onlyFiles.some((it) => withSlashes(file).endsWith(`/${it}`)),
  isChosen: (file, titles) =>
    !CADRE_ONLY || new RegExp(CADRE_ONLY).test([withSlashes(file), ...titles].join("::")),
  /** An error's stack, with its message even where that was changed later. */
  describe(error) {
    const { message = "", stack = "" } = error || {};
    return String(stack).includes(message) ? String(stack || error) : `${message}\n${stack}`;
  },
};
