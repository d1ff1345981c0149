//! Rewriting a stored world for a new schema, matching fields by name.

mod ages;
mod chain;
mod convert;
mod names;
mod number;
mod releases;
mod save;
mod step;
mod upgrade;

use std::fmt;
use std::path::Path;

use hex_core::{Axial, Schema, Shape, StoredSchema};
use hex_store::{Generator, StoreError};

use crate::DbErrorKind;
use convert::Renames;
pub use releases::Releases;
use save::Save;
use step::TypedStep;
pub use upgrade::{Converter, Upgrade};

/// The change of a stored world to the schema `S`.
///
/// Fields are matched by name, in any order. A new field starts as zero. A field may change its
/// type if every stored value fits the new one exactly, and an array its length. Nothing is dropped
/// unless it is named in [`discard`](Self::discard) or [`truncate`](Self::truncate). The variants of
/// enums, and flags, are matched by name too. The tick and the blobs stay.
/// A game that changes its saves more than once numbers its migrations with
/// [`Releases`].
///
/// `P` is what tells [`adjust`](Self::adjust) and [`update`](Self::update) where a cell is. A
/// planet's migration has its own, and is run by `Planet::migrate`.
///
/// # Examples
///
/// ```
/// use hex_core::{Cell, Unbounded, schema};
/// use hex_db::Migration;
///
/// schema! {
///     pub struct Tile {
///         pub color: u8 as TileColor,
///         pub altitude: u16 as TileAltitude,
///         pub gold: u32 as TileGold,
///     }
///     filled = |tile| tile.color != 0;
/// }
///
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("game.hexdb");
/// let mut old = hex_store::world_empty();
/// old.set_cell((0, 0), Cell { color: 3, height: 9, age: 0 });
/// hex_db::save_as(&mut old, &path)?;
///
/// Migration::<Tile>::new().rename("height", "altitude").discard("age").run(Unbounded, &path)?;
/// let (new, _) = hex_db::load::<_, Tile>(Unbounded, &path)?;
/// assert_eq!(new.get_cell((0, 0)), Tile { color: 3, altitude: 9, gold: 0 });
/// # Ok::<(), std::io::Error>(())
/// ```
pub struct Migration<'a, S: Schema, P = Axial> {
    renames: Renames,
    generator: Option<String>,
    was_filled: Option<fn(&S) -> bool>,
    adjust: Option<CellEdit<'a, S, P>>,
    update: Option<CellEdit<'a, S, P>>,
}

type CellEdit<'a, S, P> = Box<dyn FnMut(P, &mut S) + 'a>;

