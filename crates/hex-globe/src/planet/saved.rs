//! Looking into a saved planet without its state's type or its terrain.

use std::collections::VecDeque;
use std::sync::Arc;

use h3o::CellIndex;
use hex_core::{Cell, Schema};
use hex_store::{BackingStore, ResidencyConfig};
use hex_terrain::{Biome, Ground, PlanetTerrain, SpherePoint, SphereTerrain};

use crate::archive::Archive;
use crate::snapshot::{Head, Snapshot, damaged};
use crate::vector::Vector;
use crate::{LodSettings, Planet, PlanetError, sides};

/// The memory for a saved planet's kept detail, which is only ever read through.
const BYTE_BUDGET: usize = 1 << 20;

/// The planet in a store, for tools that have neither the type of its state nor its terrain.
///
/// # Examples
///
/// ```
/// use hex_db::Database;
/// use hex_globe::{Planet, PlanetConfig, SavedPlanet};
///
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("planet.hexdb");
/// let config = PlanetConfig::with_seed(7).resolution(1).store(Database::create(&path)?);
/// Planet::<hex_sim::EcoCell>::new(config)?.close()?;
///
/// let saved = SavedPlanet::open(Database::open_read_only(&path)?)?;
/// assert_eq!((saved.leaf_count(), saved.terrain()), (842, "hex-terrain planet 1 seed=7"));
/// assert!(saved.to_bare_planet()?.leaves().any(|leaf| leaf.ground.height_mm > 0));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct SavedPlanet {
    snapshot: Snapshot,
    archive: Archive,
}

