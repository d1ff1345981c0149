//! `hexworld life`

use anyhow::{Context, Result, bail};
use hex_world::prelude::*;

use crate::loss;
use crate::resources::Resources;
use crate::stepping::Stepping;

#[derive(clap::Args)]
#[command(
    after_help = "A filled cell is alive. Survivors keep their fields; newborns have colour 1. Under a \
                  Generations rule with N states, the colours from 2 to N - 1 are dying cells."
)]
pub(crate) struct Args {
    #[command(flatten)]
    stepping: Stepping,
    /// The rule in Golly's notation, such as B2/S34H, or 34/2/3H for Generations [default: that of
    /// an .rle file]
    #[arg(long)]
    rule: Option<LifeRule>,
}

impl Args {
    pub(crate) fn run(&self, resources: &Resources) -> Result<()> {
        let job = self.stepping.open(resources)?;
        let rule = match self.rule {
            Some(rule) => rule,
            None => {
                let text = job
                    .hints
                    .rule
                    .as_ref()
                    .context("the file names no rule; give one with --rule")?;
                if let Some(grid) = loss::grid(text) {
                    bail!(
                        "{grid} is not supported by `life`; give --rule to step on the open plane"
                    );
                }
                text.parse().with_context(|| format!("the file's rule is {text:?}"))?
            }
        };
        job.step(Some(rule), |world, steps| Ok(step_life(world, &rule, steps)?))
    }
}
