//! The distances of a flooded chunk, a bitboard for each bit.
//!
//! They are Gray codes: from one level to the next only one bit of the code flips, so a level
//! flips that bit, in one plane, for all the cells not yet reached. A cell keeps the code that it
//! had when the front arrived.

use hex_core::{Bitboard, CHUNK_SIDE, Direction, set_bits};

/// The planes that a front needs to cross a chunk, unless it winds about or comes back.
const LOW_PLANES: usize = 6;

/// What a flood found in one chunk.
#[derive(Clone, Default)]
#[repr(C, align(64))]
pub(super) struct Slices {
    /// The bits of the index of the direction that the front arrived in, or of 6 at a source.
    pub(super) ways: [Bitboard; 3],
    pub(super) covered: Bitboard,
    /// The bits of the code of each cell's level, less `base`.
    low: [Bitboard; LOW_PLANES],
    high: Vec<Bitboard>,
    /// The level at which the chunk was opened.
    base: u32,
    /// The code that the cells not yet reached have.
    code: u32,
}

impl Slices {
    pub(super) fn new(base: u32, covered: Bitboard) -> Self {
        Self { base, covered, ..Self::default() }
    }

    /// Gives the `dry` cells the code of `level`. They must have been dry at every earlier call.
    #[inline(always)]
    pub(super) fn count_to(&mut self, level: u32, dry: &Bitboard) {
        let code = (level - self.base) ^ (level - self.base) >> 1;
        for bit in set_bits(std::mem::replace(&mut self.code, code) ^ code) {
            let plane = if bit < LOW_PLANES { &mut self.low[bit] } else { self.high_plane(bit) };
            *plane = *plane ^ *dry;
        }
    }

    #[cold]
    fn high_plane(&mut self, bit: usize) -> &mut Bitboard {
        self.high.resize(self.high.len().max(bit - LOW_PLANES + 1), Bitboard::EMPTY);
        &mut self.high[bit - LOW_PLANES]
    }

    /// The number of steps to a cell.
    #[inline]
    pub(super) fn steps(&self, slot: usize) -> Option<u32> {
        let decode = |higher, plane: &Bitboard| append(higher, plane.get(slot));
        let steps = || self.base + self.low.iter().chain(&self.high).rfold(0, decode);
        self.covered.get(slot).then(steps)
    }

    /// The number of steps to each cell of a row. It means nothing where the cell is not covered.
    pub(super) fn row_steps(&self, row: usize) -> [u32; CHUNK_SIDE] {
        let (mut steps, mut binary) = ([0; CHUNK_SIDE], 0);
        for plane in self.low.iter().chain(&self.high).rev() {
            binary ^= plane.rows[row];
            for (column, steps) in steps.iter_mut().enumerate() {
                *steps = *steps << 1 | u32::from(binary & 1 << column != 0);
            }
        }
        steps.map(|steps| self.base + steps)
    }

    /// The direction that the front arrived in, unless the cell is a source or not covered.
    #[inline]
    pub(super) fn way(&self, slot: usize) -> Option<Direction> {
        let index = self.ways.iter().rfold(0, |high, bits| high << 1 | usize::from(bits.get(slot)));
        Direction::ALL.get(index).copied().filter(|_| self.covered.get(slot))
    }
}

/// Decodes the next lower bit of a Gray code.
#[inline(always)]
fn append(higher: u32, bit: bool) -> u32 {
    higher << 1 | (higher & 1 ^ u32::from(bit))
}
