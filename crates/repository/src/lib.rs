//! Git for runs: worktrees, commits, merges and diffs.
