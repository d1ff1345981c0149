//! The inner loops: expanding ordinary cells as [`expand_one`](Search::expand_one) would, but
//! several times faster.
//!
//! Whether a step is blocked, and whether it betters a label, is as good as random, and one
//! mispredicted branch costs as much as the rest of the expansion. So both are arithmetic here: a
//! blocked step offers a label that betters nothing, and every offer is written to the frontier
//! but counted only if it was taken.

use std::hint::select_unpredictable;

use hex_core::Axial;

use super::area::{Block, CROSSINGS};
use super::expand::travelled;
use super::frontier::Frontier;
use super::labels::{Label, UNSEEN, WAY_BITS, WAY_MASK, WIDE};
use super::turns::{STRIDES, TURNS, WAYS, beside, is_inner};
use super::{Guide, Search, SearchScratch, Source, join, split};
use crate::{Movement, Step};

/// A dive makes room in the frontier for this many expansions at a time.
pub(super) const DIVE_RUN: u64 = 64;

impl<W: Source, M: Movement<W::Cell> + ?Sized, G: Guide> Search<'_, W, M, G> {
    /// Expands the cells of the present rank from `start` to `end` by `FAN` steps each, until one
    /// is not ordinary, and returns how many it did.
    #[inline(never)]
    pub(super) fn plain_wave<const FAN: usize>(&mut self, start: usize, end: usize) -> usize {
        let (pricer, words, Frontier { now, later, .. }) = self.pricer();
        let (found, mut kept, mut done) = (later.spare(FAN * (end - start)), 0, 0);
        for &cell in &now.items[start..end] {
            let Some(offers) = pricer.offers::<FAN>(cell, pricer.position(cell)) else {
                break;
            };
            let taken = offers.map(|offer| offer.take(words));
            for (offer, taken) in offers.into_iter().zip(taken) {
                found[kept] = offer;
                kept += usize::from(taken);
            }
            done += 1;
        }
        later.len += kept;
        done
    }

    /// Expands the newest cell of the present rank by `FAN` steps, up to `count` times or until it
    /// is not ordinary, and returns how many it did.
    #[inline(never)]
    pub(super) fn plain_dive<const FAN: usize>(&mut self, count: u64) -> u64 {
        let (pricer, words, Frontier { now, later, .. }) = self.pricer();
        let count = count.min(DIVE_RUN) as usize;
        now.spare(FAN * count);
        let (level, above) = (&mut now.items[..], later.spare(FAN * count));
        let (mut level_count, mut above_count, mut done) = (now.len, 0, 0);
        'dive: while let Some(&newest) = level.get(level_count.wrapping_sub(1)) {
            // A step waits on the last, so its cell is handed on in registers, not read back.
            let (mut cell, mut position) = (newest, pricer.position(newest));
            loop {
                if done == count {
                    break 'dive;
                }
                let Some(offers) = pricer.offers::<FAN>(cell, position) else { break 'dive };
                let (below, clockwise) = (level_count - 1, pricer.guide.veers_clockwise(position));
                (level_count, done) = (below, done + 1);
                for index in 0..FAN {
                    let offer =
                        select_unpredictable(clockwise, offers[index], offers[FAN - 1 - index]);
                    let (taken, is_level) = (offer.take(words), offer.rank() == pricer.rank);
                    (level[level_count], above[above_count]) = (offer, offer);
                    level_count += usize::from(taken & is_level);
                    above_count += usize::from(taken & !is_level);
                    cell = select_unpredictable(taken & is_level, offer, cell);
                }
                if level_count == below {
                    break;
                }
                position = beside(position, (cell.word & WAY_MASK) as usize + 1);
            }
        }
        now.len = level_count;
        later.len += above_count;
        done as u64
    }

    #[inline(always)]
    fn pricer(&mut self) -> (Pricer<'_, W, M, G>, &mut [u32], &mut Frontier) {
        let SearchScratch { area, frontier, .. } = self.scratch;
        let (count, min_cost) = (area.labels.words.len(), self.movement.min_cost());
        let pricer = Pricer {
            blocks: &area.blocks[..count],
            source: &self.source,
            pages: &self.source.kept()[..count],
            movement: self.movement,
            guide: &self.guide,
            rank: frontier.rank as u32,
            min_cost,
            headroom: WIDE.saturating_sub(frontier.rank + 2 * u64::from(min_cost)) as u32,
        };
        (pricer, area.labels.words.as_flattened_mut(), frontier)
    }
}

