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
#[derive(Message, Component, Clone, Copy, Debug, PartialEq, Eq)]
pub struct Refining {
    /// The entity of the planet.
    pub planet: Entity,
    /// The cell that is no longer a leaf.
    pub parent: CellIndex,
}

/// Leaves gave way to their parent. It is a message, and with [`LeafEntities`] also a component on
/// each of their entities until [`DetailSystems::Retire`](crate::DetailSystems::Retire).
#[derive(Message, Component, Clone, Copy, Debug, PartialEq, Eq)]
pub struct Coarsening {
    /// The entity of the planet.
    pub planet: Entity,
    /// The cell that is now a leaf.
    pub parent: CellIndex,
}

impl Refining {
    /// The new leaves: seven, or six under a pentagon.
    pub fn children(self) -> impl Iterator<Item = CellIndex> {
        Transition::Refining(self.parent).children()
    }
}

impl Coarsening {
    /// The old leaves: seven, or six under a pentagon.
    pub fn children(self) -> impl Iterator<Item = CellIndex> {
        Transition::Coarsening(self.parent).children()
    }
}

/// What the latest update did to a planet, whatever its state.
#[derive(Component, Default)]
pub(super) struct Detail {
    pub(super) transitions: Vec<Transition>,
    /// Every leaf before those transitions, if its [`LeafEntities`] cannot know them.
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
        // Any order will do that is not the query's.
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
