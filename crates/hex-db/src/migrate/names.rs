//! Carrying the variants of an enum, or a set of flags, to their new numbers by name.

use hex_core::StoredField;

/// The new bits of each stored name of one field.
pub(super) struct Renumbering {
    values: Vec<Value>,
    are_flags: bool,
    /// The bits that have no name on either side and fit the new field. Flags keep these.
    spare_bits: u64,
}

struct Value {
    name: String,
    old: u64,
    /// `None` if the new type has no place for it.
    new: Option<u64>,
}

impl Renumbering {
    /// `None` if either field has no names, so that its values are plain numbers. `renames` pairs
    /// stored names with new ones.
    pub(super) fn new(
        old: &StoredField,
        new: &StoredField,
        renames: &[(&str, &str)],
    ) -> Result<Option<Self>, String> {
        if old.names.values.is_empty() || new.names.values.is_empty() {
            return Ok(None);
        }
        let (field, mut values) = (&new.name, Vec::new());
        for (name, bits) in &old.names.values {
            let now = match renames.iter().find(|(from, _)| from == name) {
                Some((_, to)) => Some(
                    (new.names.bits_of(to))
                        .ok_or_else(|| format!("field `{field}` has no value `{to}`"))?,
                ),
                None => old.names.bits_among(name, &new.names),
            };
            if *bits == 0 && now != Some(0) {
                return Err(format!(
                    "`{name}` is what `{field}` holds wherever nothing is stored, so it has to \
                     stay the first variant"
                ));
            }
            values.push(Value { name: name.clone(), old: *bits, new: now });
        }
        let named = old.names.values.iter().chain(&new.names.values).fold(0, |all, v| all | v.1);
        let spare_bits = !named & u64::MAX >> (64 - 8 * new.kind.byte_size());
        Ok(Some(Self { values, are_flags: old.names.are_flags, spare_bits }))
    }

    /// The new bits of a stored value, or else a description of what has no place.
    pub(super) fn apply(&self, bits: u64) -> Result<u64, String> {
        let nameless = || format!("{bits}, which had no name when it was stored");
        if !self.are_flags {
            return self.values.iter().find(|v| v.old == bits).ok_or_else(nameless)?.new_bits();
        }
        let (mut new, mut left) = (bits & self.spare_bits, bits & !self.spare_bits);
        for value in self.values.iter().filter(|value| bits & value.old != 0) {
            // A name for several bits may be set in part, which only holds if it has not moved.
            let held = bits & value.old;
            if held == value.old || value.new == Some(value.old) {
                new |= if held == value.old { value.new_bits()? } else { held };
                left &= !held;
            }
        }
        if left == 0 { Ok(new) } else { Err(nameless()) }
    }
}

impl Value {
    fn new_bits(&self) -> Result<u64, String> {
        let lost = || format!("`{}`, which its type no longer has; see `rename_value`", self.name);
        self.new.ok_or_else(lost)
    }
}
