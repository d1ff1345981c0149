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
    if !["crowd_steps_to_arrive", "crowd_step", "crowd_beside_arrays"]
        .iter()
        .any(|name| bench.wants(name))
    {
        return;
    }
    let map = Map::terrain(SIDE);
    let world = map.fill(world_empty());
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
    if bench.wants("crowd_beside_arrays") {
        let arrays: Vec<_> =
            orders[..GOALS].iter().map(|(_, field)| offsets(&map, field)).collect();
        bench.compare(
            "crowd_beside_arrays",
            0.0,
            (longest as u64, "step"),
            || march(&world, &weighted, &orders).answering(drop),
            || {
                timed(|| walk_arrays(&map, &orders, &arrays))
                    .answering(|steps| assert_eq!(steps, longest))
            },
        );
    }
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
    steps_until_all_stop(&mut units, |(position, field)| {
        field.next(*position).map(|next| *position = next).is_some()
    })
}

/// A field as a flat array of the offsets to the next cell, which are 0 at the goal.
fn offsets(map: &Map, field: &DistanceField) -> Vec<i16> {
    let mut offsets = vec![0; (map.side as usize + 2).pow(2)];
    for (cell, next) in field.iter().filter_map(|(cell, _)| Some((cell, field.next(cell)?))) {
        offsets[map.index(cell) as usize] = map.index(next).wrapping_sub(map.index(cell)) as i16;
    }
    offsets
}

fn walk_arrays(map: &Map, orders: &Orders, arrays: &[Vec<i16>]) -> usize {
    let starts = orders.iter().map(|(start, _)| map.index(*start));
    let mut units: Vec<_> = starts.zip(arrays.iter().map(Vec::as_slice).cycle()).collect();
    let step = |(cell, offsets): &mut (u32, &[i16])| {
        let offset = offsets[*cell as usize];
        *cell = cell.wrapping_add_signed(offset.into());
        offset != 0
    };
    steps_until_all_stop(&mut units, step)
}

fn steps_until_all_stop<Unit>(units: &mut Vec<Unit>, step: impl Fn(&mut Unit) -> bool) -> usize {
    let rounds = std::iter::repeat_with(|| {
        units.retain_mut(&step);
        units.len()
    });
    rounds.take_while(|&moved| moved > 0).count()
}
