//! The one door to every model: fair queueing, the durable quota book, retries and fallback.
