//! What each eye saw at the last update, kept so that eyes which stand still cost nothing.

use ahash::AHashMap;
use hex_core::{Bitboard, ChunkKey, Shape};
use hex_path::FieldOfView;
use hex_store::engine::prefetch;

use crate::state::Shares;

/// A chunk that an eye of this player reaches.
pub(crate) type Reached = (ChunkKey, u16);

#[derive(Clone, Default)]
struct View {
    player: u16,
    /// Every chunk that the eye reaches, in order, with the cells that it sees there.
    chunks: Vec<(ChunkKey, Bitboard)>,
}

/// The views by eye, and the eyes by chunk.
#[derive(Clone, Default)]
pub(crate) struct Views {
    by_eye: AHashMap<u64, View>,
    /// The id and the player of each eye that reaches a chunk.
    watchers: AHashMap<ChunkKey, Vec<(u64, u16)>>,
    spare: View,
}

impl Views {
    pub(crate) fn watchers(&self, key: ChunkKey) -> &[(u64, u16)] {
        self.watchers.get(&key).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn reached(&self, id: u64) -> impl Iterator<Item = Reached> {
        self.by_eye.get(&id).into_iter().flat_map(View::reached)
    }

    /// Starts to fetch an eye's view into the cache, if it is a small one.
    pub(crate) fn prefetch(&self, id: u64) {
        self.by_eye.get(&id).iter().flat_map(|view| view.chunks.iter().take(4)).for_each(prefetch);
    }

    /// The cells of a chunk that a player's own eyes see, or those of players who share with it.
    pub(crate) fn visible(&self, key: ChunkKey, player: u16, shares: &Shares) -> Bitboard {
        let mut visible = Bitboard::EMPTY;
        for (id, owner) in self.watchers(key) {
            if *owner == player || shares.contains(&(*owner, player)) {
                let chunks = &self.by_eye[id].chunks;
                visible = visible | chunks[chunks.partition_point(|(other, _)| *other < key)].1;
            }
        }
        visible
    }

    /// Replaces an eye's view, or with `None` removes it. Adds to `touched` the chunks in which the
    /// eye's sight may have changed.
    pub(crate) fn set<H: Shape>(
        &mut self,
        id: u64,
        seen: Option<(u16, &FieldOfView<H>)>,
        touched: &mut Vec<Reached>,
    ) {
        let (old, new) = (self.by_eye.entry(id).or_default(), &mut self.spare);
        new.chunks.clear();
        if let Some((player, view)) = seen {
            new.player = player;
            view.by_chunk(&mut new.chunks);
        }
        if old.reached().eq(new.reached()) {
            let changed = old.chunks.iter().zip(&new.chunks).filter(|(old, new)| old != new);
            touched.extend(changed.map(|(_, &(key, _))| (key, new.player)));
        } else {
            for (key, _) in old.reached() {
                let eyes = self.watchers.get_mut(&key).expect("a view watches all its chunks");
                eyes.retain(|&(other, _)| other != id);
                if eyes.is_empty() {
                    self.watchers.remove(&key);
                }
            }
            new.reached()
                .for_each(|(key, player)| self.watchers.entry(key).or_default().push((id, player)));
            touched.extend(old.reached().chain(new.reached()));
        }
        std::mem::swap(old, new);
        if seen.is_none() {
            self.by_eye.remove(&id);
        }
    }
}

impl View {
    fn reached(&self) -> impl Iterator<Item = Reached> {
        self.chunks.iter().map(|&(key, _)| (key, self.player))
    }
}
