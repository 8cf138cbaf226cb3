//! The tasks that the workflow gives to models. The words are in `prompts/`.

cadre_agent::templates! {
    AFTER_MERGE = "after-merge",
    CRITIQUE = "critique",
    FINISH = "finish",
    FOLLOW_UP = "follow-up",
    FOLLOW_UP_LEFT = "follow-up-left",
    INTERRUPTED_TURN = "interrupted-turn",
    MANAGER_REPORT = "manager-report",
    MEMO = "memo",
    OPTIONS = "options",
    PLAN = "plan",
    PLAN_GATE = "plan-gate",
    PROPOSE = "propose",
    RESOLVE = "resolve",
    RETROSPECTIVE = "retrospective",
    REVIEW = "review",
    REWORK = "rework",
    TASK = "task",
    TIE_BREAK = "tie-break",
    UNDONE = "undone",
    VOTE = "vote",
}
