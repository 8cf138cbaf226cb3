//! Files confined to a folder: reading, searching, edits, patches, symbols and the repo map.
//!
//! Everything here blocks. Every result and error is worded for a small model to act on.

mod change;
mod clip;
mod edit;
mod error;
mod files;
mod guard;
mod language;
mod line_ends;
mod list;
mod map;
mod patch;
mod path;
mod read;
mod search;
mod symbols;
mod walk;

pub use change::{Change, FileOperation};
pub use error::FileError;
pub use files::{Files, Rules};
pub use guard::new_syntax_error;
pub use map::{ProjectSize, is_test_file, size};
pub use patch::holds_patch;
pub use read::Page;
pub use walk::Tracked;
