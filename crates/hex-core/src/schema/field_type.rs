//! Single values and arrays of them, and how many cells' worth of each lie in memory.
//!
//! ```text
//! gold: u32         [g0 g1 g2 ..]
//! flow: [f32; 3]    [a0 a1 a2 ..] [b0 b1 b2 ..] [c0 c1 c2 ..]     a layer for each element
//! ```
//!
//! An array's elements are kept apart, as fields are, so that loops over cells use whole vectors.

use std::fmt::Debug;

use super::FieldValue;

/// Repeats a statement for each element of `Self`. The first 16 are spelt out, as a loop within a
/// loop over cells keeps that from being vectorised.
macro_rules! each_layer {
    ($layer:ident => $body:expr) => {
        each_layer!($layer => $body; 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
        for $layer in 16..Self::LENGTH {
            $body;
        }
    };
    ($layer:ident => $body:expr; $($number:literal)+) => {$(
        if const { $number < Self::LENGTH } {
            let $layer: usize = $number;
            $body;
        }
    )+};
}

/// One field of `N` cells: `[V; N]` for a single value, and `[[V; N]; LENGTH]` for an array.
pub type Column<T, const N: usize> = <T as FieldType>::Column<N>;

/// The type of a field: a [`FieldValue`], or an array of one, such as `[f32; 7]`.
///
/// Only code that serves any field needs this. It sees a single value as an array of one.
///
/// # Examples
///
/// ```
/// use hex_core::{FieldType, Page, Planes, Field, schema};
///
/// schema! {
///     struct Node { flow: [f32; 7] as Flow }
///     filled = |node| node.flow[0] > 0.0;
/// }
/// let mut page = Page::<Node>::EMPTY;
/// Flow::span_mut(&mut page)[2][100] = 0.5; // element 2 of the cell in slot 100
/// assert_eq!(page.get(100).flow[2], 0.5);
/// assert_eq!(<[f32; 7]>::read(Flow::span(&page), 100), page.get(100).flow);
/// ```
#[diagnostic::on_unimplemented(
    note = "a field is a number, a `bool`, a `field_enum!`, a `field_flags!`, or an array of one of those"
)]
pub trait FieldType: Blank + PartialEq {
    /// The type of each element.
    type Element: FieldValue;

    /// This field of `N` cells. See [`Column`].
    type Column<const N: usize>: Blank;

    /// The number of elements.
    const LENGTH: usize;

    /// The elements of one cell.
    fn elements(&self) -> &[Self::Element];

    /// The elements of one cell, for writing.
    fn elements_mut(&mut self) -> &mut [Self::Element];

    /// For each element, its value in every cell.
    fn layers<const N: usize>(column: &Self::Column<N>) -> &[[Self::Element; N]];

    /// As [`layers`](Self::layers), for writing.
    fn layers_mut<const N: usize>(column: &mut Self::Column<N>) -> &mut [[Self::Element; N]];

    /// The field of the cell at `index`.
    ///
    /// # Panics
    ///
    /// If `index` is past the end.
    #[inline(always)]
    fn read<const N: usize>(column: &Self::Column<N>, index: usize) -> Self {
        let mut value = Self::BLANK;
        each_layer!(layer => value.elements_mut()[layer] = Self::layers(column)[layer][index]);
        value
    }

    /// Replaces the field of the cell at `index`.
    ///
    /// # Panics
    ///
    /// If `index` is past the end.
    #[inline(always)]
    fn write<const N: usize>(column: &mut Self::Column<N>, index: usize, value: Self) {
        each_layer!(layer => Self::layers_mut(column)[layer][index] = value.elements()[layer]);
    }

    /// Whether every element has the same bits in both.
    #[inline(always)]
    fn has_bits_of(self, other: Self) -> bool {
        let mut is_same = true;
        each_layer!(layer => {
            is_same &= self.elements()[layer].to_bits() == other.elements()[layer].to_bits()
        });
        is_same
    }
}

/// A [`FieldValue`], or arrays of one to any depth.
pub trait Blank: Copy + Debug + Send + Sync + 'static {
    /// Every value zero.
    const BLANK: Self;
}

impl<V: FieldValue> Blank for V {
    const BLANK: Self = V::ZERO;
}

impl<T: Blank, const N: usize> Blank for [T; N] {
    const BLANK: Self = [T::BLANK; N];
}

impl<V: FieldValue> FieldType for V {
    type Element = V;
    type Column<const N: usize> = [V; N];

    const LENGTH: usize = 1;

    #[inline(always)]
    fn elements(&self) -> &[V] {
        std::slice::from_ref(self)
    }

    #[inline(always)]
    fn elements_mut(&mut self) -> &mut [V] {
        std::slice::from_mut(self)
    }

    #[inline(always)]
    fn layers<const N: usize>(column: &[V; N]) -> &[[V; N]] {
        std::slice::from_ref(column)
    }

    #[inline(always)]
    fn layers_mut<const N: usize>(column: &mut [V; N]) -> &mut [[V; N]] {
        std::slice::from_mut(column)
    }

    // These three override the defaults, which would loop over one element in every access to a
    // cell.

    #[inline(always)]
    fn read<const N: usize>(column: &[V; N], index: usize) -> V {
        column[index]
    }

    #[inline(always)]
    fn write<const N: usize>(column: &mut [V; N], index: usize, value: V) {
        column[index] = value;
    }

    #[inline(always)]
    fn has_bits_of(self, other: V) -> bool {
        self.to_bits() == other.to_bits()
    }
}

impl<V: FieldValue, const LENGTH: usize> FieldType for [V; LENGTH] {
    type Element = V;
    type Column<const N: usize> = [[V; N]; LENGTH];

    const LENGTH: usize = {
        assert!(LENGTH > 0, "an array field needs at least one element");
        LENGTH
    };

    #[inline(always)]
    fn elements(&self) -> &[V] {
        self
    }

    #[inline(always)]
    fn elements_mut(&mut self) -> &mut [V] {
        self
    }

    #[inline(always)]
    fn layers<const N: usize>(column: &[[V; N]; LENGTH]) -> &[[V; N]] {
        column
    }

    #[inline(always)]
    fn layers_mut<const N: usize>(column: &mut [[V; N]; LENGTH]) -> &mut [[V; N]] {
        column
    }
}
