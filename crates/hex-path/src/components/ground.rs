//! Asks the movement rule about a chunk, and keeps the answers as bitboards.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, u8x32};
use hex_core::{Axial, Bitboard, CHUNK_SIDE, ChunkKey, Direction, InChunk, Schema};
use hex_store::Residency;
use hex_store::engine::Engine;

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
    fn differs_from(&self, other: &Self) -> bool {
        !(self.members ^ other.members).is_empty() || self.entries != other.entries
    }
}

/// Reads the chunks with these `numbers`, and returns those whose ground is not the graph's.
pub(super) fn read_changed<R: Residency, S: Schema>(
    world: &mut impl WorldAccess<R, S>,
    graph: &Graph,
    numbers: Vec<u32>,
    movement: &(impl Movement<S> + ?Sized),
) -> Result<Vec<(u32, Ground)>, PathError> {
    let (mut changed, mut missing) = (Vec::with_capacity(numbers.len()), Vec::new());
    let level = world.world().simd_level();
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
        if ground.differs_from(&chunk.pieces.ground) {
            changed.push((number, ground));
        }
    }
    missing.sort_unstable();
    missing.dedup();
    if missing.is_empty() { Ok(changed) } else { Err(PathError::Indeterminate { missing }) }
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
    let mut members = chunk.outline.as_ref().map_or(Bitboard::FULL, |outline| outline.covered);
    for (row, cells) in members.rows.iter_mut().enumerate() {
        // A byte for each cell lets the rule run in vector lanes.
        let mut lanes = [0; CHUNK_SIDE];
        if *cells == u32::MAX {
            for (column, lane) in lanes.iter_mut().enumerate() {
                *lane = u8::from(admits(row * CHUNK_SIDE + column));
            }
            *cells = u8x32::load_array(simd, lanes).simd_ne(0).to_bitmask() as u32;
        } else {
            let admitted = |column| u32::from(admits(row * CHUNK_SIDE + column)) << column;
            *cells = hex_core::set_bits(*cells).fold(0, |all, column| all | admitted(column));
        }
    }
    members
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
    let cells: Vec<S> = match world.page(chunk.key)? {
        Ok(page) => (0..hex_core::CHUNK_CELLS)
            .map(|slot| page.map_or(S::EMPTY, |page| page.get(slot)))
            .collect(),
        Err(absent) => {
            missing.push(absent.key);
            return Ok(Ground::default());
        }
    };
    let covered = chunk.outline.as_ref().map_or(Bitboard::FULL, |outline| outline.covered);
    let mut entries = Box::new([Bitboard::EMPTY; 6]);
    let mut ask = |slot: usize, way: Direction, from: (Axial, S)| {
        let step = Step::new(from, way.opposite(), (chunk.key.position(slot), cells[slot]));
        entries[way.index()].set(slot, movement.cost(step).is_some());
    };
    for way in Direction::ALL {
        for slot in covered.slots() {
            let from = chunk.key.position(slot).neighbour(way);
            if let Some(from) =
                from.filter(|from| from.chunk_key() == chunk.key && covered.get(from.slot()))
            {
                ask(slot, way, (from, cells[from.slot()]));
            }
        }
    }
    for exits in chunk.exits().chunk_by(|a, b| a.chunk == b.chunk) {
        let key = graph.chunks[exits[0].chunk as usize].key;
        let Ok(page) = world.page(key)?.inspect_err(|_| missing.push(key)) else { continue };
        for exit in exits {
            let cell = page.map_or(S::EMPTY, |page| page.get(exit.other_slot.into()));
            ask(exit.slot.into(), exit.direction, (key.position(exit.other_slot.into()), cell));
        }
    }
    let members = entries.iter().fold(Bitboard::EMPTY, |all, &entered| all | entered);
    Ok(Ground { members, entries: Some(entries) })
}
