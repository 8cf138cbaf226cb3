//! Keeps files and git off the async threads.

use tokio::sync::Semaphore;

/// The most threads that runs' files and git hold at once. The runtime must have more, so that the
/// store can still be read, and a run cancelled, when all of these hang.
pub const BLOCKING_THREADS: usize = 14;

/// Runs `work` off the async threads. A panic in it is the caller's, as if it had run in place.
pub(crate) async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    static THREADS: Semaphore = Semaphore::const_new(BLOCKING_THREADS);
    let thread = THREADS.acquire().await;
    let work = move || (work(), thread).0;
    match tokio::task::spawn_blocking(work).await.map_err(|error| error.try_into_panic()) {
        Ok(done) => done,
        Err(Ok(panic)) => std::panic::resume_unwind(panic),
        // The runtime is shutting down, and is about to drop the caller too.
        Err(Err(_)) => std::future::pending().await,
    }
}
