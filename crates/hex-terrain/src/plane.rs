//! Terrain for the plane.

use fearless_simd::{Level, dispatch};
use hex_core::{
    Axial, CHUNK_CELLS, CHUNK_SIDE, Cell, ChunkKey, Page, Planes, Rectangle, Schema, Shape,
};
use hex_store::{BoxError, Generator};

use crate::octave::Octave;
use crate::random::Random;
use crate::relief::{Climate, Relief};
use crate::seam::Seams;
use crate::{Biome, Ground, InvalidTerrain, TerrainSettings, perlin};

/// The start of the generator's identity. Raise its number whenever a change would alter any cell.
const NAME: &str = "hex-terrain 1";

/// Continents, coasts and mountains over the whole plane.
///
/// It is a [`Generator`] of [`Cell`]s: give it to a sparse world as scenery, or to any world's
/// [`fill_from`](hex_store::HexWorld::fill_from). [`map`](Self::map) serves other schemas.
///
/// # Examples
///
/// ```
/// use hex_store::{ResidencyConfig, SparseResidentWorld};
/// use hex_terrain::{Biome, Terrain};
///
/// let config = ResidencyConfig::with_budget(1 << 20).generator(Terrain::new(7));
/// let mut world: SparseResidentWorld = SparseResidentWorld::new(config)?;
/// let far_away = world.fetch_cell((i32::MAX, -5))?;
/// assert!(Biome::from_color(far_away.color).is_some());
/// # Ok::<(), hex_store::StoreError>(())
/// ```
#[doc(alias("noise", "perlin", "heightmap"))]
#[derive(Clone, Debug)]
pub struct Terrain {
    seed: u64,
    settings: TerrainSettings,
    octaves: Vec<(Octave<2>, Relief)>,
    seams: Option<Seams>,
    level: Level,
}

impl Terrain {
    /// The terrain of a seed, with the default settings.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_terrain::*;
    /// let at_home = |seed| Terrain::new(seed).ground((0, 0));
    /// assert_eq!(at_home(7), at_home(7));
    /// assert_ne!(at_home(7), at_home(8));
    /// ```
    pub fn new(seed: u64) -> Self {
        Self::build(seed, TerrainSettings::default())
    }

