//! The shape in which a leaf is drawn.
//!
//! H3's children do not tile their parent, but the parent's corners are corners of children too.
//! So a leaf keeps its own corners, and towards finer leaves follows their sides in place of its
//! own. Both leaves along any border then draw the same line.

use super::{NodeId, Tree};
use crate::lattice::{self, Side};
use crate::vector::Vector;

/// A point of an outline.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Corner {
    /// On the unit sphere.
    pub(crate) direction: Vector,
    /// The leaves across the outline before and after it, which may be the same.
    pub(crate) between: [NodeId; 2],
}

/// The height of each leaf in millimetres, or `None` for the terrain's with the sea flat.
pub(crate) type Heights<'a> = Option<&'a dyn Fn(NodeId) -> i32>;

impl Tree {
    /// Replaces `corners` with the outline of a leaf, anticlockwise. Every corner can be seen from
    /// the leaf's centre.
    pub(crate) fn outline(&self, id: NodeId, corners: &mut Vec<Corner>) {
        corners.clear();
        let own = self.sides(id);
        let (mut finer, mut before) = ((id, own), id);
        self.for_each_contact(id, |contact| {
            let (start, bend) = if contact.owner == id {
                (own[contact.side].start, own[contact.side].bend)
            } else {
                if finer.0 != contact.owner {
                    finer = (contact.owner, self.sides(contact.owner));
                }
                (finer.1[contact.side].end, finer.1[contact.side].bend)
            };
            corners.push(Corner { direction: start, between: [before, contact.across] });
            corners
                .extend(bend.map(|direction| Corner { direction, between: [contact.across; 2] }));
            before = contact.across;
        });
        corners[0].between[0] = before;
    }

    /// Where the middle of a node is drawn if it is this high, in metres from the planet's centre.
    pub(crate) fn centre_position(&self, id: NodeId, height_mm: i32) -> Vector {
        Vector::from(self.node(id).centre).unit() * self.distance_m(height_mm.into())
    }

    /// Where a corner of a leaf is drawn: at the mean height of the leaves that meet there, of
    /// which the finer count for more.
    pub(crate) fn corner_position(&self, id: NodeId, corner: &Corner, heights: Heights) -> Vector {
        let [before, after] = corner.between;
        let (mut sum, mut total) = (0, 0);
        for &leaf in &[id, before, after][..if before == after { 2 } else { 3 }] {
            let weight = 1_i64 << (2 * self.kind(leaf).resolution());
            sum += weight * i64::from(self.height_mm(leaf, heights));
            total += weight;
        }
        corner.direction * self.distance_m(sum as f64 / total as f64)
    }

    /// The height at which a leaf is drawn.
    #[inline]
    pub(crate) fn height_mm(&self, id: NodeId, heights: Heights) -> i32 {
        heights.map_or_else(|| self.node(id).ground.height_mm.max(0), |height_mm| height_mm(id))
    }

    /// How far from the planet's centre a height is drawn. No pit goes through the centre.
    pub(crate) fn distance_m(&self, height_mm: f64) -> f64 {
        (self.radius_m + height_mm * 0.001).max(0.01 * self.radius_m)
    }

    /// How far from the planet's centre ground of this height is drawn. The sea is flat.
    pub(crate) fn surface_m(&self, height_mm: f64) -> f64 {
        self.distance_m(height_mm.max(0.0))
    }

    fn sides(&self, id: NodeId) -> [Side; 6] {
        let (node, ring) = (self.node(id), self.ring(id));
        let is_equal =
            |&other: &NodeId| self.kind(other).resolution() == self.kind(id).resolution();
        let side = ring.iter().position(is_equal).expect("a cell touches one of its siblings");
        lattice::sides(node.cell, node.centre, (side, self.node(ring[side]).centre))
    }
}
