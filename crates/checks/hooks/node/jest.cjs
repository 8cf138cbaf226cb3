// A reporter for jest. It joins the configuration, as `--reporters` would replace the project's.
"use strict";

const { existsSync } = require("fs");
const Module = require("module");
const path = require("path");
const { start, runsAll, namePattern, onlyFiles, escape } = require("./report.cjs");

const OUTCOMES = { passed: "passed", failed: "failed" };
let setupFiles = [];

function amend(read) {
  const globalConfig = { ...read.globalConfig };
  globalConfig.reporters = [...(globalConfig.reporters || [["default", {}]]), [__filename, {}]];
  if (runsAll) Object.assign(globalConfig, { bail: 0, onlyFailures: false });
  if (namePattern) globalConfig.testNamePattern = namePattern;
  setupFiles = read.configs.flatMap((it) => [...it.setupFiles, ...(it.setupFilesAfterEnv || [])]);
  // With no test file, jest exits before it makes any reporter.
  if (globalConfig.passWithNoTests || globalConfig.onlyChanged) {
    process.on("exit", (code) => code === 0 && start("jest").end());
  }
  return { ...read, globalConfig: Object.freeze(globalConfig), configs: read.configs.map(narrow) };
}

function narrow(config) {
  const tails = (file) => file.split("/").map((_, at, parts) => parts.slice(at).join("/"));
  const isHere = (file) => tails(file).some((it) => existsSync(path.join(config.rootDir, it)));
  if (!onlyFiles.some(isHere)) return config;
  const others = `^(?!.*(?:${onlyFiles.map((it) => escape(path.basename(it))).join("|")})$)`;
  return Object.freeze({
    ...config,
    testPathIgnorePatterns: [...config.testPathIgnorePatterns, others],
  });
}

module.exports = class Reporter {
  static hook() {
    const load = Module._load;
    Module._load = function (request) {
      const loaded = load.apply(this, arguments);
      if (request !== "jest-config" || !process.env.CADRE_REPORTS) return loaded;
      const readConfigs = (...given) => {
        const read = loaded.readConfigs(...given);
        return read.then ? read.then(amend) : amend(read);
      };
      return Object.create(loaded, { readConfigs: { value: readConfigs, enumerable: true } });
    };
  }

  constructor() {
    this.report = start("jest");
  }

  onTestResult(_, { testFilePath: file, testResults, testExecError, failureMessage }) {
    this.report.file(file);
    if (testExecError) this.report.test(file, [], "unloadable", failureMessage || "");
    for (const { ancestorTitles, title, status, failureMessages } of testResults) {
      const text = (failureMessages || []).join("\n");
      this.report.test(file, [...ancestorTitles, title], OUTCOMES[status] || "skipped", text);
    }
  }

  onRunComplete() {
    setupFiles.forEach((file) => this.report.file(file));
    this.report.end();
  }

  getLastError() {}
};
