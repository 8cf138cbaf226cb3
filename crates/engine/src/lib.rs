//! Step types, the agent loop, context fitting and tools.
