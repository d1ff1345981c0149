//! Fields in which every step costs the same, flooded a chunk at a time on bitboards.
//!
//! Each level moves the front one step in all six directions, which is a few shifts of each
//! chunk's board.

use std::hint::select_unpredictable;

use fearless_simd::dispatch;
use hex_core::{Axial, Bitboard, CHUNK_SIDE, ChunkKey, Direction, InChunk, Schema, set_bits};

use super::FieldRequest;
use super::costs::Costs;
use super::slices::Slices;
use crate::search::{ChunkNumbers, Source, row_bits, usable_cells};
use crate::{Movement, PathError, Step};

/// The rows of a chunk's front, between the last row of the chunk to the west and the first of the
/// one to the east.
type Front = [u32; CHUNK_SIDE + 2];

const NO_FRONT: Front = [0; CHUNK_SIDE + 2];

/// The basin that stands in for chunks not yet opened. A chunk's own is its number plus 1.
const NOWHERE: u32 = 0;

/// A chunk being flooded.
#[derive(Default)]
#[repr(C, align(64))]
struct Basin {
    /// The cells that the front has yet to reach.
    dry: Bitboard,
    /// The cells that pass the front on.
    conducts: Bitboard,
    /// The basins around, by direction.
    links: [u32; 6],
    /// A bit for each direction in which the chunk has yet to be opened.
    unlinked: u32,
    /// The last level for which it was listed as active.
    listed: u32,
    is_missing: bool,
    /// Whether a front has been in it.
    is_wet: bool,
}

/// The memory that floods reuse.
#[derive(Default)]
pub(crate) struct FloodScratch {
    basins: Vec<Basin>,
    /// For each basin: what the even levels and the odd levels reached.
    fronts: Vec<[Front; 2]>,
    /// The basins that the next level can reach, and room to list more without a branch.
    active: Vec<u32>,
    /// The same for the level under way.
    flooding: Vec<u32>,
}

struct Flood<'a, W, M: ?Sized> {
    source: W,
    request: &'a FieldRequest,
    movement: &'a M,
    backward: bool,
    level: u32,
    numbers: ChunkNumbers,
    slices: Vec<Slices>,
    scratch: FloodScratch,
    active_count: usize,
    wet_count: usize,
    missing: Vec<(u32, ChunkKey)>,
}

/// Floods up to `max_steps` from the request's sources, and returns the costs and the missing
/// chunks that could change them. The shape must not wrap.
pub(super) fn flood<W: Source>(
    source: W,
    request: &FieldRequest,
    movement: &(impl Movement<W::Cell> + ?Sized),
    backward: bool,
    max_steps: u64,
    reused: &mut FloodScratch,
) -> Result<(Costs, Vec<ChunkKey>), PathError> {
    let mut scratch = std::mem::take(reused);
    // The field may well be as large as the last, and growing it would copy it.
    let slices = Vec::with_capacity(if max_steps > 256 { scratch.basins.len() } else { 0 });
    scratch.basins.clear();
    scratch.fronts.clear();
    scratch.add(Basin::default());
    let (level, numbers, active_count, wet_count, missing) = Default::default();
    let mut flood = Flood {
        source,
        request,
        movement,
        backward,
        level,
        numbers,
        slices,
        scratch,
        active_count,
        wet_count,
        missing,
    };
    dispatch!(flood.source.simd_level(), _ => flood.run(max_steps))?;

    let Flood { numbers, mut slices, scratch, mut missing, .. } = flood;
    for (slices, basin) in slices.iter_mut().zip(&scratch.basins[1..]) {
        slices.covered =
            if basin.is_missing { Bitboard::EMPTY } else { slices.covered & !basin.dry };
    }
    *reused = scratch;
    if slices.capacity() > 2 * slices.len() {
        slices.shrink_to_fit();
    }
    missing.sort_unstable();
    let missing = missing.into_iter().map(|(_, key)| key).collect();
    Ok((Costs::Flooded { numbers, slices, step_cost: movement.min_cost() }, missing))
}

