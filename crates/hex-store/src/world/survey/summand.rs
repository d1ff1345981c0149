//! The numbers that a survey can add up.

use fearless_simd::dispatch;
use hex_core::{CHUNK_CELLS, CHUNK_SIDE, FieldValue};

use crate::VectorLevel;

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
pub trait Summand: FieldValue + sealed::Sealed {
    /// The type of a sum.
    type Total: Copy + Default + Send;

    /// The sum of a chunk's values. It is compiled here, where no caller can stop it vectorising.
    #[doc(hidden)]
    fn sum_of(values: &[Self; CHUNK_CELLS], level: VectorLevel) -> Self::Total;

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

/// Each run of 256 values is added in the narrowest type that holds its sum, to fit more in a vector.
macro_rules! integers {
    ($($type:ty => $run:ty, $total:ty;)+) => {$(
        impl sealed::Sealed for $type {}

        impl Summand for $type {
            type Total = $total;

            fn sum_of(values: &[Self; CHUNK_CELLS], level: VectorLevel) -> $total {
                dispatch!(level.level, _ => {
                    let mut total = 0;
                    for run in values.as_chunks::<256>().0 {
                        let mut sum: $run = 0;
                        for &value in run {
                            sum += <$run>::from(value);
                        }
                        total += <$total>::from(sum);
                    }
                    total
                })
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
    bool => u16, u64;
    u8 => u16, u64;
    u16 => u32, u64;
    u32 => u64, u64;
    u64 => u128, u128;
    i8 => i16, i64;
    i16 => i32, i64;
    i32 => i64, i64;
    i64 => i128, i128;
}

/// Each column has a sum of its own, and those are added in pairs. The order is thus fixed, and
/// suits vectors of any width.
macro_rules! floats {
    ($($type:ty)+) => {$(
        impl sealed::Sealed for $type {}

        impl Summand for $type {
            type Total = f64;

            fn sum_of(values: &[Self; CHUNK_CELLS], level: VectorLevel) -> f64 {
                let columns = dispatch!(level.level, _ => {
                    let mut sums = [0.0; CHUNK_SIDE];
                    for row in values.as_chunks::<CHUNK_SIDE>().0 {
                        for column in 0..CHUNK_SIDE {
                            sums[column] += f64::from(row[column]);
                        }
                    }
                    sums
                });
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
