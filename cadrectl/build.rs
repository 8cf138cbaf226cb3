//! Embeds the demo project, and the built-in orgs' names for completions.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let templates = std::path::absolute("../templates")?;
    println!("cargo::rerun-if-changed=../templates");
    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or(io::ErrorKind::NotFound)?);

    let mut orgs = entries(&templates)?;
    orgs.retain(|path| path.extension().is_some_and(|extension| extension == "yaml"));
    let orgs: Vec<_> = orgs.iter().filter_map(|path| path.file_stem()).collect();
    fs::write(out.join("built_in_orgs.rs"), format!("&{orgs:?}"))?;

    let project = templates.join("demo-project");
    let embed = |file: &PathBuf| {
        format!("({:?}, include_bytes!({file:?})),", file.strip_prefix(&project).unwrap_or(file))
    };
    let files: String = files_under(&project)?.iter().map(embed).collect();
    fs::write(out.join("demo_project.rs"), format!("&[{files}]"))
}

fn entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths =
        fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

fn files_under(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for path in entries(folder)? {
        if !path.is_dir() {
            files.push(path);
        } else if !path.ends_with("__pycache__") {
            files.extend(files_under(&path)?);
        }
    }
    Ok(files)
}
