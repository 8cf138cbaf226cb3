// Teams and projects that several tests use.

export const BUILDER = `name: builder
agents: [{id: engineer, role: Engineer, tools: [write_file, edit_file]}]
workflow: {builder: engineer, task: "{goal}", checks: [all], max_rounds: 1}
`;

export const GATE = "name: gate\nagents: [{id: clerk, role: Clerk}]\nworkflow: [{approval: May I begin?}]\n";

/** A check that fails once `bad.txt` exists. */
export const CHECKS = { ".cadre/checks.yaml": 'checks: [{name: tidy, command: [test, "!", -e, bad.txt]}]' };
