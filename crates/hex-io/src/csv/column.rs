//! The columns of a table, and the text of their values.

use std::io::Write;
use std::ops::RangeInclusive;

use hex_core::{FieldKind, StoredField, StoredSchema};

use super::number::{float, plain, push_digits, whole_number};
use super::{Row, text};
use crate::FileError;

/// `q`, `r`, a field, or one element of an array.
#[derive(Clone, Debug)]
pub struct Column {
    /// Its name in the header.
    pub name: String,
    pub(super) field: StoredField,
    /// The whole numbers that its type holds.
    range: RangeInclusive<i128>,
    /// The bits that its type has.
    mask: u64,
    pub(super) byte_size: usize,
    is_float: bool,
}

impl Column {
    /// `q`, `r`, and a column for each plane of a page.
    pub(super) fn all(schema: &StoredSchema) -> Vec<Self> {
        let position = StoredSchema::parse("q:i32 r:i32").expect("that is a schema").fields;
        let mut all: Vec<_> = position.iter().map(|it| Self::new(it.name.clone(), it)).collect();
        let fields =
            schema.fields.iter().flat_map(|field| std::iter::repeat_n(field, field.length));
        for (name, field) in schema.columns().into_iter().zip(fields) {
            // A stored name can be any text, and must not end the header or start a formula.
            let is_odd = |c: char| !c.is_alphanumeric() && !"_[]".contains(c);
            let mut name = name.trim_start_matches("r#").replace(is_odd, "_");
            while ["q", "r"].contains(&name.to_lowercase().as_str())
                || name.starts_with("cell_") && all.iter().any(|other| other.name == name)
            {
                name.insert_str(0, "cell_");
            }
            all.push(Self::new(name, field));
        }
        all
    }

    /// The column called `name`, for a value of `field`.
    pub fn new(name: String, field: &StoredField) -> Self {
        let (kind, ones) = (field.kind, u64::MAX >> (64 - 8 * field.kind.byte_size()));
        let [top, all] = [ones / 2 + 1, ones].map(|bits| kind.to_integer(bits).unwrap_or(0));
        let range = match kind {
            FieldKind::Bool => 0..=1,
            _ if top < 0 => top..=-top - 1,
            _ => 0..=all,
        };
        let is_float = matches!(kind, FieldKind::F32 | FieldKind::F64);
        Self {
            name,
            field: field.clone(),
            range,
            mask: ones,
            byte_size: kind.byte_size(),
            is_float,
        }
    }

    /// Whether it is a colour like the built-in cell's, which a table may give as text or leave out.
    pub(super) fn is_color(&self) -> bool {
        let field = &self.field;
        (&*field.name, field.kind, field.length) == ("color", FieldKind::U8, 1)
            && field.names.values.is_empty()
    }

    /// Appends the text of a value.
    #[inline]
    pub(super) fn write(&self, bits: u64, out: &mut Vec<u8>) {
        let kind = self.field.kind;
        match kind.to_integer(bits).map(i32::try_from) {
            Some(Ok(whole)) if self.field.names.values.is_empty() && kind != FieldKind::Bool => {
                push_digits(whole, out);
            }
            _ => write!(out, "{}", self.field.display(bits)).expect("a vector takes any bytes"),
        }
    }

    /// Reads this column's value from a row, as the bits of its field. `place` is the column's index
    /// among those that were looked for. A blank is zero, unless a value `is_required`.
    ///
    /// # Errors
    ///
    /// If the row has no value of this column there.
    #[inline(always)]
    pub fn read(&self, row: &Row, place: usize, is_required: bool) -> Result<u64, FileError> {
        let digits = row.field(place).filter(|_| !self.is_float);
        match digits.and_then(plain).and_then(|whole| self.of_whole(whole)) {
            Some(bits) => Ok(bits),
            None => self.read_any(row, place, is_required),
        }
    }

    /// As [`read`](Self::read), without its short cut for a whole number in plain digits.
    #[inline(never)]
    fn read_any(&self, row: &Row, place: usize, is_required: bool) -> Result<u64, FileError> {
        let bits = match row.is_blank(place) {
            true => (!is_required).then_some(0),
            false => row.field(place).and_then(|field| self.parse(field, row.separator)),
        };
        bits.ok_or_else(|| self.misfit(row, place))
    }

    /// The bits of a whole number, if its type holds that.
    #[inline]
    pub fn of_whole(&self, whole: i128) -> Option<u64> {
        self.range.contains(&whole).then_some(whole as u64 & self.mask)
    }

    /// The bits of the value that `field` spells, if it is one of this column's.
    #[inline]
    fn parse(&self, field: &[u8], separator: u8) -> Option<u64> {
        match self.field.kind {
            FieldKind::F32 => float::<f32>(field, separator).map(|it| it.to_bits().into()),
            FieldKind::F64 => float::<f64>(field, separator).map(f64::to_bits),
            _ => match whole_number(field) {
                Some(whole) => self.of_whole(whole),
                None => self.parse_names(&text(field)),
            },
        }
    }

    /// Reads `true`, a variant or a list of flags. Letter case matters only to tell two names apart.
    #[inline(never)]
    fn parse_names(&self, text: &str) -> Option<u64> {
        let names = &self.field.names;
        let bits_of = |name: &str| {
            let mut in_any_case = names.values.iter().filter(|it| it.0.eq_ignore_ascii_case(name));
            let only = in_any_case.next().filter(|_| in_any_case.next().is_none());
            names.bits_of(name).or(only.map(|&(_, bits)| bits))
        };
        if self.field.kind == FieldKind::Bool {
            text.to_lowercase().parse::<bool>().ok().map(u64::from)
        } else if names.are_flags {
            text.split('|').try_fold(0, |all, name| Some(all | bits_of(name.trim())?))
        } else {
            bits_of(text)
        }
    }

    /// The error for a row that holds no value of this column at `place`.
    #[cold]
    pub fn misfit(&self, row: &Row, place: usize) -> FileError {
        let (names, range) = (&self.field.names, &self.range);
        let list = Vec::from_iter(names.values.iter().map(|(name, _)| name.as_str())).join(", ");
        let wanted = match self.field.kind {
            FieldKind::Bool => "true or false".to_owned(),
            kind @ (FieldKind::F32 | FieldKind::F64) => {
                format!("an {} in plain digits, with a point before any fraction", kind.name())
            }
            _ if names.are_flags => format!("any of {list}, joined by |"),
            _ if !list.is_empty() => format!("one of {list}"),
            _ => {
                format!("a whole number from {} to {} in plain digits", range.start(), range.end())
            }
        };
        row.misfit(place, &self.name, &wanted)
    }
}
