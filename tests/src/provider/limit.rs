use jiff::SignedDuration;

use super::{Reply, Request};

/// A rule that the provider enforces for each of its models.
pub enum Limit {
    /// The prompt and the room for the reply must fit in this many tokens.
    Window(u64),
    RequestsInAnyMinute(usize),
    /// A day ends at midnight in the named zone.
    RequestsADay(usize, &'static str),
}

impl Limit {
    pub(super) fn refusal(&self, request: &Request, earlier: &[Request]) -> Option<Reply> {
        let earlier = earlier.iter().filter(|it| it.model() == request.model());
        match *self {
            Self::Window(most) => (request.tokens() + request.room() > most).then(|| {
                Reply::error(400, &format!("This model's maximum context length is {most} tokens"))
            }),
            Self::RequestsInAnyMinute(most) => {
                let recent = earlier
                    .filter(|it| request.at.duration_since(it.at) < SignedDuration::from_mins(1));
                (recent.count() >= most)
                    .then(|| Reply::error(429, "Rate limit reached: requests per minute"))
            }
            Self::RequestsADay(most, zone) => {
                let day = |request: &Request| request.at.in_tz(zone).unwrap().date();
                let today = earlier.filter(|it| day(it) == day(request));
                (today.count() >= most)
                    .then(|| Reply::error(429, "Rate limit reached: requests per day"))
            }
        }
    }
}
