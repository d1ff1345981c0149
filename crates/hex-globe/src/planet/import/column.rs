//! One column of a table as one value of a state: how it is read, joined and split.

use hex_core::{FieldKind, Schema, StoredSchema, ValueNames};
use hex_io::FileError;
use hex_io::engine::{Column as TextColumn, Row};

use crate::Family;
use crate::planet::export;
use crate::tree::BLOCK;

/// What becomes of the values of rows that fall in one cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Join {
    Sum,
    Mean,
    Label,
}

/// A field, or an element of an array. Its values are handled as their bits.
#[derive(Clone, Debug)]
pub(super) struct Column {
    /// How its values are spelt, under the name that `write_csv` gives it.
    pub(super) text: TextColumn,
    field: &'static str,
    kind: FieldKind,
    names: ValueNames,
    /// Where it is in the bytes of a state.
    offset: usize,
    join: Option<Join>,
}

/// The values of a column in the rows of one cell so far.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Total {
    whole: i128,
    float: f64,
    weight: u64,
}

impl Column {
    pub(super) fn all_of<S: Schema>(joins: &[(String, Join)]) -> Result<Vec<Self>, FileError> {
        for (name, join) in joins {
            let refuse = |cause| Err(FileError::Invalid(format!("`{name}` {cause}")));
            match S::FIELDS.iter().find(|field| field.name == name) {
                None => return refuse("is not a field of the planet's state"),
                Some(field) if *join != Join::Label && !is_number(field.kind, field.names) => {
                    return refuse("is not a number, so it has no sum or mean");
                }
                Some(_) => {}
            }
        }
        let stored = StoredSchema::of::<S>().fields;
        let fields =
            S::FIELDS.iter().zip(&stored).flat_map(|it| std::iter::repeat_n(it, it.0.length));
        let (names, mut end) = (export::columns::<S>().split_off(export::COLUMNS.len()), 0);
        let column = |((field, stored), name): ((&hex_core::FieldInfo, _), String)| {
            let named = joins.iter().rfind(|(name, _)| name == field.name).map(|&(_, join)| join);
            let join = named.or((!is_number(field.kind, field.names)).then_some(Join::Label));
            let offset = end;
            end += field.kind.byte_size();
            Self {
                text: TextColumn::new(name, stored),
                field: field.name,
                kind: field.kind,
                names: field.names,
                offset,
                join,
            }
        };
        Ok(fields.zip(names).map(column).collect())
    }

    /// The value in the `index`th of a row's columns. A blank is zero, except in a mean.
    #[inline]
    pub(super) fn parse(&self, row: &Row, index: usize) -> Result<u64, FileError> {
        let bits = self.text.read(row, index, self.join == Some(Join::Mean))?;
        match self.names {
            ValueNames::Variants(all) if all.iter().all(|&(_, variant)| variant != bits) => {
                Err(self.text.misfit(row, index))
            }
            _ => Ok(bits),
        }
    }

    /// Writes a value into the bytes of a state.
    #[inline]
    pub(super) fn write(&self, bits: u64, state: &mut [u8]) {
        let size = self.kind.byte_size();
        state[self.offset..][..size].copy_from_slice(&bits.to_le_bytes()[..size]);
    }

    /// Adds the value of a row of this `weight` to those of its cell.
    pub(super) fn add(&self, total: &mut Total, bits: u64, weight: u64) {
        let times = if self.join == Some(Join::Mean) { weight } else { 1 };
        match self.kind.to_integer(bits) {
            Some(whole) => total.whole += whole * i128::from(times),
            None => total.float += self.kind.to_f64(bits) * times as f64,
        }
        total.weight += weight;
    }

    /// Passes if two rows with these values may fall in one cell.
    pub(super) fn check_join(&self, first: u64, other: u64) -> Result<(), String> {
        if self.stated_join()? != Join::Label || first == other {
            return Ok(());
        }
        let [first, other] = [first, other].map(|bits| self.kind.display(bits));
        Err(format!("{} is {first} in one and {other} in the other", self.text.name))
    }

    /// The value of a cell that has several rows, of which the first had `first`.
    pub(super) fn joined(&self, total: Total, first: u64) -> Result<u64, String> {
        let divisor = match self.stated_join()? {
            Join::Label => return Ok(first),
            Join::Sum => 1,
            Join::Mean => i128::from(total.weight),
        };
        let whole = (total.whole + divisor / 2).div_euclid(divisor);
        let bits =
            self.of_float(total.float / divisor as f64).or_else(|| self.text.of_whole(whole));
        bits.ok_or_else(|| {
            format!("{} adds up to {whole}, which is no `{}`", self.text.name, self.kind.name())
        })
    }

    /// The value for each child of a cell that has one row.
    pub(super) fn split(&self, bits: u64, family: &Family) -> Result<[u64; BLOCK], String> {
        if self.stated_join()? != Join::Sum {
            return Ok([bits; BLOCK]);
        }
        let (mut wholes, mut singles, mut doubles) = ([0; BLOCK], [0.0; BLOCK], [0.0; BLOCK]);
        Ok(match self.kind.to_integer(bits) {
            Some(whole) => {
                family.share(whole.unsigned_abs() as u64, &mut wholes, |part| part);
                wholes.map(|part| {
                    self.text
                        .of_whole(whole.signum() * i128::from(part))
                        .expect("a part fits as the whole does")
                })
            }
            None if self.kind == FieldKind::F32 => {
                family.share_float(f32::from_bits(bits as u32), &mut singles, |part| part);
                singles.map(|part| part.to_bits().into())
            }
            None => {
                family.share_float(f64::from_bits(bits), &mut doubles, |part| part);
                doubles.map(f64::to_bits)
            }
        })
    }

    fn stated_join(&self) -> Result<Join, String> {
        self.join.ok_or_else(|| {
            format!(
                "the import has to say what `{}` is: name it in `sum`, `mean` or `label`",
                self.field
            )
        })
    }

    fn of_float(&self, value: f64) -> Option<u64> {
        match self.kind {
            FieldKind::F32 => Some((value as f32).to_bits().into()),
            FieldKind::F64 => Some(value.to_bits()),
            _ => None,
        }
    }
}

fn is_number(kind: FieldKind, names: ValueNames) -> bool {
    kind != FieldKind::Bool && matches!(names, ValueNames::None)
}
