//! One history, large enough to be shared among threads, gives one pinned hash everywhere.

use hex_world::VectorLevel;
use hex_world::prelude::*;

use crate::support::*;

const PINNED: u64 = 13_250_364_089_719_453_061;

fn history<R: Residency>(mut world: HexWorld<R>, backwards: bool) -> u64 {
    let mut keys: Vec<_> = square(768).chunk_keys().collect();
    if backwards {
        keys.reverse();
    }
    for key in keys {
        world.fill_region(key.region(), |at| soup(6, 60, at)).unwrap();
    }
    fast_forward_decay(&mut world, 40, 8, 0, 4).unwrap();
    step_life(&mut world, &"B2/S3456H".parse().unwrap(), 3).unwrap();
    step_simulation(&mut world, &Ripple).unwrap();
    fast_forward_decay(&mut world, 40, 8, 0, 3).unwrap();
    world.content_hash().unwrap()
}

struct Ripple;

impl Simulation for Ripple {
    type State = Cell;

    #[inline]
    fn next(&self, cell: Cell, neighbours: &[Neighbour<Cell>], context: &Context) -> Cell {
        Cell { height: neighbours[0].state.height & context.random(0) as u8, ..cell }
    }
}

#[test]
fn threads_change_nothing() {
    for threads in [1, 2, 5] {
        assert_eq!(with_threads(threads, || history(world_empty(), false)), PINNED);
    }
}

#[test]
fn vector_levels_change_nothing() {
    for level in VectorLevel::all() {
        let mut world = world_empty();
        world.set_vector_level(level);
        assert_eq!(history(world, false), PINNED, "{}", level.name());
    }
}

#[test]
fn budgets_change_nothing() {
    for pages in [1, 100, 10_000] {
        assert_eq!(history(sparse(pages), false), PINNED);
    }
}

#[test]
fn the_order_of_creation_changes_nothing() {
    assert_eq!(history(world_empty(), true), PINNED);
}

#[test]
fn random_values_are_pinned_and_edges_are_symmetric() {
    let (a, b) = (Axial::new(-1, 5), Axial::new(0, 5));
    let from = |here, there, way| {
        Context::on_plane(1, 2, here).edge_random(&Neighbour::on_plane((), there, way, false), 3)
    };
    assert_eq!(from(a, b, Direction::East), from(b, a, Direction::West));
    assert_eq!(
        (Context::on_plane(1, 2, a).random(3), from(a, b, Direction::East)),
        (15_798_026_784_262_810_646, 290_918_669_098_992_468)
    );
}
