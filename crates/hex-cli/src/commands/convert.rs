//! `hexworld convert`

use std::path::PathBuf;

use anyhow::{Result, ensure};
use hex_world::prelude::*;

use crate::format::about;
use crate::input::{Access, Input, Unserved};
use crate::output::{Output, is_same_file};
use crate::own_fields::OwnFields;
use crate::resources::{Resources, World, check_chunk_count, temporary};
use crate::{loss, parse, report};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    input: Input,
    /// The file to write: .wrld, .hexdb, .rle, .csv or .png
    out: PathBuf,
    /// Copy only the cells between two corners, scenery included, into a plain world
    #[arg(long, value_name = "Q,R,Q,R", value_parser = parse::region, allow_hyphen_values = true)]
    region: Option<Region>,
    /// The rule to name in an .rle file [default: that of an .rle input, or B2/S34H]
    #[arg(long, help_heading = "Formats")]
    rule: Option<LifeRule>,
    /// Leave out cells, a shape or blobs that the output's format cannot hold
    #[arg(long)]
    lossy: bool,
}

impl Args {
    pub(crate) fn run(&self, resources: &Resources) -> Result<()> {
        let mut output = Output::new(&self.out)?;
        ensure!(!is_same_file(&self.input.file, &self.out), "the input and output are one file");
        let (mut world, hints) = match self.input.open(resources, Access::Read) {
            Err(error) if Unserved::has_fields(&error) && output.is_table() => {
                let cells = output.save_fields(&OwnFields::open(&self.input.file, self.region)?)?;
                report::done(format_args!("{}: {cells} cells", self.out.display()));
                return Ok(());
            }
            opened => opened?,
        };
        if let Some(region) = self.region {
            output.lost = about(&self.input.file, loss::beside_cells(&world))?;
            world = about(&self.input.file, bake(&world, region))?;
        }
        output.lossy = self.lossy;
        output.inherit(hints, self.rule);
        output.save(&mut world)?;
        report::done(format_args!("{}: {} cells", self.out.display(), world.cell_count()));
        Ok(())
    }
}

/// A plain world with the cells of a region, in what `world` leaves of its budget. Cells past a
/// seam keep their own positions.
fn bake(world: &World, region: Region) -> Result<World> {
    let shape = *world.shape();
    let keys = match world.generator() {
        Some(_) => scenery_chunks(shape, region)?,
        None => world.chunk_keys(),
    };
    let unused = world.byte_budget() - world.resident_byte_size();
    let mut baked = World::new(temporary(unused.max(Cell::PAGE_BYTE_SIZE)))?;
    for key in keys {
        let covered = shape.region_mask(region, key);
        if !covered.is_empty()
            && let Some(chunk) = world.read_chunk(key)?
        {
            let cell = |slot| if covered.get(slot) { chunk.get(slot) } else { Cell::EMPTY };
            baked.fill_region(key.region(), |position| cell(position.slot()))?;
        }
    }
    baked.set_tick(world.tick());
    Ok(baked)
}

/// The chunks that a region covers. A region past the limit is refused before they are listed.
fn scenery_chunks(shape: impl Shape, region: Region) -> Result<Vec<ChunkKey>> {
    for piece in shape.pieces(region) {
        let (low, high) = (piece.min().chunk_key(), piece.max().chunk_key());
        check_chunk_count(Region::new((low.q(), low.r()), (high.q(), high.r())).cell_count())?;
    }
    let keys: Vec<_> = shape.chunk_keys(region).collect();
    check_chunk_count(keys.len() as u64).map(|()| keys)
}
