//! A change to many chunks that is made all at once or not at all.
//!
//! Rules, decay, replicas and restores all work in the same three stages:
//!
//! 1. *Stage.* They read the world and work out the new pages. These wait in a [`Batch`], in memory
//!    as far as the budget allows and otherwise in the spill file. All that can fail happens here,
//!    and the world's cells have not changed yet.
//! 2. *Put in.* A page in memory trades planes with the world's. For a page in the spill file, the
//!    chunk's record is pointed at it. Neither needs I/O, so this cannot fail.
//! 3. *Tidy.* A sparse world reloads the pages that it wants in memory, and gets back within its
//!    budget. A failure here loses nothing.
//!
//! `world/staging.rs` has the world's side of each stage.

use std::fmt;
use std::sync::Arc;

use ahash::AHashMap;
use fearless_simd::{Level, Simd, dispatch};
use hex_core::{Bitboard, CHUNK_SIDE, ChunkKey, Field, FieldSet, Page, Schema, Span, set_bits};

use crate::StoreError;
use crate::content::Content;
use crate::page::{SharedPage, row_where};
use crate::record_list::RecordList;
use crate::shelf::{Shelf, Shelved};
use crate::vector::prefetch;
use crate::write_log::Footprint;

/// The next page of a chunk, which holds only the fields that differ from the chunk's old page.
#[derive(Debug)]
pub struct NextPage<S: Schema> {
    /// The new page. Only the planes in `own` hold its values. The rest are left from earlier use,
    /// and are kept so that a later step need not allocate.
    pub(crate) content: Box<Content<S>>,
    /// The fields whose values are in `content`. The page is *complete* if that is all of them.
    pub(crate) own: FieldSet,
    /// The fields of `own` that differ from the old page.
    pub(crate) changed: FieldSet,
    /// The cells that may have changed.
    pub(crate) cells: Footprint,
}

impl<S: Schema> NextPage<S> {
    pub(crate) fn whole(content: Content<S>, changed: FieldSet) -> Self {
        Self { content: Box::new(content), own: FieldSet::ALL, changed, cells: Footprint::ALL }
    }

    /// The fields that differ from the old page.
    #[inline]
    pub fn changed(&self) -> FieldSet {
        self.changed
    }

    /// Starts to fetch the page's pointers to its planes into the processor's cache.
    #[inline(always)]
    pub fn prefetch_handle(&self) {
        prefetch(&*self.content);
    }

    /// The planes that a step will write over.
    #[inline(always)]
    pub fn planes(&self) -> &SharedPage<S> {
        &self.content.page
    }

    /// One field's values, for a step to write over.
    #[inline(always)]
    pub fn overwrite<F: Field<Schema = S>>(&mut self) -> &mut Span<F> {
        self.content.page.overwrite::<F>()
    }

    /// Takes note that a step has written all of some `fields`, and changed these `cells`.
    #[inline(always)]
    pub fn note_stepped(&mut self, fields: FieldSet, cells: Footprint) {
        (self.own, self.changed, self.cells) = (fields, fields, cells);
    }

    /// Takes the cells of a plain `page`, copying only the fields in which it differs from `old`.
    pub fn set_page(&mut self, old: &SharedPage<S>, page: &Page<S>) {
        self.changed = old.differences_from(page, FieldSet::ALL);
        (self.own, self.cells) = (self.changed, Footprint::ALL);
        self.content.page.copy_from(page, self.own);
    }

    /// Makes the page complete, by sharing its unchanged fields with `old`. That is needed unless
    /// `old` is the world's resident page, whose unchanged planes simply stay where they are.
    #[inline]
    pub fn complete(&mut self, old: &SharedPage<S>) {
        self.content.page.share(old, FieldSet::ALL.without(self.own));
        self.own = FieldSet::ALL;
    }

    /// Empties some cells. A field that then equals `old` again no longer counts as changed.
    pub fn empty_cells(&mut self, old: &SharedPage<S>, cells: &Bitboard) {
        self.complete(old);
        self.content.page.empty_cells(cells);
        let unchanged = FieldSet::ALL.without(self.content.page.differences(old, FieldSet::ALL));
        self.changed = self.changed.without(unchanged);
    }

    /// *Seals* the page once it has all its values: works out which of its cells are filled, and
    /// counts them. Only `rows` are looked at, and the other rows are copied from `known`.
    #[inline]
    pub fn seal(&mut self, old: &SharedPage<S>, known: &Bitboard, rows: u32, level: Level) {
        let (Content { page, filled, count, .. }, own) = (&mut *self.content, self.own);
        dispatch!(level, simd => {
            *filled = *known;
            *count = refill(simd, [page, old], own, rows, filled);
        });
    }
}

