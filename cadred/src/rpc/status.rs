use cadre_client::convention;
use tonic::metadata::MetadataValue;
use tonic::{Code, Status};

use crate::error::Error;

/// A message travels percent-encoded in a header, and clients refuse more than 16 KB of those.
const LONGEST_MESSAGE: usize = 4000;

/// The one place where an error gets its code.
pub(super) fn of(error: &Error, redact: impl Fn(&str) -> String) -> Status {
    let code = match error {
        Error::Invalid(_) | Error::Problems(_) => Code::InvalidArgument,
        Error::NotFound(_) | Error::Store(cadre_store::Error::Missing { .. }) => Code::NotFound,
        Error::Exists(_) => Code::AlreadyExists,
        Error::WrongState(_) => Code::FailedPrecondition,
        Error::Denied(_) => Code::PermissionDenied,
        Error::UnknownCall(_) => Code::Unimplemented,
        Error::NeedsKey(_) | Error::BadToken => Code::Unauthenticated,
        Error::Stopping | Error::Store(cadre_store::Error::Closed) => Code::Unavailable,
        Error::Internal(_)
        | Error::AlreadyRunning(_)
        | Error::Io { .. }
        | Error::Store(_)
        | Error::Home(_) => Code::Internal,
    };
    let mut message = redact(&error.to_string());
    if code == Code::Internal {
        tracing::error!("{message}");
    }
    if message.len() > LONGEST_MESSAGE {
        message.truncate(message.floor_char_boundary(LONGEST_MESSAGE));
        message.push_str(" ... (cut short)");
    }
    let mut status = Status::new(code, message);
    let mark = match error {
        Error::Stopping => convention::STOPPING,
        Error::BadToken => convention::BAD_TOKEN,
        _ => return status,
    };
    status.metadata_mut().insert(mark, MetadataValue::from_static("1"));
    status
}
