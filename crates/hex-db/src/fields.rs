//! The fields of a stored schema, read back from its identity.

use hex_core::{CHUNK_CELLS, FieldKind};

use crate::DbErrorKind;

/// A field of a schema that the program need not have a type for.
#[derive(Clone, Copy, Debug)]
pub(crate) struct StoredField<'a> {
    pub(crate) name: &'a str,
    pub(crate) kind: FieldKind,
    pub(crate) is_age: bool,
}

impl<'a> StoredField<'a> {
    /// The fields that a [`Schema::identity`](hex_core::Schema::identity) lists.
    pub(crate) fn all(identity: &'a str) -> Result<Vec<Self>, DbErrorKind> {
        let parse = |text: &'a str| {
            let (name, kind) = text.split_once(':')?;
            let age = kind.strip_suffix(":age");
            let kind = FieldKind::from_name(age.unwrap_or(kind))?;
            (age.is_none() || kind == FieldKind::U16).then_some(Self {
                name,
                kind,
                is_age: age.is_some(),
            })
        };
        let fields = identity.split(' ').map(parse).collect::<Option<_>>();
        fields.ok_or_else(|| DbErrorKind::Damaged(format!("`{identity}` is no list of fields")))
    }

    pub(crate) fn plane_byte_size(&self) -> usize {
        self.kind.byte_size() * CHUNK_CELLS
    }
}