impl FloodScratch {
    fn add(&mut self, basin: Basin) {
        self.basins.push(basin);
        self.fronts.push([NO_FRONT; 2]);
        self.active.resize(self.active.len().max(self.basins.len()), NOWHERE);
    }
}

impl<W: Source, M: Movement<W::Cell> + ?Sized> Flood<'_, W, M> {
    #[inline(always)]
    fn run(&mut self, max_steps: u64) -> Result<(), PathError> {
        self.seed()?;
        let mut flooding = std::mem::take(&mut self.scratch.flooding);
        while self.active_count > 0 {
            self.level += 1;
            flooding.extend(&self.scratch.active[..std::mem::take(&mut self.active_count)]);
            for &basin in &flooding {
                let reached = self.advance(basin as usize);
                if u64::from(self.level) < max_steps
                    || self.scratch.basins[basin as usize].is_missing
                {
                    self.pass_on(basin as usize, &reached)?;
                }
            }
            for basin in flooding.drain(..) {
                self.scratch.fronts[basin as usize][(self.level as usize - 1) % 2] = NO_FRONT;
            }
        }
        self.scratch.flooding = flooding;
        Ok(())
    }

    #[inline(never)]
    fn seed(&mut self) -> Result<(), PathError> {
        for sources in self.request.sources_by_chunk() {
            let (key, mut cells) = (sources[0].chunk_key(), Bitboard::EMPTY);
            sources.iter().for_each(|source| cells.set(source.slot(), true));
            let cells = cells & usable_cells(self.source.shape(), self.request.region, key);
            let basin = self.open(key)?;
            let (dry, slices) = (&mut self.scratch.basins[basin].dry, &mut self.slices[basin - 1]);
            (*dry, slices.covered) = (*dry & !cells, slices.covered | cells);
            slices.ways = [Bitboard::EMPTY, cells, cells];
            self.pass_on(basin, &cells)?;
        }
        Ok(())
    }

    /// Wets the cells of a basin that this level reaches, and returns them.
    #[inline(always)]
    fn advance(&mut self, index: usize) -> Bitboard {
        let (basin, slices) = (&mut self.scratch.basins[index], &mut self.slices[index - 1]);
        slices.count_to(self.level, &basin.dry);
        let front = |index: usize| &self.scratch.fronts[index][(self.level as usize - 1) % 2];
        let beside = |direction: Direction| front(basin.links[direction.index()] as usize);
        let around = [beside(Direction::NorthWest), front(index), beside(Direction::SouthEast)];
        let reached = step(around, &basin.dry, &mut slices.ways);
        basin.dry = basin.dry ^ reached;
        reached
    }

    /// Makes the cells that this level reached in a basin part of the next front.
    #[inline(always)]
    fn pass_on(&mut self, index: usize, reached: &Bitboard) -> Result<(), PathError> {
        let basin = &self.scratch.basins[index];
        let rows = if self.backward { (*reached & basin.conducts).rows } else { reached.rows };
        let (columns, [first, .., last]) = (rows.iter().fold(0, |any, row| any | row), rows);
        if columns == 0 {
            return Ok(());
        }
        let touches = [last, columns >> 31, first >> 31, first, columns & 1, last & 1];
        let sides = touches.iter().rfold(0u32, |sides, &bits| sides << 1 | u32::from(bits != 0));
        if (!basin.is_wet | basin.is_missing | (sides & basin.unlinked != 0))
            && !self.enter(index, sides)?
        {
            return Ok(());
        }

        let FloodScratch { basins, fronts, active, .. } = &mut self.scratch;
        let (links, this, next) = (basins[index].links, self.level as usize % 2, self.level + 1);
        fronts[index][this][1..=CHUNK_SIDE].copy_from_slice(&rows);
        let [east, west] = [Direction::East, Direction::West].map(|side| links[side.index()]);
        fronts[east as usize][this][0] = if east == NOWHERE { 0 } else { last };
        fronts[west as usize][this][CHUNK_SIDE + 1] = if west == NOWHERE { 0 } else { first };
        // Which sides a front touches is as good as random, so listing takes no branch.
        let mut count = self.active_count;
        let mut list = |basin: u32, is_touched: bool| {
            let listed = &mut basins[basin as usize].listed;
            active[count] = basin;
            count += usize::from(is_touched & (*listed != next));
            *listed = select_unpredictable(is_touched, next, *listed);
        };
        list(index as u32, true);
        for (basin, bits) in links.into_iter().zip(touches) {
            list(basin, (bits != 0) & (basin != NOWHERE));
        }
        self.active_count = count;
        Ok(())
    }

    /// Readies a basin for a front that touches these sides, and returns whether it may have one.
    #[inline(never)]
    fn enter(&mut self, index: usize, sides: u32) -> Result<bool, PathError> {
        let (basin, key) = (&mut self.scratch.basins[index], self.numbers.keys()[index - 1]);
        let is_new = !std::mem::replace(&mut basin.is_wet, true);
        if basin.is_missing {
            self.missing.extend(is_new.then_some((self.level, key)));
            return Ok(false);
        }
        self.wet_count += usize::from(is_new);
        if self.wet_count > self.request.max_chunks {
            return Err(PathError::FieldTooLarge { max_chunks: self.request.max_chunks });
        }
        let unopened = set_bits(sides & basin.unlinked);
        for key in unopened.filter_map(|side| key.neighbour(Direction::ALL[side])) {
            self.open(key)?;
        }
        Ok(true)
    }

    /// The basin of a chunk. If it is new, it is read and linked to those around it.
    fn open(&mut self, key: ChunkKey) -> Result<usize, PathError> {
        if let Some(chunk) = self.numbers.get(key) {
            return Ok(chunk + 1);
        }
        let usable = usable_cells(self.source.shape(), self.request.region, key);
        let level = self.source.simd_level();
        let lookup = if usable.is_empty() { Ok(None) } else { self.source.chunk(key)? };
        let walkable = dispatch!(level, _ => match &lookup {
            Ok(Some(cells)) => walkable(self.movement, key, &usable, |slot| cells.get(slot)),
            Ok(None) => walkable(self.movement, key, &usable, |_| W::Cell::EMPTY),
            Err(_) => usable,
        });
        // A unit can leave a cell that it could not enter.
        let (dry, conducts) = if self.backward { (usable, walkable) } else { (walkable, usable) };
        let mut basin = Basin { dry, conducts, is_missing: lookup.is_err(), ..Basin::default() };
        let index = self.numbers.add(key) + 1;
        for direction in Direction::ALL {
            let Some(other) = key.neighbour(direction).and_then(|key| self.numbers.get(key)) else {
                basin.unlinked |= 1 << direction.index();
                continue;
            };
            basin.links[direction.index()] = other as u32 + 1;
            let (other, back) = (&mut self.scratch.basins[other + 1], direction.opposite().index());
            (other.links[back], other.unlinked) = (index as u32, other.unlinked & !(1 << back));
        }
        self.scratch.add(basin);
        self.slices.push(Slices::new(self.level, dry));
        Ok(index)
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
    let mut walkable = Bitboard::EMPTY;
    for (row, (bits, &usable)) in walkable.rows.iter_mut().zip(&usable.rows).enumerate() {
        let can_enter = |column: usize| {
            let slot = row * CHUNK_SIDE + column;
            let to: (Axial, S) = (key.position(slot), cell(slot));
            movement.cost(Step::new(to, Direction::East, to)).is_some()
        };
        *bits = match usable {
            u32::MAX => row_bits(can_enter),
            _ => set_bits(usable).map(|column| u32::from(can_enter(column)) << column).sum(),
        };
    }
    walkable
}
