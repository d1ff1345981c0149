//! What the stepper promises beyond the model: refusals, panics, and sleeping.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use hex_world::Rectangle;
use hex_world::prelude::*;

use crate::support::*;

struct Closure<F>(F);

impl<F: Fn(Cell, &Context) -> Cell + Sync> Simulation for Closure<F> {
    type State = Cell;

    fn next(&self, cell: Cell, _: &[Neighbour<Cell>], context: &Context) -> Cell {
        self.0(cell, context)
    }
}

#[test]
fn filling_empty_space_needs_an_edge_or_chosen_chunks() {
    let (rain, mut world) =
        (Closure(|cell, _: &Context| Cell { height: 1, ..cell }), world_empty());
    assert!(matches!(step_simulation(&mut world, &rain), Err(StepError::FillsEmptySpace)));
    assert_eq!((world.tick(), world.chunk_count()), (0, 0));
    step_chunks(&mut world, &rain, [(5, 5)]).unwrap();
    assert_eq!((world.get_cell((31, 0)).height, world.chunk_count()), (1, 1));
}

#[test]
fn a_rule_sees_every_cell_of_a_map_and_no_other() {
    let map = Rectangle::new(84, 54).unwrap().wrapping().unwrap();
    let mut world = AlwaysResidentWorld::with_shape(map);
    let paint = Closure(|_, context: &Context| {
        assert!(map.contains(context.position.unwrap()));
        colored(1)
    });
    step_simulation(&mut world, &paint).unwrap();
    assert_eq!(world.cell_count(), 84 * 54);
}

#[test]
fn a_vast_empty_map_is_refused_but_can_be_stepped_in_parts() {
    let mut world = AlwaysResidentWorld::with_shape(Rectangle::new(1 << 20, 1 << 20).unwrap());
    assert!(matches!(step_simulation(&mut world, &Stir), Err(StepError::TooMuchEmptySpace)));
    step_chunks(&mut world, &Stir, [(5, 5)]).unwrap();
    step_life(&mut world, &"B2/S34H".parse().unwrap(), 1).unwrap();
    assert_eq!(world.tick(), 2);
}

#[test]
fn a_rule_that_panics_changes_nothing() {
    let mut world = sparse(1);
    world.fill_region(square(640), |_| colored(1)).unwrap();
    let before = world.content_hash().unwrap();
    let fragile = Closure(|_, context: &Context| {
        assert_ne!(context.position, Some(Axial::new(639, 639)));
        cell_empty()
    });
    assert!(catch_unwind(AssertUnwindSafe(|| step_simulation(&mut world, &fragile))).is_err());
    assert_eq!((world.content_hash().unwrap(), world.cell_count()), (before, 640 * 640));
}

/// Wears heights down to a floor, and counts the cells that it is asked about.
#[derive(Clone)]
struct Erode {
    floor: u8,
    asked: Arc<AtomicUsize>,
}

impl PartialEq for Erode {
    fn eq(&self, other: &Self) -> bool {
        self.floor == other.floor
    }
}

impl Simulation for Erode {
    type State = Cell;

    fn next(&self, cell: Cell, _: &[Neighbour<Cell>], _: &Context) -> Cell {
        self.asked.fetch_add(1, Ordering::Relaxed);
        Cell { height: cell.height - u8::from(cell.height > self.floor), ..cell }
    }

    fn steady(&self) -> Option<Steady> {
        Some(Steady::of(self))
    }
}

/// A settled sparse world of 64 chunks, and a way to count the rows of 32 cells that work steps.
fn settled() -> (SparseResidentWorld, Reads, impl Fn(u8) -> Erode, impl Fn() -> usize) {
    let ((mut world, reads), asked) = (counted(2), Arc::new(AtomicUsize::new(0)));
    world.fill_region(square(256), |_| Cell { color: 1, height: 5, age: 0 }).unwrap();
    let counter = asked.clone();
    let erode = move |floor| Erode { floor, asked: asked.clone() };
    (world, reads, erode, move || counter.swap(0, Ordering::Relaxed) / 32)
}

