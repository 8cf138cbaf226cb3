// vitest loads a reporter with a loader of its own, which would make a second copy of report.cjs.
export default global[Symbol.for("cadre.vitest")];
