//! Sets of flags as fields, built on `bitflags`.

use std::fmt;

/// Declares a set of flags that a schema's field can hold.
///
/// The type has the methods and operators of [`bitflags`](https://docs.rs/bitflags), such as
/// `insert`, `remove`, `toggle`, `intersects`, `iter`, `from_name`, `|`, `-` and `!`, and implements
/// that crate's `Flags` trait. `NONE` is the empty set, and `.0` holds the bits.
///
/// # Examples
///
/// ```
/// hex_core::field_flags! {
///     pub struct Features: u8 { ROAD = 1, RIVER = 2, FORT = 4 }
/// }
/// let mut bridge = Features::ROAD | Features::RIVER;
/// assert_eq!(format!("{bridge:?}"), "Features(ROAD | RIVER)");
/// bridge.remove(Features::ROAD);
/// assert!(bridge.contains(Features::RIVER) && !bridge.intersects(!Features::RIVER));
/// ```
#[doc(alias = "bitflags")]
#[macro_export]
macro_rules! field_flags {
    (
        $(#[$meta:meta])*
        $vis:vis struct $name:ident: $repr:ident {
            $($(#[$($flag_meta:tt)*])* $flag:ident = $bits:expr),+ $(,)?
        }
    ) => {
        #[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
        $(#[$meta])*
        $vis struct $name(pub $repr);

        impl $name {
            /// No flag.
            $vis const NONE: Self = Self(0);
        }

        $crate::__private::bitflags! {
            impl $name: $repr {
                $($(#[$($flag_meta)*])* const $flag = $bits;)+
            }
        }

        impl ::core::fmt::Debug for $name {
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                $crate::__private::debug_flags(stringify!($name), self, f)
            }
        }

        impl $crate::FieldValue for $name {
            const KIND: $crate::FieldKind = <$repr as $crate::FieldValue>::KIND;
            const ZERO: Self = Self::NONE;
            const NAMES: $crate::ValueNames = $crate::ValueNames::Flags(&[
                $((stringify!($flag), Self::$flag.0 as u64 & (u64::MAX >> (64 - $repr::BITS))),)+
            ]);

            #[inline]
            fn to_bits(self) -> u64 {
                $crate::FieldValue::to_bits(self.0)
            }

            #[inline]
            fn from_bits(bits: u64) -> ::core::option::Option<Self> {
                <$repr as $crate::FieldValue>::from_bits(bits).map(Self)
            }
        }
    };
}

/// Writes flags by name, as in `Features(ROAD | RIVER)`.
pub fn debug_flags<F>(name: &str, flags: &F, f: &mut fmt::Formatter<'_>) -> fmt::Result
where
    F: bitflags::Flags<Bits: bitflags::parser::WriteHex>,
{
    write!(f, "{name}({}", if flags.is_empty() { "NONE" } else { "" })?;
    bitflags::parser::to_writer(flags, &mut *f)?;
    f.write_str(")")
}
