use crate::Project;

fn shop() -> Project {
    Project::of(&[
        (
            "shop/cart.py",
            "RATE = 2\nclass Cart:\n    # Sums.\n    @cached\n    def total(self):\n        return _round(1)\ndef _round(x):\n    return x / 0\ndef load(): ...\n",
        ),
        (
            "shop/bill.py",
            "class Bill:\n    def total(self): ...\n    def get(self): ...\ndef load(): ...\n",
        ),
        (
            "tests/test_cart.py",
            "from shop.cart import Cart\ndef test_total():\n    got = Cart().total()\n    assert got == {}.get(1)\ndef test_load():\n    assert json.load(1)\n",
        ),
        (
            "src/lib.rs",
            "/// Doc.\nstruct Tax;\nimpl fmt::Display for Tax {\n    fn fmt() {}\n}\nfn levy() {}\n#[cfg(test)]\nmod tests {\n    fn empty() { assert_eq!(levy(), 0); }\n}\n",
        ),
        ("js/sum.js", "function sum(a) {\n  return a;\n}\nmodule.exports = { sum };\n"),
        (
            "js/sum.test.js",
            "const { sum } = require('./sum');\ntest('adds', () => {\n  expect(sum(1)).toBe(2);\n});\n",
        ),
        ("go/box.go", "package a\n// Size is.\nfunc (b *Box) Size() int { return 1 }\n"),
        (
            "go/box_test.go",
            "package a\nfunc TestSize(t *testing.T) {\n\tif b.Size() != 2 {\n\t\tt.Fatal(1)\n\t}\n}\n",
        ),
        ("README.md", "# Shop\n## Set up\n```\n# no\n```\n## Use\n"),
    ])
}

#[test]
fn a_symbol_is_read_by_any_of_its_names() {
    let project = shop();
    for (path, symbol, place) in [
        (None, "Cart.total", "shop/cart.py:3-6"),
        (Some("shop/bill.py"), "def total(self):", "shop/bill.py:2-2"),
        (Some("tests/test_cart.py"), "_round()", "shop/cart.py:7-8"),
        (Some("nowhere"), "shop.cart.load", "shop/cart.py:9-9"),
        (None, "RATE", "shop/cart.py:1-1"),
        (None, "Tax", "src/lib.rs:1-2"),
        (None, "Tax::fmt", "src/lib.rs:4-4"),
        (None, "Box.Size", "go/box.go:2-3"),
        (None, "## Set up", "README.md:2-5"),
    ] {
        let page = project.files.read_symbol(path, symbol, 999).unwrap();
        assert_eq!(format!("{}:{}-{}", page.path, page.first_line, page.last_line), place);
    }
    let text = project.files.read_symbol(None, "total", 999).unwrap().text;
    assert!(
        text.contains(
            "of 4, in Bill.total. This is shop/bill.py. Also: Cart.total at shop/cart.py:3-6."
        ),
        "{text}"
    );
    for wrong in ["totl", "Basket.total"] {
        assert!(
            project
                .files
                .read_symbol(None, wrong, 999)
                .unwrap_err()
                .to_string()
                .contains("Cart.total")
        );
    }
}

#[test]
fn an_outline_has_a_line_for_each_definition() {
    let project = shop();
    assert_eq!(
        project.files.outline("shop/cart.py").unwrap(),
        "1-1 RATE\n2-6 Cart\n3-6 Cart.total\n7-8 _round\n9-9 load"
    );
    assert_eq!(project.files.outline("js/sum.test.js"), None);
}

#[test]
fn a_failure_points_at_the_code_under_test() {
    let project = shop();
    for (output, places) in [
        (
            "File \"/w/tests/test_cart.py\", line 3, in t\nFile \"/w/shop/cart.py\", line 6, in total\nFile \"/w/shop/cart.py\", line 8, in _round",
            "shop/cart.py:7 shop/cart.py:3",
        ),
        (
            "\x1b[1mtests/test_cart.py\x1b[0m:4: AssertionError\n/w/shop/bill.py:4: DeprecationWarning: x",
            "shop/cart.py:3",
        ),
        ("FAILED tests/test_cart.py::test_total - assert 1 == 2", "shop/cart.py:3"),
        ("tests/test_cart.py:6: AssertionError", ""),
        ("File \"/v/site-packages/shop/cart.py\", line 8", ""),
        (
            "warning: unused\n --> src/lib.rs:4:1\n\nthread 'tests::empty' panicked at src/lib.rs:9:18:",
            "src/lib.rs:6",
        ),
        ("test tests::empty ... FAILED", "src/lib.rs:6"),
        ("    at Object.toBe (file:///w/js/sum.test.js:3:18)", "js/sum.js:1"),
        ("✖ adds (1.2ms)", "js/sum.js:1"),
        ("--- FAIL: TestSize (0.00s)\n    box_test.go:4: 1", "go/box.go:2"),
        ("js/sum.test.js:0 js/sum.test.js:999", "js/sum.js:1"),
    ] {
        let pages = project.files.definitions_called_in(output, 3, 999);
        let found =
            Vec::from_iter(pages.iter().map(|page| format!("{}:{}", page.path, page.first_line)));
        assert_eq!(found.join(" "), places, "{output}");
    }
    assert_eq!(
        project.files.definitions_called_in("shop/cart.py:8: Error", 3, 20)[0].text,
        "    return x / 0\n"
    );
}

#[test]
fn a_call_through_a_module_means_its_function_and_not_a_method() {
    let project = Project::of(&[
        ("geo/area.py", "class Shape:\n    def size(self):\n        pass\ndef size():\n    pass\n"),
        ("test_area.py", "from geo import area\ndef test_it():\n    assert area.size()\n"),
    ]);
    let pages = project.files.definitions_called_in("test_area.py:3: AssertionError", 3, 999);
    assert_eq!(Vec::from_iter(pages.iter().map(|page| page.first_line)), [4]);
}
