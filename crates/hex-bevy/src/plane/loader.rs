//! Loading the chunks around entities, on Bevy's task pool.

use std::sync::{Arc, Mutex, PoisonError, TryLockError};
use std::time::Duration;

use bevy_ecs::prelude::*;
use bevy_tasks::AsyncComputeTaskPool;
use bevy_time::{Real, Time};
use bevy_transform::components::Transform;
use bevy_transform::helper::TransformHelper;
use hex_world::{Axial, ChunkKey, Focus, LoadJob, LoadedChunk, Residency, Schema, Shape};

use crate::{Activity, Anchor, PlaneLayout, PlaneWorld};

/// The most loads that one world has under way, which bounds the work of a frame.
const MAX_LOADS: usize = 64;

/// How long a chunk that failed to load is left alone.
const RETRY_AFTER: Duration = Duration::from_secs(1);

/// Keeps the chunks around its entity in memory, and has them meshed if the world has a
/// [`PlaneLook`](crate::PlaneLook). Put it on a camera, a player or an army.
///
/// # Examples
///
/// ```
/// # use bevy_app::{App, TaskPoolPlugin};
/// # use bevy_transform::prelude::Transform;
/// # use hex_bevy::{ChunkLoader, PlanePlugin, PlaneWorld};
/// # use hex_world::SparseResident;
/// # use hex_world::prelude::{ResidencyConfig, SparseResidentWorld, Terrain};
/// # let mut app = App::new();
/// # app.add_plugins((TaskPoolPlugin::default(), bevy_time::TimePlugin));
/// # app.add_plugins(PlanePlugin::<SparseResident>::default());
/// # let config = ResidencyConfig::with_budget(1 << 20).generator(Terrain::new(7));
/// let world: PlaneWorld = PlaneWorld::new(SparseResidentWorld::new(config)?);
/// let map = app.world_mut().spawn(world).id();
/// app.world_mut().spawn((ChunkLoader::new(10), Transform::default()));
///
/// let read = |app: &App| app.world().get::<PlaneWorld>(map).unwrap().get_cell((10, 0));
/// assert!(read(&app).is_err());
/// while read(&app).is_err() {
///     app.update();
/// }
/// # Ok::<(), hex_world::BoxError>(())
/// ```
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[require(Transform)]
#[non_exhaustive]
pub struct ChunkLoader {
    /// How far it reaches, in cells, up to [`Focus::MAX_RADIUS`].
    pub radius: u32,
    /// The cell at its centre, or `None` for the one under the entity.
    pub cell: Option<Axial>,
    /// The world that it loads, or `None` for all.
    pub world: Option<Entity>,
}

impl ChunkLoader {
    /// Loads every world within `radius` cells of the entity.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_bevy::ChunkLoader;
    /// let follows_its_entity = ChunkLoader::new(100);
    /// assert_eq!((follows_its_entity.radius, follows_its_entity.cell), (100, None));
    /// ```
    pub const fn new(radius: u32) -> Self {
        Self { radius, cell: None, world: None }
    }

    /// Loads around a cell, wherever the entity is.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_bevy::ChunkLoader;
    /// # use hex_world::prelude::Axial;
    /// let holds_the_capital = ChunkLoader::new(20).at((40, -7));
    /// assert_eq!(holds_the_capital.cell, Some(Axial::new(40, -7)));
    /// ```
    #[must_use]
    pub fn at(self, cell: impl Into<Axial>) -> Self {
        Self { cell: Some(cell.into()), ..self }
    }

    /// Loads only the world on this entity.
    ///
    /// # Examples
    ///
    /// ```
    /// # use bevy_app::{App, TaskPoolPlugin};
    /// # use hex_bevy::{ChunkLoader, PlanePlugin, PlaneWorld};
    /// # use hex_world::AlwaysResident;
    /// # use hex_world::prelude::world_empty;
    /// # let mut app = App::new();
    /// # app.add_plugins((TaskPoolPlugin::default(), bevy_time::TimePlugin));
    /// # app.add_plugins(PlanePlugin::<AlwaysResident>::default());
    /// let dungeon = app.world_mut().spawn(PlaneWorld::new(world_empty())).id();
    /// let underground = ChunkLoader::new(20).in_world(dungeon);
    /// assert_eq!(underground.world, Some(dungeon));
    /// ```
    #[must_use]
    pub const fn in_world(self, world: Entity) -> Self {
        Self { world: Some(world), ..self }
    }
}

