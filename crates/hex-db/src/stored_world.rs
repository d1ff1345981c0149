//! Looking into a save without knowing its shape, or having a type for its cells.

use std::fmt;
use std::path::Path;

use hex_core::{AnyShape, Bitboard, Cell, ChunkKey, StoredField, StoredSchema, Unbounded};
use hex_store::{BackingStore, ChunkSummary, StoreError, WorldIdentity};

use crate::page::{add_lag, fields_in_use, not_zero, schema_of};
use crate::{Database, DbErrorKind};

/// The shape that a save must be opened with. It reads no chunk, and a writer is no obstacle.
///
/// # Errors
///
/// As [`Database::open_read_only`]; or if the file holds a planet.
///
/// # Examples
///
/// ```
/// use hex_core::{Cell, Rectangle};
///
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("game.hexdb");
/// let map = Rectangle::new(84, 54)?.wrapping()?;
/// hex_db::save_as(&mut hex_store::AlwaysResidentWorld::<_, Cell>::with_shape(map), &path)?;
///
/// let stored = *hex_db::stored_shape(&path)?.rectangle().ok_or("not a rectangle")?;
/// let (world, _) = hex_db::load::<_, Cell>(stored, &path)?;
/// assert_eq!(world.shape().width(), 84);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn stored_shape(path: impl AsRef<Path>) -> Result<AnyShape, StoreError> {
    Ok(identity_and_shape(&Database::open_read_only(path)?)?.1)
}

fn identity_and_shape(database: &Database) -> Result<(WorldIdentity, AnyShape), StoreError> {
    let identity = database.identity().ok_or_else(|| database.error(DbErrorKind::NoWorld))?;
    if identity.is_planet() {
        identity.check(&WorldIdentity::of::<Cell>(&Unbounded, None))?;
    }
    let shape = AnyShape::from_identity(&identity.shape).ok_or_else(|| {
        let cause = format!("its shape, {:?}, is unknown to this release", identity.shape);
        database.error(DbErrorKind::Damaged(cause))
    })?;
    Ok((identity, shape))
}

/// The last commit of a save of any schema, for tools that have no type for its cells.
///
/// # Examples
///
/// ```
/// use hex_core::Cell;
///
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("game.hexdb");
/// let mut world = hex_store::world_empty();
/// world.set_cell((0, 1), Cell { color: 3, height: 9, age: 0 });
/// hex_db::save_as(&mut world, &path)?;
///
/// let save = hex_db::StoredWorld::open(&path)?;
/// for page in save.pages(|_key| true) {
///     let page = page?;
///     let layers = save.schema().layers(&page.bytes);
///     assert!(layers.map(|(field, layer)| field.bits_in(layer).sum::<u64>()).eq([3, 9, 0]));
/// }
/// # Ok::<(), std::io::Error>(())
/// ```
pub struct StoredWorld {
    database: Database,
    shape: AnyShape,
    schema: StoredSchema,
    /// The stored chunks with their summaries, in key order.
    chunks: Vec<(ChunkKey, ChunkSummary)>,
    decay_steps: u64,
}

/// One chunk of a [`StoredWorld`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct StoredPage {
    /// Which chunk it is.
    pub key: ChunkKey,
    /// Its planes, which [`StoredSchema::layers`] takes apart.
    pub bytes: Vec<u8>,
    /// Whether the ages are true. Only filled cells age, and a file holds just a fingerprint of
    /// which those are. If no simple rule fits that, some ages are too low.
    pub has_true_ages: bool,
}

