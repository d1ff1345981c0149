//! The planet beside flat arrays with cached neighbour indexes.

mod camera;
mod flat;
mod import;
mod steps;

use hex_benches::{Bench, with_threads};
use hex_world::prelude::*;

const PLACE: (f64, f64) = (20.0, 30.0);

/// The cells of resolution 4.
const CELLS: usize = 288_122;

schema! {
    struct Heat { amount: u64 as AmountField }
    filled = |heat| heat.amount > 0;
}

impl Subdivide for Heat {
    fn subdivide(parent: Self, family: &Family, children: &mut [Self]) {
        Self::reconcile(parent, family, children);
    }

    fn aggregate(children: &[Self], _: &Family) -> Self {
        Self { amount: children.iter().map(|child| child.amount).sum() }
    }

    fn reconcile(parent: Self, family: &Family, children: &mut [Self]) {
        family.share(parent.amount, children, |child| &mut child.amount);
    }
}

fn main() {
    let bench = Bench::from_args("globe");
    steps::run(&bench);
    with_threads(1, || camera::run(&bench));
    with_threads(1, || import::run(&bench));
}

fn above(degrees_north: f64, altitude_m: f64) -> [Viewpoint; 1] {
    [Viewpoint::new(PLACE.0 + degrees_north, PLACE.1, altitude_m).expect("the place is on the map")]
}

fn settled(lod: LodSettings, viewpoints: &[Viewpoint]) -> Planet<Heat> {
    let mut planet =
        Planet::new(PlanetConfig::with_seed(7).lod(lod)).expect("the settings are valid");
    planet.settle(viewpoints).expect("the disk works");
    planet
}

fn warm(planet: &mut Planet<Heat>) {
    planet.fill(|leaf| Heat { amount: u64::from(leaf.ground.height_mm.unsigned_abs()) << 8 });
}
