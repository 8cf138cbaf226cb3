# Enough JSON to print a runner's events for people. Results are read from the events themselves.

!in_events { in_events = $0 == "events"; next }

# The string or number that the line gives for `key`.
function field(key,    text) {
  if (!match($0, "\"" key "\": ?")) return ""
  text = substr($0, RSTART + RLENGTH)
  if (text !~ /^"/) return text + 0
  gsub(/\\\\/, "\001", text)
  gsub(/\\"/, "\002", text)
  text = substr(text, 2, index(substr(text, 2), "\"") - 1)
  gsub(/\\n/, "\n", text)
  gsub(/\\r/, "\r", text)
  gsub(/\\t/, "\t", text)
  gsub(/\\u001b/, "\033", text)
  gsub(/\\u0026/, "\\&", text)
  gsub(/\\u003c/, "<", text)
  gsub(/\\u003e/, ">", text)
  gsub(/\002/, "\"", text)
  gsub(/\001/, "\\", text)
  return text
}
