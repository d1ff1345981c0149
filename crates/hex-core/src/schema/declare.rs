//! The macro that turns a list of fields into a schema.

/// Declares a cell struct, its [`Schema`](crate::Schema), and a [`Field`](crate::Field) tag for
/// each field.
///
/// - Each field is `name: Type as Tag`, where `Type` is a [`FieldValue`](crate::FieldValue) or an
///   array of one, such as `[f32; 7]`.
/// - `filled` says which cells are counted, count as neighbours and age. It must be false for the
///   all-zero cell, and it always sees an age of 0.
/// - `age`, if given, names the `u16` field that decay advances.
/// - `release`, if given, numbers the game's saves. See [`Schema::RELEASE`](crate::Schema::RELEASE).
///
/// The struct derives `Clone`, `Copy`, `Debug`, `Default` and `PartialEq`.
///
/// # Examples
///
/// ```
/// use hex_core::{Schema, field_enum, schema};
///
/// field_enum! {
///     pub enum Ground: u8 { Void, Grass, Water }
/// }
///
/// schema! {
///     pub struct Tile {
///         pub ground: Ground as GroundField,
///         pub gold: u32 as GoldField,
///         pub turns: u16 as TurnsField,
///     }
///     filled = |tile| tile.ground != Ground::Void;
///     age = turns;
/// }
///
/// assert_eq!(Tile::PAGE_BYTE_SIZE, 7 * 1024);
/// assert!(!Tile { gold: 5, ..Tile::EMPTY }.is_filled());
/// ```
#[macro_export]
macro_rules! schema {
    (
        $(#[$meta:meta])*
        $vis:vis struct $name:ident {
            $($(#[$field_meta:meta])* $field_vis:vis $field:ident: $type:ty as $tag:ident),+ $(,)?
        }
        filled = $filled:expr;
        $(age = $age:ident;)?
        $(release = $release:expr;)?
    ) => {
        #[derive(Clone, Copy, Debug, PartialEq)]
        $(#[$meta])*
        $vis struct $name {
            $($(#[$field_meta])* $field_vis $field: $type,)+
        }

        $(
            #[doc = concat!("Names the `", stringify!($field), "` field of `", stringify!($name), "`.")]
            #[derive(Clone, Copy, Debug)]
            $vis struct $tag;
        )+

        const _: () = {
            const fn is_age(_field: &str) -> bool {
                false $(|| $crate::__private::same_name(_field, stringify!($age)))?
            }

            #[doc(hidden)]
            #[derive(Clone, Debug)]
            #[repr(C)]
            $vis struct __Planes<const __CELLS: usize> {
                $($field: $crate::Column<$type, __CELLS>,)+
            }

            #[doc(hidden)]
            #[derive(Clone, Debug, Default)]
            $vis struct __Shared {
                $($field: $crate::__private::Plane<$type>,)+
            }

            impl ::core::default::Default for $name {
                fn default() -> Self {
                    <Self as $crate::Schema>::EMPTY
                }
            }

            impl $crate::Schema for $name {
                type Planes<const __CELLS: usize> = __Planes<__CELLS>;
                type Shared = __Shared;

                const FIELDS: &'static [$crate::FieldInfo] = &[$($crate::FieldInfo {
                    name: stringify!($field),
                    kind: <<$type as $crate::FieldType>::Element as $crate::FieldValue>::KIND,
                    length: <$type as $crate::FieldType>::LENGTH,
                    is_age: is_age(stringify!($field)),
                    names: <<$type as $crate::FieldType>::Element as $crate::FieldValue>::NAMES,
                }),+];

                const EMPTY: Self = Self { $($field: $crate::__private::Blank::BLANK),+ };

                $(const RELEASE: u32 = $release;)?

                #[inline]
                fn is_filled(&self) -> bool {
                    #[inline(always)]
                    fn ask(cell: $name, filled: impl Fn(&$name) -> bool) -> bool {
                        filled(&cell)
                    }
                    let mut ageless = *self;
                    if let ::core::option::Option::Some(age) = $crate::Schema::age_mut(&mut ageless) {
                        *age = 0;
                    }
                    ask(ageless, $filled)
                }

                #[inline]
                fn is_same(&self, other: &Self) -> bool {
                    true $(& $crate::FieldType::has_bits_of(self.$field, other.$field))+
                }

                #[inline]
                fn age_mut(&mut self) -> ::core::option::Option<&mut u16> {
                    ::core::option::Option::None $(.or(::core::option::Option::Some(&mut self.$age)))?
                }

                #[inline(always)]
                fn run_field_job<const __COPIED: usize>(job: impl $crate::__private::FieldJob<Self, __COPIED>) {
                    $crate::__run_field_job!(job, __COPIED, $name { $($field: $type as $tag),+ })
                }

                #[inline(always)]
                fn visit_fields(mut visitor: impl $crate::__private::FieldVisitor<Self>) {
                    $(visitor.visit::<$tag>();)+
                }

                #[inline(always)]
                fn cell_writer(planes: &mut __Shared) -> ::core::option::Option<impl FnMut(usize, Self)> {
                    $(let $field = planes.$field.own_values()?;)+
                    ::core::option::Option::Some(#[inline(always)] move |slot: usize, cell: Self| {
                        $(<$type as $crate::FieldType>::write($field, slot, cell.$field);)+
                    })
                }

                #[inline(always)]
                fn age_plane(_planes: &__Shared) -> ::core::option::Option<&$crate::__private::Plane<u16>> {
                    ::core::option::Option::None $(.or(::core::option::Option::Some(&_planes.$age)))?
                }

                #[inline(always)]
                fn age_plane_mut(
                    _planes: &mut __Shared,
                ) -> ::core::option::Option<&mut $crate::__private::Plane<u16>> {
                    ::core::option::Option::None $(.or(::core::option::Option::Some(&mut _planes.$age)))?
                }
            }

            impl<const __CELLS: usize> $crate::Planes<$name> for __Planes<__CELLS> {
                const EMPTY: Self = Self { $($field: $crate::__private::Blank::BLANK),+ };

                #[inline(always)]
                fn get(&self, index: usize) -> $name {
                    $name { $($field: <$type as $crate::FieldType>::read(&self.$field, index)),+ }
                }

                #[inline(always)]
                fn set(&mut self, index: usize, cell: $name) {
                    $(<$type as $crate::FieldType>::write(&mut self.$field, index, cell.$field);)+
                }

                #[inline]
                fn clear(&mut self) {
                    $(<$type as $crate::FieldType>::layers_mut(&mut self.$field).as_flattened_mut().fill($crate::__private::Blank::BLANK);)+
                }

                #[inline(always)]
                fn is_same(&self, other: &Self) -> bool {
                    true $(&& $crate::__private::is_same_plane::<$type, __CELLS>(&self.$field, &other.$field))+
                }

                #[inline(always)]
                fn ages(&self) -> ::core::option::Option<&[u16]> {
                    ::core::option::Option::None $(.or(::core::option::Option::Some(&self.$age[..])))?
                }

                #[inline(always)]
                fn ages_mut(&mut self) -> ::core::option::Option<&mut [u16]> {
                    ::core::option::Option::None
                        $(.or(::core::option::Option::Some(&mut self.$age[..])))?
                }

                fn encode(&self, _bytes: &mut [u8]) {
                    $(let _bytes = $crate::__private::encode_plane::<$type, __CELLS>(&self.$field, _bytes);)+
                }

                fn decode(&mut self, _bytes: &[u8]) -> ::core::result::Result<(), $crate::InvalidPage> {
                    $(let _bytes = $crate::__private::decode_plane::<$type, __CELLS>(
                        stringify!($field),
                        &mut self.$field,
                        _bytes,
                    )?;)+
                    ::core::result::Result::Ok(())
                }
            }

            $(impl $crate::Field for $tag {
                type Schema = $name;
                type Value = $type;

                const INDEX: usize = $crate::__private::field_index(
                    <$name as $crate::Schema>::FIELDS,
                    stringify!($field),
                );
                const IS_AGE: bool = is_age(stringify!($field));

                #[inline]
                fn of(cell: &mut $name) -> &mut $type {
                    &mut cell.$field
                }

                #[inline]
                fn span(page: &$crate::Page<$name>) -> &$crate::Span<Self> {
                    &page.$field
                }

                #[inline]
                fn span_mut(page: &mut $crate::Page<$name>) -> &mut $crate::Span<Self> {
                    &mut page.$field
                }

                #[inline(always)]
                fn plane(planes: &__Shared) -> &$crate::__private::Plane<$type> {
                    &planes.$field
                }

                #[inline(always)]
                fn plane_mut(planes: &mut __Shared) -> &mut $crate::__private::Plane<$type> {
                    &mut planes.$field
                }
            })+
        };
    };
    (
        $(#[$meta:meta])*
        $vis:vis struct $name:ident { $($fields:tt)* }
        $(age = $age:ident;)?
        $(release = $release:expr;)?
    ) => {
        ::core::compile_error!(::core::concat!(
            "the schema `", ::core::stringify!($name), "` must say which cells are filled: ",
            "follow the struct with a line such as `filled = |cell| cell.color != 0;`"
        ));
    };
}
