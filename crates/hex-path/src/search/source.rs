//! Where a search gets its cells, with or without I/O.

use fearless_simd::Level;
use hex_core::{ChunkKey, Page, Planes, Schema, Shape};
use hex_store::engine::{Engine, PageRef};
use hex_store::{ChunkRef, HexWorld, NotResident, Residency, StoreError};

use super::{Node, split};

/// A chunk as [`HexWorld::try_chunk`] gives it.
type Lookup<'w, S> = Result<Option<ChunkRef<'w, S>>, NotResident>;

/// A world as a search sees it. A search asks for each chunk once.
pub(crate) trait Source {
    type Shape: Shape;
    type Cell: Schema;
    /// The cells of a chunk, for as long as the search lasts.
    type Kept;

    fn shape(&self) -> Self::Shape;

    fn simd_level(&self) -> Level;

    /// A chunk, until the next is asked for.
    fn chunk(&mut self, key: ChunkKey) -> Result<Lookup<'_, Self::Cell>, StoreError>;

    /// Adds a chunk to those [`kept`](Self::kept), and returns whether it is missing. If it is,
    /// or there is no key, empty cells stand in.
    fn keep(&mut self, key: Option<ChunkKey>) -> Result<bool, StoreError>;

    fn kept(&self) -> &[Self::Kept];

    fn read(chunk: &Self::Kept, slot: usize) -> Self::Cell;

    #[inline(always)]
    fn cell(&self, node: Node) -> Self::Cell {
        let (chunk, slot) = split(node);
        Self::read(&self.kept()[chunk], slot)
    }
}

/// The memory that sources reuse.
pub(crate) struct SourceScratch<S: Schema> {
    /// Always empty: only its capacity is of use.
    borrowed: Vec<PageRef<'static, S>>,
    blank: Box<Page<S>>,
    copies: Vec<Page<S>>,
}

impl<S: Schema> Default for SourceScratch<S> {
    fn default() -> Self {
        Self { borrowed: Vec::new(), blank: Box::new(Planes::EMPTY), copies: Vec::new() }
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
        let (blank, home) = (PageRef::new(&*scratch.blank), &mut scratch.borrowed);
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
    type Cell = S;
    type Kept = PageRef<'w, S>;

    #[inline]
    fn shape(&self) -> R::Shape {
        *self.world.shape()
    }

    fn simd_level(&self) -> Level {
        self.world.simd_level()
    }

    fn chunk(&mut self, key: ChunkKey) -> Result<Lookup<'_, S>, StoreError> {
        Ok(self.world.try_chunk(key))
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
    fn read(chunk: &PageRef<'w, S>, slot: usize) -> S {
        chunk.get(slot)
    }
}

/// Loads or generates each chunk, and copies it. The copy outlives any eviction, so no budget
/// makes a search load a chunk twice.
pub(crate) struct Fetching<'w, R: Residency, S: Schema> {
    world: &'w mut HexWorld<R, S>,
    /// Those past `count` are left over from earlier searches.
    copies: &'w mut Vec<Page<S>>,
    count: usize,
}

impl<'w, R: Residency, S: Schema> Fetching<'w, R, S> {
    pub(crate) fn new(world: &'w mut HexWorld<R, S>, scratch: &'w mut SourceScratch<S>) -> Self {
        Self { world, copies: &mut scratch.copies, count: 0 }
    }
}

impl<R: Residency, S: Schema> Source for Fetching<'_, R, S> {
    type Shape = R::Shape;
    type Cell = S;
    type Kept = Page<S>;

    #[inline]
    fn shape(&self) -> R::Shape {
        *self.world.shape()
    }

    fn simd_level(&self) -> Level {
        self.world.simd_level()
    }

    fn chunk(&mut self, key: ChunkKey) -> Result<Lookup<'_, S>, StoreError> {
        fetch(self.world, key)
    }

    fn keep(&mut self, key: Option<ChunkKey>) -> Result<bool, StoreError> {
        let lookup = key.map_or(Ok(Ok(None)), |key| fetch(self.world, key))?;
        if self.count == self.copies.len() {
            self.copies.push(Planes::EMPTY);
        }
        match &lookup {
            Ok(Some(chunk)) => chunk.copy_to(&mut self.copies[self.count]),
            Ok(None) | Err(_) => self.copies[self.count].clear(),
        }
        self.count += 1;
        Ok(lookup.is_err())
    }

    #[inline(always)]
    fn kept(&self) -> &[Page<S>] {
        &self.copies[..self.count]
    }

    #[inline(always)]
    fn read(chunk: &Page<S>, slot: usize) -> S {
        chunk.get(slot)
    }
}

fn fetch<R: Residency, S: Schema>(
    world: &mut HexWorld<R, S>,
    key: ChunkKey,
) -> Result<Lookup<'_, S>, StoreError> {
    world.ensure_resident(key).map_err(Into::into)?;
    Ok(world.try_chunk(key))
}
