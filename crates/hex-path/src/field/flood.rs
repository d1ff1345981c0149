//! Fields in which every step costs the same, flooded a chunk at a time on bitboards.
//!
//! Each level moves the front one step in all six directions, which is a few shifts of each
//! chunk's board. Distances are kept bit-sliced, as Gray codes: from one level to the next only
//! one bit of the code flips, so a level flips that bit, in one plane, for all the cells not yet
//! reached. A cell keeps the code that it had when the front arrived.

use fearless_simd::{Level, dispatch};
use hex_core::{
    Axial, Bitboard, CHUNK_SIDE, ChunkKey, Direction, InChunk, Schema, Shape, set_bits,
};

use super::FieldRequest;
use crate::search::{ChunkNumbers, MOST_CHUNKS, Source, usable_cells};
use crate::{Movement, PathError, Step};

/// What a flood found in one chunk.
pub(super) struct Slices {
    covered: Bitboard,
    /// The bits of the index of the direction that the front arrived in, or of 6 at a source.
    ways: [Bitboard; 3],
    /// The level at which the chunk was opened.
    base: u32,
    /// The bits of the Gray code of each cell's level, less `base`.
    planes: Vec<Bitboard>,
}

impl Slices {
    /// The number of steps to a cell.
    #[inline]
    pub(super) fn steps(&self, slot: usize) -> Option<u32> {
        let decode =
            |high: u32, plane: &Bitboard| high << 1 | (high & 1 ^ u32::from(plane.get(slot)));
        self.covered.get(slot).then(|| self.base + self.planes.iter().rfold(0, decode))
    }

    /// The direction that the front arrived in, unless the cell is a source or not covered.
    #[inline]
    pub(super) fn way(&self, slot: usize) -> Option<Direction> {
        let index = self.ways.iter().rfold(0, |high, bits| high << 1 | usize::from(bits.get(slot)));
        Direction::ALL.get(index).copied().filter(|_| self.covered.get(slot))
    }
}

/// The rows of a chunk's front, between the last row of the chunk to the west and the first of the
/// one to the east.
type Front = [u32; CHUNK_SIDE + 2];

const NO_FRONT: Front = [0; CHUNK_SIDE + 2];
const UNLINKED: u32 = u32::MAX;

/// A chunk being flooded.
struct Basin {
    /// The cells that the front has yet to reach.
    dry: Bitboard,
    /// The cells that pass the front on.
    conducts: Bitboard,
    /// The numbers of the chunks around, by direction.
    links: [u32; 6],
    /// The level that the planes stand at.
    coded: u32,
    /// The last level for which it was listed as active.
    listed: Option<u32>,
    is_missing: bool,
    counted: bool,
}

/// A finished flood.
pub(super) struct Flooded {
    pub(super) numbers: ChunkNumbers,
    pub(super) slices: Vec<Slices>,
    pub(super) missing: Vec<ChunkKey>,
}

struct Flood<'a, H, S: Schema, M: ?Sized> {
    shape: H,
    source: &'a mut dyn Source<S>,
    request: &'a FieldRequest,
    movement: &'a M,
    backward: bool,
    level: u32,
    numbers: ChunkNumbers,
    slices: Vec<Slices>,
    basins: Vec<Basin>,
    /// For each chunk: what the even levels and the odd levels reached.
    fronts: Vec<[Front; 2]>,
    /// The chunks that the next level can reach.
    active: Vec<usize>,
    missing: Vec<(u32, ChunkKey)>,
    chunks_counted: usize,
}

/// Floods up to `max_steps` from the request's sources. The shape must not wrap.
pub(super) fn flood<H: Shape, S: Schema, M: Movement<S> + ?Sized>(
    (shape, source): (H, &mut dyn Source<S>),
    request: &FieldRequest,
    movement: &M,
    backward: bool,
    max_steps: u64,
) -> Result<Flooded, PathError> {
    let (numbers, slices, basins, fronts, active, missing) = Default::default();
    let mut flood = Flood {
        shape,
        source,
        request,
        movement,
        backward,
        level: 0,
        numbers,
        slices,
        basins,
        fronts,
        active,
        missing,
        chunks_counted: 0,
    };
    dispatch!(Level::new(), _ => flood.run(max_steps))?;
    flood.missing.sort_unstable();
    let missing = flood.missing.into_iter().map(|(_, key)| key).collect();
    Ok(Flooded { numbers: flood.numbers, slices: flood.slices, missing })
}

