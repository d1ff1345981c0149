//! How far a world's cells reach, as formats with a width and a height need to know.

use hex_core::{Axial, Bitboard, CHUNK_SIDE, Schema};
use hex_store::{ChunkRef, HexWorld, Residency};

/// The least and greatest value of some cells on each of `N` axes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Span<const N: usize> {
    pub(crate) min: [i64; N],
    pub(crate) max: [i64; N],
}

impl<const N: usize> Span<N> {
    pub(crate) const EMPTY: Self = Self { min: [i64::MAX; N], max: [i64::MIN; N] };

    /// The span of the cells that `cells` picks from each chunk, as `axes` measures them.
    ///
    /// No axis may fall as `q` or `r` rises. A chunk's first and last slots then bound all of its
    /// cells, so it need not be read if both are within the span so far.
    pub(crate) fn of<R: Residency, S: Schema>(
        world: &HexWorld<R, S>,
        cells: impl Fn(&ChunkRef<'_, S>) -> Bitboard,
        axes: impl Fn(Axial) -> [i64; N],
    ) -> Result<Self, R::Error> {
        let (mut span, keys) = (Self::EMPTY, world.chunk_keys());
        // Working inwards from both ends finds the extremes early.
        let inwards = keys.iter().zip(keys.iter().rev()).flat_map(|(&a, &b)| [a, b]);
        for key in inwards.take(keys.len()) {
            if span.with(axes(key.region().min())).with(axes(key.region().max())) == span {
                continue;
            }
            let Some(chunk) = world.read_chunk(key)? else { continue };
            for (row, bits) in cells(&chunk).rows.into_iter().enumerate() {
                if let Some(last) = bits.checked_ilog2() {
                    for column in [bits.trailing_zeros(), last] {
                        span = span.with(axes(key.position(row * CHUNK_SIDE + column as usize)));
                    }
                }
            }
        }
        Ok(span)
    }

    pub(crate) fn with(self, point: [i64; N]) -> Self {
        Self {
            min: std::array::from_fn(|axis| self.min[axis].min(point[axis])),
            max: std::array::from_fn(|axis| self.max[axis].max(point[axis])),
        }
    }

    /// The least values and the number of values on each axis. Both are 0 if there is no cell.
    pub(crate) fn origin_and_size(self) -> ([i64; N], [u64; N]) {
        if self == Self::EMPTY {
            return ([0; N], [0; N]);
        }
        (self.min, std::array::from_fn(|axis| self.max[axis].abs_diff(self.min[axis]) + 1))
    }
}

/// The cells of a chunk that have any field other than zero.
#[cfg(feature = "png")]
pub(crate) fn non_zero<S: Schema>(chunk: &ChunkRef<'_, S>) -> Bitboard {
    use hex_core::Planes;

    let page = chunk.page();
    let mut board = chunk.filled();
    for (row, bits) in board.rows.iter_mut().enumerate().filter(|(_, bits)| **bits != u32::MAX) {
        let is_set = |column| !page.get(row * CHUNK_SIDE + column).is_same(&S::EMPTY);
        *bits = (0..CHUNK_SIDE).fold(0, |bits, column| bits | u32::from(is_set(column)) << column);
    }
    board
}
