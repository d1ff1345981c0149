//! The built-in terrain for the sphere.

use fearless_simd::{Level, dispatch};

use crate::octave::Octave;
use crate::perlin::Lanes;
use crate::random::Random;
use crate::relief::{Climate, Relief};
use crate::{Ground, SpherePoint, SphereTerrain};

const FINEST_RESOLUTION: u8 = 15;

/// Lattice cells of the slowest octave in one radius. On Earth they are 4,000 km wide.
const CONTINENTS_PER_RADIUS: f64 = 1.6;

const LAND_PERCENT: usize = 32;

const IDENTITY_PREFIX: &str = "hex-terrain planet 1 seed=";

/// Continents, mountains and polar caps for a planet of the Earth's size, about a third of it land.
///
/// # Examples
///
/// ```
/// use hex_terrain::{Biome, PlanetTerrain, SpherePoint};
///
/// let north_pole = PlanetTerrain::new(7).ground(SpherePoint::from_unit([0.0, 0.0, 1.0]), 5);
/// assert!(matches!(north_pole.biome, Biome::Snow | Biome::SeaIce));
/// ```
#[derive(Clone, Debug)]
pub struct PlanetTerrain {
    seed: u64,
    octaves: Vec<(Octave<3>, Relief)>,
    sea: f64,
    level: Level,
}

impl PlanetTerrain {
    /// The planet of a seed.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_terrain::*;
    /// let point = SpherePoint::from_unit([0.6, 0.0, 0.8]);
    /// assert_ne!(PlanetTerrain::new(7).ground(point, 5), PlanetTerrain::new(8).ground(point, 5));
    /// ```
    pub fn new(seed: u64) -> Self {
        let mut random = Random::new(seed);
        let octaves = (0..octave_count(FINEST_RESOLUTION))
            .map(|octave| {
                let step =
                    CONTINENTS_PER_RADIUS * f64::from(1 << octave) / f64::from(SpherePoint::RADIUS);
                Octave::new(&mut random, [[step, 0.0, 0.0], [0.0, step, 0.0], [0.0, 0.0, step]])
            })
            .zip(Relief::weights(0.58))
            .collect();
        let mut planet = Self { seed, octaves, sea: 0.0, level: Level::new() };
        planet.sea = planet.survey_sea(&mut random);
        planet
    }

    /// The seed that it was made with.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// Its name, version and seed, for a stored planet to carry. It changes whenever the ground would.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_terrain::*;
    /// assert_eq!(PlanetTerrain::new(7).identity(), "hex-terrain planet 1 seed=7");
    /// ```
    pub fn identity(&self) -> String {
        format!("{IDENTITY_PREFIX}{}", self.seed)
    }

    /// The terrain that has this [`identity`](Self::identity), if it is one of these.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_terrain::*;
    /// let stored = PlanetTerrain::new(7).identity();
    /// assert_eq!(PlanetTerrain::from_identity(&stored).unwrap().seed(), 7);
    /// assert!(PlanetTerrain::from_identity("belt 1").is_none());
    /// ```
    pub fn from_identity(identity: &str) -> Option<Self> {
        let terrain = Self::new(identity.strip_prefix(IDENTITY_PREFIX)?.parse().ok()?);
        (terrain.identity() == identity).then_some(terrain)
    }

    /// The ground at a point, with the detail that cells of an H3 resolution can show. A resolution
    /// above 15 counts as 15.
    ///
    /// A finer resolution adds smaller octaves and leaves the others as they are, so it frays a
    /// coast without shifting it.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_terrain::*;
    /// let (planet, point) = (PlanetTerrain::new(7), SpherePoint::from_unit([0.6, 0.0, 0.8]));
    /// let [street, doorstep] = [12, 15].map(|resolution| planet.ground(point, resolution).height_mm);
    /// assert!(street.abs_diff(doorstep) < 50_000);
    /// ```
    pub fn ground(&self, point: SpherePoint, resolution: u8) -> Ground {
        self.relief(point, resolution).ground(Climate::on_sphere(self.sea, point))
    }

    fn relief(&self, point: SpherePoint, resolution: u8) -> Relief {
        let octaves = &self.octaves[..octave_count(resolution.min(FINEST_RESOLUTION))];
        dispatch!(self.level, _ => sum(octaves, point))
    }

    /// Finds the sea level that leaves [`LAND_PERCENT`] of this planet dry, by sampling it. A
    /// sphere holds so few continents that one level for all seeds would drown some planets.
    fn survey_sea(&self, random: &mut Random) -> f64 {
        const SAMPLES: usize = 1000;
        let mut levels = [(); SAMPLES]
            .map(|()| self.relief(SpherePoint::from_unit(random.direction()), 2).continent);
        *levels.select_nth_unstable_by(SAMPLES * (100 - LAND_PERCENT) / 100, f64::total_cmp).1
    }
}

impl SphereTerrain for PlanetTerrain {
    fn ground(&self, point: SpherePoint, resolution: u8) -> Ground {
        self.ground(point, resolution)
    }

    fn identity(&self) -> String {
        self.identity()
    }
}

/// The sums of the octaves' noise at a point. Each octave is worked out in a vector lane of its
/// own.
#[inline(always)]
fn sum(octaves: &[(Octave<3>, Relief)], point: SpherePoint) -> Relief {
    const LANES: usize = 8;
    let mut sums = Relief::default();
    for batch in octaves.chunks(LANES) {
        let mut lanes = Lanes::<3, LANES>::EMPTY;
        for (lane, (octave, _)) in batch.iter().enumerate() {
            for (axis, place) in octave.place(point.steps()).into_iter().enumerate() {
                lanes.set(lane, axis, place);
            }
        }
        for ((_, weights), noise) in batch.iter().zip(lanes.noise()) {
            sums = sums.plus(weights, noise);
        }
    }
    sums
}

/// The octaves to sum at an H3 resolution: enough that the finest is about as wide as a cell. Cells
/// shrink by √7 with each resolution.
fn octave_count(resolution: u8) -> usize {
    3 + usize::from(resolution) * 4 / 3
}
