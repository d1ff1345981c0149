//! The H3 planet of hex_world and its levels of detail.
