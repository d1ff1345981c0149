//! What the bytes of a page tell without the type of its cells.

use hex_core::{Bitboard, CHUNK_CELLS, FieldKind, StoredField, StoredSchema};
use hex_store::WorldIdentity;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::DbErrorKind;

/// The schema that a stored world names.
pub(crate) fn schema_of(identity: &WorldIdentity) -> Result<StoredSchema, DbErrorKind> {
    let unreadable = || DbErrorKind::Damaged("its schema is no list of fields".to_owned());
    StoredSchema::parse(&identity.schema).ok_or_else(unreadable)
}

/// For each cell, the fields other than the age that are not zero, as a bit for each. Fields past
/// the 64th share the last bit.
pub(crate) fn fields_in_use(schema: &StoredSchema, page: &[u8]) -> [u64; CHUNK_CELLS] {
    let mut cells = [0; CHUNK_CELLS];
    for (index, (field, bytes)) in schema.planes().enumerate().filter(|(_, (f, _))| !f.is_age) {
        for plane in page[bytes].chunks_exact(field.kind.byte_size() * CHUNK_CELLS) {
            for (cell, bits) in cells.iter_mut().zip(field.bits_in(plane)) {
                *cell |= u64::from(bits != 0) << index.min(63);
            }
        }
    }
    cells
}

/// The cells that any schema could call filled: those with more than an age.
pub(crate) fn not_zero(fields_in_use: &[u64; CHUNK_CELLS]) -> Bitboard {
    Bitboard::from_fn(|slot| fields_in_use[slot] != 0)
}

/// A page's *outline*: a hash of which of its values are not zero, ages apart. Nearly every
/// `filled` goes by that alone, so it ties a summary to its page. Most edits leave it as it is, so
/// unlike a checksum it seldom makes a commit rewrite a summary.
pub(crate) fn outline(schema: &StoredSchema, page: &[u8]) -> u64 {
    fn marks<const SIZE: usize>(plane: &[u8]) -> [u8; CHUNK_CELLS] {
        let mut marks = [0; CHUNK_CELLS];
        for (mark, value) in marks.iter_mut().zip(plane.as_chunks::<SIZE>().0) {
            *mark = u8::from(*value != [0; SIZE]);
        }
        marks
    }
    let mut hash = 0;
    for (field, plane) in schema.layers(page).filter(|(field, _)| !field.is_age) {
        let marks = match field.kind.byte_size() {
            1 => marks::<1>(plane),
            2 => marks::<2>(plane),
            4 => marks::<4>(plane),
            _ => marks::<8>(plane),
        };
        hash = xxh3_64_with_seed(&marks, hash);
    }
    hash
}

/// Whether each `bool` and enum of the page holds one of its type's values.
pub(crate) fn has_valid_values(schema: &StoredSchema, page: &[u8]) -> bool {
    let is_enum = |field: &StoredField| !field.names.are_flags && !field.names.values.is_empty();
    schema.planes().all(|(field, bytes)| {
        let mut values = field.bits_in(&page[bytes]);
        match field.kind {
            FieldKind::Bool => values.all(|bits| bits < 2),
            _ => !is_enum(field) || values.all(|bits| field.names.name_of(bits).is_some()),
        }
    })
}

/// Adds `lag` to the stored ages of the `filled` cells.
pub(crate) fn add_lag(schema: &StoredSchema, page: &mut [u8], filled: Bitboard, lag: u16) {
    for (_, bytes) in schema.planes().filter(|(field, _)| field.is_age) {
        let (ages, _) = page[bytes].as_chunks_mut();
        for slot in filled.slots() {
            ages[slot] = u16::from_le_bytes(ages[slot]).saturating_add(lag).to_le_bytes();
        }
    }
}
