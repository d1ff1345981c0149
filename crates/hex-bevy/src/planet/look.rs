//! How a planet's leaves are drawn.

use std::fmt;

use bevy_ecs::prelude::*;
use hex_world::globe::{Leaf, PatchId, Planet};
use hex_world::{Cell, Schema};

use crate::PlanetMeshes;

type OfLeaf<S, T> = Box<dyn Fn(Leaf<S>) -> T + Send + Sync>;

/// Has a planet meshed, with a colour for each leaf. Put it beside a [`PlanetWorld`](crate::PlanetWorld),
/// and insert another to change everything.
///
/// # Examples
///
/// ```
/// # use bevy_app::{App, TaskPoolPlugin};
/// # use hex_bevy::{PlanetLook, PlanetMeshes, PlanetPlugin, PlanetWorld, SimulationClock};
/// # use hex_world::prelude::{Cell, Planet, PlanetConfig};
/// # let mut app = App::new();
/// # app.add_plugins((TaskPoolPlugin::default(), bevy_time::TimePlugin));
/// # app.add_plugins(PlanetPlugin::<Cell>::default());
/// # app.world_mut().resource_mut::<SimulationClock>().pause();
/// # let planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
/// let look = PlanetLook::<Cell>::new(|leaf| leaf.ground.biome.rgb());
/// let globe = app.world_mut().spawn((PlanetWorld::new(planet), look)).id();
/// app.update();
/// assert_eq!(app.world().get::<PlanetMeshes>(globe).unwrap().count(), 122);
/// # Ok::<(), hex_world::BoxError>(())
/// ```
#[derive(Component)]
#[require(PlanetMeshes)]
#[cfg_attr(feature = "render", require(crate::HoveredLeaf))]
pub struct PlanetLook<S: Schema = Cell> {
    color: OfLeaf<S, [u8; 3]>,
    pub(super) height_mm: Option<OfLeaf<S, i32>>,
}

impl<S: Schema> PlanetLook<S> {
    /// Takes the function that gives a leaf's colour, in sRGB.
    ///
    /// # Examples
    ///
    /// ```
    /// # use bevy_app::{App, TaskPoolPlugin};
    /// # use hex_bevy::{MeshData, PlanetLook, PlanetPlugin, PlanetWorld, SimulationClock};
    /// # use hex_world::prelude::{Cell, Planet, PlanetConfig};
    /// # let mut app = App::new();
    /// # app.add_plugins((TaskPoolPlugin::default(), bevy_time::TimePlugin));
    /// # app.add_plugins(PlanetPlugin::<Cell>::default());
    /// # app.world_mut().resource_mut::<SimulationClock>().pause();
    /// # let planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
    /// app.world_mut().spawn((PlanetWorld::new(planet), PlanetLook::<Cell>::new(|_| [255, 0, 0])));
    /// app.update();
    /// let mut meshes = app.world_mut().query::<&MeshData>();
    /// assert_eq!(meshes.iter(app.world()).next().unwrap().colors[0], [1.0, 0.0, 0.0, 1.0]);
    /// # Ok::<(), hex_world::BoxError>(())
    /// ```
    pub fn new(color: impl Fn(Leaf<S>) -> [u8; 3] + Send + Sync + 'static) -> Self {
        Self { color: Box::new(color), height_mm: None }
    }

    /// Takes the function that gives a leaf's height, in millimetres above sea level, so that
    /// digging and floods show. Without one, land is at the terrain's height and the sea is flat.
    ///
    /// # Examples
    ///
    /// ```
    /// # use bevy_app::{App, TaskPoolPlugin};
    /// # use hex_bevy::{PlanetLook, PlanetMeshes, PlanetPlugin, PlanetWorld, SimulationClock};
    /// # use hex_world::prelude::{Cell, Planet, PlanetConfig};
    /// # let mut app = App::new();
    /// # app.add_plugins((TaskPoolPlugin::default(), bevy_time::TimePlugin));
    /// # app.add_plugins(PlanetPlugin::<Cell>::default());
    /// # app.world_mut().resource_mut::<SimulationClock>().pause();
    /// # let planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
    /// let ice = PlanetLook::<Cell>::new(|_| [255; 3]).with_height(|_| 900_000_000); // 900 km
    /// let globe = app.world_mut().spawn((PlanetWorld::new(planet), ice)).id();
    /// app.update();
    /// let (shown, meshes) =
    ///     app.world().entity(globe).components::<(&PlanetWorld, &PlanetMeshes)>();
    /// let hit = meshes.cast_ray(shown, [0.0, 0.0, 9e6], [0.0, 0.0, -1.0]).unwrap();
    /// assert!(hit.position[2] > 7e6);
    /// # Ok::<(), hex_world::BoxError>(())
    /// ```
    #[must_use]
    pub fn with_height(self, height_mm: impl Fn(Leaf<S>) -> i32 + Send + Sync + 'static) -> Self {
        Self { height_mm: Some(Box::new(height_mm)), ..self }
    }

    pub(super) fn colors(&self, planet: &Planet<S>, patch: PatchId) -> Vec<[u8; 3]> {
        let mut colors = Vec::with_capacity(49);
        planet.patch_leaves(patch).for_each(|leaf| colors.push((self.color)(leaf)));
        colors
    }
}

impl<S: Schema> fmt::Debug for PlanetLook<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("PlanetLook")
    }
}
