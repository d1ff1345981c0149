//! The rules of sight, and the orders that wait for the next update.

use std::fmt;
use std::sync::Arc;

use hex_core::{Axial, Cell, FieldSet, Region, Schema, Shape};
use hex_path::{
    FieldOfView, Heights, PathError, fetch_field_of_view, field_of_view, field_of_view_over,
};
use hex_store::{AlwaysResident, HexWorld, Residency, WorldIdentity};

use crate::hiding::Hiding;
use crate::state::State;
use crate::update::{Cache, Orders, Update};
use crate::{Eye, FogError, Knowledge, Sighting, saved};

/// Works out what an eye sees.
pub(crate) type Look<R, S> = dyn Fn(&mut HexWorld<R, S>, Eye, &mut FieldOfView<<R as Residency>::Shape>) -> Result<(), PathError>
    + Send
    + Sync;

/// The most chunks that one call can reveal.
const MAX_REVEALED_CHUNKS: usize = 1 << 20;

/// Keeps track of what each player sees and remembers of a [`HexWorld<R, S>`].
///
/// A `Fog` holds only the rules. The eyes, who shares with whom and the remembered maps are kept in
/// the world, as blobs, so they are committed, saved, checkpointed, restored and forked with it.
/// Orders such as [`set_eye`](Self::set_eye) wait in the `Fog` until the next
/// [`update`](Self::update).
///
/// # Examples
///
/// ```
/// use hex_core::Cell;
/// use hex_fog::{Eye, Fog, Visibility};
///
/// let mut world = hex_store::world_empty();
/// world.set_cell((1, 0), Cell { color: 1, height: 0, age: 0 });
/// let mut fog = Fog::new(&world, |_, cell: Cell| cell.color != 0);
/// let before = world.checkpoint();
///
/// fog.set_eye(7, Eye::new(0, (0, 0), 4))?;
/// fog.update(&mut world)?;
/// let known = fog.knowledge(&world, 0)?;
/// assert_eq!([(1, 0), (2, 0)].map(|at| known.cell(at).is_some()), [true, false]);
///
/// world.restore(&before)?;
/// assert_eq!(fog.knowledge(&world, 0)?.visibility((1, 0)), Visibility::Unknown);
/// # Ok::<(), hex_fog::FogError>(())
/// ```
#[doc(alias("fog of war", "vision", "shroud"))]
pub struct Fog<R: Residency = AlwaysResident, S: Schema = Cell> {
    shape: R::Shape,
    identity: Arc<WorldIdentity>,
    look: Arc<Look<R, S>>,
    is_over_heights: bool,
    reads: FieldSet,
    hide: Option<Arc<dyn Hiding<S>>>,
    orders: Orders,
    cache: Option<Cache<S>>,
}

