//! The options that choose a planet's terrain.

use std::fs::File;
use std::io::BufReader;
use std::path::PathBuf;

use anyhow::{Context, Result};
use hex_world::globe::Heightmap;

use crate::format::about;
use crate::parse;

#[derive(clap::Args)]
#[command(next_help_heading = "Heightmap")]
pub(super) struct HeightmapArgs {
    /// Take the ground from an equirectangular greyscale PNG, twice as wide as it is high
    #[arg(long, value_name = "FILE")]
    heightmap: Option<PathBuf>,
    /// The metres of the heightmap's black and white
    #[arg(long, value_name = "LOW,HIGH", requires = "heightmap", value_parser = parse::heights, allow_hyphen_values = true)]
    heights: Option<[f64; 2]>,
}

impl HeightmapArgs {
    pub(super) fn read(&self) -> Result<Option<Heightmap>> {
        let Some(file) = &self.heightmap else { return Ok(None) };
        let read = || -> Result<_> {
            let heights = self.heights.context(
                "the heightmap has no range: give the metres of black and white, \
                 as in --heights -11000,9000",
            )?;
            Ok(Heightmap::read_png(BufReader::new(File::open(file)?), heights)?)
        };
        about(file, read()).map(Some)
    }
}
