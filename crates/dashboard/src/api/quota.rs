use axum::Json;
use cadre_client::v1;
use jiff::Timestamp;
use serde::Deserialize;

use super::providers::configured;
use crate::extract::{Daemon, Query};
use crate::failure::Result;
use crate::shape;

pub(crate) async fn standings(Daemon(daemon): Daemon) -> Result {
    let providers = configured(&daemon).await?;
    let book = daemon.quota().get_quota(v1::GetQuotaRequest {}).await?.into_inner().standings;
    let now = Timestamp::now();
    let rows = providers.iter().filter(|provider| provider.enabled).flat_map(|provider| {
        let models = provider.models.iter().filter(|model| model.enabled);
        models.map(|model| shape::standing(provider, model, &book, now))
    });
    Ok(Json(rows.collect()))
}

#[derive(Deserialize)]
pub(crate) struct Period {
    #[serde(default)]
    days: u32,
}

pub(crate) async fn usage(Daemon(daemon): Daemon, Query(Period { days }): Query<Period>) -> Result {
    let usage = daemon.quota().get_usage(v1::GetUsageRequest { days }).await?.into_inner().usage;
    Ok(Json(usage.iter().map(shape::day_usage).collect()))
}