impl<H: Shape, S: Schema, M: Movement<S> + ?Sized> Flood<'_, H, S, M> {
    #[inline(always)]
    fn run(&mut self, max_steps: u64) -> Result<(), PathError> {
        self.seed()?;
        let mut active = Vec::new();
        while !self.active.is_empty() {
            self.level += 1;
            std::mem::swap(&mut active, &mut self.active);
            for &chunk in &active {
                let reached = self.advance(chunk);
                self.cover(chunk, &reached, u64::from(self.level) < max_steps)?;
            }
            for chunk in active.drain(..) {
                self.fronts[chunk][(self.level as usize - 1) % 2] = NO_FRONT;
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn seed(&mut self) -> Result<(), PathError> {
        for sources in self.request.sources.chunk_by(|a, b| a.chunk_key() == b.chunk_key()) {
            let (key, mut cells) = (sources[0].chunk_key(), Bitboard::EMPTY);
            sources.iter().for_each(|source| cells.set(source.slot(), true));
            let cells = cells & usable_cells(self.shape, self.request.region, key);
            let chunk = self.open(key)?;
            self.slices[chunk].ways = [Bitboard::EMPTY, cells, cells];
            self.cover(chunk, &cells, true)?;
        }
        Ok(())
    }

    /// The cells of a chunk that this level reaches, whose codes and ways it sets.
    #[inline(always)]
    fn advance(&mut self, chunk: usize) -> Bitboard {
        let (basin, slices) = (&mut self.basins[chunk], &mut self.slices[chunk]);
        let gray = |level: u32| (level - slices.base) ^ (level - slices.base) >> 1;
        for plane in set_bits(gray(basin.coded) ^ gray(self.level)) {
            if plane >= slices.planes.len() {
                slices.planes.resize(plane + 1, Bitboard::EMPTY);
            }
            slices.planes[plane] = slices.planes[plane] ^ basin.dry;
        }
        basin.coded = self.level;

        let last = (self.level as usize - 1) % 2;
        let front = |chunk: usize| self.fronts.get(chunk).map_or(&NO_FRONT, |both| &both[last]);
        let beside = |direction: Direction| front(basin.links[direction.index()] as usize);
        let around = [beside(Direction::NorthWest), front(chunk), beside(Direction::SouthEast)];
        step(around, &basin.dry, &mut slices.ways)
    }

    /// Records that this level reached some cells, and makes them the next front if it `goes_on`.
    #[inline(always)]
    fn cover(&mut self, chunk: usize, reached: &Bitboard, goes_on: bool) -> Result<(), PathError> {
        let (basin, slices) = (&mut self.basins[chunk], &mut self.slices[chunk]);
        if basin.is_missing {
            if !reached.is_empty() && !std::mem::replace(&mut basin.counted, true) {
                self.missing.push((self.level, self.numbers.keys()[chunk]));
            }
            return Ok(());
        }
        (basin.dry, slices.covered) = (basin.dry & !*reached, slices.covered | *reached);
        let rows = (*reached & basin.conducts).rows;
        let columns = rows.iter().fold(0, |any, row| any | row);
        if columns == 0 || !goes_on {
            return Ok(());
        }
        self.chunks_counted += usize::from(!std::mem::replace(&mut basin.counted, true));
        if self.chunks_counted > self.request.max_chunks.min(MOST_CHUNKS) {
            return Err(PathError::FieldTooLarge { max_chunks: self.request.max_chunks });
        }
        let (this, [first, .., last]) = (self.level as usize % 2, rows);
        self.fronts[chunk][this][1..=CHUNK_SIDE].copy_from_slice(&rows);
        self.activate(chunk);
        let touches = [last, columns >> 31, first >> 31, first, columns & 1, last & 1];
        let sides = touches.iter().rfold(0u32, |sides, &bits| sides << 1 | u32::from(bits != 0));
        for side in set_bits(sides) {
            let other = match self.basins[chunk].links[side] {
                UNLINKED => self.link(chunk, Direction::ALL[side])?,
                other => Some(other as usize),
            };
            let Some(other) = other else { continue };
            self.activate(other);
            let front = &mut self.fronts[other][this];
            front[0] |= if side == Direction::East.index() { last } else { 0 };
            front[CHUNK_SIDE + 1] |= if side == Direction::West.index() { first } else { 0 };
        }
        Ok(())
    }

    #[inline(always)]
    fn activate(&mut self, chunk: usize) {
        if self.basins[chunk].listed.replace(self.level) != Some(self.level) {
            self.active.push(chunk);
        }
    }

    #[inline(never)]
    fn link(&mut self, chunk: usize, direction: Direction) -> Result<Option<usize>, PathError> {
        self.numbers.keys()[chunk].neighbour(direction).map(|key| self.open(key)).transpose()
    }

    /// The number of a chunk. If it is new, it is read and linked to those around it.
    fn open(&mut self, key: ChunkKey) -> Result<usize, PathError> {
        if let Some(chunk) = self.numbers.get(key) {
            return Ok(chunk);
        }
        let usable = usable_cells(self.shape, self.request.region, key);
        let lookup = if usable.is_empty() { Ok(None) } else { self.source.chunk(key)? };
        let walkable = match &lookup {
            Ok(Some(cells)) => walkable(self.movement, key, &usable, |slot| cells.get(slot)),
            Ok(None) => walkable(self.movement, key, &usable, |_| S::EMPTY),
            Err(_) => usable,
        };
        let (chunk, is_missing) = (self.numbers.add(key), lookup.is_err());
        let links = Direction::ALL.map(|direction| {
            let other = key.neighbour(direction).and_then(|key| self.numbers.get(key));
            other.map_or(UNLINKED, |other| {
                self.basins[other].links[direction.opposite().index()] = chunk as u32;
                other as u32
            })
        });
        // A unit can leave a cell that it could not enter.
        let (dry, conducts) = if self.backward { (usable, walkable) } else { (walkable, usable) };
        let (coded, listed) = (self.level, None);
        self.basins.push(Basin { dry, conducts, links, coded, listed, is_missing, counted: false });
        let (covered, ways, planes) = (Bitboard::EMPTY, Default::default(), Vec::with_capacity(7));
        self.slices.push(Slices { covered, ways, base: self.level, planes });
        self.fronts.push([NO_FRONT; 2]);
        Ok(chunk)
    }
}

/// The dry cells beside the front, given that of the chunks at lower `r`, here and at higher `r`.
/// Each gets the first direction that leads to it from the front.
#[inline(always)]
fn step([low, here, high]: [&Front; 3], dry: &Bitboard, ways: &mut [Bitboard; 3]) -> Bitboard {
    let mut reached = Bitboard::EMPTY;
    for row in 0..CHUNK_SIDE {
        let from_low = |i: usize| here[i] << 1 | low[i] >> 31;
        let from_high = |i: usize| here[i] >> 1 | high[i] << 31;
        let mut left = dry.rows[row];
        let mut take = |offered: u32| {
            let taken = left & offered;
            left ^= taken;
            taken
        };
        take(here[row]);
        let (south_east, south_west) = (take(from_low(row + 1)), take(from_low(row + 2)));
        let west = take(here[row + 2]);
        let (north_west, north_east) = (take(from_high(row + 1)), take(from_high(row)));
        ways[0].rows[row] |= south_east | west | north_east;
        ways[1].rows[row] |= south_west | west;
        ways[2].rows[row] |= north_west | north_east;
        reached.rows[row] = dry.rows[row] ^ left;
    }
    reached
}

/// The cells of `usable` that can be entered.
#[inline(always)]
fn walkable<S: Copy>(
    movement: &(impl Movement<S> + ?Sized),
    key: ChunkKey,
    usable: &Bitboard,
    cell: impl Fn(usize) -> S,
) -> Bitboard {
    let can_enter = |slot: usize| {
        let to: (Axial, S) = (key.position(slot), cell(slot));
        movement.cost(Step::new(to, Direction::East, to)).is_some()
    };
    let rows = std::array::from_fn(|row| {
        if usable.rows[row] != u32::MAX {
            let bit = |column: usize| u32::from(can_enter(row * CHUNK_SIDE + column)) << column;
            return set_bits(usable.rows[row]).map(bit).sum();
        }
        let flags: [u8; CHUNK_SIDE] =
            std::array::from_fn(|i| can_enter(row * CHUNK_SIDE + i).into());
        // The product gathers the low bits of eight bytes in its top byte.
        let gather =
            |&bytes| (u64::from_le_bytes(bytes).wrapping_mul(0x0102_0408_1020_4080) >> 56) as u32;
        flags.as_chunks().0.iter().rfold(0, |high, bytes| high << 8 | gather(bytes))
    });
    Bitboard { rows }
}
