//! The stored shapes. Every later release must read them: see [`crate::table`] before changing one.

mod account;
mod approval;
mod chat;
mod event;
mod queue;
mod report;
mod request;
mod run;
mod turn;
mod usage;

pub use account::*;
pub use approval::*;
pub use chat::*;
pub use event::*;
pub use queue::*;
pub use report::*;
pub use request::*;
pub use run::*;
pub use turn::*;
pub use usage::*;
