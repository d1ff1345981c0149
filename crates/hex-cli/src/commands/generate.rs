//! `hexworld generate`

use std::path::PathBuf;

use anyhow::Result;
use hex_world::CHUNK_SIDE;
use hex_world::prelude::*;

use crate::output::Output;
use crate::resources::{MAX_CHUNKS, Resources, World, temporary};
use crate::{progress, report};

const MAX_SIZE: i64 = (MAX_CHUNKS.isqrt() * CHUNK_SIDE as u64) as i64;

const MIN_SCALE: u32 = 4;

/// The values of `q` that are filled between two reports of progress.
const BAND: i32 = 8 * CHUNK_SIDE as i32;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The file to write: .wrld, .hexdb, .csv or .png
    out: PathBuf,
    /// The same seed and settings give the same terrain
    #[arg(long, value_name = "S", default_value = "0", value_parser = crate::parse::seed, allow_negative_numbers = true)]
    seed: u64,
    /// Fill the cells with q and r in 0..N
    #[arg(
        long,
        value_name = "N",
        required_unless_present = "endless",
        allow_negative_numbers = true
    )]
    #[arg(value_parser = clap::value_parser!(i32).range(0..=MAX_SIZE))]
    size: Option<i32>,
    /// Keep the generator in the .hexdb, so that the terrain goes on as scenery
    #[arg(long)]
    endless: bool,
    /// About how many cells a continent is across [default: a third of N, from 4 to 256]
    #[arg(long, value_name = "CELLS")]
    scale: Option<u32>,
    /// From -100, nearly all land, to 100, nearly all sea
    #[arg(long, value_name = "LEVEL", default_value_t = TerrainSettings::default().sea_level)]
    #[arg(allow_negative_numbers = true)]
    sea_level: i32,
}

impl Args {
    pub(crate) fn run(&self, resources: &Resources) -> Result<()> {
        let output = Output::new(&self.out)?;
        let scale = self.scale.unwrap_or_else(|| self.default_scale());
        let settings = TerrainSettings { scale, sea_level: self.sea_level, ..Default::default() };
        let terrain = Terrain::with_settings(self.seed, settings)?;
        let config = temporary(resources.budget())?;
        let mut world =
            World::new(if self.endless { config.generator(terrain.clone()) } else { config })?;
        output.check(&world, 0)?;

        let size = self.size.unwrap_or(0);
        let bar = progress::bar("generating", size as u64);
        for first in (0..size).step_by(BAND as usize) {
            let end = size.min(first + BAND);
            world.fill_from(Region::new((first, 0), (end - 1, size - 1)), &terrain)?;
            bar.set_position(end as u64);
        }
        drop(bar);
        output.save(&mut world)?;
        let (out, cells) = (self.out.display(), world.cell_count());
        report::done(format_args!("{out}: {cells} cells, scale {scale}"));
        Ok(())
    }

    /// A map narrower than its continents can be all sea, so a small one gets small continents.
    fn default_scale(&self) -> u32 {
        let usual = TerrainSettings::default().scale;
        let size = self.size.filter(|_| !self.endless);
        size.map_or(usual, |size| (size as u32 / 3).clamp(MIN_SCALE, usual))
    }
}
