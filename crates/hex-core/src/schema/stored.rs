//! A schema as stored worlds describe it, for programs that have no type for it.

use std::collections::BTreeSet;
use std::fmt;

use crate::{Bitboard, CHUNK_CELLS, FieldInfo, FieldKind, Schema, ValueNames};

/// A stored schema whose cells take more bytes than this is refused, as readers allocate a page of
/// 1024 such cells.
const MAX_CELL_BYTES: usize = 4096;

/// The characters that the text keeps for itself, and so no name can have.
const PUNCTUATION: &[char] = &[' ', ':', ',', '=', '[', ']', '{', '}', '<', '>', '@'];

/// What a stored world records of its schema. It displays as the text that is stored:
///
/// ```text
/// ground:u8{Void=0,Water=9} features:u8<ROAD=1,FORT=4> flow:f32[7] turns:u16:age @3
/// ```
///
/// That is an enum, a set of flags, an array, the age, and the release. A schema with only plain
/// fields and no release has the text of [`Schema::identity`].
///
/// # Examples
///
/// ```
/// use hex_core::{FieldKind, StoredSchema};
///
/// let schema = StoredSchema::parse("ground:u8{Void=0,Water=9} gold:u32 @3").unwrap();
/// let (ground, gold) = (&schema.fields[0], &schema.fields[1]);
/// assert_eq!((ground.names.name_of(9), gold.kind), (Some("Water"), FieldKind::U32));
/// assert_eq!((schema.release, schema.page_byte_size()), (3, 5 * 1024));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct StoredSchema {
    /// The fields, in the order of their planes.
    pub fields: Vec<StoredField>,
    /// The game's own number for this form of its saves, or 0 if it gave none.
    pub release: u32,
}

/// One field of a [`StoredSchema`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct StoredField {
    /// The name in the cell struct.
    pub name: String,
    /// How each value is stored.
    pub kind: FieldKind,
    /// How many values a cell has: 1, unless the field is an array.
    pub length: usize,
    /// Whether it is marked as the age.
    pub is_age: bool,
    /// The names of its values.
    pub names: StoredNames,
}

/// The names of a stored field's values. A plain number has none, nor has any field of a world
/// that the first release stored.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct StoredNames {
    /// Each name, with its bits.
    pub values: Vec<(String, u64)>,
    /// Whether a value is any combination of these, and not exactly one.
    pub are_flags: bool,
}

impl StoredSchema {
    /// What a world of the schema `S` records.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::*;
    /// let schema = StoredSchema::of::<Cell>();
    /// assert_eq!(schema.columns(), ["color", "height", "age"]);
    /// ```
    pub fn of<S: Schema>() -> Self {
        Self { fields: S::FIELDS.iter().map(StoredField::of).collect(), release: S::RELEASE }
    }

    /// Reads a stored text, or gives `None` if it is none.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::*;
    /// assert_eq!(StoredSchema::parse("flow:f32[2]").unwrap().columns(), ["flow[0]", "flow[1]"]);
    /// assert_eq!(StoredSchema::parse("flow:complex"), None);
    /// ```
    pub fn parse(text: &str) -> Option<Self> {
        let (fields, release) = text.split_once(" @").unwrap_or((text, "0"));
        let fields: Vec<_> = fields.split(' ').map(StoredField::parse).collect::<Option<_>>()?;
        let names: BTreeSet<_> = fields.iter().map(|field| &field.name).collect();
        let cell_bytes: usize = fields.iter().map(|f| f.kind.byte_size() * f.length).sum();
        let is_sound = names.len() == fields.len()
            && cell_bytes <= MAX_CELL_BYTES
            && fields.iter().filter(|field| field.is_age).count() <= 1;
        is_sound.then_some(Self { fields, release: release.parse().ok()? })
    }

    /// The size of a page.
    pub fn page_byte_size(&self) -> usize {
        self.fields.iter().map(StoredField::plane_byte_size).sum()
    }

    /// The name of each plane of a page, as a table's header has them: `gold`, or `flow[0]` for an
    /// element of an array.
    pub fn columns(&self) -> Vec<String> {
        let column = |field: &StoredField, index| match field.length {
            1 => field.name.clone(),
            _ => format!("{}[{index}]", field.name),
        };
        self.fields
            .iter()
            .flat_map(|it| (0..it.length).map(move |index| column(it, index)))
            .collect()
    }

