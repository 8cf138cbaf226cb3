use crate::path::or_dot;
use crate::{FileError, Files};

const NOTE: &str = "[Not everything fits. Give list_files a folder, or use search.]";

impl Files {
    /// The sorted names of all that `folder` itself holds, ignored or not.
    pub fn names_in(&self, folder: &str) -> Vec<String> {
        let entries = self.dir.read_dir(or_dot(folder)).into_iter().flatten().flatten();
        let mut names: Vec<_> =
            entries.filter_map(|it| it.file_name().into_string().ok()).collect();
        names.sort_unstable();
        names
    }

    /// The files under `folder`, one path a line. When they do not fit, deep folders become counts.
    pub fn list(&self, folder: Option<&str>, max_chars: usize) -> Result<String, FileError> {
        let folder = match folder.map(str::trim) {
            None | Some("" | "." | "./" | "/" | ".\\") => String::new(),
            Some(folder) => self.normalize(folder)?,
        };
        if !folder.is_empty() && !self.dir.is_dir(&folder) {
            return if self.dir.exists(&folder) { Ok(folder) } else { Err(self.missing(&folder)) };
        }
        let paths = self.walk(&folder);
        if paths.is_empty() {
            return Ok("There are no files here yet.".to_owned());
        }
        if length(&paths) <= max_chars {
            return Ok(paths.join("\n"));
        }

        let room = max_chars.saturating_sub(NOTE.len());
        let top = if folder.is_empty() { 0 } else { folder.split('/').count() };
        let deeper = (top + 1..).map(|depth| summarise(&paths, depth));
        let mut lines =
            deeper.take_while(|lines| length(lines) <= room).last().unwrap_or_else(|| {
                // Folders go first, as they are the way to everything else.
                let mut lines = summarise(&paths, top);
                lines.sort_by_key(|line| !line.contains("/ ("));
                lines
            });
        let mut used = 0;
        lines.retain(|line| {
            used += line.chars().count() + 1;
            used <= room
        });
        lines.push(NOTE.to_owned());
        Ok(lines.join("\n"))
    }
}

fn length(lines: &[String]) -> usize {
    lines.iter().map(|line| line.chars().count() + 1).sum()
}

/// Sorted `paths`, with each folder that is more than `depth` down as one line.
fn summarise(paths: &[String], depth: usize) -> Vec<String> {
    fn folder(path: &str, depth: usize) -> Option<&str> {
        path.match_indices('/').nth(depth).map(|(end, _)| &path[..end])
    }
    paths
        .chunk_by(|a, b| folder(a, depth).is_some() && folder(a, depth) == folder(b, depth))
        .map(|group| match folder(&group[0], depth) {
            Some(folder) if group.len() > 1 => format!("{folder}/ ({} files)", group.len()),
            _ => group[0].clone(),
        })
        .collect()
}
