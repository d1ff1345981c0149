//! Routes and fields beside the pathfinding crate and flat arrays, and sight beside hexx.

mod baselines;
mod fields;
mod index;
mod maps;
mod routes;
mod scene;
mod seams;
mod sight;
mod turns;

use hex_benches::Bench;
use hex_world::prelude::*;
use maps::Map;
use scene::Case;

const SIDE: u32 = 1024;

/// What a map's rows aim for.
struct Targets {
    long: f64,
    indexed: f64,
    field: f64,
    /// What the search by cells reached before there were sweeps.
    short: f64,
}

fn main() {
    let bench = &Bench::from_args("path");
    let unit = Walkable::new(|_, cell: Cell| cell.color != 0);
    let by_color =
        |min| EntryCost::new(min, |_, cell: Cell| (cell.color != 0).then_some(cell.color.into()));
    let targets = |long, indexed, field, short| Targets { long, indexed, field, short };

    let terrain = &Case::new("terrain", 32, by_color(1), || Map::terrain(SIDE));
    rows(bench, terrain, targets(35.0, 150.0, 50.0, 3.4));
    rows(
        bench,
        &Case::new("mixed", 32, by_color(2), || Map::mixed(SIDE)),
        targets(25.0, 80.0, 40.0, 0.0),
    );
    rows(bench, &Case::new("rooms", 64, unit, || Map::rooms(SIDE)), targets(25.0, 50.0, 60.0, 3.2));
    let scattered = &Case::new("scattered", 64, unit, || Map::scattered(SIDE, 30));
    rows(bench, scattered, targets(10.0, 14.0, 40.0, 3.4));

    let any_rule = StepCost::new(1, |step| by_color(1).cost(step));
    let small = &Case::new("small_map", 500, unit, || Map::scattered(64, 30));
    let general = &Case::new("terrain_any_rule", 6, any_rule, || Map::terrain(SIDE));
    routes::long(bench, small, 0.0);
    routes::short(bench, small, 0.0);
    routes::long(bench, general, 0.0);
    routes::short(bench, general, 0.0);
    routes::batch(bench, terrain);

    index::routes(bench, &Case::new("terrain_4096", 6, by_color(1), || Map::terrain(4096)), 400.0);
    index::upkeep(bench, terrain);
    index::against_hierarchy(
        bench,
        &Case::new("terrain_512", 200, by_color(1), || Map::terrain(512)),
    );
    seams::wrapping(bench, terrain);
    seams::fetching(bench, terrain);
    turns::routes(bench, terrain);
    for (radius, eyes) in [(8, 2000), (64, 60)] {
        for percent in [0, 2, 10] {
            sight::sight(bench, radius, percent, eyes);
        }
    }
}

fn rows(bench: &Bench, case: &Case<impl Movement<Cell>>, targets: Targets) {
    routes::long(bench, case, targets.long);
    routes::short(bench, case, targets.short);
    index::routes(bench, case, targets.indexed);
    fields::whole_map(bench, case, targets.field);
}
