//! The WRLD file.

use std::fs;
use std::io::{self, Write};

use hex_core::{Axial, Bounded, Cell, ChunkKey, InChunk, Page, Region};
use hex_io::{
    FileError, WrldFault, replace_file, try_world_load, world_decode, world_load, world_read,
    world_save, world_save_lossless, world_write,
};
use hex_store::engine::Engine;
use hex_store::{
    AlwaysResidentWorld, BoxError, Generator, ResidencyConfig, SparseResidentWorld, VectorLevel,
    world_empty,
};
use proptest::prelude::*;

use crate::support::{
    Cells, Trickle, any_cells, cell, cells, filled, one_page_world, seeded, world_of,
};

const VERSION_1: &[u8] = include_bytes!("../files/version-1.wrld");

fn version_1_cells() -> Cells {
    cells(&[((-1, 5), cell(3, 9, 300)), ((-2, 5), cell(4, 0, 0))])
}

/// Writes the format one field at a time. Each inner list is one chunk's records.
fn reference_bytes(tick: i32, chunks: &[Vec<(Axial, Cell)>]) -> Vec<u8> {
    let mut bytes = [0x5752_4C44, 1, tick, chunks.len() as i32].map(i32::to_le_bytes).concat();
    for chunk in chunks {
        let key = chunk[0].0.chunk_key();
        bytes.extend([key.q(), key.r(), chunk.len() as i32].map(i32::to_le_bytes).concat());
        for (position, cell) in chunk {
            bytes.extend((position.slot() as u16).to_le_bytes());
            bytes.extend([cell.color, cell.height]);
            bytes.extend(cell.age.to_le_bytes());
        }
    }
    bytes
}

fn by_chunk(cells: &Cells) -> Vec<Vec<(Axial, Cell)>> {
    let mut list: Vec<_> = cells.clone().into_iter().collect();
    list.sort_by_key(|(position, _)| (position.chunk_key(), position.slot()));
    list.chunk_by(|a, b| a.0.chunk_key() == b.0.chunk_key()).map(Vec::from).collect()
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn bytes_equal_the_reference_under_every_residency(cells in any_cells(), step in 1..40usize) {
        let expected = reference_bytes(9, &by_chunk(&cells));
        let mut reversed = by_chunk(&cells);
        reversed.reverse();
        let reversed = reference_bytes(9, &reversed);
        let (mut dense, mut sparse) = (world_empty(), one_page_world());
        let trickle = Trickle::new(&reversed, step);
        prop_assert_eq!(world_read(&mut sparse, trickle)?, cells.len() as u64);
        prop_assert_eq!(world_decode(&mut dense, &reversed)?, cells.len() as u64);
        prop_assert_eq!(filled(&dense), cells);
        let (mut from_dense, mut from_sparse) = (Vec::new(), Vec::new());
        world_write(&dense, &mut from_dense)?;
        world_write(&sparse, &mut from_sparse)?;
        prop_assert_eq!((&from_dense, &from_sparse), (&expected, &expected));
    }

    #[test]
    fn a_changed_byte_loads_or_changes_nothing(cells in any_cells(), at: usize, byte: u8) {
        let mut bytes = reference_bytes(9, &by_chunk(&cells));
        let at = at % bytes.len();
        bytes[at] = byte;
        let mut world = world_empty();
        let loaded = world_decode(&mut world, &bytes);
        prop_assert!(loaded.is_ok() || (world.chunk_count(), world.tick()) == (0, 0));
    }
}

#[test]
fn a_version_1_file_keeps_opening_and_is_written_alike() {
    let (mut world, mut bytes) = (world_empty(), Vec::new());
    assert_eq!(world_decode(&mut world, VERSION_1).unwrap(), 2);
    assert_eq!((filled(&world), world.tick()), (version_1_cells(), 7));
    world_write(&world, &mut bytes).unwrap();
    assert_eq!((bytes.len(), &bytes[..]), (40, VERSION_1));
}

#[test]
fn a_file_larger_than_every_buffer_streams_through_one_page() {
    let (folder, mut world) = (tempfile::tempdir().unwrap(), world_empty());
    let path = folder.path().join("a.wrld");
    world.fill_region(Region::new((-9, 0), (499, 499)), |at| cell(at.q as u8, 0, 0));
    world.decay(5, [u16::MAX; 7]).unwrap();
    assert_eq!(world_save(&world, &path).unwrap().cells, world.cell_count());
    let (mut loaded, mut read) = (one_page_world(), one_page_world());
    try_world_load(&mut loaded, &path).unwrap();
    world_read(&mut read, fs::File::open(&path).unwrap()).unwrap();
    for copy in [loaded, read] {
        assert_eq!(copy.content_hash().unwrap(), world.content_hash().unwrap());
        assert_eq!(copy.resident_byte_size(), 4096);
    }
}

