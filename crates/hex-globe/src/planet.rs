//! The planet, its leaves and their states.

mod checkpoint;
mod detail;
mod editing;
mod export;
#[cfg(feature = "csv")]
mod import;
mod mesh;
#[cfg(feature = "db")]
mod migration;
mod opening;
pub mod path;
mod picking;
#[cfg(feature = "png")]
pub(crate) mod picture;
mod saved;
mod saving;
mod stepping;

use std::fmt;
use std::sync::{Arc, Mutex};

use h3o::CellIndex;
use hex_core::{Cell, Schema};
use hex_terrain::{Ground, SpherePoint, SphereTerrain};

pub use self::checkpoint::PlanetCheckpoint;
pub use self::detail::{Revision, Transition};
#[cfg(feature = "csv")]
pub use self::import::CsvImport;
pub use self::mesh::{MeshLeaf, PatchId, PatchMesh};
#[cfg(feature = "db")]
pub use self::migration::PlanetMigration;
pub use self::picking::RayHit;
pub use self::saved::SavedPlanet;
use crate::archive::Archive;
use crate::changes::{Change, Changes, Mark};
use crate::plan::Watch;
use crate::subdivide::Laws;
use crate::tree::{Kind, Measures, Node, NodeId, Tree, allocated};
use crate::vector::Vector;
use crate::{LodSettings, PlanetError, Viewpoint};

/// H3 cells of mixed resolution that cover the sphere exactly once, each with a state `S`.
///
/// Only the *leaves* hold state. [`update`](Self::update) refines them near viewpoints and coarsens
/// them elsewhere, and [`step`](Self::step) runs a rule on them. Positions are in metres from the
/// planet's centre: x towards latitude and longitude 0, y towards 90° east, z towards the north pole.
///
/// # Examples
///
/// ```
/// use hex_globe::{Planet, PlanetConfig, Viewpoint};
///
/// let mut planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
/// assert_eq!(planet.leaf_count(), 122);
/// planet.settle(&[Viewpoint::new(48.9, 2.3, 3_000_000.0)?])?;
/// assert_eq!(planet.leaf_at(48.9, 2.3)?.resolution(), 3);
/// # Ok::<(), hex_globe::PlanetError>(())
/// ```
#[doc(alias("globe", "sphere"))]
pub struct Planet<S: Schema = Cell> {
    /// Shared with clones until the leaves change.
    tree: Arc<Tree>,
    /// The state of each node of the tree. Only those of leaves mean anything.
    states: Vec<S>,
    /// What a step writes to, before it swaps the two.
    next_states: Vec<S>,
    /// The state's methods for refining and coarsening, or `None` if the planet is fixed.
    laws: Option<Laws<S>>,
    archive: Archive,
    lod: LodSettings,
    tick: u64,
    transitions: Vec<Transition>,
    transition_count: u64,
    /// Tells this planet's leaves from those of any other. See [`Revision`].
    lineage: u64,
    /// The viewpoints of the last update, if it found nothing to do.
    settled_for: Option<Vec<Viewpoint>>,
    watch: Watch,
    changes: Changes,
    stepper: stepping::Stepper,
    /// The leaves of the checkpoint that was last taken or restored, for the next to share.
    last_checkpoint: Mutex<Option<checkpoint::Base<S>>>,
}

/// Differs once any leaf or state may differ, so it tells whether a field or an area is stale.
type Version = (Revision, Mark);

/// A cell that has a state of its own.
///
/// # Examples
///
/// ```
/// # use hex_core::Cell;
/// # use hex_globe::{Planet, PlanetConfig};
/// # let planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
/// let leaf = planet.leaf_at(48.9, 2.3)?;
/// assert_eq!(
///     (leaf.cell.to_string().as_str(), leaf.state),
///     ("8019fffffffffff", Cell::default())
/// );
/// assert_eq!(leaf.weight, 7_u64.pow(15));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Leaf<S> {
    /// Its H3 index.
    pub cell: CellIndex,
    /// Its state.
    pub state: S,
    /// As [`Site::centre`](crate::Site::centre).
    pub centre: SpherePoint,
    /// As [`Site::ground`](crate::Site::ground).
    pub ground: Ground,
    /// As [`Site::weight`](crate::Site::weight).
    pub weight: u64,
    /// As [`Site::area_m2`](crate::Site::area_m2).
    pub area_m2: f64,
}

/// An area is never NaN.
impl<S: Eq> Eq for Leaf<S> {}

impl<S> Leaf<S> {
    /// Its resolution, from 0 to 15.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_globe::{Planet, PlanetConfig};
    /// # let board: Planet = Planet::fixed(PlanetConfig::with_seed(7).resolution(1))?;
    /// assert_eq!(board.leaf_at(48.9, 2.3)?.resolution(), 1);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn resolution(&self) -> u8 {
        self.cell.resolution().into()
    }
}

