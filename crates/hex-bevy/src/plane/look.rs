//! How cells look, and which one a ray meets.

use std::fmt;
use std::sync::Arc;

use bevy_ecs::prelude::*;
use bevy_math::DVec3;
use hex_world::fog::{Knowledge, Visibility};
use hex_world::{Axial, Cell, ChunkKey, Direction, Focus, HexWorld, Residency, Schema, Shape};

use crate::{PlaneLayout, PlaneMeshes};

/// How one cell is drawn: as a prism that stands on the ground.
///
/// # Examples
///
/// ```
/// # use hex_bevy::{PlaneLook, Tile};
/// # use hex_world::prelude::{Axial, Cell};
/// # let city = Cell { color: 3, height: 2, age: 0 };
/// let pillars =
///     PlaneLook::new(|_, _: Cell| Some(Tile { color: [200, 200, 190], height: 4.0 }));
/// assert_eq!(pillars.tile(Axial::ORIGIN, city).unwrap().height, 4.0);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tile {
    /// Its colour, in sRGB.
    pub color: [u8; 3],
    /// The height of its top. Less than 0 counts as 0.
    pub height: f32,
}

/// Has the chunks that loaders reach meshed, with a [`Tile`] for each cell. Put it beside a
/// [`PlaneWorld`](crate::PlaneWorld), and insert another to redraw everything.
///
/// A mesh is rebuilt only when its chunk changes, or when ageing changes one of its tiles.
///
/// # Examples
///
/// ```
/// # use bevy_app::{App, TaskPoolPlugin};
/// # use hex_bevy::{PlaneLook, PlaneMeshes, PlanePlugin, PlaneWorld, Tile};
/// # use hex_world::AlwaysResident;
/// # use hex_world::prelude::{Cell, world_empty};
/// # let mut app = App::new();
/// # app.add_plugins((TaskPoolPlugin::default(), bevy_time::TimePlugin));
/// # app.add_plugins(PlanePlugin::<AlwaysResident>::default());
/// let look = PlaneLook::new(|_, cell: Cell| {
///     (cell.color != 0).then(|| Tile { color: [90, 160, 70], height: f32::from(cell.height) })
/// });
/// let map = app.world_mut().spawn((PlaneWorld::new(world_empty()), look)).id();
/// assert!(app.world().get::<PlaneMeshes>(map).is_some());
/// ```
#[derive(Component, Clone)]
#[require(PlaneMeshes)]
#[cfg_attr(feature = "render", require(crate::HoveredCell))]
pub struct PlaneLook<S: Schema = Cell> {
    tile: Arc<TileOf<S>>,
    knowledge: Option<Knowledge<S>>,
}

type TileOf<S> = dyn Fn(Axial, S, Visibility) -> Option<Tile> + Send + Sync;

impl<S: Schema> PlaneLook<S> {
    /// Takes the function that gives a cell's tile, or `None` to leave a gap. It runs on the task
    /// pool, and is not asked about absent chunks. [Through fog](Self::show), remembered cells are
    /// [shaded](Visibility::shade) and unknown ones are gaps.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_bevy::{PlaneLook, Tile};
    /// # use hex_world::prelude::{Axial, Cell};
    /// # let city = Cell { color: 3, height: 2, age: 0 };
    /// let stripes = PlaneLook::new(|position: Axial, _: Cell| {
    ///     (position.r % 2 == 0).then_some(Tile { color: [255; 3], height: 0.0 })
    /// });
    /// assert!(stripes.tile(Axial::new(0, 1), city).is_none());
    /// ```
    pub fn new(tile: impl Fn(Axial, S) -> Option<Tile> + Send + Sync + 'static) -> Self {
        Self::with_fog(move |position, cell, visibility| {
            let tile = tile(position, cell)?;
            Some(Tile { color: visibility.shade(tile.color)?, ..tile })
        })
    }

    /// As [`new`](Self::new), for a function that draws the three states of fog in its own way. It is
    /// given an unknown cell as an empty one, in every chunk that a loader reaches.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_bevy::{PlaneLook, Tile};
    /// # use hex_world::fog::Visibility;
    /// # use hex_world::prelude::{Axial, Cell};
    /// # let city = Cell { color: 3, height: 2, age: 0 };
    /// let look = PlaneLook::with_fog(|_, cell: Cell, visibility| {
    ///     Some(match visibility {
    ///         Visibility::Visible => Tile { color: [90, 160, 70], height: cell.height.into() },
    ///         Visibility::Remembered => {
    ///             Tile { color: [150, 130, 90], height: cell.height.into() }
    ///         }
    ///         Visibility::Unknown => Tile { color: [235, 235, 240], height: 20.0 }, // Clouds.
    ///     })
    /// });
    /// assert_eq!(look.tile(Axial::ORIGIN, city).unwrap().color, [90, 160, 70]); // No fog is shown.
    /// ```
    pub fn with_fog(
        tile: impl Fn(Axial, S, Visibility) -> Option<Tile> + Send + Sync + 'static,
    ) -> Self {
        Self { tile: Arc::new(tile), knowledge: None }
    }

    /// Draws what one player knows in place of the world's cells, or with `None` the world again.
    /// Call it after each update of the fog or its replica: only the chunks that differ are redrawn.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_bevy::{PlaneLook, Tile};
    /// # use hex_world::prelude::{Axial, Cell, Fog, world_empty};
    /// # let city = Cell { color: 3, height: 2, age: 0 };
    /// # let mut world = world_empty();
    /// # world.set_cell((0, 0), Cell { color: 3, height: 2, age: 0 });
    /// let mut look =
    ///     PlaneLook::new(|_, _: Cell| Some(Tile { color: [90, 160, 70], height: 1.0 }));
    /// let fog = Fog::new(&world, |_, _| false);
    /// look.show(fog.knowledge(&world, 0)?);
    /// assert_eq!(look.tile(Axial::ORIGIN, city), None); // The player has seen nothing yet.
    /// # Ok::<(), hex_world::BoxError>(())
    /// ```
    #[doc(alias = "fog")]
    pub fn show(&mut self, knowledge: impl Into<Option<Knowledge<S>>>) {
        self.knowledge = knowledge.into();
    }

