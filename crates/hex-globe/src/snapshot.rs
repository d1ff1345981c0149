//! The bytes that record a planet's leaves and settings. `docs/formats/planet.md` has the format.

use std::collections::VecDeque;

use h3o::CellIndex;
use hex_core::{CHUNK_CELLS, Schema, StoredSchema};
use hex_store::{StoreError, WorldIdentity};
use hex_terrain::{Biome, Ground, SphereTerrain};
use xxhash_rust::xxh3::xxh3_64;

use crate::archive::Totals;
use crate::config::check_radius;
use crate::{LodSettings, PLANET_RADIUS_M, PlanetError};

const MAGIC: u64 = u64::from_le_bytes(*b"HEXGLOBE");
const VERSION: u64 = 2;

/// A snapshot that has been read and checked. Its *cells* are the leaves and the refined cells, by
/// resolution and then by index.
#[derive(Debug)]
pub(crate) struct Snapshot {
    pub(crate) version: u64,
    pub(crate) head: Head,
    pub(crate) state_byte_size: usize,
    pub(crate) tick: u64,
    pub(crate) kept: Totals,
    /// For each cell.
    pub(crate) is_refined: Vec<bool>,
    /// The bytes of each leaf's state.
    pub(crate) states: Vec<u8>,
    /// For each cell, unless the terrain is the built-in one.
    pub(crate) grounds: Vec<Ground>,
    pub(crate) content_hash: u64,
}

impl Snapshot {
    pub(crate) fn parse(bytes: &[u8]) -> Result<Self, PlanetError> {
        let mut reader = Reader(bytes);
        if reader.word()? != MAGIC {
            return Err(damaged("it does not start as a planet does"));
        }
        let version = reader.word()?;
        if !(1..=VERSION).contains(&version) {
            return Err(PlanetError::UnknownVersion(version));
        }
        let head = Head::read(&mut reader, version)?;
        let state_byte_size = head.stored_schema()?.page_byte_size() / CHUNK_CELLS;
        let content = reader.0;
        let (tick, kept) = (reader.word()?, Totals { count: reader.word()?, hash: reader.word()? });
        let (is_refined, states) = read_cells(&mut reader, state_byte_size)?;
        let content_hash = reader.hash_since(content);
        let has_grounds = version > 1 && reader.bytes(1)? != [0];
        let grounds = is_refined.iter().filter(|_| has_grounds).map(|_| reader.ground());
        let grounds = grounds.collect::<Result<_, _>>()?;
        if reader.hash_since(bytes) != reader.word()? {
            return Err(damaged("its checksum is wrong"));
        }
        Ok(Self {
            version,
            head,
            state_byte_size,
            tick,
            kept,
            is_refined,
            states,
            grounds,
            content_hash,
        })
    }
}

/// Whether each cell is refined, and the states of those that are not.
fn read_cells(
    reader: &mut Reader,
    state_byte_size: usize,
) -> Result<(Vec<bool>, Vec<u8>), PlanetError> {
    let (mut is_refined, mut states) = (Vec::new(), Vec::new());
    let mut pentagons: VecDeque<_> = CellIndex::base_cells().map(CellIndex::is_pentagon).collect();
    while let Some(is_pentagon) = pentagons.pop_front() {
        let flag = reader.bytes(1)?[0];
        match flag {
            0 => states.extend(reader.bytes(state_byte_size)?),
            1 if is_pentagon => pentagons.extend([true, false, false, false, false, false]),
            1 => pentagons.extend([false; 7]),
            _ => return Err(damaged("its cells do not fit together")),
        }
        is_refined.push(flag == 1);
    }
    Ok((is_refined, states))
}

/// What a snapshot says of the planet as a whole.
#[derive(Clone, Debug)]
pub(crate) struct Head {
    pub(crate) schema: String,
    pub(crate) terrain: String,
    pub(crate) radius_m: f64,
    pub(crate) lod: LodSettings,
}

