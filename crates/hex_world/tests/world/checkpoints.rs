//! What checkpoints, forks, commits and the hash cost, counted in pages.

use hex_world::Rectangle;
use hex_world::prelude::*;

use crate::stores::{Kind, Memory};
use crate::support::*;

fn filled<R: Residency>(mut world: HexWorld<R>, side: i32) -> HexWorld<R> {
    world.fill_region(square(side), |at| soup(1, 100, at)).unwrap();
    world
}

#[test]
fn a_write_to_one_field_leaves_the_others_shared() {
    let mut world = filled(world_empty(), 64);
    let (fork, checkpoint) = (world.clone(), world.checkpoint());
    let Ok(()) = world.field_mut::<HeightField>((0, 0)).map(|mut height| *height ^= 1);
    world.set_cell(
        (1, 1),
        Cell { height: !world.get_cell((1, 1)).height, ..world.get_cell((1, 1)) },
    );
    let Ok(()) = world.field_span_mut::<HeightField>((40, 0)).map(|mut heights| heights.fill(7));
    for at in [(0, 0), (40, 0)] {
        let (now, then) = (world.chunk(at).unwrap(), checkpoint.read_chunk(at).unwrap().unwrap());
        for old in [fork.chunk(at).unwrap(), then] {
            assert!(std::ptr::eq(now.field_span::<ColorField>(), old.field_span::<ColorField>()));
            assert_ne!(now.field_span::<HeightField>(), old.field_span::<HeightField>());
        }
    }
}

#[test]
fn a_rule_shares_the_fields_that_it_passes_through_and_the_feed_knows() {
    struct Rise;
    impl Simulation for Rise {
        type State = Cell;
        fn next(&self, cell: Cell, _: &[Neighbour<Cell>], _: &Context) -> Cell {
            Cell { height: cell.height.wrapping_add(1), ..cell }
        }
    }
    let mut world = filled(AlwaysResidentWorld::<Bounded<64, 64>>::new(), 64);
    let (fork, mut cursor) = (world.clone(), world.change_cursor());
    step_simulation(&mut world, &Rise).unwrap();
    let [now, then] = [&world, &fork].map(|world| world.field_span::<ColorField>((0, 0)).unwrap());
    assert!(std::ptr::eq(now, then));
    let changes = world.changes(&mut cursor).unwrap();
    let touching = [FieldSet::of::<HeightField>(), FieldSet::of::<ColorField>()];
    assert_eq!(touching.map(|fields| changes.touching(fields).count()), [4, 0]);
}

#[test]
fn each_reader_learns_the_fields_written_since_it_last_looked() {
    let mut world = filled(world_empty(), 32);
    let mut early = world.change_cursor();
    *world.field_mut::<ColorField>((0, 0)).unwrap() = 99;
    let mut late = world.change_cursor();
    *world.field_mut::<HeightField>((0, 0)).unwrap() ^= 1;
    let colors = FieldSet::of::<ColorField>();
    let seen =
        [&mut early, &mut late].map(|it| world.changes(it).unwrap().touching(colors).count());
    assert_eq!(seen, [1, 0]);
}

#[test]
fn pages_that_only_checkpoints_hold_count_against_the_budget() {
    let mut world = filled(sparse(16), 128);
    let mut past = Vec::new();
    for turn in 0..40 {
        past.push((world.checkpoint(), world.content_hash().unwrap()));
        match turn % 3 {
            0 => world.fill_region(square(128), |at| soup(turn, 100, at)).unwrap(),
            1 => tick_and_decay(&mut world, 50, 5, 0).unwrap(),
            _ => _ = step_simulation(&mut world, &Stir).unwrap(),
        }
        assert!(world.resident_byte_size() <= world.byte_budget());
        assert!(world.resident_chunk_keys().len() < 16 || turn == 0 || turn % 3 == 2);
    }
    for (checkpoint, hash) in past.drain(..).rev() {
        world.restore(&checkpoint).unwrap();
        assert_eq!(world.content_hash().unwrap(), hash);
        assert!(world.resident_byte_size() <= world.byte_budget());
    }
}

#[test]
fn a_hash_and_a_restore_read_only_what_changed() {
    let (world, reads) = counted(4);
    let mut world = filled(world, 256);
    let (first, checkpoint) = (world.content_hash().unwrap(), world.checkpoint());
    assert_eq!(reads.take(), 60);
    world.set_cell((0, 0), colored(9)).unwrap();
    assert_ne!(world.content_hash().unwrap(), first);
    world.restore(&checkpoint).unwrap();
    assert_eq!(world.content_hash().unwrap(), first);
    assert!(reads.take() <= 3);

    tick_and_decay(&mut world, 1000, 0, 0).unwrap();
    reads.take();
    fast_forward_decay(&mut world, 1000, 0, 0, 500).unwrap();
    let mut same = filled(world_empty(), 256);
    fast_forward_decay(&mut same, 1000, 0, 0, 501);
    assert_eq!((Ok(world.content_hash().unwrap()), reads.take()), (same.content_hash(), 0));
}

#[test]
fn dug_out_scenery_changes_the_hash() {
    let open = || -> SparseResidentWorld {
        SparseResidentWorld::new(ResidencyConfig::with_budget(PAGE).generator(Terrain::new(7)))
            .unwrap()
    };
    let mut dug = open();
    dug.fill_region(square(32), |_| cell_empty()).unwrap();
    assert_ne!(dug.content_hash().unwrap(), open().content_hash().unwrap());
    dug.remove_chunk((0, 0)).unwrap();
    assert_eq!(dug.content_hash().unwrap(), open().content_hash().unwrap());
}

#[test]
fn an_always_resident_world_commits_only_what_changed() {
    let store = Memory::new(Kind::Durable);
    let open = || AlwaysResidentWorld::with_store(Unbounded, store.clone()).unwrap();
    filled(open(), 256).close().unwrap();
    assert_eq!(store.take_writes(), 64);
    let mut world = open();
    world.set_cell((0, 0), colored(9));
    world.begin_commit().unwrap().run().unwrap();
    world.set_cell((99, 0), colored(9));
    world.close().unwrap();
    assert_eq!((store.take_writes(), open().get_cell((99, 0))), (2, colored(9)));
}

#[test]
fn a_checkpoint_of_another_map_is_refused() {
    let [mut small, large] = [8, 9].map(|side| -> AlwaysResidentWorld<Rectangle> {
        AlwaysResidentWorld::with_shape(Rectangle::new(side, side).unwrap())
    });
    let refusal = small.restore(&large.checkpoint());
    assert!(matches!(refusal, Err(StoreError::Mismatch { part: "shape", .. })));
}

#[test]
fn a_changed_filled_rule_is_noticed_even_if_the_count_is_the_same() {
    schema! {
        struct Other { color: u8 as OtherColor, height: u8 as OtherHeight, age: u16 as OtherAge }
        filled = |cell| cell.height != 0;
        age = age;
    }
    let store = Memory::new(Kind::Durable);
    let mut world = AlwaysResidentWorld::with_store(Unbounded, store.clone()).unwrap();
    world.set_cell((5, 5), colored(1));
    world.set_cell((6, 6), Cell { height: 1, ..cell_empty() });
    world.close().unwrap();
    let refusal = AlwaysResidentWorld::<_, Other>::load_from(Unbounded, &store).unwrap_err();
    assert!(refusal.to_string().contains("has the schema's `filled` changed?"), "{refusal}");
}
