use axum::Json;
use axum::http::StatusCode;
use cadre_client::VERSION;
use serde_json::{Value, json};

use crate::failure::{Failure, Result};

pub(crate) async fn health() -> Json<Value> {
    Json(json!({ "ok": true, "version": VERSION }))
}

pub(crate) async fn description() -> Result {
    serde_yaml::from_str(include_str!("../../openapi.yaml"))
        .map(Json)
        .map_err(|error| Failure::new(StatusCode::INTERNAL_SERVER_ERROR, error.to_string()))
}
