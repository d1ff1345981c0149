//! Bevy plugins for hex_world.
