//! Five-field cron in a time zone.

use croner::parser::{CronParser, Seconds, Year};
use jiff::tz::{AmbiguousOffset, TimeZone};
use jiff::{SignedDuration, Timestamp};

use crate::error::{Error, Result};

/// More than any zone's clocks change by.
const WIDEST_SHIFT: SignedDuration = SignedDuration::from_hours(3);

/// When clocks go forward, a time that is skipped fires as much later. When they go back, a time
/// that comes twice fires once, unless the hour is a wildcard.
pub(crate) struct Cron {
    pattern: croner::Cron,
    any_hour: bool,
    zone: TimeZone,
}

impl Cron {
    pub(crate) fn parse(text: &str, zone: &str) -> Result<Self> {
        let zone = TimeZone::get(zone).map_err(|_| {
            Error::Invalid(format!(
                "`{zone}` is not a time zone. Give an IANA name, such as Europe/Oslo."
            ))
        })?;
        let parser =
            CronParser::builder().seconds(Seconds::Disallowed).year(Year::Disallowed).build();
        let fields: Vec<_> = text.split_whitespace().collect();
        let pattern = match fields[..] {
            [_, _, _, _, _] => parser.parse(text).map_err(|error| error.to_string()),
            [nickname] if nickname.starts_with('@') => {
                parser.parse(text).map_err(|error| error.to_string())
            }
            _ => Err(format!("it has {} fields", fields.len())),
        };
        let pattern = pattern.map_err(|cause| {
            Error::Invalid(format!(
                "`{text}` is not a schedule: {}. Give minute, hour, day of month, month and weekday, \
                 such as \"0 2 * * *\" for 02:00 each day.",
                cause.trim_end_matches('.')
            ))
        })?;
        let any_hour = fields.get(1).map_or(fields == ["@hourly"], |hour| hour.starts_with('*'));
        Ok(Self { pattern, any_hour, zone })
    }

    /// The first firing after `time`, if there ever is one.
    pub(crate) fn next_after(&self, time: Timestamp) -> Option<Timestamp> {
        // The pattern is matched against what the zone's clocks show, written as if it were UTC.
        let shown = TimeZone::UTC.to_timestamp(self.zone.to_datetime(time)).ok()?;
        let start =
            chrono::DateTime::from_timestamp(shown.checked_sub(WIDEST_SHIFT).ok()?.as_second(), 0)?;
        let mut best: Option<Timestamp> = None;
        for matched in self.pattern.iter_after(start) {
            let shown =
                TimeZone::UTC.to_datetime(Timestamp::from_second(matched.timestamp()).ok()?);
            let readings = self.zone.to_ambiguous_timestamp(shown);
            let (earlier, later) = (readings.earlier().ok()?, readings.later().ok()?);
            if best.is_some_and(|best| best <= earlier) {
                break;
            }
            let firings = match readings.offset() {
                AmbiguousOffset::Gap { .. } => [later, later],
                AmbiguousOffset::Fold { .. } if self.any_hour => [earlier, later],
                _ => [earlier, earlier],
            };
            best = firings.into_iter().filter(|firing| *firing > time).chain(best).min();
        }
        best
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The next three firings in New York, whose clocks change on 8 March and 1 November 2026.
    fn firings(text: &str, from: &str) -> Vec<String> {
        let cron = Cron::parse(text, "America/New_York").unwrap();
        let first = cron.next_after(from.parse().unwrap());
        std::iter::successors(first, |time| cron.next_after(*time))
            .take(3)
            .map(|time| time.to_zoned(cron.zone.clone()).strftime("%a %d %H:%M %Z").to_string())
            .collect()
    }

    #[test]
    fn a_skipped_time_fires_once_that_day() {
        let expected = ["Sat 07 02:30 EST", "Sun 08 03:30 EDT", "Mon 09 02:30 EDT"];
        assert_eq!(firings("30 2 * * *", "2026-03-07T00:00-05"), expected);
        let expected = ["Sun 08 01:30 EST", "Sun 08 03:00 EDT", "Sun 08 03:30 EDT"];
        assert_eq!(firings("*/30 * * * *", "2026-03-08T01:00-05"), expected);
    }

    #[test]
    fn a_repeated_time_fires_once_unless_any_hour_will_do() {
        let expected = ["Sat 31 01:30 EDT", "Sun 01 01:30 EDT", "Mon 02 01:30 EST"];
        assert_eq!(firings("30 1 * * *", "2026-10-31T00:00-04"), expected);
        let expected = ["Sun 01 01:30 EDT", "Sun 01 01:30 EST", "Sun 01 02:30 EST"];
        assert_eq!(firings("30 * * * *", "2026-11-01T01:00-04"), expected);
    }

    #[test]
    fn either_the_day_of_the_month_or_the_weekday_may_match() {
        let expected = ["Fri 10 09:00 EDT", "Mon 13 09:00 EDT", "Fri 17 09:00 EDT"];
        assert_eq!(firings("0 9 13 * fri", "2026-04-04T00:00-04"), expected);
    }

    #[test]
    fn sunday_is_0_or_7() {
        let from = "2026-04-01T00:00-04";
        assert_eq!(firings("0 0 * * 0", from)[0], "Sun 05 00:00 EDT");
        assert_eq!(firings("0 0 * * 7", from), firings("0 0 * * 0", from));
    }

    #[test]
    fn nonsense_is_refused() {
        for text in
            ["", "* * * *", "0 0 2 * * *", "61 * * * *", "*/0 * * * *", "é * * * *", "@never"]
        {
            assert!(Cron::parse(text, "UTC").is_err(), "{text}");
        }
        assert!(Cron::parse("0 2 * * *", "Mars/Olympus").is_err());
        assert_eq!(firings("0 0 30 2 *", "2026-01-01T00:00Z"), [""; 0]);
    }
}
