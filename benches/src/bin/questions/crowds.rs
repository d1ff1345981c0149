//! 5,000 units on their way to 20 goals, beside the same units walking through each other.

use std::sync::Arc;

use hex_benches::{Bench, Rng, Run, timed};
use hex_world::path::Crowd;
use hex_world::prelude::*;

use crate::SIDE;
use crate::maps::Map;

const UNITS: usize = 5000;
const GOALS: usize = 20;

type Orders = [(Axial, Arc<DistanceField>)];

pub(crate) fn run(bench: &Bench) {
    if !["crowd_steps_to_arrive", "crowd_step"].iter().any(|name| bench.wants(name)) {
        return;
    }
    let world = Map::terrain(SIDE).fill(world_empty());
    let weighted =
        EntryCost::new(1, |_, cell: Cell| (cell.color != 0).then_some(cell.color.into()));
    let orders = orders(&world, &weighted);

    let longest =
        orders.iter().map(|(start, field)| field.descend(*start).count() - 1).max().unwrap();
    let steps = march(&world, &weighted, &orders).answer;
    if bench.wants("crowd_steps_to_arrive") {
        let allowed = 1.5 * longest as f64 + (UNITS / GOALS) as f64;
        bench.limit("crowd_steps_to_arrive", steps as f64, allowed, "steps");
    }
    // The whole march is timed, jams included, against as many steps as the longest route has.
    bench.compare(
        "crowd_step",
        0.1,
        (longest as u64, "step"),
        || march(&world, &weighted, &orders).answering(drop),
        || timed(|| walk_through_each_other(&orders)).answering(|steps| assert_eq!(steps, longest)),
    );
}

/// Starts and goals at random on the largest land mass, with as many units for each goal.
fn orders(world: &AlwaysResidentWorld, movement: &impl Movement<Cell>) -> Box<Orders> {
    let (mut rng, mut scratch) = (Rng(7), PathScratch::new());
    let mut cells =
        std::iter::repeat_with(|| rng.position(SIDE)).filter(|&at| world.get_cell(at).color != 0);
    let fields: Vec<_> = (cells.by_ref())
        .map(|goal| flow_field(world, &FieldRequest::new([goal]), movement, &mut scratch).unwrap())
        .filter(|field| field.cell_count() as u64 * 2 > world.cell_count())
        .map(Arc::new)
        .take(GOALS)
        .collect();
    let mut taken = std::collections::BTreeSet::new();
    let starts = cells.filter(|&at| fields[0].contains(at) && taken.insert(at));
    starts.zip(fields.iter().cloned().cycle()).take(UNITS).collect()
}

/// Steps until all have arrived and left, and answers how many steps that took.
fn march(
    world: &AlwaysResidentWorld,
    movement: &impl Movement<Cell>,
    orders: &Orders,
) -> Run<usize> {
    let mut crowd = Crowd::new(Unbounded);
    for (start, field) in orders {
        let unit = crowd.join(*start).unwrap();
        crowd.follow_field(unit, field).unwrap();
    }
    timed(|| {
        let mut steps = 0;
        while !crowd.is_empty() {
            let arrived = crowd.step(world, movement).unwrap().arrived;
            arrived.into_iter().for_each(|unit| _ = crowd.leave(unit).unwrap());
            steps += 1;
            assert!(steps < 100 * SIDE as usize, "the crowd has jammed");
        }
        steps
    })
}

fn walk_through_each_other(orders: &Orders) -> usize {
    let mut units: Vec<_> = orders.iter().map(|(start, field)| (*start, &**field)).collect();
    let mut steps = 0;
    loop {
        units.retain_mut(|(position, field)| {
            field.next(*position).map(|next| *position = next).is_some()
        });
        if units.is_empty() {
            return steps;
        }
        steps += 1;
    }
}
