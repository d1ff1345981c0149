//! A window on hex_world planes and planets.
