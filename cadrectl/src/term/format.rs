//! Numbers, times, bars and paths as people read them.

use std::path::Path;

use jiff::{Timestamp, Zoned};

use super::{Line, bad, caution, dim, good, row};

/// `12,345`.
pub(crate) fn count(number: u64) -> String {
    let digits = number.to_string();
    let mut grouped = String::new();
    for (index, digit) in digits.chars().enumerate() {
        if index > 0 && (digits.len() - index).is_multiple_of(3) {
            grouped.push(',');
        }
        grouped.push(digit);
    }
    grouped
}

/// `950`, `12k`, `1.2M`.
pub(crate) fn rough(number: u64) -> String {
    let (value, unit) = match number {
        0..1_000 => return number.to_string(),
        1_000..999_500 => (number as f64 / 1e3, "k"),
        _ => (number as f64 / 1e6, "M"),
    };
    let digits = if value < 10.0 { format!("{value:.1}") } else { format!("{value:.0}") };
    format!("{}{unit}", digits.trim_end_matches(".0"))
}

/// `1 call`, `2 calls`.
pub(crate) fn plural(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", count(number), if number == 1 { "" } else { "s" })
}

/// The two largest units: `45s`, `3m 20s`, `2d 4h`.
pub(crate) fn span(seconds: u64) -> String {
    let (large, large_unit, small, small_unit) = match seconds {
        0..60 => return format!("{seconds}s"),
        60..3_600 => (seconds / 60, 'm', seconds % 60, 's'),
        3_600..86_400 => (seconds / 3_600, 'h', seconds / 60 % 60, 'm'),
        _ => (seconds / 86_400, 'd', seconds / 3_600 % 24, 'h'),
    };
    if small == 0 {
        format!("{large}{large_unit}")
    } else {
        format!("{large}{large_unit} {small}{small_unit}")
    }
}

pub(crate) fn millis(ms: u64) -> String {
    if ms < 10_000 { format!("{:.1}s", ms as f64 / 1e3) } else { span(ms / 1_000) }
}

/// The time from `start` to `end`, or `0s` if that is negative.
pub(crate) fn between(start: Timestamp, end: Timestamp) -> String {
    span(u64::try_from(end.duration_since(start).as_secs()).unwrap_or(0))
}

/// A local time, with as much of the date as it takes: `14:05`, `tomorrow 08:00`, `3 Jan 08:00`.
pub(crate) fn moment(at: Timestamp, now: &Zoned) -> String {
    let local = at.to_zoned(now.time_zone().clone());
    let pattern = match (local.date() - now.date()).get_days() {
        0 => "%H:%M",
        1 => "tomorrow %H:%M",
        -1 => "yesterday %H:%M",
        -180..=180 => "%-d %b %H:%M",
        _ => "%-d %b %Y %H:%M",
    };
    local.strftime(pattern).to_string()
}

/// `tomorrow 08:00 (in 9h 12m)`, or `now`.
pub(crate) fn due(at: Timestamp, now: &Zoned) -> String {
    if at <= now.timestamp() {
        return "now".to_owned();
    }
    format!("{} (in {})", moment(at, now), between(now.timestamp(), at))
}

/// How much of `limit` is used, as ten cells and a percentage.
pub(crate) fn bar(used: u64, limit: u64) -> Line {
    let percent = (u128::from(used) * 100)
        .checked_div(u128::from(limit))
        .map_or(100, |share| share.min(100) as usize);
    let cells = if used > 0 { (percent / 10).max(1) } else { percent / 10 };
    let colour = match percent {
        0..70 => good,
        70..90 => caution,
        _ => bad,
    };
    row![colour("█".repeat(cells)), dim("░".repeat(10 - cells)), format!(" {percent:>3}%")]
}

/// One word of a command to paste into a shell.
pub(crate) fn shell_word(word: impl AsRef<Path>) -> String {
    let word = word.as_ref().to_string_lossy();
    if cfg!(windows) {
        return if word.contains(' ') { format!("\"{word}\"") } else { word.into_owned() };
    }
    shlex::try_quote(&word).map_or_else(|_| word.to_string(), String::from)
}

/// The first line that says anything.
pub(crate) fn first_line(text: &str) -> &str {
    text.lines().map(str::trim).find(|line| !line.is_empty()).unwrap_or_default()
}

/// Half an hour before midnight, five hours behind UTC.
#[cfg(test)]
pub(crate) fn test_now() -> Zoned {
    "2026-03-06T23:30:00-05:00[-05:00]".parse().unwrap()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers() {
        assert_eq!([0, 999, 1_000, 1_234_567].map(count), ["0", "999", "1,000", "1,234,567"]);
        assert_eq!(
            [950, 8_000, 8_450, 64_900, 999_900].map(rough),
            ["950", "8k", "8.4k", "65k", "1M"]
        );
        assert_eq!(
            [59, 60, 200, 3_660, 187_200].map(span),
            ["59s", "1m", "3m 20s", "1h 1m", "2d 4h"]
        );
    }

    #[test]
    fn days_are_local_days() {
        let due = |at: &str| due(at.parse().unwrap(), &test_now());
        assert_eq!(due("2026-03-07T04:45:00Z"), "23:45 (in 15m)");
        assert_eq!(due("2026-03-07T05:00:00Z"), "tomorrow 00:00 (in 30m)");
        assert_eq!(due("2026-03-09T05:30:00Z"), "9 Mar 00:30 (in 2d 1h)");
        assert_eq!(due("2026-03-01T00:00:00Z"), "now");
    }

    #[test]
    fn bars_show_any_use_and_never_overflow() {
        assert_eq!(bar(0, 100).to_string(), "░░░░░░░░░░   0%");
        assert_eq!(bar(1, 1_000).to_string(), "█░░░░░░░░░   0%");
        assert_eq!(bar(u64::MAX, 3).to_string(), "██████████ 100%");
        assert_eq!(bar(0, 0).to_string(), "██████████ 100%");
    }
}
