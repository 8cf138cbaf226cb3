name: software-team
description: Builds a small program in any language from nothing, with a spec, tests, an independent review and a README.

agents:
  - id: product
    role: Product manager
    instructions: Specify the smallest program that meets the goal. Make every requirement testable. Write no code.
    tools: [write_file]
    max_turns: 3

  - id: engineer
    role: Software engineer
    instructions: |
      Use the language that the goal names, or else Python. Nothing can be installed, so use only its
      standard library and its own test runner: unittest, node:test, cargo test or go test.
      Lay the project out as that language does, with its manifest (a package.json needs a test script). Keep the logic in small functions that tests can call.
      Write each file whole once, then fix it with edits. Stop when the tests pass.
    tools: [list_files, read_file, write_file, edit_file, run_check, bash]
    sandbox_only: true
    max_turns: 16
    max_output_tokens: 3000
    temperature: 0.2

  - id: reviewer
    role: Code reviewer
    instructions: |
      Judge the code against the spec. Reject a bug, a missing requirement, a lack of tests or a test that proves nothing.
      Name the file and the fix. Never reject for style.
    tools: [read_file]
    diverse_from: engineer
    max_turns: 4
    max_output_tokens: 1000
    temperature: 0

  - id: writer
    role: Technical writer
    instructions: Read the code first, and describe only what it does.
    tier: fast
    tools: [list_files, read_file, write_file]
    max_turns: 5

budget: {max_calls: 150, max_tokens: 900000, max_minutes: 120}

workflow:
  - id: spec
    title: Write the specification
    agent: product
    task: |
      Write SPEC.md for: {goal}
      In at most 250 words, give the language, the inputs, the outputs, what happens on bad input, and three examples.
      Then reply with the same text.

  - id: build
    title: Build the program and its tests
    builder: engineer
    task: |
      Build this: {goal}
      Write the program, and tests for each requirement of this spec:
      {out.spec}
    checks: [all]
    reviewers: [reviewer]
    max_rounds: 4

  - id: document
    title: Write the README
    agent: writer
    task: Write README.md for the program. Say what it does, how to run it, with one example, and how to test it.
