//! Prints a folder's repo map, and how long it took:
//! `cargo run --release -p cadre-workspace --example repo_map -- FOLDER TASK [CACHE_FOLDER]`

use std::path::Path;
use std::process::ExitCode;
use std::time::Instant;

use cadre_workspace::{Files, Rules};

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [root, task, cache @ ..] = &arguments[..] else {
        eprintln!("usage: repo_map FOLDER TASK [CACHE_FOLDER]");
        return ExitCode::from(2);
    };
    let started = Instant::now();
    let files = match Files::open(root, Rules::default()) {
        Ok(files) => files,
        Err(error) => {
            eprintln!("{error}");
            return ExitCode::FAILURE;
        }
    };
    let map = files.map(task, 3000, cache.first().map(Path::new));
    let elapsed = started.elapsed();
    println!("{map}");
    eprintln!("{elapsed:.0?} for {:?}", cadre_workspace::size(root));
    ExitCode::SUCCESS
}
