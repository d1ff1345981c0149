//! Where a search gets its cells, with or without I/O.

use fearless_simd::Level;
use hex_core::{ChunkKey, Schema, Shape};
use hex_store::engine::{Engine, PageRef, SharedPage};
use hex_store::{HexWorld, Residency, StoreError};

use super::{ChunkNumbers, Node, split};
use crate::access::Lookup;

/// A world as a search sees it. However often it asks for a chunk, that is loaded once.
pub(crate) trait Source {
    type Shape: Shape;
    type Residency: Residency<Shape = Self::Shape>;
    type Cell: Schema;
    /// The cells of a chunk, for as long as the search lasts.
    type Kept;

    fn world(&self) -> &HexWorld<Self::Residency, Self::Cell>;

    #[inline]
    fn shape(&self) -> Self::Shape {
        *self.world().shape()
    }

    #[inline]
    fn simd_level(&self) -> Level {
        self.world().simd_level()
    }

    /// A chunk, until the next is asked for.
    fn page(&mut self, key: ChunkKey) -> Result<Lookup<'_, Self::Cell>, StoreError>;

    /// Adds a chunk to those [`kept`](Self::kept), and returns whether it is missing. If it is,
    /// or there is no key, empty cells stand in.
    fn keep(&mut self, key: Option<ChunkKey>) -> Result<bool, StoreError>;

    fn kept(&self) -> &[Self::Kept];

    fn read(&self, chunk: &Self::Kept, slot: usize) -> Self::Cell;

    #[inline(always)]
    fn cell(&self, node: Node) -> Self::Cell {
        let (chunk, slot) = split(node);
        self.read(&self.kept()[chunk], slot)
    }
}

/// The memory that sources reuse.
pub(crate) struct SourceScratch<S: Schema> {
    /// Always empty: only its capacity is of use.
    borrowed: Vec<PageRef<'static, S>>,
    /// A share in the page of each chunk in `copied`, while a search lasts.
    copies: Vec<SharedPage<S>>,
    copied: ChunkNumbers,
    /// The number of each kept chunk's copy.
    kept: Vec<usize>,
}

impl<S: Schema> Default for SourceScratch<S> {
    fn default() -> Self {
        Self {
            borrowed: Vec::new(),
            copies: Vec::new(),
            copied: ChunkNumbers::default(),
            kept: Vec::new(),
        }
    }
}

/// Borrows the chunks that are in memory.
pub(crate) struct Resident<'w, R: Residency, S: Schema> {
    world: &'w HexWorld<R, S>,
    blank: PageRef<'w, S>,
    pages: Vec<PageRef<'w, S>>,
    home: &'w mut Vec<PageRef<'static, S>>,
}

impl<'w, R: Residency, S: Schema> Resident<'w, R, S> {
    pub(crate) fn new(world: &'w HexWorld<R, S>, scratch: &'w mut SourceScratch<S>) -> Self {
        let (blank, home) = (PageRef::new(world.blank_page()), &mut scratch.borrowed);
        Self { world, blank, pages: recycle(std::mem::take(home)), home }
    }
}

impl<R: Residency, S: Schema> Drop for Resident<'_, R, S> {
    fn drop(&mut self) {
        *self.home = recycle(std::mem::take(&mut self.pages));
    }
}

/// Empties a list and frees it of its lifetime. Collecting in place keeps the allocation.
#[inline]
fn recycle<'new, S: Schema>(mut pages: Vec<PageRef<'_, S>>) -> Vec<PageRef<'new, S>> {
    pages.clear();
    pages.into_iter().map(|_| unreachable!("the list is empty")).collect()
}

impl<'w, R: Residency, S: Schema> Source for Resident<'w, R, S> {
    type Shape = R::Shape;
    type Residency = R;
    type Cell = S;
    type Kept = PageRef<'w, S>;

    #[inline]
    fn world(&self) -> &HexWorld<R, S> {
        self.world
    }

    fn page(&mut self, key: ChunkKey) -> Result<Lookup<'_, S>, StoreError> {
        Ok(self.world.try_page(key))
    }

    #[inline]
    fn keep(&mut self, key: Option<ChunkKey>) -> Result<bool, StoreError> {
        let page = key.map_or(Ok(None), |key| self.world.try_page(key));
        self.pages.push(page.ok().flatten().unwrap_or(self.blank));
        Ok(page.is_err())
    }

    #[inline(always)]
    fn kept(&self) -> &[PageRef<'w, S>] {
        &self.pages
    }

    #[inline(always)]
    fn read(&self, chunk: &PageRef<'w, S>, slot: usize) -> S {
        chunk.get(slot)
    }
}

/// Loads or generates each chunk, and keeps a share in its page. That outlives any eviction, so no
/// budget makes a search load a chunk twice.
pub(crate) struct Fetching<'w, R: Residency, S: Schema> {
    world: &'w mut HexWorld<R, S>,
    scratch: &'w mut SourceScratch<S>,
}

impl<'w, R: Residency, S: Schema> Fetching<'w, R, S> {
    pub(crate) fn new(world: &'w mut HexWorld<R, S>, scratch: &'w mut SourceScratch<S>) -> Self {
        scratch.copied.clear();
        scratch.kept.clear();
        Self { world, scratch }
    }

    /// The number of a chunk's copy.
    fn copy(&mut self, key: ChunkKey) -> Result<usize, StoreError> {
        let SourceScratch { copies, copied, .. } = self.scratch;
        if let Some(number) = copied.get(key) {
            return Ok(number);
        }
        self.world.ensure_resident(key).map_err(Into::into)?;
        copies.push(self.world.read_page(key)?);
        Ok(copied.add(key))
    }
}

/// Giving up the shares lets the world write to its pages again without copying them.
impl<R: Residency, S: Schema> Drop for Fetching<'_, R, S> {
    fn drop(&mut self) {
        self.scratch.copies.clear();
    }
}

impl<R: Residency, S: Schema> Source for Fetching<'_, R, S> {
    type Shape = R::Shape;
    type Residency = R;
    type Cell = S;
    type Kept = usize;

    #[inline]
    fn world(&self) -> &HexWorld<R, S> {
        self.world
    }

    fn page(&mut self, key: ChunkKey) -> Result<Lookup<'_, S>, StoreError> {
        let number = self.copy(key)?;
        Ok(Ok(Some(PageRef::new(&self.scratch.copies[number]))))
    }

    fn keep(&mut self, key: Option<ChunkKey>) -> Result<bool, StoreError> {
        let number = key.map_or(Ok(usize::MAX), |key| self.copy(key))?;
        self.scratch.kept.push(number);
        Ok(false)
    }

    #[inline(always)]
    fn kept(&self) -> &[usize] {
        &self.scratch.kept
    }

    #[inline(always)]
    fn read(&self, &number: &usize, slot: usize) -> S {
        self.scratch.copies.get(number).map_or(S::EMPTY, |page| page.get(slot))
    }
}