    /// The tile of a cell of the world. Through fog, it is that of the cell as the player knows it.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_bevy::{PlaneLook, Tile};
    /// # use hex_world::prelude::{Axial, Cell};
    /// # let city = Cell { color: 3, height: 2, age: 0 };
    /// let sunken = PlaneLook::new(|_, _: Cell| Some(Tile { color: [0, 0, 200], height: -5.0 }));
    /// assert_eq!(
    ///     sunken.tile(Axial::ORIGIN, city),
    ///     Some(Tile { color: [0, 0, 200], height: 0.0 })
    /// );
    /// ```
    #[inline]
    pub fn tile(&self, position: Axial, cell: S) -> Option<Tile> {
        let (cell, visibility) =
            self.knowledge.as_ref().map_or((cell, Visibility::Visible), |known| {
                (known.cell(position).unwrap_or(S::EMPTY), known.visibility(position))
            });
        let tile = (self.tile)(position, cell, visibility)?;
        Some(Tile { height: tile.height.max(0.0), ..tile })
    }

    /// How high a cell of `world` is drawn: 0 for a gap, and for a chunk that is not in memory.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_bevy::{PlaneLook, Tile};
    /// # use hex_world::prelude::{Axial, Cell, world_empty};
    /// # let look = PlaneLook::new(|_, cell: Cell| {
    /// #     (cell.color != 0).then(|| Tile { color: [90, 160, 70], height: cell.height.into() })
    /// # });
    /// # let mut world = world_empty();
    /// # world.set_cell((0, 0), Cell { color: 3, height: 2, age: 0 });
    /// // `world` has one filled cell, at the origin, and `look` draws it 2 high.
    /// assert_eq!(look.height(&world, Axial::new(0, 0)), 2.0);
    /// assert_eq!(look.height(&world, Axial::new(1, 0)), 0.0);
    /// ```
    pub fn height<R: Residency>(&self, world: &HexWorld<R, S>, position: Axial) -> f32 {
        let chunk = || world.try_chunk(position).ok().flatten();
        let cell = if self.is_fogged() {
            Some(S::EMPTY)
        } else {
            chunk().map(|it| it.get(position.slot()))
        };
        let cell = cell.filter(|_| world.shape().contains(position));
        cell.and_then(|cell| self.tile(position, cell)).map_or(0.0, |tile| tile.height)
    }

    /// Whether it draws a player's knowledge, and so needs no cell of the world.
    pub(super) fn is_fogged(&self) -> bool {
        self.knowledge.is_some()
    }

    /// The chunks that may look otherwise than in an `older` look, or `None` if any may.
    pub(super) fn changed_chunks(&self, older: &Self) -> Option<Vec<ChunkKey>> {
        let (new, old) = self.knowledge.as_ref().zip(older.knowledge.as_ref())?;
        Arc::ptr_eq(&self.tile, &older.tile).then(|| new.changed_chunks(old))
    }

    /// The cell whose prism or ground a ray meets first, within [`Focus::MAX_RADIUS`] cells. The
    /// ray is a point and a direction of the world, as from [`Anchor::ray`](crate::Anchor::ray).
    ///
    /// # Examples
    ///
    /// ```
    /// # use bevy_math::DVec3;
    /// # use hex_bevy::{PlaneLayout, PlaneLook, Tile};
    /// # use hex_world::prelude::{Axial, Cell, world_empty};
    /// # let look = PlaneLook::new(|_, cell: Cell| {
    /// #     (cell.color != 0).then(|| Tile { color: [90, 160, 70], height: cell.height.into() })
    /// # });
    /// # let mut world = world_empty();
    /// # world.set_cell((0, 0), Cell { color: 3, height: 2, age: 0 });
    /// let layout = PlaneLayout::default();
    /// let from_above = (layout.centre((3, 4)) + DVec3::Y * 50.0, DVec3::NEG_Y);
    /// assert_eq!(look.pick(&world, &layout, from_above), Some(Axial::new(3, 4)));
    /// ```
    pub fn pick<R: Residency>(
        &self,
        world: &HexWorld<R, S>,
        layout: &PlaneLayout,
        (start, heading): (DVec3, DVec3),
    ) -> Option<Axial> {
        let offsets = Direction::ALL.map(|way| (way, layout.centred().centre(way.offset())));
        let (mut cell, mut entered) = (layout.cell_at(start)?, 0.0);
        for _ in 0..Focus::MAX_RADIUS {
            // The ray leaves over the nearest of the edges that it is heading for.
            let from_centre = start - layout.centre(cell);
            let (way, left) = (offsets.iter())
                .filter(|(_, offset)| heading.dot(*offset) > 0.0)
                .map(|&(way, to)| (way, (to / 2.0 - from_centre).dot(to) / heading.dot(to)))
                .min_by(|a, b| a.1.total_cmp(&b.1))
                .unwrap_or((Direction::East, f64::MAX));
            let lowest = start.y + f64::min(heading.y * entered, heading.y * left);
            if lowest <= self.height(world, cell).into() {
                return world.shape().contains(cell).then_some(cell);
            }
            (cell, entered) = (cell.neighbour(way)?, left);
        }
        None
    }
}

impl<S: Schema> fmt::Debug for PlaneLook<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("PlaneLook")
    }
}
