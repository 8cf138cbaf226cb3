//! The daemon's log, which never takes more than a few megabytes.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Mutex;

use cadre_client::Home;
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::format::Writer;
use tracing_subscriber::prelude::*;

use crate::error::{Error, Result};

const FILE_BYTES: u64 = 2 << 20;
const OLD_FILES: u32 = 3;

pub(crate) fn start(home: &Home, level: Level, echo: bool) -> Result<()> {
    let path = home.log_file();
    let file = RotatingFile::open(path.clone(), FILE_BYTES).map_err(Error::io("open", &path))?;
    // Libraries' debug output can hold request headers, and so keys.
    let filter = Targets::new().with_default(level.min(Level::WARN)).with_target("cadre", level);
    let local_time: fn(&mut Writer<'_>) -> std::fmt::Result =
        |out| write!(out, "{}", jiff::Zoned::now().strftime("%Y-%m-%d %H:%M:%S%.3f%:z"));
    let lines = tracing_subscriber::fmt::layer()
        .with_target(false)
        .with_timer(local_time)
        .with_writer(Mutex::new(Log { file, echo }));
    tracing_subscriber::registry().with(lines).with(filter).init();
    std::panic::set_hook(Box::new(|panic| tracing::error!("{panic}")));
    Ok(())
}

struct Log {
    file: RotatingFile,
    /// To standard error too.
    echo: bool,
}

impl Write for Log {
    /// A full disk or a closed terminal is no reason to stop work.
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        self.file.append(line).ok();
        if self.echo {
            io::stderr().write_all(line).ok();
        }
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

struct RotatingFile {
    path: PathBuf,
    file: File,
    size: u64,
    limit: u64,
}

impl RotatingFile {
    fn open(path: PathBuf, limit: u64) -> io::Result<Self> {
        let file = File::options().create(true).append(true).open(&path)?;
        Ok(Self { size: file.metadata()?.len(), path, file, limit })
    }

    fn append(&mut self, line: &[u8]) -> io::Result<()> {
        if self.size >= self.limit {
            let numbered = |age: u32| match age {
                0 => self.path.clone(),
                _ => self.path.with_added_extension(age.to_string()),
            };
            for age in (0..OLD_FILES).rev() {
                fs::rename(numbered(age), numbered(age + 1)).ok();
            }
            *self = Self::open(self.path.clone(), self.limit)?;
        }
        self.size += line.len() as u64;
        self.file.write_all(line)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_newest_lines_are_kept() {
        let folder = tempfile::tempdir().unwrap();
        let mut log = RotatingFile::open(folder.path().join("d.log"), 4).unwrap();
        for line in 0..11 {
            log.append(format!("{line:x}\n").as_bytes()).unwrap();
        }
        let read = |name| fs::read_to_string(folder.path().join(name)).unwrap();
        let kept = ["d.log.3", "d.log.2", "d.log.1", "d.log"].map(read);
        assert_eq!(kept, ["4\n5\n", "6\n7\n", "8\n9\n", "a\n"]);
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 4);
    }
}
