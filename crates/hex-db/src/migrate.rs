//! Rewriting a stored world for a new schema, matching fields by name.

use std::fmt;
use std::path::Path;

use hex_core::{Axial, Bitboard, CHUNK_CELLS, ChunkKey, Page, Planes, Schema, Shape};
use hex_store::{
    BackingStore, BoxError, ChunkSummary, Draft, Generator, ResidencyConfig, SparseResidentWorld,
    StoreError, WorldIdentity,
};

use crate::convert::Conversion;
use crate::{Database, DbErrorKind};

/// The change of a stored world to the schema `S`.
///
/// Fields are matched by name, in any order. A new field starts as zero. A field may change its
/// type if every stored value fits the new one exactly. Nothing is dropped unless it is named in
/// [`discard`](Self::discard). The tick and the blobs stay.
///
/// # Examples
///
/// ```
/// use hex_core::{Cell, Unbounded, schema};
/// use hex_db::Migration;
///
/// schema! {
///     pub struct Tile {
///         pub color: u8 as TileColor,
///         pub altitude: u16 as TileAltitude,
///         pub gold: u32 as TileGold,
///     }
///     filled = |tile| tile.color != 0;
/// }
///
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("game.hexdb");
/// let mut old = hex_store::world_empty();
/// old.set_cell((0, 0), Cell { color: 3, height: 9, age: 0 });
/// hex_db::save_as(&mut old, &path)?;
///
/// Migration::<Tile>::new().rename("height", "altitude").discard("age").run(Unbounded, &path)?;
/// let (new, _) = hex_db::load::<_, Tile>(Unbounded, &path)?;
/// assert_eq!(new.get_cell((0, 0)), Tile { color: 3, altitude: 9, gold: 0 });
/// # Ok::<(), std::io::Error>(())
/// ```
pub struct Migration<'a, S: Schema> {
    /// What becomes of a stored field: it has a new name, or is discarded.
    fates: Vec<(String, Option<String>)>,
    generator: Option<String>,
    was_filled: Option<fn(&S) -> bool>,
    adjust: Option<Adjustment<'a, S>>,
}

type Adjustment<'a, S> = Box<dyn FnMut(Axial, &mut S) + 'a>;

impl<'a, S: Schema> Migration<'a, S> {
    /// A migration that only adds, reorders and retypes fields.
    pub fn new() -> Self {
        Self { fates: Vec::new(), generator: None, was_filled: None, adjust: None }
    }

    /// Carries the stored field `old` into the field `new`. A file without `old` is not affected,
    /// so one migration can serve the files of several releases.
    #[must_use]
    pub fn rename(mut self, old: &str, new: &str) -> Self {
        self.fates.push((old.to_owned(), Some(new.to_owned())));
        self
    }

    /// Allows the stored field `old` to be dropped.
    #[must_use]
    pub fn discard(mut self, old: &str) -> Self {
        self.fates.push((old.to_owned(), None));
        self
    }

    /// Makes the world open with `generator` from now on, in place of the stored one. Chunks that
    /// were never written become its scenery.
    #[must_use]
    pub fn generator(self, generator: &impl Generator<S>) -> Self {
        Self { generator: Some(generator.identity()), ..self }
    }

    /// Says which cells the old schema called filled, if the new one disagrees.
    ///
    /// Only filled cells age, and a file records their ageing without rewriting them, so their true
    /// ages depend on this. The migration fails, and says so, if it is needed and missing.
    #[must_use]
    pub fn was_filled(self, was_filled: fn(&S) -> bool) -> Self {
        Self { was_filled: Some(was_filled), ..self }
    }

    /// Calls `adjust` on every cell of every stored chunk once its fields are carried over, in key
    /// and slot order, to give new fields their first values.
    #[must_use]
    pub fn adjust(self, adjust: impl FnMut(Axial, &mut S) + 'a) -> Self {
        Self { adjust: Some(Box::new(adjust)), ..self }
    }

