//! `hexworld generate`

use std::path::PathBuf;

use anyhow::{Context, Result};
use hex_world::prelude::*;
use hex_world::{AnyShape, CHUNK_SIDE, Rectangle};

use crate::output::Output;
use crate::resources::{MAX_CHUNKS, Resources, World, check_chunk_count, temporary};
use crate::{progress, report};

const MAX_SIZE: i64 = (MAX_CHUNKS.isqrt() * CHUNK_SIDE as u64) as i64;

const MIN_SCALE: u32 = 4;

/// The values of `r` that are filled between two reports of progress.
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
    /// Make a map of N columns and N rows whose east and west edges join
    #[arg(long, requires = "size", group = "seams")]
    wrap: bool,
    /// As --wrap, and the north and south edges join too; the rows must be even in number
    #[arg(long, requires = "size", group = "seams")]
    torus: bool,
    /// The rows of a map that wraps [default: N]
    #[arg(long, value_name = "ROWS", requires = "seams")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=MAX_SIZE))]
    rows: Option<u32>,
    /// Leave out the shape of a map that wraps, so that a .wrld can hold it
    #[arg(long, requires = "seams")]
    lossy: bool,
    /// Keep the generator in the .hexdb, so that the terrain goes on as scenery
    #[arg(long, conflicts_with = "seams")]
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
        let mut output = Output::new(&self.out)?;
        output.lossy = self.lossy;
        let scale = self.scale.unwrap_or_else(|| self.default_scale());
        let settings = TerrainSettings { scale, sea_level: self.sea_level, ..Default::default() };
        let mut terrain = Terrain::with_settings(self.seed, settings)?;
        let mut shape = AnyShape::default();
        if let Some(map) = self.map()? {
            shape = AnyShape::from_identity(&map.identity()).context("the map has no name")?;
            terrain = terrain.wrapping(map);
        }
        let config = temporary(resources.budget());
        let config = if self.endless { config.generator(terrain.clone()) } else { config };
        let mut world = World::with_shape(shape, config)?;
        output.check(&world, 0)?;

        let size = self.size.unwrap_or(0);
        let square = (size > 0).then(|| Region::new((0, 0), (size - 1, size - 1)));
        if let Some(region) = shape.bounds().or(square) {
            fill(&mut world, region, &terrain)?;
        }
        output.save(&mut world)?;
        let (out, cells) = (self.out.display(), world.cell_count());
        report::done(format_args!("{out}: {cells} cells, scale {scale}"));
        Ok(())
    }

    fn map(&self) -> Result<Option<Rectangle>> {
        let Some(size) = self.size.filter(|_| self.wrap || self.torus) else { return Ok(None) };
        let map = Rectangle::new(size as u32, self.rows.unwrap_or(size as u32))?;
        Ok(Some(if self.torus { map.torus()? } else { map.wrapping()? }))
    }

    /// A map narrower than its continents can be all sea, so a small one gets small continents.
    fn default_scale(&self) -> u32 {
        let usual = TerrainSettings::default().scale;
        let size = self.size.filter(|_| !self.endless);
        size.map_or(usual, |size| (size as u32 / 3).clamp(MIN_SCALE, usual))
    }
}

/// Fills in bands of whole rows. Bands of `q` would slant across a seam, and be filled twice.
fn fill(world: &mut World, region: Region, terrain: &Terrain) -> Result<()> {
    let (min, max) = (region.min(), region.max());
    if world.shape().period().is_some() {
        check_chunk_count(world.shape().chunk_keys(region).count() as u64)?;
    }
    let bar = progress::bar("generating", region.size().1);
    for first in (min.r..=max.r).step_by(BAND as usize) {
        let band = Region::new((min.q, first), (max.q, max.r.min(first + BAND - 1)));
        world.fill_from(band, terrain)?;
        bar.inc(band.size().1);
    }
    Ok(())
}
