//! What seams and loading cost, against our own speed without them.

use hex_benches::{Bench, timed};
use hex_world::Rectangle;
use hex_world::path::RouteIndex;
use hex_world::prelude::*;

use crate::fields::our_field;
use crate::routes::our_routes;
use crate::scene::{Case, Pair, levels};

/// The land lies across the seams of a much larger map, so that the answers are the same.
pub(crate) fn wrapping(bench: &Bench, case: &Case<impl Movement<Cell>>) {
    let (Case { movement, scene, .. }, map) = (case, Rectangle::new(4096, 4096).unwrap());
    let (scratch, other) = (&mut PathScratch::new(), &mut PathScratch::new());
    let shapes = [("cylinder", map.wrapping(), (-768, 0)), ("torus", map.torus(), (-512, -512))];
    for (shape_name, shape, corner) in shapes {
        let shape = shape.unwrap();
        let moved = |at: Axial| at.checked_add(corner).unwrap();
        let placed = |at: Axial| shape.wrap(moved(at)).unwrap();
        for work in ["route", "indexed", "field"] {
            for (name, level) in levels(bench, &format!("{shape_name}_{work}")) {
                let (plain, region) = (scene.world_at(level), scene.map.region());
                let mut world = AlwaysResidentWorld::with_shape(shape);
                world.set_vector_level(level);
                region
                    .positions()
                    .for_each(|at| world.set_cell(placed(at), plain.get_cell(at)).unwrap());
                if work == "field" {
                    let ours = || our_field(&world, placed(scene.centre), movement, scratch);
                    bench.compare(&name, 0.8, (1, "field"), ours, || {
                        our_field(&plain, scene.centre, movement, other)
                    });
                    continue;
                }
                let across = Region::new(moved(region.min()), moved(region.max()));
                let index = (work == "indexed")
                    .then(|| RouteIndex::within(&world, across, movement).unwrap());
                let plain_index =
                    index.as_ref().map(|_| RouteIndex::within(&plain, region, movement).unwrap());
                let pairs: Vec<Pair> =
                    scene.far_pairs.iter().map(|&(a, b)| (placed(a), placed(b))).collect();
                let ours = || our_routes(&world, &pairs, index.as_ref(), movement, scratch);
                let theirs =
                    || our_routes(&plain, &scene.far_pairs, plain_index.as_ref(), movement, other);
                bench.compare(&name, 0.8, (pairs.len() as u64, "route"), ours, theirs);
            }
        }
    }
}

/// A quarter of the pages fit the budget, and the rest are in the spill file.
pub(crate) fn fetching(bench: &Bench, case: &Case<impl Movement<Cell>>) {
    if !bench.wants("fetch_route") && !bench.wants("fetch_field") {
        return;
    }
    let (Case { movement, scene, .. }, pairs) = (case, &case.scene.far_pairs);
    let (scratch, other) = (&mut PathScratch::new(), &mut PathScratch::new());
    let config = ResidencyConfig::with_budget(scene.world.resident_byte_size() / 4);
    let world: &mut SparseResidentWorld =
        &mut scene.map.fill(SparseResidentWorld::new(config).unwrap());

    let mut cost = |&(from, to): &Pair| {
        fetch_path(world, PathRequest::new(from, to), movement, scratch).unwrap().cost
    };
    let ours = || timed(|| pairs.iter().map(&mut cost).collect());
    let plain = || our_routes(&scene.world, pairs, None, movement, other);
    bench.compare("fetch_route", 0.0, (pairs.len() as u64, "route"), ours, plain);

    let request = FieldRequest::new([scene.centre]);
    let mut field = || fetch_distance_field(world, &request, movement, scratch).unwrap();
    let ours = || timed(|| field().iter().map(|(_, cost)| cost).sum());
    let plain = || our_field(&scene.world, scene.centre, movement, other);
    bench.compare("fetch_field", 0.0, (1, "field"), ours, plain);
}
