//! Why a snapshot or a delta is refused.

use std::io;

use hex_store::StoreError;

use super::blocks::VERSION;

/// Why a snapshot, a delta or the bytes of a saved world could not be made or applied.
///
/// The replica and its world are unchanged.
///
/// # Examples
///
/// ```
/// use hex_io::{Replica, ReplicaError};
///
/// let outcome = Replica::join(&mut hex_store::world_empty(), b"hello, world");
/// assert!(matches!(outcome, Err(ReplicaError::NotAMessage)));
/// ```
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ReplicaError {
    /// The bytes do not start as a saved world, a snapshot or a delta does.
    #[error("the bytes are not a saved world, a snapshot or a delta")]
    NotAMessage,
    /// A later release wrote the message.
    #[error("the message has format version {version}; this release reads up to {VERSION}")]
    NewerFormat {
        /// The version of the message.
        version: u8,
    },
    /// The message is not as it was written.
    #[error("the message is damaged: {0}")]
    Damaged(&'static str),
    /// A delta or a saved world was given where a snapshot is needed.
    #[error("a replica joins with a snapshot, but this is a delta or a saved world")]
    NotASnapshot,
    /// A replica's message was given where a saved world is needed.
    #[error("this is a message for a replica, not a saved world")]
    NotASave,
    /// The bytes are sound, but hold something else than this, which was asked for.
    #[error("the bytes hold something other than {0}")]
    OtherKind(&'static str),
    /// A snapshot was given where a delta is needed.
    #[error("this is a snapshot, not a delta; join with it")]
    NotADelta,
    /// The delta is not from the publisher that the replica joined.
    #[error("the delta comes from another publisher")]
    Foreign,
    /// A delta was skipped or repeated.
    #[error("delta {got} is out of sequence; the replica needs delta {expected}")]
    OutOfSequence {
        /// The number of the delta that comes next.
        expected: u64,
        /// The number of this one.
        got: u64,
    },
    /// A snapshot to rejoin with is older than what the replica has.
    #[error("the snapshot is stale: it ends at delta {got}, and the replica has delta {has}")]
    Stale {
        /// The number of the replica's last delta.
        has: u64,
        /// The number of the snapshot's.
        got: u64,
    },
    /// A player's message was given where a whole world's is needed.
    #[error("this message holds what one player knows through fog; a FogReplica takes it")]
    ForAPlayer,
    /// A whole world's message was given where a player's is needed.
    #[error("this is not a player's message from a FogPublisher")]
    NotForAPlayer,
    /// The message is for another player than the replica is.
    #[error("the message is for player {got}, but this replica is for player {expected}")]
    OtherPlayer {
        /// The replica's player.
        expected: u16,
        /// The message's.
        got: u16,
    },
    /// The replica's world is not what the last message left. It must join again.
    #[error("the replica's world was changed by something other than deltas; join again")]
    Diverged,
    /// A world failed, or has another shape, schema or generator than the snapshot.
    #[error(transparent)]
    Store(#[from] StoreError),
    /// The reader or the writer failed.
    #[error(transparent)]
    Io(#[from] io::Error),
}

impl From<ReplicaError> for io::Error {
    fn from(error: ReplicaError) -> Self {
        match error {
            ReplicaError::Io(error) => error,
            ReplicaError::Store(error) => error.into(),
            error => Self::new(io::ErrorKind::InvalidData, error),
        }
    }
}

/// Widens a world's own error.
pub(super) fn store(error: impl Into<StoreError>) -> ReplicaError {
    ReplicaError::Store(error.into())
}
