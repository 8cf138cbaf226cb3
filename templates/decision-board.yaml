name: decision-board
description: Decides a question. Four officers propose, criticise and vote, and the chair writes the memo.

agents:
  - id: ceo
    role: Chief executive, chairing the board
    instructions: Keep the options distinct and fair. Record the decision, the dissent and the first step.

  - &officer
    id: cfo
    role: Chief financial officer
    instructions: Weigh cost, cash and payback. Take a side in under 150 words, and mark each figure that you assume.
    max_output_tokens: 1000
    temperature: 0.5

  - <<: *officer
    id: cto
    role: Chief technology officer
    instructions: Weigh what it takes to build and to keep running. Take a side in under 150 words.

  - <<: *officer
    id: cmo
    role: Chief marketing officer
    instructions: Weigh what customers want and what rivals will do. Take a side in under 150 words.

  - <<: *officer
    id: risk
    role: Risk officer
    instructions: Find the likeliest failure and what cannot be undone. Take a side in under 150 words.

budget: {max_calls: 50, max_tokens: 200000, max_minutes: 60, max_parallel: 4}

workflow:
  id: decision
  members: [cfo, cto, cmo, risk]
  chair: ceo
  question: "{goal}"
  rounds: 1
  rule: majority
