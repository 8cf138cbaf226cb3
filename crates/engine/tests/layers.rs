//! The engine's modules import one way, and its stored step keys stand in one file.
#![expect(clippy::unwrap_used, reason = "helpers that only tests call")]

use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;

const SOURCE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/src");

/// From the lowest up, as `lib.rs` lists them.
fn modules() -> Vec<String> {
    let root = fs::read_to_string(Path::new(SOURCE).join("lib.rs")).unwrap();
    root.lines()
        .filter_map(|line| Some(line.strip_prefix("mod ")?.strip_suffix(';')?.into()))
        .collect()
}

fn files_of(module: &str) -> Vec<(PathBuf, String)> {
    let folder = Path::new(SOURCE).join(module);
    let paths = match fs::read_dir(&folder) {
        Ok(entries) => entries.map(|entry| entry.unwrap().path()).collect(),
        Err(_) => vec![folder.with_extension("rs")],
    };
    paths.into_iter().map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

#[test]
fn a_module_imports_only_those_below_it() {
    let (modules, import) = (modules(), Regex::new(r"crate::(?:\{([^;]*)\};|(\w+))").unwrap());
    assert!(modules.len() > 10);
    for (height, module) in modules.iter().enumerate() {
        for (path, text) in files_of(module) {
            for found in import.captures_iter(&text) {
                let names =
                    found.get(1).or(found.get(2)).unwrap().as_str().split(',').map(str::trim);
                for name in names.filter(|name| !name.is_empty()) {
                    assert!(
                        modules[..=height].iter().any(|it| it == name),
                        "{path:?} imports {name}"
                    );
                }
            }
        }
    }
}

#[test]
fn no_step_key_is_spelled_out_elsewhere() {
    let key = Regex::new(r#""@\w|(?:child|run_wide)\(&?(?:format!\()?""#).unwrap();
    for module in modules().iter().filter(|module| *module != "step_keys") {
        for (path, text) in files_of(module) {
            assert_eq!(key.find(&text), None, "in {path:?}");
        }
    }
}
