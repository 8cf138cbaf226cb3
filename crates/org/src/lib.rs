//! Org, checks and config files: parsing, validation and JSON Schema.
