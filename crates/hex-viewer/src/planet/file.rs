//! Opening the planet that the command line names, with a way to save it.

use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use hex_world::globe::Heightmap;
use hex_world::prelude::*;

use super::Globe;
use crate::args::Args;
use crate::saving::to_new_file;
use crate::screenshot::check_folder;

/// The file that keeps the planet. It may not exist yet.
pub(super) fn path(args: &Args) -> PathBuf {
    let stem = args.heightmap.as_deref().and_then(Path::file_stem);
    let name = stem.map_or(args.seed().to_string(), |stem| stem.to_string_lossy().into_owned());
    args.file.clone().unwrap_or_else(|| format!("planet-{name}.hexdb").into())
}

pub(super) fn open(args: &Args, path: &Path) -> Result<Globe> {
    let is_database = path.extension().is_some_and(|end| end.eq_ignore_ascii_case("hexdb"));
    ensure!(is_database, "{}: only a .hexdb file can hold a planet", path.display());
    let config = config(args)?;
    let mut planet = if path.exists() {
        let open =
            if args.screenshot.is_some() { Database::open_read_only } else { Database::open };
        let planet = Planet::new(config.store(open(path)?));
        Globe::new(planet.with_context(|| format!("cannot open {}", path.display()))?)
    } else {
        check_folder(path)?;
        let saver =
            to_new_file(path.to_owned(), |planet: &mut Planet<_>, file| planet.save_to(file));
        Globe::new(Planet::new(config)?).with_saver(saver)
    };
    // Looking and playing change no file.
    planet.set_autosave(None);
    Ok(planet)
}

fn config(args: &Args) -> Result<PlanetConfig> {
    let config = match args.heightmap.as_ref().zip(args.heights) {
        Some((file, heights)) => {
            let read =
                || anyhow::Ok(Heightmap::read_png(BufReader::new(File::open(file)?), heights)?);
            PlanetConfig::with_terrain(read().with_context(|| file.display().to_string())?)
        }
        None => PlanetConfig::with_seed(args.seed()),
    };
    let (refine_distance, max_leaves) = (args.detail.into(), 400_000);
    let lod =
        LodSettings { refine_distance, max_leaves, max_transitions: 128, ..Default::default() };
    Ok(args.radius.into_iter().fold(config.lod(lod), PlanetConfig::radius_m))
}
