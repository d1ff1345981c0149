//! The names that most games use. It can be glob-imported beside Bevy's prelude and `hex_world`'s.

pub use hex_world::{AlwaysResident, SparseResident};

pub use crate::{
    Anchor, ChunkChanged, ChunkEvicted, ChunkLoaded, ChunkLoader, Coarsening, DetailSystems,
    DetailUpdate, FloatingOrigin, LeafEntities, MeshOrigin, PlaneLayout, PlaneLook, PlanePlugin,
    PlaneWorld, PlanetLeaf, PlanetLook, PlanetPlugin, PlanetViewpoint, PlanetWorld, Refining,
    SimulationClock, SimulationPlugin, SimulationSystems, SimulationUpdate, Tile, WorldError,
    WorldReset,
};
#[cfg(feature = "render")]
pub use crate::{HoveredCell, HoveredLeaf, WorldMaterial};
