//! Finding the loops around every territory: every run of touching cells with the same owner.
//!
//! First each chunk is compared with itself, moved one cell in each direction. That marks the sides
//! at which a territory ends, and needs no branch. A walk then follows the marks, and clears each as
//! it passes. Only three cells meet at a vertex, so a loop never has a choice of ways.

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
    /// The tile with `owner(slot)` in each slot, or `None` if nobody owns any.
    #[inline(always)]
    pub fn new(key: ChunkKey, owner: impl Fn(usize) -> V) -> Option<Self> {
        let mut all = [V::ZERO; CHUNK_CELLS];
        for (slot, place) in all.iter_mut().enumerate() {
            *place = owner(slot);
        }
        let first = all[0];
        if all.iter().fold(true, |is_one, &owner| is_one & is_same(owner, first)) {
            return (!is_same(first, V::ZERO)).then_some(Self { key, owners: Owners::One(first) });
        }
        Some(Self { key, owners: Owners::Many(Box::new(all)) })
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
    let (mut marked, mut marks) = (Vec::new(), Marks::default());
    let (mut cursors, mut padded) = ([0; 6], Padded([V::ZERO; PADDED_SIDE * PADDED_SIDE]));
    for tile in tiles {
        let around = Direction::ALL
            .map(|way| seek(tiles, &mut cursors[way.index()], tile.key.neighbour(way)?));
        let is_inland =
            |other: Option<&Tile<V>>| other.is_some_and(|it| it.is_wholly(tile.owner(0)));
        if is_inland(Some(tile)) && around.into_iter().all(is_inland) {
            continue;
        }
        padded.fill(tile, around);
        let has_seam = padded.fill_across_seams(shape, tile.key, tiles);
        marks.keys.push(tile.key);
        marks.has_seam.push(has_seam);
        let sides = marks.sides.push_mut([0; CHUNK_CELLS]);
        padded.mark(sides);
        if has_seam {
            // An image can lie within the chunk, but is no cell of it.
            (!shape.mask(tile.key)).slots().for_each(|slot| sides[slot] = 0);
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

/// The sides that no walk has passed yet, for each chunk that may have any, in key order.
#[derive(Default)]
struct Marks {
    keys: Vec<ChunkKey>,
    has_seam: Vec<bool>,
    sides: Vec<[u8; CHUNK_CELLS]>,
}

impl Marks {
    /// Hands `found` each loop, with the index of the chunk and the slot in which it starts.
    fn walk_all(&mut self, shape: impl Shape, found: &mut dyn FnMut(usize, usize, Outline)) {
        let mut path = Vec::new();
        for chunk in 0..self.keys.len() {
            for row in 0..CHUNK_SIDE {
                while let sides = &self.sides[chunk].as_chunks::<CHUNK_SIDE>().0[row]
                    && *sides != [0; CHUNK_SIDE]
                    && let Some(column) = sides.iter().position(|&marks| marks != 0)
                {
                    let slot = row * CHUNK_SIDE + column;
                    let direction = Direction::ALL[sides[column].trailing_zeros() as usize];
                    self.walk(
                        shape,
                        chunk,
                        (self.keys[chunk].position(slot), direction),
                        &mut path,
                    );
                    found(chunk, slot, Outline { sides: path.clone() });
                }
            }
        }
    }

    /// Follows the loop from `start` into `path`. A side's mark is cleared on arrival, so that of
    /// the start is still there to lead the walk home.
    fn walk(
        &mut self,
        shape: impl Shape,
        mut chunk: usize,
        start: (Axial, Direction),
        path: &mut Vec<(Axial, Direction)>,
    ) {
        path.clear();
        let (mut cell, mut direction) = start;
        loop {
            path.push((cell, direction));
            let next = direction.rotated(1);
            if self.sides[chunk][cell.slot()] >> next.index() & 1 != 0 {
                direction = next;
            } else {
                // The next side is no border, so the cell beyond it has the same owner.
                (cell, direction) = (cell + next, direction.rotated(-1));
                if self.has_seam[chunk] {
                    cell = shape.wrap(cell).unwrap_or(cell);
                }
                if cell.chunk_key() != self.keys[chunk] {
                    chunk = self.keys.partition_point(|&key| key < cell.chunk_key());
                }
            }
            self.sides[chunk][cell.slot()] &= !(1 << direction.index());
            if (cell, direction) == start {
                return;
            }
        }
    }
}