impl StoredWorld {
    /// Opens a save to read, and lists its chunks.
    ///
    /// # Errors
    ///
    /// As [`stored_shape`]; or if the list is damaged.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::Cell;
    /// # use hex_db::{StoredWorld, save_as};
    /// # use hex_store::world_empty;
    /// # let folder = tempfile::tempdir()?;
    /// # let save = folder.path().join("game.hexdb");
    /// # let mut old = world_empty();
    /// # old.set_cell((0, 0), Cell { color: 3, height: 9, age: 0 });
    /// # save_as(&mut old, &save)?;
    /// // `save` has `Cell`s, with a colour of 3 and a height of 9 at the origin.
    /// let stored = StoredWorld::open(&save)?;
    /// assert_eq!(stored.pages(|_| true).count(), 1);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn open(path: impl AsRef<Path>) -> Result<Self, StoreError> {
        let (database, mut chunks) = (Database::open_read_only(path)?, Vec::new());
        let (identity, shape) = identity_and_shape(&database)?;
        let schema = schema_of(&identity).map_err(|kind| database.error(kind))?;
        let state = database.open(&identity, &mut |key, summary| chunks.push((key, summary)))?;
        chunks.sort_by_key(|&(key, _)| key);
        Ok(Self { database, shape, schema, chunks, decay_steps: state.decay_steps })
    }

    /// The file, which tells the tick, the generator and the blobs.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::Cell;
    /// # use hex_db::{StoredWorld, save_as};
    /// # use hex_store::world_empty;
    /// # let folder = tempfile::tempdir()?;
    /// # let save = folder.path().join("game.hexdb");
    /// # let mut old = world_empty();
    /// # old.set_cell((0, 0), Cell { color: 3, height: 9, age: 0 });
    /// # save_as(&mut old, &save)?;
    /// // `save` has `Cell`s, with a colour of 3 and a height of 9 at the origin.
    /// assert_eq!(StoredWorld::open(&save)?.database().tick(), 0);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn database(&self) -> &Database {
        &self.database
    }

    /// The shape of the world.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Cell, Rectangle};
    /// # use hex_db::{StoredWorld, save_as};
    /// # use hex_store::AlwaysResidentWorld;
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("game.hexdb");
    /// let map = Rectangle::new(84, 54)?;
    /// save_as(&mut AlwaysResidentWorld::<_, Cell>::with_shape(map), &path)?;
    /// assert_eq!(StoredWorld::open(&path)?.shape().rectangle(), Some(&map));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn shape(&self) -> AnyShape {
        self.shape
    }

    /// The fields of its cells.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::Cell;
    /// # use hex_db::{StoredWorld, save_as};
    /// # use hex_store::world_empty;
    /// # let folder = tempfile::tempdir()?;
    /// # let save = folder.path().join("game.hexdb");
    /// # let mut old = world_empty();
    /// # old.set_cell((0, 0), Cell { color: 3, height: 9, age: 0 });
    /// # save_as(&mut old, &save)?;
    /// // `save` has `Cell`s, with a colour of 3 and a height of 9 at the origin.
    /// let stored = StoredWorld::open(&save)?;
    /// assert!(
    ///     stored.schema().fields.iter().map(|field| &field.name).eq(["color", "height", "age"])
    /// );
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn schema(&self) -> &StoredSchema {
        &self.schema
    }

    /// Reads the stored chunks that are `wanted`, one at a time in key order. Scenery is not stored.
    ///
    /// # Errors
    ///
    /// A chunk that is damaged or cannot be read gives an error in its place.
    pub fn pages(
        &self,
        mut wanted: impl FnMut(ChunkKey) -> bool,
    ) -> impl Iterator<Item = Result<StoredPage, StoreError>> {
        let chunks = self.chunks.iter().filter(move |(key, _)| wanted(*key));
        chunks.map(|(key, summary)| self.read(*key, summary))
    }

    fn read(&self, key: ChunkKey, summary: &ChunkSummary) -> Result<StoredPage, StoreError> {
        let mut bytes = vec![0; self.schema.page_byte_size()];
        self.database.read_page(key, &mut bytes)?;
        let (lag, mut has_true_ages) = (summary.lag(self.decay_steps), true);
        if lag > 0 && summary.cell_count() > 0 && self.schema.fields.iter().any(|it| it.is_age) {
            match filled_cells(&self.schema, &bytes, summary) {
                Some(filled) => add_lag(&self.schema, &mut bytes, filled, lag),
                None => has_true_ages = false,
            }
        }
        Ok(StoredPage { key, bytes, has_true_ages })
    }
}

/// Guesses which cells of a page were filled, without the schema's `filled`. It tries every cell
/// that is not all zero, and then the usual rules on one field, against the summary.
fn filled_cells(schema: &StoredSchema, page: &[u8], summary: &ChunkSummary) -> Option<Bitboard> {
    let (in_use, count) = (not_zero(&fields_in_use(schema, page)), summary.cell_count());
    if in_use.count() == count {
        return Some(in_use);
    }
    let layers = schema.layers(page).filter(|(field, _)| !field.is_age && summary.is_exact());
    layers
        .flat_map(|(field, layer)| picked_by(field, layer, count as usize))
        .find(|cells| summary.describes(cells, true))
}

/// The sets of cells that the usual rules pick by one field: those that are not zero, the `count`
/// highest or lowest, those of one value, and those of any value but zero and one other.
fn picked_by(field: &StoredField, layer: &[u8], count: usize) -> Vec<Bitboard> {
    let mut cells: Vec<_> = field.bits_in(layer).zip(0..).filter(|&(bits, _)| bits != 0).collect();
    cells.sort_by(|a, b| field.kind.to_f64(a.0).total_cmp(&field.kind.to_f64(b.0)));
    let board = |cells: &[(u64, usize)]| {
        let mut board = Bitboard::EMPTY;
        cells.iter().for_each(|&(_, slot)| board.set(slot, true));
        board
    };
    let (all, Some(rest)) = (board(&cells), cells.len().checked_sub(count)) else { return vec![] };
    let alike = cells.chunk_by(|a, b| a.0 == b.0).filter(|run| [count, rest].contains(&run.len()));
    let by_value = alike.map(board).flat_map(|one| [one, all & !one]);
    [board(&cells[rest..]), board(&cells[..count])].into_iter().chain(by_value).collect()
}

impl fmt::Debug for StoredWorld {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("StoredWorld").field(&self.database.path()).finish()
    }
}
