name: solo
description: The cheapest way to fix a bug. One engineer, the repository's checks and one reviewer.

agents:
  - id: engineer
    role: Software engineer
    instructions: |
      Fix the cause, in the project's style. If no test fails because of the bug, first add one that does.
      Stop when the work is done and the checks pass.
    tools: [list_files, read_file, search, edit_file, write_file, run_check, bash]
    sandbox_only: true
    max_turns: 30
    max_output_tokens: 2000
    temperature: 0.2

  - id: reviewer
    role: Code reviewer
    instructions: |
      Judge the diff against the task. Reject a bug, a missing part, a weakened test,
      or code that only fits the tests' inputs. Name the file and the fix. Never reject for style.
    tools: [read_file, search]
    diverse_from: engineer
    max_turns: 4
    max_output_tokens: 1000
    temperature: 0

# A ceiling, not a plan: on free keys a hard bug may take days, and most take a few calls.
budget: {max_calls: 400, max_tokens: 3000000, max_minutes: 480, max_parallel: 1, max_days: 14}

workflow:
  id: fix
  builder: engineer
  task: "{goal}"
  checks: [all]
  reviewers: [reviewer]
  max_rounds: 8
