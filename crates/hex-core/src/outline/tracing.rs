//! Finding the loops around every territory: every run of touching cells with the same owner.
//!
//! First each chunk is compared with itself, moved one cell in each direction. That marks the sides
//! at which a territory ends, and needs no branch. A [walk](super::walking) then follows the marks.

use super::walking::Marks;
use crate::{
    Axial, CHUNK_CELLS, CHUNK_SIDE, ChunkKey, Direction, FieldValue, InChunk, Outline, Shape,
};

/// The owner of each cell of a chunk. Zero is nobody, and owns every slot outside the shape.
#[derive(Debug)]
pub struct Tile<V> {
    key: ChunkKey,
    owners: Owners<V>,
}

#[derive(Debug)]
enum Owners<V> {
    One(V),
    Many(Box<[V; CHUNK_CELLS]>),
}

impl<V: FieldValue> Tile<V> {
    /// The tile with `all` as its owners, or `None` if nobody owns any.
    #[inline(always)]
    pub fn new(key: ChunkKey, all: &[V; CHUNK_CELLS]) -> Option<Self> {
        let first = all[0];
        if all.iter().fold(true, |is_one, &owner| is_one & is_same(owner, first)) {
            return (!is_same(first, V::ZERO)).then_some(Self { key, owners: Owners::One(first) });
        }
        Some(Self { key, owners: Owners::Many(Box::new(*all)) })
    }

    #[inline(always)]
    fn owner(&self, slot: usize) -> V {
        match &self.owners {
            Owners::One(owner) => *owner,
            Owners::Many(owners) => owners[slot % CHUNK_CELLS],
        }
    }

    fn is_wholly(&self, owner: V) -> bool {
        matches!(self.owners, Owners::One(only) if is_same(only, owner))
    }
}

#[inline(always)]
fn is_same<V: FieldValue>(a: V, b: V) -> bool {
    a.to_bits() == b.to_bits()
}

/// The loops around the territories of `tiles`, which are in key order, each with its owner.
#[inline(always)]
pub fn trace<V: FieldValue>(shape: impl Shape, tiles: &[Tile<V>]) -> Vec<(V, Outline)> {
    let (mut marked, mut marks) = (Vec::new(), Marks::with_capacity(tiles.len()));
    let (mut cursors, mut padded) = ([0; 6], Padded([V::ZERO; PADDED_SIDE * PADDED_SIDE]));
    for tile in tiles {
        let mut around = [None; 6];
        for way in Direction::ALL {
            if let Some(key) = tile.key.neighbour(way) {
                around[way.index()] = seek(tiles, &mut cursors[way.index()], key);
            }
        }
        let is_inland =
            |other: Option<&Tile<V>>| other.is_some_and(|it| it.is_wholly(tile.owner(0)));
        if is_inland(Some(tile)) && around.into_iter().all(is_inland) {
            continue;
        }
        padded.fill(tile, around);
        let has_seam = padded.fill_across_seams(shape, tile.key, tiles);
        let sides = marks.add(tile.key, has_seam);
        padded.mark(sides);
        if has_seam {
            // An image can lie within the chunk, but is no cell of it.
            let inside = shape.mask(tile.key).rows;
            for (sides, cells) in sides.as_chunks_mut::<CHUNK_SIDE>().0.iter_mut().zip(inside) {
                for (column, marks) in sides.iter_mut().enumerate() {
                    *marks = if cells & 1 << column != 0 { *marks } else { 0 };
                }
            }
        }
        marked.push(tile);
    }
    let mut loops = Vec::new();
    marks.walk_all(shape, &mut |chunk, slot, outline| {
        loops.push((marked[chunk].owner(slot), outline))
    });
    loops
}

/// The tile of a chunk, if it has one. Keys must be asked for in order, as `cursor` only moves on.
#[inline(always)]
fn seek<'t, V>(tiles: &'t [Tile<V>], cursor: &mut usize, key: ChunkKey) -> Option<&'t Tile<V>> {
    while tiles.get(*cursor)?.key < key {
        *cursor += 1;
    }
    tiles.get(*cursor).filter(|tile| tile.key == key)
}

