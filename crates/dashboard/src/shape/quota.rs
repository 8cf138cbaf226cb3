use cadre_client::v1::QuotaUnit::{Requests, Tokens};
use cadre_client::v1::QuotaWindow::{Day, Minute};
use cadre_client::v1::{self, Verdict};
use jiff::Timestamp;
use serde_json::{Value, json};

use super::{text, time};

/// One model under its own limits and those of its account.
pub(crate) fn standing(
    provider: &v1::Provider,
    model: &v1::Model,
    book: &[v1::Standing],
    now: Timestamp,
) -> Value {
    let applying = book.iter().filter(|standing| {
        standing.provider == provider.id
            && (standing.model.is_empty() || standing.model == model.name)
    });
    let buckets = applying.clone().flat_map(|standing| &standing.buckets);
    let tightest = |unit, window| {
        let alike = buckets.clone().filter(|it| (it.unit(), it.window()) == (unit, window));
        alike.min_by_key(|bucket| bucket.usable.saturating_sub(bucket.used))
    };
    let limit = |unit, window| tightest(unit, window).map(|bucket| bucket.usable);
    let used = |unit, window| tightest(unit, window).map_or(0, |bucket| bucket.used);
    let from_now = |at: Option<prost_types::Timestamp>| {
        at.map_or(0, |at| at.seconds.saturating_sub(now.as_second()).max(0))
    };
    let daily = tightest(Requests, Day).or_else(|| tightest(Tokens, Day));
    let block = applying.clone().find_map(|standing| standing.block.as_ref());
    let fullest =
        buckets.clone().map(|bucket| share(bucket.used, bucket.usable)).fold(0.0, f64::max);
    let has_key = provider.key.as_ref().is_some_and(|key| key.source() != v1::KeySource::Missing);
    let listed = applying.flat_map(|standing| {
        standing.buckets.iter().map(|it| bucket(it, standing.model.is_empty()))
    });
    json!({
        "key": format!("{}/{}", provider.id, model.name),
        "provider": provider.id,
        "model": model.name,
        "tier": model.tier().word(),
        "family": model.family,
        "trains_on_free_data": provider.training().answer(),
        "usable": has_key && block.is_none_or(|block| block.until.is_some()),
        "limits": {
            "rpm": limit(Requests, Minute), "rpd": limit(Requests, Day),
            "tpm": limit(Tokens, Minute), "tpd": limit(Tokens, Day),
        },
        "minute_requests": used(Requests, Minute),
        "minute_tokens": used(Tokens, Minute),
        "day_requests": used(Requests, Day),
        "day_tokens": used(Tokens, Day),
        "day_reset": daily.map(|bucket| text(&bucket.zone).unwrap_or("rolling")),
        "resets_in_s": from_now(daily.and_then(|bucket| bucket.full_at)),
        "cooldown_s": from_now(block.and_then(|block| block.until)),
        "headroom": (1.0 - fullest).max(0.0),
        "block": block.map(|it| json!({ "cause": it.cause, "until": time(it.until), "message": it.message })),
        "buckets": listed.collect::<Value>(),
    })
}

fn bucket(bucket: &v1::Bucket, shared: bool) -> Value {
    json!({
        "unit": bucket.unit().word(),
        "window": (bucket.window() != v1::QuotaWindow::Unspecified).then(|| bucket.window().word()),
        "shared": shared,
        "limit": bucket.limit,
        "usable": bucket.usable,
        "used": bucket.used,
        "full_at": time(bucket.full_at),
        "origin": bucket.origin().word(),
    })
}

pub(crate) fn day_usage(usage: &v1::DayUsage) -> Value {
    let tally = usage.tally.unwrap_or_default();
    let cap =
        |unit| usage.shares.iter().filter(|cap| cap.unit() == unit).map(|cap| cap.limit).min();
    json!({
        "day": usage.day, "provider": usage.provider, "model": usage.model,
        "requests": tally.calls, "tokens": tally.tokens(), "rpd": cap(Requests), "tpd": cap(Tokens),
        "refused": usage.refused, "cut_short": usage.cut_short,
        "share": usage.shares.iter().map(|cap| share(cap.used, cap.limit)).reduce(f64::max),
    })
}

fn share(used: u64, limit: u64) -> f64 {
    used as f64 / limit.max(1) as f64
}

pub(crate) fn forecast(forecast: &v1::ForecastRunResponse) -> Value {
    let headline = match forecast.verdict() {
        Verdict::FitsNow => "fits now".to_owned(),
        Verdict::FitsToday => "fits today".to_owned(),
        Verdict::NeedsDays => format!("needs up to {} days", forecast.days),
        Verdict::CannotRun | Verdict::Unspecified => format!("cannot run: {}", forecast.reason),
    };
    let (typical, high) = (forecast.typical.unwrap_or_default(), forecast.high.unwrap_or_default());
    let cost = format!("About {} calls and {} tokens.", typical.calls, typical.tokens());
    json!({
        "verdict": forecast.verdict().word(),
        "headline": headline,
        "days": forecast.days,
        "reasons": text(&forecast.reason).as_slice(),
        "expected_finish": time(forecast.expected_finish),
        "estimate": {
            "calls": typical.calls, "calls_p90": high.calls,
            "tokens": typical.tokens(), "tokens_p90": high.tokens(),
            "memory_tokens": typical.memory_tokens, "basis": forecast.basis,
        },
        "lines": [format!("Forecast: {headline}"), cost],
    })
}
