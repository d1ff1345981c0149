//! Routes, distance fields and sight for hex_world.
