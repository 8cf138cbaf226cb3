use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::time::Duration;

use cadre_client::Home;
use clap::Args;

use crate::error::{Error, Result};
use crate::term::{out, plain};

const LOOK_AGAIN: Duration = Duration::from_millis(250);

/// Print the end of its log
#[derive(Args)]
pub(crate) struct Logs {
    /// How many lines
    #[arg(short = 'n', long, value_name = "N", default_value_t = 50)]
    lines: usize,
    /// Keep printing new lines
    #[arg(short, long)]
    follow: bool,
}

impl Logs {
    pub(super) async fn run(self, home: &Home) -> Result {
        let (path, mut position) = (home.log_file(), 0);
        let mut read = || new_lines(&path, &mut position).map_err(Error::file("read", &path));
        let lines = read()?;
        if lines.is_empty() {
            out::notes([plain(format!("Nothing has been logged to {} yet.", path.display()))]);
        }
        out::lines(lines.iter().skip(lines.len().saturating_sub(self.lines)).map(plain));
        while self.follow && !out::reader_left() {
            tokio::time::sleep(LOOK_AGAIN).await;
            out::lines(read()?.iter().map(plain));
        }
        Ok(())
    }
}

/// The whole lines after `position`, which is moved past them. A file that has shrunk was rotated.
fn new_lines(path: &Path, position: &mut u64) -> io::Result<Vec<String>> {
    let mut file = match File::open(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
        file => file?,
    };
    if file.metadata()?.len() < *position {
        *position = 0;
    }
    file.seek(SeekFrom::Start(*position))?;
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    bytes.truncate(bytes.iter().rposition(|byte| *byte == b'\n').map_or(0, |end| end + 1));
    *position += bytes.len() as u64;
    Ok(String::from_utf8_lossy(&bytes).lines().map(str::to_owned).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn half_a_line_waits_and_rotation_starts_again() {
        let (log, mut position) = (tempfile::NamedTempFile::new().unwrap(), 0);
        let mut after_writing = |text| {
            std::fs::write(&log, text).unwrap();
            new_lines(log.path(), &mut position).unwrap()
        };
        assert_eq!(after_writing("one\ntw"), ["one"]);
        assert_eq!(after_writing("one\ntwo\n"), ["two"]);
        assert_eq!(after_writing("new\n"), ["new"]);
    }
}
