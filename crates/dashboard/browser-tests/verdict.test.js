import assert from "node:assert/strict";
import { test } from "node:test";

import { BUILDER } from "./fixtures.js";
import { withDashboard } from "./rig.js";

const TESTS = `import unittest

import calc


class Calc(unittest.TestCase):
    def test_sum(self):
        self.assertEqual(calc.add(2, 3), 5)
`;
const PLANTED = "<u class=planted>";

/** @param {string} path @param {string} old @param {string} text */
const edits = (path, old, text) => ({ tool: "edit_file", with: { path, old, new: text } });

test("changes to tests are read and accepted, at no cost", () =>
  withDashboard(
    {
      engineer: [
        edits("calc.py", "def add", "def plus"),
        edits("test_calc.py", "add(2, 3), 5)", `plus(2, 3), 5)  # ${PLANTED}\u202e`),
      ],
    },
    async ({ page, model, ctl, write, repository, see, press }) => {
      const project = await repository("project", {
        "calc.py": "def add(a, b):\n    return a + b\n",
        "test_calc.py": TESTS,
        ".cadre/checks.yaml": 'checks: [{name: tests, command: ["{python}", -m, unittest]}]',
      });
      await write("home/orgs/builder.yaml", BUILDER);
      await ctl("run", "builder", "Rename add", "--project", project, "--allow-exec", "--no-sandbox", "-d");
      await page.locator(".run-row", { hasText: "Unapproved" }).click();

      const changes = page.getByRole("region", { name: "Changes to tests" });
      await changes.locator(".added", { hasText: `${PLANTED}\ufffd` }).waitFor();
      assert.deepEqual(await changes.locator("summary code").allTextContents(), ["test_calc.py"]);
      assert.equal(await page.locator(".planted").count(), 0);
      const calls = model.requests.length;

      await press("button", "Accept");
      await see(/The changes to tests up to \w+, by owner/);
      const { status, evidence } = JSON.parse(await ctl("show", "last", "--json"));
      assert.deepEqual([status, model.requests.length, await changes.count()], ["succeeded", calls, 0]);
      assert.equal(await page.locator("h1 + .facts .outcome").textContent(), `Succeeded${evidence}`);
    },
  ));
