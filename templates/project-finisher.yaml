name: project-finisher
description: Finishes work in an existing repository. A lead plans, an engineer edits, and its checks and a reviewer decide.

agents:
  - id: lead
    role: Technical lead
    instructions: |
      Plan the fewest tasks. If the goal is to make tests pass, plan exactly one.
      Plan no task that only reads, investigates or runs tests. Say in each task which files change and what done means.
    tools: [list_files, read_file, search]
    max_turns: 4
    temperature: 0.2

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

# A ceiling, not a plan: on free keys a large job parks each day and carries on the next.
budget: {max_calls: 1500, max_tokens: 10000000, max_minutes: 1440, max_parallel: 1, max_days: 30}

workflow:
  id: finish
  manager: lead
  workers: [engineer]
  task: "{goal}"
  max_tasks: 6
  checks: [all]
  reviewer: reviewer
  review_rounds: 5
