//! Copying the cells on a seam to their images, so that a step needs to know nothing of seams.
//!
//! An *image* is a position just off the map that stands for a cell on the opposite side:
//!
//! ```text
//! z' | a  b  ..  y  z | a'        one row of a wrapping map, with the images of its ends
//! ```
//!
//! A step reads those slots as neighbours, and never writes them. The cells whose images lie in one
//! chunk and at one distance are copied together, by shifting their whole board.

use hex_core::{CHUNK_SIDE, ChunkKey, Crossing, InChunk};

use super::kernel::Board;

/// Where a tile's cells show on the other side of a seam.
#[derive(Default)]
pub(super) struct Seam {
    mirrors: Vec<Mirror>,
    /// The tiles with cells beside the images.
    pub(super) readers: Vec<usize>,
}

/// The images of a tile's cells that lie in one other tile, at one distance.
struct Mirror {
    images: Board,
    tile: usize,
    /// How many rows and columns further on each image lies than its cell.
    shift: (i32, i32),
}

impl Seam {
    /// The seam of one chunk, from the steps that cross it. `tile_of` gives a chunk's tile, and
    /// makes it if need be.
    pub(super) fn new<E>(
        crossings: impl Iterator<Item = Crossing>,
        mut tile_of: impl FnMut(ChunkKey) -> Result<usize, E>,
    ) -> Result<Self, E> {
        let (mut seam, side) = (Self::default(), CHUNK_SIDE as i32);
        // Each cell on a seam has several steps across it, and most lead to the same image.
        let mut last = None;
        for Crossing { from, direction, across, .. } in crossings {
            let Some(image) = across.neighbour(direction.opposite()) else { continue };
            if last.replace((image, across.chunk_key())) == Some((image, across.chunk_key())) {
                continue;
            }
            let (reader, tile) = (tile_of(across.chunk_key())?, tile_of(image.chunk_key())?);
            if !seam.readers.contains(&reader) {
                seam.readers.push(reader);
            }
            let apart = |image: i32, from: i32| image.rem_euclid(side) - from.rem_euclid(side);
            let shift = (apart(image.q, from.q), apart(image.r, from.r));
            let known = seam.mirrors.iter().position(|it| (it.tile, it.shift) == (tile, shift));
            let mirror = match known {
                Some(index) => &mut seam.mirrors[index],
                None => seam.mirrors.push_mut(Mirror { images: Board::default(), tile, shift }),
            };
            mirror.images.0.set(image.slot(), true);
        }
        Ok(seam)
    }

    /// Brings the images of `tile` up to date, and returns whether one changed.
    #[inline(always)]
    pub(super) fn copy(&self, tile: usize, boards: &mut [Board]) -> bool {
        let mut padded = [0; 3 * CHUNK_SIDE];
        padded[CHUNK_SIDE..][..CHUNK_SIDE].copy_from_slice(&boards[tile].0.rows);
        let mut changes = 0;
        for &Mirror { ref images, tile, shift: (rows, columns) } in &self.mirrors {
            let source = &padded[(CHUNK_SIDE as i32 - rows) as usize..][..CHUNK_SIDE];
            let board = &mut boards[tile].0.rows;
            for row in 0..CHUNK_SIDE {
                // The cells that a rotation carries round the end have no image here.
                let image = source[row].rotate_left(columns as u32);
                let wrong = (board[row] ^ image) & images.0.rows[row];
                (board[row], changes) = (board[row] ^ wrong, changes | wrong);
            }
        }
        changes != 0
    }
}
