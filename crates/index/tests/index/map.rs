use crate::Project;

#[test]
fn each_language_gives_its_symbols() {
    for (path, source, symbols) in [
        (
            "a.py",
            "import os\n@cache\ndef load(): ...\nclass Cart:\n  def __init__(s): ...\n  def add(s): ...",
            "load Cart .add",
        ),
        (
            "a.js",
            "const fs = require('fs');\nconst load = () => 1;\nexport class Cart { add() {} }\nexports.save = function () {};",
            "load Cart .add save",
        ),
        (
            "a.ts",
            "export interface Item {}\ntype Id = string;\nexport const LIMIT = 1;\nexport function load(): void {}",
            "Item Id LIMIT load",
        ),
        (
            "a.rs",
            "struct Cart<T>(T);\nimpl<T> Cart<T> { fn add() {} }\nfn load() {}\nmod tests { fn hidden() {} }",
            "Cart .add load",
        ),
        (
            "a.go",
            "package a\ntype Cart struct{}\nfunc (c Cart) Add() {}\nfunc Load() {}\n",
            "Cart .Add Load",
        ),
        ("A.java", "class Cart { int size; void add() {} }", "Cart .add"),
        (
            "a.c",
            "#ifndef A\ntypedef struct { int n; } cart;\nint save(void);\nchar *load(int n) { return 0; }\n#endif\n",
            "cart save load",
        ),
    ] {
        let project = Project::of(&[(path, source)]);
        assert_eq!(project.rank(&format!("Fix {path}.")).map(500), format!("{path}: {symbols}"));
    }
}

fn large_project() -> Project {
    let project = Project::of(&[
        (".gitignore", "generated/"),
        ("generated/cart.py", "def generated(): ..."),
        ("tests/test_cart.py", "from shop.z.money import cents\ndef test_total(): ..."),
        ("shop/z/cart.py", "def total(): ..."),
        ("shop/z/money.py", "def cents(): ..."),
        ("shop/z/misc.py", "def round_half_even(): ..."),
    ]);
    (0..300)
        .for_each(|n| project.put(&format!("shop/part{}/file{n}.py", n % 6), "def other(): ..."));
    project
}

#[test]
fn the_task_decides_what_leads() {
    let project = large_project();
    let map = |task| project.rank(task).map(700);
    let failing = map("FAILED tests/test_cart.py::test_total - assert 1 == 2");
    let mut leading = Vec::from_iter(failing.lines().take(3));
    leading.sort_unstable();
    assert_eq!(
        leading,
        ["shop/z/cart.py: total", "shop/z/money.py: cents", "tests/test_cart.py: test_total"]
    );
    assert!(failing.contains("shop/part5/") && !failing.contains("generated"), "{failing}");
    assert!(map("round_half_even is off by one").starts_with("shop/z/misc.py: round_half_even\n"));
}

#[test]
fn the_budget_holds() {
    let project = large_project();
    let ranking = project.rank("cart");
    for limit in [0, 1, 20, 100, 1000, 4000, 9000] {
        assert!(ranking.map(limit).chars().count() <= limit);
        assert!(ranking.outlines(limit).chars().count() <= limit);
    }
}

#[test]
fn an_outline_gives_lines_and_signatures() {
    let source = "class Cart:\n    def total(self, tax=0):\n        return 1\n";
    let outlines = Project::of(&[("cart.py", source)]).rank("the total is wrong").outlines(999);
    assert_eq!(outlines, "cart.py (3 lines)\n  1-3 Cart\n  2-3 Cart.total(self, tax=0)");
}
