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
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::Cell;
    /// # use hex_db::Database;
    /// # use hex_globe::{Planet, PlanetConfig, SavedPlanet};
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("planet.hexdb");
    /// let config = PlanetConfig::with_seed(7).store(Database::create(&path)?);
    /// let mut planet: Planet = Planet::new(config)?;
    /// # let paris = planet.leaf_at(48.9, 2.3)?.cell;
    /// # let city = Cell { color: 3, height: 0, age: 0 };
    /// planet.set_state(paris, city)?;
    /// planet.commit()?;
    /// let saved = SavedPlanet::open(Database::open_read_only(&path)?)?;
    /// assert_eq!(saved.content_hash(), planet.content_hash());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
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
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::Cell;
    /// # use hex_db::Database;
    /// # use hex_globe::{Planet, PlanetConfig, SavedPlanet};
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("planet.hexdb");
    /// let config = PlanetConfig::with_seed(7).store(Database::create(&path)?);
    /// let mut planet: Planet = Planet::new(config)?;
    /// # let paris = planet.leaf_at(48.9, 2.3)?.cell;
    /// # let city = Cell { color: 3, height: 0, age: 0 };
    /// let (job, hash) = (planet.begin_commit()?, planet.content_hash());
    /// let saver = std::thread::spawn(move || job.run());
    /// planet.set_state(paris, city)?; // Play goes on, and this is not in the commit.
    /// saver.join().unwrap()?;
    /// assert_eq!(SavedPlanet::open(Database::open_read_only(&path)?)?.content_hash(), hash);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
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
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::Cell;
    /// # use hex_db::Database;
    /// # use hex_globe::{Planet, PlanetConfig};
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("planet.hexdb");
    /// let config = PlanetConfig::with_seed(7).store(Database::create(&path)?);
    /// let mut planet: Planet = Planet::new(config)?;
    /// # let paris = planet.leaf_at(48.9, 2.3)?.cell;
    /// # let city = Cell { color: 3, height: 0, age: 0 };
    /// planet.set_state(paris, city)?;
    /// planet.close()?;
    /// let resumed: Planet =
    ///     Planet::new(PlanetConfig::with_seed(7).store(Database::open(&path)?))?;
    /// assert_eq!(resumed.fetch_cell(paris)?, city);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn close(mut self) -> Result<(), PlanetError> {
        self.commit()
    }

    /// Whether the planet has a store that outlives it, so that it can [`commit`](Self::commit).
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_db::Database;
    /// # use hex_globe::{Planet, PlanetConfig};
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("planet.hexdb");
    /// let config = PlanetConfig::with_seed(7).store(Database::create(&path)?);
    /// let planet: Planet = Planet::new(config)?;
    /// assert!(planet.is_durable() && !planet.clone().is_durable());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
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
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::Cell;
    /// # use hex_db::Database;
    /// # use hex_globe::{Planet, PlanetConfig};
    /// # let mut planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
    /// # let paris = planet.leaf_at(48.9, 2.3)?.cell;
    /// # let city = Cell { color: 3, height: 0, age: 0 };
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("planet.hexdb");
    /// planet.set_state(paris, city)?;
    /// planet.save_to(&Database::create(&path)?)?;
    /// let copy: Planet = Planet::new(PlanetConfig::with_seed(7).store(Database::open(&path)?))?;
    /// assert_eq!(copy.fetch_cell(paris)?, city);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[doc(alias = "save_as")]
    pub fn save_to(&mut self, store: &dyn BackingStore) -> Result<(), PlanetError> {
        self.write_snapshot()?;
        Ok(self.archive.world.save_to(store)?)
    }

    /// A hash of the tick, the leaves, their states and the kept detail. It reads no store, and is
    /// the same on every platform, under any budget and in every release.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::Cell;
    /// # use hex_globe::{Planet, PlanetConfig};
    /// # let mut planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
    /// # let paris = planet.leaf_at(48.9, 2.3)?.cell;
    /// # let city = Cell { color: 3, height: 0, age: 0 };
    /// let peer = planet.clone();
    /// assert_eq!(planet.content_hash(), peer.content_hash());
    /// planet.set_state(paris, city)?;
    /// assert_ne!(planet.content_hash(), peer.content_hash());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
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

    /// Appends the tick, the totals of the kept detail, and each cell with its state if it is a
    /// leaf. Cells go from coarse to fine, so that a reader can refine each as it comes.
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
