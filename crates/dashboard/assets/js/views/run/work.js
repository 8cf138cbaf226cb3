const MAY_CHANGE_FILES = ["agent.tool", "run.commit", "plan.created", "task.finished", "run.finished"];

/**
 * An `update` for a tab that is costly to load, and depends only on the run's files.
 * @param {() => Promise<void>} load @returns {ReturnType<RunTab>["update"]}
 */
export function whenWorkChanges(load) {
  let loadedAt = -1;
  return async (_, events) => {
    const latest = events.findLast(({ kind }) => MAY_CHANGE_FILES.includes(kind))?.seq ?? 0;
    if (latest !== loadedAt) await load();
    loadedAt = latest;
  };
}
