//! Following the marked sides of cells round their loops.
//!
//! Only three cells meet at a vertex, so a loop never has a choice of ways. If a cell's next side
//! clockwise is marked, the loop turns onto it. If not, the cell beyond that side has the same
//! owner, and the loop goes on along that one.

use std::hint::select_unpredictable;

use crate::{Axial, CHUNK_CELLS, CHUNK_SIDE, ChunkKey, Direction, InChunk, Outline, Shape};

/// A cell and a way out of it.
type Side = (Axial, Direction);

/// The sides that no walk has passed yet, for each chunk that may have any, in key order.
pub(super) struct Marks {
    keys: Vec<ChunkKey>,
    has_seam: Vec<bool>,
    /// Bit `i` of a slot stands for the side that faces direction `i`.
    sides: Vec<[u8; CHUNK_CELLS]>,
}

impl Marks {
    pub(super) fn with_capacity(chunks: usize) -> Self {
        Self { keys: Vec::new(), has_seam: Vec::new(), sides: Vec::with_capacity(chunks) }
    }

    /// Adds a chunk after the others, and gives its sides to be marked.
    #[inline(always)]
    pub(super) fn add(&mut self, key: ChunkKey, has_seam: bool) -> &mut [u8; CHUNK_CELLS] {
        self.keys.push(key);
        self.has_seam.push(has_seam);
        self.sides.push_mut([0; CHUNK_CELLS])
    }

    /// Hands `found` each loop, with the index of the chunk and the slot in which it starts.
    pub(super) fn walk_all(
        &mut self,
        shape: impl Shape,
        found: &mut dyn FnMut(usize, usize, Outline),
    ) {
        let (mut path, mut trail) = (Vec::new(), [0; TRAIL_LEN]);
        for chunk in 0..self.keys.len() {
            let mut from = 0;
            while let Some((slot, direction)) = first_mark(&self.sides[chunk], from) {
                let start = (self.keys[chunk].position(slot), direction);
                self.walk(shape, chunk, start, (&mut path, &mut trail));
                found(chunk, slot, Outline { sides: path.clone() });
                from = slot;
            }
        }
    }

    /// Follows the loop from `start` into `path`, and clears its marks. The mark of `start` is
    /// cleared last, as the walk needs it to find its way back there.
    fn walk(
        &mut self,
        shape: impl Shape,
        first_chunk: usize,
        start: Side,
        (path, trail): (&mut Vec<Side>, &mut [u16; TRAIL_LEN]),
    ) {
        path.clear();
        let (mut chunk, mut side) = (first_chunk, start);
        loop {
            // Beside a seam any step may have to be wrapped, so those are taken one at a time.
            let (key, has_seam, sides) =
                (self.keys[chunk], self.has_seam[chunk], &mut self.sides[chunk]);
            let home = if chunk == first_chunk { packed(start) } else { u16::MAX };
            let (len, (cell, direction)) = walk_within(sides, side, home, has_seam, trail);
            path.extend(trail[..len].iter().map(|&passed| {
                let (slot, way) = (usize::from(passed >> 3) % CHUNK_CELLS, passed % 8);
                sides[slot] &= !(u8::from(passed != home) << way);
                (key.position(slot), Direction::ALL[usize::from(way).min(5)])
            }));
            side = (if has_seam { shape.wrap(cell).unwrap_or(cell) } else { cell }, direction);
            if side == start {
                self.sides[first_chunk][start.0.slot()] &= !(1 << start.1.index());
                return;
            }
            if side.0.chunk_key() != key {
                chunk = self.keys.partition_point(|&key| key < side.0.chunk_key());
            }
        }
    }
}

/// The first marked side. No slot before `from` has one.
fn first_mark(sides: &[u8; CHUNK_CELLS], from: usize) -> Option<(usize, Direction)> {
    let runs = sides.as_chunks::<64>().0;
    let run =
        (from / 64..runs.len()).find(|&run| runs[run].iter().fold(0, |any, it| any | it) != 0)?;
    let words = runs[run].as_chunks().0.iter().map(|&bytes| u128::from_le_bytes(bytes));
    let (word, bits) = words.enumerate().find(|&(_, bits)| bits != 0)?;
    let bit = bits.trailing_zeros() as usize;
    Some((run * 64 + word * 16 + bit / 8, Direction::ALL[bit % 8]))
}

/// Room for every side of a chunk.
const TRAIL_LEN: usize = 8 * CHUNK_CELLS;

/// A side within its chunk: eight times its slot, plus its direction.
#[inline]
fn packed((cell, direction): Side) -> u16 {
    (cell.slot() * 8 + direction.index()) as u16
}

/// The two ways on from a side.
#[derive(Clone, Copy)]
struct Fork {
    /// The cell's next side.
    next: u32,
    /// The side along which the cell beyond that one carries on, and the step to that cell.
    beyond: u32,
    step: Axial,
}

const FORKS: [Fork; 8] = {
    let (mut forks, mut side) = ([Fork { next: 0, beyond: 0, step: Axial::ORIGIN }; 8], 0);
    while side < 6 {
        let (next, beyond) = (Direction::ALL[side].rotated(1), Direction::ALL[side].rotated(-1));
        forks[side] = Fork { next: next as u32, beyond: beyond as u32, step: next.offset() };
        side += 1;
    }
    forks
};

/// Walks from a side until it leaves the chunk or comes back to the side `home`, or for just
/// `one_step`. Returns how many sides it has [`packed`] into `trail`, and the side that it has come
/// to.
///
/// The turns are unpredictable, so it selects between both ways and does not branch. It leaves the
/// marks for the caller to clear, so that no step has to wait for a write.
#[inline]
fn walk_within(
    sides: &[u8; CHUNK_CELLS],
    (cell, direction): Side,
    home: u16,
    one_step: bool,
    trail: &mut [u16; TRAIL_LEN],
) -> (usize, Side) {
    let origin = cell.chunk_key().origin();
    let (Axial { q: mut row, r: mut column }, mut way) = (cell - origin, direction as u32);
    let (mut len, mut here) = (0, packed((cell, direction)));
    loop {
        trail[len % TRAIL_LEN] = here;
        len += 1;
        let (fork, slot) = (FORKS[way as usize % 8], (row * CHUNK_SIDE as i32 + column) as usize);
        let stays = u32::from(sides[slot % CHUNK_CELLS]) & 1 << fork.next != 0;
        row = select_unpredictable(stays, row, row + fork.step.q);
        column = select_unpredictable(stays, column, column + fork.step.r);
        way = select_unpredictable(stays, fork.next, fork.beyond);
        here = ((row * CHUNK_SIDE as i32 + column) * 8 + way as i32) as u16;
        if one_step || (row | column) as u32 >= CHUNK_SIDE as u32 || here == home {
            return (len, (origin + (row, column), Direction::ALL[way as usize]));
        }
    }
}
