//! Following a camera.

use std::collections::BTreeMap;

use hex_benches::{Bench, Run, timed};
use hex_world::globe::PLANET_RADIUS_M;
use hex_world::prelude::*;
use hex_world::terrain::SpherePoint;

use crate::{CELLS, Heat, PLACE, above, settled, warm};

const ALTITUDE_M: f64 = 2.0;

/// It gives about 288,000 leaves.
const REFINE_DISTANCE: f64 = 50.0;

/// Ten times the 0.58 of an update that looks at every family of leaves.
const TARGET: f64 = 5.8;

pub(super) fn run(bench: &Bench) {
    updates(bench, "update/10 cm", TARGET, 0.1);
    updates(bench, "update/1 m", 0.0, 1.0);
    descent(bench);
}

/// There and back, `stride_m` at a time. With no hysteresis the leaves depend only on the
/// viewpoint, so the baseline must find the same transitions.
fn updates(bench: &Bench, name: &str, target: f64, stride_m: f64) {
    const MOVES: u32 = 128;
    if !bench.wants(name) {
        return;
    }
    let lod = LodSettings {
        refine_distance: REFINE_DISTANCE,
        hysteresis: 1.0,
        max_leaves: 2 * CELLS,
        max_transitions: 1000,
        ..LodSettings::default()
    };
    let north = |nth: u32| (f64::from(nth) * stride_m / PLANET_RADIUS_M).to_degrees();
    let track = (1..=MOVES).chain((0..MOVES).rev());
    let track: Vec<_> = track.map(|nth| above(north(nth), ALTITUDE_M)).collect();
    let mut planet = settled(lod, &above(0.0, ALTITUDE_M));
    warm(&mut planet);
    let mut scan = Scan::along(&mut planet, &track);
    let in_order = |run: Run<Vec<Vec<CellIndex>>>| {
        run.answering(|updates| {
            updates
                .into_iter()
                .map(|cells| cells.into_iter().collect())
                .collect::<Vec<std::collections::BTreeSet<_>>>()
        })
    };
    let mut ours = |viewpoints: &[Viewpoint; 1]| {
        let made = planet.update(viewpoints).expect("the disk works");
        made.iter().map(|transition| transition.parent()).collect()
    };
    bench.compare(
        name,
        target,
        (track.len() as u64, "update"),
        || in_order(timed(|| track.iter().map(&mut ours).collect())),
        || in_order(timed(|| track.iter().map(|&[viewpoint]| scan.update(viewpoint)).collect())),
    );
}

/// The baseline: a pass over flat arrays of cached centres. It only finds the transitions, where
/// the planet also makes them, with their terrain, states and adjacency.
#[derive(Default)]
struct Scan {
    cells: Vec<CellIndex>,
    /// The centre of each, and the square of the distance within which it is refined.
    discs: Vec<[f64; 4]>,
    is_refined: Vec<bool>,
}

impl Scan {
    /// Every cell that exists anywhere on the track, which ends where it starts.
    fn along(planet: &mut Planet<Heat>, track: &[[Viewpoint; 1]]) -> Self {
        let mut centres = BTreeMap::new();
        // A cell has the centre of its middle child.
        let mut note = |leaf: Leaf<Heat>| {
            let mut cell = Some(leaf.cell);
            while let Some(at) = cell.filter(|&at| centres.insert(at, leaf.centre).is_none()) {
                let parent = at.resolution().pred().and_then(|coarser| at.parent(coarser));
                cell = parent.filter(|up| up.center_child(at.resolution()) == Some(at));
            }
        };
        planet.leaves().for_each(&mut note);
        for viewpoints in track {
            let made = planet.settle(viewpoints).expect("the disk works");
            made.iter()
                .flat_map(|made| made.children())
                .flat_map(|at| planet.leaf(at))
                .for_each(&mut note);
        }
        let mut scan = Self::default();
        for (cell, centre) in
            centres.into_iter().filter(|(cell, _)| cell.resolution().succ().is_some())
        {
            let ([x, y, z], limit) =
                (centre.to_unit(), REFINE_DISTANCE * cell.resolution().edge_length_rads());
            scan.cells.push(cell);
            scan.discs.push([x, y, z, limit * limit]);
            scan.is_refined.push(planet.leaf_holding(cell).is_none());
        }
        scan
    }

    fn update(&mut self, viewpoint: Viewpoint) -> Vec<CellIndex> {
        let (lat, lng) = viewpoint.lat_lng();
        let [(sin_lat, cos_lat), (sin, cos)] =
            [lat, lng].map(|angle| libm::sincos(angle.to_radians()));
        let [a, b, c] = SpherePoint::from_unit([cos_lat * cos, cos_lat * sin, sin_lat]).to_unit();
        let (up, mut changed) = (viewpoint.altitude_m() / PLANET_RADIUS_M, Vec::new());
        for (i, (&[x, y, z, limit], is_refined)) in
            self.discs.iter().zip(&mut self.is_refined).enumerate()
        {
            let is_near =
                (x - a) * (x - a) + (y - b) * (y - b) + (z - c) * (z - c) + up * up < limit;
            if is_near != *is_refined {
                *is_refined = is_near;
                changed.push(self.cells[i]);
            }
        }
        changed
    }
}

/// From orbit to the ground, a frame at a time. The worst frame counts.
fn descent(bench: &Bench) {
    if !bench.wants("descent/leaves") && !bench.wants("descent/memory") {
        return;
    }
    let mut altitude_m = 20_000_000.0;
    let mut planet = settled(LodSettings::default(), &above(0.0, altitude_m));
    let (mut most_leaves, mut most_bytes) = (0, 0);
    while altitude_m > 1.0 || !planet.is_settled() {
        altitude_m = (altitude_m * 0.97_f64).max(1.0);
        planet.update(&above(0.0, altitude_m)).expect("the disk works");
        let stats = planet.stats();
        most_leaves = most_leaves.max(planet.leaf_count());
        most_bytes = most_bytes.max(stats.grid_byte_size + stats.kept_byte_size);
    }
    assert_eq!(planet.leaf_at(PLACE.0, PLACE.1).expect("it is on the map").resolution(), 15);
    bench.limit("descent/leaves", most_leaves as f64, 200_000.0, "leaves");
    bench.limit("descent/memory", most_bytes as f64 / most_leaves as f64, 128.0, "bytes a leaf");
}
