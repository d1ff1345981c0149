//! What a cell is made of, and how a chunk of cells lies in memory.

mod declare;
mod field_set;
pub(crate) mod field_type;
pub(crate) mod flags;
pub(crate) mod job;
pub(crate) mod plane;
pub(crate) mod stored;
mod value;

use std::fmt::Debug;

pub use field_set::FieldSet;
pub use field_type::{Column, FieldType};
use job::{Differences, FieldJob};
use plane::{FieldVisitor, Plane};
pub use value::{FieldKind, FieldValue, ValueNames};

use crate::CHUNK_CELLS;

/// The cells of one chunk: a plane of [`CHUNK_CELLS`] values for each field, indexed by slot.
///
/// # Examples
///
/// ```
/// # use hex_core::*;
/// let mut page = Page::<Cell>::EMPTY;
/// HeightField::span_mut(&mut page).fill(7);
/// assert_eq!(page.get(100), Cell { color: 0, height: 7, age: 0 });
/// ```
pub type Page<S> = <S as Schema>::Planes<CHUNK_CELLS>;

/// One field of every cell of a chunk, indexed by slot. That of an array field is indexed by
/// element first, and then by slot.
pub type Span<F> = Column<<F as Field>::Value, CHUNK_CELLS>;

/// The type of a world's cells. Declare one with [`schema!`](crate::schema!).
///
/// # Examples
///
/// ```
/// # use hex_core::*;
/// // Code that serves any schema.
/// fn count_filled<S: Schema>(cells: &[S]) -> usize {
///     cells.iter().filter(|cell| cell.is_filled()).count()
/// }
/// assert_eq!(count_filled(&[Cell::EMPTY, Cell { color: 1, height: 0, age: 0 }]), 1);
/// ```
pub trait Schema: Copy + PartialEq + Debug + Send + Sync + 'static {
    /// `N` cells, held as one array for each field.
    type Planes<const N: usize>: Planes<Self>;

    /// A [`Plane`] for each field.
    #[doc(hidden)]
    type Shared: Clone + Debug + Default + Send + Sync + 'static;

    /// The fields, in the order declared.
    const FIELDS: &'static [FieldInfo];

    /// The cell whose every field is zero. It is never filled.
    const EMPTY: Self;

    /// The game's own number for this form of its saves. Stored worlds record it, so that each
    /// step of a migration runs once, and a save from a later release is refused.
    const RELEASE: u32 = 0;

    /// The size of a page. A cell's fields can take at most 256 bytes, as steps keep copies of a
    /// page on the stack.
    const PAGE_BYTE_SIZE: usize = {
        let (mut size, mut i) = (0, 0);
        while i < Self::FIELDS.len() {
            size += Self::FIELDS[i].byte_size() * CHUNK_CELLS;
            i += 1;
        }
        assert!(size <= 256 * CHUNK_CELLS, "the fields of a cell take more than 256 bytes");
        size
    };

    /// Whether a field is marked as the age, so that the cells can decay.
    const HAS_AGE: bool = {
        let (mut found, mut i) = (false, 0);
        while i < Self::FIELDS.len() {
            found |= Self::FIELDS[i].is_age;
            i += 1;
        }
        found
    };

    /// Whether the cell is counted, counts as a neighbour, and ages. The age has no say in it.
    fn is_filled(&self) -> bool;

    /// Whether every field has the same bits in both. Unlike `==`, this holds for NaN and tells
    /// the two float zeros apart.
    fn is_same(&self, other: &Self) -> bool;

    /// The field marked as the age, if there is one.
    fn age_mut(&mut self) -> Option<&mut u16>;

    /// Runs a [`FieldJob`] with local arrays for each field.
    #[doc(hidden)]
    fn run_field_job<const N: usize>(job: impl FieldJob<Self, N>);

    /// Runs `visitor` for each field, in the order declared.
    #[doc(hidden)]
    fn visit_fields(visitor: impl FieldVisitor<Self>);

    /// A function that writes the cell in a slot, unless one of the planes is shared.
    #[doc(hidden)]
    fn cell_writer(planes: &mut Self::Shared) -> Option<impl FnMut(usize, Self)>;

    /// The plane of the field marked as the age, if there is one.
    #[doc(hidden)]
    fn age_plane(planes: &Self::Shared) -> Option<&Plane<u16>>;

    /// The plane of the field marked as the age, for writing.
    #[doc(hidden)]
    fn age_plane_mut(planes: &mut Self::Shared) -> Option<&mut Plane<u16>>;

    /// Text that is equal for schemas that store alike, such as `color:u8 age:u16:age`. Stored
    /// worlds carry it.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::*;
    /// assert_eq!(Cell::identity(), "color:u8 height:u8 age:u16:age");
    /// ```
    fn identity() -> String {
        Self::FIELDS.iter().map(FieldInfo::to_string).collect::<Vec<_>>().join(" ")
    }
}

