//! The durable store: tables, versioned records and group commit.
