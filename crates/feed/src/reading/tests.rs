use super::*;

const NOON: Option<prost_types::Timestamp> =
    Some(prost_types::Timestamp { seconds: 43_200, nanos: 0 });

fn shown(status: RunStatus, state: AgentState, minutes_later: i64) -> Member {
    let wait = |reason: v1::WaitReason| {
        Some(v1::Wait { reason: reason.into(), until: NOON, ..Default::default() })
    };
    let run = v1::Run {
        status: status.into(),
        wait: wait(v1::WaitReason::DailyQuota),
        ..Default::default()
    };
    let agent = v1::AgentActivity {
        state: state.into(),
        wait: wait(v1::WaitReason::MinuteQuota),
        approval_kind: ApprovalKind::Question.into(),
        changed_at: NOON,
        ..Default::default()
    };
    member(&run, &agent, time(NOON).unwrap().0 + SignedDuration::from_mins(minutes_later))
}

#[test]
fn only_a_wait_for_a_person_is_waiting() {
    let parked = |reason: &str| State::Idle {
        parked_for: Some(reason.to_owned()),
        parked_until: time(NOON),
    };
    let asking = State::Waiting { waiting_for: WaitingFor::Question, approval: String::new() };
    assert_eq!(shown(RunStatus::Parked, AgentState::Idle, 0).state, parked("daily_quota"));
    assert_eq!(shown(RunStatus::Running, AgentState::Held, 0).state, parked("minute_quota"));
    assert_eq!(shown(RunStatus::Parked, AgentState::Asking, 0).state, asking);
    assert_eq!(shown(RunStatus::Waiting, AgentState::Idle, 0).state, idle(None));
}

#[test]
fn a_busy_member_is_marked_after_ten_quiet_minutes() {
    let marked = |state, minutes| shown(RunStatus::Running, state, minutes).no_activity_since;
    assert_eq!(marked(AgentState::Calling, 9), None);
    assert_eq!(marked(AgentState::Calling, 10), time(NOON));
    assert_eq!(marked(AgentState::Idle, 10), None);
}
