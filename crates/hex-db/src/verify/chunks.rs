//! Checking that a chunk's page and summary, each sound by its checksum, agree with each other.

use hex_core::{AnyShape, Bitboard, CHUNK_CELLS, Cell, ChunkKey, Schema, Shape, StoredSchema};

use crate::DbErrorKind;
use crate::head::Head;
use crate::page::{fields_in_use, has_valid_values, not_zero, outline, schema_of};
use crate::summary::StoredSummary;

/// The filled cells of a page by a schema's own rule, or `None` if the schema cannot read it.
pub(super) type FilledCells = Box<dyn FnMut(&[u8]) -> Option<Bitboard>>;

/// A world refuses to open with more decay steps than this.
const MAX_DECAY_STEPS: u64 = 1 << 63;

/// What `filled` is taken to be in a file with the fields of [`Cell`], from bit 0 for a colour and
/// bit 1 for a height. The first is `Cell`'s rule. A game's own schema may have the same fields, so
/// the file is sound too if one of the others fits all of it.
const CELL_RULES: [fn(u64) -> bool; 4] =
    [|used| used & 1 != 0, |used| used & 2 != 0, |used| used != 0, |used| used == 3];

pub(super) struct ChunkCheck {
    schema: StoredSchema,
    /// `None` for a game's own shape.
    shape: Option<AnyShape>,
    decay_steps: u64,
    filled: Option<FilledCells>,
    /// For each of [`CELL_RULES`], the chunks that it does not fit, if the file has those fields.
    misfits: Option<[Vec<ChunkKey>; 4]>,
}

impl ChunkCheck {
    pub(super) fn new(head: &Head, filled: Option<FilledCells>) -> Result<Self, DbErrorKind> {
        if head.state.decay_steps > MAX_DECAY_STEPS {
            return Err(DbErrorKind::Damaged("its count of decay steps is impossible".to_owned()));
        }
        Ok(Self {
            schema: schema_of(&head.identity)?,
            shape: AnyShape::from_identity(&head.identity.shape),
            decay_steps: head.state.decay_steps,
            filled,
            misfits: (head.identity.schema == Cell::identity()).then(Default::default),
        })
    }

    pub(super) fn page_byte_size(&self) -> usize {
        self.schema.page_byte_size()
    }

    /// Whether the chunk is sound, as far as can be told before the others are seen.
    pub(super) fn passes(
        &mut self,
        key: ChunkKey,
        StoredSummary { summary, page_outline }: &StoredSummary,
        page: &[u8],
    ) -> bool {
        let inside = self.shape.map_or(!Bitboard::default(), |shape| shape.mask(key));
        let in_use: [u64; CHUNK_CELLS] = fields_in_use(&self.schema, page);
        let fits = !inside.is_empty()
            && page_outline.is_none_or(|expected| expected == outline(&self.schema, page))
            && summary.fits(&(not_zero(&in_use) & inside), self.decay_steps);
        if !fits {
            return false;
        }
        let has_age = self.schema.fields.iter().any(|field| field.is_age);
        let describes = |cells: Bitboard| summary.describes(&(cells & inside), has_age);
        if let Some(filled) = &mut self.filled {
            return filled(page).is_some_and(describes);
        }
        // A page that was committed together with its summary needs no guess at the rule.
        if let Some(misfits) = self.misfits.as_mut().filter(|_| page_outline.is_none()) {
            for (rule, misfits) in CELL_RULES.iter().zip(misfits) {
                let cells = Bitboard::from_fn(|slot| rule(in_use[slot]));
                misfits.extend((!describes(cells)).then_some(key));
            }
        }
        has_valid_values(&self.schema, page)
    }

    /// The chunks that passed, but are damaged in the light of all the others.
    pub(super) fn late_failures(self) -> Vec<ChunkKey> {
        match self.misfits {
            Some([misfits, others @ ..]) if !others.iter().any(Vec::is_empty) => misfits,
            _ => Vec::new(),
        }
    }
}
