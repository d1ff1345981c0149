//! File formats and pictures for hex_world.
