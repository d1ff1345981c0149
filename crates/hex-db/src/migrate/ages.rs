//! Finding out which stored cells were filled, so that a migration can give them their true ages.
//!
//! Decay does not rewrite a page to age it. It counts the steps, and a read adds the *lag* since
//! the page was written to each filled cell's age. A migration rewrites the page, so it must add
//! the lag too, and to the cells that the old schema called filled.
//!
//! A file does not hold the schema's `filled`, so the rules that the game offers are tried against
//! each chunk's summary. A summary of format version 2 has a fingerprint of the filled cells, which
//! settles the matter. One of version 1 has only a count and the border cells, which another set of
//! cells can match.

use std::collections::BTreeSet;

use hex_core::{Bitboard, CHUNK_CELLS, CHUNK_SIDE};
use hex_store::ChunkSummary;

use crate::page::not_zero;

/// The cells of a chunk that are filled by each of the game's rules.
pub(super) struct Candidates {
    /// By the migration's `was_filled`, if it has one.
    pub(super) before: Option<Bitboard>,
    /// By the new schema.
    pub(super) now: Bitboard,
}

/// What the chunks of version 1 show about whether `filled` has changed.
///
/// A changed rule that gives the same count has dropped some cell that was filled. So the new rule
/// is believed only if every sort of cell that it calls unfilled is seen on a border, where the
/// summary agrees, and it calls no cell of that sort filled. Cells are of one sort if the same
/// fields are not zero.
#[derive(Default)]
pub(super) struct Evidence {
    filled: BTreeSet<u64>,
    unfilled: BTreeSet<u64>,
    unfilled_on_border: BTreeSet<u64>,
}

impl Evidence {
    /// The filled cells of a chunk. The answer holds only if [`conclude`](Self::conclude) passes.
    pub(super) fn filled_cells(
        &mut self,
        summary: &ChunkSummary,
        fields_in_use: &[u64; CHUNK_CELLS],
        Candidates { before, now }: Candidates,
    ) -> Result<Bitboard, String> {
        let fits = |cells: &Bitboard| summary.describes(cells, true);
        // If the count takes in every cell that could be filled, no rule is needed.
        if let Some(cells) = Some(not_zero(fields_in_use)).filter(fits).or(before.filter(fits)) {
            return Ok(cells);
        } else if !fits(&now) {
            return Err("other cells are filled than before; see `was_filled`".to_owned());
        }
        if !summary.is_exact() {
            self.note(fields_in_use, now);
        }
        Ok(now)
    }

    /// Passes if all the chunks together bear out the new schema's `filled`.
    pub(super) fn conclude(&self) -> Result<(), String> {
        if self.unfilled == self.unfilled_on_border && self.unfilled.is_disjoint(&self.filled) {
            return Ok(());
        }
        Err("the file is of version 1, and does not show which cells were filled and so have \
             aged; say so with `was_filled`, even if the rule is the same"
            .to_owned())
    }

    fn note(&mut self, fields_in_use: &[u64; CHUNK_CELLS], filled: Bitboard) {
        let is_end = |index| index == 0 || index == CHUNK_SIDE - 1;
        for (slot, &sort) in fields_in_use.iter().enumerate().filter(|&(_, &sort)| sort != 0) {
            if filled.get(slot) {
                self.filled.insert(sort);
                continue;
            }
            self.unfilled.insert(sort);
            if is_end(slot / CHUNK_SIDE) || is_end(slot % CHUNK_SIDE) {
                self.unfilled_on_border.insert(sort);
            }
        }
    }
}
