//! What tells one kind of stored world from another.

use std::any::TypeId;

use hex_core::{Schema, Shape, StoredField, StoredSchema, Unbounded};

use crate::StoreError;

/// The schema that marks a planet. No plane can have it, as no field's name has a hyphen.
const PLANET_SCHEMA: &str = "hex-globe:u64";

/// The schema under which planets of format 1 were stored, which a plane can have too.
const UNMARKED_SCHEMA: &str = "planet:u64";

hex_core::schema! {
    /// Eight bytes of a planet's pages. A world of these has a planet's [`WorldIdentity`].
    pub struct PlanetWord {
        /// The bytes.
        pub bits: u64 as PlanetWordField,
    }
    filled = |word| word.bits != 0;
}

/// What a stored world must be opened with.
///
/// A store keeps the three texts as they are, and leaves their meaning to [`check`](Self::check).
///
/// # Examples
///
/// ```
/// use hex_core::{Bounded, Cell, Unbounded};
/// use hex_store::WorldIdentity;
///
/// let stored = WorldIdentity::of::<Cell>(&Unbounded, None);
/// assert!(stored.check(&hex_store::world_empty().identity()).is_ok());
/// assert!(stored.check(&WorldIdentity::of::<Cell>(&Bounded::<64, 64>::new(), None)).is_err());
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WorldIdentity {
    /// From [`Shape::identity`].
    pub shape: String,
    /// The text of a [`StoredSchema`].
    pub schema: String,
    /// From [`Generator::identity`](crate::Generator::identity), if there is a generator.
    pub generator: Option<String>,
}

impl WorldIdentity {
    /// The identity of a world with the schema `S`, this shape, and the generator of this identity.
    pub fn of<S: Schema>(shape: &impl Shape, generator: Option<String>) -> Self {
        let is_planet = TypeId::of::<S>() == TypeId::of::<PlanetWord>();
        let schema =
            if is_planet { PLANET_SCHEMA.to_owned() } else { StoredSchema::of::<S>().to_string() };
        Self { shape: shape.identity(), schema, generator }
    }

    /// The identity that every planet has. A planet's own state and terrain are in its pages.
    pub fn of_planet() -> Self {
        Self::of::<PlanetWord>(&Unbounded, None)
    }

    /// Whether the store holds a planet, and not a plane.
    pub fn is_planet(&self) -> bool {
        self.schema == PLANET_SCHEMA
    }

    /// Whether the store holds either a planet of format 1 or a plane with the one field
    /// `planet: u64`. Only their pages tell those apart, so [`check`](Self::check) passes both.
    pub fn may_be_unmarked_planet(&self) -> bool {
        self.schema == UNMARKED_SCHEMA
            && self.shape == Unbounded.identity()
            && self.generator.is_none()
    }

    /// Passes if both are planets or both are planes.
    ///
    /// # Errors
    ///
    /// [`StoreError::Mismatch`], naming both kinds.
    pub fn check_kind(&self, given: &Self) -> Result<(), StoreError> {
        let kind = |identity: &Self| if identity.is_planet() { "planet" } else { "plane" };
        same("kind", Some(kind(self)), Some(kind(given)))
    }

    /// Passes if a world stored with this identity may be opened with `given`. Their enums and
    /// flags may differ by names that were added or merely changed, so a store should record
    /// `given` with its next commit.
    ///
    /// # Errors
    ///
    /// [`StoreError::Mismatch`], naming the first part that differs.
    pub fn check(&self, given: &Self) -> Result<(), StoreError> {
        if self.may_be_unmarked_planet() && given.is_planet() {
            return Ok(());
        }
        self.check_kind(given)?;
        same("shape", Some(&self.shape), Some(&given.shape))?;
        check_schema(&self.schema, &given.schema)?;
        same("generator", self.generator.as_deref(), given.generator.as_deref())
    }
}

fn same(part: &'static str, stored: Option<&str>, given: Option<&str>) -> Result<(), StoreError> {
    if stored == given {
        return Ok(());
    }
    let text = |text: Option<&str>| text.unwrap_or("none").to_owned();
    Err(StoreError::Mismatch { part, stored: text(stored), given: text(given) })
}