impl<'a, S: Schema, P> Migration<'a, S, P> {
    /// A migration that only adds, reorders and retypes fields, and renumbers their values.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Cell, Unbounded, schema};
    /// # use hex_db::{Migration, load, save_as};
    /// # use hex_store::world_empty;
    /// # let folder = tempfile::tempdir()?;
    /// # let save = folder.path().join("game.hexdb");
    /// # let mut old = world_empty();
    /// # old.set_cell((0, 0), Cell { color: 3, height: 9, age: 0 });
    /// # save_as(&mut old, &save)?;
    /// // `save` has `Cell`s, with a colour of 3 and a height of 9 at the origin.
    /// schema! {
    ///     struct Tile { height: f32 as Height, color: u16 as Color, age: u16 as Age }
    ///     filled = |tile| tile.color != 0;
    /// }
    /// assert!(Migration::<Tile>::new().run(Unbounded, &save)?);
    /// assert_eq!(load::<_, Tile>(Unbounded, &save)?.0.get_cell((0, 0)).height, 9.0);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn new() -> Self {
        let renames = Renames::default();
        Self { renames, generator: None, was_filled: None, adjust: None, update: None }
    }

    /// Carries the stored field `old` into the field `new`. A file without `old` is not affected,
    /// so one migration can serve the files of several releases.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Cell, Unbounded, schema};
    /// # use hex_db::{Migration, load, save_as};
    /// # use hex_store::world_empty;
    /// # let folder = tempfile::tempdir()?;
    /// # let save = folder.path().join("game.hexdb");
    /// # let mut old = world_empty();
    /// # old.set_cell((0, 0), Cell { color: 3, height: 9, age: 0 });
    /// # save_as(&mut old, &save)?;
    /// // `save` has `Cell`s, with a colour of 3 and a height of 9 at the origin.
    /// schema! {
    ///     pub struct Tile { pub color: u8 as Color, pub depth: u8 as Depth, pub age: u16 as Age }
    ///     filled = |tile| tile.color != 0;
    /// }
    /// Migration::<Tile>::new().rename("height", "depth").run(Unbounded, &save)?;
    /// assert_eq!(load::<_, Tile>(Unbounded, &save)?.0.get_cell((0, 0)).depth, 9);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn rename(mut self, old: &str, new: &str) -> Self {
        self.renames.fields.push((old.to_owned(), Some(new.to_owned())));
        self
    }

    /// Allows the stored field `old` to be dropped.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Cell, Unbounded, schema};
    /// # use hex_db::{Migration, save_as};
    /// # use hex_store::world_empty;
    /// # let folder = tempfile::tempdir()?;
    /// # let save = folder.path().join("game.hexdb");
    /// # let mut old = world_empty();
    /// # old.set_cell((0, 0), Cell { color: 3, height: 9, age: 0 });
    /// # save_as(&mut old, &save)?;
    /// // `save` has `Cell`s, with a colour of 3 and a height of 9 at the origin.
    /// schema! {
    ///     pub struct Tile { pub color: u8 as Color }
    ///     filled = |tile| tile.color != 0;
    /// }
    /// assert!(Migration::<Tile>::new().run(Unbounded, &save).is_err());
    /// assert!(Migration::<Tile>::new().discard("height").discard("age").run(Unbounded, &save)?);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn discard(mut self, old: &str) -> Self {
        self.renames.fields.push((old.to_owned(), None));
        self
    }

    /// Allows the array that the new schema calls `field` to lose elements past its new length.
    /// Without this, it can become shorter only if those are zero in every cell.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Unbounded, schema};
    /// # use hex_db::{Migration, save_as};
    /// # use hex_store::AlwaysResidentWorld;
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("game.hexdb");
    /// # schema! {
    /// #     pub struct Old { pub bag: [u8; 3] as OldBag }
    /// #     filled = |old| old.bag[0] != 0;
    /// # }
    /// # schema! {
    /// #     pub struct Tile { pub bag: [u8; 2] as Bag }
    /// #     filled = |tile| tile.bag[0] != 0;
    /// # }
    /// # let mut old = AlwaysResidentWorld::<Unbounded, Old>::new();
    /// # old.set_cell((0, 0), Old { bag: [1, 2, 3] });
    /// # save_as(&mut old, &path)?;
    /// // A saved cell's `bag` is [1, 2, 3], and a `Tile`'s has room for two.
    /// assert!(Migration::<Tile>::new().run(Unbounded, &path).is_err());
    /// assert!(Migration::<Tile>::new().truncate("bag").run(Unbounded, &path)?);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn truncate(mut self, field: &str) -> Self {
        self.renames.truncated.push(field.to_owned());
        self
    }

    /// Carries the stored variant or flag `old` into `new`, in the field that the new schema calls
    /// `field`. Several can become one. A value that keeps either its name or its number needs none
    /// of this.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Unbounded, schema};
    /// # use hex_db::{Migration, load, save_as};
    /// # use hex_store::AlwaysResidentWorld;
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("game.hexdb");
    /// # hex_core::field_enum! { pub enum OldGround: u8 { Void, Grass, Swamp } }
    /// # hex_core::field_enum! { pub enum Ground: u8 { Void, Grass } }
    /// # schema! {
    /// #     pub struct Old { pub ground: OldGround as A }
    /// #     filled = |it| it.ground != OldGround::Void;
    /// # }
    /// # schema! {
    /// #     pub struct Tile { pub ground: Ground as B }
    /// #     filled = |it| it.ground != Ground::Void;
    /// # }
    /// # let mut old = AlwaysResidentWorld::<Unbounded, Old>::new();
    /// # old.set_cell((0, 0), Old { ground: OldGround::Swamp });
    /// # save_as(&mut old, &path)?;
    /// // The saved cell at the origin is a `Swamp`, which `Ground` no longer has.
    /// Migration::<Tile>::new().rename_value("ground", "Swamp", "Grass").run(Unbounded, &path)?;
    /// assert_eq!(load::<_, Tile>(Unbounded, &path)?.0.get_cell((0, 0)).ground, Ground::Grass);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    #[doc(alias("rename_variant", "rename_flag"))]
    pub fn rename_value(mut self, field: &str, old: &str, new: &str) -> Self {
        self.renames.values.push([field, old, new].map(str::to_owned));
        self
    }

    /// Gives new fields their first values. It calls `adjust` on every cell of every stored chunk
    /// once its fields are carried over, in key and slot order.
    ///
    /// Only what it writes to fields and elements that the file did not have is kept. So it can stay
    /// in the game for good, and never resets what a player has earned since.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Cell, Unbounded, schema};
    /// # use hex_db::{Migration, load, save_as};
    /// # use hex_store::world_empty;
    /// # let folder = tempfile::tempdir()?;
    /// # let save = folder.path().join("game.hexdb");
    /// # let mut old = world_empty();
    /// # old.set_cell((0, 0), Cell { color: 3, height: 9, age: 0 });
    /// # save_as(&mut old, &save)?;
    /// // `save` has `Cell`s, with a colour of 3 and a height of 9 at the origin.
    /// schema! {
    ///     pub struct Tile { pub color: u8 as Color, pub gold: u32 as Gold }
    ///     filled = |tile| tile.color != 0;
    /// }
    /// let migration = Migration::<Tile>::new().discard("height").discard("age");
    /// migration.adjust(|_, tile| tile.gold = 10 * u32::from(tile.color)).run(Unbounded, &save)?;
    /// assert_eq!(load::<_, Tile>(Unbounded, &save)?.0.get_cell((0, 0)).gold, 30);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn adjust(self, adjust: impl FnMut(P, &mut S) + 'a) -> Self {
        Self { adjust: Some(Box::new(adjust)), ..self }
    }

    /// Changes stored values. It is called after [`adjust`](Self::adjust) and in the same way, but
    /// may write any field. It runs once, when a file rises to a new release: see [`Releases`].
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Cell, Unbounded, schema};
    /// # use hex_db::{Migration, load, save_as};
    /// # use hex_store::world_empty;
    /// # let folder = tempfile::tempdir()?;
    /// # let save = folder.path().join("game.hexdb");
    /// # let mut old = world_empty();
    /// # old.set_cell((0, 0), Cell { color: 3, height: 9, age: 0 });
    /// # save_as(&mut old, &save)?;
    /// // `save` has `Cell`s, with a colour of 3 and a height of 9 at the origin.
    /// schema! {
    ///     pub struct Tile { pub color: u8 as Color, pub height: u8 as Height }
    ///     filled = |tile| tile.color != 0;
    ///     release = 1;
    /// }
    /// let taller = || Migration::<Tile>::new().discard("age").update(|_, tile| tile.height *= 2);
    /// assert!(taller().run(Unbounded, &save)? && !taller().run(Unbounded, &save)?);
    /// assert_eq!(load::<_, Tile>(Unbounded, &save)?.0.get_cell((0, 0)).height, 18);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn update(self, update: impl FnMut(P, &mut S) + 'a) -> Self {
        Self { update: Some(Box::new(update)), ..self }
    }

    fn check_update(&self) -> Result<(), String> {
        let cause = "`update` needs a schema with a `release`, or it could run twice";
        if self.update.is_some() && S::RELEASE == 0 { Err(cause.to_owned()) } else { Ok(()) }
    }

    /// Drops the parts of this migration that a save of the `stored` schema has already been
    /// through, and returns whether its fields or values still have to change. The save must not be
    /// of a later release.
    fn aim_at(&mut self, stored: &StoredSchema) -> bool {
        if stored.release == S::RELEASE {
            self.update = None;
        }
        if upgrade::check::<S>(stored).is_err() {
            return true;
        }
        // Renames speak of an earlier schema, so they must not be applied a second time.
        self.forget_renames_that_are_done(stored);
        !self.renames.values.is_empty()
    }

    /// For a file that has the fields of `S`, keeps only the renames of values that `S` has lost.
    fn forget_renames_that_are_done(&mut self, stored: &StoredSchema) {
        let has = |schema: &StoredSchema, field: &String, value: &String| {
            schema.fields.iter().any(|f| f.name == *field && f.names.bits_of(value).is_some())
        };
        let target = StoredSchema::of::<S>();
        self.renames.fields.clear();
        self.renames.values.retain(|[f, old, _]| has(stored, f, old) && !has(&target, f, old));
    }
}

