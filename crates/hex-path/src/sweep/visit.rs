//! One visit to a chunk: offers in, relaxation, offers out.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, u16x32};
use hex_core::{CHUNK_SIDE, Direction, set_bits};

use super::gate::{FIRST_COLUMN, FIRST_ROW, LAST_COLUMN, LAST_ROW, SIDES};
use super::plane::{FAR, NONE, Row, load, to_next, to_previous};
use super::relax::relax;
use super::seams::SeamStep;
use super::{Estimate, Ground, Halt, Purpose, Sweep};

const LAST: usize = CHUNK_SIDE - 1;

/// What a visit works with, besides the sweep.
#[derive(Clone, Copy)]
pub(super) struct Visit<'a, S> {
    pub(super) simd: S,
    pub(super) tile: usize,
    sheet: usize,
    ground: &'a dyn Ground,
    pub(super) estimate: Option<&'a dyn Estimate>,
}

impl Sweep {
    pub(super) fn visit(
        &mut self,
        tile: usize,
        sheet: usize,
        ground: &dyn Ground,
        estimate: Option<&dyn Estimate>,
    ) -> Result<(), Halt> {
        dispatch!(self.level, simd => self.visit_with(Visit { simd, tile, sheet, ground, estimate }))
    }

    #[inline(always)]
    fn visit_with<S: Simd>(&mut self, visit: Visit<'_, S>) -> Result<(), Halt> {
        let Visit { simd, tile, sheet, .. } = visit;
        let seeded = std::mem::take(&mut self.tiles[tile].seeded);
        let changed = seeded | self.take_offers(visit);
        if changed == 0 {
            return Ok(());
        }
        self.entered += usize::from(!std::mem::replace(&mut self.tiles[tile].is_entered, true));
        let past_highest = relax(simd, &mut self.sheets.labels[sheet], &self.costs[sheet], changed);
        if past_highest > FAR && self.purpose != Purpose::Bounds {
            return Err(Halt::Unfit);
        }

        for (side, labels) in self.sheets.labels[sheet].sides().iter().enumerate() {
            // A side is worth offering only if a label on it was bettered from within the chunk. A
            // way that came in through a side cannot gain by going straight back out.
            if self.note_labels(visit, side, labels) || seeded != 0 {
                self.offer_side(visit, side, labels)?;
            }
        }
        if self.tiles[tile].seam.steps.is_empty() { Ok(()) } else { self.offer_seam(visit) }
    }

    /// Turns the fresh offers at a tile's gates into labels, and returns the rows that gained.
    #[inline(always)]
    fn take_offers<S: Simd>(&mut self, Visit { simd, tile, sheet, .. }: Visit<'_, S>) -> u32 {
        let (tile, labels, mut changed) = (&self.tiles[tile], &mut self.sheets.labels[sheet], 0);
        for (number, gate) in self.gates[tile.gates.clone()].iter_mut().enumerate() {
            let fresh = std::mem::take(&mut gate.fresh);
            if fresh == 0 {
                continue;
            }
            let offers = load(simd, &gate.least).saturating_add(load(simd, &gate.costs));
            let offers =
                load(simd, &gate.least).simd_lt(FAR).select(offers, u16x32::splat(simd, NONE));
            if let FIRST_ROW | LAST_ROW = number {
                let row = if number == FIRST_ROW { 0 } else { LAST };
                let old = labels.row(simd, row);
                let new = old.min(offers);
                new.store_array(&mut labels.rows[row]);
                changed |= u32::from(!new.simd_eq(old).all_true()) << row;
                continue;
            }
            let (offers, slots) = (offers.to_array(), tile.slots(number, &self.seams));
            for lane in set_bits(fresh) {
                let (offer, slot) =
                    (offers[lane % CHUNK_SIDE], usize::from(slots[lane % CHUNK_SIDE]));
                changed |= u32::from(offer < labels[slot]) << (slot / CHUNK_SIDE % CHUNK_SIDE);
                labels[slot] = labels[slot].min(offer);
            }
        }
        changed
    }

    /// Makes a gate refuse the offers that cannot better the `labels` of its cells, and returns
    /// whether any of those was bettered from within the chunk.
    #[inline(always)]
    fn note_labels<S: Simd>(&mut self, visit: Visit<'_, S>, gate: usize, labels: &Row) -> bool {
        let (simd, gate) = (visit.simd, &mut self.gates[self.tiles[visit.tile].gates.start + gate]);
        let (costs, old) = (load(simd, &gate.costs), load(simd, &gate.least));
        let new =
            costs.simd_eq(NONE).select(old, old.min(load(simd, labels).saturating_sub(costs)));
        new.store_array(&mut gate.least);
        !new.simd_eq(old).all_true()
    }

    /// Offers the labels on one side of a tile to the chunk there. Two of the corners also touch a
    /// chunk of their own, in one cell.
    #[inline(always)]
    fn offer_side<S: Simd>(
        &mut self,
        visit: Visit<'_, S>,
        side: usize,
        labels: &Row,
    ) -> Result<(), Halt> {
        use Direction::{East, NorthEast, NorthWest, SouthEast, SouthWest, West};
        let (line, none) = (load(visit.simd, labels), u16x32::splat(visit.simd, NONE));
        let (gate, offers, direction, corner) = match side {
            FIRST_ROW => {
                (LAST_ROW, to_previous(line), West, Some((SouthWest, line.slide::<31>(none))))
            }
            LAST_ROW => (FIRST_ROW, to_next(line), East, Some((NorthEast, none.slide::<1>(line)))),
            FIRST_COLUMN => (LAST_COLUMN, to_previous(line), NorthWest, None),
            _ => (FIRST_COLUMN, to_next(line), SouthEast, None),
        };
        for (direction, offers) in [Some((direction, offers)), corner].into_iter().flatten() {
            if let Some(other) = self.tile_beside(visit.tile, direction, visit.ground) {
                self.offer(visit, other, gate, offers)?;
            }
        }
        Ok(())
    }

    /// Offers the labels on a tile's seams to the cells across them.
    #[inline(always)]
    fn offer_seam<S: Simd>(&mut self, visit: Visit<'_, S>) -> Result<(), Halt> {
        for gate in SIDES.len()..self.tiles[visit.tile].gates.len() {
            let slots = self.tiles[visit.tile].slots(gate, &self.seams);
            self.note_labels(visit, gate, &self.sheets.labels[visit.sheet].gather(slots));
        }
        let mut left = self.tiles[visit.tile].seam.steps.clone();
        while let Some(&SeamStep { to, .. }) = self.seams.steps[left.clone()].first() {
            let (labels, mut offers) = (&self.sheets.labels[visit.sheet], [NONE; CHUNK_SIDE]);
            for step in self.seams.steps[left.clone()].iter().take_while(|step| step.to == to) {
                let offer = &mut offers[usize::from(step.lane) % CHUNK_SIDE];
                *offer = labels[step.from.into()].min(*offer);
                left.start += 1;
            }
            let other = self.tile_at(to.0, visit.ground);
            self.offer(visit, other, to.1.into(), load(visit.simd, &offers))?;
        }
        Ok(())
    }
}
