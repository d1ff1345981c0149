//! Rings, spirals, ranges and lines of cells.

use crate::{Axial, Direction};

impl Axial {
    /// The cells exactly `radius` steps away, clockwise from the one to the north-west.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::*;
    /// let moat: Vec<_> = Axial::ORIGIN.ring(2).collect();
    /// assert_eq!((moat.len(), moat[0]), (12, Axial::new(0, -2)));
    /// assert!(moat.iter().all(|at| at.distance(Axial::ORIGIN) == 2));
    /// ```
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
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::*;
    /// // The nearest free cell.
    /// let taken = [Axial::new(0, 0), Axial::new(0, -1)];
    /// assert_eq!(Axial::ORIGIN.spiral(5).find(|at| !taken.contains(at)), Some(Axial::new(1, -1)));
    /// ```
    pub fn spiral(self, radius: u32) -> impl Iterator<Item = Self> {
        (0..=radius).flat_map(move |ring| self.ring(ring))
    }

    /// The cells at most `radius` steps away, ordered by `q`, then `r`.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::*;
    /// let blast = Axial::new(10, 10);
    /// assert_eq!([0, 1, 2].map(|radius| blast.range(radius).count()), [1, 7, 19]);
    /// ```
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
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::*;
    /// let shot: Vec<_> = Axial::ORIGIN.line_to((3, -1)).collect();
    /// assert_eq!(shot, [(0, 0), (1, 0), (2, -1), (3, -1)].map(Axial::from));
    /// ```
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
