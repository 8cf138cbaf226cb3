//! Notices a server that cuts an overlong prompt instead of refusing it.

/// No server's window is smaller, so a lower count has some other cause.
const SMALLEST_WINDOW: u64 = 1024;

/// The server's context window, if its count of a prompt shows that the prompt was cut.
pub(crate) fn window(estimated: u64, reported: u64) -> Option<u64> {
    // Windows are nearly always powers of two.
    let round = reported.checked_next_power_of_two()?;
    let filled_it = round - reported <= 16 && reported < estimated / 10 * 9;
    let far_short = reported < estimated / 10 * 6;
    if reported < SMALLEST_WINDOW / 2 || estimated <= SMALLEST_WINDOW || !(filled_it || far_short) {
        return None;
    }
    Some(if round < estimated { round } else { reported }.max(SMALLEST_WINDOW))
}

#[cfg(test)]
mod tests {
    use super::window;

    #[test]
    fn a_cut_prompt_gives_the_window() {
        assert_eq!(window(9000, 4096), Some(4096));
        assert_eq!(window(4800, 4090), Some(4096));
        assert_eq!(window(9000, 3300), Some(4096), "whole messages were dropped");
        assert_eq!(window(8000, 4500), Some(4500));
    }

    #[test]
    fn a_leaner_tokenizer_or_a_wrong_count_is_not_a_cut() {
        assert_eq!(window(5000, 3800), None);
        assert_eq!(window(4200, 4096), None);
        assert_eq!(window(5000, 10), None);
        assert_eq!(window(5000, u64::MAX), None);
    }
}
