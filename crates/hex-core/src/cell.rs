//! The built-in cell.

use bytemuck::{Pod, Zeroable};

crate::schema! {
    /// The built-in cell, of four bytes.
    ///
    /// Colour 0 means empty. Such a cell keeps its height and age, but counts, neighbour counts,
    /// decay and the WRLD file skip it.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::*;
    /// let tree = Cell { color: 2, height: 30, age: 0 };
    /// assert!(tree.is_filled());
    /// assert!(!Cell { color: 0, ..tree }.is_filled());
    /// ```
    #[derive(Eq, Hash, Pod, Zeroable)]
    #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
    #[repr(C)]
    pub struct Cell {
        /// What the cell holds, or 0 for nothing.
        pub color: u8 as ColorField,
        /// How high the cell stands.
        pub height: u8 as HeightField,
        /// How many decay steps the cell has lived through, up to 65535.
        pub age: u16 as AgeField,
    }
    filled = |cell| cell.color != 0;
    age = age;
}

/// The cell that is all zero, as every cell is before it is written.
///
/// # Examples
///
/// ```
/// # use hex_core::*;
/// assert_eq!(cell_empty(), Cell { color: 0, height: 0, age: 0 });
/// assert!(!cell_empty().is_filled());
/// ```
#[inline]
pub const fn cell_empty() -> Cell {
    Cell { color: 0, height: 0, age: 0 }
}
