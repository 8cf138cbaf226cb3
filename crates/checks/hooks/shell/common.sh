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
  unset CADRE_GO_ON_IN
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
  # See `src/runners/later_steps.rs`.
  case $(pwd -P)/ in "${CADRE_GO_ON_IN:-nowhere}"/*) may_go_on=true ;; *) may_go_on=false ;; esac
  leave_environment
  echo events >>"$report"
  "$@" >>"$report"
  status=$?
  awk -v verbose="${verbose-}" -f "$hooks/shell/json.awk" -f "$hooks/shell/$printer.awk" <"$report"
  if $may_go_on; then
    grep -Eq '"Action":"fail",.*"Test":|"type": "test",.*"event": "failed"' "$report" && status=0
    [ "$status" != 0 ] || echo '[cadre: end of tests]' >&2
  fi
  exit "$status"
}
