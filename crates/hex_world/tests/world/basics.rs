//! Known answers, and one program under every alias.

use hex_world::prelude::*;
use hex_world::{Error, OutOfShape};

use crate::support::*;

macro_rules! same_program {
    ($($name:ident: $world:expr;)*) => {$(
        #[test]
        fn $name() -> Result<(), Error> {
            let mut world = $world;
            world.set_cell((0, 0), colored(3))?;
            assert_eq!((world.fetch_cell((1000, 1000))?, world.chunk_count()), (cell_empty(), 1));
            assert!(world.has_chunk((31, 31)) && !world.has_chunk((32, 0)));

            world.set_cell((100, 7), Cell { color: 0, height: 9, age: 0 })?;
            world.ensure_resident((0, 0))?;
            assert_eq!(world.try_get_cell((0, 0))?.color, 3);
            assert_eq!((world.fetch_cell((100, 7))?.height, world.cell_count()), (9, 1));

            world.set_cell((63, 9), colored(1))?;
            world.set_cell((64, 9), colored(1))?;
            for cells_left in [3, 3, 2, 2, 0] {
                tick_and_decay(&mut world, 3, 2, 0)?;
                assert_eq!(world.cell_count(), cells_left);
            }
            assert_eq!((world.tick(), world.chunk_count()), (5, 4));
            assert_eq!((world.drop_empty_chunks()?, world.chunk_keys()), (3, vec![ChunkKey::new(3, 0)]));
            Ok(())
        }
    )*};
}

same_program! {
    always_resident: world_empty();
    always_resident_bounded: AlwaysResidentWorld::<Bounded<1024, 1024>>::new();
    sparse_one_page: sparse(1);
    sparse_bounded: SparseResidentWorld::<Bounded<1024, 1024>>::new(ResidencyConfig::with_budget(PAGE))?;
}

#[test]
fn worlds_cross_threads_and_clones_are_independent() {
    fn shareable<T: Send + Sync>() {}
    shareable::<(AlwaysResidentWorld, SparseResidentWorld)>();

    let mut world = AlwaysResidentWorld::<Unbounded>::default();
    world.fill_region(square(64), |at| soup(1, 20, at));
    tick_and_decay(&mut world, 10, 3, 0);
    let (mut clone, before) = (world.clone(), world.content_hash());
    fast_forward_decay(&mut clone, 10, 3, 0, 9);
    assert_eq!(world.content_hash(), before);
    fast_forward_decay(&mut world, 10, 3, 0, 9);
    assert_eq!(world.content_hash(), clone.content_hash());
}

#[test]
fn outside_a_shape_reads_are_empty_and_writes_are_errors() {
    let mut world = AlwaysResidentWorld::<Bounded<32, 32>>::new();
    let position = Axial::new(-1, 5);
    assert_eq!(world.set_cell(position, colored(1)), Err(OutOfShape { position }));
    assert_eq!((world.get_cell(position), world.resolve(position)), (cell_empty(), None));
    assert_eq!(world.resolve((1, 5)), Some((ChunkKey::new(0, 0), 37)));
    assert!(world.chunk((0, 0)).is_none() && world.field_span::<ColorField>((0, 0)).is_none());
    assert_eq!((world.chunk_count(), world.resident_byte_size()), (0, PAGE));
}

#[test]
fn spans_and_chunks_show_true_ages() {
    let mut world = world_empty();
    world.set_cell((0, 1), colored(4));
    world.set_cell((0, 2), Cell { color: 0, height: 0, age: 7 });
    fast_forward_decay(&mut world, 100, 0, 0, 5);
    let chunk = world.chunk((0, 0)).unwrap();
    assert_eq!((chunk.get(1).age, chunk.page().get(1).age, chunk.page().get(2).age), (5, 5, 7));
    assert_eq!(world.field_span::<ColorField>((0, 0)).unwrap()[..3], [0, 4, 0]);
    assert_eq!(world.field_span_mut::<AgeField>((0, 0)).unwrap()[..3], [0, 5, 7]);
}

#[test]
fn a_generator_fills_exactly_the_region() {
    let (mut world, region) = (world_empty(), Region::new((-40, -1), (33, 70)));
    world.set_cell((-41, 0), colored(9));
    world.fill_from(region, &Corners).unwrap();
    for at in Region::around((0, 0), 80).positions().filter(|&at| at != Axial::new(-41, 0)) {
        assert_eq!(
            world.get_cell(at),
            if region.contains(at) { Corners::cell(at) } else { cell_empty() }
        );
    }
    assert_eq!(world.get_cell((-41, 0)), colored(9));
}
