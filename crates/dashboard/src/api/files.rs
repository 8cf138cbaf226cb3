//! A run's files. Whatever their names, they are never given a type that a browser would render.

use axum::http::header;
use axum::response::{IntoResponse, Response};
use cadre_client::{Client, v1};

use crate::extract::{Daemon, Path};
use crate::failure::Result;

type Place = Path<(String, String)>;

pub(crate) async fn in_workspace(Daemon(daemon): Daemon, place: Place) -> Result<Response> {
    read(&daemon, place, false).await
}

pub(crate) async fn artifact(Daemon(daemon): Daemon, place: Place) -> Result<Response> {
    read(&daemon, place, true).await
}

async fn read(daemon: &Client, Path((run_id, path)): Place, artifact: bool) -> Result<Response> {
    let request = v1::ReadRunFileRequest { run_id, path, artifact };
    let content = daemon.runs().read_run_file(request).await?.into_inner().content;
    let media_type =
        if content.contains(&0) { "application/octet-stream" } else { "text/plain; charset=utf-8" };
    Ok(([(header::CONTENT_TYPE, media_type)], content).into_response())
}
