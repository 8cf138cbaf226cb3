//! Rate-limit buckets, reset clocks, choice of model and forecasts.
