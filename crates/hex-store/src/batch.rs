//! A change to many chunks that is made all at once or not at all.
//!
//! Rules, decay, replicas and restores all work the same way. While they work out the new pages
//! they only read the world, and whatever can fail happens then. The pages wait in a [`Batch`], in
//! memory as far as the budget allows and otherwise in the spill file. Putting them in needs no I/O,
//! as a spilled page is put in by noting its place. So a step that fails has changed nothing.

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
    /// Its other planes have no meaning, and are kept to be written over.
    pub(crate) content: Box<Content<S>>,
    /// The fields that `content` has.
    pub(crate) own: FieldSet,
    /// Those of them that changed.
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

    /// Starts to fetch the list of its planes into the cache.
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

    /// Becomes the cells of a plain page.
    pub fn set_page(&mut self, old: &SharedPage<S>, page: &Page<S>) {
        self.changed = old.differences_from(page, FieldSet::ALL);
        (self.own, self.cells) = (self.changed, Footprint::ALL);
        self.content.page.copy_from(page, self.own);
    }

    /// Takes the unchanged fields from `old`, for when that is not the world's own page.
    #[inline]
    pub fn complete(&mut self, old: &SharedPage<S>) {
        self.content.page.share(old, FieldSet::ALL.without(self.own));
        self.own = FieldSet::ALL;
    }

    /// Empties some cells.
    pub fn empty_cells(&mut self, old: &SharedPage<S>, cells: &Bitboard) {
        self.complete(old);
        self.content.page.empty_cells(cells);
        let unchanged = FieldSet::ALL.without(self.content.page.differences(old, FieldSet::ALL));
        self.changed = self.changed.without(unchanged);
    }

    /// Works out which cells of some `rows` are filled, once the page has all its values. The
    /// other rows are as `known`.
    #[inline]
    pub fn seal(&mut self, old: &SharedPage<S>, known: &Bitboard, rows: u32, level: Level) {
        let (Content { page, filled, count, .. }, own) = (&mut *self.content, self.own);
        dispatch!(level, simd => {
            *filled = *known;
            *count = refill(simd, [page, old], own, rows, filled);
        });
    }
}

/// Works out some `rows` of `filled` for the page that has its `own` fields over those of the old
/// one, and returns the count.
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
    /// The pages in the spill file. That can be every chunk of a world, so they are kept small.
    pub(crate) spilled: RecordList,
    /// What the feed is to say of a spilled page, if not that every field changed.
    pub(crate) spilled_changes: AHashMap<ChunkKey, Option<FieldSet>>,
    pub(crate) removed: Vec<ChunkKey>,
    /// The chunks that were found to hold nothing but empty cells.
    pub(crate) blank: Vec<ChunkKey>,
    /// The world's count of decay steps afterwards.
    pub(crate) decay_steps: u64,
    /// How many more pages may wait in memory, and how many of those may be of chunks that are not
    /// resident.
    pub(crate) room: usize,
    pub(crate) unused: usize,
    /// Pages to write over. After a step that asked for them, they are kept for the next.
    pub(crate) spares: Vec<NextPage<S>>,
    pub(crate) keeps_spares: bool,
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

    /// Whether no cell changes.
    pub fn is_empty(&self) -> bool {
        self.pages.is_empty() && self.spilled.is_empty() && self.removed.is_empty()
    }

    /// Ages every filled cell and kills none, as a replica does. It comes before any page.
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

    /// Takes room in memory for the page of a chunk, if there is any. A page that the world or a
    /// checkpoint has in memory anyway `is_shared`.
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
