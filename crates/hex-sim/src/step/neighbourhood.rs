//! The pages that stepping one chunk reads, and which of their cells are frozen.

use hex_core::{
    Axial, Bitboard, CHUNK_SIDE, ChunkKey, Crossing, Direction, InChunk, Schema, Shape,
};
use hex_store::engine::{Engine, SharedPage};
use hex_store::{HexWorld, Residency, StoreError};

use super::Scope;
use super::copies::Copies;
use super::ring::{RING_LEN, index};

/// All that the step of one chunk reads: its own page and the six around it, with true ages.
#[derive(Clone, Copy)]
pub(super) struct Neighbourhood<'a, S: Schema> {
    pub(super) key: ChunkKey,
    pub(super) middle: &'a SharedPage<S>,
    /// In the order of [`Direction::ALL`].
    pub(super) around: [&'a SharedPage<S>; 6],
    pub(super) marks: &'a Marks,
    /// Whether `middle` is the world's resident page, and not a copy or the blank page. If so, the
    /// next page need hold only the fields that change.
    pub(super) is_worlds_own: bool,
    /// Whether slots of `middle` that are off the map hold cells from across a seam.
    pub(super) has_cells_across: bool,
}

impl<S: Schema> Neighbourhood<'_, S> {
    /// The cell in a row and column of the chunk or its ring, which are from -1 to 32.
    #[inline(always)]
    pub(super) fn get(&self, row: i32, column: i32) -> S {
        let [e, se, sw, w, nw, ne] = self.around;
        let page = match (row, column) {
            (..0, 32..) => sw,
            (..0, _) => w,
            (32.., ..0) => ne,
            (32.., _) => e,
            (_, ..0) => nw,
            (_, 32..) => se,
            _ => self.middle,
        };
        page.get(Axial { q: row, r: column }.slot())
    }
}

/// What a rule is told of the cells of a chunk and of the [ring](super::ring) around it, besides
/// their states. The arrays have the ring's layout.
pub(super) struct Marks {
    /// Whether each cell is left out of the step.
    pub(super) frozen: [bool; RING_LEN],
    /// For a position past a seam, the offset along `q` and along `r` to the cell it stands for.
    pub(super) laps: [[i32; RING_LEN]; 2],
    /// The cells of the chunk that are on the map, unless that is all of them.
    pub(super) inside: Option<Bitboard>,
}

impl Marks {
    pub(super) const NONE: Self = Self { frozen: [false; _], laps: [[0; _]; _], inside: None };

    /// Whether the cell in a row and column from -1 to 32 is frozen.
    #[inline(always)]
    pub(super) fn is_frozen(&self, row: i32, column: i32) -> bool {
        self.frozen.get(index(row, column)) == Some(&true)
    }

    /// Freezes the part of the layout that comes from the chunk `offset` chunks away, or the middle
    /// for an offset of 0. That chunk's cells in `except` are left as they are.
    fn freeze(&mut self, offset: Axial, except: &Bitboard) {
        let columns = ring_span(offset.r);
        for row in ring_span(offset.q) {
            let spared =
                except.rows[row as usize % CHUNK_SIDE] >> (columns.start as usize % CHUNK_SIDE);
            let frozen = &mut self.frozen[index(row, columns.start)..];
            if offset.r == 0 {
                frozen.iter_mut().zip(bools(!spared)).for_each(|(frozen, more)| *frozen |= more);
            } else {
                frozen[0] |= spared & 1 == 0;
            }
        }
    }
}

/// The bits of a word, lowest first.
#[inline]
fn bools(bits: u32) -> [bool; CHUNK_SIDE] {
    static BYTES: [[bool; 8]; 256] = {
        let (mut bytes, mut i) = ([[false; 8]; 256], 0);
        while i < 256 * 8 {
            bytes[i / 8][i % 8] = (i / 8) >> (i % 8) & 1 != 0;
            i += 1;
        }
        bytes
    };
    let mut bools = [false; CHUNK_SIDE];
    for (bools, byte) in bools.as_chunks_mut().0.iter_mut().zip(bits.to_le_bytes()) {
        *bools = BYTES[usize::from(byte)];
    }
    bools
}

/// The rows, or columns, of the layout that come from the chunk at `offset`, which is -1, 0 or 1.
#[inline]
fn ring_span(offset: i32) -> std::ops::Range<i32> {
    match offset {
        ..0 => -1..0,
        0 => 0..32,
        1.. => 32..33,
    }
}

