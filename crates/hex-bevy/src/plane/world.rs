//! The component that holds a flat world.

use std::fmt;
use std::ops::{Deref, DerefMut};

use bevy_ecs::prelude::*;
use hex_world::{
    BoxError, Cell, ChangeCursor, Checkpoint, CommitJob, Focus, HexWorld, Residency, Schema,
    SparseResident,
};

use super::loader::Loads;
use super::rules::SharedRules;
use crate::hosting::{Host, Hosted, action, hosting_methods, job_maker};
use crate::{Anchor, PlaneLayout};

/// A flat world on an entity. It dereferences to its [`HexWorld`], and needs the
/// [`PlanePlugin`](crate::PlanePlugin) of the same residency and schema.
///
/// A world with a durable store is committed ten seconds after a change, on another thread, and
/// on exit.
///
/// # Examples
///
/// ```
/// use hex_bevy::PlaneWorld;
/// use hex_world::prelude::*;
///
/// let mut world = PlaneWorld::new(world_empty()).with_step(|world| tick_and_decay(world, 3, 2, 0));
/// world.set_cell((0, 0), Cell { color: 1, height: 0, age: 0 });
/// assert!(world.is_unsaved());
/// ```
#[derive(Component)]
#[require(Anchor, PlaneLayout)]
pub struct PlaneWorld<R: Residency = SparseResident, S: Schema = Cell> {
    pub(super) hosted: Hosted<HexWorld<R, S>>,
    pub(super) rules: SharedRules<S>,
    /// What the loaders asked for in the last frame, in order.
    pub(super) foci: Vec<Focus>,
    pub(super) loads: Loads<R::Shape, S>,
    /// The place in the world's change feed up to which messages have been written.
    pub(super) reported: ChangeCursor,
}

impl<R: Residency, S: Schema> PlaneWorld<R, S> {
    /// Hosts a world. It stands still until it is given a rule or a step.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_bevy::PlaneWorld;
    /// # use hex_world::prelude::{Cell, world_empty};
    /// # let city = Cell { color: 3, height: 2, age: 0 };
    /// let mut world = PlaneWorld::new(world_empty());
    /// world.set_cell((3, 4), city); // It dereferences to its `HexWorld`.
    /// assert_eq!(world.cell_count(), 1);
    /// ```
    pub fn new(world: HexWorld<R, S>) -> Self {
        let (reported, commit) = (world.change_cursor(), action(HexWorld::commit));
        let commit = commit.filter(|_| world.is_durable());
        Self {
            hosted: Hosted::new(world, commit, job_maker(HexWorld::begin_commit, CommitJob::run)),
            rules: SharedRules::default(),
            foci: Vec::new(),
            loads: Loads::default(),
            reported,
        }
    }

    /// Sets what saving does, for a save that runs on another thread while play goes on. It is
    /// given the world as it was when the save began.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_bevy::PlaneWorld;
    /// # use hex_world::prelude::world_empty;
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("game.hexdb");
    /// let file = path.clone();
    /// let mut world = PlaneWorld::new(world_empty()).with_background_saver(move |then| {
    ///     hex_world::db::save_as(&mut then.to_world()?, &file)
    /// });
    /// world.save()?;
    /// assert!(path.exists());
    /// # Ok::<(), hex_world::BoxError>(())
    /// ```
    #[must_use]
    pub fn with_background_saver<T, E: Into<BoxError>>(
        mut self,
        saver: impl Fn(Checkpoint<R::Shape, S>) -> Result<T, E> + Send + Sync + 'static,
    ) -> Self {
        let begin = |world: &mut HexWorld<R, S>| Ok::<_, BoxError>(world.checkpoint());
        (self.hosted.saver, self.hosted.job_maker) = (None, job_maker(begin, saver));
        self
    }

    hosting_methods!(HexWorld<R, S>);
}

impl<R: Residency, S: Schema> Host for PlaneWorld<R, S> {
    type World = HexWorld<R, S>;

    fn hosted(&mut self) -> &mut Hosted<Self::World> {
        &mut self.hosted
    }
}

impl<R: Residency, S: Schema> Deref for PlaneWorld<R, S> {
    type Target = HexWorld<R, S>;

    #[inline]
    fn deref(&self) -> &Self::Target {
        &self.hosted.world
    }
}

impl<R: Residency, S: Schema> DerefMut for PlaneWorld<R, S> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        self.hosted.edit()
    }
}

impl<R: Residency, S: Schema> fmt::Debug for PlaneWorld<R, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("PlaneWorld").field(&self.hosted.world).finish()
    }
}