    /// Migrates a file in place, in one transaction, with one page in memory at a time. Returns
    /// whether there was anything to do: a file that has the schema and generator already is left
    /// alone, so a game can run this whenever it opens one.
    ///
    /// # Errors
    ///
    /// As [`Database::open`]; [`DbErrorKind::Migration`] if data would be lost; or if the shape is
    /// not the stored one, or reading or writing fails. The file is then as it was.
    pub fn run(mut self, shape: impl Shape, path: impl AsRef<Path>) -> Result<bool, StoreError> {
        let target = Database::open(&path)?;
        let Some(stored) = target.identity() else { return Ok(false) };
        stored.check(&WorldIdentity { shape: shape.identity(), ..stored.clone() })?;
        let generator = self.generator.take().or(stored.generator.clone());
        if stored.schema == S::identity() && stored.generator == generator {
            return Ok(false);
        }
        let source = Database::open_read_only(path)?;
        let refuse = |cause| source.error(DbErrorKind::Migration(cause));
        // The fates speak of an earlier schema, so they must not be applied a second time.
        let is_current = stored.schema == S::identity();
        if is_current {
            self = Self::new();
        }
        let mut conversion =
            Conversion::new(&stored.schema, S::FIELDS, &self.fates).map_err(|k| source.error(k))?;

        let mut chunks = Vec::new();
        let state = source.open(&stored, &mut |key, summary| chunks.push((key, summary)))?;
        target.clear_world()?;
        let mut config = ResidencyConfig::with_budget(S::PAGE_BYTE_SIZE).store(target);
        if let Some(identity) = generator {
            config = config.generator(NameOnly(identity));
        }
        let (mut world, mut draft) =
            (SparseResidentWorld::with_shape(shape, config)?, Draft::<S>::new());
        for (key, summary) in chunks {
            source.read_page(key, conversion.old_page())?;
            let lag = summary.lag(state.decay_steps);
            (self.convert(&mut conversion, key, &summary, lag, draft.page_mut()))
                .map_err(|cause| refuse(format!("in chunk {key}, {cause}")))?;
            world.replace_chunk(key, &mut draft)?;
        }
        world.set_tick(state.tick);
        world.close().map(|()| true)
    }

    fn convert(
        &mut self,
        conversion: &mut Conversion<'_>,
        key: ChunkKey,
        summary: &ChunkSummary,
        lag: u16,
        page: &mut Page<S>,
    ) -> Result<(), String> {
        page.decode(conversion.new_page()?).map_err(|error| error.to_string())?;
        if lag > 0 && summary.cell_count() > 0 && conversion.keeps_age() {
            let was_filled = self.was_filled.unwrap_or(S::is_filled);
            let filled = Bitboard::from_fn(|slot| was_filled(&page.get(slot)));
            if filled.count() != summary.cell_count() {
                return Err("other cells are filled than before; see `was_filled`".to_owned());
            }
            conversion.age(filled, lag);
            page.decode(conversion.new_page()?).map_err(|error| error.to_string())?;
        }
        if let Some(adjust) = &mut self.adjust {
            for slot in 0..CHUNK_CELLS {
                let mut cell = page.get(slot);
                adjust(key.position(slot), &mut cell);
                page.set(slot, cell);
            }
        }
        Ok(())
    }
}

impl<S: Schema> Default for Migration<'_, S> {
    fn default() -> Self {
        Self::new()
    }
}

impl<S: Schema> fmt::Debug for Migration<'_, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Migration").field("fates", &self.fates).finish_non_exhaustive()
    }
}

/// Stands for the world's generator while whole chunks are written, which needs no scenery.
struct NameOnly(String);

impl<S: Schema> Generator<S> for NameOnly {
    fn generate(&self, _: ChunkKey, _: &mut Page<S>) -> Result<(), BoxError> {
        Err("a migration has no generator".into())
    }

    fn identity(&self) -> String {
        self.0.clone()
    }
}
