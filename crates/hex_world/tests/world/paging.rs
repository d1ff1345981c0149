//! The budget, the order of eviction, and scenery.

use hex_world::prelude::*;

use crate::support::*;

fn chunk(index: i32) -> ChunkKey {
    ChunkKey::new(index, 0)
}

#[test]
fn sixty_four_chunks_stay_within_sixteen_pages() {
    let mut world = sparse(16);
    for index in 0..64 {
        world.set_cell(chunk(index).origin(), colored(index as u8 + 1)).unwrap();
    }
    for index in 0..64 {
        world.ensure_resident(chunk(index)).unwrap();
        assert_eq!(world.get_cell(chunk(index).origin()), Ok(colored(index as u8 + 1)));
        assert!(world.resident_byte_size() <= world.byte_budget());
    }
    assert_eq!(
        AlwaysResidentWorld::<Bounded<1024, 1024>>::STORAGE_BYTE_SIZE,
        64 * world.byte_budget()
    );
    let stats = world.stats();
    assert_eq!((stats.hits, stats.misses, stats.evictions, stats.page_writes), (0, 64, 112, 64));
}

#[test]
fn the_least_recently_used_goes_and_shared_reads_are_no_use() {
    let mut world = sparse(3);
    (0..3).for_each(|index| world.ensure_chunk(chunk(index)).unwrap());
    world.fetch_cell((0, 0)).unwrap();
    world.get_cell((32, 0)).unwrap();
    world.ensure_chunk(chunk(3)).unwrap();
    assert_eq!(world.resident_chunk_keys(), [0, 2, 3].map(chunk));
    assert_eq!(world.get_cell((32, 0)), Err(NotResident { key: chunk(1) }));
    assert_eq!(neighbour_count(&world, (31, 5)), Err(NotResident { key: chunk(1) }));
    world.content_hash().unwrap();
    assert_eq!(world.resident_chunk_keys(), [0, 2, 3].map(chunk));
}

#[test]
fn absent_chunks_need_no_page() {
    let mut world = sparse(1);
    world.ensure_resident((500, 500)).unwrap();
    assert_eq!(
        (world.get_cell((500, 500)), world.is_resident((500, 500))),
        (Ok(cell_empty()), true)
    );
    assert_eq!((world.resident_byte_size(), world.chunk_count()), (0, 0));
}

#[test]
fn bad_settings_are_refused_by_name() {
    let open = |config| SparseResidentWorld::<Unbounded>::new(config).unwrap_err().to_string();
    assert_eq!(
        open(ResidencyConfig::with_budget(4095)),
        "a budget of 4095 bytes is less than one page of 4096 bytes"
    );
    assert!(
        open(ResidencyConfig::with_budget(PAGE).spill_folder("no/such/folder"))
            .contains("no/such/folder")
    );
    assert!(matches!(sparse(1).commit(), Err(StoreError::NotDurable)));
}

#[test]
fn scenery_is_seen_but_not_counted_aged_or_stored() {
    let config = ResidencyConfig::with_budget(PAGE).generator(Corners);
    let mut world = SparseResidentWorld::<Unbounded>::new(config).unwrap();
    let at = square(2).positions().find(|&at| Corners::cell(at).color != 0).unwrap();
    assert!(world.get_cell(at).is_err());
    world.ensure_resident(at).unwrap();
    fast_forward_decay(&mut world, 1, 0, 0, 50).unwrap();
    assert_eq!(
        (world.get_cell(at), world.cell_count(), world.chunk_count()),
        (Ok(Corners::cell(at)), 0, 0)
    );
    world.ensure_resident((99, 99)).unwrap();
    assert_eq!(world.stats().page_writes, 0);

    world.fill_region(square(32), |_| cell_empty()).unwrap();
    assert_eq!(
        (world.drop_empty_chunks().unwrap(), world.fetch_cell(at).unwrap()),
        (0, cell_empty())
    );
    world.remove_chunk(at).unwrap();
    assert_eq!(world.fetch_cell(at).unwrap(), Corners::cell(at));
}
