//! `hexworld life`

use anyhow::{Context, Result};
use hex_world::prelude::*;

use crate::resources::Resources;
use crate::stepping::Stepping;

#[derive(clap::Args)]
#[command(
    after_help = "A filled cell is alive. Survivors keep their fields; newborns have colour 1."
)]
pub(crate) struct Args {
    #[command(flatten)]
    stepping: Stepping,
    /// The rule in Golly's notation, such as B2/S34H [default: that of an .rle file]
    #[arg(long)]
    rule: Option<LifeRule>,
}

impl Args {
    pub(crate) fn run(&self, resources: &Resources) -> Result<()> {
        let (world, mut hints) = self.stepping.open(resources)?;
        let rule = match self.rule {
            Some(rule) => rule,
            None => {
                let text = hints.rule.context("the file names no rule; give one with --rule")?;
                text.parse().with_context(|| format!("the file's rule is {text:?}"))?
            }
        };
        hints.rule = Some(rule.to_string());
        self.stepping.step(world, hints, |world, steps| Ok(step_life(world, &rule, steps)?))
    }
}
