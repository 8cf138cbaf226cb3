# shellcheck shell=sh
# What the shell hooks share. Each sets `hooks`, the folder above this one, first.

# Starts a report in the form that `src/runners/report.rs` reads, and sets `report` to its path.
start_report() {
  number=0
  until (set -C && printf 'runner %s\nfolder %s\n' "$1" "$(pwd -P)" >"$CADRE_REPORTS/$number") 2>/dev/null; do
    [ -e "$CADRE_REPORTS/$number" ] || return 1
    number=$((number + 1))
  done
  report=$CADRE_REPORTS/$number
}

# Tests, and the runners that they start, see no trace of the hooks.
leave_environment() {
  unset CADRE_REPORTS CADRE_RUN_ALL CADRE_ONLY CADRE_ONLY_FILES CADRE_ONLY_NAMES CADRE_WORKSPACE
  PYTHONPATH=${PYTHONPATH#"$hooks/python"} && PYTHONPATH=${PYTHONPATH#:}
  NODE_OPTIONS=${NODE_OPTIONS#--require \"*cadre-preload.cjs\"} && NODE_OPTIONS=${NODE_OPTIONS# }
  [ -n "$PYTHONPATH" ] || unset PYTHONPATH
  [ -n "$NODE_OPTIONS" ] || unset NODE_OPTIONS
}

# record PRINTER COMMAND...
# Adds the command's events to the report, prints them for people, and exits as the command did.
# A pipe would wait for any process that a test leaves running.
record() {
  printer=$1
  shift
  leave_environment
  echo events >>"$report"
  "$@" >>"$report"
  status=$?
  awk -v verbose="${verbose-}" -f "$hooks/shell/json.awk" -f "$hooks/shell/$printer.awk" <"$report"
  exit "$status"
}
