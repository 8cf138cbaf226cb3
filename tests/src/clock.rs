//! A wall clock that a test can move, shared by the binaries and the provider.

use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use tempfile::TempDir;

/// It keeps ticking from wherever it is put.
#[derive(Clone)]
pub struct Clock(Arc<TempDir>);

impl Clock {
    /// `time` is like `2031-03-07T12:00Z`.
    pub fn at(time: &str) -> Self {
        let clock = Self(Arc::new(TempDir::new().unwrap()));
        let source = clock.file("clock.c");
        crate::write(&source, include_str!("clock.c"));
        let mut cc = Command::new("cc");
        cc.args(["-shared", "-fPIC", "-o"]).arg(clock.file("clock.so")).arg(source).arg("-ldl");
        assert!(cc.status().expect("the movable clock needs cc").success());
        clock.set(time);
        clock
    }

    pub fn now(&self) -> Timestamp {
        let seconds = fs::read_link(self.file("shift")).unwrap().to_str().unwrap().parse().unwrap();
        Timestamp::now() + SignedDuration::from_secs(seconds)
    }

    pub fn set(&self, time: &str) {
        self.go_to(time.parse().unwrap());
    }

    pub fn advance(&self, by: SignedDuration) {
        self.go_to(self.now() + by);
    }

    fn go_to(&self, time: Timestamp) {
        let seconds = time.as_second() - Timestamp::now().as_second();
        std::os::unix::fs::symlink(seconds.to_string(), self.file("next")).unwrap();
        fs::rename(self.file("next"), self.file("shift")).unwrap();
    }

    /// The variables that put a program on this clock.
    pub(crate) fn variables(&self) -> [(&'static str, PathBuf); 2] {
        [("LD_PRELOAD", self.file("clock.so")), ("CADRE_TEST_CLOCK", self.file("shift"))]
    }

    fn file(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }
}
