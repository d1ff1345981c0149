//! Fields over a whole map, with every cost read.

use hex_benches::{Bench, Run, timed};
use hex_world::path::CostKind;
use hex_world::prelude::*;
use pathfinding::prelude::dijkstra_all;

use crate::baselines::breadth_first;
use crate::scene::{Case, levels};

pub(crate) fn whole_map(bench: &Bench, case: &Case<impl Movement<Cell>>, target: f64) {
    let Case { name, movement, scene } = case;
    let (name, scratch) = (format!("field_{name}"), &mut PathScratch::new());
    let per_cell = || (scene.mainland.cell_count() as u64, "cell");
    for (name, level) in levels(bench, &name) {
        let (world, map) = (scene.world_at(level), &scene.map);
        let theirs = || {
            timed(|| {
                let field = dijkstra_all(&map.index(scene.centre), |&at| map.successors(at));
                field.values().map(|&(_, cost)| u64::from(cost)).sum()
            })
        };
        let ours = || our_field(&world, scene.centre, movement, scratch);
        bench.compare(&name, target, per_cell(), ours, theirs);
    }
    if movement.kind() == CostKind::Uniform && bench.wants(&format!("{name}_bfs")) {
        let (steps, queue) = (&mut Vec::new(), &mut Vec::new());
        let ours = || our_field(&scene.world, scene.centre, movement, scratch);
        let theirs = || timed(|| breadth_first(&scene.map, scene.centre, steps, queue));
        bench.compare(&format!("{name}_bfs"), 0.0, per_cell(), ours, theirs);
    }
}

/// The sum of a field's costs.
pub(crate) fn our_field<R: Residency>(
    world: &HexWorld<R>,
    source: Axial,
    movement: &impl Movement<Cell>,
    scratch: &mut PathScratch,
) -> Run<u64> {
    timed(|| {
        let field = distance_field(world, &FieldRequest::new([source]), movement, scratch).unwrap();
        field.iter().map(|(_, cost)| cost).sum()
    })
}