#[test]
fn settled_regions_sleep_until_an_edit_other_parameters_or_decay() {
    let (mut world, reads, erode, rows) = settled();
    let rows_stepped = |world: &mut SparseResidentWorld, floor| {
        step_simulation(world, &erode(floor)).unwrap();
        rows()
    };
    assert!(rows_stepped(&mut world, 5) > 64 * 32);
    reads.take();
    assert_eq!((rows_stepped(&mut world, 5), reads.take()), (0, 0));

    world.set_cell((100, 100), Cell { color: 1, height: 6, age: 0 }).unwrap();
    assert_eq!([(); 3].map(|()| rows_stepped(&mut world, 5)), [3, 3, 0]);
    assert!(rows_stepped(&mut world, 6) > 64 * 32);
    tick_and_decay(&mut world, 100, 0, 0).unwrap();
    assert!(rows_stepped(&mut world, 6) > 64 * 32);
}

#[test]
fn a_step_reads_each_page_on_disk_little_more_than_once() {
    let ((mut world, reads), chunks) = (counted(2), 6 * 56);
    let tall = Region::new((0, 0), (6 * 32 - 1, 56 * 32 - 1));
    world.fill_region(tall, |_| colored(1)).unwrap();
    let grow = Closure(|cell: Cell, _: &Context| Cell { height: cell.color, ..cell });
    reads.take();
    let report = with_threads(1, || step_simulation(&mut world, &grow)).unwrap();
    assert_eq!(report.changed, tall.cell_count());
    assert!((chunks..chunks * 5 / 4).contains(&reads.take()));
}

#[test]
fn rows_in_the_middle_of_a_chunk_need_only_the_pages_at_their_ends() {
    let (mut world, reads, erode, _) = settled();
    step_simulation(&mut world, &erode(5)).unwrap();
    world.set_cell((110, 110), Cell { color: 1, height: 6, age: 0 }).unwrap();
    reads.take();
    assert_eq!(step_simulation(&mut world, &erode(5)).unwrap().changed, 1);
    assert_eq!(reads.take(), 2);
}

#[test]
fn a_step_copies_its_steady_rule_once() {
    struct Copied(AtomicUsize);
    impl Simulation for Copied {
        type State = Cell;

        fn next(&self, cell: Cell, _: &[Neighbour<Cell>], _: &Context) -> Cell {
            cell
        }

        fn steady(&self) -> Option<Steady> {
            self.0.fetch_add(1, Ordering::Relaxed);
            Some(Steady::of(&()))
        }
    }
    let (mut world, rule) = (world_empty(), Copied(AtomicUsize::new(0)));
    world.set_cell((0, 0), colored(1));
    step_simulation(&mut world, &rule).unwrap();
    assert_eq!(rule.0.into_inner(), 1);
}

#[test]
fn each_of_the_latest_sixteen_rules_keeps_its_own_sleep() {
    let (mut world, _, erode, rows) = settled();
    let mut round = |floors: std::ops::Range<u8>| {
        floors
            .for_each(|floor| assert!(step_simulation(&mut world, &erode(floor)).unwrap().settled));
        rows()
    };
    assert!(round(10..26) > 16 * 64 * 32);
    assert_eq!(round(10..26), 0);
    assert!(round(26..27) > 64 * 32);
    assert_eq!(round(11..27), 0);
    assert!(round(10..11) > 64 * 32);
}

#[test]
fn chosen_chunks_sleep_and_only_newcomers_and_their_borders_wake() {
    let (mut world, _, erode, rows) = settled();
    let mut step = |count| {
        step_chunks(&mut world, &erode(5), (0..count).map(|q| ChunkKey::new(q, 0))).unwrap();
        rows()
    };
    assert_eq!([3, 3, 4, 4, 3].map(&mut step), [96, 0, 33, 0, 1]);
}

#[test]
fn events_in_empty_space_do_not_depend_on_which_chunks_exist() {
    let everywhere = Closure(|cell, context: &Context| {
        context.count(2, 1);
        cell
    });
    let mut world = world_empty();
    world.ensure_chunk((100, 100));
    world.set_cell((0, 0), colored(1));
    assert_eq!(step_simulation(&mut world, &everywhere).unwrap().events[2], 7);
}

