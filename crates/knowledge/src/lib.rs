//! Memory between runs.