    /// The terrain of a seed and settings.
    ///
    /// # Errors
    ///
    /// If a setting is past its limits.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_terrain::*;
    /// let small = Terrain::with_settings(7, TerrainSettings { scale: 40, ..Default::default() })?;
    /// assert_eq!(small.settings().scale, 40);
    /// let refusal = Terrain::with_settings(7, TerrainSettings { octaves: 0, ..small.settings() });
    /// assert_eq!(refusal.unwrap_err().to_string(), "terrain octaves is 0, but must be from 1 to 20");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn with_settings(seed: u64, settings: TerrainSettings) -> Result<Self, InvalidTerrain> {
        settings.validate().map(|()| Self::build(seed, settings))
    }

    /// This terrain, made to meet itself across the seams of `map`. Only a band before each seam
    /// changes, and nothing if the map does not wrap.
    ///
    /// # Examples
    ///
    /// ```
    /// use hex_core::Rectangle;
    /// use hex_terrain::Terrain;
    ///
    /// let terrain = Terrain::new(7).wrapping(Rectangle::new(84, 54)?.wrapping()?);
    /// assert_eq!(terrain.ground((-1, 0)), terrain.ground((83, 0)));
    /// # Ok::<(), hex_core::InvalidRectangle>(())
    /// ```
    #[doc(alias("seamless", "tileable", "torus"))]
    #[must_use]
    pub fn wrapping(self, map: Rectangle) -> Self {
        Self { seams: Seams::new(map, self.settings.scale), ..self }
    }

    /// The terrain whose [`identity`](Generator::identity) this is, as a stored world names it.
    ///
    /// # Errors
    ///
    /// If the text is the identity of another generator, or a setting is past its limits.
    ///
    /// # Examples
    ///
    /// ```
    /// use hex_store::Generator;
    /// use hex_terrain::Terrain;
    ///
    /// assert_eq!(Terrain::from_identity(&Terrain::new(7).identity())?.seed(), 7);
    /// # Ok::<(), hex_terrain::InvalidTerrain>(())
    /// ```
    pub fn from_identity(identity: &str) -> Result<Self, InvalidTerrain> {
        let parse = || {
            let mut values = identity.split(' ').filter_map(|word| Some(word.split_once('=')?.1));
            let seed = values.next()?.parse().ok()?;
            let settings = TerrainSettings {
                scale: values.next()?.parse().ok()?,
                octaves: values.next()?.parse().ok()?,
                roughness: values.next()?.parse().ok()?,
                sea_level: values.next()?.parse().ok()?,
            };
            let map =
                identity.split_once(" on ").and_then(|(_, map)| Rectangle::from_identity(map));
            let map = map.filter(Rectangle::wraps);
            (identity_of(seed, settings, map) == identity).then_some((seed, settings, map))
        };
        let (seed, settings, map) =
            parse().ok_or_else(|| InvalidTerrain::OtherGenerator(identity.to_owned()))?;
        let terrain = Self::with_settings(seed, settings)?;
        Ok(map.into_iter().fold(terrain, Self::wrapping))
    }

    fn build(seed: u64, settings: TerrainSettings) -> Self {
        let mut random = Random::new(seed);
        let octaves = (0..settings.octaves.min(settings.scale.ilog2()))
            .map(|octave| {
                let step = f64::from(1 << octave) / f64::from(settings.scale);
                // The axes of q and r are 60 degrees apart. Taking them as square would skew the land.
                Octave::new(&mut random, [[step, 0.0], [step / 2.0, step * 0.75_f64.sqrt()]])
            })
            .zip(Relief::weights(f64::from(settings.roughness) / 100.0))
            .collect();
        Self { seed, settings, octaves, seams: None, level: Level::new() }
    }

    /// The seed that it was made with.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// The settings that it was made with.
    pub fn settings(&self) -> TerrainSettings {
        self.settings
    }

    /// The ground at one cell. For many cells, [`chunk`](Self::chunk) is several times quicker.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_terrain::*;
    /// // Look for land to start on, without making a world.
    /// let terrain = Terrain::new(7);
    /// let start = (0..).map(|i| (64 * i, 0)).find(|&at| !terrain.ground(at).biome.is_sea()).unwrap();
    /// assert!(terrain.ground(start).height_mm >= 0);
    /// ```
    pub fn ground(&self, position: impl Into<Axial>) -> Ground {
        let position = position.into();
        let relief = match self.seams.filter(|seams| !seams.leaves_alone(position)) {
            Some(seams) => seams.blend(position, |source| self.relief(source)),
            None => self.relief(position),
        };
        relief.ground(self.climate())
    }

    /// The sums of noise at a cell of the endless plane.
    fn relief(&self, Axial { q, r }: Axial) -> Relief {
        let add = |sums: Relief, (octave, weights): &(Octave<2>, _)| {
            sums.plus(weights, perlin::at(octave.place([q, r])))
        };
        self.octaves.iter().fold(Relief::default(), add)
    }

    /// The ground at each cell of a chunk, indexed by slot.
    ///
    /// # Examples
    ///
    /// ```
    /// # use {hex_core::*, hex_terrain::*};
    /// let (terrain, cell) = (Terrain::new(7), Axial::new(40, 3));
    /// assert_eq!(terrain.chunk(cell.chunk_key())[cell.slot()], terrain.ground(cell));
    /// ```
    pub fn chunk(&self, key: ChunkKey) -> [Ground; CHUNK_CELLS] {
        let mut grounds = [Ground { height_mm: 0, biome: Biome::Beach }; CHUNK_CELLS];
        dispatch!(self.level, _ => self.each_in_chunk(key, |slot, ground| grounds[slot] = ground));
        grounds
    }

    /// A generator for your own schema, which makes each cell from its position and ground.
    ///
    /// `name` joins the generator's identity. Change it whenever `cell` changes its answers.
    ///
    /// # Examples
    ///
    /// ```
    /// use hex_core::{Cell, Region};
    /// use hex_terrain::Terrain;
    ///
    /// let land_only = Terrain::new(7).map("land only 1", |_, ground| {
    ///     if ground.biome.is_sea() { Cell::default() } else { ground.to_cell() }
    /// });
    /// hex_store::world_empty().fill_from(Region::new((0, 0), (63, 63)), &land_only)?;
    /// # Ok::<(), hex_store::StoreError>(())
    /// ```
    pub fn map<S, F>(self, name: &str, cell: F) -> impl Generator<S> + use<S, F>
    where
        S: Schema,
        F: Fn(Axial, Ground) -> S + Send + Sync + 'static,
    {
        Mapped { identity: format!("{} as {name}", self.identity()), terrain: self, cell }
    }

    #[inline(always)]
    fn climate(&self) -> Climate {
        Climate { sea: f64::from(self.settings.sea_level) / 100.0, beach: 30.0, cold: 0.0 }
    }

    /// Works a row at a time, with an array for each sum, so that each loop becomes vector code.
    #[inline(always)]
    fn each_in_chunk(&self, key: ChunkKey, mut visit: impl FnMut(usize, Ground)) {
        let climate = self.climate();
        for first in (0..CHUNK_CELLS).step_by(CHUNK_SIDE) {
            let start = key.position(first);
            let mut row = self.row(start);
            if let Some(seams) = &self.seams {
                self.blend_row(seams, start, &mut row);
            }
            for i in 0..CHUNK_SIDE {
                visit(first + i, row.get(i).ground(climate));
            }
        }
    }

    /// The sums of noise at 32 cells of the endless plane, from `start` on along `r`.
    #[inline(always)]
    fn row(&self, Axial { q, r }: Axial) -> Row {
        let mut row = Row::default();
        for (octave, weights) in &self.octaves {
            for (i, &noise) in octave.row::<CHUNK_SIDE>([q, r]).noise().iter().enumerate() {
                row.set(i, row.get(i).plus(weights, noise));
            }
        }
        row
    }

    /// Blends the cells of a row that are near a seam. Their sources lie whole map widths away, and
    /// so in a few other rows, each of which is worked out once and in vector lanes.
    #[inline(never)]
    fn blend_row(&self, seams: &Seams, start: Axial, row: &mut Row) {
        let mut others = Vec::<(Axial, Row)>::new();
        for i in 0..CHUNK_SIDE {
            let position = start + (0, i as i32);
            if seams.leaves_alone(position) {
                continue;
            }
            let relief_at = |source: Axial| {
                let Some(first) = source.checked_sub((0, i as i32)) else {
                    return self.relief(source);
                };
                if first == start {
                    return row.get(i);
                }
                match others.iter().find(|(known, _)| *known == first) {
                    Some((_, other)) => other.get(i),
                    None => others
                        .push_mut((first, dispatch!(self.level, _ => self.row(first))))
                        .1
                        .get(i),
                }
            };
            let blended = seams.blend(position, relief_at);
            row.set(i, blended);
        }
    }
}

