//! The durable single-file store of hex_world.
