// The address is `#/section/path?query`. The query is a view's own state, which Back brings back.

export function address() {
  const [place = "", query] = location.hash.split("?", 2);
  const [section = "runs", ...path] = place.split("/").slice(1).filter(Boolean);
  return { section, path, query: new URLSearchParams(query) };
}

/** Changes the query, and adds nothing to the history. @param {Record<string, string>} values */
export function setQuery(values) {
  const query = new URLSearchParams(Object.entries(values).filter(([, value]) => value)).toString();
  const place = location.hash.split("?")[0] || "#/";
  history.replaceState(history.state, "", query ? `${place}?${query}` : place);
}

/** What tells this entry of the history from others with the same address. @returns {number} */
export function historyEntry() {
  if (!history.state) history.replaceState(Math.random(), "");
  return history.state;
}
