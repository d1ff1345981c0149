//! Rings, spirals, ranges and lines of cells.

use crate::{Axial, Direction};

impl Axial {
    /// The cells exactly `radius` steps away, clockwise from the one to the north-west.
    pub fn ring(self, radius: u32) -> impl Iterator<Item = Self> {
        let radius = i64::from(radius);
        let sides = Direction::ALL.into_iter().flat_map(move |along| {
            let (corner_q, corner_r) = along.rotated(-2).offset().to_wide();
            let (step_q, step_r) = along.offset().to_wide();
            (0..radius).filter_map(move |i| {
                self.wide_add(corner_q * radius + step_q * i, corner_r * radius + step_r * i)
            })
        });
        (radius == 0).then_some(self).into_iter().chain(sides)
    }

    /// The cells at most `radius` steps away, [`ring`](Self::ring) by ring from the centre.
    pub fn spiral(self, radius: u32) -> impl Iterator<Item = Self> {
        (0..=radius).flat_map(move |ring| self.ring(ring))
    }

    /// The cells at most `radius` steps away, ordered by `q`, then `r`.
    #[doc(alias("disk", "hexagon"))]
    pub fn range(self, radius: u32) -> impl Iterator<Item = Self> {
        let radius = i64::from(radius);
        let (centre_q, centre_r) = self.to_wide();
        let clamped = |from: i64, to: i64| {
            let clamp = |v: i64| v.clamp(i32::MIN.into(), i32::MAX.into()) as i32;
            clamp(from)..=clamp(to)
        };
        clamped(centre_q - radius, centre_q + radius).flat_map(move |q| {
            let dq = i64::from(q) - centre_q;
            clamped(centre_r - radius - dq.min(0), centre_r + radius - dq.max(0))
                .map(move |r| Self::new(q, r))
        })
    }

    /// The cells on the straight line to `end`, both ends included, each adjacent to the last.
    ///
    /// The line is exact, the same in both directions, and unchanged by translation.
    pub fn line_to(self, end: impl Into<Self>) -> impl Iterator<Item = Self> {
        let end = end.into();
        let (dq, dr) = self.wide_offset_to(end);
        let steps = self.distance(end) as i64;
        // One cube axis moves by a whole cell on each step. Rounding a second one, halves
        // upwards, fixes the third.
        let nearest = move |total: i64, step: i64| {
            let (total, step, steps) = (i128::from(total), i128::from(step), i128::from(steps));
            (2 * total * step + steps).div_euclid(2 * steps.max(1)) as i64
        };
        (0..=steps).filter_map(move |step| {
            if dq.abs() == steps || dr.abs() == steps {
                self.wide_add(nearest(dq, step), nearest(dr, step))
            } else {
                let q = nearest(dq, step);
                self.wide_add(q, nearest(dq + dr, step) - q)
            }
        })
    }
}
