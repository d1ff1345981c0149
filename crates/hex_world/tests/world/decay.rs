//! What decay costs, and that it is the rule it claims to be.

use std::panic::{AssertUnwindSafe, catch_unwind};

use hex_world::prelude::*;
use hex_world::{Rectangle, VectorLevel};

use crate::against_model::{Op, Pair, compare};
use crate::support::*;

#[test]
fn seventy_thousand_single_steps_equal_one_jump() {
    let mut stepped = world_empty();
    stepped.fill_region(Region::around((0, 0), 12), |at| soup(3, 65536, at));
    let mut jumped = stepped.clone();
    for step in 1..=70_000 {
        tick_and_decay(&mut stepped, 65_520, 5, 0);
        if step % 10_000 == 0 {
            fast_forward_decay(&mut jumped, 65_520, 5, 0, 10_000);
            assert_eq!(stepped.content_hash(), jumped.content_hash());
        }
    }
    assert!(stepped.filled_cells().all(|Ok((_, cell))| cell.age == 65535));
    assert!(stepped.stats().decay_visits < 1000);
}

#[test]
fn immortal_cells_cost_nothing_and_decay_goes_on_after_any_jump() {
    let mut world = world_empty();
    world.fill_region(square(64), |_| colored(1));
    for _ in 0..3 {
        fast_forward_decay(&mut world, 70_000, 0, 0, u64::MAX);
    }
    assert_eq!((world.stats().decay_visits, world.cell_count(), world.tick()), (4, 4096, u64::MAX));
    world.set_cell((0, 0), colored(1));
    fast_forward_decay(&mut world, 70_000, 0, 0, 7);
    assert_eq!((world.get_cell((0, 0)).age, world.get_cell((0, 1)).age), (7, 65535));
}

#[test]
fn a_step_visits_only_what_is_due() {
    let mut world = world_empty();
    world.fill_region(square(320), |_| colored(1));
    tick_and_decay(&mut world, 1000, 0, 0);
    world.set_cell((40, 40), Cell { color: 1, height: 0, age: 990 });
    let before = world.stats().decay_visits;
    (0..100).for_each(|_| tick_and_decay(&mut world, 1000, 0, 0).unwrap());
    assert_eq!((world.stats().decay_visits - before, world.cell_count()), (2, 320 * 320 - 1));
}

#[test]
fn a_chunk_on_disk_is_read_only_when_due_and_once_a_step() {
    let (mut world, reads) = counted(2);
    world.fill_region(square(256), |at| soup(4, 9000, at)).unwrap();
    tick_and_decay(&mut world, 9000, 500, 0).unwrap();
    assert_eq!(reads.take(), 62);
    let mut total = 0;
    for _ in 0..200 {
        let visits = world.stats().decay_visits;
        tick_and_decay(&mut world, 9000, 500, 0).unwrap();
        let read = reads.take();
        assert!(read as u64 <= world.stats().decay_visits - visits);
        total += read;
    }
    assert!((1..50).contains(&total), "{total} reads");
}

struct DecayAsRule([i32; 3]);

impl Simulation for DecayAsRule {
    type State = Cell;

    fn next(&self, cell: Cell, neighbours: &[Neighbour<Cell>], _: &Context) -> Cell {
        let Self([base, lease, window]) = self;
        let filled = neighbours.iter().filter(|other| other.state.color != 0).count() as i32;
        let age = cell.age.saturating_add(1);
        match cell.color {
            0 => cell,
            _ if i32::from(age) >= base + lease * filled + window => cell_empty(),
            _ => Cell { age, ..cell },
        }
    }
}

#[test]
fn decay_written_as_a_rule_is_the_same_and_interleaves() {
    let (mut built_in, mut mixed) = (world_empty(), sparse(3));
    built_in.fill_region(Region::around((0, 0), 50), |at| soup(5, 30, at));
    mixed.fill_region(Region::around((0, 0), 50), |at| soup(5, 30, at)).unwrap();
    for step in 0..24 {
        tick_and_decay(&mut built_in, 15, 6, 1);
        match step % 5 < 2 {
            true => _ = step_simulation(&mut mixed, &DecayAsRule([15, 6, 1])).unwrap(),
            false => tick_and_decay(&mut mixed, 15, 6, 1).unwrap(),
        }
        assert_eq!(Ok(mixed.content_hash().unwrap()), built_in.content_hash());
    }
    assert!(built_in.cell_count() > 0);
}

/// Chunks in which many cells die just after they were written take a way of their own.
#[test]
fn dying_and_rewriting_in_every_step_equals_the_model() {
    fn check<R: Residency>(world: HexWorld<R>, level: VectorLevel) {
        let mut pair = Pair::new(world, vec![Axial::ORIGIN]);
        pair.world.set_vector_level(level);
        let cells: Vec<_> =
            square(66).positions().filter(|&at| pair.model.shape.contains(at)).collect();
        for turn in 0..9 {
            let due = cells.iter().filter(|&&at| turn == 0 || noise(turn, at).is_multiple_of(5));
            let mut written: Vec<_> = due.map(|&at| (at, soup(turn, 8, at))).collect();
            written.sort_by_key(|(at, _)| at.chunk_key());
            written.iter().for_each(|&(at, cell)| pair.model.set(at, cell));
            pair.world.set_cells(written).unwrap();
            let before = (turn % 4 == 3).then(|| (pair.world.checkpoint(), pair.model.clone()));
            pair.apply(&Op::Decay(1 + turn % 3, Some([2, 1, 0])));
            compare(&pair.world, &pair.model);
            if let Some((checkpoint, model)) = before {
                pair.world.restore(&checkpoint).unwrap();
                pair.model = model;
                compare(&pair.world, &pair.model);
            }
        }
    }
    VectorLevel::all().for_each(|level| check(world_empty(), level));
    [1, 4].into_iter().for_each(|pages| check(sparse(pages), VectorLevel::best()));
    let torus = Rectangle::new(40, 36).and_then(Rectangle::torus).unwrap();
    check(AlwaysResidentWorld::with_shape(torus), VectorLevel::best());
}

#[test]
fn a_panic_among_the_cells_to_write_leaves_the_count_right() {
    let mut world = world_empty();
    let cells = (0..9).map(|r| ((0, r), colored(1))).inspect(|((_, r), _)| assert!(*r < 5));
    assert!(catch_unwind(AssertUnwindSafe(|| world.set_cells(cells))).is_err());
    assert_eq!((world.cell_count(), world.filled_cells().count()), (5, 5));
}
