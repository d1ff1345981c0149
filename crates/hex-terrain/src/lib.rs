//! Seeded terrain for the plane and the sphere of hex_world.
