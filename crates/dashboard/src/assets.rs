//! The page's files, built into the program.

use axum::http::{Method, StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use include_dir::{Dir, include_dir};

use crate::failure::{Failure, Result};

pub(crate) static FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/assets");

pub(crate) async fn serve(method: Method, uri: Uri) -> Result<Response> {
    let name = match uri.path().trim_start_matches('/') {
        "" => "index.html",
        name => name,
    };
    let file = FILES.get_file(name).filter(|_| matches!(method, Method::GET | Method::HEAD));
    let advice = "There is no such route. /api/v1/openapi.json lists them.";
    let file = file.ok_or_else(|| Failure::new(StatusCode::NOT_FOUND, advice))?;
    let media_type = match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("js") => "text/javascript; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "application/octet-stream",
    };
    Ok(([(header::CONTENT_TYPE, media_type)], file.contents()).into_response())
}