/// A fixed number of cells, held as one array for each field. A [`Page`] is one.
///
/// # Examples
///
/// ```
/// # use hex_core::*;
/// let mut page = Page::<Cell>::EMPTY;
/// page.set(1, Cell { color: 3, height: 0, age: 0 });
/// let mut bytes = [0; Cell::PAGE_BYTE_SIZE];
/// page.encode(&mut bytes);
/// assert_eq!(bytes[..3], [0, 3, 0]); // All the colours come first.
/// ```
pub trait Planes<S>: Clone + Debug + Send + Sync + 'static {
    /// Every cell empty.
    const EMPTY: Self;

    /// The cell at `index`.
    ///
    /// # Panics
    ///
    /// If `index` is past the end.
    fn get(&self, index: usize) -> S;

    /// Replaces the cell at `index`.
    ///
    /// # Panics
    ///
    /// If `index` is past the end.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::*;
    /// let (mut page, slot) = (Page::<Cell>::EMPTY, Axial::new(3, 4).slot());
    /// page.set(slot, Cell { height: 9, ..page.get(slot) });
    /// assert_eq!(page.get(slot).height, 9);
    /// ```
    fn set(&mut self, index: usize, cell: S);

    /// Makes every cell empty.
    fn clear(&mut self);

    /// Whether both hold the same bits.
    fn is_same(&self, other: &Self) -> bool;

    /// The plane of the field marked as the age, if there is one.
    fn ages(&self) -> Option<&[u16]>;

    /// As [`ages`](Self::ages), for writing.
    fn ages_mut(&mut self) -> Option<&mut [u16]>;

    /// Writes the planes one after another, little-endian. An array has a plane for each element.
    ///
    /// # Panics
    ///
    /// If `bytes` is too short: a page takes [`Schema::PAGE_BYTE_SIZE`].
    fn encode(&self, bytes: &mut [u8]);

    /// Reads what [`encode`](Self::encode) wrote.
    ///
    /// # Errors
    ///
    /// If a field holds bits that its type has no value for.
    ///
    /// # Panics
    ///
    /// As [`encode`](Self::encode).
    fn decode(&mut self, bytes: &[u8]) -> Result<(), InvalidPage>;
}

/// The tag that names one field of a schema, such as [`ColorField`](crate::ColorField).
///
/// # Examples
///
/// ```
/// # use hex_core::*;
/// // Code that serves any field of bytes.
/// fn raise<F: Field<Value = u8>>(cell: &mut F::Schema) {
///     *F::of(cell) += 1;
/// }
/// let mut cell = cell_empty();
/// raise::<HeightField>(&mut cell);
/// assert_eq!((cell.color, cell.height), (0, 1));
/// ```
pub trait Field: 'static {
    /// The schema that has the field.
    type Schema: Schema;
    /// The type of the field.
    type Value: FieldType;

    /// The place of the field in [`Schema::FIELDS`].
    const INDEX: usize;

    /// Whether the field is marked as the age.
    const IS_AGE: bool;

    /// This field of a cell.
    fn of(cell: &mut Self::Schema) -> &mut Self::Value;

    /// This field's plane.
    fn span(page: &Page<Self::Schema>) -> &Span<Self>;

    /// This field's plane, for writing.
    fn span_mut(page: &mut Page<Self::Schema>) -> &mut Span<Self>;

    /// This field's plane as worlds hold it.
    #[doc(hidden)]
    fn plane(planes: &<Self::Schema as Schema>::Shared) -> &Plane<Self::Value>;

    /// This field's plane as worlds hold it, for writing.
    #[doc(hidden)]
    fn plane_mut(planes: &mut <Self::Schema as Schema>::Shared) -> &mut Plane<Self::Value>;
}