const PADDED_SIDE: usize = CHUNK_SIDE + 2;
const LAST: usize = CHUNK_SIDE - 1;

/// The owners of a chunk's cells and of the ring around them: rows and columns -1 to 32.
struct Padded<V>([V; PADDED_SIDE * PADDED_SIDE]);

impl<V: FieldValue> Padded<V> {
    #[inline(always)]
    fn fill(&mut self, tile: &Tile<V>, [e, se, sw, w, nw, ne]: [Option<&Tile<V>>; 6]) {
        let owner = |tile: Option<&Tile<V>>, slot| tile.map_or(V::ZERO, |tile| tile.owner(slot));
        let rows = self.0.as_chunks_mut::<PADDED_SIDE>().0;
        for row in 0..CHUNK_SIDE {
            copy_row(Some(tile), row, &mut rows[row + 1]);
            rows[row + 1][0] = owner(nw, row * CHUNK_SIDE + LAST);
            rows[row + 1][CHUNK_SIDE + 1] = owner(se, row * CHUNK_SIDE);
        }
        copy_row(w, LAST, &mut rows[0]);
        copy_row(e, 0, &mut rows[CHUNK_SIDE + 1]);
        rows[0][CHUNK_SIDE + 1] = owner(sw, LAST * CHUNK_SIDE);
        rows[CHUNK_SIDE + 1][0] = owner(ne, LAST);
    }

    /// Puts the owner of each cell across a seam where its image lies. Returns whether there is one.
    fn fill_across_seams(&mut self, shape: impl Shape, key: ChunkKey, tiles: &[Tile<V>]) -> bool {
        let mut has_seam = false;
        for step in shape.seam_crossings(key) {
            let found = tiles.binary_search_by_key(&step.across.chunk_key(), |tile| tile.key);
            let Axial { q, r } = step.beyond - key.origin() + (1, 1);
            self.0[q as usize * PADDED_SIDE + r as usize] =
                found.map_or(V::ZERO, |index| tiles[index].owner(step.across.slot()));
            has_seam = true;
        }
        has_seam
    }

    /// Sets bit `i` of each owned slot whose neighbour in direction `i` has another owner.
    #[inline(always)]
    fn mark(&self, sides: &mut [u8; CHUNK_CELLS]) {
        let rows = self.0.as_chunks::<PADDED_SIDE>().0;
        for (row, sides) in sides.as_chunks_mut::<CHUNK_SIDE>().0.iter_mut().enumerate() {
            let (west, here, east) = (&rows[row], &rows[row + 1], &rows[row + 2]);
            let mut marks = [0; CHUNK_SIDE];
            for (i, marks) in marks.iter_mut().enumerate() {
                let own = here[i + 1];
                let bit = |other: V, bit: u8| if is_same(own, other) { 0 } else { bit };
                let all = bit(east[i + 1], 1)
                    | bit(here[i + 2], 2)
                    | bit(west[i + 2], 4)
                    | bit(west[i + 1], 8)
                    | bit(here[i], 16)
                    | bit(east[i], 32);
                *marks = all & bit(V::ZERO, u8::MAX);
            }
            *sides = marks;
        }
    }
}

#[inline(always)]
fn copy_row<V: FieldValue>(tile: Option<&Tile<V>>, row: usize, padded: &mut [V; PADDED_SIDE]) {
    let inner = &mut padded[1..=CHUNK_SIDE];
    match tile.map(|tile| &tile.owners) {
        Some(Owners::Many(owners)) => {
            inner.copy_from_slice(&owners[row * CHUNK_SIDE..][..CHUNK_SIDE])
        }
        Some(Owners::One(owner)) => inner.fill(*owner),
        None => inner.fill(V::ZERO),
    }
}