/// What a planet holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PlanetStats {
    /// The leaves of each resolution.
    pub leaves_by_resolution: [usize; 16],
    /// The memory for cells, their terrain and their adjacency.
    pub grid_byte_size: usize,
    /// The memory for the leaves' states, before and after a step.
    pub state_byte_size: usize,
    /// The cells whose children are kept, in memory or not, for when they refine again.
    pub kept_families: u64,
    /// The memory for those, which stays within the byte budget.
    pub kept_byte_size: usize,
}

impl<S: Schema> Planet<S> {
    /// The terrain.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_globe::{Planet, PlanetConfig};
    /// # let planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
    /// let leaf = planet.leaf_at(48.9, 2.3)?;
    /// assert_eq!(planet.terrain().ground(leaf.centre, leaf.resolution()), leaf.ground);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn terrain(&self) -> &dyn SphereTerrain {
        &*self.tree.terrain
    }

    /// The radius of the sea's surface, in metres.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_globe::{Planet, PlanetConfig};
    /// # let planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
    /// assert_eq!((planet.radius_m() / 1000.0).round(), 6371.0); // The Earth's, by default.
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn radius_m(&self) -> f64 {
        self.tree.radius_m
    }

    /// How many steps have been run.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_globe::{Planet, PlanetConfig};
    /// # use hex_sim::{EcoCell, Ecosystem};
    /// let mut planet: Planet<EcoCell> = Planet::new(PlanetConfig::with_seed(7))?;
    /// planet.step(&Ecosystem::default());
    /// assert_eq!(planet.tick(), 1);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn tick(&self) -> u64 {
        self.tick
    }

    /// How many leaves there are.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_globe::{Planet, PlanetConfig, Viewpoint};
    /// # let mut planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
    /// let orbit = [Viewpoint::new(48.9, 2.3, 30_000_000.0)?];
    /// assert_eq!(planet.leaf_count(), 122);
    /// planet.settle(&orbit)?;
    /// assert!(planet.leaf_count() > 122);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn leaf_count(&self) -> usize {
        self.tree.leaf_count
    }

    /// Every leaf, in the order of [`CellIndex`].
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_globe::{Planet, PlanetConfig};
    /// # let planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
    /// assert_eq!(planet.leaves().filter(|leaf| leaf.cell.is_pentagon()).count(), 12);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn leaves(&self) -> impl Iterator<Item = Leaf<S>> {
        self.tree.leaves().map(|id| self.leaf_of(id))
    }

    /// The leaf that is `cell`, if it is one.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_globe::{Planet, PlanetConfig, Viewpoint};
    /// # let mut planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
    /// # let paris = planet.leaf_at(48.9, 2.3)?.cell;
    /// let orbit = [Viewpoint::new(48.9, 2.3, 30_000_000.0)?];
    /// assert!(planet.leaf(paris).is_some());
    /// planet.settle(&orbit)?;
    /// assert!(planet.leaf(paris).is_none()); // It has given way to its children.
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn leaf(&self, cell: CellIndex) -> Option<Leaf<S>> {
        self.tree.find_leaf(cell).map(|id| self.leaf_of(id))
    }

    /// The leaf that is `cell` or an ancestor of it. If there is none, `cell` has been refined.
    pub fn leaf_holding(&self, cell: CellIndex) -> Option<Leaf<S>> {
        let id = self.tree.descend(cell);
        self.tree.kind(id).is_leaf().then(|| self.leaf_of(id))
    }

    /// The 5 to 12 leaves that touch a leaf, anticlockwise, as a rule sees them.
    ///
    /// # Errors
    ///
    /// If `cell` is not a leaf.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_globe::{Planet, PlanetConfig};
    /// # let planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
    /// # let paris = planet.leaf_at(48.9, 2.3)?.cell;
    /// let pentagon = planet.leaf_at(64.7, 10.5)?.cell;
    /// assert_eq!(
    ///     (planet.neighbours(paris)?.count(), planet.neighbours(pentagon)?.count()),
    ///     (6, 5)
    /// );
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[doc(alias = "neighbors")]
    pub fn neighbours(
        &self,
        cell: CellIndex,
    ) -> Result<impl Iterator<Item = Leaf<S>>, PlanetError> {
        Ok(self.tree.neighbours(self.leaf_id(cell)?).iter().map(|&id| self.leaf_of(id)))
    }

    /// Replaces the state of a leaf. [`set_cell`](Self::set_cell) takes any cell.
    ///
    /// # Errors
    ///
    /// If `cell` is not a leaf.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::Cell;
    /// # use hex_globe::{Planet, PlanetConfig};
    /// # let mut planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
    /// # let city = Cell { color: 3, height: 0, age: 0 };
    /// let paris = planet.leaf_at(48.9, 2.3)?.cell;
    /// planet.set_state(paris, city)?;
    /// assert_eq!(planet.leaf_at(48.9, 2.3)?.state, city);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn set_state(&mut self, cell: CellIndex, state: S) -> Result<(), PlanetError> {
        let id = self.leaf_id(cell)?;
        self.write(id, state);
        Ok(())
    }

    /// Replaces the state of every leaf, in the order of [`leaves`](Self::leaves).
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::Cell;
    /// # use hex_globe::{Planet, PlanetConfig};
    /// # let mut planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
    /// planet.fill(|leaf| Cell { color: leaf.ground.biome.color(), ..leaf.state });
    /// assert!(planet.leaves().all(|leaf| leaf.state.color == leaf.ground.biome.color()));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn fill(&mut self, mut state: impl FnMut(Leaf<S>) -> S) {
        self.changes.note_all();
        for id in self.tree.leaves() {
            self.states[id as usize] = state(self.leaf_of(id));
        }
    }

    /// The viewpoint of a camera at `position`. One under the surface counts as on it.
    ///
    /// # Errors
    ///
    /// If `position` is not finite, is the planet's very centre, or is further off than
    /// [`Viewpoint::MAX_ALTITUDE_M`].
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_globe::{Planet, PlanetConfig};
    /// # let planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
    /// let over_north_pole = planet.viewpoint_at([0.0, 0.0, 7_000_000.0])?;
    /// assert_eq!(over_north_pole.lat_lng().0.round(), 90.0);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn viewpoint_at(&self, position: [f64; 3]) -> Result<Viewpoint, PlanetError> {
        Viewpoint::at(Vector(position), &self.tree)
    }

    /// Where a viewpoint is. Its altitude is above the finest terrain, whatever the leaves are.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_globe::{Planet, PlanetConfig, Viewpoint};
    /// # let planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
    /// let [x, y, z] = planet.position_of(Viewpoint::new(0.0, 90.0, 1000.0)?);
    /// assert!(y >= planet.radius_m() + 999.0 && x.abs() < 1.0 && z.abs() < 1.0);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn position_of(&self, viewpoint: Viewpoint) -> [f64; 3] {
        viewpoint.position(&self.tree).0
    }

    /// Counts of leaves and bytes.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_globe::{Planet, PlanetConfig};
    /// # let board: Planet = Planet::fixed(PlanetConfig::with_seed(7).resolution(1))?;
    /// assert_eq!(board.stats().leaves_by_resolution[..3], [0, 842, 0]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn stats(&self) -> PlanetStats {
        PlanetStats {
            leaves_by_resolution: self.tree.leaves_by_resolution,
            grid_byte_size: self.tree.byte_size() + self.watch.byte_size(),
            state_byte_size: allocated(&self.states) + allocated(&self.next_states),
            kept_families: self.archive.totals.count,
            kept_byte_size: self.archive.world.resident_byte_size(),
        }
    }

    /// Replaces the state of a leaf, and notes it if that is a change.
    #[inline]
    fn write(&mut self, id: NodeId, state: S) {
        if !std::mem::replace(&mut self.states[id as usize], state).is_same(&state) {
            self.changes.note(Change::of_node(id), &self.tree);
        }
    }

    fn version(&self) -> Version {
        (self.revision(), self.changes.end())
    }

    #[inline]
    fn leaf_id(&self, cell: CellIndex) -> Result<NodeId, PlanetError> {
        self.tree.find_leaf(cell).ok_or(PlanetError::NotALeaf(cell))
    }

    #[inline]
    fn leaf_of(&self, id: NodeId) -> Leaf<S> {
        self.by_node().get(id)
    }

    #[inline(always)]
    fn by_node(&self) -> Leaves<'_, S> {
        let (nodes, len) = (&self.tree.nodes[..], self.tree.nodes.len());
        let (kinds, measures) = (&self.tree.kinds[..len], &self.tree.measures[..len]);
        Leaves { nodes, kinds, measures, states: &self.states[..len] }
    }
}

/// The parts of the leaves, by node. They are equally long, so a loop checks each index once.
struct Leaves<'a, S> {
    nodes: &'a [Node],
    kinds: &'a [Kind],
    measures: &'a [Measures],
    states: &'a [S],
}

impl<S: Copy> Leaves<'_, S> {
    #[inline(always)]
    fn len(&self) -> usize {
        self.nodes.len()
    }

    #[inline(always)]
    fn get(&self, id: NodeId) -> Leaf<S> {
        let Node { cell, centre, ground, .. } = self.nodes[id as usize];
        let (state, weight) = (self.states[id as usize], self.kinds[id as usize].weight());
        let area_m2 = self.measures[id as usize].area_m2.into();
        Leaf { cell, state, centre, ground, weight, area_m2 }
    }
}

impl<S: Schema> fmt::Debug for Planet<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Planet")
            .field("terrain", &self.terrain())
            .field("tick", &self.tick)
            .field("leaf_count", &self.leaf_count())
            .field("lod", &self.lod)
            .finish_non_exhaustive()
    }
}
