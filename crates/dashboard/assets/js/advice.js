// The daemon words its advice for a terminal. This names the page's own controls instead.

/** The button for each command that acts on a run. @type {Record<string, string>} */
const BUTTONS = {
  accept: "Accept",
  apply: "Apply",
  cancel: "Cancel",
  continue: "Continue",
  discard: "Discard",
  pause: "Pause",
  resume: "Resume",
  say: "Message",
  update: "Update",
  "queue remove": "Remove",
  approve: "Approve",
  "provider add": "Add provider",
  "provider key": "Set key",
  "provider remove": "Remove",
  "provider test": "Test",
};

/** Where what a command would print is shown. @type {Record<string, string>} */
const PLACES = {
  "org list": "the Orgs page",
  "provider list": "the Providers page",
  diff: "the Diff tab",
  presets: "“Add provider”",
  queue: "the Queue page",
  quota: "the Providers page",
  review: "the Review page",
  runs: "the Runs page",
  show: "its report",
  watch: "its timeline",
};

/** Tried first, in order. @type {[RegExp, string][]} */
const PHRASES = [
  [/pass --allow-dirty to start from the last commit anyway/g, "tick “Start from the last commit”"],
  [/Pass --project/g, "Fill in “Project”"],
  [/leave out --plan/g, "untick “Show me the plan first”"],
  [/leave out --after/g, "choose nothing under “Build on”"],
  [/at the prompt or with --key-stdin, or set [\w ]+/g, "under “Key”"],
  [/use --no-test/g, "tick “Save without testing”"],
  [/with `--model NAME`/g, "under “Models”"],
  [/Add `--base-url URL`/g, "Fill in “Base URL”"],
  [/Add `--param (\w+)=VALUE`/g, "Fill in “$1”"],
  [/`cadrectl resume \S+ --allow-test-changes`/g, "“Continue”, with “Let it change tests” ticked,"],
  [/`cadrectl apply \S+` first/g, "apply that one first"],
  [/\bRun (?=`cadrectl provider key )/g, "Press "],
  [/\brun (?=`cadrectl (?:discard|provider test) )/g, "press "],
];

/** A command that the page has no control for stays as it is. @param {string} text */
export function inPageTerms(text) {
  const phrased = PHRASES.reduce((text, [pattern, words]) => text.replace(pattern, words), text);
  return phrased.replace(/`cadrectl ([a-z]+)( [a-z-]+(?=[ `]))?[^`]*`/g, (command, first, second = "") => {
    const name = ["org", "provider", "queue", "runs"].includes(first) ? first + second : first;
    if (Object.hasOwn(BUTTONS, name)) return `“${BUTTONS[name]}”`;
    return Object.hasOwn(PLACES, name) ? `${PLACES[name]}` : command;
  });
}