/// Whether any of some `rows` of a chunk touch the chunk in `direction`.
#[inline(always)]
fn touch(rows: u32, direction: Direction) -> bool {
    match direction.offset().q {
        ..0 => rows & 1 != 0,
        0 => true,
        1.. => rows >> (CHUNK_SIDE - 1) != 0,
    }
}

/// Makes the [`Neighbourhood`] of one chunk after another. Resident pages are not copied.
pub(super) struct Gatherer<'w, R: Residency, S: Schema> {
    world: &'w HexWorld<R, S>,
    scope: &'w Scope,
    /// What an absent chunk reads as.
    empty: &'w SharedPage<S>,
    /// The pages that could not be borrowed, as they are on disk or their ages lag.
    copies: Copies<S>,
    /// Copies of pages in which cells past the seam hold the cells that they stand for.
    patched: Vec<(ChunkKey, SharedPage<S>)>,
    /// The marks of the present chunk. They are allocated for the first chunk that needs any.
    marks: Option<Box<Marks>>,
    /// Whether `marks` has been reset for the present chunk.
    marked: bool,
    /// Whether any of the laps in `marks` is not 0, so that a reset has to clear them.
    has_laps: bool,
    /// The last chunk that was [plain](Self::plain), with its page and those around it.
    window: Option<(ChunkKey, Pages<'w, S>)>,
}

