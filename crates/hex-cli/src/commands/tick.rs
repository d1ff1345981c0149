//! `hexworld tick`

use anyhow::Result;
use hex_world::prelude::*;

use crate::resources::Resources;
use crate::stepping::Stepping;

#[derive(clap::Args)]
#[command(after_help = "A step ages every filled cell, then empties each whose age is at least \
                        B + L * (its filled neighbours) + W.")]
pub(crate) struct Args {
    #[command(flatten)]
    stepping: Stepping,
    /// The lifetime of a lone cell
    #[arg(long, value_name = "B", allow_negative_numbers = true)]
    base: i32,
    /// The steps that each filled neighbour adds
    #[arg(long, value_name = "L", default_value_t = 0, allow_negative_numbers = true)]
    lease: i32,
    /// The steps added for every cell
    #[arg(long, value_name = "W", default_value_t = 0, allow_negative_numbers = true)]
    window: i32,
}

impl Args {
    pub(crate) fn run(&self, resources: &Resources) -> Result<()> {
        self.stepping.open(resources)?.step(None, |world, steps| {
            Ok(fast_forward_decay(world, self.base, self.lease, self.window, steps)?)
        })
    }
}
