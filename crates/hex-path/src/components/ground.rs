//! Asks the movement rule about a chunk, and keeps the answers as bitboards.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, u8x32};
use hex_core::{Axial, Bitboard, CHUNK_CELLS, CHUNK_SIDE, ChunkKey, Direction, Schema, set_bits};
use hex_store::Residency;
use hex_store::engine::Engine;

use super::flood::Rows;
use super::graph::{Chunk, Graph};
use crate::{Movement, PathError, Step, WorldAccess};

/// What a rule allows in one chunk.
#[derive(Clone, Default)]
pub(super) struct Ground {
    /// The covered cells that some step can enter.
    pub(super) members: Bitboard,
    /// If the rule sees steps, by direction: the cells that can be entered from the neighbour there.
    pub(super) entries: Option<Box<[Bitboard; 6]>>,
}

impl Ground {
    /// Whether a member can be entered from its neighbour in `direction`.
    #[inline]
    pub(super) fn admits(&self, slot: usize, direction: Direction) -> bool {
        self.entries.as_ref().is_none_or(|entries| entries[direction.index()].get(slot))
    }

    #[inline(always)]
    pub(super) fn differs_from(&self, other: &Self) -> bool {
        !(self.members ^ other.members).is_empty() || self.entries != other.entries
    }
}

/// Reads the ground of the chunks with these `numbers`, and hands each to `take`. After a chunk
/// that is missing, it only looks for more of those.
pub(super) fn read<R: Residency, S: Schema>(
    world: &mut impl WorldAccess<R, S>,
    graph: &mut Graph,
    numbers: impl IntoIterator<Item = u32>,
    movement: &(impl Movement<S> + ?Sized),
    mut take: impl FnMut(&mut Graph, u32, Ground),
) -> Result<(), PathError> {
    let (level, mut missing) = (world.world().simd_level(), Vec::new());
    for number in numbers {
        let chunk = &graph.chunks[number as usize];
        let ground = if graph.sees_steps {
            read_steps(world, graph, chunk, movement, &mut missing)?
        } else {
            let members = match world.page(chunk.key)? {
                Ok(Some(page)) => {
                    dispatch!(level, simd => read_cells(simd, chunk, |slot| page.get(slot), movement))
                }
                Ok(None) => {
                    dispatch!(level, simd => read_cells(simd, chunk, |_| S::EMPTY, movement))
                }
                Err(absent) => {
                    missing.push(absent.key);
                    continue;
                }
            };
            Ground { members, entries: None }
        };
        if missing.is_empty() {
            take(graph, number, ground);
        }
    }
    missing.sort_unstable();
    missing.dedup();
    if missing.is_empty() { Ok(()) } else { Err(PathError::Indeterminate { missing }) }
}

/// The covered cells that a rule admits, if it sees only the cell entered.
#[inline(always)]
fn read_cells<V: Simd, S: Schema>(
    simd: V,
    chunk: &Chunk,
    cell: impl Fn(usize) -> S,
    movement: &(impl Movement<S> + ?Sized),
) -> Bitboard {
    let admits = |slot: usize| {
        let entered = (chunk.key.position(slot), cell(slot));
        movement.cost(Step::new(entered, Direction::East, entered)).is_some()
    };
    select(simd, chunk.covered(), admits)
}

/// Those of the `cells` that pass a test, which is asked about no other slot.
#[inline(always)]
fn select<V: Simd>(simd: V, cells: &Bitboard, test: impl Fn(usize) -> bool) -> Bitboard {
    let mut passed = Bitboard::EMPTY;
    if (!Rows::load(simd, cells)).is_empty() {
        for (row, passed) in passed.rows.iter_mut().enumerate() {
            *passed = select_row(simd, row, &test);
        }
        return passed;
    }
    for (row, (passed, &cells)) in passed.rows.iter_mut().zip(&cells.rows).enumerate() {
        let bit = |column| u32::from(test(row * CHUNK_SIDE + column)) << column;
        *passed = match cells {
            u32::MAX => select_row(simd, row, &test),
            _ => set_bits(cells).fold(0, |all, column| all | bit(column)),
        };
    }
    passed
}

/// A bit for each cell of a row that passes a test. A byte for each lets it run in vector lanes.
#[inline(always)]
fn select_row<V: Simd>(simd: V, row: usize, test: &impl Fn(usize) -> bool) -> u32 {
    let mut lanes = [0; CHUNK_SIDE];
    for (column, lane) in lanes.iter_mut().enumerate() {
        *lane = u8::from(test(row * CHUNK_SIDE + column));
    }
    u8x32::load_array(simd, lanes).simd_ne(0).to_bitmask() as u32
}

/// Asks a rule about every step into the chunk from a covered cell. If it adds to `missing`, its
/// answer means nothing.
fn read_steps<R: Residency, S: Schema>(
    world: &mut impl WorldAccess<R, S>,
    graph: &Graph,
    chunk: &Chunk,
    movement: &(impl Movement<S> + ?Sized),
    missing: &mut Vec<ChunkKey>,
) -> Result<Ground, PathError> {
    let level = world.world().simd_level();
    let Ok(page) = world.page(chunk.key)?.inspect_err(|_| missing.push(chunk.key)) else {
        return Ok(Ground::default());
    };
    let cell = |slot| page.map_or(S::EMPTY, |page| page.get(slot));
    let cells: Vec<S> = (0..CHUNK_CELLS).map(cell).collect();
    let with_cell = |slot: usize| (chunk.key.position(slot), cells[slot % CHUNK_CELLS]);
    let allows = |slot, way: Direction, from| {
        movement.cost(Step::new(from, way.opposite(), with_cell(slot))).is_some()
    };
    let mut entries = Box::new(Direction::ALL.map(|way| {
        let offset = (way.offset().q * CHUNK_SIDE as i32 + way.offset().r) as isize;
        let test = |slot: usize| allows(slot, way, with_cell(slot.wrapping_add_signed(offset)));
        let cells = with_neighbour(chunk.covered(), way);
        dispatch!(level, simd => select(simd, &cells, test))
    }));
    for exits in chunk.exits().chunk_by(|a, b| a.chunk == b.chunk) {
        let key = graph.chunks[exits[0].chunk as usize].key;
        let Ok(page) = world.page(key)?.inspect_err(|_| missing.push(key)) else { continue };
        for exit in exits {
            let cell = page.map_or(S::EMPTY, |page| page.get(exit.other_slot.into()));
            let from = (key.position(exit.other_slot.into()), cell);
            entries[exit.direction.index()]
                .set(exit.slot.into(), allows(exit.slot.into(), exit.direction, from));
        }
    }
    let members = entries.iter().fold(Bitboard::EMPTY, |all, &entered| all | entered);
    Ok(Ground { members, entries: Some(entries) })
}

/// Those of the `cells` whose neighbour in a direction is one of them too.
fn with_neighbour(cells: &Bitboard, way: Direction) -> Bitboard {
    let Axial { q, r } = way.offset();
    let rows = std::array::from_fn(|row| {
        let beside = cells.rows.get(row.wrapping_add_signed(q as isize)).copied().unwrap_or(0);
        cells.rows[row] & (u64::from(beside) << 1 >> (1 + r)) as u32
    });
    Bitboard { rows }
}