/// What storage knows about a field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FieldInfo {
    /// The name in the cell struct.
    pub name: &'static str,
    /// How its values are stored.
    pub kind: FieldKind,
    /// How many values a cell has: 1, unless the field is an array.
    pub length: usize,
    /// Whether it is marked as the age.
    pub is_age: bool,
    /// The names of its values, if it is an enum or a set of flags.
    pub names: ValueNames,
}

impl FieldInfo {
    /// The bytes that the field takes in one cell.
    #[inline]
    pub const fn byte_size(&self) -> usize {
        self.kind.byte_size() * self.length
    }
}

impl std::fmt::Display for FieldInfo {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}", self.name, self.kind.name())?;
        if self.length != 1 {
            write!(f, "[{}]", self.length)?;
        }
        f.write_str(if self.is_age { ":age" } else { "" })
    }
}

/// Stored bytes are no page of this schema.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("field `{field}` holds {bits}, for which its type has no value")]
pub struct InvalidPage {
    /// The name of the field.
    pub field: &'static str,
    /// What it holds.
    pub bits: u64,
}

/// Writes one plane to the start of `bytes`, and returns the rest.
#[inline(always)]
pub fn encode_plane<'a, T: FieldType, const N: usize>(
    plane: &Column<T, N>,
    bytes: &'a mut [u8],
) -> &'a mut [u8] {
    let (plane, size) = (T::layers(plane).as_flattened(), T::Element::KIND.byte_size());
    let (mine, rest) = bytes.split_at_mut(plane.len() * size);
    for (value, bytes) in plane.iter().zip(mine.chunks_exact_mut(size)) {
        bytes.copy_from_slice(&value.to_bits().to_le_bytes()[..size]);
    }
    rest
}

/// Reads one plane from the start of `bytes`, and returns the rest.
#[inline]
pub fn decode_plane<'a, T: FieldType, const N: usize>(
    field: &'static str,
    plane: &mut Column<T, N>,
    bytes: &'a [u8],
) -> Result<&'a [u8], InvalidPage> {
    let (plane, size) = (T::layers_mut(plane).as_flattened_mut(), T::Element::KIND.byte_size());
    let (mine, rest) = bytes.split_at(plane.len() * size);
    for (value, bytes) in plane.iter_mut().zip(mine.chunks_exact(size)) {
        let mut word = [0; 8];
        word[..size].copy_from_slice(bytes);
        let bits = u64::from_le_bytes(word);
        *value = T::Element::from_bits(bits).ok_or(InvalidPage { field, bits })?;
    }
    Ok(rest)
}

/// Whether two planes hold the same bits. It compares in runs, so that it is vectorised and can stop
/// early.
#[inline(always)]
pub fn is_same_plane<T: FieldType, const N: usize>(a: &Column<T, N>, b: &Column<T, N>) -> bool {
    let run = |(a, b): (&[T::Element], &[T::Element])| {
        let mut bits = Differences::default();
        a.iter().zip(b).for_each(|(&a, &b)| bits.note(a, b));
        !bits.any()
    };
    let (a, b) = (T::layers(a).as_flattened(), T::layers(b).as_flattened());
    a.chunks(256).zip(b.chunks(256)).all(run)
}

/// String equality at compile time.
pub const fn same_name(a: &str, b: &str) -> bool {
    let (a, b, mut i) = (a.as_bytes(), b.as_bytes(), 0);
    while i < a.len() && i < b.len() && a[i] == b[i] {
        i += 1;
    }
    i == a.len() && i == b.len()
}

/// The place of the field of this name.
pub const fn field_index(fields: &[FieldInfo], name: &str) -> usize {
    let mut index = 0;
    while !same_name(fields[index].name, name) {
        index += 1;
    }
    index
}
