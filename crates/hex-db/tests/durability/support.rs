//! What the tests share.

use std::fmt::Debug;
use std::fs;
use std::path::{Path, PathBuf};

use hex_core::{Axial, Cell, ChunkKey, Schema, Unbounded, field_enum, schema};
use hex_db::{Database, DbError, DbErrorKind, Migration};
use hex_store::{
    AlwaysResidentWorld, BackingStore, HexWorld, Residency, ResidencyConfig, SparseResidentWorld,
    StoreError,
};
use tempfile::TempDir;
use xxhash_rust::xxh3::xxh3_64_with_seed;

pub(crate) type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;
pub(crate) type World = SparseResidentWorld;

field_enum! {
    pub(crate) enum Ground: u8 { Void, Grass, Water = 9 }
}

schema! {
    /// A schema with no age, and a field of every size.
    pub(crate) struct Tile {
        pub(crate) ground: Ground as GroundField,
        pub(crate) depth: i16 as DepthField,
        pub(crate) rain: f32 as RainField,
        pub(crate) gold: u64 as GoldField,
    }
    filled = |tile| tile.ground != Ground::Void;
}

/// A folder that lasts as long as the first value, and the path of a database in it.
pub(crate) fn place() -> (TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("world.hexdb");
    (folder, path)
}

pub(crate) fn files_in(folder: &TempDir) -> usize {
    folder.path().read_dir().unwrap().count()
}

pub(crate) fn pages<S: Schema>(count: usize) -> ResidencyConfig<S> {
    ResidencyConfig::with_budget(count * S::PAGE_BYTE_SIZE)
}

/// A world of one page on `store`.
pub(crate) fn on(store: impl BackingStore) -> Result<World, StoreError> {
    World::new(pages(1).store(store))
}

pub(crate) fn writer(path: &Path) -> Result<World, StoreError> {
    on(Database::open_or_create(path)?)
}

pub(crate) fn reader(path: &Path) -> Result<World, StoreError> {
    on(Database::open_read_only(path)?)
}

pub(crate) fn cell(color: u8) -> Cell {
    Cell { color, height: 0, age: 0 }
}

pub(crate) fn random(seed: u64, index: u64) -> u64 {
    xxh3_64_with_seed(&index.to_le_bytes(), seed)
}

/// Half filled, with ages below 8. Some empty cells have a height.
pub(crate) fn soup(seed: u64) -> impl Fn(Axial) -> Cell {
    move |at| {
        let [color, height, age, ..] =
            random(seed, (at.q as u64) << 32 ^ at.r as u64).to_le_bytes();
        match color % 8 {
            0..3 => Cell::default(),
            3 => Cell { color: 0, height, age: 0 },
            _ => Cell { color, height, age: u16::from(age % 8) },
        }
    }
}

/// Fills the chunks (0, 0) to (`count` - 1, 0) with soup.
pub(crate) fn fill<R: Residency>(
    world: &mut HexWorld<R>,
    count: i32,
    seed: u64,
) -> Result<(), R::Error> {
    (0..count).try_for_each(|q| world.fill_region(ChunkKey::new(q, 0).region(), soup(seed)))
}

/// All that a world holds: its hash, its count of cells and its chunks.
pub(crate) type Content = (u64, u64, Vec<ChunkKey>);

pub(crate) fn content<R: Residency, S: Schema>(world: &HexWorld<R, S>) -> Content {
    (world.content_hash().unwrap(), world.cell_count(), world.chunk_keys())
}

/// Asserts that a call failed with a database error that `is_expected`, and names the file.
#[track_caller]
pub(crate) fn assert_fails<T: Debug>(
    outcome: Result<T, impl Into<StoreError>>,
    is_expected: impl Fn(&DbErrorKind) -> bool,
) {
    let error = outcome.map_err(Into::into).unwrap_err();
    assert!(DbError::of(&error).is_some_and(|error| is_expected(error.kind())), "{error:?}");
    assert!(error.to_string().contains(".hexdb: "), "{error}");
}

/// Asserts that a migration is refused for a reason that mentions `cause`, and changes nothing.
#[track_caller]
pub(crate) fn assert_refused(migration: Migration<'_, impl Schema>, path: &Path, cause: &str) {
    let before = fs::read(path).unwrap();
    let outcome = migration.run(Unbounded, path);
    assert_fails(
        outcome,
        |kind| matches!(kind, DbErrorKind::Migration(why) if why.contains(cause)),
    );
    assert!(fs::read(path).unwrap() == before);
}

/// A cell away from its chunk's border.
pub(crate) const HOME: (i32, i32) = (5, 5);

/// Stores a world with nothing but `tile`, at [`HOME`].
pub(crate) fn store<S: Schema>(tile: S, path: &Path) -> Result<(), StoreError> {
    let mut world = AlwaysResidentWorld::<Unbounded, S>::default();
    world.set_cell(HOME, tile);
    hex_db::save_as(&mut world, path)
}

/// The stored cell at [`HOME`].
pub(crate) fn stored<S: Schema>(path: &Path) -> Result<S, StoreError> {
    Ok(hex_db::load::<_, S>(Unbounded, path)?.0.get_cell(HOME))
}
