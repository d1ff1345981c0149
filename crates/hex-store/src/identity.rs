//! What tells one kind of stored world from another.

use hex_core::{Schema, Shape};

use crate::StoreError;

/// What a stored world must be opened with.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WorldIdentity {
    /// From [`Shape::identity`](hex_core::Shape::identity).
    pub shape: String,
    /// From [`Schema::identity`](hex_core::Schema::identity).
    pub schema: String,
    /// From [`Generator::identity`](crate::Generator::identity), if there is a generator.
    pub generator: Option<String>,
}

impl WorldIdentity {
    /// That of a world of the schema `S`.
    pub fn of<S: Schema>(shape: &impl Shape, generator: Option<String>) -> Self {
        Self { shape: shape.identity(), schema: S::identity(), generator }
    }

    /// Passes if a world stored with this identity may be opened with `given`.
    ///
    /// # Errors
    ///
    /// [`StoreError::Mismatch`], naming the first part that differs.
    pub fn check(&self, given: &Self) -> Result<(), StoreError> {
        let parts = [
            ("shape", Some(&self.shape), Some(&given.shape)),
            ("schema", Some(&self.schema), Some(&given.schema)),
            ("generator", self.generator.as_ref(), given.generator.as_ref()),
        ];
        let text = |part: Option<&String>| part.map_or("none", String::as_str).to_owned();
        match parts.into_iter().find(|(_, stored, given)| stored != given) {
            Some((part, stored, given)) => {
                Err(StoreError::Mismatch { part, stored: text(stored), given: text(given) })
            }
            None => Ok(()),
        }
    }
}
