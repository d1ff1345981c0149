//! Turning the bytes of a page of one schema into those of another.

use std::ops::Range;

use hex_core::{CHUNK_CELLS, StoredField, StoredSchema};

use super::names::Renumbering;
use super::number::Number;

/// What a game says has become of stored fields and values.
#[derive(Debug, Default)]
pub(super) struct Renames {
    /// A stored field has a new name, or with `None` is discarded.
    pub(super) fields: Vec<(String, Option<String>)>,
    /// The new name of a field, the stored name of one of its values, and the value's new name.
    pub(super) values: Vec<[String; 3]>,
    /// The new names of the arrays that may lose their last elements.
    pub(super) truncated: Vec<String>,
}

impl Renames {
    /// The old and new names of the values of `field`.
    pub(super) fn values_of<'a>(&'a self, field: &str) -> Vec<(&'a str, &'a str)> {
        let of_field = self.values.iter().filter(|[name, ..]| name == field);
        of_field.map(|[_, old, new]| (old.as_str(), new.as_str())).collect()
    }
}

/// Which stored plane goes where.
pub(super) struct Conversion {
    moves: Vec<Move>,
}

struct Move {
    old: StoredField,
    from: Range<usize>,
    new: StoredField,
    to: Range<usize>,
    /// Only if both fields name their values.
    renumbering: Option<Renumbering>,
    may_truncate: bool,
}

impl Conversion {
    /// Matches the fields, or says why one would be lost.
    pub(super) fn new(
        stored: &StoredSchema,
        target: &StoredSchema,
        renames: &Renames,
    ) -> Result<Self, String> {
        let mut moves = Vec::<Move>::new();
        for (old, from) in stored.planes() {
            let fate = renames.fields.iter().find(|(name, _)| *name == old.name);
            let Some(name) = fate.map_or(Some(&old.name), |(_, new)| new.as_ref()) else {
                continue;
            };
            let Some((new, to)) = target.planes().find(|(new, _)| new.name == *name) else {
                let old = &old.name;
                return Err(format!(
                    "the new schema has no field `{name}`; rename or discard the stored `{old}`"
                ));
            };
            if let Some(other) = moves.iter().find(|other| other.to == to) {
                let (first, second) = (&other.old.name, &old.name);
                return Err(format!("both `{first}` and `{second}` would become `{name}`"));
            }
            let renumbering = Renumbering::new(old, new, &renames.values_of(name))?;
            let (old, new, may_truncate) =
                (old.clone(), new.clone(), renames.truncated.contains(name));
            moves.push(Move { old, from, new, to, renumbering, may_truncate });
        }
        Ok(Self { moves })
    }

    /// Whether the stored age is carried over.
    pub(super) fn keeps_age(&self) -> bool {
        self.moves.iter().any(|step| step.old.is_age)
    }

    /// Writes the planes of the `new` page that have a source in the `old`, or else names the value
    /// that does not fit.
    pub(super) fn carry(&self, old: &[u8], new: &mut [u8]) -> Result<(), String> {
        self.moves.iter().try_for_each(|step| {
            (step.carry(&old[step.from.clone()], &mut new[step.to.clone()]))
                .map_err(|cause| format!("field `{}` holds {cause}", step.old.name))
        })
    }
}

impl Move {
    /// Elements keep their places. Those that a longer array adds are left as they are.
    fn carry(&self, old: &[u8], new: &mut [u8]) -> Result<(), String> {
        let (kind, size) = (self.new.kind, self.new.kind.byte_size());
        let kept = self.old.length.min(self.new.length) * CHUNK_CELLS;
        let ((old, dropped), new) =
            (old.split_at(kept * self.old.kind.byte_size()), &mut new[..kept * size]);
        if !self.may_truncate
            && let Some(index) = self.old.bits_in(dropped).position(|bits| bits != 0)
        {
            let (element, length) = ((kept + index) / CHUNK_CELLS, self.new.length);
            return Err(format!(
                "a value at index {element}, and the new field's length is {length}; \
                 call `truncate` to drop such values"
            ));
        }
        if let Some(renumbering) = &self.renumbering {
            for (bits, new) in self.old.bits_in(old).zip(new.chunks_exact_mut(size)) {
                new.copy_from_slice(&renumbering.apply(bits)?.to_le_bytes()[..size]);
            }
        } else if self.old.kind == kind {
            new.copy_from_slice(old);
        } else {
            let old = old.chunks_exact(self.old.kind.byte_size());
            for (old, new) in old.zip(new.chunks_exact_mut(size)) {
                let value = Number::read(self.old.kind, old);
                if !value.write(kind, new) {
                    return Err(format!("{value}, which is no `{}`", kind.name()));
                }
            }
        }
        Ok(())
    }
}
