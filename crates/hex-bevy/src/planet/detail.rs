//! Following viewpoints, and telling the game which leaves came and went.

use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;
use bevy_transform::helper::TransformHelper;
use hex_world::Schema;
use hex_world::globe::{CellIndex, PlanetError, Transition, Viewpoint};

use crate::{Activity, Anchor, LeafEntities, PlanetMeshes, PlanetWorld};

/// Has planets refine around its entity, usually the camera. A planet with no viewpoint coarsens.
///
/// Viewpoints are an input of the simulation. For a run that repeats, move them in
/// [`SimulationSystems::Prepare`](crate::SimulationSystems::Prepare).
///
/// # Examples
///
/// ```
/// # use bevy_app::{App, TaskPoolPlugin};
/// # use bevy_transform::prelude::Transform;
/// # use hex_bevy::{PlanetPlugin, PlanetViewpoint, PlanetWorld, SimulationClock};
/// # use hex_world::prelude::{Cell, Planet, PlanetConfig};
/// # let mut app = App::new();
/// # app.add_plugins((TaskPoolPlugin::default(), bevy_time::TimePlugin));
/// # app.add_plugins(PlanetPlugin::<Cell>::default());
/// # app.world_mut().resource_mut::<SimulationClock>().pause();
/// # let planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
/// let globe = app.world_mut().spawn(PlanetWorld::new(planet)).id();
/// let over_north_pole = Transform::from_xyz(0.0, 0.0, 30_000_000.0);
/// app.world_mut().spawn((PlanetViewpoint::default(), over_north_pole));
/// app.update();
/// assert_eq!(
///     app.world().get::<PlanetWorld>(globe).unwrap().leaf_at(90.0, 0.0)?.resolution(),
///     1
/// );
/// # Ok::<(), hex_world::BoxError>(())
/// ```
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[require(Transform)]
#[non_exhaustive]
pub struct PlanetViewpoint {
    /// Where it is, or `None` for where the entity is.
    pub place: Option<Viewpoint>,
    /// The planet that it refines, or `None` for all.
    pub planet: Option<Entity>,
}

impl PlanetViewpoint {
    /// Refines around a place, wherever the entity is.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_bevy::PlanetViewpoint;
    /// # use hex_world::prelude::Viewpoint;
    /// let capital = Viewpoint::new(48.9, 2.3, 1000.0)?;
    /// assert_eq!(PlanetViewpoint::at(capital).place, Some(capital));
    /// # Ok::<(), hex_world::BoxError>(())
    /// ```
    pub fn at(place: Viewpoint) -> Self {
        Self { place: Some(place), planet: None }
    }

    /// Refines only the planet on this entity.
    #[must_use]
    pub fn of_planet(self, planet: Entity) -> Self {
        Self { planet: Some(planet), ..self }
    }
}

/// A leaf gave way to its children. It is a message, and with [`LeafEntities`] also a component on
/// that leaf's entity until [`DetailSystems::Retire`](crate::DetailSystems::Retire).
///
/// # Examples
///
/// ```
/// # use bevy_app::{App, TaskPoolPlugin};
/// # use bevy_ecs::prelude::Messages;
/// # use hex_bevy::{PlanetPlugin, PlanetViewpoint, PlanetWorld, Refining, SimulationClock};
/// # use hex_world::prelude::{Cell, CellIndex, Planet, PlanetConfig, Viewpoint};
/// # let mut app = App::new();
/// # app.add_plugins((TaskPoolPlugin::default(), bevy_time::TimePlugin));
/// # app.add_plugins(PlanetPlugin::<Cell>::default());
/// # app.world_mut().resource_mut::<SimulationClock>().pause();
/// # let planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
/// # let orbit = Viewpoint::new(48.9, 2.3, 30_000_000.0)?;
/// # let paris = CellIndex::try_from(0x8019fffffffffff)?;
/// let globe = app.world_mut().spawn(PlanetWorld::new(planet)).id();
/// app.world_mut().spawn(PlanetViewpoint::at(orbit));
/// app.update();
/// let mut messages = app.world_mut().resource_mut::<Messages<Refining>>();
/// assert_eq!(messages.drain().next(), Some(Refining { planet: globe, parent: paris }));
/// # Ok::<(), hex_world::BoxError>(())
/// ```
#[derive(Message, Component, Clone, Copy, Debug, PartialEq, Eq)]
pub struct Refining {
    /// The entity of the planet.
    pub planet: Entity,
    /// The cell that is no longer a leaf.
    pub parent: CellIndex,
}

/// Leaves gave way to their parent. It is a message, and with [`LeafEntities`] also a component on
/// each of their entities until [`DetailSystems::Retire`](crate::DetailSystems::Retire).
///
/// # Examples
///
/// ```
/// # use bevy_app::{App, TaskPoolPlugin};
/// # use bevy_ecs::prelude::Messages;
/// # use hex_bevy::{Coarsening, PlanetPlugin, PlanetWorld, SimulationClock};
/// # use hex_world::prelude::{Cell, Planet, PlanetConfig, Viewpoint};
/// # let mut app = App::new();
/// # app.add_plugins((TaskPoolPlugin::default(), bevy_time::TimePlugin));
/// # app.add_plugins(PlanetPlugin::<Cell>::default());
/// # app.world_mut().resource_mut::<SimulationClock>().pause();
/// # let mut planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
/// # let orbit = Viewpoint::new(48.9, 2.3, 30_000_000.0)?;
/// planet.settle(&[orbit])?;
/// app.world_mut().spawn(PlanetWorld::new(planet)); // It has no viewpoint now.
/// app.update();
/// assert!(!app.world().resource::<Messages<Coarsening>>().is_empty());
/// # Ok::<(), hex_world::BoxError>(())
/// ```
#[derive(Message, Component, Clone, Copy, Debug, PartialEq, Eq)]
pub struct Coarsening {
    /// The entity of the planet.
    pub planet: Entity,
    /// The cell that is now a leaf.
    pub parent: CellIndex,
}

