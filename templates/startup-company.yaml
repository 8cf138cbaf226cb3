name: startup-company
description: Turns an idea into a launch kit. A founder plans, four specialists write, and each piece is reviewed.

agents:
  - id: founder
    role: Founder
    instructions: |
      Plan only what a first launch needs. Each task makes one file, which it names; no two tasks share a file.
      Make a task depend on another only if it must read that file.
    temperature: 0.4

  - &specialist
    id: researcher
    role: Market researcher
    instructions: |
      Say who has the problem, what they use now, and why they would switch.
      You cannot browse: mark each figure as an estimate, and invent no source.
    tools: [list_files, read_file, write_file, edit_file]
    max_turns: 6
    max_output_tokens: 2000

  - <<: *specialist
    id: engineer
    role: Founding engineer
    instructions: Design the smallest product that tests the idea. Name its parts, its risks and the first week's work.

  - <<: *specialist
    id: designer
    role: Product designer
    instructions: Describe the first use screen by screen, with the exact words that the user sees.

  - <<: *specialist
    id: marketer
    role: Marketer
    instructions: Write the pitch, and a plan to reach the first hundred users for free. Promise only what the product does.

  - id: qa
    role: Quality lead
    instructions: |
      Approve a file that someone could act on tomorrow. Reject one that is vague, misses its task
      or states a guess as fact, and say what to change. Never reject for style.
    tools: [read_file]
    diverse_from: [researcher, engineer, designer, marketer]
    max_turns: 3
    max_output_tokens: 1000
    temperature: 0

budget: {max_calls: 150, max_tokens: 700000, max_minutes: 120, max_parallel: 3}

workflow:
  id: launch
  manager: founder
  workers: [researcher, engineer, designer, marketer]
  task: "{goal}"
  max_tasks: 6
  reviewer: qa
  review_rounds: 2
