//! Several systems in one tick, and steps that spread into scenery.

use hex_world::prelude::*;
use hex_world::{BoxError, CHUNK_CELLS, Generator};

use crate::support::*;

/// Writes random bits to the height, or to the age.
struct Roll(bool);

impl Simulation for Roll {
    type State = Cell;

    fn next(&self, cell: Cell, _: &[Neighbour<Cell>], context: &Context) -> Cell {
        let bits = context.random(0) as u8 * cell.color;
        if self.0 { Cell { height: bits, ..cell } } else { Cell { age: bits.into(), ..cell } }
    }
}

#[test]
fn systems_get_different_random_values_and_the_first_gets_a_lone_rules() {
    let mut world = world_empty();
    world.fill_region(square(32), |_| colored(1));
    let mut lone = world.clone();
    Systems::new().with(Roll(true)).with(Roll(false)).step(&mut world).unwrap();
    step_simulation(&mut lone, &Roll(true)).unwrap();
    assert_eq!(world.field_span::<HeightField>((0, 0)), lone.field_span::<HeightField>((0, 0)));
    let cells = square(32).positions().map(|at| world.get_cell(at));
    assert!(cells.filter(|cell| cell.age == cell.height.into()).count() < 20);
}

#[test]
fn decay_is_a_system_at_its_own_rate() {
    let mut world = world_empty();
    world.set_cell((0, 0), colored(1));
    let systems = Systems::new().with_decay_every(3, 2, 0, 0);
    let deaths = [(); 5].map(|()| systems.step(&mut world).unwrap()[0].map(|it| it.changed));
    assert_eq!((deaths, world.tick()), ([Some(0), None, None, Some(1), None], 5));
}

/// Forest everywhere, but it cannot be made from some row of chunks on.
struct Forest {
    fails_from: i32,
}

impl Generator<Cell> for Forest {
    fn generate(&self, key: ChunkKey, page: &mut Page<Cell>) -> Result<(), BoxError> {
        (0..CHUNK_CELLS).for_each(|slot| page.set(slot, colored(1)));
        if key.q() < self.fails_from { Ok(()) } else { Err("off the chart".into()) }
    }

    fn identity(&self) -> String {
        "forest".to_owned()
    }
}

/// A fire that runs east.
#[derive(Clone, PartialEq)]
struct Fuse;

impl Simulation for Fuse {
    type State = Cell;

    fn next(&self, cell: Cell, neighbours: &[Neighbour<Cell>], _: &Context) -> Cell {
        Cell { color: cell.color.max(neighbours[Direction::West.index()].state.color), ..cell }
    }

    fn steady(&self) -> Option<Steady> {
        Some(Steady::of(self))
    }
}

fn burning_forest(fails_from: i32, spark: (i32, i32)) -> SparseResidentWorld {
    let config = ResidencyConfig::with_budget(3 * PAGE).generator(Forest { fails_from });
    let mut world = SparseResidentWorld::new(config).unwrap();
    world.set_cell(spark, colored(2)).unwrap();
    world
}

#[test]
fn a_fire_burns_on_into_scenery_and_only_its_chunks_are_stored() {
    let spreading = StepOptions::new().spreading_into_scenery();
    let near = spreading.clone().around([Focus::new((0, 5), 40)]);
    for (options, burnt, chunks) in
        [(StepOptions::new(), 31, 1), (near, 63, 2), (spreading, 100, 4)]
    {
        let mut world = burning_forest(i32::MAX, (0, 5));
        let mut step = || step_simulation_with(&mut world, &Fuse, &options).unwrap().changed;
        assert_eq!(((0..100).map(|_| step()).sum::<u64>(), world.chunk_count()), (burnt, chunks));
    }
}

#[test]
fn a_tick_in_which_a_later_system_fails_is_undone() {
    // The first system makes chunk (1, 0) exist, so the second has to read chunk (3, 0).
    let mut world = burning_forest(3, (31, 5));
    let before = world.content_hash().unwrap();
    let options = StepOptions::new().spreading_into_scenery();
    let outcome = Systems::new().with(Fuse).with(Fuse).step_with(&mut world, &options);
    assert!(matches!(outcome, Err(StepError::Store(StoreError::Generator { .. }))));
    assert_eq!((world.content_hash().unwrap(), world.chunk_count()), (before, 1));
}
