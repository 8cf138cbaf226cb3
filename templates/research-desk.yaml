name: research-desk
description: Writes a brief from what models already know. Three analysts, an editor, a fact-checker and your approval.

agents:
  - &analyst
    id: surveyor
    role: Analyst who maps a subject
    instructions: You cannot browse. Give at most eight points, mark each as sure or unsure, and invent no source or figure.
    max_output_tokens: 1000

  - <<: *analyst
    id: advocate
    role: Analyst who makes the strongest case

  - <<: *analyst
    id: sceptic
    role: Analyst who looks for what is wrong
    diverse_from: advocate

  - id: editor
    role: Editor
    instructions: Lead with the answer. Keep the analysts' doubts and disagreements, and add no claim of your own.
    tools: [read_file, write_file, edit_file]
    max_turns: 5
    max_output_tokens: 2000

  - id: checker
    role: Fact-checker
    instructions: |
      Reject a claim that is false, contradicts the notes, or is stated more surely than they allow.
      Quote the claim and give the fix. Never reject for style.
    tools: [read_file]
    diverse_from: editor
    max_turns: 3
    max_output_tokens: 1000
    temperature: 0

budget: {max_calls: 60, max_tokens: 300000, max_minutes: 60, max_parallel: 3}

workflow:
  - id: notes
    type: parallel
    steps:
      - title: Background
        agent: surveyor
        task: "Give the main facts and terms behind this: {goal}"
      - title: The case for
        agent: advocate
        task: "Give the best-supported answer, and the evidence for it: {goal}"
      - title: The case against
        agent: sceptic
        task: "Give the objections, the risks and what is unknown: {goal}"

  - id: brief
    builder: editor
    task: |
      Write BRIEF.md, in at most 500 words, on: {goal}
      Use only these notes:
      {out.notes}
    reviewers: [checker]
    max_rounds: 3

  - approval: Read BRIEF.md. Do you accept it?
