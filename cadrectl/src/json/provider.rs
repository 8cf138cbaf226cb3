use jiff::Timestamp;

use super::{Tally, all, text};
use crate::api;
use crate::wire::time;

shapes! {
    Preset(preset: api::Preset) {
        id: String = preset.id.clone(),
        label: String = preset.label.clone(),
        kind: String = preset.kind().word(),
        base_url: Option<String> = text(&preset.base_url),
        params: Vec<String> = preset.params.clone(),
        key_variable: Option<String> = text(&preset.key_variable),
        signup_url: Option<String> = text(&preset.signup_url),
        trains_on_free_data: &'static str = preset.training().answer(),
        note: Option<String> = text(&preset.note),
        dated: Option<String> = text(&preset.dated),
        models: Vec<Model> = all(&preset.models),
    }

    Provider(provider: api::Provider) {
        id: String = provider.id.clone(),
        preset: String = provider.preset.clone(),
        label: String = provider.label.clone(),
        base_url: String = provider.base_url.clone(),
        enabled: bool = provider.enabled,
        trains_on_free_data: &'static str = provider.training().answer(),
        key: Option<KeyStatus> = provider.key.as_ref().map(KeyStatus::from),
        models: Vec<Model> = all(&provider.models),
    }

    KeyStatus(key: api::KeyStatus) {
        source: String = key.source().word(),
        detail: String = key.detail.clone(),
        survives_reboot: bool = key.survives_reboot,
    }

    Model(model: api::Model) {
        name: String = model.name.clone(),
        tier: String = model.tier().word(),
        family: String = model.family.clone(),
        priority: i32 = model.priority,
        protocol: String = model.protocol().word(),
        enabled: bool = model.enabled,
        rpm: Option<u64> = model.rpm,
        rpd: Option<u64> = model.rpd,
        tpm: Option<u64> = model.tpm,
        tpd: Option<u64> = model.tpd,
        context_window: Option<u64> = model.context_window,
        source: Option<String> = text(&model.source),
    }

    ProviderTest(test: api::ProviderTest) {
        passed: bool = test.passed,
        detail: String = test.detail.clone(),
    }

    DiscoveredModel(model: api::DiscoveredModel) {
        name: String = model.name.clone(),
        configured: bool = model.configured,
        context_window: Option<u64> = model.context_window,
    }

    ModelChanges(changes: api::ModelChanges) {
        provider: String = changes.provider_id.clone(),
        added: Vec<String> = changes.added.clone(),
        gone: Vec<String> = changes.gone.clone(),
        /// Also served, but left for the owner to add.
        others: Vec<String> = changes.others.clone(),
        error: Option<String> = text(&changes.error),
    }

    Standing(standing: api::Standing) {
        provider: String = standing.provider.clone(),
        /// Null for the limits that a whole account shares.
        model: Option<String> = text(&standing.model),
        buckets: Vec<Bucket> = all(&standing.buckets),
        block: Option<Block> = standing.block.as_ref().map(Block::from),
        /// Null for an account.
        track_record: Option<TrackRecord> = standing.track_record.as_ref().map(TrackRecord::from),
    }

    TrackRecord(record: api::TrackRecord) {
        edits: u64 = record.edits,
        edits_landed: u64 = record.edits_landed,
        rounds: u64 = record.rounds,
        rounds_accepted: u64 = record.rounds_accepted,
    }

    Bucket(bucket: api::Bucket) {
        unit: String = bucket.unit().word(),
        window: Option<String> = (bucket.window() != api::QuotaWindow::Unspecified).then(|| bucket.window().word()),
        limit: u64 = bucket.limit,
        usable: u64 = bucket.usable,
        used: u64 = bucket.used,
        full_at: Option<Timestamp> = time(bucket.full_at),
        refill: String = bucket.refill().word(),
        zone: Option<String> = text(&bucket.zone),
        origin: String = bucket.origin().word(),
    }

    Block(block: api::Block) {
        cause: String = block.cause.clone(),
        until: Option<Timestamp> = time(block.until),
        message: String = block.message.clone(),
    }

    DayUsage(usage: api::DayUsage) {
        day: String = usage.day.clone(),
        provider: String = usage.provider.clone(),
        model: String = usage.model.clone(),
        #[serde(flatten)]
        tally: Tally = Tally::from(&usage.tally),
        refused: u64 = usage.refused,
        cut_short: u64 = usage.cut_short,
        shares: Vec<CapShare> = all(&usage.shares),
    }

    CapShare(share: api::CapShare) {
        unit: String = share.unit().word(),
        used: u64 = share.used,
        limit: u64 = share.limit,
        shared: bool = share.shared,
    }
}