#[test]
fn every_vector_level_writes_the_same_bytes() {
    let mut world = world_empty();
    // The chunks run from empty to full, and every cell has a height.
    world.fill_region(Region::new((0, 0), (31, 32 * 8 - 1)), |at| {
        let is_filled = (at.q * 31 + at.r * at.r) % 7 < at.r / 32;
        cell(u8::from(is_filled) * 200, 1 + at.q as u8, at.r as u16 * 257)
    });
    let expected = reference_bytes(0, &by_chunk(&filled(&world)));
    for level in VectorLevel::all() {
        let mut bytes = Vec::new();
        world.set_vector_level(level);
        let saved = world_write(&world, &mut bytes).unwrap();
        assert!(bytes == expected, "{}", level.name());
        assert_eq!(saved.left_out, 8 * 1024 - world.cell_count());
    }
}

#[test]
fn chunks_with_few_or_many_cells_count_what_they_leave_out() {
    let mut world = world_empty();
    // Chunk n has n * n filled cells, of which some have only a colour. Of the others, some have
    // only a height, some only an age and some nothing.
    world.fill_region(Region::new((0, 0), (31, 32 * 20 - 1)), |at| {
        let (slot, nth) = (at.q * 32 + at.r % 32, at.r / 32);
        let is_filled = slot * 37 % 1024 < nth * nth;
        cell(u8::from(is_filled), u8::from(slot % 3 == 0), u16::from(slot % 5 == 0) << 8)
    });
    let cells = Region::new((0, 0), (31, 32 * 20 - 1)).positions().map(|at| world.get_cell(at));
    let left_out = cells.filter(|it| it.color == 0 && *it != cell(0, 0, 0)).count() as u64;
    let expected = reference_bytes(0, &by_chunk(&filled(&world)));
    for level in VectorLevel::all() {
        let mut bytes = Vec::new();
        world.set_vector_level(level);
        assert_eq!(world_write(&world, &mut bytes).unwrap().left_out, left_out, "{}", level.name());
        assert!(bytes == expected, "{}", level.name());
    }
}

#[test]
fn loading_adds_and_the_later_record_wins() {
    let record = |color| (Axial::new(1, 1), cell(color, 0, 0));
    let bytes = reference_bytes(3, &[vec![record(1); 2000], vec![record(2), record(3)]]);
    let mut world = world_of(&cells(&[((0, 0), cell(9, 0, 0)), ((1, 1), cell(9, 9, 9))]));
    assert_eq!(world_decode(&mut world, &bytes).unwrap(), 2002);
    assert_eq!(filled(&world), cells(&[((0, 0), cell(9, 0, 0)), ((1, 1), cell(3, 0, 0))]));
}

#[test]
fn each_fault_is_named_with_its_offset_and_changes_nothing() {
    let check = |bytes: &[u8], expected: (u64, WrldFault)| {
        let mut world = world_empty();
        for result in [world_decode(&mut world, bytes), world_read(&mut world, bytes)] {
            let Err(FileError::Wrld { offset, fault }) = result else { panic!("{result:?}") };
            assert_eq!((offset, fault), expected);
        }
        assert_eq!((world.chunk_count(), world.tick()), (0, 0));
    };
    let with = |at: usize, value: &[u8]| {
        [&VERSION_1[..at], value, VERSION_1.get(at + value.len()..).unwrap_or_default()].concat()
    };
    check(b"hi", (0, WrldFault::WrongMagic));
    check(&with(4, &[2]), (4, WrldFault::UnknownVersion(2)));
    check(&[], (0, WrldFault::ShortHeader));
    check(&VERSION_1[..15], (15, WrldFault::ShortHeader));
    check(&with(8, &[255; 4]), (8, WrldFault::NegativeTick(-1)));
    check(&VERSION_1[..27], (16, WrldFault::MissingChunks { count: 1, found: 0 }));
    check(&with(12, &[255; 4]), (40, WrldFault::MissingChunks { count: u32::MAX, found: 1 }));
    check(&VERSION_1[..39], (24, WrldFault::MissingCells { count: 2, found: 1 }));
    check(&with(24, &[255; 4]), (24, WrldFault::MissingCells { count: u32::MAX, found: 2 }));
    check(&with(16, &[0, 0, 0, 4]), (16, WrldFault::ChunkOutOfRange(1 << 26, 0)));
    check(&with(34, &[0, 4]), (34, WrldFault::SlotOutOfRange(1024)));
    check(&with(40, &[0]), (40, WrldFault::TrailingBytes));
    for index in 0..20 {
        let mut bytes = reference_bytes(0, &[vec![(Axial::ORIGIN, cell(1, 0, 0)); 20]]);
        bytes[29 + 6 * index] = 128;
        check(&bytes, (28 + 6 * index as u64, WrldFault::SlotOutOfRange(32768)));
    }
}

