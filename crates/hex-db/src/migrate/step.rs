//! One migration at work on a page, behind a trait so that steps of different schemas can be chained.

use hex_core::{Axial, Bitboard, Page, Planes, Schema, StoredSchema};
use hex_store::Draft;

use super::ages::Candidates;
use super::convert::{Conversion, Renames};
use super::{CellEdit, Migration};

/// A [`Migration`] of any schema. Pages come and go as bytes.
pub(super) trait Step<P = Axial> {
    fn schema(&self) -> StoredSchema;

    fn renames(&self) -> &Renames;

    fn generator(&self) -> Option<&String>;

    /// The filled cells of a page whose stored fields have been carried over.
    fn candidates(&mut self, page: &[u8]) -> Result<Candidates, String>;

    /// Turns the `old` page into the `new`, whose fields without a source come in as zero.
    /// `places` says where each of its cells is, and ends with the last that is in use.
    fn convert(
        &mut self,
        conversion: &Conversion,
        places: &[P],
        old: &[u8],
        new: &mut [u8],
    ) -> Result<(), String>;
}

/// A migration with a page to work in.
pub(super) struct TypedStep<'a, S: Schema, P> {
    migration: Migration<'a, S, P>,
    draft: Draft<S>,
}

impl<'a, S: Schema, P: Copy + 'a> TypedStep<'a, S, P> {
    pub(super) fn boxed(migration: Migration<'a, S, P>) -> Box<dyn Step<P> + 'a> {
        Box::new(Self { migration, draft: Draft::new() })
    }
}

impl<S: Schema, P: Copy> Step<P> for TypedStep<'_, S, P> {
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
        places: &[P],
        old: &[u8],
        new: &mut [u8],
    ) -> Result<(), String> {
        let cells = self.draft.page_mut();
        conversion.carry(old, new)?;
        if let Some(adjust) = &mut self.migration.adjust {
            edit(cells, places, new, adjust)?;
            // Whatever it did to the fields that have a stored source is undone.
            conversion.carry(old, new)?;
        }
        match &mut self.migration.update {
            Some(update) => edit(cells, places, new, update),
            None => cells.decode(new).map_err(|error| error.to_string()),
        }
    }
}

fn edit<S: Schema, P: Copy>(
    cells: &mut Page<S>,
    places: &[P],
    page: &mut [u8],
    each: &mut CellEdit<'_, S, P>,
) -> Result<(), String> {
    cells.decode(page).map_err(|error| error.to_string())?;
    for (slot, &place) in places.iter().enumerate() {
        let mut cell = cells.get(slot);
        each(place, &mut cell);
        cells.set(slot, cell);
    }
    cells.encode(page);
    Ok(())
}
