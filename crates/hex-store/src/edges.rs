//! The filled cells that a chunk shows to its neighbours, and those that it sees of them.

use std::ops::{BitAnd, BitXor};

use hex_core::{Bitboard, CHUNK_SIDE, ChunkKey, Direction, Shape, set_bits};

const LAST: usize = CHUNK_SIDE - 1;

/// A set of the cells of a chunk that have a neighbour outside it, or across a seam.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Edges {
    pub(crate) border: Border,
    /// By [`Shape::seam_index`].
    pub(crate) seam: u64,
}

/// A set of the cells on the four sides of a chunk. A corner cell is on two.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Border {
    pub(crate) first_row: u32,
    pub(crate) last_row: u32,
    pub(crate) first_column: u32,
    pub(crate) last_column: u32,
}

/// A set of the cells just outside a chunk.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Halo {
    /// Row -1.
    pub(crate) before: u32,
    /// Row 32.
    pub(crate) after: u32,
    /// Column -1: bit `i` is row `i`, from 0 to 32.
    pub(crate) low: u64,
    /// Column 32: bit `i + 1` is row `i`, from -1 to 31.
    pub(crate) high: u64,
}

impl Edges {
    pub(crate) fn of(filled: &Bitboard, key: ChunkKey, shape: &impl Shape) -> Self {
        let border = Border {
            first_row: filled.rows[0],
            last_row: filled.rows[LAST],
            first_column: filled.column(0),
            last_column: filled.column(LAST),
        };
        let on_seam = shape.seam_cells(key).filter(|cell| filled.get(cell.slot()));
        let seam = on_seam.filter_map(|cell| shape.seam_index(cell)).fold(0, |all, i| all | 1 << i);
        Self { border, seam }
    }

    pub(crate) fn to_words(self) -> [u32; 6] {
        let Border { first_row, last_row, first_column, last_column } = self.border;
        [first_row, last_row, first_column, last_column, self.seam as u32, (self.seam >> 32) as u32]
    }

    pub(crate) fn from_words(words: [u32; 6]) -> Self {
        let [first_row, last_row, first_column, last_column, seam_low, seam_high] = words;
        Self {
            border: Border { first_row, last_row, first_column, last_column },
            seam: u64::from(seam_high) << 32 | u64::from(seam_low),
        }
    }
}

impl Border {
    #[inline]
    pub(crate) fn is_empty(self) -> bool {
        self.first_row | self.last_row | self.first_column | self.last_column == 0
    }

    /// Adds those of the `cells` of `row` that are on the border.
    #[inline(always)]
    pub(crate) fn add_row(&mut self, row: usize, cells: u32) {
        self.first_row |= if row == 0 { cells } else { 0 };
        self.last_row |= if row == LAST { cells } else { 0 };
        self.first_column |= (cells & 1) << row;
        self.last_column |= (cells >> LAST) << row;
    }

    /// The rows that hold any of the cells.
    #[inline]
    pub(crate) fn rows(self) -> u32 {
        let ends = u32::from(self.first_row != 0) | u32::from(self.last_row != 0) << LAST;
        ends | self.first_column | self.last_column
    }

    /// The directions of the chunks that touch any of the cells.
    #[inline]
    pub(crate) fn facing(self) -> impl Iterator<Item = Direction> {
        let seen = |direction: Direction| self.seen_from(direction) != Halo::default();
        let mut directions = 0u32;
        for direction in Direction::ALL {
            directions |= u32::from(seen(direction)) << direction.index();
        }
        set_bits(directions).map(|index| Direction::ALL[index])
    }

    /// These cells as part of the halo of the chunk that lies in `direction`.
    #[inline(always)]
    pub(crate) fn seen_from(self, direction: Direction) -> Halo {
        let none = Halo::default();
        match direction {
            Direction::East => Halo { before: self.last_row, ..none },
            Direction::SouthEast => Halo { low: self.last_column.into(), ..none },
            Direction::SouthWest => Halo { low: u64::from(self.first_row >> LAST) << 32, ..none },
            Direction::West => Halo { after: self.first_row, ..none },
            Direction::NorthWest => Halo { high: u64::from(self.first_column) << 1, ..none },
            Direction::NorthEast => Halo { high: u64::from(self.last_row & 1), ..none },
        }
    }
}

impl Halo {
    /// The cells of the chunk that neighbour any of these.
    #[inline]
    pub(crate) fn touches(self) -> Border {
        Border {
            first_row: self.before | self.before >> 1,
            last_row: self.after | self.after << 1,
            first_column: (self.low | self.low >> 1) as u32,
            last_column: (self.high | self.high >> 1) as u32,
        }
    }
}

macro_rules! fieldwise {
    ($trait:ident::$method:ident for $type:ident { $($field:ident),+ }) => {
        impl $trait for $type {
            type Output = Self;
            #[inline]
            fn $method(self, other: Self) -> Self {
                Self { $($field: self.$field.$method(other.$field)),+ }
            }
        }
    };
}

fieldwise!(BitAnd::bitand for Border { first_row, last_row, first_column, last_column });
fieldwise!(BitXor::bitxor for Border { first_row, last_row, first_column, last_column });
fieldwise!(BitXor::bitxor for Edges { border, seam });
fieldwise!(BitXor::bitxor for Halo { before, after, low, high });
