//! Opening the world that the command line names, with a way to save it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use hex_world::WorldIdentity;
use hex_world::db::Database;
use hex_world::prelude::*;

use super::Plane;
use crate::args::Args;
use crate::saving::to_new_file;
use crate::screenshot::check_folder;

pub(super) enum Source {
    Wrld(PathBuf),
    Database(Box<Database>),
    /// Terrain whose database is made when it is first saved.
    Fresh(PathBuf),
}

impl Source {
    pub(super) fn find(args: &Args) -> Result<Self> {
        let default = || format!("terrain-{}.hexdb", args.seed()).into();
        let path = args.file.clone().unwrap_or_else(default);
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        let wants_terrain = args.seed.is_some() || args.file.is_none();
        Ok(match extension.to_str() {
            Some("wrld") => {
                ensure!(!wants_terrain, "a .wrld file cannot hold endless terrain; name a .hexdb");
                Self::Wrld(path)
            }
            Some("hexdb") if wants_terrain && !path.exists() => {
                check_folder(&path)?;
                Self::Fresh(path)
            }
            Some("hexdb") if args.screenshot.is_some() => {
                Self::Database(Database::open_read_only(path)?.into())
            }
            Some("hexdb") => Self::Database(Database::open(path)?.into()),
            _ => bail!("{} is neither a .wrld nor a .hexdb file", path.display()),
        })
    }

    pub(super) fn path(&self) -> &Path {
        match self {
            Self::Wrld(path) | Self::Fresh(path) => path,
            Self::Database(database) => database.path(),
        }
    }

    /// What a database says that its world must be opened with.
    pub(super) fn identity(&self) -> Option<WorldIdentity> {
        if let Self::Database(database) = self { database.identity() } else { None }
    }

    pub(super) fn open<H: Shape>(self, shape: H, args: &Args) -> Result<Plane<H>> {
        let cannot = format!("cannot open {}", self.path().display());
        self.load(shape, args).context(cannot)
    }

    fn load<H: Shape>(self, shape: H, args: &Args) -> Result<Plane<H>> {
        let mut config = ResidencyConfig::with_budget((args.budget as usize) << 20);
        if args.seed.is_some() || args.file.is_none() {
            config = config.generator(Terrain::new(args.seed()));
        } else if let Some(stored) = self.identity().and_then(|identity| identity.generator) {
            config = config.generator(Terrain::from_identity(&stored)?);
        }
        Ok(match self {
            Self::Wrld(path) => {
                let mut world = SparseResidentWorld::with_shape(shape, config)?;
                try_world_load(&mut world, &path)?;
                Plane::new(world).with_saver(move |world| world_save(world, &path))
            }
            Self::Database(database) => {
                Plane::new(SparseResidentWorld::with_shape(shape, config.store(*database))?)
            }
            Self::Fresh(path) => {
                let saver = to_new_file(path, |world: &mut HexWorld<_>, file| world.save_to(file));
                Plane::new(SparseResidentWorld::with_shape(shape, config)?).with_saver(saver)
            }
        })
    }
}
