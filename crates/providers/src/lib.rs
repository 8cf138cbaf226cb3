//! Model providers: presets, dialects, HTTP, error classes and keys.