    /// The values of each of the [`columns`](Self::columns) in a stored page, with their field.
    ///
    /// # Panics
    ///
    /// If `page` is shorter than a page.
    pub fn layers<'a>(
        &'a self,
        page: &'a [u8],
    ) -> impl Iterator<Item = (&'a StoredField, &'a [u8])> {
        self.planes().flat_map(move |(field, bytes)| {
            let layers = page[bytes].chunks_exact(field.kind.byte_size() * CHUNK_CELLS);
            layers.map(move |layer| (field, layer))
        })
    }

    /// The cells of a stored page that are not all zero.
    ///
    /// # Panics
    ///
    /// If `page` is shorter than a page.
    pub fn not_zero(&self, page: &[u8]) -> Bitboard {
        self.layers(page).fold(Bitboard::EMPTY, |all, (field, layer)| all | field.not_zero(layer))
    }

    /// Each field, with the bytes that it takes in a page.
    pub fn planes(&self) -> impl Iterator<Item = (&StoredField, std::ops::Range<usize>)> {
        self.fields.iter().scan(0, |end, field| {
            let start = std::mem::replace(end, *end + field.plane_byte_size());
            Some((field, start..*end))
        })
    }
}

impl StoredField {
    /// The bytes that the field takes in a page.
    pub fn plane_byte_size(&self) -> usize {
        self.kind.byte_size() * self.length * CHUNK_CELLS
    }

    /// The bits of each value in `plane`, which is this field's part of a page.
    pub fn bits_in<'a>(&self, plane: &'a [u8]) -> impl Iterator<Item = u64> + use<'a> {
        let little_endian = |bytes: &[u8]| bytes.iter().rfold(0, |all, &b| all << 8 | u64::from(b));
        plane.chunks_exact(self.kind.byte_size()).map(little_endian)
    }

    /// The bits of the value in `slot` of one of this field's [`layers`](StoredSchema::layers).
    ///
    /// # Panics
    ///
    /// If `slot` is past the end.
    #[inline]
    pub fn bits_at(&self, layer: &[u8], slot: usize) -> u64 {
        match self.kind.byte_size() {
            1 => layer[slot].into(),
            2 => u16::from_le_bytes(layer.as_chunks().0[slot]).into(),
            4 => u32::from_le_bytes(layer.as_chunks().0[slot]).into(),
            _ => u64::from_le_bytes(layer.as_chunks().0[slot]),
        }
    }

    /// The cells that are not zero in one of this field's [`layers`](StoredSchema::layers).
    ///
    /// # Panics
    ///
    /// If `layer` is too short.
    pub fn not_zero(&self, layer: &[u8]) -> Bitboard {
        fn of<const SIZE: usize>(layer: &[u8]) -> Bitboard {
            let values = &layer.as_chunks::<SIZE>().0[..CHUNK_CELLS];
            Bitboard::from_fn(|slot| values[slot] != [0; SIZE])
        }
        match self.kind.byte_size() {
            1 => of::<1>(layer),
            2 => of::<2>(layer),
            4 => of::<4>(layer),
            _ => of::<8>(layer),
        }
    }

    /// A value as text: its name, its flags as in `ROAD | FORT`, or else its number. A name that
    /// is no identifier, which only a forged file has, is not shown.
    pub fn display(&self, bits: u64) -> impl fmt::Display {
        fmt::from_fn(move |f| {
            let is_word =
                |name: &str| name.chars().all(|c| c.is_alphanumeric() || "_#".contains(c));
            let applies = |flag: u64| flag == bits || self.names.are_flags && flag & !bits == 0;
            let (mut names, mut named) = (Vec::new(), None::<u64>);
            for (name, flag) in &self.names.values {
                if applies(*flag) && is_word(name) && named.is_none_or(|named| flag & !named != 0) {
                    names.push(name.as_str());
                    named = Some(named.unwrap_or(0) | flag);
                }
            }
            match named {
                Some(named) if named == bits => f.write_str(&names.join(" | ")),
                _ => write!(f, "{}", self.kind.display(bits)),
            }
        })
    }

    fn of(field: &FieldInfo) -> Self {
        let (name, names) = (field.name.replace(PUNCTUATION, "_"), StoredNames::of(field.names));
        Self { name, kind: field.kind, length: field.length, is_age: field.is_age, names }
    }

    fn parse(text: &str) -> Option<Self> {
        let (name, rest) = text.split_once(':')?;
        let (rest, is_age) = rest.strip_suffix(":age").map_or((rest, false), |rest| (rest, true));
        let (rest, names) = rest.split_at(rest.find(['{', '<']).unwrap_or(rest.len()));
        let (kind, length) = match rest.split_once('[') {
            Some((kind, length)) => (kind, length.strip_suffix(']')?.parse().ok()?),
            None => (rest, 1),
        };
        let (kind, names) = (FieldKind::from_name(kind)?, StoredNames::parse(names)?);
        let is_sound = (1..=MAX_CELL_BYTES).contains(&length)
            && (!is_age || (kind, length) == (FieldKind::U16, 1));
        is_sound.then(|| Self { name: name.to_owned(), kind, length, is_age, names })
    }
}

