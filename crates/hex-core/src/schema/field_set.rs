//! A choice among the fields of a schema.

use std::ops::{BitOr, BitOrAssign};

use super::{Field, Schema};

/// Some of the fields of a schema, such as those that a write changed or that a rule reads.
///
/// It tells the first 63 fields apart, and takes any later one for all the later ones.
///
/// # Examples
///
/// ```
/// use hex_core::{AgeField, Cell, ColorField, FieldSet, HeightField};
///
/// let ground = FieldSet::of::<ColorField>().with::<HeightField>();
/// assert!(ground.intersects(FieldSet::of::<HeightField>()));
/// assert!(!ground.intersects(FieldSet::of::<AgeField>()) && !ground.has_age::<Cell>());
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct FieldSet(u64);

impl FieldSet {
    /// How many fields it tells apart.
    pub const DISTINCT: usize = 63;

    /// No field.
    pub const NONE: Self = Self(0);

    /// Every field, of any schema.
    pub const ALL: Self = Self(u64::MAX);

    /// One field, by its tag.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::*;
    /// assert_eq!(FieldSet::of::<HeightField>(), FieldSet::at(1)); // The second field of `Cell`.
    /// ```
    #[inline]
    pub const fn of<F: Field>() -> Self {
        Self::at(F::INDEX)
    }

    /// One field, by its place in [`Schema::FIELDS`].
    #[inline]
    pub const fn at(index: usize) -> Self {
        Self(1 << if index < Self::DISTINCT { index } else { Self::DISTINCT })
    }

    /// The field that `S` marks as the age, if there is one.
    #[inline]
    pub fn age<S: Schema>() -> Self {
        S::FIELDS.iter().position(|field| field.is_age).map_or(Self::NONE, Self::at)
    }

    /// These fields and one more.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::*;
    /// let looks = FieldSet::of::<ColorField>().with::<HeightField>();
    /// assert_eq!(looks.without(FieldSet::of::<ColorField>()), FieldSet::of::<HeightField>());
    /// ```
    #[inline]
    #[must_use]
    pub const fn with<F: Field>(self) -> Self {
        Self(self.0 | Self::of::<F>().0)
    }

    /// Those of these fields that are not in `other`.
    #[inline]
    #[must_use]
    pub const fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    /// Whether a field is in both.
    #[inline]
    pub const fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// Whether it has no field.
    #[inline]
    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Whether it has the field that `S` marks as the age.
    #[inline]
    pub fn has_age<S: Schema>(self) -> bool {
        self.intersects(Self::age::<S>())
    }
}

impl BitOr for FieldSet {
    type Output = Self;
    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for FieldSet {
    #[inline]
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}
