# Prints the events of Rust's test harness as it would have.

# A test's own output may lack its line end.
{ at = index($0, "{ \"type\": \"") }
!at { print; next }
at > 1 { print substr($0, 1, at - 1); $0 = substr($0, at) }

{ type = field("type"); event = field("event"); name = field("name") }

type == "suite" && event == "started" { printf "\nrunning %d tests\n", field("test_count") }

type == "test" && event != "started" {
  if (verbose || event == "failed") print "test " name " ... " (event == "failed" ? "FAILED" : event)
  text = field("stdout") (event == "failed" ? field("message") : "")
  if (text != "") details = details "\n---- " name " stdout ----\n" text "\n"
}

type == "suite" && event != "started" {
  printf "%s%s\n", (event == "ok" ? "" : "\nfailures:\n"), details
  printf "test result: %s. %d passed; %d failed; %d ignored; %d filtered out\n\n",
    (event == "ok" ? "ok" : "FAILED"), field("passed"), field("failed"), field("ignored"), field("filtered_out")
  details = ""
}

END { printf "%s", details }
