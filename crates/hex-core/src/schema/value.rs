//! The types that a field can have.

use std::fmt::{self, Debug};

/// A type that a schema's field can have: an integer, a float, `bool`, or a type declared with
/// [`field_enum!`](crate::field_enum!) or [`field_flags!`](crate::field_flags!). A field can
/// also be an array of one.
///
/// Implement it for a type of your own, such as a newtype id, to store that too.
///
/// # Examples
///
/// ```
/// # use hex_core::*;
/// #[derive(Clone, Copy, Debug, PartialEq)]
/// struct Player(u8);
///
/// impl FieldValue for Player {
///     const KIND: FieldKind = FieldKind::U8;
///     const ZERO: Self = Self(0);
///     fn to_bits(self) -> u64 { self.0.into() }
///     fn from_bits(bits: u64) -> Option<Self> { bits.try_into().ok().map(Self) }
/// }
/// assert_eq!(Player::from_bits(Player(3).to_bits()), Some(Player(3)));
/// ```
pub trait FieldValue: Copy + PartialEq + Debug + Send + Sync + 'static {
    /// How values are stored.
    const KIND: FieldKind;

    /// The value whose bits are 0, which every cell starts with.
    const ZERO: Self;

    /// The names of its values. Stored worlds record them, and so notice if they are renumbered.
    const NAMES: ValueNames = ValueNames::None;

    /// The value as an unsigned integer that fits [`KIND`](Self::KIND)'s size.
    fn to_bits(self) -> u64;

    /// The value with these bits, if there is one.
    fn from_bits(bits: u64) -> Option<Self>;

    /// For a float, 0.0 in place of -0.0. Steps store this, so that an empty sum leaves a cell empty.
    #[inline(always)]
    fn without_negative_zero(self) -> Self {
        self
    }
}

/// The names that a field's type gives to its values, each with its bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueNames {
    /// The values are plain numbers.
    None,
    /// A value is exactly one of these.
    Variants(&'static [(&'static str, u64)]),
    /// A value is any combination of these.
    Flags(&'static [(&'static str, u64)]),
}

macro_rules! kinds {
    ($($kind:ident $type:ident $zero:literal, $to:expr, $from:expr;)*) => {
        /// How a field is stored. Enums and flags are stored as their integer.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum FieldKind {
            $(#[doc = concat!("As `", stringify!($type), "`.")] $kind,)*
        }

        impl FieldKind {
            /// The bytes that one value takes.
            #[inline]
            pub const fn byte_size(self) -> usize {
                match self { $(Self::$kind => size_of::<$type>(),)* }
            }

            /// The name of the Rust type.
            pub const fn name(self) -> &'static str {
                match self { $(Self::$kind => stringify!($type),)* }
            }

            /// The kind with this [`name`](Self::name).
            pub fn from_name(name: &str) -> Option<Self> {
                [$(Self::$kind),*].into_iter().find(|kind| kind.name() == name)
            }
        }

        $(impl FieldValue for $type {
            const KIND: FieldKind = FieldKind::$kind;
            const ZERO: Self = $zero;

            #[inline]
            fn to_bits(self) -> u64 {
                u64::from($to(self))
            }

            #[inline]
            fn from_bits(bits: u64) -> Option<Self> {
                bits.try_into().ok().and_then($from)
            }

            #[inline(always)]
            fn without_negative_zero(self) -> Self {
                if self == Self::ZERO { Self::ZERO } else { self }
            }
        })*
    };
}

kinds! {
    Bool bool false, u8::from, |bits: u8| (bits < 2).then_some(bits == 1);
    U8 u8 0, u8::from, Some;
    U16 u16 0, u16::from, Some;
    U32 u32 0, u32::from, Some;
    U64 u64 0, u64::from, Some;
    I8 i8 0, i8::cast_unsigned, |bits: u8| Some(bits.cast_signed());
    I16 i16 0, i16::cast_unsigned, |bits: u16| Some(bits.cast_signed());
    I32 i32 0, i32::cast_unsigned, |bits: u32| Some(bits.cast_signed());
    I64 i64 0, i64::cast_unsigned, |bits: u64| Some(bits.cast_signed());
    F32 f32 0.0, f32::to_bits, |bits| Some(f32::from_bits(bits));
    F64 f64 0.0, f64::to_bits, |bits| Some(f64::from_bits(bits));
}