/// The page of a chunk, and those around it.
type Pages<'w, S> = (&'w SharedPage<S>, [&'w SharedPage<S>; 6]);

/// A page that can be borrowed from the world, or else the index of its copy in
/// [`Gatherer::copies`].
type Found<'w, S> = Result<&'w SharedPage<S>, usize>;

impl<'w, R: Residency, S: Schema> Gatherer<'w, R, S> {
    pub(super) fn new(world: &'w HexWorld<R, S>, scope: &'w Scope) -> Self {
        Self {
            world,
            scope,
            empty: world.blank_page(),
            copies: Copies::new(),
            patched: Vec::new(),
            marks: None,
            marked: false,
            has_laps: false,
            window: None,
        }
    }

    /// The neighbourhood of some `rows` of a chunk. A page that they do not touch may be left empty.
    #[inline(always)]
    pub(super) fn gather(
        &mut self,
        key: ChunkKey,
        rows: u32,
    ) -> Result<Neighbourhood<'_, S>, StoreError> {
        let Some((middle, around)) = self.plain(key) else { return self.gather_any(key, rows) };
        self.window = Some((key, (middle, around)));
        let (marks, is_worlds_own) = (&Marks::NONE, !std::ptr::eq(middle, self.empty));
        Ok(Neighbourhood { key, middle, around, marks, is_worlds_own, has_cells_across: false })
    }

    /// The fast path: a chunk's page and those around it, if no cell is frozen and every page can
    /// be borrowed.
    #[inline(always)]
    fn plain(&self, key: ChunkKey) -> Option<Pages<'w, S>> {
        if !self.scope.is_everything(self.world) || !self.is_well_inside(key) {
            return None;
        }
        let beside = |direction| self.borrow(key.neighbour(direction)?);
        let [e, se, sw, w, nw, ne] = Direction::ALL;
        // Keys come in order, so four of the seven pages were usually found for the last chunk.
        let (middle, w, nw, ne) = match self.window {
            Some((last, (middle, [e, next, sw, ..]))) if key.neighbour(nw) == Some(last) => {
                (next, sw, middle, e)
            }
            _ => (self.borrow(key)?, beside(w)?, beside(nw)?, beside(ne)?),
        };
        Some((middle, [beside(e)?, beside(se)?, beside(sw)?, w, nw, ne]))
    }

    /// Whether a chunk and the ring around it are on the map.
    #[inline(always)]
    fn is_well_inside(&self, key: ChunkKey) -> bool {
        let (shape, origin) = (self.world.shape(), key.origin());
        // The map's columns and rows both grow with `q` and with `r`. So of the chunk and its ring,
        // (-1, -1) has the lowest of each and (32, 32) the highest. If those two are on the map, so
        // is everything between them.
        let holds =
            |offset| origin.checked_add((offset, offset)).is_some_and(|at| shape.contains(at));
        shape.bounds().is_none() || holds(-1) && holds(32)
    }

    /// The slow path of [`gather`](Self::gather), which handles frozen cells, the map's edge,
    /// seams, and pages that have to be copied.
    #[inline(never)]
    fn gather_any(&mut self, key: ChunkKey, rows: u32) -> Result<Neighbourhood<'_, S>, StoreError> {
        self.marked = false;
        self.patched.clear();
        for direction in Direction::ALL {
            if !key.neighbour(direction).is_some_and(|other| self.scope.contains(self.world, other))
            {
                self.marks().freeze(direction.offset(), &Bitboard::EMPTY);
            }
        }
        if !self.is_well_inside(key) {
            self.mark_outside(key)?;
        }
        let mut found = [Ok(self.empty); 6];
        for (direction, found) in Direction::ALL.into_iter().zip(&mut found) {
            if let Some(other) = key.neighbour(direction).filter(|_| touch(rows, direction)) {
                *found = self.find(other)?;
            }
        }
        let middle = self.find(key)?;
        let is_worlds_own = middle.is_ok_and(|page| !std::ptr::eq(page, self.empty));
        let (mut middle, mut around) = (self.page(middle), [self.empty; 6]);
        around.iter_mut().zip(found).for_each(|(page, found)| *page = self.page(found));
        for (other, page) in &self.patched {
            match Direction::ALL.into_iter().find(|&way| key.neighbour(way) == Some(*other)) {
                Some(direction) => around[direction.index()] = page,
                None => middle = page,
            }
        }
        let marks = self.marks.as_deref().filter(|_| self.marked).unwrap_or(&Marks::NONE);
        let has_cells_across = self.patched.iter().any(|(patched, _)| *patched == key);
        Ok(Neighbourhood { key, middle, around, marks, is_worlds_own, has_cells_across })
    }

    /// The marks of the present chunk, which start out clear.
    fn marks(&mut self) -> &mut Marks {
        let marks = self.marks.get_or_insert_with(|| Box::new(Marks::NONE));
        if !std::mem::replace(&mut self.marked, true) {
            (marks.frozen, marks.inside) = (Marks::NONE.frozen, None);
            if std::mem::take(&mut self.has_laps) {
                marks.laps = Marks::NONE.laps;
            }
        }
        marks
    }

    /// Freezes the cells off the map, and fills in those that stand for cells across the seam.
    fn mark_outside(&mut self, key: ChunkKey) -> Result<(), StoreError> {
        let (shape, origin) = (self.world.shape(), key.origin());
        let (inside, marks) = (shape.mask(key), self.marks());
        if inside != Bitboard::FULL {
            marks.inside = Some(inside);
            marks.freeze(Axial::ORIGIN, &inside);
        }
        for direction in Direction::ALL {
            let inside =
                key.neighbour(direction).map_or(Bitboard::EMPTY, |other| shape.mask(other));
            if inside != Bitboard::FULL {
                marks.freeze(direction.offset(), &inside);
            }
        }
        for Crossing { beyond, across, .. } in shape.seam_crossings(key) {
            let found = self.find(across.chunk_key())?;
            let cell = self.page(found).get(across.slot());
            self.patch(beyond.chunk_key())?.set(beyond.slot(), cell);
            let at = index(beyond.q - origin.q, beyond.r - origin.r);
            self.marks().frozen[at] = !self.scope.contains(self.world, across.chunk_key());
            self.marks().laps[0][at] = across.q - beyond.q;
            self.marks().laps[1][at] = across.r - beyond.r;
            self.has_laps = true;
        }
        Ok(())
    }

    /// A private copy of a chunk's page, into which cells from across a seam can be written.
    fn patch(&mut self, key: ChunkKey) -> Result<&mut SharedPage<S>, StoreError> {
        let known = self.patched.iter().position(|(patched, _)| *patched == key);
        let index = known.unwrap_or(self.patched.len());
        if known.is_none() {
            let found = self.find(key)?;
            self.patched.push((key, self.page(found).clone()));
        }
        Ok(&mut self.patched[index].1)
    }

    #[inline(always)]
    fn find(&mut self, key: ChunkKey) -> Result<Found<'w, S>, StoreError> {
        match self.borrow(key) {
            Some(page) => Ok(Ok(page)),
            None => self.copies.hold(key, || self.world.read_page(key)).map(Err),
        }
    }

    /// The page of a chunk, unless it has to be copied.
    #[inline(always)]
    fn borrow(&self, key: ChunkKey) -> Option<&'w SharedPage<S>> {
        self.world.try_page(key).ok()?.map_or(Some(self.empty), |page| page.settled())
    }

    #[inline(always)]
    fn page(&self, found: Found<'w, S>) -> &SharedPage<S> {
        found.unwrap_or_else(|place| self.copies.get(place))
    }
}
