//! How to set up a planet, and how much detail it keeps.

use std::path::PathBuf;
use std::sync::Arc;

use h3o::Resolution;
use hex_store::engine::PlanetWord;
use hex_store::{BackingStore, ResidencyConfig};
use hex_terrain::{PlanetTerrain, SphereTerrain};

use crate::PlanetError;
use crate::error::check_range;
use crate::tree::Kind;

/// How a [`Planet`](crate::Planet) follows its viewpoints.
///
/// # Examples
///
/// ```
/// use hex_globe::LodSettings;
///
/// let small = LodSettings { max_leaves: 20_000, max_resolution: 9, ..LodSettings::default() };
/// assert!(small.check().is_ok());
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LodSettings {
    /// A leaf refines once a viewpoint is nearer than this many of its edge lengths. From 4 to
    /// 10,000, by default 32. The leaves grow with its square.
    pub refine_distance: f64,
    /// Its children give way again beyond this many times that distance. From 1 to 16, by default
    /// 1.2.
    pub hysteresis: f64,
    /// The most leaves, by default 200,000. It is at least the number of cells at
    /// `min_resolution`, which is 122 at resolution 0, and at most a billion. At the cap, detail
    /// moves to where it is wanted most.
    pub max_leaves: usize,
    /// The most transitions in one update. At least 2, by default 64.
    pub max_transitions: usize,
    /// The whole planet is at least this fine, seen or not. By default 0.
    pub min_resolution: u8,
    /// No leaf is finer than this. By default 15, where cells are about a metre wide.
    pub max_resolution: u8,
}

impl Default for LodSettings {
    fn default() -> Self {
        Self {
            refine_distance: 32.0,
            hysteresis: 1.2,
            max_leaves: 200_000,
            max_transitions: 64,
            min_resolution: 0,
            max_resolution: Kind::FINEST,
        }
    }
}

impl LodSettings {
    /// Every cell of one resolution, wherever the viewpoints are.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_globe::{LodSettings, Planet, PlanetConfig};
    /// let planet: Planet = Planet::new(PlanetConfig::with_seed(7).lod(LodSettings::uniform(1)))?;
    /// assert!(planet.leaves().all(|leaf| leaf.resolution() == 1));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn uniform(resolution: u8) -> Self {
        Self {
            max_leaves: usize::try_from(cell_count(resolution)).unwrap_or(usize::MAX),
            min_resolution: resolution,
            max_resolution: resolution,
            ..Self::default()
        }
    }

    /// Passes if a planet can use these settings.
    ///
    /// # Errors
    ///
    /// [`PlanetError::OutOfRange`], naming the first field that is.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_globe::LodSettings;
    /// let error = LodSettings { hysteresis: 0.5, ..LodSettings::default() }.check().unwrap_err();
    /// assert_eq!(error.to_string(), "hysteresis must be from 1 to 16, not 0.5");
    /// ```
    pub fn check(&self) -> Result<(), PlanetError> {
        const MOST_LEAVES: f64 = 1e9;
        /// The finest resolution that has fewer than `MOST_LEAVES` cells.
        const FINEST_EVERYWHERE: u8 = 8;
        check_range("refine_distance", self.refine_distance, 4.0, 10_000.0)?;
        check_range("hysteresis", self.hysteresis, 1.0, 16.0)?;
        check_range("max_resolution", self.max_resolution.into(), 0.0, Kind::FINEST.into())?;
        let finest_floor = self.max_resolution.min(FINEST_EVERYWHERE).into();
        check_range("min_resolution", self.min_resolution.into(), 0.0, finest_floor)?;
        let fewest = cell_count(self.min_resolution) as f64;
        check_range("max_leaves", self.max_leaves as f64, fewest, MOST_LEAVES)?;
        check_range("max_transitions", self.max_transitions as f64, 2.0, f64::INFINITY)
    }
}

pub(crate) fn check_radius(radius_m: f64) -> Result<(), PlanetError> {
    check_range("the radius in metres", radius_m, 0.001, 1e10)
}

fn cell_count(resolution: u8) -> u64 {
    Resolution::try_from(resolution).map_or(u64::MAX, Resolution::cell_count)
}

/// How to set up a [`Planet`](crate::Planet).
///
/// # Examples
///
/// ```
/// use hex_globe::{Planet, PlanetConfig};
///
/// let moon: Planet = Planet::fixed(PlanetConfig::with_seed(7).radius_m(1_737_400.0).resolution(1))?;
/// assert_eq!((moon.leaf_count(), moon.radius_m()), (842, 1_737_400.0));
/// # Ok::<(), hex_globe::PlanetError>(())
/// ```
pub struct PlanetConfig {
    pub(crate) terrain: Arc<dyn SphereTerrain>,
    pub(crate) radius_m: Option<f64>,
    pub(crate) lod: Option<LodSettings>,
    byte_budget: usize,
    spill_folder: Option<PathBuf>,
    attach_store: Option<Box<dyn FnOnce(Residency) -> Residency + Send + Sync>>,
}

type Residency = ResidencyConfig<PlanetWord>;

