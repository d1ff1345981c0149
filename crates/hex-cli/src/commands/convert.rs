//! `hexworld convert`

use std::io::{Write, stdout};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use hex_world::prelude::*;

use crate::format::about;
use crate::input::{Access, Hints, Input, WorldJob};
use crate::output::{Output, is_same_file};
use crate::parse;
use crate::resources::{Resources, World, check_chunk_count};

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
    rule: Option<String>,
    /// Leave out cells that the output's format cannot hold
    #[arg(long)]
    lossy: bool,
}

struct Job<'a> {
    args: &'a Args,
    resources: &'a Resources,
}

impl Args {
    pub(crate) fn run(&self, resources: &Resources) -> Result<()> {
        Output::new(&self.out)?;
        ensure!(!is_same_file(&self.input.file, &self.out), "the input and output are one file");
        self.input.open(resources, Access::Read, &Job { args: self, resources })
    }

    fn save<H: Shape>(&self, mut world: World<H>, hints: Hints) -> Result<()> {
        let mut output = Output::new(&self.out)?;
        (output.lossy, output.layout) = (self.lossy, self.input.layout);
        output.rule = self.rule.clone().or(hints.rule);
        output.save(&mut world)?;
        Ok(writeln!(stdout(), "{}: {} cells", self.out.display(), world.cell_count())?)
    }
}

impl WorldJob for Job<'_> {
    fn run_on<H: Shape>(&self, world: World<H>, hints: Hints) -> Result<()> {
        let Self { args, resources } = self;
        let Some(region) = args.region else { return args.save(world, hints) };
        args.save(about(&args.input.file, bake(&world, region, resources))?, hints)
    }
}

fn bake<H: Shape>(world: &World<H>, region: Region, resources: &Resources) -> Result<World> {
    let mut keys = world.chunk_keys();
    if let Some(region) = world.generator().and(world.shape().clip(region)) {
        let (low, high) = (region.min().chunk_key(), region.max().chunk_key());
        check_chunk_count(Region::new((low.q(), low.r()), (high.q(), high.r())).cell_count())?;
        keys = region.chunk_keys().collect();
    }
    let mut baked = World::new(resources.config())?;
    for key in keys {
        if let Some(part) = region.intersection(key.region())
            && let Some(chunk) = world.read_chunk(key)?
        {
            baked.fill_region(part, |position| chunk.get(position.slot()))?;
        }
    }
    baked.set_tick(world.tick());
    Ok(baked)
}