impl SavedPlanet {
    /// Reads and checks the leaves of a store's last commit. It changes nothing.
    ///
    /// # Errors
    ///
    /// If the store fails, or holds no planet, a damaged one or one of a later format.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::Cell;
    /// # use hex_db::Database;
    /// # use hex_globe::{Planet, PlanetConfig, SavedPlanet};
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("planet.hexdb");
    /// # let config = PlanetConfig::with_seed(7).radius_m(1000.0).resolution(1);
    /// # Planet::<Cell>::fixed(config.store(Database::create(&path)?))?.close()?;
    /// // The file has a new planet of `Cell`s, with seed 7, a radius of 1 km and resolution 1.
    /// let saved = SavedPlanet::open(Database::open_read_only(&path)?)?;
    /// assert_eq!(saved.leaves_by_resolution()[1], 842);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn open(store: impl BackingStore) -> Result<Self, PlanetError> {
        let archive = Archive::open(ResidencyConfig::with_budget(BYTE_BUDGET).store(store))?;
        Ok(Self { snapshot: Snapshot::parse(&archive.read_snapshot()?)?, archive })
    }

    /// The version of its format.
    pub fn format_version(&self) -> u64 {
        self.snapshot.version
    }

    /// The fields of its state, as the text of a [`StoredSchema`](hex_core::StoredSchema).
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::Cell;
    /// # use hex_db::Database;
    /// # use hex_globe::{Planet, PlanetConfig, SavedPlanet};
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("planet.hexdb");
    /// # let config = PlanetConfig::with_seed(7).radius_m(1000.0).resolution(1);
    /// # Planet::<Cell>::fixed(config.store(Database::create(&path)?))?.close()?;
    /// // The file has a new planet of `Cell`s, with seed 7, a radius of 1 km and resolution 1.
    /// let saved = SavedPlanet::open(Database::open_read_only(&path)?)?;
    /// assert!(["color", "height", "age"].iter().all(|field| saved.schema().contains(field)));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn schema(&self) -> &str {
        &self.snapshot.head.schema
    }

    /// The [`identity`](SphereTerrain::identity) of its terrain.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::Cell;
    /// # use hex_db::Database;
    /// # use hex_globe::{Planet, PlanetConfig, SavedPlanet};
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("planet.hexdb");
    /// # let config = PlanetConfig::with_seed(7).radius_m(1000.0).resolution(1);
    /// # Planet::<Cell>::fixed(config.store(Database::create(&path)?))?.close()?;
    /// // The file has a new planet of `Cell`s, with seed 7, a radius of 1 km and resolution 1.
    /// let saved = SavedPlanet::open(Database::open_read_only(&path)?)?;
    /// assert_eq!(saved.terrain(), "hex-terrain planet 1 seed=7");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn terrain(&self) -> &str {
        &self.snapshot.head.terrain
    }

    /// As [`Planet::radius_m`].
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::Cell;
    /// # use hex_db::Database;
    /// # use hex_globe::{Planet, PlanetConfig, SavedPlanet};
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("planet.hexdb");
    /// # let config = PlanetConfig::with_seed(7).radius_m(1000.0).resolution(1);
    /// # Planet::<Cell>::fixed(config.store(Database::create(&path)?))?.close()?;
    /// // The file has a new planet of `Cell`s, with seed 7, a radius of 1 km and resolution 1.
    /// let saved = SavedPlanet::open(Database::open_read_only(&path)?)?;
    /// assert_eq!(saved.radius_m(), 1000.0);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn radius_m(&self) -> f64 {
        self.snapshot.head.radius_m
    }

    /// As [`Planet::lod`]. Format 1 has the defaults.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::Cell;
    /// # use hex_db::Database;
    /// # use hex_globe::{LodSettings, Planet, PlanetConfig, SavedPlanet};
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("planet.hexdb");
    /// # let config = PlanetConfig::with_seed(7).radius_m(1000.0).resolution(1);
    /// # Planet::<Cell>::fixed(config.store(Database::create(&path)?))?.close()?;
    /// // The file has a new planet of `Cell`s, with seed 7, a radius of 1 km and resolution 1.
    /// let saved = SavedPlanet::open(Database::open_read_only(&path)?)?;
    /// assert_eq!(saved.lod(), LodSettings::uniform(1));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn lod(&self) -> LodSettings {
        self.snapshot.head.lod
    }

    /// As [`Planet::tick`].
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::Cell;
    /// # use hex_db::Database;
    /// # use hex_globe::{Planet, PlanetConfig, SavedPlanet};
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("planet.hexdb");
    /// # let config = PlanetConfig::with_seed(7).radius_m(1000.0).resolution(1);
    /// # Planet::<Cell>::fixed(config.store(Database::create(&path)?))?.close()?;
    /// // The file has a new planet of `Cell`s, with seed 7, a radius of 1 km and resolution 1.
    /// let saved = SavedPlanet::open(Database::open_read_only(&path)?)?;
    /// assert_eq!(saved.tick(), 0);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn tick(&self) -> u64 {
        self.snapshot.tick
    }

    /// As [`Planet::leaf_count`].
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::Cell;
    /// # use hex_db::Database;
    /// # use hex_globe::{Planet, PlanetConfig, SavedPlanet};
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("planet.hexdb");
    /// # let config = PlanetConfig::with_seed(7).radius_m(1000.0).resolution(1);
    /// # Planet::<Cell>::fixed(config.store(Database::create(&path)?))?.close()?;
    /// // The file has a new planet of `Cell`s, with seed 7, a radius of 1 km and resolution 1.
    /// let saved = SavedPlanet::open(Database::open_read_only(&path)?)?;
    /// assert_eq!(saved.leaf_count(), 842);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn leaf_count(&self) -> usize {
        self.snapshot.is_refined.iter().filter(|&&is_refined| !is_refined).count()
    }

    /// As [`PlanetStats::leaves_by_resolution`](crate::PlanetStats::leaves_by_resolution).
    pub fn leaves_by_resolution(&self) -> [usize; 16] {
        let mut counts = [0; 16];
        for (cell, is_refined) in self.cells() {
            counts[usize::from(cell.resolution())] += usize::from(!is_refined);
        }
        counts
    }

    /// As [`PlanetStats::kept_families`](crate::PlanetStats::kept_families).
    pub fn kept_families(&self) -> u64 {
        self.snapshot.kept.count
    }

    /// As [`Planet::content_hash`].
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::Cell;
    /// # use hex_db::Database;
    /// # use hex_globe::{Planet, PlanetConfig, SavedPlanet};
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("planet.hexdb");
    /// # let config = PlanetConfig::with_seed(7).radius_m(1000.0).resolution(1);
    /// # Planet::<Cell>::fixed(config.store(Database::create(&path)?))?.close()?;
    /// // The file has a new planet of `Cell`s, with seed 7, a radius of 1 km and resolution 1.
    /// let saved = SavedPlanet::open(Database::open_read_only(&path)?)?;
    /// assert_eq!(saved.content_hash(), saved.to_planet::<Cell>()?.content_hash());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn content_hash(&self) -> u64 {
        self.snapshot.content_hash
    }

    /// Checks that the leaves fit together, and that the kept detail is all there and unchanged.
    ///
    /// # Errors
    ///
    /// [`PlanetError::Damaged`] if not, or if the store fails.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::Cell;
    /// # use hex_db::Database;
    /// # use hex_globe::{Planet, PlanetConfig, SavedPlanet};
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("planet.hexdb");
    /// # let config = PlanetConfig::with_seed(7).radius_m(1000.0).resolution(1);
    /// # Planet::<Cell>::fixed(config.store(Database::create(&path)?))?.close()?;
    /// // The file has a new planet of `Cell`s, with seed 7, a radius of 1 km and resolution 1.
    /// let saved = SavedPlanet::open(Database::open_read_only(&path)?)?;
    /// assert!(saved.verify().is_ok());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn verify(&self) -> Result<(), PlanetError> {
        self.to_bare_planet()?;
        self.archive.read_all(&self.snapshot, |_| Ok(()))
    }

    /// A [`fixed`](Planet::fixed) planet with the saved leaves, ground, radius and tick, to draw or
    /// search. Every state is empty.
    ///
    /// # Errors
    ///
    /// If the leaves do not fit together, or a temporary file cannot be made.
    pub fn to_bare_planet(&self) -> Result<Planet<Cell>, PlanetError> {
        let archive = Archive::open(ResidencyConfig::with_budget(BYTE_BUDGET))?;
        Planet::of_cells(&self.snapshot, self.saved_terrain()?, archive)
    }

    /// As [`to_bare_planet`](Self::to_bare_planet), with the saved states. It has no store.
    ///
    /// # Errors
    ///
    /// As that, or if the states are not of `S`.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::Cell;
    /// # use hex_db::Database;
    /// # use hex_globe::{Planet, PlanetConfig, SavedPlanet};
    /// # use hex_sim::EcoCell;
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("planet.hexdb");
    /// # let config = PlanetConfig::with_seed(7).radius_m(1000.0).resolution(1);
    /// # Planet::<Cell>::fixed(config.store(Database::create(&path)?))?.close()?;
    /// // The file has a new planet of `Cell`s, with seed 7, a radius of 1 km and resolution 1.
    /// let saved = SavedPlanet::open(Database::open_read_only(&path)?)?;
    /// assert_eq!(saved.to_planet::<Cell>()?.leaf_count(), 842);
    /// assert!(saved.to_planet::<EcoCell>().is_err());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn to_planet<S: Schema>(&self) -> Result<Planet<S>, PlanetError> {
        let terrain = self.saved_terrain()?;
        self.snapshot.head.check(&Head::of::<S>(&*terrain, self.radius_m(), self.lod()))?;
        Planet::resume(&self.snapshot, terrain, self.archive.clone())
    }

    /// Each cell in the snapshot's order, and whether it is refined.
    fn cells(&self) -> impl Iterator<Item = (CellIndex, bool)> {
        let mut queue: VecDeque<_> = CellIndex::base_cells().collect();
        self.snapshot.is_refined.iter().map_while(move |&is_refined| {
            let cell = queue.pop_front()?;
            if is_refined && cell.resolution().succ().is_some() {
                queue.extend(sides::children(cell));
            }
            Some((cell, is_refined))
        })
    }

    fn saved_terrain(&self) -> Result<Arc<dyn SphereTerrain>, PlanetError> {
        if self.snapshot.grounds.is_empty() {
            let terrain = PlanetTerrain::from_identity(self.terrain());
            return Ok(Arc::new(terrain.ok_or_else(|| damaged("it has no ground"))?));
        }
        let mut grounds: Vec<_> =
            self.cells().map(|(cell, _)| cell).zip(self.snapshot.grounds.iter().copied()).collect();
        grounds.sort_by_key(|&(cell, _)| cell);
        Ok(Arc::new(SavedGround { identity: self.terrain().to_owned(), grounds }))
    }
}

/// Stands in for a terrain, with the ground of the cells that were saved.
struct SavedGround {
    identity: String,
    /// Ascending.
    grounds: Vec<(CellIndex, Ground)>,
}

impl SphereTerrain for SavedGround {
    /// The ground of the cell at `point`, or of its finest ancestor that was saved.
    fn ground(&self, point: SpherePoint, resolution: u8) -> Ground {
        let resolution = resolution.try_into().unwrap_or(h3o::Resolution::Fifteen);
        let cell = Vector::from(point).to_lat_lng().to_cell(resolution);
        let mut ancestors =
            std::iter::successors(Some(cell), |cell| cell.parent(cell.resolution().pred()?));
        let found = ancestors
            .find_map(|cell| self.grounds.binary_search_by_key(&cell, |&(saved, _)| saved).ok());
        found.map_or(Ground::new(0, Biome::Beach), |at| self.grounds[at].1)
    }

    fn identity(&self) -> String {
        self.identity.clone()
    }
}
