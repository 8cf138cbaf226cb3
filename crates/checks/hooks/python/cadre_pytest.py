"""A pytest plugin that reports each test. Under xdist only the controller loads it."""

import os

import cadre_report
import pytest
from _pytest.reports import CollectReport


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config) -> None:
    report = cadre_report.start("pytest")
    if report:
        recorder = Recorder(report)
        early_config.pluginmanager.register(recorder)
        early_config.add_cleanup(recorder.close)


def tell_workers(config, *flags: str) -> None:
    """xdist's workers read the command line afresh."""
    given = config.invocation_params
    at = given.args.index("--") if "--" in given.args else len(given.args)
    args = (*given.args[:at], *flags, *given.args[at:])
    config.invocation_params = type(given)(
        args=args, plugins=given.plugins, dir=given.dir
    )


class Recorder:
    def __init__(self, report: cadre_report.Report) -> None:
        self.report = report
        self.root = ""
        self.had_session = self.is_finished = self.was_stopped = False
        # The worst outcome so far of each running test, whose phases report apart.
        self.running: dict[str, tuple] = {}
        self.test_files: set[str] = set()
        self.uncollected: set[str] = set()

    @pytest.hookimpl(tryfirst=True)
    def pytest_configure(self, config) -> None:
        self.root = str(getattr(config, "rootpath", None) or config.rootdir)
        option = config.option
        if cadre_report.RUNS_ALL:
            option.maxfail = 0
            option.continue_on_collection_errors = True
            option.lf = option.stepwise = option.stepwise_skip = False
            if getattr(option, "dist", "no") != "no":
                tell_workers(config, "--maxfail=0", "--continue-on-collection-errors")
        if cadre_report.ONLY:
            # Workers would collect every test.
            option.dist = "no"

    def pytest_sessionstart(self) -> None:
        self.had_session = True

    @pytest.hookimpl(tryfirst=True)
    def pytest_make_collect_report(self, collector) -> "CollectReport | None":
        """A file that holds no chosen test is not even imported."""
        file, name = self.locate(collector.nodeid)
        is_module = (
            not name and file.endswith(".py") and not file.endswith("__init__.py")
        )
        if is_module and not cadre_report.is_chosen_file(file):
            return CollectReport(collector.nodeid, "passed", None, [])
        return None

    def pytest_collection_modifyitems(self, config, items: list) -> None:
        if cadre_report.ONLY:
            chosen: list = []
            others: list = []
            for item in items:
                is_chosen = cadre_report.is_chosen(*self.locate(item.nodeid))
                (chosen if is_chosen else others).append(item)
            config.hook.pytest_deselected(items=others)
            items[:] = chosen

    def pytest_collectreport(self, report) -> None:
        # With `--doctest-modules`, a file is collected twice.
        if report.passed or report.nodeid in self.uncollected:
            return
        self.uncollected.add(report.nodeid)
        file, name = self.locate(report.nodeid)
        if report.failed and name:
            self.report.test(file, name, "unloadable", report.longreprtext)
        elif report.failed:
            self.report.unloadable(file, report.longreprtext)
        else:
            self.report.test(file, name, "skipped", by=self.skipper(report))

    def pytest_runtest_logreport(self, report) -> None:
        outcome, text, by = self.running.get(report.nodeid, ("passed", "", None))
        is_subtest = hasattr(report, "context")
        if report.failed:
            outcome, text = "failed", f"{text}\n{report.longreprtext}".strip()
        elif report.skipped and outcome == "passed" and not is_subtest:
            outcome, by = "skipped", self.skipper(report)
        self.running[report.nodeid] = outcome, text, by
        _, line, title = report.location
        # Doctests, and the checks of linting plugins, lie in the product's own files.
        if line is not None and line >= 0 and not title.startswith("[doctest]"):
            self.test_files.add(self.locate(report.nodeid)[0])
        # A crashed worker's report has a phase of its own.
        if report.when not in ("setup", "call"):
            file, name = self.locate(report.nodeid)
            self.report.test(file, name, *self.running.pop(report.nodeid))

    def pytest_keyboard_interrupt(self) -> None:
        self.was_stopped = True

    def pytest_internalerror(self) -> None:
        self.was_stopped = True

    def pytest_sessionfinish(self, session) -> None:
        self.is_finished = not self.was_stopped and not self.running
        if self.report.go_on(has_passed=session.exitstatus == 0):
            session.exitstatus = 0
        for file in self.test_files | self.report.files:
            self.report.file(file)
            folder = os.path.dirname(file)
            while folder.startswith(self.root) and folder != os.path.dirname(folder):
                if os.path.isfile(os.path.join(folder, "conftest.py")):
                    self.report.file(os.path.join(folder, "conftest.py"))
                folder = os.path.dirname(folder)

    def close(self) -> None:
        if self.had_session:
            self.report.close(self.is_finished)
        else:
            self.report.withdraw()

    def locate(self, nodeid: str) -> "tuple[str, str]":
        file, _, name = nodeid.partition("::")
        return os.path.normpath(os.path.join(self.root, file)), name

    def skipper(self, report) -> "str | None":
        """The file that called `skip` or `xfail`, or else the one that has the mark."""
        if isinstance(report.longrepr, (tuple, list)):
            return os.path.join(self.root, str(report.longrepr[0]))
        crash = getattr(report.longrepr, "reprcrash", None)
        if crash and "XFailed" in crash.message:
            return str(crash.path)
        return self.locate(report.nodeid)[0]
