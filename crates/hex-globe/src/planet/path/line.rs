//! The leaves on the great circle between two centres.
//!
//! Three leaves meet at each corner, so joining the centres of touching leaves covers the sphere
//! with triangles. A line runs through a strip of those. Wherever it passes between two centres, it
//! is in the nearer leaf.
//!
//! ```text
//!        left ------ next
//!        /  \        /
//!   from-----\------/------> to
//!        \    \    /
//!         `--- right
//! ```
//!
//! The sums are in integers, and a line is always walked from the same one of its ends. So it is
//! exact, and the same both ways.

use crate::tree::{NodeId, Tree};
use crate::vector::Vector;

/// A great circle from the centre of one leaf to that of another.
pub(super) struct Line<'t> {
    tree: &'t Tree,
    /// The line's two ends, the one with the lower H3 index first.
    pub(super) ends: [NodeId; 2],
    /// At right angles to the circle, pointing to the left of the way.
    axis: [i64; 3],
}

impl<'t> Line<'t> {
    pub(super) fn new(tree: &'t Tree, mut ends: [NodeId; 2]) -> Self {
        ends.sort_unstable_by_key(|&id| tree.site(id).cell);
        let towards = |other| {
            let [[a, b, c], [x, y, z]] = [ends[0], other].map(|id| steps(tree, id));
            [b * z - c * y, c * x - a * z, a * y - b * x]
        };
        // Between opposite points every way is as short.
        let axis = Some(towards(ends[1])).filter(|&axis| axis != [0; 3]);
        Self { tree, ends, axis: axis.unwrap_or_else(|| towards(tree.neighbours(ends[0])[0])) }
    }

    /// The unit vectors to the first end, and along the line there.
    pub(super) fn frame(&self) -> [Vector; 2] {
        let up = Vector::from(self.tree.site(self.ends[0]).centre).unit();
        [up, Vector(self.axis.map(|part| part as f64)).cross(up).unit()]
    }

    /// Whether `is_clear` holds for each leaf between the ends. It stops at the first that fails.
    pub(super) fn all(&self, mut is_clear: impl FnMut(NodeId) -> bool) -> bool {
        let [from, to] = self.ends;
        let around = self.tree.neighbours(from);
        if from == to || around.contains(&to) {
            return true;
        }
        let pairs = around.iter().zip(around.iter().cycle().skip(1));
        let mut pairs = pairs.map(|(&right, &left)| (self.aside(right), self.aside(left)));
        let (mut right, mut left) = (pairs.find(|(right, left)| right.1 < 0 && left.1 >= 0))
            .expect("a leaf's neighbours surround it");
        let mut last = from;
        loop {
            let nearer = if self.weighed(left) <= self.weighed(right) { left.0 } else { right.0 };
            if std::mem::replace(&mut last, nearer) != nearer && !is_clear(nearer) {
                return false;
            }
            let around = self.tree.neighbours(left.0);
            let place = around.iter().position(|&id| id == right.0).expect("touching is mutual");
            let next = self.aside(*around.get(place + 1).unwrap_or(&around[0]));
            if next.0 == to {
                return true;
            }
            assert!(next.0 != from, "a great circle meets its far end before it comes round");
            if next.1 >= 0 { left = next } else { right = next }
        }
    }

    /// A leaf, and a measure of how far to the left of the line its centre is.
    #[inline]
    fn aside(&self, id: NodeId) -> (NodeId, i128) {
        let parts = self.axis.into_iter().zip(steps(self.tree, id));
        (id, parts.map(|(a, b)| i128::from(a) * i128::from(b)).sum())
    }

    /// The distance of a centre from the line, in widths of its leaf. Each resolution is about 8/3
    /// times as fine as the one before, and touching leaves differ by at most one.
    #[inline]
    fn weighed(&self, (id, aside): (NodeId, i128)) -> u128 {
        const SCALES: [u128; 16] = {
            let (mut scales, mut resolution) = ([27; 16], 1);
            while resolution < 16 {
                scales[resolution] = scales[resolution - 1] * 8 / 3;
                resolution += 1;
            }
            scales
        };
        aside.unsigned_abs() * SCALES[usize::from(self.tree.kind(id).resolution())]
    }
}

#[inline]
fn steps(tree: &Tree, id: NodeId) -> [i64; 3] {
    tree.site(id).centre.steps().map(i64::from)
}
