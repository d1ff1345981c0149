//! What `info` and `verify` say of stored worlds.