#[test]
fn a_cell_outside_the_shape_changes_nothing() {
    let cells = cells(&[((0, 0), cell(1, 0, 0)), ((32, 0), cell(1, 0, 0))]);
    let mut world = AlwaysResidentWorld::<Bounded<32, 32>>::new();
    let error = world_decode(&mut world, &reference_bytes(0, &by_chunk(&cells))).unwrap_err();
    assert_eq!(error.to_string(), "at byte 46: cell (32, 0) is outside the world's shape");
    assert_eq!(world.chunk_count(), 0);
}

#[test]
fn the_lenient_load_passes_over_only_what_is_not_wrld() {
    let (folder, mut world) = (tempfile::tempdir().unwrap(), world_empty());
    let path = folder.path().join("a.wrld");
    assert_eq!(world_load(&mut world, &path).unwrap(), 0);
    for bytes in [&b"a text file"[..], b"DLRW\x02\0\0\0"] {
        fs::write(&path, bytes).unwrap();
        assert_eq!(world_load(&mut world, &path).unwrap(), 0);
        assert!(try_world_load(&mut world, &path).is_err());
    }
    fs::write(&path, &VERSION_1[..30]).unwrap();
    assert!(world_load(&mut world, &path).is_err());
}

#[test]
fn a_refused_or_failed_save_leaves_the_old_file_and_no_other() {
    let (folder, mut world) = (tempfile::tempdir().unwrap(), world_empty());
    let path = folder.path().join("a.wrld");
    fs::write(&path, "notes").unwrap();
    assert!(matches!(world_save(&world, &path), Err(FileError::ForeignFile)));
    assert_eq!(fs::read(&path).unwrap(), b"notes");

    fs::write(&path, VERSION_1).unwrap();
    world.set_cell((0, 0), cell(0, 9, 0));
    assert!(matches!(world_save_lossless(&world, &path), Err(FileError::Lossy(1))));
    world.set_tick(1 << 31);
    assert!(matches!(world_save(&world, &path), Err(FileError::TickTooLarge(_))));
    let full = replace_file(&path, |file| {
        file.write_all(b"half").and(Err::<(), _>(io::ErrorKind::StorageFull.into()))
    });
    assert_eq!(full.unwrap_err().kind(), io::ErrorKind::StorageFull);
    assert_eq!(fs::read(&path).unwrap(), VERSION_1);
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);

    world.set_tick(0);
    assert_eq!(world_save(&world, &path).unwrap().left_out, 1);
    assert_eq!(fs::read(&path).unwrap(), reference_bytes(0, &[]));
}

#[cfg(unix)]
#[test]
fn saving_follows_a_link_and_keeps_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = tempfile::tempdir().unwrap();
    let (real, link) = (folder.path().join("real.wrld"), folder.path().join("link.wrld"));
    fs::write(&real, "").unwrap();
    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    symlink(&real, &link).unwrap();
    world_save(&world_empty(), &link).unwrap();
    let saved = fs::metadata(&real).unwrap();
    assert_eq!((link.is_symlink(), saved.len()), (true, 16));
    assert_eq!(saved.permissions().mode() & 0o777, 0o640);
}

#[test]
fn a_world_with_a_generator_is_refused() {
    struct Void;
    impl Generator<Cell> for Void {
        fn generate(&self, _: ChunkKey, _: &mut Page<Cell>) -> Result<(), BoxError> {
            Ok(())
        }
        fn identity(&self) -> String {
            "void".to_owned()
        }
    }
    let config = ResidencyConfig::with_budget(4096).generator(Void);
    let mut world: SparseResidentWorld = SparseResidentWorld::new(config).unwrap();
    assert!(matches!(world_write(&world, io::sink()), Err(FileError::Scenery)));
    assert!(matches!(world_read(&mut world, VERSION_1), Err(FileError::Scenery)));
}
