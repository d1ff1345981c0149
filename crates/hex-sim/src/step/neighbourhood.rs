//! A chunk and the ring of cells around it, copied into one block.

use hex_core::{Axial, Bitboard, CHUNK_SIDE, ChunkKey, Direction, InChunk, Planes, Schema, Shape};
use hex_store::{ChunkRef, HexWorld, Residency, StoreError};

use super::Scope;

/// The cells along each side of the block.
pub(super) const SIDE: usize = CHUNK_SIDE + 2;
const CELLS: usize = SIDE * SIDE;

/// The place in the block of a cell, by its offset from the chunk's origin: -1 to 32 on each axis.
#[inline(always)]
pub(super) const fn place(row: i32, column: i32) -> usize {
    (row + 1) as usize * SIDE + (column + 1) as usize
}

/// Everything that stepping one chunk reads, so that every cell finds its neighbours at the same
/// six offsets and the loop over a row can be vectorised.
pub(super) struct Neighbourhood<S: Schema> {
    pub(super) cells: S::Planes<CELLS>,
    pub(super) frozen: [bool; CELLS],
    /// For a position past the seam, how many `period`s lead from it to the cell it stands for.
    pub(super) laps: [i8; CELLS],
    pub(super) period: Axial,
    /// The cells of the chunk to step.
    pub(super) inside: Bitboard,
}

impl<S: Schema> Neighbourhood<S> {
    pub(super) fn new() -> Box<Self> {
        Box::new(Self {
            cells: Planes::EMPTY,
            frozen: [false; _],
            laps: [0; _],
            period: Axial::ORIGIN,
            inside: Bitboard::FULL,
        })
    }
}

/// The cells that one chunk gives to the block.
#[derive(Clone, Copy)]
struct Part {
    slot: usize,
    place: usize,
    rows: usize,
    columns: usize,
}

impl Part {
    /// The part of the chunk that lies `offset` chunks from the middle one.
    #[inline(always)]
    const fn at(offset: Axial) -> Self {
        const fn span(offset: i32) -> (i32, usize) {
            if offset == 0 {
                (0, CHUNK_SIDE)
            } else if offset < 0 {
                (-1, 1)
            } else {
                (32, 1)
            }
        }
        let ((row, rows), (column, columns)) = (span(offset.q), span(offset.r));
        Self { slot: Axial::new(row, column).slot(), place: place(row, column), rows, columns }
    }

    fn places(self) -> impl Iterator<Item = usize> {
        (0..self.rows)
            .flat_map(move |row| (0..self.columns).map(move |j| self.place + row * SIDE + j))
    }
}

/// The chunks last used. Going in key order, each is read from disk three times, not seven.
type Recent<'w, S> = [Option<(ChunkKey, Option<ChunkRef<'w, S>>)>; 16];

/// Fills a [`Neighbourhood`] for one chunk after another.
pub(super) struct Gatherer<'w, R: Residency, S: Schema> {
    world: &'w HexWorld<R, S>,
    scope: Scope<'w>,
    block: Box<Neighbourhood<S>>,
    /// Whether `frozen` or `laps` hold anything.
    marked: bool,
    recent: Recent<'w, S>,
}

impl<'w, R: Residency, S: Schema> Gatherer<'w, R, S> {
    pub(super) fn new(world: &'w HexWorld<R, S>, scope: Scope<'w>) -> Self {
        let mut block = Neighbourhood::new();
        block.period = world.shape().period().unwrap_or_default();
        Self { world, scope, block, marked: false, recent: Default::default() }
    }

    /// The neighbourhood of a chunk, or `None` if the chunk is known to stay empty.
    pub(super) fn gather(
        &mut self,
        key: ChunkKey,
    ) -> Result<Option<&Neighbourhood<S>>, StoreError> {
        if std::mem::take(&mut self.marked) {
            (self.block.frozen, self.block.laps) = ([false; _], [0; _]);
        }
        self.copy_ring(key)?;
        if matches!(self.scope, Scope::World { endless: true }) && !self.world.has_chunk(key) {
            let is_empty = |place| self.block.cells.get(place).is_same(&S::EMPTY);
            if Direction::ALL.iter().all(|way| Part::at(way.offset()).places().all(is_empty)) {
                return Ok(None);
            }
        }
        self.copy(Some(key), Part::at(Axial::ORIGIN))?;
        if self.world.shape().bounds().is_some() {
            self.mark_outside(key)?;
        }
        Ok(Some(&self.block))
    }

