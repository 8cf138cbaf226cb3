//! Everything that reaches the terminal. Output is made of [`Line`]s, and a line cannot hold a control code.

pub(crate) mod format;
pub(crate) mod live;
pub(crate) mod out;
pub(crate) mod prompt;
mod table;
mod text;

pub(crate) use table::{Table, fields};
pub(crate) use text::*;