/// All that pricing a step reads.
struct Pricer<'a, W: Source, M: ?Sized, G> {
    blocks: &'a [Block],
    source: &'a W,
    pages: &'a [W::Kept],
    movement: &'a M,
    guide: &'a G,
    rank: u32,
    min_cost: u32,
    /// A step that costs this much above the minimum might lead to a rank too wide for a word.
    /// One that costs less than the minimum wraps round to above this too.
    headroom: u32,
}

impl<W: Source, M: Movement<W::Cell> + ?Sized, G: Guide> Pricer<'_, W, M, G> {
    #[inline(always)]
    fn position(&self, cell: Label) -> Axial {
        let (chunk, slot) = split(cell.node);
        self.blocks[chunk].key.position(slot)
    }

    /// The labels that a cell offers its neighbours, if it is ordinary: it is no goal, its neighbours
    /// are known to be at hand, and their ranks are narrow. An origin needs all six steps.
    #[inline(always)]
    fn offers<const FAN: usize>(&self, cell: Label, position: Axial) -> Option<[Label; FAN]> {
        if is_inner(cell.node) {
            self.price::<FAN, true>(cell, position)
        } else {
            self.price::<FAN, false>(cell, position)
        }
    }

    /// With `INNER`, the neighbours share the cell's chunk and need no looking up.
    #[inline(always)]
    fn price<const FAN: usize, const INNER: bool>(
        &self,
        cell: Label,
        position: Axial,
    ) -> Option<[Label; FAN]> {
        let (chunk, slot) = split(cell.node);
        let block = &self.blocks[chunk];
        let first_turn =
            if FAN == 3 { (cell.word & WAY_MASK) as usize } else { self.guide.first_turn() };
        if !block.plain.get(slot) || first_turn >= 6 {
            return None;
        }
        let here = (position, self.source.read(&self.pages[chunk], slot));
        let detours = if G::HAS_GOAL { u64::from_le_bytes(self.guide.detours(here.0)) } else { 0 };
        let (mut offers, mut any_excess) = ([Label::default(); FAN], 0);
        for (index, offer) in offers.iter_mut().enumerate() {
            let turn = first_turn + index;
            let (node, page) = if INNER {
                (cell.node.wrapping_add_signed(STRIDES[turn]), &self.pages[chunk])
            } else {
                let (side, to_slot) = split(CROSSINGS[slot][turn].into());
                let to_chunk = block.links[side % 8] as usize;
                let page = self.pages.get(to_chunk)?;
                (join(to_chunk, to_slot), page)
            };
            let to = (beside(here.0, turn), self.source.read(page, split(node).1));
            let cost = self.movement.cost(travelled::<G, _>(Step::new(here, TURNS[turn], to)));
            let excess = cost.unwrap_or(0).wrapping_sub(self.min_cost);
            let detour = u32::from((detours >> (8 * first_turn) >> (8 * index)) as u8);
            let least = self.min_cost.wrapping_mul(if G::HAS_GOAL { detour } else { 1 });
            let rank = self.rank.wrapping_add(least).wrapping_add(excess);
            let word = rank << WAY_BITS | WAYS[turn];
            let word = select_unpredictable(cost.is_some(), word, UNSEEN);
            *offer = Label { word, node };
            any_excess |= select_unpredictable(cost.is_some(), excess, 0);
        }
        (any_excess < self.headroom).then_some(offers)
    }
}