#[test]
fn settled_life_stays_on_disk() {
    let ((mut world, reads), rule) = (counted(1), "B/S0123456H".parse::<LifeRule>().unwrap());
    world.fill_region(square(128), |at| soup(1, 1, at)).unwrap();
    step_life(&mut world, &rule, 2).unwrap();
    reads.take();
    step_life(&mut world, &rule, 100).unwrap();
    assert_eq!((reads.take(), world.tick()), (0, 102));
}

schema! {
    struct Heat { heat: f32 as HeatField }
    filled = |cell| cell.heat != 0.0;
}

#[test]
fn an_empty_float_sum_leaves_empty_space_empty_and_free() {
    struct Gather;
    impl Simulation for Gather {
        type State = Heat;
        fn next(&self, _: Heat, neighbours: &[Neighbour<Heat>], _: &Context) -> Heat {
            let warm = neighbours.iter().map(|other| other.state.heat).filter(|&heat| heat > 0.0);
            Heat { heat: warm.sum::<f32>() / 6.0 }
        }
    }
    let mut endless = AlwaysResidentWorld::<Unbounded, Heat>::new();
    endless.set_cell((9, 9), Heat { heat: 6.0 });
    step_simulation(&mut endless, &Gather).unwrap();
    assert_eq!((endless.cell_count(), endless.chunk_count()), (6, 1));
    assert_eq!(endless.get_cell((9, 9)).heat.to_bits(), 0);

    let mut map = AlwaysResidentWorld::with_shape(hex_world::Rectangle::new(300, 300).unwrap());
    step_simulation(&mut map, &Gather).unwrap();
    assert_eq!(map.chunk_count(), 0);
}

#[test]
fn the_trail_of_a_walking_cell_is_not_stepped() {
    use std::sync::atomic::{AtomicU64, Ordering};

    struct Walk(AtomicU64);
    impl Simulation for Walk {
        type State = Cell;
        fn next(&self, _: Cell, neighbours: &[Neighbour<Cell>], _: &Context) -> Cell {
            self.0.fetch_add(1, Ordering::Relaxed);
            neighbours[Direction::West.index()].state
        }
    }
    let (mut world, walk) = (world_empty(), Walk(AtomicU64::new(0)));
    world.set_cell((0, 5), colored(1));
    (0..1000).for_each(|_| _ = step_simulation(&mut world, &walk).unwrap());
    assert_eq!((positions(&world), world.chunk_count()), (vec![Axial::new(1000, 5)], 32));
    assert!(walk.0.into_inner() < 1000 * 4 * 1024);
}

#[test]
fn empty_space_stays_empty_whichever_chunks_exist() {
    /// Fills an empty cell now and then, and spreads east.
    struct Rare;
    impl Simulation for Rare {
        type State = Cell;
        fn next(&self, cell: Cell, neighbours: &[Neighbour<Cell>], context: &Context) -> Cell {
            let is_born = context.random(0).is_multiple_of(20_000);
            if is_born || neighbours[Direction::West.index()].state.color > 0 {
                colored(1)
            } else {
                cell
            }
        }
    }
    let [mut bare, mut paved] = [world_empty(), world_empty()];
    paved.fill_region(square(128), |at| Cell { height: u8::from(at.slot() == 99), ..cell_empty() });
    let marks: Vec<_> = square(128).positions().filter(|at| at.slot() == 99).collect();
    marks.iter().for_each(|&at| _ = bare.set_cell(at, paved.get_cell(at)));
    paved.fill_region(Region::new((0, -200), (127, -1)), |_| cell_empty());
    for world in [&mut bare, &mut paved] {
        world.set_cell((0, 20), colored(1));
        (0..120).for_each(|_| _ = step_simulation(world, &Rare).unwrap());
    }
    assert_eq!(bare.content_hash(), paved.content_hash());
    assert!(
        positions(&bare)
            .iter()
            .all(|at| at.r.abs_diff(20) < 4 || marks.iter().any(|it| it.r.abs_diff(at.r) < 4))
    );
}
