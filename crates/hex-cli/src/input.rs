//! Opening a file of any format as a world.

use std::fs::File;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use hex_world::prelude::*;
use hex_world::{AnyShape, OffsetLayout, Orientation, WorldIdentity, io};

use crate::format::{Format, about};
use crate::import::Import;
use crate::legend::Legend;
use crate::resources::{MAX_CHUNKS, Resources, World, check_chunk_count, temporary};
use crate::{progress, spill};

/// The smallest record of a chunk with a cell in a WRLD file.
const MIN_WRLD_CHUNK_BYTES: u64 = 18;

#[derive(clap::Args)]
pub(crate) struct Input {
    /// The world: .wrld, .hexdb, .rle, .csv, .png or .tmx
    pub(crate) file: PathBuf,
    #[command(flatten)]
    import: Import,
}

/// What a file says besides its cells.
#[derive(Default)]
pub(crate) struct Hints {
    /// The life rule that a pattern names.
    pub(crate) rule: Option<String>,
    /// What the colours stand for, if the file did not give them as numbers up to 255.
    pub(crate) legend: Legend,
    /// How the hexagons of the input stand.
    pub(crate) orientation: Orientation,
    /// The layout for a .png that is written: the one asked for, or else the input's own.
    pub(crate) layout: OffsetLayout,
}

/// How a database is opened. Other formats are copied into a temporary world.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Access {
    Read,
    Update,
}

/// A stored world that only the program that made it can open: why, and the commands that do work.
#[derive(Debug)]
pub(crate) struct Unserved(String, &'static str);

impl Unserved {
    const LISTING: &str = "`info` and `verify`";
    const SHOWING: &str = "`info`, `verify`, `render`, and `convert` to a .csv";

    /// Whether `error` says that a file's cells can be looked at, though not opened as a world.
    pub(crate) fn has_fields(error: &anyhow::Error) -> bool {
        error.downcast_ref::<Self>().is_some_and(|unserved| unserved.1 == Self::SHOWING)
    }
}

impl std::fmt::Display for Unserved {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}; only {} work on this file", self.0, self.1)
    }
}

impl std::error::Error for Unserved {}

impl Input {
    pub(crate) fn format(&self) -> Result<Format> {
        let format = Format::of(&self.file)?;
        self.import.check(format).map(|()| format)
    }

    pub(crate) fn open(&self, resources: &Resources, access: Access) -> Result<(World, Hints)> {
        let format = self.format()?;
        let spinner = progress::spinner("reading");
        let (world, hints) = about(&self.file, self.read(format, resources, access))?;
        drop(spinner);
        hints.legend.tell();
        Ok((world, hints))
    }

    fn read(
        &self,
        format: Format,
        resources: &Resources,
        access: Access,
    ) -> Result<(World, Hints)> {
        let (path, mut hints) = (&self.file, Hints::default());
        let mut world = match format {
            Format::Hexdb => self.connect(resources, access)?,
            _ => World::new(temporary(resources.budget()))?,
        };
        let mut own_layout = world.shape().rectangle().map(|map| map.layout());
        match format {
            Format::Wrld => {
                if path.metadata()?.len() > MAX_CHUNKS * MIN_WRLD_CHUNK_BYTES {
                    check_chunk_count(io::wrld_verify(File::open(path)?)?.chunks)?;
                }
                try_world_load(&mut world, path)?;
            }
            Format::Rle => hints.rule = io::rle_read(&mut world, File::open(path)?)?.rule,
            Format::Csv => (own_layout, hints.legend) = self.import.table(&mut world, path)?,
            Format::Png => own_layout = Some(self.import.heightmap(&mut world, path)?),
            Format::Tmx => (own_layout, hints.legend) = self.import.tiles(&mut world, path)?,
            Format::Hexdb => {}
        }
        hints.orientation = own_layout.unwrap_or_default().orientation();
        hints.layout = self.import.layout.or(own_layout).unwrap_or_default();
        Ok((world, hints))
    }

    /// Opens a database's world, with the shape and generator that it was stored with.
    fn connect(&self, resources: &Resources, access: Access) -> Result<World> {
        let database = match access {
            Access::Read => Database::open_read_only(&self.file)?,
            Access::Update => Database::open(&self.file)?,
        };
        let identity = database.identity().with_context(|| DbErrorKind::NoWorld.to_string())?;
        if identity.is_planet() {
            bail!(Unserved("it holds a planet".to_owned(), "`info`, `verify` and `render`"));
        }
        let WorldIdentity { shape, schema, generator } = identity;
        if schema != Cell::identity() {
            bail!(Unserved(format!("its cells are a program's own ({schema})"), Unserved::SHOWING));
        }
        let shape = AnyShape::from_identity(&shape).ok_or_else(|| {
            Unserved(format!("its shape ({shape}) is unknown to this release"), Unserved::LISTING)
        })?;
        let mut config = ResidencyConfig::with_budget(resources.budget())
            .store(database)
            .spill_folder(spill::folder());
        if let Some(identity) = generator {
            let terrain = Terrain::from_identity(&identity);
            config = config.generator(
                terrain.map_err(|error| Unserved(error.to_string(), Unserved::SHOWING))?,
            );
        }
        Ok(World::with_shape(shape, config)?)
    }
}
