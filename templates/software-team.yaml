name: software-team
description: Builds a small Python program from nothing, with a spec, tests, an independent review and a README.

agents:
  - id: product
    role: Product manager
    instructions: Specify the smallest program that meets the goal. Make every requirement testable. Write no code.
    tools: [write_file]
    max_turns: 3

  - id: engineer
    role: Python engineer
    instructions: |
      Use only the standard library. Keep the logic in small functions that tests can call.
      Write each file whole once, then fix it with edits. Run the checks, and stop when they pass.
    tools: [list_files, read_file, write_file, edit_file, run_check, bash]
    sandbox_only: true
    max_turns: 16
    max_output_tokens: 3000
    temperature: 0.2

  - id: reviewer
    role: Code reviewer
    instructions: |
      Judge the code against the spec. Reject a bug, a missing requirement or a test that proves nothing.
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

checks:
  - name: compile
    description: The program and its tests are valid Python.
    command: ["{python}", -m, py_compile, app.py, test_app.py]
  - name: tests
    description: The unit tests pass.
    command: ["{python}", -m, unittest, discover, -p, "test_*.py"]

budget: {max_calls: 150, max_tokens: 900000, max_minutes: 120}

workflow:
  - id: spec
    title: Specify
    agent: product
    task: |
      Write SPEC.md for: {goal}
      In at most 250 words, give the inputs, the outputs, what happens on bad input, and three examples.
      Then reply with the same text.

  - id: build
    title: Build and review
    builder: engineer
    task: |
      Build this: {goal}
      Write app.py, and write test_app.py with unittest tests for each requirement of this spec:
      {out.spec}
    checks: [compile, tests]
    reviewers: [reviewer]
    max_rounds: 4

  - id: document
    title: Document
    agent: writer
    task: Write README.md for the program. Say what it does, how to run it, with one example, and how to test it.
