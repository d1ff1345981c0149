//! An app whose frames take as long as a test says, and worlds to put in it.

use std::time::{Duration, Instant};

use bevy_app::{App, Last, Plugins, TaskPoolPlugin};
use bevy_ecs::component::Mutable;
use bevy_ecs::prelude::*;
use bevy_time::{TimePlugin, TimeUpdateStrategy};
use hex_bevy::prelude::*;
use hex_world::prelude::*;

pub(crate) type Resident = PlaneWorld<AlwaysResident>;

pub(crate) const RED: Cell = Cell { color: 3, height: 0, age: 0 };

/// Time stands still in it, except during [`Game::frame`].
pub(crate) fn game<M>(plugins: impl Plugins<M>) -> App {
    let mut app = App::new();
    app.add_plugins((TaskPoolPlugin::default(), TimePlugin)).add_plugins(plugins);
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::ZERO));
    // Bevy's first frame takes no time, whatever the strategy.
    app.update();
    app
}

pub(crate) fn plane_game() -> App {
    game((PlanePlugin::<SparseResident>::default(), PlanePlugin::<AlwaysResident>::default()))
}

pub(crate) fn planet_game() -> App {
    game(PlanetPlugin::<Cell>::default())
}

#[derive(Resource)]
struct Recorded<M>(Vec<M>);

pub(crate) trait Game {
    fn app(&mut self) -> &mut App;

    fn frame(&mut self, length: Duration) {
        self.app().insert_resource(TimeUpdateStrategy::ManualDuration(length)).update();
        self.app().insert_resource(TimeUpdateStrategy::ManualDuration(Duration::ZERO));
    }

    /// Runs frames of a quarter of a second, the longest that Bevy lets virtual time take.
    fn pass_seconds(&mut self, seconds: u32) {
        (0..4 * seconds).for_each(|_| self.frame(Duration::from_millis(250)));
    }

    /// Runs at least one frame, and more until the task pool has brought about `done`.
    #[track_caller]
    fn until(&mut self, mut done: impl FnMut(&mut App) -> bool) {
        let start = Instant::now();
        self.app().update();
        while !done(self.app()) {
            assert!(start.elapsed() < Duration::from_secs(300), "it never happened");
            std::thread::yield_now();
            self.app().update();
        }
    }

    fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        self.app().world_mut().spawn(bundle).id()
    }

    fn put(&mut self, entity: Entity, bundle: impl Bundle) {
        self.app().world_mut().entity_mut(entity).insert(bundle);
    }

    #[track_caller]
    fn part<C: Component<Mutability = Mutable>>(&mut self, entity: Entity) -> Mut<'_, C> {
        self.app().world_mut().get_mut(entity).unwrap()
    }

    fn all<C: Component + Clone>(&mut self) -> Vec<(Entity, C)> {
        let world = self.app().world_mut();
        world.query::<(Entity, &C)>().iter(world).map(|(at, part)| (at, part.clone())).collect()
    }

    fn clock(&mut self) -> Mut<'_, SimulationClock> {
        self.app().world_mut().resource_mut()
    }

    /// Starts keeping the messages of one kind.
    fn record<M: Message>(&mut self) {
        let keep = |mut messages: ResMut<Messages<M>>, mut kept: ResMut<Recorded<M>>| {
            kept.0.extend(messages.drain());
        };
        self.app().insert_resource(Recorded::<M>(Vec::new())).add_systems(Last, keep);
    }

    /// The messages since the last call.
    fn take<M: Message>(&mut self) -> Vec<M> {
        let world = self.app().world_mut();
        let mut messages = std::mem::take(&mut world.resource_mut::<Recorded<M>>().0);
        messages.extend(world.resource_mut::<Messages<M>>().drain());
        messages
    }

    /// Runs frames until a sparse world has all that its loaders want.
    fn load(&mut self, world: Entity) {
        self.until(|app| app.part::<PlaneWorld>(world).stream_status().pending == 0);
    }
}

impl Game for App {
    fn app(&mut self) -> &mut App {
        self
    }
}

pub(crate) fn pages(count: usize) -> ResidencyConfig {
    ResidencyConfig::with_budget(count * Cell::PAGE_BYTE_SIZE)
}

pub(crate) fn sparse(config: ResidencyConfig) -> PlaneWorld {
    PlaneWorld::new(SparseResidentWorld::new(config).unwrap())
}

pub(crate) fn endless(page_count: usize) -> PlaneWorld {
    sparse(pages(page_count).generator(Terrain::new(7)))
}

/// The chunks with a cell within `radius` of `centre`, ascending, found cell by cell.
pub(crate) fn chunks_around(centre: impl Into<Axial>, radius: u32) -> Vec<ChunkKey> {
    let mut keys: Vec<_> = centre.into().range(radius).map(|at| at.chunk_key()).collect();
    keys.sort_unstable();
    keys.dedup();
    keys
}

/// A planet that refines little, and takes several updates to do it.
pub(crate) fn small_planet<S: Subdivide>() -> Planet<S> {
    let lod = LodSettings { refine_distance: 6.0, max_transitions: 16, ..LodSettings::default() };
    Planet::new(PlanetConfig::with_seed(7).lod(lod)).unwrap()
}

pub(crate) fn above(lat: f64, lng: f64, altitude_m: f64) -> PlanetViewpoint {
    PlanetViewpoint::at(Viewpoint::new(lat, lng, altitude_m).unwrap())
}
