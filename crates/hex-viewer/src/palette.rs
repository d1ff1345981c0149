//! The colouring that both scenes share.

use hex_world::Axial;
use hex_world::sim::Context;

/// Turquoise at the shore, and halfway to dark blue at a depth of 1.
pub(crate) fn sea(depth: f32) -> [u8; 3] {
    let (shore, deep, part) = ([88.0, 178.0, 200.0], [24.0, 68.0, 132.0], depth / (depth + 1.0));
    [0, 1, 2].map(|i| (shore[i] + (deep[i] - shore[i]) * part) as u8)
}

/// A number from -1 to 1 that looks random from one cell's number to the next.
pub(crate) fn grain(id: u64) -> f32 {
    f32::from(Context::on_plane(id, 0, Axial::ORIGIN).random(0) as i16) / 32768.0
}

pub(crate) fn shaded(color: [u8; 3], shade: f32) -> [u8; 3] {
    color.map(|level| (f32::from(level) * shade) as u8)
}