impl<S: Schema> Migration<'_, S> {
    /// Makes the world open with `generator` from now on, in place of the stored one. Chunks that
    /// were never written become its scenery.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Cell, Unbounded};
    /// # use hex_db::{Database, Migration, save_as};
    /// # use hex_store::{ResidencyConfig, SparseResidentWorld, world_empty};
    /// # use hex_terrain::Terrain;
    /// # let folder = tempfile::tempdir()?;
    /// # let save = folder.path().join("game.hexdb");
    /// # let mut old = world_empty();
    /// # old.set_cell((0, 0), Cell { color: 3, height: 9, age: 0 });
    /// # save_as(&mut old, &save)?;
    /// // `save` has `Cell`s, with a colour of 3 and a height of 9 at the origin.
    /// Migration::<Cell>::new().generator(&Terrain::new(7)).run(Unbounded, &save)?;
    /// let config = ResidencyConfig::with_budget(1 << 20).generator(Terrain::new(7));
    /// let mut world: SparseResidentWorld =
    ///     SparseResidentWorld::new(config.store(Database::open(&save)?))?;
    /// assert_eq!(world.fetch_cell((0, 0))?.height, 9);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn generator(self, generator: &impl Generator<S>) -> Self {
        Self { generator: Some(generator.identity()), ..self }
    }

    /// Says which cells the old schema called filled, if the new one disagrees.
    ///
    /// Only filled cells age, and a file records their ageing without rewriting them, so their true
    /// ages depend on this. The migration fails, and says so, if it is needed and missing.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Cell, Unbounded, schema};
    /// # use hex_db::{Migration, save_as};
    /// # use hex_store::world_empty;
    /// # let folder = tempfile::tempdir()?;
    /// # let save = folder.path().join("game.hexdb");
    /// # let mut old = world_empty();
    /// # old.set_cell((0, 0), Cell { color: 3, height: 9, age: 0 });
    /// # save_as(&mut old, &save)?;
    /// // `save` has `Cell`s, with a colour of 3 and a height of 9 at the origin.
    /// // `Cell` is filled by its colour, and the new schema by its height.
    /// schema! {
    ///     pub struct Tile { pub color: u8 as Color, pub height: u8 as Height }
    ///     filled = |tile| tile.height != 0;
    /// }
    /// let migration = Migration::<Tile>::new().discard("age").was_filled(|tile| tile.color != 0);
    /// assert!(migration.run(Unbounded, &save)?);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn was_filled(self, was_filled: fn(&S) -> bool) -> Self {
        Self { was_filled: Some(was_filled), ..self }
    }

    /// Migrates a file in place, in one transaction, with one page in memory at a time and the
    /// others in a temporary file beside it. Returns
    /// whether there was anything to do: a file that has the schema and generator already is left
    /// alone, as is one of a later `release`, so a game can run this whenever it opens one.
    ///
    /// # Errors
    ///
    /// As [`Database::open`](crate::Database::open); [`DbErrorKind::Migration`] if data would be
    /// lost, or the file holds a planet; or if the shape is not the stored one, or reading or
    /// writing fails. The file is then as it was.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Cell, Unbounded};
    /// # use hex_db::{Migration, save_as};
    /// # use hex_store::world_empty;
    /// # let folder = tempfile::tempdir()?;
    /// # let save = folder.path().join("game.hexdb");
    /// # let mut old = world_empty();
    /// # old.set_cell((0, 0), Cell { color: 3, height: 9, age: 0 });
    /// # save_as(&mut old, &save)?;
    /// // `save` has `Cell`s, with a colour of 3 and a height of 9 at the origin.
    /// let was_needed = Migration::<Cell>::new().run(Unbounded, &save)?;
    /// assert!(!was_needed);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn run(mut self, shape: impl Shape, path: impl AsRef<Path>) -> Result<bool, StoreError> {
        let path = path.as_ref();
        self.check_update().map_err(|cause| DbErrorKind::Migration(cause).at(path))?;
        let save = Save::open(shape, path)?.filter(|save| save.schema.release <= S::RELEASE);
        let Some(save) = save else { return Ok(false) };
        let refills = |rule| save.has_old_filled(TypedStep::boxed(Self::new().was_filled(rule)));
        let regenerates = self.generator.is_some() && self.generator != save.identity.generator;
        if !self.aim_at(&save.schema)
            && !regenerates
            && !self.was_filled.map_or(Ok(false), refills)?
        {
            return Ok(false);
        }
        save.rewrite::<S>(vec![TypedStep::boxed(self)]).map(|()| true)
    }
}

impl<S: Schema, P> Default for Migration<'_, S, P> {
    fn default() -> Self {
        Self::new()
    }
}

impl<S: Schema, P> fmt::Debug for Migration<'_, S, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Migration").field("renames", &self.renames).finish_non_exhaustive()
    }
}
