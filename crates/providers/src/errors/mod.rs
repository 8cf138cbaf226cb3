#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Cause { MinuteLimit, DayLimit, TooLarge, Overloaded, BadKey, NoCredit, ModelGone, Rejected }
