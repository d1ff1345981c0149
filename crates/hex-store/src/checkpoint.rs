//! A world as it once was.

use std::fmt;
use std::sync::Arc;

use hex_core::{Axial, Bitboard, Cell, ChunkKey, InChunk, Schema, Shape, Unbounded};

use crate::blobs::{self, Blobs};
use crate::content::{Buffers, Content};
use crate::history::Version;
use crate::page::SharedPage;
use crate::shelf::Shelf;
use crate::trie::Trie;
use crate::{
    ChunkRef, Generator, HexWorld, Residency, SparseResident, SparseResidentWorld, StoreError,
    WorldIdentity,
};

/// A world as it was when [`checkpoint`](HexWorld::checkpoint) was called: its cells, which chunks
/// exist, its tick, its ages and its blobs.
///
/// It shares every page that has not changed since, so it costs only what changes later. It can be
/// cloned, sent to another thread and kept after its world is gone.
///
/// # Examples
///
/// ```
/// use hex_core::Cell;
///
/// let mut world = hex_store::world_empty();
/// let before = world.checkpoint();
/// world.set_cell((3, 4), Cell { color: 1, height: 0, age: 0 });
/// let after = world.checkpoint();
///
/// world.restore(&before)?; // Undo,
/// assert_eq!(world.cell_count(), 0);
/// world.restore(&after)?; // and redo.
/// assert_eq!(world.get_cell((3, 4)).color, 1);
/// # Ok::<(), hex_store::StoreError>(())
/// ```
#[doc(alias("snapshot", "undo", "savepoint"))]
#[derive(Clone)]
pub struct Checkpoint<H = Unbounded, S: Schema = Cell> {
    pub(crate) chunks: Trie<Version<S>>,
    pub(crate) blobs: Blobs,
    pub(crate) totals: Totals,
    pub(crate) shape: H,
    pub(crate) generator: Option<Arc<dyn Generator<S>>>,
    pub(crate) shelf: Arc<Shelf>,
    pub(crate) page_capacity: usize,
}

/// What is known of a world as a whole.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Totals {
    pub(crate) tick: u64,
    /// The count of decay steps, which stored ages lag behind.
    pub(crate) decay_steps: u64,
    pub(crate) cell_count: u64,
    pub(crate) chunk_count: usize,
}

/// A cell that is not what it was at a checkpoint. From [`Checkpoint::changed_cells`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CellChange<S> {
    /// Where the cell is.
    pub position: Axial,
    /// The cell at the checkpoint.
    pub then: S,
    /// The cell in the world.
    pub now: S,
}

impl<H: Shape, S: Schema> Checkpoint<H, S> {
    /// The world's tick.
    pub fn tick(&self) -> u64 {
        self.totals.tick
    }

    /// The number of filled cells in the chunks that exist.
    pub fn cell_count(&self) -> u64 {
        self.totals.cell_count
    }

    /// The number of chunks that exist.
    pub fn chunk_count(&self) -> usize {
        self.totals.chunk_count
    }

    /// The outline of the world.
    pub fn shape(&self) -> &H {
        &self.shape
    }

    /// What a stored copy of the world must be opened with.
    pub fn identity(&self) -> WorldIdentity {
        WorldIdentity::of::<S>(&self.shape, self.generator.as_ref().map(Generator::identity))
    }

    /// Whether a chunk exists.
    pub fn has_chunk(&self, chunk: impl InChunk) -> bool {
        self.chunks.get(chunk.chunk_key()).is_some()
    }

    /// The keys of the chunks that exist, in order.
    pub fn chunk_keys(&self) -> Vec<ChunkKey> {
        sorted(self.chunks.differences(&Trie::new()))
    }