impl StoredNames {
    /// The bits that have this name.
    pub fn bits_of(&self, name: &str) -> Option<u64> {
        self.values.iter().find(|(found, _)| found == name).map(|&(_, bits)| bits)
    }

    /// The name of these bits.
    pub fn name_of(&self, bits: u64) -> Option<&str> {
        self.values.iter().find(|&&(_, found)| found == bits).map(|(name, _)| name.as_str())
    }

    /// The bits that the value called `name` here has among the `later` names. If its name has
    /// gone and a new name has its bits, it was merely renamed. If neither, it has no place.
    pub fn bits_among(&self, name: &str, later: &Self) -> Option<u64> {
        let is_renamed = |&bits: &u64| {
            later.values.iter().any(|(new, found)| *found == bits && self.bits_of(new).is_none())
        };
        later.bits_of(name).or_else(|| self.bits_of(name).filter(is_renamed))
    }

    fn of(names: ValueNames) -> Self {
        let (all, are_flags) = match names {
            ValueNames::None => return Self::default(),
            ValueNames::Variants(all) => (all, false),
            ValueNames::Flags(all) => (all, true),
        };
        // A flag such as `ALL` only stands for others, and may grow when one is added.
        let is_shorthand = |bits: u64| {
            let parts = all.iter().map(|&(_, part)| part).filter(|&p| p != bits && p & !bits == 0);
            are_flags && parts.fold(0, |union, part| union | part) == bits
        };
        let kept = all.iter().filter(|&&(_, bits)| !is_shorthand(bits));
        let values: Vec<_> = kept.map(|&(n, bits)| (n.replace(PUNCTUATION, "_"), bits)).collect();
        Self { are_flags: are_flags && !values.is_empty(), values }
    }

    fn parse(text: &str) -> Option<Self> {
        if text.is_empty() {
            return Some(Self::default());
        }
        let are_flags = text.starts_with('<');
        let list = text[1..].strip_suffix(if are_flags { '>' } else { '}' })?;
        let parse = |text: &str| {
            let (name, bits) = text.split_once('=')?;
            Some((name.to_owned(), bits.parse().ok()?))
        };
        Some(Self { values: list.split(',').map(parse).collect::<Option<_>>()?, are_flags })
    }
}

impl fmt::Display for StoredSchema {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let fields: Vec<_> = self.fields.iter().map(StoredField::to_string).collect();
        f.write_str(&fields.join(" "))?;
        if self.release == 0 { Ok(()) } else { write!(f, " @{}", self.release) }
    }
}

impl fmt::Display for StoredField {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.name, self.kind.name())?;
        if self.length != 1 {
            write!(f, "[{}]", self.length)?;
        }
        write!(f, "{}{}", self.names, if self.is_age { ":age" } else { "" })
    }
}

impl fmt::Display for StoredNames {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let list: Vec<_> =
            self.values.iter().map(|(name, bits)| format!("{name}={bits}")).collect();
        match (list.join(","), self.are_flags) {
            (list, _) if list.is_empty() => Ok(()),
            (list, true) => write!(f, "<{list}>"),
            (list, false) => write!(f, "{{{list}}}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arrays_and_releases_are_read_back() {
        let text = "flow:f32[7] seen:u8[2]{No=0,Yes=1} turns:u16:age @3";
        let schema = StoredSchema::parse(text).unwrap();
        assert_eq!(schema.to_string(), text);
        let planes: Vec<_> = schema.planes().map(|(_, bytes)| bytes.end / CHUNK_CELLS).collect();
        assert_eq!((planes, schema.release), (vec![28, 30, 32], 3));
    }

    #[test]
    fn nonsense_is_refused() {
        let texts = "|a|a:u7|a:u8:age|a:u8 a:u8|a:u8[0]|a:u64[999]|a:u8{|a:u8{}|a:u8{A=0>|a:u8 @x";
        for text in texts.split('|') {
            assert_eq!(StoredSchema::parse(text), None, "{text}");
        }
    }
}
