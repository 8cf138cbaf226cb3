//! End-to-end tests: real binaries, a real socket and a scripted provider.
