//! The owner's token, in the home's `token` file.

use std::io::{self, Write};
use std::path::Path;

use cadre_client::Home;
use tempfile::NamedTempFile;

use crate::Error;

pub(crate) const SHORTEST: usize = 16;

/// Reads the token, making one first if there is none.
pub(crate) fn load(home: &Home) -> Result<String, Error> {
    let path = home.path().join("token");
    let read = || {
        if !path.exists() {
            create(home.path(), &path)?;
        }
        std::fs::read_to_string(&path)
    };
    let text = read().map_err(|cause| Error::File { path: path.clone(), cause })?;
    let token = text.trim();
    let fits_a_url = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.~+/=".contains(&byte);
    if token.len() < SHORTEST || !token.bytes().all(fits_a_url) {
        return Err(Error::BadToken(path));
    }
    Ok(token.to_owned())
}

/// A temporary file is for its owner's eyes only, and appears under its real name whole.
fn create(folder: &Path, path: &Path) -> io::Result<()> {
    let mut secret = [0; 32];
    getrandom::fill(&mut secret).map_err(|error| io::Error::other(error.to_string()))?;
    let mut draft = NamedTempFile::new_in(folder)?;
    secret.iter().try_for_each(|byte| write!(draft, "{byte:02x}"))?;
    draft.as_file().sync_all()?;
    match draft.persist_noclobber(path) {
        Err(lost) if lost.error.kind() != io::ErrorKind::AlreadyExists => Err(lost.error),
        _ => Ok(()),
    }
}
