//! The baselines: what a user of h3o alone would write.

use std::collections::BTreeMap;

use ahash::AHashMap;
use hex_world::globe::h3o::{CellIndex, LatLng};
use hex_world::globe::{PLANET_RADIUS_M, Viewpoint};

/// The cells around `cell`, by h3o's fast walk, and by its safe one only near a pentagon.
fn around(cell: CellIndex, cells: &mut Vec<CellIndex>) {
    cells.clear();
    cells.extend(cell.grid_disk_fast(1).skip(1).map_while(|other| other));
    if cells.len() < 6 {
        cells.clear();
        cells.extend(cell.grid_disk_safe(1).filter(|&other| other != cell));
    }
}

fn parent(cell: CellIndex) -> Option<CellIndex> {
    cell.parent(cell.resolution().pred()?)
}

/// One step of diffusion. An edge between two resolutions is found from its finer end.
pub(super) fn diffuse(amounts: &BTreeMap<CellIndex, u64>) -> BTreeMap<CellIndex, u64> {
    let (mut next, mut to_coarser) = (Vec::with_capacity(amounts.len()), Vec::new());
    let mut others = Vec::new();
    for (&cell, &amount) in amounts {
        let (mut sum, first) = (amount, to_coarser.len());
        around(cell, &mut others);
        for &other in &others {
            if let Some(theirs) = amounts.get(&other) {
                sum = sum + theirs / 16 - amount / 16;
            } else if let Some((&up, theirs)) =
                parent(other).and_then(|up| amounts.get_key_value(&up))
                && to_coarser[first..].iter().all(|&(seen, _)| seen != up)
            {
                sum = sum + theirs / 16 - amount / 16;
                to_coarser.push((up, (amount / 16).wrapping_sub(theirs / 16)));
            }
        }
        next.push((cell, sum));
    }
    let mut next: BTreeMap<_, _> = next.into_iter().collect();
    for (cell, flow) in to_coarser {
        next.entry(cell).and_modify(|amount| *amount = amount.wrapping_add(flow));
    }
    next
}

/// The leaves for a viewpoint and the edges between them, with no terrain and no state.
pub(super) struct Grid {
    leaves: Vec<CellIndex>,
    edges: Vec<[u32; 2]>,
}

impl Grid {
    pub(super) fn new(viewpoint: Viewpoint, refine_distance: f64) -> Self {
        let leaves = leaves(viewpoint, refine_distance);
        let numbers: AHashMap<_, u32> = leaves.iter().copied().zip(0..).collect();
        let (mut edges, mut others) = (Vec::with_capacity(6 * leaves.len()), Vec::new());
        for (&cell, number) in leaves.iter().zip(0..) {
            let first = edges.len();
            around(cell, &mut others);
            for &other in &others {
                if let Some(&equal) = numbers.get(&other) {
                    edges.push([number, equal]);
                } else if let Some(&coarser) = parent(other).and_then(|up| numbers.get(&up))
                    && !edges[first..].contains(&[number, coarser])
                {
                    edges.extend([[number, coarser], [coarser, number]]);
                }
            }
        }
        Self { leaves, edges }
    }

    pub(super) fn pairs(&self) -> Vec<(CellIndex, CellIndex)> {
        sorted(self.edges.iter().map(|edge| edge.map(|end| self.leaves[end as usize]).into()))
    }
}

/// Descends from the base cells.
#[expect(clippy::disallowed_methods, reason = "the baseline gets the quickest trigonometry")]
fn leaves(viewpoint: Viewpoint, refine_distance: f64) -> Vec<CellIndex> {
    let (lat, lng) = viewpoint.lat_lng();
    let below = LatLng::new(lat, lng).expect("a viewpoint is finite");
    let altitude = viewpoint.altitude_m() / PLANET_RADIUS_M;
    let is_near = |cell: CellIndex| {
        let chord = 2.0 * (below.distance_rads(cell.into()) / 2.0).sin();
        let limit = refine_distance * cell.resolution().edge_length_rads();
        chord * chord + altitude * altitude < limit * limit
    };
    let (mut leaves, mut stack): (_, Vec<_>) = (Vec::new(), CellIndex::base_cells().collect());
    while let Some(cell) = stack.pop() {
        match cell.resolution().succ().filter(|_| is_near(cell)) {
            Some(finer) => stack.extend(cell.children(finer)),
            None => leaves.push(cell),
        }
    }
    leaves
}

/// By number, which is quicker than the order of [`CellIndex`].
pub(super) fn sorted(
    pairs: impl Iterator<Item = (CellIndex, CellIndex)>,
) -> Vec<(CellIndex, CellIndex)> {
    let mut pairs: Vec<_> = pairs.collect();
    pairs.sort_unstable_by_key(|&(from, to)| (u64::from(from), u64::from(to)));
    pairs
}
