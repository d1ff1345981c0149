//! Saving and hashing. `docs/formats/planet.md` has the format.

use hex_core::Schema;
use hex_store::{BackingStore, StoreError};
use hex_terrain::PlanetTerrain;
use xxhash_rust::xxh3::xxh3_64;

use crate::archive::encode;
use crate::snapshot::Head;
use crate::{Planet, PlanetError};

impl<S: Schema> Planet<S> {
    /// Makes the leaves, their states, the kept detail and the tick permanent in the planet's
    /// store, all or nothing. A planet that is dropped goes back to its last commit.
    ///
    /// # Errors
    ///
    /// If the planet has no durable store, or the store fails.
    #[doc(alias = "save")]
    pub fn commit(&mut self) -> Result<(), PlanetError> {
        self.prepare_commit()?;
        Ok(self.archive.world.commit()?)
    }

    /// Starts a commit of the planet exactly as it is now, for another thread to run while play goes
    /// on. The leaves are encoded here; compressing, writing and flushing are left to the job.
    ///
    /// # Errors
    ///
    /// If the planet has no durable store, or its spill file fails.
    pub fn begin_commit(&mut self) -> Result<hex_store::CommitJob, PlanetError> {
        self.prepare_commit()?;
        Ok(self.archive.world.begin_commit()?)
    }

    fn prepare_commit(&mut self) -> Result<(), StoreError> {
        if self.is_durable() { self.write_snapshot() } else { Err(StoreError::NotDurable) }
    }

    /// Commits, then lets go of the store.
    ///
    /// # Errors
    ///
    /// As [`commit`](Self::commit). The planet is gone then too, so to be able to try again, commit
    /// first.
    pub fn close(mut self) -> Result<(), PlanetError> {
        self.commit()
    }

    /// Whether the planet has a store that outlives it, so that it can [`commit`](Self::commit).
    pub fn is_durable(&self) -> bool {
        self.archive.world.is_durable()
    }

    /// Commits a whole copy of the planet to another durable store, in place of any planet that it
    /// held. The planet's own store is not committed, and stays its store.
    ///
    /// # Errors
    ///
    /// If either store fails, or `store` holds a world that is no planet. It then keeps its last
    /// commit.
    #[doc(alias = "save_as")]
    pub fn save_to(&mut self, store: &dyn BackingStore) -> Result<(), PlanetError> {
        self.write_snapshot()?;
        Ok(self.archive.world.save_to(store)?)
    }

    /// A hash of the tick, the leaves, their states and the kept detail. It reads no store, and is
    /// the same on every platform, under any budget and in every release.
    pub fn content_hash(&self) -> u64 {
        let mut bytes = Vec::new();
        self.write_content(&mut bytes);
        xxh3_64(&bytes)
    }

    fn write_snapshot(&mut self) -> Result<(), StoreError> {
        let head = Head::of::<S>(self.terrain(), self.radius_m(), self.lod);
        let mut bytes = head.to_bytes();
        self.write_content(&mut bytes);
        // With its ground, a planet can be drawn by a program that does not have its terrain.
        let has_grounds = PlanetTerrain::from_identity(&head.terrain).is_none();
        bytes.push(has_grounds.into());
        for id in self.tree.by_resolution().take_while(|_| has_grounds) {
            let ground = self.tree.node(id).ground;
            bytes.extend(ground.height_mm.to_le_bytes());
            bytes.push(ground.biome.color());
        }
        bytes.extend(xxh3_64(&bytes).to_le_bytes());
        self.archive.world.set_tick(self.tick);
        self.archive.write_snapshot(bytes)
    }

    /// Cells go by resolution, so that each can be refined as it is read.
    fn write_content(&self, bytes: &mut Vec<u8>) {
        let kept = self.archive.totals;
        bytes.extend([self.tick, kept.count, kept.hash].map(u64::to_le_bytes).concat());
        for id in self.tree.by_resolution() {
            let is_leaf = self.tree.kind(id).is_leaf();
            bytes.push((!is_leaf).into());
            if is_leaf {
                encode(&self.states[id as usize], bytes);
            }
        }
    }
}
