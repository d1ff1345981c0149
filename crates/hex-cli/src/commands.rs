//! The list of commands. Each has a file with its `Args`, whose `run` does the work.

mod convert;
mod demo;
mod generate;
mod globe;
mod info;
mod life;
mod path;
mod render;
mod tick;
mod verify;

use anyhow::Result;

use crate::resources::Resources;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Fills a large world, decays it in memory and under a budget, and compares the results
    Demo(demo::Args),
    /// Prints a world's tick, counts and hash
    Info(info::Args),
    /// Makes seeded terrain
    Generate(generate::Args),
    /// Takes decay steps
    Tick(tick::Args),
    /// Takes steps of a birth and survival rule
    Life(life::Args),
    /// Finds a cheapest route
    Path(path::Args),
    /// Draws a world as a PNG
    Render(render::Args),
    /// Copies a world to another format
    Convert(convert::Args),
    /// Checks every record of a file
    Verify(verify::Args),
    /// Draws or exports the planet as it is seen from one place
    Globe(globe::Args),
}

impl Command {
    pub(crate) fn run(self, resources: &Resources) -> Result<()> {
        match self {
            Self::Demo(args) => args.run(resources),
            Self::Info(args) => args.run(resources),
            Self::Generate(args) => args.run(resources),
            Self::Tick(args) => args.run(resources),
            Self::Life(args) => args.run(resources),
            Self::Path(args) => args.run(resources),
            Self::Render(args) => args.run(resources),
            Self::Convert(args) => args.run(resources),
            Self::Verify(args) => args.run(resources),
            Self::Globe(args) => args.run(resources),
        }
    }
}