impl Generator<Cell> for Terrain {
    fn generate(&self, key: ChunkKey, page: &mut Page<Cell>) -> Result<(), BoxError> {
        dispatch!(self.level, _ => self.each_in_chunk(key, |slot, ground| page.set(slot, ground.to_cell())));
        Ok(())
    }

    fn identity(&self) -> String {
        identity_of(self.seed, self.settings, self.seams.map(|seams| seams.map))
    }
}

fn identity_of(seed: u64, settings: TerrainSettings, map: Option<Rectangle>) -> String {
    let on = map.map(|map| format!(" on {}", map.identity())).unwrap_or_default();
    let TerrainSettings { scale, octaves, roughness, sea_level } = settings;
    format!(
        "{NAME} seed={seed} scale={scale} octaves={octaves} roughness={roughness} sea_level={sea_level}{on}"
    )
}

/// The [`Relief`] of each cell in a row.
#[derive(Default)]
#[repr(align(64))]
struct Row([[f64; CHUNK_SIDE]; 4]);

impl Row {
    #[inline(always)]
    fn get(&self, i: usize) -> Relief {
        let [continent, fault, crags, moisture] = &self.0;
        Relief { continent: continent[i], fault: fault[i], crags: crags[i], moisture: moisture[i] }
    }

    #[inline(always)]
    fn set(&mut self, i: usize, sums: Relief) {
        let [continent, fault, crags, moisture] = &mut self.0;
        (continent[i], fault[i]) = (sums.continent, sums.fault);
        (crags[i], moisture[i]) = (sums.crags, sums.moisture);
    }
}

/// What [`Terrain::map`] returns.
struct Mapped<F> {
    terrain: Terrain,
    identity: String,
    cell: F,
}

impl<S: Schema, F: Fn(Axial, Ground) -> S + Send + Sync + 'static> Generator<S> for Mapped<F> {
    fn generate(&self, key: ChunkKey, page: &mut Page<S>) -> Result<(), BoxError> {
        for (slot, &ground) in self.terrain.chunk(key).iter().enumerate() {
            page.set(slot, (self.cell)(key.position(slot), ground));
        }
        Ok(())
    }

    fn identity(&self) -> String {
        self.identity.clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chunks_are_the_same_at_every_vector_level() {
        let key = ChunkKey::new(-3, 1 << 25);
        let expected: [_; CHUNK_CELLS] = {
            let terrain = Terrain::new(7);
            std::array::from_fn(|slot| terrain.ground(key.position(slot)))
        };
        for level in crate::vector_levels() {
            assert_eq!(Terrain { level, ..Terrain::new(7) }.chunk(key), expected);
        }
    }
}
