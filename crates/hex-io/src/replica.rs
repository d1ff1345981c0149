//! Snapshots and deltas, which keep copies of a world equal to it.

mod base;
mod blocks;
mod error;
mod header;
mod lz4;
mod patch;
mod publisher;
mod receiver;
mod record;
mod rows;
mod snapshot;

pub use error::ReplicaError;
pub use header::MessageInfo;
pub use publisher::Publisher;
pub use receiver::Replica;
pub use rows::{load_rows, save_rows};
pub use snapshot::{world_from_bytes, world_to_bytes, write_world_bytes};

/// The parts of a message, from which `hex-fog` and `hex-path` build their own. They are not for users.
#[doc(hidden)]
pub mod wire {
    pub use super::blocks::{BlockReader, BlockWriter};
    pub use super::header::Purpose;
    pub use super::patch::{Entry, Patch, read_slots, write_slots};
    pub use super::record::{decode, encode};
    pub use super::snapshot::{WRONG_COUNT, checked_key};
}
