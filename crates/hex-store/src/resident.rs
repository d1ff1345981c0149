//! The pages that are in memory, and the quick way to find one.

use hex_core::{ChunkKey, Schema};

use crate::PageId;
use crate::directory::ChunkId;
use crate::frame::Frame;
use crate::id_set::Id;
use crate::page::SharedPage;

/// The part of a resident chunk that every read touches.
#[derive(Clone)]
pub(crate) struct Slot<S: Schema> {
    pub(crate) key: ChunkKey,
    pub(crate) page: SharedPage<S>,
}

/// The resident pages, each with its frame. `slots`, `frames` and `owners` are indexed by
/// [`PageId`].
///
/// A lookup first tries the *front*: a direct-mapped cache, indexed by `q * stride + r` modulo its
/// length. Chunks that are near each other get different places in it, and it needs no hashing. If
/// another chunk has taken the place, the directory finds the page.
#[derive(Clone)]
pub(crate) struct Resident<S: Schema> {
    pub(crate) slots: Vec<Slot<S>>,
    pub(crate) frames: Vec<Frame>,
    /// The chunk of each page, or [`ChunkId::NONE`] for a page that is vacant.
    owners: Vec<ChunkId>,
    vacant: Vec<PageId>,
    front: Vec<PageId>,
    /// About the square root of the front's length, so that a square of chunks fills it evenly.
    stride: u32,
    /// Empty cells. A field that is all zero shares its plane with this page.
    pub(crate) blank: SharedPage<S>,
}

const FRONT_PLACES_PER_PAGE: usize = 4;
const MAX_FRONT_PLACES: usize = 1 << 19;

impl<S: Schema> Resident<S> {
    pub(crate) fn new() -> Self {
        Self {
            slots: Vec::new(),
            frames: Vec::new(),
            owners: Vec::new(),
            vacant: Vec::new(),
            front: vec![PageId::NONE; 64],
            stride: 9,
            blank: SharedPage::blank(),
        }
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.slots.len() - self.vacant.len()
    }

    /// The pages, in an order that must not reach a result.
    pub(crate) fn ids(&self) -> impl Iterator<Item = PageId> {
        (0..self.owners.len()).filter(|&index| self.owners[index] != ChunkId::NONE).map(PageId::new)
    }

    #[inline(always)]
    pub(crate) fn find_in_front(&self, key: ChunkKey) -> Option<(PageId, &Slot<S>)> {
        let id = *self.front.get(self.front_place(key))?;
        self.slots.get(id.index()).filter(|slot| slot.key == key).map(|slot| (id, slot))
    }

    #[inline(always)]
    fn front_place(&self, key: ChunkKey) -> usize {
        let place = (key.q() as u32).wrapping_mul(self.stride).wrapping_add(key.r() as u32);
        place as usize & self.front.len().wrapping_sub(1)
    }

    /// Gives a page its place in the front, in case another has taken it.
    #[inline]
    pub(crate) fn promote(&mut self, id: PageId) {
        let place = self.front_place(self.key(id));
        self.front[place] = id;
    }

    /// Adds a page, with the frame of a chunk that does not exist. If it takes a vacant slot, it
    /// also returns the page that was left there, whose planes the next load can reuse.
    pub(crate) fn insert(
        &mut self,
        owner: ChunkId,
        key: ChunkKey,
        page: SharedPage<S>,
    ) -> (PageId, Option<SharedPage<S>>) {
        let (slot, mut spare) = (Slot { key, page }, None);
        let id = if let Some(id) = self.vacant.pop() {
            spare = Some(std::mem::replace(&mut self.slots[id.index()], slot).page);
            self.frames[id.index()] = Frame::UNWRITTEN;
            self.owners[id.index()] = owner;
            id
        } else {
            self.slots.push(slot);
            self.frames.push(Frame::UNWRITTEN);
            self.owners.push(owner);
            PageId::new(self.slots.len() - 1)
        };
        if self.front.len() < MAX_FRONT_PLACES.min(self.len() * FRONT_PLACES_PER_PAGE) {
            let places = self.front.len() * 2;
            (self.front, self.stride) = (vec![PageId::NONE; places], places.isqrt() as u32 | 1);
            self.ids().collect::<Vec<_>>().into_iter().for_each(|id| self.promote(id));
        }
        self.promote(id);
        (id, spare)
    }

    /// Takes a page out. The first slot to fall vacant keeps its planes, for
    /// [`insert`](Self::insert) to hand on. Any others free theirs.
    pub(crate) fn remove(&mut self, id: PageId) {
        let place = self.front_place(self.key(id));
        if self.front[place] == id {
            self.front[place] = PageId::NONE;
        }
        self.owners[id.index()] = ChunkId::NONE;
        if !self.vacant.is_empty() {
            self.slots[id.index()].page = self.blank.clone();
        }
        self.vacant.push(id);
    }

    #[inline(always)]
    pub(crate) fn key(&self, id: PageId) -> ChunkKey {
        self.slots[id.index()].key
    }

    #[inline]
    pub(crate) fn owner(&self, id: PageId) -> ChunkId {
        self.owners[id.index()]
    }

    #[inline(always)]
    pub(crate) fn frame(&self, id: PageId) -> &Frame {
        &self.frames[id.index()]
    }

    #[inline(always)]
    pub(crate) fn frame_mut(&mut self, id: PageId) -> &mut Frame {
        &mut self.frames[id.index()]
    }

    #[inline(always)]
    pub(crate) fn get(&self, id: PageId) -> (&SharedPage<S>, &Frame) {
        (&self.slots[id.index()].page, &self.frames[id.index()])
    }

    /// Lends several pages at once. `ids` must ascend.
    #[inline]
    pub(crate) fn each_mut(
        &mut self,
        ids: impl Iterator<Item = PageId>,
    ) -> impl Iterator<Item = (&mut SharedPage<S>, &mut Frame)> {
        let (mut slots, mut frames, mut next) = (self.slots.iter_mut(), self.frames.iter_mut(), 0);
        ids.map(move |id| {
            let skipped = id.index() - std::mem::replace(&mut next, id.index() + 1);
            let (slot, frame) =
                slots.nth(skipped).zip(frames.nth(skipped)).expect("it is resident");
            (&mut slot.page, frame)
        })
    }

    /// As [`get_mut`](Self::get_mut), and also the page in the following slot. A pass over many
    /// chunks is likely to need that one next, so it is worth prefetching.
    #[inline(always)]
    pub(crate) fn get_mut_and_next(
        &mut self,
        id: PageId,
    ) -> (&mut SharedPage<S>, &mut Frame, &SharedPage<S>) {
        let (slot, later) = self.slots[id.index()..].split_first_mut().expect("it is resident");
        let next = later.first().map_or(&self.blank, |next| &next.page);
        (&mut slot.page, &mut self.frames[id.index()], next)
    }

    #[inline(always)]
    pub(crate) fn get_mut(&mut self, id: PageId) -> (&mut SharedPage<S>, &mut Frame) {
        (&mut self.slots[id.index()].page, &mut self.frames[id.index()])
    }
}
