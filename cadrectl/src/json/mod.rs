//! What `--json` prints. Scripts rely on these shapes: add fields, but never rename, retype or remove one.

/// Declares a JSON object and how each field is read from a message of the protocol.
macro_rules! shapes {
    ($($(#[$doc:meta])* $name:ident($source:ident: $from:ty) {
        $($(#[$attribute:meta])* $field:ident: $type:ty = $value:expr,)*
    })*) => {$(
        $(#[$doc])*
        #[derive(serde::Serialize)]
        pub(crate) struct $name { $($(#[$attribute])* $field: $type,)* }

        impl From<&$from> for $name {
            fn from($source: &$from) -> Self {
                Self { $($field: $value,)* }
            }
        }
    )*};
}

mod account;
mod chat;
mod checks;
mod event;
mod provider;
mod run;
mod setup;

pub(crate) use account::*;
pub(crate) use chat::*;
pub(crate) use checks::*;
pub(crate) use event::*;
pub(crate) use provider::*;
pub(crate) use run::*;
pub(crate) use setup::*;

pub(crate) fn all<'a, M, T: From<&'a M>>(messages: &'a [M]) -> Vec<T> {
    messages.iter().map(T::from).collect()
}

/// The protocol's empty string is JSON's null.
fn text(text: &str) -> Option<String> {
    (!text.is_empty()).then(|| text.to_owned())
}