impl PlanetConfig {
    /// The planet of the built-in terrain with this seed, as [`with_terrain`](Self::with_terrain).
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_globe::{Planet, PlanetConfig};
    /// let one: Planet = Planet::new(PlanetConfig::with_seed(7))?;
    /// let same: Planet = Planet::new(PlanetConfig::with_seed(7))?;
    /// assert_eq!(one.leaf_at(10.0, 20.0)?.ground, same.leaf_at(10.0, 20.0)?.ground);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn with_seed(seed: u64) -> Self {
        Self::with_terrain(PlanetTerrain::new(seed))
    }

    /// A planet of the Earth's size with any terrain, default settings, and up to 16 MiB of kept
    /// detail in memory.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_globe::{Heightmap, Planet, PlanetConfig};
    /// let plateau = Heightmap::new([2, 1], vec![u16::MAX; 2], [0.0, 500.0])?;
    /// let planet: Planet = Planet::new(PlanetConfig::with_terrain(plateau))?;
    /// assert!(planet.leaves().all(|leaf| leaf.ground.height_mm == 500_000));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn with_terrain(terrain: impl SphereTerrain) -> Self {
        Self {
            terrain: Arc::new(terrain),
            radius_m: None,
            lod: None,
            byte_budget: 16 << 20,
            spill_folder: None,
            attach_store: None,
        }
    }

    /// The radius of the sea's surface, from 0.001 to 10¹⁰ metres. The terrain's heights stay as
    /// they are. A stored planet has its own radius, and is refused with another.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_globe::{Planet, PlanetConfig};
    /// let asteroid: Planet = Planet::new(PlanetConfig::with_seed(7).radius_m(1000.0))?;
    /// let area_m2: f64 = asteroid.leaves().map(|leaf| leaf.area_m2).sum();
    /// assert_eq!((area_m2 / 1e6).round(), 13.0); // 4π square kilometres
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn radius_m(self, radius_m: f64) -> Self {
        Self { radius_m: Some(radius_m), ..self }
    }

    /// How it follows its viewpoints. Without this, a stored planet has the settings that it was
    /// saved with.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_globe::{LodSettings, Planet, PlanetConfig, Viewpoint};
    /// let coarse = LodSettings { max_resolution: 1, ..LodSettings::default() };
    /// let mut planet: Planet = Planet::new(PlanetConfig::with_seed(7).lod(coarse))?;
    /// planet.settle(&[Viewpoint::new(0.0, 0.0, 2.0)?])?;
    /// assert_eq!(planet.leaf_at(0.0, 0.0)?.resolution(), 1);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn lod(self, lod: LodSettings) -> Self {
        Self { lod: Some(lod), ..self }
    }

    /// Every cell of one resolution, from 0 to 8: short for [`LodSettings::uniform`].
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_globe::{Planet, PlanetConfig};
    /// let board: Planet = Planet::fixed(PlanetConfig::with_seed(7).resolution(1))?;
    /// assert_eq!(board.leaf_count(), 842);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn resolution(self, resolution: u8) -> Self {
        self.lod(LodSettings::uniform(resolution))
    }

    /// The memory for the detail that coarsening keeps, at least 8 KiB. The rest goes to the store,
    /// or else to a temporary file.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::Cell;
    /// # use hex_globe::{CellIndex, Planet, PlanetConfig};
    /// # let city = Cell { color: 3, height: 0, age: 0 };
    /// let mut planet: Planet = Planet::new(PlanetConfig::with_seed(7).byte_budget(64 << 10))?;
    /// planet.set_cell(CellIndex::try_from(0x8a1fb46622dffff)?, city)?;
    /// assert!(planet.stats().kept_byte_size <= 64 << 10);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn byte_budget(self, byte_budget: usize) -> Self {
        Self { byte_budget, ..self }
    }

    /// Where the temporary file goes, as [`ResidencyConfig::spill_folder`].
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_globe::{Planet, PlanetConfig};
    /// let folder = tempfile::tempdir()?;
    /// let config = PlanetConfig::with_seed(7).byte_budget(8 << 10).spill_folder(folder.path());
    /// let planet: Planet = Planet::new(config)?;
    /// assert!(!planet.is_durable()); // What is spilled there ends with the planet.
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn spill_folder(self, folder: impl Into<PathBuf>) -> Self {
        Self { spill_folder: Some(folder.into()), ..self }
    }

    /// Keeps the planet in `store`. If it holds a planet, that planet is resumed.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::Cell;
    /// # use hex_db::Database;
    /// # use hex_globe::{Planet, PlanetConfig};
    /// # let city = Cell { color: 3, height: 0, age: 0 };
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("planet.hexdb");
    /// let open = || -> Result<Planet, Box<dyn std::error::Error>> {
    ///     Ok(Planet::new(PlanetConfig::with_seed(7).store(Database::open_or_create(&path)?))?)
    /// };
    /// let mut planet = open()?;
    /// planet.fill(|_| city);
    /// planet.close()?;
    /// assert_eq!(open()?.leaf_at(0.0, 0.0)?.state, city);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn store(self, store: impl BackingStore) -> Self {
        Self { attach_store: Some(Box::new(|config| config.store(store))), ..self }
    }

    pub(crate) fn check(&self) -> Result<(), PlanetError> {
        self.radius_m.map_or(Ok(()), check_radius)?;
        self.lod.as_ref().map_or(Ok(()), LodSettings::check)
    }

    pub(crate) fn into_residency(self) -> Residency {
        let mut config = ResidencyConfig::with_budget(self.byte_budget);
        if let Some(folder) = self.spill_folder {
            config = config.spill_folder(folder);
        }
        match self.attach_store {
            Some(attach) => attach(config),
            None => config,
        }
    }
}

impl std::fmt::Debug for PlanetConfig {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("PlanetConfig")
            .field("terrain", &self.terrain)
            .field("radius_m", &self.radius_m)
            .field("lod", &self.lod)
            .field("byte_budget", &self.byte_budget)
            .field("spill_folder", &self.spill_folder)
            .finish_non_exhaustive()
    }
}
