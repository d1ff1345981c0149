//! A game's numbered steps, from its first saves to today's.

use std::fmt;
use std::marker::PhantomData;
use std::path::Path;

use hex_core::{Axial, Schema, Shape, StoredSchema};
use hex_store::StoreError;

use super::Migration;
use super::save::Save;
use super::step::{Step, TypedStep};
use crate::{DbError, DbErrorKind};

/// Numbered [`Migration`]s, of which a file takes those that it has not taken yet. `S` is the
/// schema of the last.
///
/// The number of the last step is the `release` in that schema's declaration. Every world of the
/// schema records it, whether it is new, migrated or a copy, so no step ever runs twice.
///
/// # Examples
///
/// ```
/// use hex_core::{Cell, Unbounded, schema};
/// use hex_db::{Migration, Releases};
///
/// schema! {
///     pub struct Tile {
///         pub color: u8 as TileColor,
///         pub gold: u32 as TileGold,
///     }
///     filled = |tile| tile.color != 0;
///     release = 2;
/// }
///
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("game.hexdb");
/// let mut old = hex_store::world_empty();
/// old.set_cell((0, 0), Cell { color: 3, height: 9, age: 0 });
/// hex_db::save_as(&mut old, &path)?;
///
/// for _launch in 0..3 {
///     Releases::new()
///         .step(1, Migration::<Tile>::new().rename("height", "gold").discard("age"))
///         .step(2, Migration::<Tile>::new().update(|_, tile| tile.gold *= 10))
///         .run(Unbounded, &path)?;
/// }
/// assert_eq!(hex_db::load::<_, Tile>(Unbounded, &path)?.0.get_cell((0, 0)).gold, 90);
/// # Ok::<(), std::io::Error>(())
/// ```
#[doc(alias("migrations", "versions", "upgrade"))]
pub struct Releases<'a, S = (), P = Axial> {
    steps: Vec<(u32, Box<dyn Step<P> + 'a>)>,
    schema: PhantomData<S>,
}

impl<P> Releases<'_, (), P> {
    /// No steps yet.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Unbounded, schema};
    /// # use hex_db::{Migration, Releases};
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("game.hexdb");
    /// // A game that has no save yet has nothing to migrate.
    /// # schema! {
    /// #     pub struct Tile { pub color: u8 as Color }
    /// #     filled = |tile| tile.color != 0; release = 1;
    /// # }
    /// assert!(!Releases::new().step(1, Migration::<Tile>::new()).run(Unbounded, &path)?);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn new() -> Self {
        Self { steps: Vec::new(), schema: PhantomData }
    }
}

impl<'a, S, P: Copy + 'a> Releases<'a, S, P> {
    /// Adds the step that brings a save to `release`. Numbers start above 0 and rise, with any gaps.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Cell, Unbounded, schema};
    /// # use hex_db::{Migration, Releases, load, save_as};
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
    ///     release = 20;
    /// }
    /// Releases::new()
    ///     .step(10, Migration::<Tile>::new().discard("height").discard("age"))
    ///     .step(20, Migration::<Tile>::new().update(|_, tile| tile.color *= 2))
    ///     .run(Unbounded, &save)?;
    /// assert_eq!(load::<_, Tile>(Unbounded, &save)?.0.get_cell((0, 0)).color, 6);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn step<T: Schema>(
        mut self,
        release: u32,
        migration: Migration<'a, T, P>,
    ) -> Releases<'a, T, P> {
        self.steps.push((release, TypedStep::boxed(migration)));
        Releases { steps: self.steps, schema: PhantomData }
    }
}

impl<S, P> Releases<'_, S, P> {
    fn numbers(&self) -> Vec<u32> {
        self.steps.iter().map(|&(release, _)| release).collect()
    }
}

impl<'a, S: Schema, P> Releases<'a, S, P> {
    pub(super) fn check_numbers(&self) -> Result<(), String> {
        let numbers = self.numbers();
        let rise = numbers.first() > Some(&0) && numbers.is_sorted_by(|a, b| a < b);
        if rise && numbers.last() == Some(&S::RELEASE) {
            return Ok(());
        }
        Err(format!(
            "the steps are numbered {numbers:?}, but have to rise from above 0 to the last \
             schema's `release`, which is {}",
            S::RELEASE
        ))
    }

    /// The steps above the release of `stored`. If there are none, it must open as it is.
    pub(super) fn still_to_take(
        self,
        stored: &StoredSchema,
    ) -> Result<Option<Steps<'a, P>>, StoreError> {
        let to_take = self.steps.into_iter().filter(|&(release, _)| release > stored.release);
        let steps: Vec<_> = to_take.map(|(_, step)| step).collect();
        if steps.is_empty() {
            super::upgrade::check::<S>(stored).map(|()| None)
        } else {
            Ok(Some(steps))
        }
    }
}

type Steps<'a, P> = Vec<Box<dyn Step<P> + 'a>>;

impl<S: Schema> Releases<'_, S> {
    /// Runs the steps whose numbers are above the file's, in order, in one transaction. Returns
    /// whether there were any. Where no world is stored yet there is nothing to do, so a game can
    /// run this whenever it starts.
    ///
    /// # Errors
    ///
    /// As [`Migration::run`]; [`StoreError::Mismatch`] if the file is from a later release, or the
    /// schema has changed without a step; or [`DbErrorKind::Migration`] if the numbers do not rise
    /// to the schema's `release`. The file is then as it was.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Cell, Unbounded, schema};
    /// # use hex_db::{Migration, Releases, save_as};
    /// # use hex_store::world_empty;
    /// # let folder = tempfile::tempdir()?;
    /// # let save = folder.path().join("game.hexdb");
    /// # let mut old = world_empty();
    /// # old.set_cell((0, 0), Cell { color: 3, height: 9, age: 0 });
    /// # save_as(&mut old, &save)?;
    /// // `save` has `Cell`s, with a colour of 3 and a height of 9 at the origin.
    /// # schema! {
    /// #     pub struct Tile { pub color: u8 as Color }
    /// #     filled = |tile| tile.color != 0; release = 1;
    /// # }
    /// let steps =
    ///     || Releases::new().step(1, Migration::<Tile>::new().discard("height").discard("age"));
    /// assert!(steps().run(Unbounded, &save)?);
    /// assert!(!steps().run(Unbounded, &save)?); // The file has taken that step.
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn run(self, shape: impl Shape, path: impl AsRef<Path>) -> Result<bool, StoreError> {
        let path = path.as_ref();
        self.check_numbers().map_err(|cause| DbErrorKind::Migration(cause).at(path))?;
        let is_absent =
            |e: &DbError| matches!(e.kind(), DbErrorKind::NotFound | DbErrorKind::NoWorld);
        let save = match Save::open(shape, path) {
            Err(error) if DbError::of(&error).is_some_and(is_absent) => None,
            save => save?,
        };
        let Some(save) = save else { return Ok(false) };
        let Some(steps) = self.still_to_take(&save.schema)? else { return Ok(false) };
        save.rewrite::<S>(steps).map(|()| true)
    }
}

impl<P> Default for Releases<'_, (), P> {
    fn default() -> Self {
        Self::new()
    }
}

impl<S, P> fmt::Debug for Releases<'_, S, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Releases").field("steps", &self.numbers()).finish()
    }
}
