//! Making terrain meet itself across the seams of a map that wraps.
//!
//! The noise west of the first column runs smoothly into that column. So over a band of the last
//! columns, a cell's own noise fades into the noise that lies one map's width to its west. A torus
//! does the same with its last rows.

use hex_core::{Axial, Rectangle};

use crate::relief::Relief;

/// The seams of a map that wraps, and how wide a band before each is blended.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Seams {
    pub(crate) map: Rectangle,
    /// Columns, then rows.
    axes: [Option<Axis>; 2],
}

#[derive(Clone, Copy, Debug)]
struct Axis {
    length: i64,
    band: i64,
}

impl Seams {
    /// `None` if the map does not wrap. A band is as wide as a continent, or half the map.
    pub(crate) fn new(map: Rectangle, scale: u32) -> Option<Self> {
        let axis = |length: u32| Axis { length: length.into(), band: scale.min(length / 2).into() };
        let axes = [Some(axis(map.width())), map.is_torus().then(|| axis(map.height()))];
        map.wraps().then_some(Self { map, axes })
    }

    /// Whether a cell has just its own noise, being neither in a band nor past a seam.
    #[inline]
    pub(crate) fn leaves_alone(&self, position: Axial) -> bool {
        let offset = <[i64; 2]>::from(self.map.layout().to_offset(position));
        (self.axes.iter().zip(offset))
            .all(|(axis, at)| axis.is_none_or(|axis| (0..axis.length - axis.band).contains(&at)))
    }

    /// The relief at a cell, blended from that of the endless plane at up to four places.
    pub(crate) fn blend(&self, position: Axial, mut plain: impl FnMut(Axial) -> Relief) -> Relief {
        let (column, row) = self.map.layout().to_offset(position);
        let mut sum = Relief::default();
        for (column, across) in shares(self.axes[0], column) {
            for (row, down) in shares(self.axes[1], row) {
                // Only a position at the very end of the coordinate range has no such source.
                let source = self.map.layout().to_axial(column, row).unwrap_or(position);
                sum = sum.plus_share(plain(source), across * down);
            }
        }
        sum
    }
}

/// The one or two columns, or rows, whose noise makes up that at `at`, each with its weight.
fn shares(axis: Option<Axis>, at: i64) -> impl Iterator<Item = (i64, f64)> {
    let (at, before, fade) = axis.map_or((at, at, 0.0), |Axis { length, band }| {
        let at = at.rem_euclid(length);
        let t = (at - (length - band) + 1).max(0) as f64 / (band + 1) as f64;
        (at, at - length, t * t * (3.0 - 2.0 * t))
    });
    // An average of unrelated noise is flatter than either part, unless the weights' squares sum to 1.
    let norm = (fade * fade + (1.0 - fade) * (1.0 - fade)).sqrt();
    [(at, (1.0 - fade) / norm), (before, fade / norm)]
        .into_iter()
        .filter(|&(_, weight)| weight > 0.0)
}
