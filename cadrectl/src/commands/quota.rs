use clap::Args;
use jiff::Zoned;

use crate::api::{self, LimitOrigin, QuotaUnit, QuotaWindow};
use crate::args::Format;
use crate::cli::examples;
use crate::error::Result;
use crate::term::format::{bar, due, first_line, rough};
use crate::term::{Line, Table, bad, bold, dim, plain, row};
use crate::wire::time;
use crate::{daemon, json};

/// Show each limit, how much of it is spent, and when it comes back
#[derive(Args)]
#[command(after_help = examples(&["quota"]))]
pub(crate) struct Quota {
    #[command(flatten)]
    format: Format,
}

impl Quota {
    pub(crate) async fn run(self) -> Result {
        let book =
            daemon::connect().await?.quota().get_quota(api::GetQuotaRequest {}).await?.into_inner();
        self.format.print(
            || json::all::<_, json::Standing>(&book.standings),
            || describe(&book.standings, &Zoned::now()),
        )
    }
}

fn describe(standings: &[api::Standing], now: &Zoned) -> Vec<Line> {
    if standings.is_empty() {
        return vec![plain(super::provider::NONE_YET)];
    }
    // One table for every model's limits, so that their columns line up under the headings.
    let mut table = Table::headless();
    standings
        .iter()
        .flat_map(|standing| &standing.buckets)
        .for_each(|bucket| table.push(cells(bucket, now)));
    let mut limits = table.lines().into_iter();

    let mut lines = Vec::new();
    for standing in standings {
        lines.push(match (standing.model.as_str(), standing.buckets.is_empty()) {
            ("", true) if standing.block.is_none() => continue,
            ("", _) => row![bold(&standing.provider), dim("  all models together")],
            (model, true) => {
                row![bold(format!("{}/{model}", standing.provider)), dim("  no limits of its own")]
            }
            (model, false) => bold(format!("{}/{model}", standing.provider)),
        });
        if let Some(block) = &standing.block {
            let until = time(block.until)
                .map(|until| format!(" until {}", due(until, now)))
                .unwrap_or_default();
            lines.push(row![
                bad(format!("  ✗ {}{until}  ", block.cause)),
                dim(first_line(&block.message))
            ]);
        }
        lines.extend(limits.by_ref().take(standing.buckets.len()));
        lines.extend(standing.track_record.and_then(track_record));
    }
    lines
}

fn track_record(record: api::TrackRecord) -> Option<Line> {
    let counts = [
        ("edits landed", record.edits_landed, record.edits),
        ("work accepted", record.rounds_accepted, record.rounds),
    ];
    let known = counts.into_iter().filter(|(.., all)| *all > 0);
    let parts: Vec<_> = known.map(|(what, good, all)| format!("{what}: {good} of {all}")).collect();
    (!parts.is_empty()).then(|| dim(format!("  {}", parts.join(", "))))
}

fn cells(bucket: &api::Bucket, now: &Zoned) -> [Line; 5] {
    let what = match (bucket.unit(), bucket.window()) {
        (QuotaUnit::InFlight, _) | (_, QuotaWindow::Unspecified) => "calls at once".to_owned(),
        (unit, window) => format!("{}/{}", unit.word().replace('_', " "), window.word()),
    };
    let cap = if bucket.usable < bucket.limit {
        format!(" (cap {})", rough(bucket.limit))
    } else {
        String::new()
    };
    let origin = match bucket.origin() {
        LimitOrigin::Owner => "your config",
        LimitOrigin::Docs => "its docs",
        LimitOrigin::Reported => "user reports",
        LimitOrigin::Learned => "its replies",
        LimitOrigin::Guess | LimitOrigin::Unspecified => "a guess",
    };
    [
        plain(format!("  {what}")),
        bar(bucket.used, bucket.usable),
        row![format!("{} of {}", rough(bucket.used), rough(bucket.usable)), dim(cap)],
        dim(format!("from {origin}")),
        plain(time(bucket.full_at).map(|at| format!("back {}", due(at, now))).unwrap_or_default()),
    ]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::term::format::test_now;
    use crate::term::unstyled;

    #[test]
    fn a_limit_shows_its_reserve_its_origin_and_its_reset() {
        let day = api::Bucket {
            unit: QuotaUnit::Tokens.into(),
            window: QuotaWindow::Day.into(),
            limit: 200_000,
            usable: 180_000,
            used: 135_000,
            full_at: Some(prost_types::Timestamp {
                seconds: test_now().timestamp().as_second() + 1_800,
                nanos: 0,
            }),
            origin: LimitOrigin::Learned.into(),
            ..Default::default()
        };
        let block = api::Block {
            cause: "model gone".to_owned(),
            until: None,
            message: "\x1b[2Jno".to_owned(),
        };
        let standing = |model: &str, buckets, block| api::Standing {
            provider: "groq".into(),
            model: model.into(),
            buckets,
            block,
            track_record: None,
        };
        let track_record =
            Some(api::TrackRecord { edits: 14, edits_landed: 12, rounds: 4, rounds_accepted: 3 });
        let standings = [
            standing("", vec![], None),
            standing("old", vec![], Some(block)),
            api::Standing { track_record, ..standing("big", vec![day], None) },
        ];
        assert_eq!(
            unstyled(&describe(&standings, &test_now())),
            "\
groq/old  no limits of its own
  ✗ model gone  ␛[2Jno
groq/big
  tokens/day  ███████░░░  75%  135k of 180k (cap 200k)  from its replies  back tomorrow 00:00 (in 30m)
  edits landed: 12 of 14, work accepted: 3 of 4
"
        );
    }
}