    /// Written out, so that each part's size is a constant to the compiler.
    #[inline(always)]
    fn copy_ring(&mut self, key: ChunkKey) -> Result<(), StoreError> {
        self.copy_side(key, Direction::East)?;
        self.copy_side(key, Direction::SouthEast)?;
        self.copy_side(key, Direction::SouthWest)?;
        self.copy_side(key, Direction::West)?;
        self.copy_side(key, Direction::NorthWest)?;
        self.copy_side(key, Direction::NorthEast)
    }

    #[inline(always)]
    fn copy_side(&mut self, key: ChunkKey, direction: Direction) -> Result<(), StoreError> {
        let (other, part) = (key.neighbour(direction), Part::at(direction.offset()));
        if !other.is_some_and(|other| self.is_stepped(other)) {
            self.freeze(part);
        }
        self.copy(other, part)
    }

    #[inline(always)]
    fn copy(&mut self, key: Option<ChunkKey>, part: Part) -> Result<(), StoreError> {
        let chunk = match key {
            Some(key) => read(self.world, &mut self.recent, key)?,
            None => None,
        };
        let cells = &mut self.block.cells;
        match chunk {
            Some(chunk) => {
                chunk.copy_block(part.slot, (part.rows, part.columns), cells, part.place, SIDE)
            }
            None => {
                for row in 0..part.rows {
                    (0..part.columns)
                        .for_each(|j| cells.set(part.place + row * SIDE + j, S::EMPTY));
                }
            }
        }
        Ok(())
    }

    #[cold]
    fn freeze(&mut self, part: Part) {
        self.marked = true;
        part.places().for_each(|place| self.block.frozen[place] = true);
    }

    #[inline]
    fn is_stepped(&self, key: ChunkKey) -> bool {
        match self.scope {
            Scope::World { .. } => self.world.generator().is_none() || self.world.has_chunk(key),
            Scope::Chosen(keys) => keys.binary_search(&key).is_ok(),
        }
    }

    /// Freezes the cells off the map, and fills in those that stand for cells across the seam.
    fn mark_outside(&mut self, key: ChunkKey) -> Result<(), StoreError> {
        let (shape, origin) = (self.world.shape(), key.origin());
        self.block.inside = shape.mask(key);
        // Columns and rows both grow with `q` and with `r`, so two corners vouch for the block.
        let holds =
            |offset: i32| origin.checked_add((offset, offset)).is_some_and(|at| shape.contains(at));
        if holds(-1) && holds(32) {
            return Ok(());
        }
        self.marked = true;
        for offset in Direction::ALL.map(Direction::offset).into_iter().chain([Axial::ORIGIN]) {
            let other = ChunkKey::try_new(key.q() + offset.q, key.r() + offset.r);
            let (inside, part) =
                (other.map_or(Bitboard::EMPTY, |other| shape.mask(other)), Part::at(offset));
            for row in 0..part.rows {
                let outside =
                    !inside.rows[part.slot / CHUNK_SIDE + row] >> (part.slot % CHUNK_SIDE);
                let frozen = &mut self.block.frozen[part.place + row * SIDE..][..part.columns];
                frozen
                    .iter_mut()
                    .enumerate()
                    .for_each(|(j, frozen)| *frozen |= outside >> j & 1 != 0);
            }
        }
        for (beyond, across) in shape.seam_cells(key).flat_map(|cell| shape.crossings(cell)) {
            let place = place(beyond.q - origin.q, beyond.r - origin.r);
            let chunk = read(self.world, &mut self.recent, across.chunk_key())?;
            self.block.cells.set(place, chunk.map_or(S::EMPTY, |chunk| chunk.get(across.slot())));
            self.block.frozen[place] = !self.is_stepped(across.chunk_key());
            self.block.laps[place] = (across.q - beyond.q).signum() as i8;
        }
        Ok(())
    }
}

#[inline]
fn read<'a, 'w, R: Residency, S: Schema>(
    world: &'w HexWorld<R, S>,
    recent: &'a mut Recent<'w, S>,
    key: ChunkKey,
) -> Result<Option<&'a ChunkRef<'w, S>>, StoreError> {
    let entry = &mut recent[((key.q() & 3) * 4 + (key.r() & 3)) as usize];
    if entry.as_ref().is_none_or(|(held, _)| *held != key) {
        *entry = Some((key, world.read_chunk(key).map_err(Into::into)?));
    }
    Ok(entry.as_ref().and_then(|(_, chunk)| chunk.as_ref()))
}
