//! An entity for each leaf, for the games that ask for it.

use std::collections::{BTreeMap, BTreeSet};

use bevy_ecs::lifecycle::Discard;
use bevy_ecs::prelude::*;
use hex_world::globe::{CellIndex, Transition};

use super::detail::Detail;
use crate::{Coarsening, Refining};

/// Put it beside a [`PlanetWorld`](crate::PlanetWorld) to have an entity with a [`PlanetLeaf`] for
/// each leaf, on which a game can keep components of its own.
///
/// During [`DetailSystems::React`](crate::DetailSystems::React) the old leaves' entities are still
/// there, marked [`Refining`] or [`Coarsening`], so that their components can be passed on.
///
/// # Examples
///
/// ```
/// # use bevy_app::{App, TaskPoolPlugin};
/// # use hex_bevy::{LeafEntities, PlanetLeaf, PlanetPlugin, PlanetWorld, SimulationClock};
/// # use hex_world::prelude::{Cell, Planet, PlanetConfig};
/// # let mut app = App::new();
/// # app.add_plugins((TaskPoolPlugin::default(), bevy_time::TimePlugin));
/// # app.add_plugins(PlanetPlugin::<Cell>::default());
/// # app.world_mut().resource_mut::<SimulationClock>().pause();
/// # let planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
/// app.world_mut().spawn((PlanetWorld::new(planet), LeafEntities::default()));
/// app.update();
/// assert_eq!(app.world_mut().query::<&PlanetLeaf>().iter(app.world()).count(), 122);
/// # Ok::<(), hex_world::BoxError>(())
/// ```
#[derive(Component, Debug, Default)]
pub struct LeafEntities {
    entities: BTreeMap<CellIndex, Entity>,
    retiring: Vec<CellIndex>,
}

/// Marks the entity of a leaf. Its state stays in the planet.
///
/// # Examples
///
/// ```
/// # use bevy_app::{App, TaskPoolPlugin};
/// # use hex_bevy::{LeafEntities, PlanetLeaf, PlanetPlugin, PlanetWorld, SimulationClock};
/// # use hex_world::prelude::{Cell, CellIndex, Planet, PlanetConfig};
/// # let mut app = App::new();
/// # app.add_plugins((TaskPoolPlugin::default(), bevy_time::TimePlugin));
/// # app.add_plugins(PlanetPlugin::<Cell>::default());
/// # app.world_mut().resource_mut::<SimulationClock>().pause();
/// # let planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
/// # let paris = CellIndex::try_from(0x8019fffffffffff)?;
/// let globe = app.world_mut().spawn((PlanetWorld::new(planet), LeafEntities::default())).id();
/// app.update();
/// let mut leaves = app.world_mut().query::<&PlanetLeaf>();
/// assert!(leaves.iter(app.world()).any(|leaf| leaf.planet == globe && leaf.cell == paris));
/// # Ok::<(), hex_world::BoxError>(())
/// ```
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
pub struct PlanetLeaf {
    /// The entity of the planet.
    pub planet: Entity,
    /// The leaf.
    pub cell: CellIndex,
}

impl LeafEntities {
    /// The entity of a leaf, or of a cell that has just ceased to be one.
    ///
    /// # Examples
    ///
    /// ```
    /// # use bevy_app::{App, TaskPoolPlugin};
    /// # use hex_bevy::{LeafEntities, PlanetLeaf, PlanetPlugin, PlanetWorld, SimulationClock};
    /// # use hex_world::prelude::{Cell, CellIndex, Planet, PlanetConfig};
    /// # let mut app = App::new();
    /// # app.add_plugins((TaskPoolPlugin::default(), bevy_time::TimePlugin));
    /// # app.add_plugins(PlanetPlugin::<Cell>::default());
    /// # app.world_mut().resource_mut::<SimulationClock>().pause();
    /// # let planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
    /// # let paris = CellIndex::try_from(0x8019fffffffffff)?;
    /// let globe = app.world_mut().spawn((PlanetWorld::new(planet), LeafEntities::default())).id();
    /// app.update();
    /// let entity = app.world().get::<LeafEntities>(globe).unwrap().get(paris).unwrap();
    /// assert_eq!(app.world().get::<PlanetLeaf>(entity).unwrap().cell, paris);
    /// # Ok::<(), hex_world::BoxError>(())
    /// ```
    pub fn get(&self, cell: CellIndex) -> Option<Entity> {
        self.entities.get(&cell).copied()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.entities.is_empty()
    }

    /// Gives a leaf an entity, unless it has one. The entity is no child of the planet's, because
    /// Bevy searches a parent's whole list to remove one child.
    fn spawn(&mut self, planet: Entity, cell: CellIndex, commands: &mut Commands) {
        self.entities
            .entry(cell)
            .or_insert_with(|| commands.spawn(PlanetLeaf { planet, cell }).id());
    }

    fn retire(&mut self, cell: CellIndex, mark: impl Component, commands: &mut Commands) {
        if let Some(entity) = self.get(cell) {
            commands.entity(entity).try_insert(mark);
            self.retiring.push(cell);
        }
    }

    /// Makes the entities those of `leaves`, keeping the ones that are right.
    fn catch_up(&mut self, planet: Entity, leaves: &[CellIndex], commands: &mut Commands) {
        let wanted: BTreeSet<_> = leaves.iter().collect();
        for (_, entity) in self.entities.extract_if(.., |cell, _| !wanted.contains(cell)) {
            commands.entity(entity).try_despawn();
        }
        leaves.iter().for_each(|&cell| self.spawn(planet, cell, commands));
    }
}

/// Spawns the entities of new leaves, and marks those of old ones. It empties each planet's
/// [`Detail`], whether or not the planet has entities.
pub(super) fn spawn_leaves(
    mut planets: Query<(Entity, &mut Detail, Option<&mut LeafEntities>)>,
    mut commands: Commands,
) {
    let commands = &mut commands;
    for (planet, mut detail, leaves) in planets.iter_mut().sort::<Entity>() {
        let (census, transitions) = (detail.census.take(), detail.transitions.drain(..));
        let Some(mut leaves) = leaves else { continue };
        if let Some(census) = census {
            leaves.catch_up(planet, &census, commands);
        }
        for transition in transitions {
            let children = transition.children();
            match transition {
                Transition::Refining(parent) => {
                    leaves.retire(parent, Refining { planet, parent }, commands);
                    children.for_each(|child| leaves.spawn(planet, child, commands));
                }
                Transition::Coarsening(parent) => {
                    let mark = Coarsening { planet, parent };
                    children.for_each(|child| leaves.retire(child, mark, commands));
                    leaves.spawn(planet, parent, commands);
                }
            }
        }
    }
}

pub(super) fn retire_leaves(
    mut planets: Query<(Entity, &mut LeafEntities)>,
    mut commands: Commands,
) {
    for (_, leaves) in planets.iter_mut().sort::<Entity>() {
        let LeafEntities { entities, retiring } = leaves.into_inner();
        for entity in retiring.drain(..).filter_map(|cell| entities.remove(&cell)) {
            commands.entity(entity).try_despawn();
        }
    }
}

pub(super) fn remove_leaves(
    discard: On<Discard<LeafEntities>>,
    planets: Query<&LeafEntities>,
    mut commands: Commands,
) {
    for &entity in planets.get(discard.entity).iter().flat_map(|leaves| leaves.entities.values()) {
        commands.entity(entity).try_despawn();
    }
}
