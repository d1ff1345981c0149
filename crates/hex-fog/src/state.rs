//! All that a world keeps of its fog. It is the value of a blob, so checkpoints and forks share it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use hex_core::{ChunkKey, Schema};
use hex_store::WorldIdentity;

use crate::Eye;
use crate::chart::Chart;

/// A *sector* is a square of 16×16 chunks, whose maps are saved as one blob.
pub(crate) const SECTOR_BITS: u32 = 4;

/// The first chunk of the sector that has `key`.
pub(crate) fn sector_of(key: ChunkKey) -> ChunkKey {
    let floor = |axis: i32| axis >> SECTOR_BITS << SECTOR_BITS;
    ChunkKey::new(floor(key.q()), floor(key.r()))
}

/// Pairs of a player who gives sight and one who receives it.
pub(crate) type Shares = BTreeSet<(u16, u16)>;

/// The owner of an eye, and the players that the owner shares with.
pub(crate) fn audience(shares: &Shares, owner: u16) -> impl Iterator<Item = u16> {
    let given = shares.range((owner, 0)..=(owner, u16::MAX));
    std::iter::once(owner).chain(given.map(|&(_, to)| to))
}

/// The fog as of its last update.
#[derive(Clone)]
pub(crate) struct State<S: Schema> {
    /// The world's shape and schema, and never its generator.
    pub(crate) identity: Arc<WorldIdentity>,
    /// In order of id.
    pub(crate) eyes: Arc<Vec<(u64, Eye)>>,
    pub(crate) shares: Arc<Shares>,
    pub(crate) charts: BTreeMap<u16, Chart<S>>,
    /// The sectors in which any player knows a cell.
    pub(crate) sectors: Arc<BTreeSet<ChunkKey>>,
}

impl<S: Schema> State<S> {
    /// The fog of a world that nobody has looked at.
    pub(crate) fn new(identity: &Arc<WorldIdentity>) -> Self {
        Self {
            identity: identity.clone(),
            eyes: Arc::default(),
            shares: Arc::default(),
            charts: BTreeMap::new(),
            sectors: Arc::default(),
        }
    }

    pub(crate) fn eye(&self, id: u64) -> Option<Eye> {
        self.eyes.binary_search_by_key(&id, |&(id, _)| id).ok().map(|index| self.eyes[index].1)
    }

    /// Sets or removes eyes. `edits` are in order of id, and name none twice.
    pub(crate) fn edit_eyes(&mut self, edits: &[(u64, Option<Eye>)]) {
        let (mut eyes, mut rest) = (Vec::with_capacity(self.eyes.len()), &self.eyes[..]);
        for &(id, eye) in edits {
            let (before, after) = rest.split_at(rest.partition_point(|&(other, _)| other < id));
            eyes.extend_from_slice(before);
            eyes.extend(eye.map(|eye| (id, eye)));
            rest = &after[usize::from(after.first().is_some_and(|&(other, _)| other == id))..];
        }
        eyes.extend_from_slice(rest);
        self.eyes = Arc::new(eyes);
    }
}