impl Head {
    pub(crate) fn of<S: Schema>(
        terrain: &dyn SphereTerrain,
        radius_m: f64,
        lod: LodSettings,
    ) -> Self {
        let schema = StoredSchema::of::<S>().to_string();
        Self { schema, terrain: terrain.identity(), radius_m, lod }
    }

    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = [MAGIC, VERSION].map(u64::to_le_bytes).concat();
        for text in [&self.schema, &self.terrain] {
            bytes.extend((text.len() as u64).to_le_bytes());
            bytes.extend(text.bytes());
        }
        let lod = self.lod;
        let floats = [self.radius_m, lod.refine_distance, lod.hysteresis];
        bytes.extend(floats.map(f64::to_le_bytes).concat());
        bytes.extend(
            [lod.max_leaves, lod.max_transitions].map(|n| (n as u64).to_le_bytes()).concat(),
        );
        bytes.extend([lod.min_resolution, lod.max_resolution]);
        bytes
    }

    fn read(reader: &mut Reader, version: u64) -> Result<Self, PlanetError> {
        let (schema, terrain) = (reader.text()?, reader.text()?);
        if version == 1 {
            return Ok(Self {
                schema,
                terrain,
                radius_m: PLANET_RADIUS_M,
                lod: LodSettings::default(),
            });
        }
        let radius_m = f64::from_bits(reader.word()?);
        let lod = LodSettings {
            refine_distance: f64::from_bits(reader.word()?),
            hysteresis: f64::from_bits(reader.word()?),
            max_leaves: reader.count()?,
            max_transitions: reader.count()?,
            min_resolution: reader.bytes(1)?[0],
            max_resolution: reader.bytes(1)?[0],
        };
        check_radius(radius_m).and(lod.check()).map_err(|error| damaged(&error.to_string()))?;
        Ok(Self { schema, terrain, radius_m, lod })
    }

    pub(crate) fn stored_schema(&self) -> Result<StoredSchema, PlanetError> {
        StoredSchema::parse(&self.schema).ok_or_else(|| damaged("its schema cannot be read"))
    }

    /// Passes if a planet stored with this head may be opened with `given`.
    pub(crate) fn check(&self, given: &Self) -> Result<(), StoreError> {
        let identity = |head: &Self| WorldIdentity {
            shape: String::new(),
            schema: head.schema.clone(),
            generator: Some(head.terrain.clone()),
        };
        identity(self).check(&identity(given))?;
        if self.radius_m == given.radius_m {
            return Ok(());
        }
        let [stored, given] = [self, given].map(|head| format!("{} m", head.radius_m));
        Err(StoreError::Mismatch { part: "radius", stored, given })
    }
}

/// The bytes that are still to be read.
struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn bytes(&mut self, len: usize) -> Result<&'a [u8], PlanetError> {
        self.0.split_off(..len).ok_or_else(|| damaged("it ends too soon"))
    }

    fn word(&mut self) -> Result<u64, PlanetError> {
        Ok(u64::from_le_bytes(self.bytes(8)?.as_chunks().0[0]))
    }

    fn ground(&mut self) -> Result<Ground, PlanetError> {
        let height_mm = i32::from_le_bytes(self.bytes(4)?.as_chunks().0[0]);
        let biome = Biome::from_color(self.bytes(1)?[0]);
        Ok(Ground::new(height_mm, biome.ok_or_else(|| damaged("a biome is unknown"))?))
    }

    /// The hash of what has been read since `earlier` was still to be read.
    fn hash_since(&self, earlier: &[u8]) -> u64 {
        xxh3_64(&earlier[..earlier.len() - self.0.len()])
    }

    fn count(&mut self) -> Result<usize, PlanetError> {
        Ok(usize::try_from(self.word()?).unwrap_or(usize::MAX))
    }

    fn text(&mut self) -> Result<String, PlanetError> {
        let len = self.count()?;
        Ok(String::from_utf8_lossy(self.bytes(len)?).into_owned())
    }
}

pub(crate) fn damaged(cause: &str) -> PlanetError {
    PlanetError::Damaged(cause.to_owned())
}
