//! The names that most programs use. It can be glob-imported beside Bevy's prelude and `hexx`,
//! which is why it leaves out [`Rectangle`](crate::Rectangle), [`Outline`](crate::Outline),
//! [`Visibility`](crate::fog::Visibility) and [`Error`](crate::Error).

pub use hex_core::{
    AgeField, Axial, Bounded, Cell, ChunkKey, ColorField, Direction, Edge, Edges, FieldSet,
    HeightField, InChunk, Page, Planes, Region, Schema, Shape, Unbounded, Vertex, cell_empty,
    chunk_idx_32, field_enum, field_flags, hex_idx_32, schema,
};

#[cfg(feature = "db")]
pub use hex_db::{Database, DbError, DbErrorKind};

pub use hex_fog::{Eye, Fog, FogError, FogPublisher, FogReplica, Knowledge};

#[cfg(feature = "globe")]
pub use hex_globe::{
    CellIndex, Family, Leaf, LodSettings, Planet, PlanetConfig, PlanetError, Site, Subdivide,
    Transition, Viewpoint,
};

pub use hex_io::{Publisher, Replica, ReplicaError, world_from_bytes, world_to_bytes};

pub use hex_io::{FileError, try_world_load, world_load, world_read, world_save, world_write};

pub use hex_path::{
    Components, Crowd, CrowdError, DistanceField, EntryCost, FieldOfView, FieldRequest, Heights,
    MissingChunkPolicy, Movement, PathError, PathRequest, PathScratch, PathStatus, Route,
    RouteIndex, Step, StepCost, TurnRange, TurnRoute, TurnRules, UnitId, Walkable, WorldAccess,
    astar_batch, astar_path, distance_field, fetch_distance_field, fetch_field_of_view,
    fetch_flow_field, fetch_line_of_sight, fetch_movement_range, fetch_path, field_of_view,
    field_of_view_over, flow_field, line_of_sight, line_of_sight_over, movement_range, turn_range,
    turn_route,
};

pub use hex_sim::{
    Context, LifeRule, Neighbour, Simulation, Steady, StepError, StepOptions, StepReport, Systems,
    fast_forward_decay, neighbour_count, step_chunks, step_life, step_simulation,
    step_simulation_with, tick_and_decay,
};

pub use hex_store::{
    AlwaysResidentWorld, Checkpoint, Focus, HexWorld, NotResident, Residency, ResidencyConfig,
    SparseResidentWorld, StoreError, world_empty,
};

pub use hex_terrain::{Biome, Terrain, TerrainSettings};