    /// A chunk's cells, as [`HexWorld::read_chunk`] gave them.
    ///
    /// # Errors
    ///
    /// If the store or the generator of a sparse world fails.
    ///
    /// # Examples
    ///
    /// ```
    /// # use {hex_core::*, hex_store::*};
    /// # let mut world = world_empty();
    /// world.set_cell((0, 0), Cell { color: 1, height: 0, age: 0 });
    /// let last_turn = world.checkpoint();
    /// world.remove_chunk((0, 0));
    /// assert_eq!(last_turn.read_chunk((0, 0))?.unwrap().get(0).color, 1);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn read_chunk(
        &self,
        chunk: impl InChunk,
    ) -> Result<Option<ChunkRef<'static, S>>, StoreError> {
        let (key, mut buffers) = (chunk.chunk_key(), Buffers::default());
        let content = match (self.chunks.get(key), &self.generator) {
            (Some(version), _) => version.cells().load(&self.shape, &mut buffers.bytes)?,
            (None, Some(generator)) if self.shape.touches(key) => {
                let blank = SharedPage::blank();
                let mut scenery = Content::unwritten(blank.clone());
                scenery.generate(key, generator, (&self.shape, &blank), &mut buffers)?;
                scenery
            }
            _ => return Ok(None),
        };
        Ok(Some(ChunkRef::owning(key, content, self.totals.decay_steps)))
    }

    /// A blob, as [`HexWorld::blob`] gave it.
    ///
    /// # Errors
    ///
    /// If the store of a sparse world fails.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_store::*;
    /// # let mut world = world_empty();
    /// world.set_blob("gold", &[10])?;
    /// let last_turn = world.checkpoint();
    /// world.set_blob("gold", &[25])?;
    /// assert_eq!(last_turn.blob("gold")?, Some(vec![10]));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn blob(&self, name: &str) -> Result<Option<Vec<u8>>, StoreError> {
        blobs::read(&self.blobs, name)
    }

    /// The names of all blobs, ascending.
    pub fn blob_names(&self) -> Vec<String> {
        blobs::names(&self.blobs)
    }

    /// The decay steps that the world took between an `earlier` checkpoint and this one, or `None`
    /// if it had taken more by that one.
    pub fn decay_steps_since(&self, earlier: &Self) -> Option<u64> {
        self.totals.decay_steps.checked_sub(earlier.totals.decay_steps)
    }

    /// The chunks that were written, created or removed between this checkpoint and `other`, in
    /// order, without I/O. All others differ at most by ageing.
    ///
    /// # Examples
    ///
    /// ```
    /// # use {hex_core::*, hex_store::*};
    /// # let mut world = world_empty();
    /// let before = world.checkpoint();
    /// world.set_cell((40, 0), Cell { color: 1, height: 0, age: 0 });
    /// assert_eq!(before.changed_chunks(&world.checkpoint()), [ChunkKey::new(1, 0)]);
    /// ```
    pub fn changed_chunks(&self, other: &Self) -> Vec<ChunkKey> {
        sorted(self.chunks.differences(&other.chunks))
    }

    /// The cells that are not the same in `world` now, in key order and then slot order. As in the
    /// change feed, mere ageing is no change. It costs the chunks that were written since.
    ///
    /// # Examples
    ///
    /// ```
    /// use hex_core::{Axial, Cell};
    ///
    /// let mut world = hex_store::world_empty();
    /// let before = world.checkpoint();
    /// world.set_cell((3, 4), Cell { color: 7, height: 0, age: 0 });
    /// let changes = before.changed_cells(&world).collect::<Result<Vec<_>, _>>()?;
    /// assert_eq!(changes.len(), 1);
    /// assert_eq!((changes[0].position, changes[0].then.color, changes[0].now.color), (Axial::new(3, 4), 0, 7));
    /// # Ok::<(), hex_store::StoreError>(())
    /// ```
    #[doc(alias = "diff")]
    pub fn changed_cells<R: Residency<Shape = H>>(
        &self,
        world: &HexWorld<R, S>,
    ) -> impl Iterator<Item = Result<CellChange<S>, StoreError>> + use<R, H, S> {
        let (then, now) = (self.clone(), world.checkpoint());
        let mismatch = world.check_fits(self).err();
        let keys = if mismatch.is_none() { then.changed_chunks(&now) } else { Vec::new() };
        let cells = keys.into_iter().flat_map(move |key| match then.changes_in(key, &now) {
            Ok(changes) => changes.into_iter().map(Ok).collect(),
            Err(error) => vec![Err(error)],
        });
        mismatch.map(Err).into_iter().chain(cells)
    }

    fn changes_in(&self, key: ChunkKey, now: &Self) -> Result<Vec<CellChange<S>>, StoreError> {
        let chunks = [self.read_chunk(key)?, now.read_chunk(key)?];
        let cell = |chunk: &Option<ChunkRef<'_, S>>, slot| {
            chunk.as_ref().map_or(S::EMPTY, |it| it.get(slot))
        };
        // Whichever is earlier catches up with the other's ageing.
        let behind = [now.decay_steps_since(self), self.decay_steps_since(now)];
        let [a, b] =
            [0, 1].map(|i| chunks[i].clone().map(|it| it.older_by(behind[i].unwrap_or(0))));
        let differing = Bitboard::from_fn(|slot| !cell(&a, slot).is_same(&cell(&b, slot)));
        let change = |slot| {
            let [then, now] = chunks.each_ref().map(|chunk| cell(chunk, slot));
            (!then.is_same(&now)).then(|| CellChange { position: key.position(slot), then, now })
        };
        Ok(differing.slots().filter_map(change).collect())
    }

    /// A world of its own that starts from the checkpoint and shares its pages, with the budget of
    /// the world that it came from, if that had one. Use it to save on another thread.
    ///
    /// # Errors
    ///
    /// If pages that do not fit the budget cannot be written to the spill file.
    ///
    /// # Examples
    ///
    /// ```
    /// let mut world = hex_store::world_empty();
    /// world.set_tick(7);
    /// let checkpoint = world.checkpoint();
    /// let worker = std::thread::spawn(move || checkpoint.to_world().map(|copy| copy.tick()));
    /// world.set_tick(8);
    /// assert_eq!(worker.join().unwrap()?, 7);
    /// # Ok::<(), hex_store::StoreError>(())
    /// ```
    pub fn to_world(&self) -> Result<SparseResidentWorld<H, S>, StoreError> {
        let budget = self.page_capacity.saturating_mul(S::PAGE_BYTE_SIZE);
        let residency = SparseResident::beside::<S>(&self.shelf, self.shape, budget);
        let mut world = HexWorld::blank(residency, self.generator.clone(), self.shelf.clone());
        world.restore(self).map(|()| world)
    }
}

fn sorted(mut keys: Vec<ChunkKey>) -> Vec<ChunkKey> {
    keys.sort_unstable();
    keys
}

impl<H: Shape, S: Schema> fmt::Debug for Checkpoint<H, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Checkpoint")
            .field("tick", &self.tick())
            .field("chunks", &self.chunk_count())
            .finish_non_exhaustive()
    }
}
