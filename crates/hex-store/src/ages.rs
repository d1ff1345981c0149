//! Lagging ages: the one place that knows how a stored age differs from the true one.
//!
//! A decay step ages every filled cell, but writes none of them. The world only counts its decay
//! steps, and each page remembers the count at which its stored ages were true. The difference is
//! the page's *lag*, and a read adds it to the age of each filled cell:
//!
//! ```text
//! world.decay_steps = 10, page.settled_at = 7    so the lag is 3
//! stored age = 20                                so a read shows 23
//! ```
//!
//! To *settle* a page is to add the lag to its stored ages, which makes the lag 0. A write does
//! that first. Until then, a page ages without being touched, even if it is shared or on disk.

use std::hint::select_unpredictable;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, mask16x32, u16x32};
use hex_core::{CHUNK_SIDE, Schema};

/// The `settled_at` of a chunk that does not exist. It is later than any decay step, so the chunk's
/// lag comes out as 0, and scenery never ages.
pub(crate) const UNWRITTEN: u64 = u64::MAX;

/// What to add to the stored age of each filled cell of a page.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Lag(pub(crate) u16);

impl Lag {
    /// The lag at decay step `now` of a page that was settled at `settled_at`.
    #[inline(always)]
    pub(crate) fn between(settled_at: u64, now: u64) -> Self {
        Self(now.saturating_sub(settled_at).min(u16::MAX.into()) as u16)
    }

    /// As [`between`](Self::between), but a constant 0 if the schema has no age, so that the
    /// compiler drops the work.
    #[inline(always)]
    pub(crate) fn of<S: Schema>(settled_at: u64, now: u64) -> Self {
        if S::HAS_AGE { Self::between(settled_at, now) } else { Self(0) }
    }

    #[inline(always)]
    pub(crate) fn is_some(self) -> bool {
        self.0 > 0
    }

    /// The cell with its true age, given the cell as it is stored. Only filled cells age.
    #[inline(always)]
    pub(crate) fn add_to_cell<S: Schema>(self, mut cell: S) -> S {
        let lag = select_unpredictable(S::HAS_AGE && cell.is_filled(), self.0, 0);
        if let Some(age) = cell.age_mut() {
            *age = age.saturating_add(lag);
        }
        cell
    }

    /// Adds the lag to the ages of a page's filled cells. `filled` has a word of bits for each row.
    pub(crate) fn add_to_ages(self, ages: &mut [u16], filled: &[u32; CHUNK_SIDE], level: Level) {
        #[inline(always)]
        fn kernel<V: Simd>(simd: V, ages: &mut [u16], filled: &[u32; CHUNK_SIDE], lag: u16) {
            let (lag, zero) = (u16x32::splat(simd, lag), u16x32::splat(simd, 0));
            for (ages, &cells) in ages.as_chunks_mut::<CHUNK_SIDE>().0.iter_mut().zip(filled) {
                let lags = mask16x32::from_bitmask(simd, cells.into()).select(lag, zero);
                u16x32::from_slice(simd, ages).saturating_add(lags).store_slice(ages);
            }
        }
        dispatch!(level, simd => kernel(simd, ages, filled, self.0));
    }
}

#[cfg(test)]
mod tests {
    use hex_core::{Bitboard, CHUNK_CELLS, Cell};

    use super::*;
    use crate::VectorLevel;
    use crate::page::SharedPage;

    #[test]
    fn every_vector_level_agrees_with_plain_loops() {
        let cell = |slot: usize| Cell {
            color: (slot * slot / 7 % 3 * 127) as u8,
            height: slot as u8,
            age: (slot * 64) as u16,
        };
        for VectorLevel { level, .. } in VectorLevel::all() {
            let mut page = SharedPage::blank();
            (0..CHUNK_CELLS).for_each(|slot| _ = page.set(slot, cell(slot)));
            let filled = page.filled(level);
            assert_eq!(filled, Bitboard::from_fn(|slot| cell(slot).color != 0));
            Lag(5000).add_to_ages(page.ages_mut().unwrap(), &filled.rows, level);
            assert!((0..CHUNK_CELLS).all(|at| page.get(at) == Lag(5000).add_to_cell(cell(at))));
        }
    }
}
