//! Opening a file of any format as a world.

use std::fs::File;
use std::io::BufReader;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use hex_world::prelude::*;
use hex_world::{OffsetLayout, Orientation, Rectangle, WorldIdentity, io};

use crate::format::{Format, about};
use crate::resources::{MAX_CHUNKS, Resources, World, check_chunk_count};
use crate::{parse, progress};

/// The smallest record of a chunk with a cell in a WRLD file.
const MIN_WRLD_CHUNK_BYTES: u64 = 18;

#[derive(clap::Args)]
pub(crate) struct Input {
    /// The world: .wrld, .hexdb, .rle, .csv, .png or .tmx
    pub(crate) file: PathBuf,
    /// Read only this layer or group of a .tmx map [default: every visible one, topmost winning]
    #[arg(long, value_name = "NAME", help_heading = "Formats")]
    layer: Option<String>,
    /// How the pixels of a .png lie as cells: odd-r, even-r, odd-q or even-q
    #[arg(long, default_value = "odd-r", value_parser = parse::layout, help_heading = "Formats")]
    pub(crate) layout: OffsetLayout,
}

/// What a file says besides its cells.
#[derive(Default)]
pub(crate) struct Hints {
    pub(crate) rule: Option<String>,
    pub(crate) orientation: Orientation,
}

/// Work on a world whose shape is known only once its file is open.
pub(crate) trait WorldJob {
    fn run_on<H: Shape>(&self, world: World<H>, hints: Hints) -> Result<()>;
}

/// How a database is opened. Other formats are copied into a temporary world.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Access {
    Read,
    Update,
}

/// A stored world that only the program that made it can open.
#[derive(Debug)]
pub(crate) struct Unserved(String);

impl std::fmt::Display for Unserved {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}; only `info` and `verify` work on this file", self.0)
    }
}

impl std::error::Error for Unserved {}

impl Input {
    pub(crate) fn format(&self) -> Result<Format> {
        let format = Format::of(&self.file)?;
        ensure!(self.layer.is_none() || format == Format::Tmx, "only a .tmx map has layers");
        Ok(format)
    }

    /// Opens the world and hands it to `job`.
    pub(crate) fn open(
        &self,
        resources: &Resources,
        access: Access,
        job: &impl WorldJob,
    ) -> Result<()> {
        let format = self.format()?;
        if format != Format::Hexdb {
            let (world, hints) = self.import(resources)?;
            return job.run_on(world, hints);
        }
        let (config, rectangle) = about(&self.file, self.connect(resources, access))?;
        match rectangle {
            None => {
                job.run_on::<Unbounded>(about(&self.file, World::new(config))?, Hints::default())
            }
            Some(shape) => {
                let hints = Hints { rule: None, orientation: shape.layout().orientation() };
                job.run_on(about(&self.file, World::with_shape(shape, config))?, hints)
            }
        }
    }

    /// Reads any format but a database.
    pub(crate) fn import(&self, resources: &Resources) -> Result<(World, Hints)> {
        let (format, mut world) = (self.format()?, World::new(resources.config())?);
        let _spinner = progress::spinner("reading");
        let hints = about(&self.file, self.read_into(&mut world, format))?;
        Ok((world, hints))
    }

    fn read_into(&self, world: &mut World, format: Format) -> Result<Hints> {
        let (path, mut hints) = (&self.file, Hints::default());
        match format {
            Format::Wrld => {
                if path.metadata()?.len() > MAX_CHUNKS * MIN_WRLD_CHUNK_BYTES {
                    check_chunk_count(io::wrld_verify(File::open(path)?)?.chunks)?;
                }
                try_world_load(world, path)?;
            }
            Format::Rle => hints.rule = io::rle_read(world, File::open(path)?)?.rule,
            Format::Csv => {
                let ignored = io::csv_read(world, File::open(path)?)?.ignored_columns;
                if !ignored.is_empty() {
                    eprintln!("note: these columns were not read: {ignored:?}");
                }
            }
            Format::Png => {
                io::heightmap_read(world, BufReader::new(File::open(path)?), self.layout)?;
                hints.orientation = self.layout.orientation();
            }
            Format::Tmx => {
                hints.orientation =
                    io::tmx_load(world, path, self.layer.as_deref())?.layout.orientation();
            }
            Format::Hexdb => unreachable!("a database is opened in place"),
        }
        Ok(hints)
    }

    /// The configuration that opens a database's world, and its shape if it has an edge.
    fn connect(
        &self,
        resources: &Resources,
        access: Access,
    ) -> Result<(ResidencyConfig, Option<Rectangle>)> {
        let database = match access {
            Access::Read => Database::open_read_only(&self.file)?,
            Access::Update => Database::open(&self.file)?,
        };
        let WorldIdentity { shape, schema, generator } =
            database.identity().with_context(|| DbErrorKind::NoWorld.to_string())?;
        if schema != Cell::identity() {
            bail!(Unserved(format!("its cells are a program's own ({schema})")));
        }
        let rectangle = Rectangle::from_identity(&shape);
        if rectangle.is_none() && shape != Unbounded.identity() {
            bail!(Unserved(format!("its shape ({shape}) is fixed when a program is compiled")));
        }
        let mut config = resources.config().store(database);
        if let Some(identity) = generator {
            let terrain = Terrain::from_identity(&identity);
            config = config.generator(terrain.map_err(|error| Unserved(error.to_string()))?);
        }
        Ok((config, rectangle))
    }
}
