//! The repo map of a large tree. It calls the library, as no command makes a map alone.

use std::fs;
use std::path::Path;

use cadre_workspace::{Files, Rules};
use tempfile::TempDir;

use super::measure::{median_of, timed};
use super::table::{Table, time};

const FILES: usize = 10_000;
const FILES_IN_A_FOLDER: usize = 50;
const FUNCTIONS_IN_A_FILE: usize = 20;
/// What an agent gets.
const MAP_BYTES: usize = 1200;
/// Each language's extension, and a function in it.
const LANGUAGES: [(&str, &str); 4] = [
    ("py", "def NAME(amount):\n    return amount + 1\n\n\n"),
    ("ts", "export function NAME(amount: number): number {\n  return amount + 1;\n}\n\n"),
    ("rs", "pub fn NAME(amount: u64) -> u64 {\n    amount + 1\n}\n\n"),
    ("c", "int NAME(int amount) {\n    return amount + 1;\n}\n\n"),
];

pub(super) fn measure() -> Table {
    let (tree, cache) = (TempDir::new().unwrap(), TempDir::new().unwrap());
    (0..FILES).for_each(|number| write_source(tree.path(), number));
    let files = Files::open(tree.path(), Rules::default()).unwrap();
    let mut targets = (0..FILES).step_by(1237).skip(1);
    // A new task each time, which names only a function: the map has to find its file.
    let mut map_for_next_task = || {
        let number = targets.next().unwrap();
        let task = format!("`{}` returns the wrong amount", function(number, 7));
        let (map, took) = timed(|| files.map(&task, MAP_BYTES, Some(cache.path())));
        assert!(map.contains(&path(number)), "{task}, but the map is:\n{map}");
        took
    };
    let mut table = Table::new("Repo map of 10,000 files", &["Cache", "Time"]);
    table.row(&[&"Empty", &time(map_for_next_task())]);
    table.row(&[&"Filled", &time(median_of(5, map_for_next_task))]);
    table
}

fn write_source(tree: &Path, number: usize) {
    let (_, template) = LANGUAGES[number % LANGUAGES.len()];
    let functions = (0..FUNCTIONS_IN_A_FILE).map(|index| function(number, index));
    let file = tree.join(path(number));
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    fs::write(file, functions.map(|name| template.replace("NAME", &name)).collect::<String>())
        .unwrap();
}

fn path(number: usize) -> String {
    let (extension, _) = LANGUAGES[number % LANGUAGES.len()];
    format!("src/area{}/part{}.{extension}", number / FILES_IN_A_FOLDER, number % FILES_IN_A_FOLDER)
}

fn function(file: usize, index: usize) -> String {
    format!("adjust_{file}_{index}")
}