pub(super) fn stream<R: Residency, S: Schema>(
    mut worlds: Query<(Entity, &mut PlaneWorld<R, S>, &PlaneLayout, &Anchor)>,
    loaders: Query<(Entity, &ChunkLoader)>,
    transforms: TransformHelper,
    time: Res<Time<Real>>,
) {
    let mut loaders: Vec<_> = loaders.iter().collect();
    loaders.sort_unstable_by_key(|(_, loader)| loader.world);
    let loaders_of = |world: Option<Entity>| {
        let first = loaders.partition_point(|(_, loader)| loader.world < world);
        loaders[first..].iter().take_while(move |(_, loader)| loader.world == world)
    };
    for (entity, mut world, layout, anchor) in &mut worlds {
        let placed = |entity| transforms.compute_global_transform(entity).ok();
        let under =
            |loader| layout.cell_at(anchor.point(&placed(entity)?, placed(loader)?.translation()));
        let mut foci: Vec<_> = (loaders_of(None).chain(loaders_of(Some(entity))))
            .filter_map(|&(at, loader)| {
                let centre = loader.cell.or_else(|| under(at))?;
                Some(Focus::new(centre, loader.radius))
            })
            .collect();
        foci.sort_unstable();
        foci.dedup();

        let world = world.bypass_change_detection();
        // With no loader, the foci are left to the game.
        if !foci.is_empty() || !world.foci.is_empty() {
            world.hosted.world.set_foci(foci.iter().copied());
        }
        world.foci = foci;
        if R::EVICTS {
            world.finish_loads(time.elapsed());
            world.start_loads(time.elapsed());
        }
    }
}

/// The loads that a world has under way.
pub(super) struct Loads<H, S: Schema> {
    running: Vec<Load<H, S>>,
    /// The chunks that failed lately, and when to try each again.
    failed: Vec<(ChunkKey, Duration)>,
    /// The jobs of the chunks in `failed`. The world plans no second job for a chunk while one
    /// exists, so holding them keeps those chunks from crowding out others.
    held: Vec<LoadJob<H, S>>,
}

impl<H, S: Schema> Default for Loads<H, S> {
    fn default() -> Self {
        Self { running: Vec::new(), failed: Vec::new(), held: Vec::new() }
    }
}

impl<R: Residency, S: Schema> PlaneWorld<R, S> {
    fn finish_loads(&mut self, now: Duration) {
        self.loads.running.retain(|load| {
            let Some(loaded) = load.take_result() else { return true };
            if let Err(error) = self.hosted.world.finish_load(loaded) {
                self.hosted.failures.push((Activity::Loading, Box::new(error.into())));
                self.loads.failed.push((load.key, now + RETRY_AFTER));
            }
            false
        });
    }

    fn start_loads(&mut self, now: Duration) {
        let Loads { running, failed, held } = &mut self.loads;
        failed.retain(|&(_, retry_at)| now < retry_at);
        let rests = |job: &LoadJob<_, _>| failed.iter().any(|&(key, _)| key == job.key());
        held.retain(rests);
        for job in self.hosted.world.plan_loads(MAX_LOADS - running.len()) {
            if rests(&job) { held.push(job) } else { running.push(Load::start(job)) }
        }
    }
}

/// A job on the task pool. Dropping it takes the job back, or waits for it if it has begun, so
/// that a despawned world's database is closed at once. Dropping a `Task` would not do that.
struct Load<H, S: Schema> {
    key: ChunkKey,
    progress: Arc<Mutex<Progress<H, S>>>,
}

struct Progress<H, S: Schema> {
    job: Option<LoadJob<H, S>>,
    result: Option<LoadedChunk<S>>,
}

impl<H: Shape, S: Schema> Load<H, S> {
    fn start(job: LoadJob<H, S>) -> Self {
        let key = job.key();
        let progress = Arc::new(Mutex::new(Progress { job: Some(job), result: None }));
        let shared = progress.clone();
        let task = async move {
            if let Ok(mut progress) = shared.lock() {
                progress.result = progress.job.take().map(LoadJob::run);
            }
        };
        AsyncComputeTaskPool::get().spawn(task).detach();
        Self { key, progress }
    }

    fn take_result(&self) -> Option<LoadedChunk<S>> {
        match self.progress.try_lock() {
            Ok(mut progress) => progress.result.take(),
            Err(TryLockError::WouldBlock) => None,
            Err(TryLockError::Poisoned(_)) => panic!("loading chunk {} panicked", self.key),
        }
    }
}

impl<H, S: Schema> Drop for Load<H, S> {
    fn drop(&mut self) {
        self.progress.lock().unwrap_or_else(PoisonError::into_inner).job = None;
    }
}
