//! Snapshots and deltas, which keep copies of a world equal to it.

mod base;
mod blocks;
mod error;
mod header;
mod patch;
mod publisher;
mod receiver;
mod snapshot;

pub use error::ReplicaError;
pub use header::MessageInfo;
pub use publisher::Publisher;
pub use receiver::Replica;
pub use snapshot::{world_from_bytes, world_to_bytes, write_world_bytes};
