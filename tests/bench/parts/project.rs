//! Generated Python projects: modules of small pricing rules, a few of them wrong.

use cadre_tests::Repo;
use serde_json::json;

const TOPICS: [&str; 8] =
    ["ferry", "parcel", "rental", "ticket", "storage", "repair", "lesson", "meal"];

pub(super) struct Project {
    pub(super) modules: usize,
    pub(super) rules_in_each: usize,
    /// They are spread evenly over the rules.
    pub(super) bugs: usize,
}

/// One function, which has one test.
#[derive(Clone)]
pub(super) struct Rule {
    topic: &'static str,
    number: usize,
    is_wrong: bool,
}

impl Project {
    fn rules(&self) -> Vec<Rule> {
        let count = self.modules * self.rules_in_each;
        let gap = count / self.bugs;
        let rule = |number: usize| Rule {
            topic: TOPICS[number / self.rules_in_each],
            number,
            is_wrong: number % gap == gap / 2 && number / gap < self.bugs,
        };
        (0..count).map(rule).collect()
    }

    pub(super) fn wrong_rules(&self) -> Vec<Rule> {
        self.rules().into_iter().filter(|rule| rule.is_wrong).collect()
    }

    pub(super) fn repo(&self) -> Repo {
        let check = json!({ "name": "tests", "command": ["{python}", "-B", "-m", "unittest"] });
        let mut files = vec![
            (".cadre/checks.yaml".to_owned(), json!({ "checks": [check] }).to_string()),
            ("fares/__init__.py".to_owned(), String::new()),
            ("tests/__init__.py".to_owned(), String::new()),
        ];
        for module in self.rules().chunks(self.rules_in_each) {
            let topic = module[0].topic;
            let code: String = module.iter().map(Rule::code).collect();
            let tests: String = module.iter().map(Rule::test).collect();
            let imports = format!("import unittest\n\nfrom fares import {topic}\n\n\n");
            files.push((module[0].path(), format!("\"\"\"What a {topic} costs.\"\"\"\n{code}")));
            files.push((
                format!("tests/test_{topic}.py"),
                format!("{imports}class Fares(unittest.TestCase):{tests}"),
            ));
        }
        Repo::with(&files.iter().map(|(path, text)| (&**path, &**text)).collect::<Vec<_>>())
    }
}

impl Rule {
    pub(super) fn name(&self) -> String {
        format!("{}_fare_{:03}", self.topic, self.number)
    }

    pub(super) fn path(&self) -> String {
        format!("fares/{}.py", self.topic)
    }

    pub(super) fn wrong_line(&self) -> String {
        format!("return units * {} - booking_fee", self.rate())
    }

    pub(super) fn right_line(&self) -> String {
        format!("return units * {} + booking_fee", self.rate())
    }

    fn rate(&self) -> usize {
        100 + self.number
    }

    fn code(&self) -> String {
        let (name, number) = (self.name(), self.number);
        let last = if self.is_wrong { self.wrong_line() } else { self.right_line() };
        format!(
            r#"

def {name}(units, member=False):
    """The price in cents in zone {number}. Members pay no booking fee."""
    if units < 0:
        raise ValueError("units cannot be negative")
    booking_fee = 0 if member else 50
    {last}
"#
        )
    }

    fn test(&self) -> String {
        let (name, topic, price) = (self.name(), self.topic, 2 * self.rate() + 50);
        format!(
            "\n    def test_{name}(self):\n        self.assertEqual({topic}.{name}(2), {price})\n"
        )
    }
}