/// Recomputes some `rows` of `filled`, and returns the count of all filled cells. Each cell has its
/// `own` fields from `page`, and the rest from `old`.
#[inline(always)]
fn refill<S: Schema>(
    simd: impl Simd,
    [page, old]: [&SharedPage<S>; 2],
    own: FieldSet,
    rows: u32,
    filled: &mut Bitboard,
) -> u32 {
    for row in set_bits(rows).map(|row| row % CHUNK_SIDE) {
        filled.rows[row] = row_where(
            simd,
            #[inline(always)]
            |column| page.get_over(old, own, row * CHUNK_SIDE + column).is_filled(),
        );
    }
    filled.count()
}

/// New pages and removals that wait to go into a world together. Dropping it changes nothing.
pub struct Batch<S: Schema> {
    /// The pages in memory, and whether the change feed is to name each.
    pub(crate) pages: Vec<(ChunkKey, NextPage<S>, bool)>,
    /// The records of the pages that wait in the spill file. There can be one for every chunk of a
    /// world, so the list is compressed.
    pub(crate) spilled: RecordList,
    /// The fields that changed in a spilled page, or `None` if the change feed is not to name it. A
    /// page with no entry counts as changed in every field.
    pub(crate) spilled_changes: AHashMap<ChunkKey, Option<FieldSet>>,
    pub(crate) removed: Vec<ChunkKey>,
    /// The chunks that were found to hold nothing but empty cells, which later steps can skip.
    pub(crate) blank: Vec<ChunkKey>,
    /// The world's count of decay steps afterwards.
    pub(crate) decay_steps: u64,
    /// How many more new pages may wait in memory: the unused budget, plus a fixed allowance.
    pub(crate) room: usize,
    /// How many more chunks that are not resident may get a page in memory. Those pages stay there
    /// once the batch is in, so they must fit the unused budget alone.
    pub(crate) unused: usize,
    /// Pages that are free to be written over, which saves allocating new ones.
    pub(crate) spares: Vec<NextPage<S>>,
    /// Whether the pages that this batch replaces become `spares`. It is set by a stepper, which
    /// will want as many again in its next step.
    pub(crate) keeps_spares: bool,
    /// A buffer for one encoded page.
    pub(crate) bytes: Vec<u8>,
    pub(crate) shelf: Arc<Shelf>,
}

impl<S: Schema> Batch<S> {
    pub(crate) fn new(shelf: Arc<Shelf>) -> Self {
        Self {
            pages: Vec::new(),
            spilled: RecordList::default(),
            spilled_changes: AHashMap::new(),
            removed: Vec::new(),
            blank: Vec::new(),
            decay_steps: 0,
            room: 0,
            unused: 0,
            spares: Vec::new(),
            keeps_spares: false,
            bytes: Vec::new(),
            shelf,
        }
    }

    /// Ages every filled cell by `steps` and kills none, as a replica does. Call it before adding a
    /// page, as each page is taken to have true ages at the batch's count of decay steps.
    pub fn age_by(&mut self, steps: u16) {
        self.decay_steps += u64::from(steps);
    }

    /// Removes a chunk, if it exists.
    pub fn remove(&mut self, key: ChunkKey) {
        self.removed.push(key);
    }

    /// Notes that a chunk which gets no new page holds nothing but empty cells.
    pub fn note_blank(&mut self, key: ChunkKey) {
        self.blank.push(key);
    }

    /// Takes back a page that was not needed.
    #[inline]
    pub fn recycle(&mut self, mut page: NextPage<S>) {
        (page.own, page.changed) = (FieldSet::NONE, FieldSet::NONE);
        self.spares.push(page);
    }

    /// Reserves memory for a chunk's new page, and returns whether there was enough. `is_shared`
    /// says that a checkpoint has the page in memory already, so that it takes no more while it
    /// waits.
    #[inline]
    pub(crate) fn take_room(&mut self, is_resident: bool, is_shared: bool) -> bool {
        let (room, unused) = (usize::from(!is_shared), usize::from(!is_resident));
        let fits = self.room >= room && self.unused >= unused;
        if fits {
            (self.room, self.unused) = (self.room - room, self.unused - unused);
        }
        fits
    }

    /// Writes a page to the spill file.
    pub(crate) fn spill(&mut self, key: ChunkKey, content: &Content<S>) -> Result<(), StoreError> {
        let page = Shelved::write(&self.shelf, key, content, &mut self.bytes)?;
        self.spilled.push(key, page.into_record());
        Ok(())
    }
}

impl<S: Schema> Drop for Batch<S> {
    fn drop(&mut self) {
        self.shelf.release(self.spilled.iter().map(|(key, record)| (key, record.place)));
    }
}

impl<S: Schema> fmt::Debug for Batch<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Batch").finish_non_exhaustive()
    }
}
