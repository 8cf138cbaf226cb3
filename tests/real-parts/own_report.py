"""own_report.py RUNNER: runs the tests here, and prints the outcomes that the runner itself reports.

It shares nothing with Cadre's hooks, which are compared with it. Each entry of the JSON list is a
test's file or package and its titles, then its outcome. Run it with the project's own Python.
"""

import html
import json
import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree


def output_of(*command, **variables):
    return subprocess.run(
        command,
        env={**os.environ, **variables},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    ).stdout


def report_of(*command):
    """What the command writes to the file whose path is added to its last word."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "report")
        output = output_of(*command[:-1], command[-1] + str(path))
        return path.read_text() if path.exists() else sys.exit(output)


def junit_outcome(case):
    if case.find("skipped") is not None:
        return "skipped"
    fails = case.find("failure") is not None or case.find("error") is not None
    return "failed" if fails else "passed"


def pytest():
    flags = ["--continue-on-collection-errors", "-ojunit_family=xunit1", "--junitxml="]
    report = report_of(sys.executable, "-m", "pytest", *flags)
    for case in ElementTree.fromstring(report).iter("testcase"):
        file, holder = case.attrib["file"], case.attrib["classname"]
        if holder:
            classes = holder.split(".")[len(Path(file).parts) :]
            yield [file, *classes, case.attrib["name"]], junit_outcome(case)
        else:
            yield [file], junit_outcome(case).replace("failed", "unloadable")


def unittest_():
    def cases(suite):
        for test in suite:
            yield from cases(test) if isinstance(test, unittest.TestSuite) else [test]

    suite = unittest.defaultTestLoader.discover(".")
    tests = list(cases(suite))
    result = unittest.TextTestRunner(buffer=True).run(suite)
    outcomes = {test.id(): "failed" for test, _ in result.failures + result.errors}
    outcomes |= {test.id(): "skipped" for test, _ in result.skipped}
    for test in tests:
        module, holder = type(test).__module__, type(test).__name__
        name = test.id().removeprefix(f"{module}.{holder}.")
        yield (
            [module.replace(".", "/") + ".py", holder, name],
            outcomes.get(test.id(), "passed"),
        )


def node_test():
    # Its JUnit report names no files, so each runs alone.
    for file in map(str, Path("test").rglob("*.*js")):
        flags = ["--test", "--test-reporter=junit", file]
        for case in ElementTree.fromstring(output_of("node", *flags)).iter("testcase"):
            # It escapes quotes twice.
            name = html.unescape(case.attrib["name"])
            yield [file] if name.endswith(file) else [file, name], junit_outcome(case)


def jest(program="jest", flags=("--json",)):
    report = report_of(f"node_modules/.bin/{program}", *flags, "--outputFile=")
    for suite in json.loads(report)["testResults"]:
        file = os.path.relpath(suite["name"])
        if not suite["assertionResults"]:
            yield [file], "unloadable"
        for test in suite["assertionResults"]:
            titles = filter(None, [*test["ancestorTitles"], test["title"]])
            yield [file, *titles], test["status"].replace("pending", "skipped")


def vitest():
    return jest("vitest", ("run", "--reporter=json"))


def mocha():
    report = json.loads(output_of("node_modules/.bin/mocha", "spec", "--reporter=json"))
    lists = {"passes": "passed", "failures": "failed", "pending": "skipped"}
    for name, outcome in lists.items():
        for test in report[name]:
            yield [os.path.relpath(test["file"]), test["fullTitle"]], outcome


def cargo():
    command = "cargo test --offline --no-fail-fast -- -Zunstable-options --format=json"
    outcomes = {"ok": "passed", "failed": "failed", "ignored": "skipped"}
    with tempfile.TemporaryDirectory() as target:
        output = output_of(
            *command.split(), RUSTC_BOOTSTRAP="1", CARGO_TARGET_DIR=target
        )
    file = ""
    for line in output.splitlines():
        if running := re.match(r" +Running (?:unittests )?(\S+)", line):
            file = running[1]
        event = json.loads(line) if line.startswith("{") else {}
        if event.get("type") == "test" and event["event"] in outcomes:
            doc = re.fullmatch(r"(\S+) - (.*?) ?\(line \d+\).*", event["name"])
            titles = (
                [doc[1], f"{doc[2] or 'crate'} (doc)"] if doc else [file, event["name"]]
            )
            yield titles, outcomes[event["event"]]


def go():
    module = output_of("go", "list", "-m").strip()
    outcomes = {"pass": "passed", "fail": "failed", "skip": "skipped"}
    for line in output_of("go", "test", "-json", "./...").splitlines():
        event = json.loads(line) if line.startswith("{") else {}
        if "Test" in event and event["Action"] in outcomes:
            package = os.path.relpath(event["Package"], module)
            yield [package, event["Test"]], outcomes[event["Action"]]


RUNNERS = {
    "pytest": pytest,
    "unittest": unittest_,
    "node:test": node_test,
    "jest": jest,
    "vitest": vitest,
    "mocha": mocha,
    "cargo": cargo,
    "go": go,
}
print(json.dumps([(" ".join(titles), it) for titles, it in RUNNERS[sys.argv[1]]()]))
