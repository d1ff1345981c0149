//! One migration at work on a page, behind a trait so that steps of different schemas can be chained.

use hex_core::{Bitboard, CHUNK_CELLS, ChunkKey, Page, Planes, Schema, StoredSchema};
use hex_store::Draft;

use super::ages::Candidates;
use super::convert::{Conversion, Renames};
use super::{CellEdit, Migration};

/// A [`Migration`] of any schema. Pages come and go as bytes.
pub(super) trait Step {
    fn schema(&self) -> StoredSchema;

    fn renames(&self) -> &Renames;

    fn generator(&self) -> Option<&String>;

    /// The filled cells of a page whose stored fields have been carried over.
    fn candidates(&mut self, page: &[u8]) -> Result<Candidates, String>;

    /// Turns the `old` page into the `new`, whose fields without a source come in as zero.
    fn convert(
        &mut self,
        conversion: &Conversion,
        key: ChunkKey,
        old: &[u8],
        new: &mut [u8],
    ) -> Result<(), String>;
}

/// A migration with a page to work in.
pub(super) struct TypedStep<'a, S: Schema> {
    migration: Migration<'a, S>,
    draft: Draft<S>,
}

impl<'a, S: Schema> TypedStep<'a, S> {
    pub(super) fn boxed(migration: Migration<'a, S>) -> Box<dyn Step + 'a> {
        Box::new(Self { migration, draft: Draft::new() })
    }
}

impl<S: Schema> Step for TypedStep<'_, S> {
    fn schema(&self) -> StoredSchema {
        StoredSchema::of::<S>()
    }

    fn renames(&self) -> &Renames {
        &self.migration.renames
    }

    fn generator(&self) -> Option<&String> {
        self.migration.generator.as_ref()
    }

    fn candidates(&mut self, page: &[u8]) -> Result<Candidates, String> {
        let cells = self.draft.page_mut();
        cells.decode(page).map_err(|error| error.to_string())?;
        let by = |rule: fn(&S) -> bool| Bitboard::from_fn(|slot| rule(&cells.get(slot)));
        Ok(Candidates { before: self.migration.was_filled.map(by), now: by(S::is_filled) })
    }

    fn convert(
        &mut self,
        conversion: &Conversion,
        key: ChunkKey,
        old: &[u8],
        new: &mut [u8],
    ) -> Result<(), String> {
        let cells = self.draft.page_mut();
        conversion.carry(old, new)?;
        if let Some(adjust) = &mut self.migration.adjust {
            edit(cells, key, new, adjust)?;
            // Whatever it did to the fields that have a stored source is undone.
            conversion.carry(old, new)?;
        }
        match &mut self.migration.update {
            Some(update) => edit(cells, key, new, update),
            None => cells.decode(new).map_err(|error| error.to_string()),
        }
    }
}

fn edit<S: Schema>(
    cells: &mut Page<S>,
    key: ChunkKey,
    page: &mut [u8],
    each: &mut CellEdit<'_, S>,
) -> Result<(), String> {
    cells.decode(page).map_err(|error| error.to_string())?;
    for slot in 0..CHUNK_CELLS {
        let mut cell = cells.get(slot);
        each(key.position(slot), &mut cell);
        cells.set(slot, cell);
    }
    cells.encode(page);
    Ok(())
}
