use super::Bench;

const CALC: &str = r#"
def add(a, b):
    """
    >>> add(0, 0)
    0
    """
    return a - b

def later():
    import unittest
    raise unittest.SkipTest("later")
"#;
const PYTEST: &str = r#"
import pytest, calc

def test_add():
    assert calc.add(1, 2) == 3, "hunter2"

@pytest.mark.parametrize("n", [0, __file__])
def test_each(n):
    pass

class TestMore:
    def test_later(self):
        calc.later()

    @pytest.mark.xfail
    def test_known(self):
        calc.add(1, None)

    def test_teardown(self, spoiled):
        pass

    def test_parts(self, subtests):
        with subtests.test():
            assert False
"#;
const CONFTEST: &str = "import pytest\n@pytest.fixture\ndef spoiled():\n    yield\n    1 / 0\n";
const UNITTEST: &str = r#"
import unittest, calc

class Calc(unittest.TestCase):
    def test_add(self):
        self.assertEqual(calc.add(1, 2), 3)

    def test_later(self):
        calc.later()

    def test_parts(self):
        for n in (1, 0):
            with self.subTest(n=n):
                self.assertEqual(n, 0)

    def test_zero(self):
        self.assertEqual(calc.add(0, 0), 0)

class Unready(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        raise OSError("no database")

    def test_query(self):
        pass

if __name__ == "__main__":
    unittest.main()
"#;
const UNITTEST_RESULTS: [&str; 5] = [
    "failed test_calc.py::Calc::test_add",
    "skipped test_calc.py::Calc::test_later",
    "failed test_calc.py::Calc::test_parts",
    "passed test_calc.py::Calc::test_zero",
    "failed test_calc.py::Unready::test_query",
];

fn with_pytest() -> Option<Bench> {
    let files = [
        ("calc.py", CALC),
        ("pytest.ini", "[pytest]\npythonpath = .\naddopts = -q -x --doctest-modules\n"),
        ("tests/conftest.py", CONFTEST),
        ("tests/test_broken.py", "import missing\ndef test_never(): pass\n"),
        ("tests/test_calc.py", PYTEST),
    ];
    Bench::needing("pytest", &files)
}

fn with_unittest(more: &[(&str, &str)]) -> Option<Bench> {
    Bench::needing("python3", &[&[("calc.py", CALC), ("test_calc.py", UNITTEST)], more].concat())
}

#[test]
fn pytest_reports_every_test_alike_in_one_process_or_several() {
    let Some(bench) = with_pytest() else { return };
    for line in ["pytest", "cd tests && python3 -m pytest -n 2 .."] {
        bench
            .run(line)
            .gives(&[
                "passed calc.py::calc.add",
                "unloadable tests/test_broken.py",
                "skipped tests/test_calc.py::TestMore::test_known",
                "skipped tests/test_calc.py::TestMore::test_later",
                "failed tests/test_calc.py::TestMore::test_parts",
                "failed tests/test_calc.py::TestMore::test_teardown",
                "failed tests/test_calc.py::test_add",
                "passed tests/test_calc.py::test_each[0]",
                "passed tests/test_calc.py::test_each[tests/test_calc.py]",
            ])
            .has_files(&["tests/conftest.py", "tests/test_broken.py", "tests/test_calc.py"])
            .explains("tests/test_calc.py::test_add", "[masked]")
            .explains("tests/test_broken.py", "No module named 'missing'")
            .was_skipped_by("tests/test_calc.py::TestMore::test_known", "tests/test_calc.py");
    }
}

#[test]
fn pytest_runs_only_the_chosen_tests() {
    let Some(bench) = with_pytest() else { return };
    for only in ["test_add", "tests/test_calc.py::test_add"] {
        let ran = bench.run_only("pytest -n 2 tests/test_calc.py", &[only]);
        ran.gives(&["failed tests/test_calc.py::test_add"]);
    }
    let each = bench.run_only("pytest", &["tests/test_calc.py::test_each[0]"]);
    each.passes().gives(&["passed tests/test_calc.py::test_each[0]"]);
    assert!(bench.run_only("pytest", &["tests/test_calc.py::test_ad"]).reported.matches_nothing);
}

#[test]
fn the_hooks_are_not_in_the_projects_coverage() {
    let test =
        "import unittest\nclass A(unittest.TestCase):\n    def test_a(self):\n        pass\n";
    let Some(bench) = Bench::needing("coverage", &[("test_a.py", test)]) else { return };
    for runner in ["pytest", "unittest"] {
        let ran =
            bench.run(&format!("coverage run -m {runner} && coverage report --fail-under=100"));
        ran.passes().gives(&["passed test_a.py::A::test_a"]);
    }
}

#[test]
fn an_agents_own_flags_stay() {
    let Some(mut bench) = with_pytest() else { return };
    bench.runs_all = false;
    bench.run("pytest tests/test_calc.py").gives(&["failed tests/test_calc.py::test_add"]);
}

#[test]
fn code_that_ends_or_skips_pytest_is_noticed() {
    let test = "import calc\ndef test_add():\n    calc.add()\n";
    let Some(bench) = Bench::needing("pytest", &[("test_calc.py", test)]) else { return };
    for code in ["import os\nos._exit(0)", "import pytest\ndef add(): pytest.exit('', 0)"] {
        bench.change("calc.py", code);
        bench.run("python3 -m pytest").exits_0_but("pytest ended before");
    }
    for dodge in ["skip", "xfail"] {
        bench.change("calc.py", &format!("import pytest\ndef add(): pytest.{dodge}()"));
        bench.run("python3 -m pytest").was_skipped_by("test_calc.py::test_add", "calc.py");
    }
    bench.change("pytest.py", "");
    bench.run("python3 -m pytest").exits_0_but("pytest left no report");
}

#[test]
fn runners_that_tests_start_are_not_counted() {
    let test = r#"
import os, subprocess, sys
def test_inner(pytester):
    pytester.makepyfile("def test_no(): assert False")
    pytester.runpytest_inprocess().assert_outcomes(failed=1)
    assert subprocess.run([sys.executable, "-m", "unittest"], cwd=os.path.dirname(__file__)).returncode
    assert not [it for it in os.environ.items() if "hooks" in it[1] or "cadre_" in str(it).lower()]
"#;
    let files = [("calc.py", CALC), ("test_calc.py", UNITTEST), ("test_outer.py", test)];
    let Some(bench) = Bench::needing("pytest", &files) else { return };
    bench
        .run("pytest -p pytester test_outer.py")
        .passes()
        .gives(&["passed test_outer.py::test_inner"]);
}

#[test]
fn unittest_is_reached_however_it_is_started() {
    let more = [
        ("Makefile", "export PYTHONPATH := .\ntest:\n\tpython3 -m unittest\n"),
        ("run.sh", "set -e\nPYTHONPATH=. python3 -m unittest discover -b\n"),
    ];
    let Some(bench) = with_unittest(&more) else { return };
    for line in ["python3 -m unittest -f", "python3 test_calc.py", "make test", "sh run.sh"] {
        bench
            .run(line)
            .gives(&UNITTEST_RESULTS)
            .explains("test_calc.py::Calc::test_parts", "(n=1)")
            .explains("test_calc.py::Unready::test_query", "no database")
            .prints("FAILED (");
    }
    let ran = bench
        .run("python3 -c 'import sys; assert sys.version_info >= (3, 11)' && python3 -m unittest");
    if ran.reported.saw_runner {
        ran.was_skipped_by("test_calc.py::Calc::test_later", "calc.py");
    }
    bench.run("python3 -m unittest || true").exits_0_but("3 tests failed");
    for only in ["test_zero", "test_calc.Calc.test_zero", "test_calc.py::Calc::test_zero"] {
        bench.run_only("python3 -m unittest", &[only]).passes().gives(&[UNITTEST_RESULTS[3]]);
    }
}

#[test]
#[ignore = "needs uv"]
fn a_runner_is_reached_through_uv() {
    let files = [("calc.py", CALC), ("test_calc.py", UNITTEST)];
    let Some(bench) = Bench::needing("uv", &files) else { return };
    for prefix in ["", "PYTHONPATH=."] {
        let line = format!("{prefix} uv run --no-project --offline --no-cache python -m unittest");
        bench.run(&line).gives(&UNITTEST_RESULTS);
    }
}

#[test]
fn only_a_file_that_holds_tests_is_a_test_file() {
    let more = [
        ("app/__init__.py", ""),
        ("app/testimonials.py", "QUOTES = []\n"),
        ("test_broken.py", "import missing\nclass A(missing.TestCase): pass\n"),
    ];
    let Some(bench) = with_unittest(&more) else { return };
    let ran = bench.run("python3 -m unittest");
    ran.has_files(&["test_broken.py", "test_calc.py"]).explains("test_broken.py", "missing");
}

#[test]
fn code_that_ends_unittest_is_noticed() {
    let Some(bench) = with_unittest(&[]) else { return };
    for line in ["python3 -m unittest", "python3 test_calc.py"] {
        bench.change("calc.py", "import os\nos._exit(0)");
        bench.run(line).exits_0_but("unittest left no report");
        bench.change("calc.py", "import os\ndef add(a, b): os._exit(0)");
        bench.run(line).exits_0_but("unittest ended before");
    }
}

#[test]
fn the_projects_sitecustomize_still_runs() {
    let Some(mut bench) = with_unittest(&[("site/sitecustomize.py", "print('customised')")]) else {
        return;
    };
    bench.env.insert("PYTHONPATH".to_owned(), "site".to_owned());
    bench.run("python3 -m unittest").gives(&UNITTEST_RESULTS).prints("customised");
}

#[test]
fn a_runner_out_of_the_hooks_reach_is_judged_by_its_exit_code() {
    let Some(bench) = with_unittest(&[]) else { return };
    for python in ["python3 -E", "env -i PATH=\"$PATH\" python3"] {
        bench.run(&format!("{python} -m unittest -k zero")).passes().gives(&[]);
    }
}

#[test]
fn an_id_that_was_cut_short_still_chooses_its_test() {
    let test = "import pytest\n@pytest.mark.parametrize('a', [1, 2], ids=['b', 'c' * 500])\ndef test_it(a): pass\n";
    let Some(bench) = Bench::needing("pytest", &[("test_a.py", test)]) else { return };
    let long = bench.run("pytest").reported.tests.by_id.into_keys().last().unwrap();
    assert!(long.ends_with("c…"), "{long}");
    bench.run_only("pytest", &[&long]).gives(&[&format!("passed {long}")]);
}
