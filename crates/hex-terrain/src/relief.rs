//! From octaves of noise to continents, mountain ranges and biomes, on the plane and the sphere.

use crate::{Biome, Ground, SpherePoint};

/// Four sums over the same octaves. Their weights differ in sign, so they look unrelated.
///
/// An octave's weights do not depend on how many follow it, so more octaves only add detail.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Relief {
    /// Land is where this is above the sea's level.
    pub(crate) continent: f64,
    /// Mountain ranges run along the lines where this is zero.
    pub(crate) fault: f64,
    /// Sharp crests and valleys within the ranges.
    pub(crate) crags: f64,
    pub(crate) moisture: f64,
}

/// What shapes the ground besides noise.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Climate {
    /// The value of [`Relief::continent`] at the coast.
    pub(crate) sea: f64,
    /// How high beaches reach, in metres.
    pub(crate) beach: f64,
    /// From 0 at the equator to 1 at a pole.
    pub(crate) cold: f64,
}

impl Climate {
    /// The climate at a point of a planet whose coasts are at `sea`.
    #[inline]
    pub(crate) fn on_sphere(sea: f64, point: SpherePoint) -> Self {
        let [_, _, z] = point.to_unit();
        Self { sea, beach: 4.0, cold: z * z }
    }
}

impl Relief {
    /// The weights of each octave, slowest first. From the third on, each adds `roughness` times
    /// as much to the continents as the one before.
    pub(crate) fn weights(roughness: f64) -> impl Iterator<Item = Self> {
        let first = Self { continent: 1.0, fault: 0.3, crags: 0.0, moisture: 0.5 };
        let second = Self { continent: 0.7, fault: -0.75, crags: 0.0, moisture: -0.2 };
        let third = Self { continent: 0.7 * roughness, fault: 0.4, crags: 1.0, moisture: -0.7 };
        let finer = (2..).scan(third, move |next, octave| {
            let this = *next;
            *next = Self {
                continent: this.continent * roughness,
                fault: this.fault * -0.5,
                // Slopes steepen down to the size of one mountain, and no further.
                crags: this.crags * if octave < 11 { 0.78 } else { 0.48 },
                moisture: this.moisture * -0.6,
            };
            Some(this)
        });
        [first, second].into_iter().chain(finer)
    }

    /// These sums with one more octave.
    #[inline(always)]
    pub(crate) fn plus(self, weights: &Self, noise: f64) -> Self {
        const MEAN_SIZE: f64 = 0.25;
        Self {
            continent: self.continent + weights.continent * noise,
            fault: self.fault + weights.fault * noise,
            crags: self.crags + weights.crags * (MEAN_SIZE - noise.abs()),
            moisture: self.moisture + weights.moisture * noise,
        }
    }

    /// These sums with a part of another place's.
    pub(crate) fn plus_share(self, other: Self, share: f64) -> Self {
        Self {
            continent: self.continent + other.continent * share,
            fault: self.fault + other.fault * share,
            crags: self.crags + other.crags * share,
            moisture: self.moisture + other.moisture * share,
        }
    }

    #[inline(always)]
    pub(crate) fn ground(self, climate: Climate) -> Ground {
        let limit = f64::from(Ground::MAX_HEIGHT_MM);
        let metres = self.metres(climate.sea);
        let height_mm = nearest_integer((metres * 1000.0).clamp(-limit, limit));
        Ground { height_mm, biome: self.biome(height_mm < 0, metres, climate) }
    }

    /// The height above sea level. Mountains fade out towards the coast, so they never move it.
    #[inline(always)]
    fn metres(self, sea: f64) -> f64 {
        let rise = self.continent - sea;
        let beyond_shelf = ramp(-rise, 0.08, 0.4);
        let range = ramp(rise, 0.0, 0.35) * ramp(-self.fault.abs(), -0.42, 0.06);
        let peaks = (3000.0 + 2600.0 * self.crags).max(0.0);
        1400.0 * rise - 3000.0 * beyond_shelf + range * peaks
    }

    /// The biome at a height. Each choice overrides those before it, which leaves no branch for
    /// vector code to take.
    #[inline(always)]
    pub(crate) fn biome(self, under_sea: bool, metres: f64, climate: Climate) -> Biome {
        let cold = climate.cold * (1.0 + 0.12 * self.moisture);
        // Towards the poles, the mountains' belts come lower.
        let alpine = metres * (1.0 + 0.6 * climate.cold);
        let pick = |condition, biome, otherwise| if condition { biome } else { otherwise };
        let mut land = pick(self.moisture > 0.05, Biome::Forest, Biome::Grassland);
        land = pick(self.moisture + cold < -0.25, Biome::Desert, land);
        land = pick(metres < climate.beach, Biome::Beach, land);
        land = pick(alpine > 1500.0, Biome::Hills, land);
        land = pick(cold > 0.7, Biome::Tundra, land);
        land = pick(alpine > 2500.0, Biome::Mountain, land);
        land = pick((alpine > 4100.0) | (cold > 0.84), Biome::Snow, land);
        let sea = pick(metres > -300.0, Biome::Shallows, Biome::Ocean);
        pick(under_sea, pick(cold > 0.88, Biome::SeaIce, sea), land)
    }
}

/// Rises smoothly from 0 at `low` to 1 at `high`.
#[inline(always)]
fn ramp(value: f64, low: f64, high: f64) -> f64 {
    let t = ((value - low) * (1.0 / (high - low))).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// Rounds a value in the range of `i32`. Adding 1.5 × 2⁵² leaves a float no bits for a fraction, so
/// the low bits of the sum are the answer. Unlike `as i32`, this becomes vector code.
#[inline(always)]
fn nearest_integer(value: f64) -> i32 {
    (value + (3_u64 << 51) as f64).to_bits() as i32
}
