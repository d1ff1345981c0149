//! A chunk's cells outside any world, as checkpoints hold them and as loads and steps make them.

use fearless_simd::Level;
use hex_core::__private::Aligned;
use hex_core::{Bitboard, ChunkKey, FieldSet, Page, Planes, Schema, Shape};

use crate::ages::{Lag, UNWRITTEN};
use crate::page::SharedPage;
use crate::record::{Place, Record};
use crate::{Generator, StoreError};

/// A page with its filled cells and the decay step at which its ages were true, which is all that a
/// reader needs.
#[derive(Clone, Debug)]
pub(crate) struct Content<S: Schema> {
    pub(crate) page: SharedPage<S>,
    /// The filled cells. For scenery they are not worked out, and stay empty until it comes to
    /// exist.
    pub(crate) filled: Bitboard,
    /// The number of `filled`.
    pub(crate) count: u32,
    /// The decay step at which the page's ages were true, or [`UNWRITTEN`] if the chunk does not
    /// exist.
    pub(crate) settled_at: u64,
}

/// Buffers that loading and storing reuse.
pub(crate) struct Buffers<S: Schema> {
    pub(crate) bytes: Vec<u8>,
    /// The plain page that a generator writes to. It is made on first use.
    page: Option<Box<Aligned<Page<S>>>>,
    /// The fields of `page` that may not be all zero, and so must be cleared before its next use.
    used: FieldSet,
}

impl<S: Schema> Default for Buffers<S> {
    fn default() -> Self {
        Self { bytes: Vec::new(), page: None, used: FieldSet::NONE }
    }
}

impl<S: Schema> Content<S> {
    /// A chunk that does not exist, with the cells of `page`.
    #[inline]
    pub(crate) fn unwritten(page: SharedPage<S>) -> Self {
        Self { page, filled: Bitboard::EMPTY, count: 0, settled_at: UNWRITTEN }
    }

    /// Works out which cells are filled.
    #[inline]
    pub(crate) fn recount(&mut self) {
        self.set_filled(self.page.filled(Level::new()));
    }

    #[inline]
    pub(crate) fn set_filled(&mut self, filled: Bitboard) {
        (self.filled, self.count) = (filled, count(&filled));
    }

    /// Makes the stored ages of a chunk that exists true at decay step `now`.
    pub(crate) fn settle(&mut self, now: u64) {
        let lag = Lag::of::<S>(std::mem::replace(&mut self.settled_at, now), now);
        if lag.is_some()
            && self.count > 0
            && let Some(ages) = self.page.ages_mut()
        {
            lag.add_to_ages(ages, &self.filled.rows, Level::new());
        }
    }

    /// Replaces the cells with the scenery of `key`. Fields that come out all zero share the planes
    /// of `blank`, and take no memory.
    pub(crate) fn generate(
        &mut self,
        key: ChunkKey,
        generator: &(impl Generator<S> + ?Sized),
        (shape, blank): (&impl Shape, &SharedPage<S>),
        buffers: &mut Buffers<S>,
    ) -> Result<(), StoreError> {
        let page = &mut buffers.page.get_or_insert_with(|| Box::new(Aligned(Planes::EMPTY))).0;
        blank.copy_to(page, std::mem::replace(&mut buffers.used, FieldSet::ALL));
        generator.generate(key, page).map_err(|cause| StoreError::Generator { key, cause })?;
        buffers.used = self.page.fill(page, blank);
        (self.filled, self.count, self.settled_at) = (Bitboard::EMPTY, 0, UNWRITTEN);
        clip(&mut self.page, key, shape);
        Ok(())
    }

    /// Replaces the cells with those of a stored page. It fails unless the same cells are filled as
    /// `record` says, because the world's counts and its decay schedule rest on that record.
    pub(crate) fn decode(
        &mut self,
        key: ChunkKey,
        record: &Record,
        shape: &impl Shape,
        bytes: &[u8],
    ) -> Result<(), StoreError> {
        self.page.decode(bytes).map_err(|cause| StoreError::damaged(key, cause))?;
        clip(&mut self.page, key, shape);
        self.recount();
        self.settled_at = record.settled_at;
        let (found, stored) = (self.count, record.filled);
        let cause = match record.describes(&self.filled, found, S::HAS_AGE) {
            true => return Ok(()),
            false if found == stored.into() => {
                "other cells are filled than when it was stored".into()
            }
            false => format!("it has {found} filled cells but was stored with {stored}"),
        };
        Err(StoreError::damaged(key, format!("{cause}; has the schema's `filled` changed?")))
    }

    /// The [`Record`] to keep for the chunk once this page has been written to `place`.
    pub(crate) fn record(&self, place: Place) -> Record {
        Record::of(&self.filled, self.count, self.settled_at, place)
    }
}

/// Empties the cells of a chunk's page that are outside the shape.
#[inline]
pub(crate) fn clip<S: Schema>(page: &mut SharedPage<S>, key: ChunkKey, shape: &impl Shape) {
    let outside = !shape.mask(key);
    if !outside.is_empty() {
        page.empty_cells(&outside);
    }
}

/// The number of cells, counted with the processor's own instruction for it.
#[inline]
pub(crate) fn count(cells: &Bitboard) -> u32 {
    fearless_simd::dispatch!(Level::new(), _ => cells.count())
}