impl<R: Residency, S: Schema> Fog<R, S> {
    /// A fog for worlds of this one's shape, in which eyes see as in [`field_of_view`]. `blocks`
    /// tells whether a cell stops sight, and must depend on nothing but its arguments.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::Cell;
    /// # use hex_fog::{Eye, Fog, Visibility};
    /// # use hex_store::world_empty;
    /// # let mut world = world_empty();
    /// world.set_cell((1, 0), Cell { color: 1, height: 200, age: 0 });
    /// let mut fog = Fog::new(&world, |_, cell: Cell| cell.height > 100);
    /// fog.set_eye(1, Eye::new(0, (0, 0), 3))?;
    /// fog.update(&mut world)?;
    /// assert_eq!(fog.knowledge(&world, 0)?.visibility((2, 0)), Visibility::Unknown);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn new(
        world: &HexWorld<R, S>,
        blocks: impl Fn(Axial, S) -> bool + Send + Sync + 'static,
    ) -> Self {
        let look = move |world: &mut _, eye: Eye, view: &mut _| match field_of_view(
            world,
            eye.position,
            eye.radius,
            &blocks,
            view,
        ) {
            Err(PathError::Indeterminate { .. }) if R::EVICTS => {
                fetch_field_of_view(world, eye.position, eye.radius, &blocks, view)
            }
            outcome => outcome,
        };
        Self::with_look(*world.shape(), Arc::new(look))
    }

    /// A fog in which eyes see as in [`field_of_view_over`]. Each looks from its own
    /// [`height`](Eye::raised) above its cell, at points `target` above the others.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::Cell;
    /// # use hex_fog::{Eye, Fog};
    /// # use hex_store::world_empty;
    /// # let mut world = world_empty();
    /// world.set_cell((1, 0), Cell { color: 1, height: 3, age: 0 });
    /// let mut fog = Fog::over_heights(&world, |_, cell: Cell| cell.height.into(), 0);
    /// fog.set_eye(1, Eye::new(0, (0, 0), 5).raised(4))?;
    /// fog.update(&mut world)?;
    /// let known = fog.knowledge(&world, 0)?;
    /// assert!(known.cell((3, 0)).is_none() && known.cell((4, 0)).is_some());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn over_heights(
        world: &HexWorld<R, S>,
        height: impl Fn(Axial, S) -> i32 + Send + Sync + 'static,
        target: i32,
    ) -> Self {
        let look = move |world: &mut HexWorld<R, S>, eye: Eye, view: &mut _| {
            let heights = Heights::new(&height).eye(eye.height).target(target);
            field_of_view_over(world, eye.position, eye.radius, &heights, view)
        };
        Self { is_over_heights: true, ..Self::with_look(*world.shape(), Arc::new(look)) }
    }

    fn with_look(shape: R::Shape, look: Arc<Look<R, S>>) -> Self {
        Self {
            shape,
            identity: Arc::new(WorldIdentity::of::<S>(&shape, None)),
            look,
            is_over_heights: false,
            reads: FieldSet::ALL,
            hide: None,
            orders: Orders::default(),
            cache: None,
        }
    }

    /// Promises that sight depends on no other fields, so that a change to those makes no eye look
    /// again.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Axial, Cell, FieldSet, HeightField};
    /// # use hex_fog::{Eye, Fog};
    /// # use hex_store::world_empty;
    /// # let mut world = world_empty();
    /// # let city = Cell { color: 7, height: 0, age: 0 };
    /// let is_high = |_, cell: Cell| cell.height > 100;
    /// # let is_high: fn(Axial, Cell) -> bool = is_high;
    /// let mut fog = Fog::new(&world, is_high).reads(FieldSet::of::<HeightField>());
    /// fog.set_eye(1, Eye::new(0, (0, 0), 3))?;
    /// fog.update(&mut world)?;
    ///
    /// // Players still learn of changes to the other fields.
    /// world.set_cell((1, 0), city);
    /// fog.update(&mut world)?;
    /// assert_eq!(fog.knowledge(&world, 0)?.cell((1, 0)), Some(city));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn reads(self, fields: FieldSet) -> Self {
        Self { reads: fields, ..self }
    }

    /// Sets the function that gives what a player may know of a cell. All [`Knowledge`], and so
    /// every message, shows cells only through it.
    ///
    /// It must depend on nothing but its arguments. When the rule changes, as when a player
    /// discovers iron, set a new function: the next delta then compares every known cell.
    ///
    /// # Examples
    ///
    /// ```
    /// use hex_core::Cell;
    /// use hex_fog::{Eye, Fog};
    ///
    /// let mut world = hex_store::world_empty();
    /// world.set_cell((0, 0), Cell { color: 1, height: 9, age: 0 });
    /// let mut fog = Fog::new(&world, |_, _| false);
    /// fog.hide(|seen, cell| if seen.player == 0 { cell } else { Cell { height: 0, ..cell } });
    /// fog.set_eye(7, Eye::new(1, (0, 0), 4))?;
    /// fog.update(&mut world)?;
    /// assert_eq!(fog.knowledge(&world, 1)?.cell((0, 0)), Some(Cell { color: 1, height: 0, age: 0 }));
    /// # Ok::<(), hex_fog::FogError>(())
    /// ```
    #[doc(alias("redact", "filter"))]
    pub fn hide(&mut self, hide: impl Fn(Sighting, S) -> S + Send + Sync + 'static) {
        self.hide = Some(Arc::new(hide));
    }

    /// Adds an eye, or moves it. `id` is any number of your choice, such as that of its unit.
    ///
    /// # Errors
    ///
    /// If the eye is outside the shape, or its radius is above what a [`FieldOfView`] allows.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Axial, Cell};
    /// # use hex_fog::{Eye, Fog};
    /// # use hex_store::world_empty;
    /// # let mut world = world_empty();
    /// # let mut fog = Fog::new(&world, (|_, _| false) as fn(Axial, Cell) -> bool);
    /// fog.set_eye(17, Eye::new(0, (0, 0), 3))?;
    /// fog.set_eye(17, Eye::new(0, (9, 0), 3))?; // The same id, so the eye moves.
    /// fog.update(&mut world)?;
    /// assert_eq!(fog.eyes(&world)?, [(17, Eye::new(0, (9, 0), 3))]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn set_eye(&mut self, id: u64, eye: Eye) -> Result<(), FogError> {
        self.orders.eyes.push((id, Some(self.check(eye)?)));
        Ok(())
    }

    /// Removes an eye, if there is one with this id. What only it saw is then remembered.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Axial, Cell};
    /// # use hex_fog::{Eye, Fog, Visibility};
    /// # use hex_store::world_empty;
    /// # let mut world = world_empty();
    /// # let mut fog = Fog::new(&world, (|_, _| false) as fn(Axial, Cell) -> bool);
    /// fog.set_eye(17, Eye::new(0, (0, 0), 3))?;
    /// fog.update(&mut world)?;
    /// fog.remove_eye(17);
    /// fog.update(&mut world)?;
    /// assert_eq!(fog.knowledge(&world, 0)?.visibility((0, 0)), Visibility::Remembered);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn remove_eye(&mut self, id: u64) {
        self.orders.eyes.push((id, None));
    }

    /// Makes these the only eyes. Those that are where they were do not look again.
    ///
    /// # Errors
    ///
    /// As [`set_eye`](Self::set_eye). No eye is then changed.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Axial, Cell};
    /// # use hex_fog::{Eye, Fog};
    /// # use hex_store::world_empty;
    /// # let mut world = world_empty();
    /// # let mut fog = Fog::new(&world, (|_, _| false) as fn(Axial, Cell) -> bool);
    /// let units = [(1, (0, 0)), (2, (9, 0))];
    /// fog.set_eyes(units.map(|(id, position)| (id, Eye::new(0, position, 1))))?;
    /// fog.update(&mut world)?;
    /// assert_eq!(fog.knowledge(&world, 0)?.cells().count(), 14);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn set_eyes(&mut self, eyes: impl IntoIterator<Item = (u64, Eye)>) -> Result<(), FogError> {
        let checked = eyes.into_iter().map(|(id, eye)| Ok((id, Some(self.check(eye)?))));
        self.orders.eyes = checked.collect::<Result<_, FogError>>()?;
        self.orders.names_all_eyes = true;
        Ok(())
    }

    /// Has an eye look once, as a unit does from each cell that it walks through. What it sees at
    /// the next update is remembered.
    ///
    /// # Errors
    ///
    /// As [`set_eye`](Self::set_eye).
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Axial, Cell};
    /// # use hex_fog::{Eye, Fog, Visibility};
    /// # use hex_store::world_empty;
    /// # let mut world = world_empty();
    /// # let mut fog = Fog::new(&world, (|_, _| false) as fn(Axial, Cell) -> bool);
    /// for walked in [(0, 0), (1, 0), (2, 0)] {
    ///     fog.glance(Eye::new(0, walked, 1))?;
    /// }
    /// fog.update(&mut world)?;
    /// assert_eq!(fog.knowledge(&world, 0)?.visibility((3, 0)), Visibility::Remembered);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn glance(&mut self, eye: Eye) -> Result<(), FogError> {
        self.orders.glances.push(self.check(eye)?);
        Ok(())
    }

    /// Has one player remember every cell that a region covers, as it is at the next update.
    ///
    /// # Errors
    ///
    /// If the region covers more than 1,048,576 chunks.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Axial, Cell, Region};
    /// # use hex_fog::Fog;
    /// # use hex_store::world_empty;
    /// # let mut world = world_empty();
    /// # let mut fog = Fog::new(&world, (|_, _| false) as fn(Axial, Cell) -> bool);
    /// fog.reveal(0, Region::new((0, 0), (9, 9)))?;
    /// fog.update(&mut world)?;
    /// assert_eq!(fog.knowledge(&world, 0)?.cells().count(), 100);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[doc(alias = "explore")]
    pub fn reveal(&mut self, player: u16, region: Region) -> Result<(), FogError> {
        if self.shape.chunk_keys(region).nth(MAX_REVEALED_CHUNKS).is_some() {
            return Err(PathError::RegionTooLarge { max_chunks: MAX_REVEALED_CHUNKS }.into());
        }
        self.orders.reveals.push((player, region));
        Ok(())
    }

    /// Starts or stops showing `to` what the eyes of `from` see. It goes one way, is not passed on to
    /// a third player, and does not hand over what `from` remembers.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Axial, Cell};
    /// # use hex_fog::{Eye, Fog, Visibility};
    /// # use hex_store::world_empty;
    /// # let mut world = world_empty();
    /// # let mut fog = Fog::new(&world, (|_, _| false) as fn(Axial, Cell) -> bool);
    /// let (red, blue) = (0, 1);
    /// fog.set_eye(17, Eye::new(red, (0, 0), 3))?;
    /// fog.share(red, blue, true);
    /// fog.update(&mut world)?;
    /// assert_eq!(fog.knowledge(&world, blue)?.visibility((3, 0)), Visibility::Visible);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[doc(alias("ally", "team"))]
    pub fn share(&mut self, from: u16, to: u16, is_shared: bool) {
        self.orders.shares.push(((from, to), is_shared));
    }

    /// Carries out the orders, and shows each player the cells in sight as they are now.
    ///
    /// It costs the eyes that moved, and those near a chunk that changed. If the world's fog is not
    /// the one that this `Fog` last left, as after a restore or a load, every eye looks again.
    ///
    /// # Errors
    ///
    /// If the world has another shape, its store or generator fails, or its saved fog is damaged.
    /// The orders then go on waiting.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Axial, Cell};
    /// # use hex_fog::{Eye, Fog};
    /// # use hex_store::world_empty;
    /// # let mut world = world_empty();
    /// # let city = Cell { color: 7, height: 0, age: 0 };
    /// # let mut fog = Fog::new(&world, (|_, _| false) as fn(Axial, Cell) -> bool);
    /// fog.set_eye(17, Eye::new(0, (0, 0), 3))?;
    /// world.set_cell((1, 0), city);
    /// assert_eq!(fog.knowledge(&world, 0)?.cell((1, 0)), None);
    /// fog.update(&mut world)?;
    /// assert_eq!(fog.knowledge(&world, 0)?.cell((1, 0)), Some(city));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn update(&mut self, world: &mut HexWorld<R, S>) -> Result<(), FogError> {
        let (old, cache) = (self.state(world)?, self.cache.take());
        self.cache = Some(Update::run(world, old, cache, (&*self.look, self.reads), &self.orders)?);
        self.orders = Orders::default();
        Ok(())
    }

    /// What a player knows, as of the world's last update.
    ///
    /// # Errors
    ///
    /// If the world has another shape, or its saved fog cannot be read.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Axial, Cell};
    /// # use hex_fog::{Eye, Fog};
    /// # use hex_store::world_empty;
    /// # let mut world = world_empty();
    /// # let mut fog = Fog::new(&world, (|_, _| false) as fn(Axial, Cell) -> bool);
    /// fog.set_eye(17, Eye::new(0, (0, 0), 3))?;
    /// fog.update(&mut world)?;
    /// assert!(fog.knowledge(&world, 0)?.cell((0, 0)).is_some());
    /// assert!(fog.knowledge(&world, 1)?.cell((0, 0)).is_none());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn knowledge(&self, world: &HexWorld<R, S>, player: u16) -> Result<Knowledge<S>, FogError> {
        let chart = self.state(world)?.charts.get(&player).cloned().unwrap_or_default();
        Ok(Knowledge { player, chart, hide: self.hide.clone(), identity: self.identity.clone() })
    }

    /// The eyes as of the world's last update, in order of id.
    ///
    /// # Errors
    ///
    /// As [`knowledge`](Self::knowledge).
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Axial, Cell};
    /// # use hex_fog::{Eye, Fog};
    /// # use hex_store::world_empty;
    /// # let mut world = world_empty();
    /// # let mut fog = Fog::new(&world, (|_, _| false) as fn(Axial, Cell) -> bool);
    /// let tower = Eye::new(0, (0, 0), 3);
    /// fog.set_eye(17, tower)?;
    /// assert_eq!(fog.eyes(&world)?, []); // The order is still waiting.
    /// fog.update(&mut world)?;
    /// assert_eq!(fog.eyes(&world)?, [(17, tower)]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn eyes(&self, world: &HexWorld<R, S>) -> Result<Vec<(u64, Eye)>, FogError> {
        Ok(self.state(world)?.eyes.to_vec())
    }

    /// Whether `from` showed its sight to `to` at the world's last update.
    ///
    /// # Errors
    ///
    /// As [`knowledge`](Self::knowledge).
    pub fn is_shared(&self, world: &HexWorld<R, S>, from: u16, to: u16) -> Result<bool, FogError> {
        Ok(self.state(world)?.shares.contains(&(from, to)))
    }

    fn check(&self, eye: Eye) -> Result<Eye, PathError> {
        eye.check(&self.shape, self.is_over_heights)
    }

    fn state(&self, world: &HexWorld<R, S>) -> Result<Arc<State<S>>, FogError> {
        if *world.shape() != self.shape {
            self.identity.check(&WorldIdentity::of::<S>(world.shape(), None))?;
        }
        Ok(saved::load(world, &self.identity)?
            .unwrap_or_else(|| Arc::new(State::new(&self.identity))))
    }
}

/// The clone has the same rules and orders, to update a fork of the world with.
impl<R: Residency, S: Schema> Clone for Fog<R, S> {
    fn clone(&self) -> Self {
        let (identity, look, hide) = (self.identity.clone(), self.look.clone(), self.hide.clone());
        Self { identity, look, hide, orders: self.orders.clone(), cache: None, ..*self }
    }
}

impl<R: Residency, S: Schema> fmt::Debug for Fog<R, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Fog").field("shape", &self.shape).finish_non_exhaustive()
    }
}
