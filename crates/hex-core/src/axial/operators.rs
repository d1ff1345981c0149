//! Ordinary arithmetic on positions. It overflows as `i32` does.

use std::iter::Sum;
use std::ops::{Add, AddAssign, Mul, MulAssign, Neg, Sub, SubAssign};

use crate::{Axial, Direction};

impl<T: Into<Self>> Add<T> for Axial {
    type Output = Self;
    #[inline]
    fn add(self, offset: T) -> Self {
        let offset = offset.into();
        Self::new(self.q + offset.q, self.r + offset.r)
    }
}

impl<T: Into<Self>> Sub<T> for Axial {
    type Output = Self;
    #[inline]
    fn sub(self, offset: T) -> Self {
        let offset = offset.into();
        Self::new(self.q - offset.q, self.r - offset.r)
    }
}

impl Add<Direction> for Axial {
    type Output = Self;
    #[inline]
    fn add(self, direction: Direction) -> Self {
        self + direction.offset()
    }
}

impl Sub<Direction> for Axial {
    type Output = Self;
    #[inline]
    fn sub(self, direction: Direction) -> Self {
        self - direction.offset()
    }
}

impl Mul<i32> for Axial {
    type Output = Self;
    #[inline]
    fn mul(self, factor: i32) -> Self {
        Self::new(self.q * factor, self.r * factor)
    }
}

impl Mul<Axial> for i32 {
    type Output = Axial;
    #[inline]
    fn mul(self, offset: Axial) -> Axial {
        offset * self
    }
}

impl Mul<i32> for Direction {
    type Output = Axial;
    #[inline]
    fn mul(self, steps: i32) -> Axial {
        self.offset() * steps
    }
}

impl Neg for Axial {
    type Output = Self;
    #[inline]
    fn neg(self) -> Self {
        Self::new(-self.q, -self.r)
    }
}

impl Neg for Direction {
    type Output = Self;
    #[inline]
    fn neg(self) -> Self {
        self.opposite()
    }
}

impl<T> AddAssign<T> for Axial
where
    Self: Add<T, Output = Self>,
{
    #[inline]
    fn add_assign(&mut self, offset: T) {
        *self = *self + offset;
    }
}

impl<T> SubAssign<T> for Axial
where
    Self: Sub<T, Output = Self>,
{
    #[inline]
    fn sub_assign(&mut self, offset: T) {
        *self = *self - offset;
    }
}

impl MulAssign<i32> for Axial {
    #[inline]
    fn mul_assign(&mut self, factor: i32) {
        *self = *self * factor;
    }
}

impl Sum for Axial {
    fn sum<I: Iterator<Item = Self>>(offsets: I) -> Self {
        offsets.fold(Self::ORIGIN, Add::add)
    }
}

impl<'a> Sum<&'a Self> for Axial {
    fn sum<I: Iterator<Item = &'a Self>>(offsets: I) -> Self {
        offsets.copied().sum()
    }
}
