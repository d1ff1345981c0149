//! What a step of a crowd tells its caller.

use hex_core::Axial;

use super::UnitId;

/// What happened in one [`step`](crate::Crowd::step) of a crowd.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct CrowdStep {
    /// The units that moved, all at the same moment. One may enter the cell that another leaves.
    pub moves: Vec<UnitMove>,
    /// The units that reached their goals and are now idle, in the order of their ids.
    pub arrived: Vec<UnitId>,
    /// The units that need a new field or route, in the order of their ids: the rule forbids their
    /// next step, or their field does not cover them. Waiting for other units does not count.
    pub blocked: Vec<UnitId>,
}

/// One unit's move to a neighbouring cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct UnitMove {
    /// Who moved.
    pub unit: UnitId,
    /// The cell left.
    pub from: Axial,
    /// The cell entered. Across a seam it is on the far side of the map.
    pub to: Axial,
}