impl Refining {
    /// The new leaves: seven, or six under a pentagon.
    ///
    /// # Examples
    ///
    /// ```
    /// # use bevy_ecs::prelude::Entity;
    /// # use hex_bevy::Refining;
    /// # use hex_world::prelude::CellIndex;
    /// # let paris = CellIndex::try_from(0x8019fffffffffff)?;
    /// let refining = Refining { planet: Entity::PLACEHOLDER, parent: paris };
    /// assert_eq!(refining.children().count(), 7);
    /// # Ok::<(), hex_world::BoxError>(())
    /// ```
    pub fn children(self) -> impl Iterator<Item = CellIndex> {
        Transition::Refining(self.parent).children()
    }
}

impl Coarsening {
    /// The old leaves: seven, or six under a pentagon.
    ///
    /// # Examples
    ///
    /// ```
    /// # use bevy_ecs::prelude::Entity;
    /// # use hex_bevy::Coarsening;
    /// # use hex_world::prelude::CellIndex;
    /// let pentagon = CellIndex::try_from(0x8009fffffffffff)?;
    /// let coarsening = Coarsening { planet: Entity::PLACEHOLDER, parent: pentagon };
    /// assert_eq!(coarsening.children().count(), 6);
    /// # Ok::<(), hex_world::BoxError>(())
    /// ```
    pub fn children(self) -> impl Iterator<Item = CellIndex> {
        Transition::Coarsening(self.parent).children()
    }
}

/// What the latest update did to a planet, whatever its state.
#[derive(Component, Default)]
pub(super) struct Detail {
    pub(super) transitions: Vec<Transition>,
    /// All leaves as they were before `transitions`. It is set only when [`LeafEntities`] must
    /// start afresh: it is new, or the leaves were changed outside our updates.
    pub(super) census: Option<Vec<CellIndex>>,
    /// Whether it failed. A failure that lasts is reported once.
    failed: bool,
}

type Refined<'a, S> = (
    (Entity, &'a mut PlanetWorld<S>, &'a Anchor, &'a mut Detail),
    (Option<&'a LeafEntities>, Option<&'a mut PlanetMeshes>),
);

pub(super) fn refine<S: Schema>(
    mut planets: Query<Refined<S>>,
    viewpoints: Query<(Entity, &PlanetViewpoint)>,
    transforms: TransformHelper,
) {
    for ((entity, mut planet, anchor, mut detail), (entities, meshes)) in &mut planets {
        let planet = planet.bypass_change_detection();
        let placed = |entity| transforms.compute_global_transform(entity).unwrap_or_default();
        let place_of = |(at, viewpoint): (Entity, &PlanetViewpoint)| {
            let point = || anchor.point(&placed(entity), placed(at).translation());
            viewpoint.place.map_or_else(|| planet.viewpoint_at(point().into()), Ok)
        };
        let own = viewpoints.iter().filter(|(_, at)| at.planet.is_none_or(|only| only == entity));
        let places: Result<Vec<_>, _> = own.map(place_of).collect();

        let was_tracked = planet.is_tracked();
        if entities.is_some_and(|entities| !was_tracked || entities.is_empty()) {
            detail.census = Some(planet.leaves().map(|leaf| leaf.cell).collect());
        }
        let outcome = places.and_then(|places| planet.follow(places, &mut detail.transitions));
        planet.seen = Some(planet.revision());
        if let Some(mut meshes) = meshes {
            meshes.note(was_tracked, &detail.transitions);
        }
        let failed_before = std::mem::replace(&mut detail.failed, outcome.is_err());
        if let Some(error) = outcome.err().filter(|_| !failed_before) {
            planet.hosted.failures.push((Activity::Refining, error.into()));
        }
    }
}

impl<S: Schema> PlanetWorld<S> {
    fn follow(
        &mut self,
        mut places: Vec<Viewpoint>,
        made: &mut Vec<Transition>,
    ) -> Result<(), PlanetError> {
        // Sort the viewpoints, so that the order in which the query found them cannot affect the
        // planet.
        places.sort_by_cached_key(|place| {
            let (lat, lng) = place.lat_lng();
            [lat, lng, place.altitude_m()].map(f64::to_bits)
        });
        let outcome = self.hosted.world.update(&places).map(drop);
        made.extend(self.transitions());
        self.hosted.unsaved |= !made.is_empty();
        outcome
    }
}

pub(super) fn announce(
    planets: Query<(Entity, &Detail)>,
    mut refining: MessageWriter<Refining>,
    mut coarsening: MessageWriter<Coarsening>,
) {
    for (planet, detail) in planets.iter().sort::<Entity>() {
        for &transition in &detail.transitions {
            match transition {
                Transition::Refining(parent) => _ = refining.write(Refining { planet, parent }),
                Transition::Coarsening(parent) => {
                    _ = coarsening.write(Coarsening { planet, parent })
                }
            }
        }
    }
}
