//! Runs a command in a sandbox, in a container or bare.
