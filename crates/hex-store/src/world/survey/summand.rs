//! The numbers that a survey can add up.

use std::ops::Add;

use hex_core::CHUNK_SIDE;

/// A number that a [`Survey`](crate::Survey) can add up, and the wider type of its sum.
///
/// | values | sum |
/// | --- | --- |
/// | `bool`, `u8`, `u16`, `u32` | `u64` |
/// | `i8`, `i16`, `i32` | `i64` |
/// | `u64` and `i64` | `u128` and `i128` |
/// | `f32`, `f64` | `f64` |
///
/// A sum of integers is exact for up to 2³² cells. With more, it stops at the end of its range.
pub trait Summand: Copy + sealed::Sealed {
    /// The type of a sum.
    type Total: Copy + Default + Send;

    /// The narrowest type that holds the sum of one column of a chunk.
    #[doc(hidden)]
    type Partial: Copy + Default + Add<Output = Self::Partial>;

    #[doc(hidden)]
    fn to_partial(self) -> Self::Partial;

    /// The sum of a chunk, from those of its columns.
    #[doc(hidden)]
    fn total_of(columns: [Self::Partial; CHUNK_SIDE]) -> Self::Total;

    #[doc(hidden)]
    fn add_totals(a: Self::Total, b: Self::Total) -> Self::Total;

    /// The sum of `count` such values.
    #[doc(hidden)]
    fn times(self, count: u64) -> Self::Total;
}

mod sealed {
    /// The order of a sum is part of the library's results, so the list of numbers is closed.
    pub trait Sealed {}
}

macro_rules! integers {
    ($($type:ty => $partial:ty, $chunk:ty, $total:ty;)+) => {$(
        impl sealed::Sealed for $type {}

        impl Summand for $type {
            type Total = $total;
            type Partial = $partial;

            #[inline(always)]
            fn to_partial(self) -> $partial {
                self.into()
            }

            #[inline(always)]
            fn total_of(columns: [$partial; CHUNK_SIDE]) -> $total {
                columns.into_iter().map(<$chunk>::from).sum::<$chunk>().into()
            }

            #[inline]
            fn add_totals(a: $total, b: $total) -> $total {
                a.saturating_add(b)
            }

            fn times(self, count: u64) -> $total {
                <$total>::from(self).saturating_mul(<$total>::try_from(count).unwrap_or(<$total>::MAX))
            }
        }
    )+};
}

integers! {
    bool => u8, u16, u64;
    u8 => u16, u32, u64;
    u16 => u32, u32, u64;
    u32 => u64, u64, u64;
    u64 => u128, u128, u128;
    i8 => i16, i32, i64;
    i16 => i32, i32, i64;
    i32 => i64, i64, i64;
    i64 => i128, i128, i128;
}

macro_rules! floats {
    ($($type:ty)+) => {$(
        impl sealed::Sealed for $type {}

        impl Summand for $type {
            type Total = f64;
            type Partial = f64;

            #[inline(always)]
            fn to_partial(self) -> f64 {
                self.into()
            }

            #[inline(always)]
            fn total_of(columns: [f64; CHUNK_SIDE]) -> f64 {
                let [a, b, c, d] = halve::<4>(&halve::<8>(&halve::<16>(&columns)));
                (a + c) + (b + d)
            }

            #[inline]
            fn add_totals(a: f64, b: f64) -> f64 {
                a + b
            }

            fn times(self, count: u64) -> f64 {
                f64::from(self) * count as f64
            }
        }
    )+};
}

floats!(f32 f64);

/// Adds the second `N` of `sums` to the first.
#[inline(always)]
fn halve<const N: usize>(sums: &[f64]) -> [f64; N] {
    std::array::from_fn(|i| sums[i] + sums[i + N])
}
