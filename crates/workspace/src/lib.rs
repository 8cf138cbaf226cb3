//! Files confined to a folder: reading, searching, exact edits and the repo map.
//!
//! Everything here blocks. Every result and error is worded for a small model to act on.

mod change;
mod edit;
mod encoding;
mod error;
mod files;
mod line_ends;
mod list;
mod map;
mod path;
mod read;
mod reindent;
mod search;
mod walk;

pub use change::Change;
pub use error::FileError;
pub use files::{Files, Rules};
pub use map::{ProjectSize, repo_map, size};
pub use read::Page;
