<?xml version="1.0" encoding="utf-8"?><testsuites name="pytest tests"><testsuite name="pytest" errors="0" failures="1" skipped="1" tests="3" time="0.086" timestamp="2026-12-29T20:18:20.809450+00:00"><testcase classname="tests.test_calc.TestCalc" name="test_add" time="0.001"><failure message="assert (1 - 2) == 3">self = &lt;test_calc.TestCalc object at 0x7fa0c6df4f90&gt;

    def test_add(self):
&gt;       assert 1 - 2 == 3
E       assert (1 - 2) == 3

tests/test_calc.py:5: AssertionError</failure></testcase><testcase classname="tests.test_calc" name="test_later" time="0.000"><skipped type="pytest.skip" message="unconditional skip">/top/app/tests/test_calc.py:7: unconditional skip</skipped></testcase><testcase classname="tests.test_calc" name="test_zero" time="0.000" /></testsuite></testsuites>