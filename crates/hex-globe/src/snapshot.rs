//! The head of a planet's snapshot, and reading its bytes. `docs/planet.md` has the format.

use hex_core::{Schema, StoredSchema};
use hex_store::{StoreError, WorldIdentity};
use hex_terrain::SphereTerrain;
use xxhash_rust::xxh3::xxh3_64;

use crate::config::check_radius;
use crate::{LodSettings, PLANET_RADIUS_M, PlanetError};

const MAGIC: u64 = u64::from_le_bytes(*b"HEXGLOBE");
const VERSION: u64 = 2;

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

    pub(crate) fn read(reader: &mut Reader) -> Result<Self, PlanetError> {
        if reader.word()? != MAGIC {
            return Err(damaged("it does not start as a planet does"));
        }
        let version = reader.word()?;
        if !(1..=VERSION).contains(&version) {
            return Err(PlanetError::UnknownVersion(version));
        }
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

/// Reads a snapshot from its start.
pub(crate) struct Reader<'a> {
    whole: &'a [u8],
    rest: &'a [u8],
}

impl<'a> Reader<'a> {
    pub(crate) fn new(snapshot: &'a [u8]) -> Self {
        Self { whole: snapshot, rest: snapshot }
    }

    pub(crate) fn bytes(&mut self, len: usize) -> Result<&'a [u8], PlanetError> {
        self.rest.split_off(..len).ok_or_else(|| damaged("it ends too soon"))
    }

    pub(crate) fn word(&mut self) -> Result<u64, PlanetError> {
        Ok(u64::from_le_bytes(self.bytes(8)?.as_chunks().0[0]))
    }

    /// Reads the checksum, which must be that of all the bytes before it.
    pub(crate) fn finish(mut self) -> Result<(), PlanetError> {
        let checksum = xxh3_64(&self.whole[..self.whole.len() - self.rest.len()]);
        if self.word()? == checksum { Ok(()) } else { Err(damaged("its checksum is wrong")) }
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
