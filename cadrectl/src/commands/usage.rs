use clap::Args;

use crate::args::Format;
use crate::cli::examples;
use crate::error::Result;
use crate::term::format::{bar, count, plural, rough};
use crate::term::{Line, Table, bold, dim, plain, row};
use crate::{api, daemon, json};

/// Show what was spent, by day and model
#[derive(Args)]
#[command(after_help = examples(&["usage --days 30"]))]
pub(crate) struct Usage {
    /// How many UTC days to show, today included
    #[arg(short, long, value_name = "N", default_value_t = 7, value_parser = clap::value_parser!(u32).range(1..))]
    days: u32,
    #[command(flatten)]
    format: Format,
}

impl Usage {
    pub(crate) async fn run(self) -> Result {
        let request = api::GetUsageRequest { days: self.days };
        let usage = daemon::connect().await?.quota().get_usage(request).await?.into_inner().usage;
        let nothing =
            || vec![plain(format!("No calls in the last {}.", plural(self.days.into(), "day")))];
        self.format.print(
            || json::all::<_, json::DayUsage>(&usage),
            || if usage.is_empty() { nothing() } else { table(&usage) },
        )
    }
}

fn table(usage: &[api::DayUsage]) -> Vec<Line> {
    let mut table =
        Table::new(["day (utc)", "model", ">requests", ">tokens", "share of the daily cap"]);
    let (mut calls, mut tokens) = (0_u64, 0_u64);
    for day in usage.chunk_by(|a, b| a.day == b.day) {
        for (index, used) in day.iter().enumerate() {
            let tally = used.tally.unwrap_or_default();
            (calls, tokens) =
                (calls.saturating_add(tally.calls), tokens.saturating_add(tally.tokens()));
            let mut shares = used.shares.iter().map(share);
            table.push([
                plain(if index == 0 { &used.day } else { "" }),
                plain(format!("{}/{}", used.provider, used.model)),
                plain(count(tally.calls)),
                plain(count(tally.tokens())),
                shares.next().unwrap_or_else(|| dim("no daily cap")),
            ]);
            shares
                .for_each(|share| table.push(["".into(), "".into(), "".into(), "".into(), share]));
        }
    }
    table.push([bold("Total"), "".into(), bold(count(calls)), bold(count(tokens)), "".into()]);
    table.lines().into_iter().chain(remarks(usage)).collect()
}

fn remarks(usage: &[api::DayUsage]) -> impl Iterator<Item = Line> {
    let refused = usage.iter().map(|used| used.refused).sum();
    let cut_short = usage.iter().map(|used| used.cut_short).sum();
    [(refused, "Refused, and so left out"), (cut_short, "Cut short, and so estimated")]
        .into_iter()
        .filter(|(calls, _)| *calls > 0)
        .map(|(calls, what)| dim(format!("{what}: {}", plural(calls, "request"))))
}

fn share(share: &api::CapShare) -> Line {
    let whose = if share.shared { "the account's " } else { "" };
    let unit = share.unit().word().replace('_', " ");
    row![bar(share.used, share.limit), dim(format!(" of {whose}{} {unit}", rough(share.limit)))]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::term::unstyled;

    #[test]
    fn each_cap_gets_a_bar_and_the_days_add_up() {
        let cap = |unit: api::QuotaUnit, used, limit, shared| api::CapShare {
            unit: unit.into(),
            used,
            limit,
            shared,
        };
        let used = |model: &str, shares| api::DayUsage {
            day: "2026-03-06".to_owned(),
            provider: "groq".to_owned(),
            model: model.to_owned(),
            tally: Some(api::Tally {
                calls: 25,
                prompt_tokens: 90_000,
                completion_tokens: 10_000,
                memory_tokens: 0,
            }),
            shares,
            refused: 1,
            cut_short: 0,
        };
        let caps = vec![
            cap(api::QuotaUnit::Tokens, 100_000, 200_000, false),
            cap(api::QuotaUnit::Requests, 25, 1_000, true),
        ];
        assert_eq!(
            unstyled(&table(&[used("big", caps), used("small", vec![])])),
            "\
DAY (UTC)   MODEL       REQUESTS   TOKENS  SHARE OF THE DAILY CAP
2026-03-06  groq/big          25  100,000  █████░░░░░  50% of 200k tokens
                                           █░░░░░░░░░   2% of the account's 1k requests
            groq/small        25  100,000  no daily cap
Total                         50  200,000
Refused, and so left out: 2 requests
"
        );
    }
}
