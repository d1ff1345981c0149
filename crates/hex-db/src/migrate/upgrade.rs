//! Migrating cells that are not stored as the pages of a plane, as a planet's are not.

use std::fmt;

use hex_core::{CHUNK_CELLS, Schema, StoredSchema, Unbounded};
use hex_store::{StoreError, WorldIdentity};

use super::chain::Chain;
use super::step::{Step, TypedStep};
use super::{Migration, Releases};

/// A [`Migration`] or [`Releases`] that leads to the schema `S`, for cells whose places are of `P`.
pub trait Upgrade<'a, S: Schema, P> {
    /// What converts cells of the `stored` schema, or `None` if they need nothing. `refusal` makes
    /// an error of the reason why they cannot be converted.
    #[doc(hidden)]
    fn converter<E: From<StoreError>>(
        self,
        stored: &StoredSchema,
        refusal: &dyn Fn(String) -> E,
    ) -> Result<Option<Converter<'a, P>>, E>;
}

impl<'a, S: Schema, P: Copy + 'a> Upgrade<'a, S, P> for Migration<'a, S, P> {
    fn converter<E: From<StoreError>>(
        mut self,
        stored: &StoredSchema,
        refusal: &dyn Fn(String) -> E,
    ) -> Result<Option<Converter<'a, P>>, E> {
        self.check_update().map_err(refusal)?;
        let is_due = stored.release <= S::RELEASE && self.aim_at(stored);
        is_due
            .then(|| Converter::new::<S>(stored, vec![TypedStep::boxed(self)]).map_err(refusal))
            .transpose()
    }
}

impl<'a, S: Schema, P> Upgrade<'a, S, P> for Releases<'a, S, P> {
    fn converter<E: From<StoreError>>(
        self,
        stored: &StoredSchema,
        refusal: &dyn Fn(String) -> E,
    ) -> Result<Option<Converter<'a, P>>, E> {
        self.check_numbers().map_err(refusal)?;
        self.still_to_take(stored)?
            .map(|steps| Converter::new::<S>(stored, steps).map_err(refusal))
            .transpose()
    }
}

/// Passes if cells of the `stored` schema can be read as `S` as they are.
pub(super) fn check<S: Schema>(stored: &StoredSchema) -> Result<(), StoreError> {
    let given = WorldIdentity::of::<S>(&Unbounded, None);
    WorldIdentity { schema: stored.to_string(), ..given.clone() }.check(&given)
}

/// Converts cells that lie one after another, each with its fields in the order declared.
#[doc(hidden)]
pub struct Converter<'a, P> {
    chain: Chain<'a, P>,
    /// The size of each value of a cell, before and after.
    old_sizes: Vec<usize>,
    new_sizes: Vec<usize>,
}

impl<'a, P> Converter<'a, P> {
    fn new<S: Schema>(
        stored: &StoredSchema,
        steps: Vec<Box<dyn Step<P> + 'a>>,
    ) -> Result<Self, String> {
        let sizes = |schema: &StoredSchema| {
            schema
                .fields
                .iter()
                .flat_map(|field| std::iter::repeat_n(field.kind.byte_size(), field.length))
                .collect()
        };
        let (old_sizes, new_sizes) = (sizes(stored), sizes(&StoredSchema::of::<S>()));
        Ok(Self { chain: Chain::new(stored.clone(), steps)?, old_sizes, new_sizes })
    }

    /// The `cells`, which are at `places`, in the new schema, or else the reason why not.
    pub fn convert(
        &mut self,
        mut places: impl Iterator<Item = P>,
        cells: &[u8],
    ) -> Result<Vec<u8>, String> {
        let (mut converted, cell_size) = (Vec::new(), self.old_sizes.iter().sum::<usize>());
        for mut cells in cells.chunks(cell_size * CHUNK_CELLS) {
            let places: Vec<_> = places.by_ref().take(cells.len() / cell_size).collect();
            let page = self.chain.stored_page();
            page.fill(0);
            for range in values(&self.old_sizes, places.len()) {
                let (value, rest) = cells.split_at(range.len());
                page[range].copy_from_slice(value);
                cells = rest;
            }
            let page = self.chain.run(&places)?;
            values(&self.new_sizes, places.len()).for_each(|range| converted.extend(&page[range]));
        }
        Ok(converted)
    }
}

/// Where each value of the first `count` cells lies in a page, cell by cell.
fn values(sizes: &[usize], count: usize) -> impl Iterator<Item = std::ops::Range<usize>> {
    (0..count).flat_map(move |slot| {
        sizes.iter().scan(0, move |plane, &size| {
            let start = std::mem::replace(plane, *plane + size * CHUNK_CELLS) + slot * size;
            Some(start..start + size)
        })
    })
}

impl<P> fmt::Debug for Converter<'_, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Converter").finish_non_exhaustive()
    }
}