impl FieldKind {
    /// The whole number that `bits` stand for, or `None` if this is a float.
    #[inline]
    pub fn to_integer(self, bits: u64) -> Option<i128> {
        let unused = 64 - 8 * self.byte_size();
        match self {
            Self::F32 | Self::F64 => None,
            Self::I8 | Self::I16 | Self::I32 | Self::I64 => {
                Some(((bits << unused).cast_signed() >> unused).into())
            }
            _ => Some(bits.into()),
        }
    }

    /// The nearest `f64` to the value that `bits` stand for.
    #[inline]
    pub fn to_f64(self, bits: u64) -> f64 {
        match self.to_integer(bits) {
            Some(whole) => whole as f64,
            None if self == Self::F32 => f32::from_bits(bits as u32).into(),
            None => f64::from_bits(bits),
        }
    }

    /// The value that `bits` stand for, as its Rust type displays it.
    pub fn display(self, bits: u64) -> impl fmt::Display {
        fmt::from_fn(move |f| match (self, self.to_integer(bits)) {
            (Self::Bool, _) => write!(f, "{}", bits != 0),
            (Self::F32, _) => write!(f, "{}", f32::from_bits(bits as u32)),
            (_, None) => write!(f, "{}", f64::from_bits(bits)),
            (_, Some(whole)) => write!(f, "{whole}"),
        })
    }
}

/// Declares an enum that a schema's field can hold.
///
/// The first variant must be 0, and is what cells start with. Stored worlds record each
/// variant's number: they open if variants were added, and need a migration if any was renumbered.
///
/// # Examples
///
/// ```
/// hex_core::field_enum! {
///     pub enum Ground: u8 { Void, Grass, Forest, Water = 10 }
/// }
/// assert_eq!(Ground::default(), Ground::Void);
/// ```
#[macro_export]
macro_rules! field_enum {
    (
        $(#[$meta:meta])*
        $vis:vis enum $name:ident: $repr:ident {
            $(#[$first_meta:meta])* $first:ident $(= $first_value:expr)?
            $(, $(#[$variant_meta:meta])* $variant:ident $(= $value:expr)?)* $(,)?
        }
    ) => {
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        $(#[$meta])*
        #[repr($repr)]
        $vis enum $name {
            $(#[$first_meta])* #[default] $first $(= $first_value)?,
            $($(#[$variant_meta])* $variant $(= $value)?,)*
        }

        const _: () = assert!($name::$first as $repr == 0, "the first variant must be 0");

        impl $crate::FieldValue for $name {
            const KIND: $crate::FieldKind = <$repr as $crate::FieldValue>::KIND;
            const ZERO: Self = Self::$first;
            const NAMES: $crate::ValueNames = $crate::ValueNames::Variants(&[
                (stringify!($first), 0),
                $((stringify!($variant), Self::$variant as $repr as u64 & (u64::MAX >> (64 - $repr::BITS))),)*
            ]);

            #[inline]
            fn to_bits(self) -> u64 {
                $crate::FieldValue::to_bits(self as $repr)
            }

            #[inline]
            fn from_bits(bits: u64) -> ::core::option::Option<Self> {
                match <$repr as $crate::FieldValue>::from_bits(bits)? {
                    0 => ::core::option::Option::Some(Self::$first),
                    $(number if number == Self::$variant as $repr => {
                        ::core::option::Option::Some(Self::$variant)
                    })*
                    _ => ::core::option::Option::None,
                }
            }
        }
    };
}

/// A position is stored as one `u64`, with `q` in the upper half.
impl FieldValue for crate::Axial {
    const KIND: FieldKind = FieldKind::U64;
    const ZERO: Self = Self::ORIGIN;

    #[inline]
    fn to_bits(self) -> u64 {
        u64::from(self.q.cast_unsigned()) << 32 | u64::from(self.r.cast_unsigned())
    }

    #[inline]
    fn from_bits(bits: u64) -> Option<Self> {
        Some(Self::new((bits >> 32) as i32, bits as i32))
    }
}
