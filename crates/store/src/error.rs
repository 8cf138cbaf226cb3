use std::path::PathBuf;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, Clone, thiserror::Error)]
pub enum Error {
    #[error(
        "cannot open the store {}: {cause}. If the file is damaged, move it aside to start \
         afresh; the runs' branches stay in their repositories",
        path.display()
    )]
    Open { path: PathBuf, cause: String },
    #[error(
        "the store was written by a newer Cadre (format {found}; this one reads up to {known}). \
         Upgrade Cadre"
    )]
    Newer { found: u8, known: u8 },
    #[error("a record in the store's `{table}` table cannot be read: {cause}")]
    Unreadable { table: &'static str, cause: String },
    #[error("there is no {what} `{id}`")]
    Missing { what: &'static str, id: String },
    #[error("the store failed: {0}. Check the free disk space, then restart the daemon")]
    Storage(String),
    #[error("the store is closed")]
    Closed,
}

macro_rules! storage_errors {
    ($($error:ty),*) => {$(
        impl From<$error> for Error {
            fn from(error: $error) -> Self {
                Self::Storage(error.to_string())
            }
        }
    )*};
}

storage_errors!(redb::CommitError, redb::StorageError, redb::TableError, redb::TransactionError);
