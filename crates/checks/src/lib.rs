//! Knowledge of test tools: detecting them, reading their output and noticing weakened tests.
