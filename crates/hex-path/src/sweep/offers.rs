//! Leaving labels at another chunk's gate.

use fearless_simd::prelude::*;
use fearless_simd::u16x32;

use super::plane::{FAR, NONE, Row, load};
use super::visit::Visit;
use super::{Halt, Purpose, Sweep};

/// Bases are multiples of this, so that chunks near each other mostly share one.
const BASE_STEP: u64 = 1 << 13;

/// A chunk's base is at least this far below its first offer, as later ones may well be lower.
const BASE_MARGIN: u64 = 3 * BASE_STEP;

impl Sweep {
    /// Offers a gate of the tile `to` the least label beside each of its cells in the tile that is
    /// being visited, and queues it if any is accepted.
    #[inline(always)]
    pub(super) fn offer<S: Simd>(
        &mut self,
        visit: Visit<'_, S>,
        to: usize,
        number: usize,
        mut offers: u16x32<S>,
    ) -> Result<(), Halt> {
        let (simd, from_base) = (visit.simd, self.tiles[visit.tile].base.unwrap_or(0));
        if self.tiles[to].base != Some(from_base) {
            let Some(rebased) = self.rebase(from_base, to, offers.to_array())? else {
                return Ok(());
            };
            offers = load(simd, &rebased);
        }
        let tile = &self.tiles[to];
        let gate = &mut self.gates[tile.gates.start + number];
        let least = load(simd, &gate.least);
        let accepted = offers.simd_lt(least);
        if !accepted.any_true() {
            return Ok(());
        }
        least.min(offers).store_array(&mut gate.least);
        gate.fresh |= accepted.to_bitmask() as u32;

        let least_bound = match (gate.least_bound, visit.estimate, self.purpose) {
            (Some(bound), ..) => bound,
            (None, Some(estimate), _) => {
                gate.set_bounds(&estimate.bounds(tile.key, number, tile.slots(number, &self.seams)))
            }
            (None, None, Purpose::Outward { min_cost }) => min_cost,
            (None, None, _) => 0,
        };
        let totals = offers.saturating_add(load(simd, &gate.bounds));
        let total = accepted.select(totals, u16x32::splat(simd, NONE)).reduce_min();
        self.enqueue(to, tile.base.unwrap_or(0) + u64::from(least_bound) + u64::from(total));
        Ok(())
    }

    /// Converts offers from `from_base` to the base of the tile `to`. A tile's first offers decide
    /// its base. Gives `None` if no lane holds an offer, and fails if one does not fit 16 bits.
    #[inline(always)]
    fn rebase(&mut self, from_base: u64, to: usize, offers: Row) -> Result<Option<Row>, Halt> {
        let least = offers.iter().fold(NONE, |least, &offer| least.min(offer));
        if least >= FAR {
            return Ok(None);
        }
        let lowest = (from_base + u64::from(least)).saturating_sub(BASE_MARGIN);
        let first_base =
            if self.purpose == Purpose::Bounds { 0 } else { lowest / BASE_STEP * BASE_STEP };
        let base = *self.tiles[to].base.get_or_insert(first_base);
        if base == from_base {
            return Ok(Some(offers));
        }
        let shift = (from_base as i64 - base as i64).clamp(-(1 << 20), 1 << 20) as i32;
        let (mut rebased, mut fits) = (offers, true);
        for offer in &mut rebased {
            let shifted = i32::from(*offer) + shift;
            fits &= (*offer == NONE) | (0..FAR.into()).contains(&shifted);
            *offer = if *offer == NONE { NONE } else { shifted as u16 };
        }
        if fits { Ok(Some(rebased)) } else { Err(Halt::Unfit) }
    }
}
