//! The benchmark. Run it with `tests/benchmark`; docs/benchmarks.md gives its method.

#![allow(clippy::unwrap_used, clippy::expect_used, reason = "a benchmark fails by panicking")]

#[cfg(target_os = "linux")]
mod parts;

fn main() {
    #[cfg(target_os = "linux")]
    parts::run();
    #[cfg(not(target_os = "linux"))]
    {
        eprintln!("The benchmark reads /proc, so it runs only on Linux.");
        std::process::exit(1);
    }
}