fn check_schema(stored: &str, given: &str) -> Result<(), StoreError> {
    let same_text = || same("schema", Some(stored), Some(given));
    let (Some(old), Some(new)) = (StoredSchema::parse(stored), StoredSchema::parse(given)) else {
        return same_text();
    };
    if old.release != new.release {
        let advice = if old.release > new.release {
            "an older release of the game"
        } else {
            "a Migration brings it up to date"
        };
        let (stored, given) = (old.release.to_string(), format!("{} ({advice})", new.release));
        return Err(StoreError::Mismatch { part: "release", stored, given });
    }
    let layout = |field: &StoredField| (field.name.clone(), field.kind, field.length, field.is_age);
    if !old.fields.iter().map(layout).eq(new.fields.iter().map(layout)) {
        return same_text();
    }
    old.fields.iter().zip(&new.fields).try_for_each(|(old, new)| check_names(old, new))
}

/// Passes if each stored name still means the same bits. Where either side has no names, the
/// values are plain numbers.
fn check_names(old: &StoredField, new: &StoredField) -> Result<(), StoreError> {
    for (name, bits) in old.names.values.iter().filter(|_| !new.names.values.is_empty()) {
        let now = match old.names.bits_among(name, &new.names) {
            Some(now) if now == *bits => continue,
            Some(now) => format!("{name} = {now}"),
            None => format!("no {name}"),
        };
        return Err(StoreError::Mismatch {
            part: "schema",
            stored: format!("{}: {name} = {bits}", old.name),
            given: format!("{}: {now} (a Migration maps values by name)", old.name),
        });
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use hex_core::Cell;

    hex_core::field_enum! { enum Ground: i8 { Void, Pit = -1, Water = 9 } }
    hex_core::field_flags! { struct Features: u8 { ROAD = 1, FORT = 4, ALL = 5, LEVEL = 48 } }
    hex_core::schema! {
        struct Tile { ground: Ground as GroundField, features: Features as FeaturesField }
        filled = |tile| tile.ground != Ground::Void;
    }

    #[test]
    fn a_text_names_variants_and_flags_but_no_shorthand() {
        assert_eq!(StoredSchema::of::<Cell>().to_string(), Cell::identity());
        let text = "ground:i8{Void=0,Pit=255,Water=9} features:u8<ROAD=1,FORT=4,LEVEL=48>";
        assert_eq!(StoredSchema::of::<Tile>().to_string(), text);
        assert_eq!(StoredSchema::parse(text), Some(StoredSchema::of::<Tile>()));
    }

    #[test]
    fn a_schema_opens_only_what_it_reads_right() {
        let with = |schema: &str| WorldIdentity {
            shape: "unbounded".to_owned(),
            schema: schema.to_owned(),
            generator: None,
        };
        let stored = "g:u8{Void=0,Water=1}";
        for (stored, given, refusal) in [
            (stored, "g:u8{Void=0,Water=1,Lava=2}", None),
            (stored, "g:u8{Void=0,Sea=1}", None),
            (stored, "g:u8", None),
            ("g:u8", stored, None),
            ("no fields", "no fields", None),
            (stored, "g:u8{Void=0,Grass=1,Water=2}", Some("`g: Water = 2 (a Migration")),
            (stored, "g:u8{Void=0}", Some("no Water")),
            (stored, "g:u16{Void=0,Water=1}", Some("g:u16")),
            ("f:u8<A=1,B=2>", "f:u8<B=1,A=2>", Some("`f: A = 1`")),
            ("f:u8[2]", "f:u8[3]", Some("f:u8[3]")),
            ("g:u8 @3", "g:u8 @2", Some("older release")),
            ("g:u8", "g:u8 @2", Some("Migration")),
            (PLANET_SCHEMA, "planet:u64", Some("kind is `planet`")),
            ("planet:u64", PLANET_SCHEMA, None),
            ("g:u8", PLANET_SCHEMA, Some("kind is `plane`")),
        ] {
            let message = with(stored).check(&with(given)).err().map(|error| error.to_string());
            assert_eq!(message.is_some(), refusal.is_some(), "{stored} as {given}: {message:?}");
            assert!(message.zip(refusal).is_none_or(|(all, part)| all.contains(part)), "{given}");
        }
    }
}
