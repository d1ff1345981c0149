//! Turning the bytes of a page of one schema into those of another.

use std::ops::Range;

use hex_core::{Bitboard, CHUNK_CELLS, FieldInfo, FieldKind};

use crate::DbErrorKind;
use crate::fields::StoredField;

/// Which stored plane goes where, with a page of each schema to work in.
pub(crate) struct Conversion<'a> {
    moves: Vec<Move<'a>>,
    old: Vec<u8>,
    new: Vec<u8>,
}

struct Move<'a> {
    field: StoredField<'a>,
    from: Range<usize>,
    kind: FieldKind,
    to: Range<usize>,
}

impl<'a> Conversion<'a> {
    /// `fates` gives stored fields a new name, or with `None` discards them.
    pub(crate) fn new(
        stored: &'a str,
        fields: &[FieldInfo],
        fates: &[(String, Option<String>)],
    ) -> Result<Self, DbErrorKind> {
        let size = |fields: &[FieldInfo]| -> usize {
            fields.iter().map(|field| field.kind.byte_size() * CHUNK_CELLS).sum()
        };
        let (mut moves, mut end) = (Vec::<Move<'_>>::new(), 0);
        for field in StoredField::all(stored)? {
            let from = end..end + field.plane_byte_size();
            end = from.end;
            let fate = fates.iter().find(|(old, _)| old == field.name);
            let Some(name) = fate.map_or(Some(field.name), |(_, new)| new.as_deref()) else {
                continue;
            };
            let refuse = |cause| Err(DbErrorKind::Migration(cause));
            let Some(index) = fields.iter().position(|new| new.name == name) else {
                let old = field.name;
                return refuse(format!(
                    "the new schema has no field `{name}`; rename or discard the stored `{old}`"
                ));
            };
            let to = size(&fields[..index])..size(&fields[..=index]);
            if let Some(other) = moves.iter().find(|other| other.to == to) {
                let (first, second) = (other.field.name, field.name);
                return refuse(format!("both `{first}` and `{second}` would become `{name}`"));
            }
            moves.push(Move { field, from, kind: fields[index].kind, to });
        }
        Ok(Self { moves, old: vec![0; end], new: vec![0; size(fields)] })
    }

    /// Where to read a stored page into.
    pub(crate) fn old_page(&mut self) -> &mut [u8] {
        &mut self.old
    }

    /// Whether the stored age is carried over.
    pub(crate) fn keeps_age(&self) -> bool {
        self.moves.iter().any(|step| step.field.is_age)
    }

    /// Adds `lag` to the stored ages of the `filled` cells.
    pub(crate) fn age(&mut self, filled: Bitboard, lag: u16) {
        for step in self.moves.iter().filter(|step| step.field.is_age) {
            let (ages, _) = self.old[step.from.clone()].as_chunks_mut();
            for slot in filled.slots() {
                ages[slot] = u16::from_le_bytes(ages[slot]).saturating_add(lag).to_le_bytes();
            }
        }
    }

    /// The stored page in the new schema, or else the value that does not fit it.
    pub(crate) fn new_page(&mut self) -> Result<&[u8], String> {
        for Move { field, from, kind, to } in &self.moves {
            let (old, new) = (&self.old[from.clone()], &mut self.new[to.clone()]);
            if field.kind == *kind {
                new.copy_from_slice(old);
                continue;
            }
            let old = old.chunks_exact(field.kind.byte_size());
            for (old, new) in old.zip(new.chunks_exact_mut(kind.byte_size())) {
                let value = Number::read(field.kind, old);
                if !value.write(*kind, new) {
                    let (name, kind) = (field.name, kind.name());
                    return Err(format!("field `{name}` holds {value}, which is no `{kind}`"));
                }
            }
        }
        Ok(&self.new)
    }
}

/// The value of a field of any kind.
#[derive(Clone, Copy)]
enum Number {
    Whole(i128),
    Float(f64),
}

impl Number {
    fn read(kind: FieldKind, bytes: &[u8]) -> Self {
        let mut word = [0; 8];
        word[..bytes.len()].copy_from_slice(bytes);
        let (bits, unused) = (u64::from_le_bytes(word), 64 - 8 * bytes.len());
        match kind {
            FieldKind::F32 => Self::Float(f32::from_bits(bits as u32).into()),
            FieldKind::F64 => Self::Float(f64::from_bits(bits)),
            FieldKind::I8 | FieldKind::I16 | FieldKind::I32 | FieldKind::I64 => {
                Self::Whole(((bits << unused).cast_signed() >> unused).into())
            }
            _ => Self::Whole(bits.into()),
        }
    }

    /// Writes the nearest value of `kind`, and returns whether that is this one exactly.
    fn write(self, kind: FieldKind, bytes: &mut [u8]) -> bool {
        let (whole, float) = match self {
            Self::Whole(whole) => (whole, whole as f64),
            Self::Float(float) => (float as i128, float),
        };
        let bits = match kind {
            FieldKind::F32 => (float as f32).to_bits().into(),
            FieldKind::F64 => float.to_bits(),
            _ => whole as u64,
        };
        bytes.copy_from_slice(&bits.to_le_bytes()[..bytes.len()]);
        match (self, Self::read(kind, bytes)) {
            (Self::Whole(a), Self::Whole(b)) => a == b,
            (Self::Float(a), Self::Float(b)) => a == b || a.is_nan(),
            (Self::Whole(whole), Self::Float(float)) | (Self::Float(float), Self::Whole(whole)) => {
                float as i128 == whole && whole as f64 == float
            }
        }
    }
}

impl std::fmt::Display for Number {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Whole(whole) => whole.fmt(f),
            Self::Float(float) => float.fmt(f),
        }
    }
}
