// Node loads this as it starts. It hooks a test runner, if the process turns out to be one.
//
// These hooks run in the project's own Node, so they keep to the syntax of Node 12.
"use strict";

const { EventEmitter } = require("events");
const path = require("path");
const { isMainThread } = require("worker_threads");

/** Neither runner has a way in from outside that leaves the project's reporters in place. */
function watchEmitters(nodeTest) {
  const emit = EventEmitter.prototype.emit;
  let isWatching = true;
  EventEmitter.prototype.emit = function watchingEmit(type) {
    const kind = isWatching && this && this.constructor ? this.constructor.name : "";
    const isNodeTest = kind === "TestsStream" && !nodeTest.onlyStartsChildren;
    const isMocha = type === "start" && /Runner$/.test(kind) && this.suite && this.suite.root;
    if (isNodeTest || isMocha) {
      isWatching = false;
      if (EventEmitter.prototype.emit === watchingEmit) EventEmitter.prototype.emit = emit;
      (isMocha ? require("./mocha.cjs") : nodeTest).listenTo(this);
    }
    return emit.apply(this, arguments);
  };
}

/** A shim takes itself off PATH, but the scripts that npm starts need it too. */
function restoreShims() {
  const shims = path.join(__dirname, "..", "bin");
  const { PATH = "" } = process.env;
  if (PATH && !PATH.includes(shims)) process.env.PATH = shims + path.delimiter + PATH;
}

if (process.env.CADRE_REPORTS && isMainThread) {
  restoreShims();
  const nodeTest = require("./node-test.cjs");
  watchEmitters(nodeTest);
  if (process.env.NODE_TEST_CONTEXT) {
    nodeTest.hookChild();
  } else if (nodeTest.onlyStartsChildren) {
    require("./report.cjs").letCheckGoOn();
  } else {
    require("./jest.cjs").hook();
    require("./vitest.cjs").hook();
  }
}
