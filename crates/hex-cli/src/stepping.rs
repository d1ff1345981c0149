//! What `tick` and `life` share: open, step, and save all of the steps or none.

use std::io::{Write, stdout};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use hex_world::prelude::*;

use crate::format::{Format, about};
use crate::input::{Access, Hints, Input, WorldJob};
use crate::output::{Output, is_same_file};
use crate::progress;
use crate::resources::{Resources, World, check_chunk_count};

/// Steps are taken in batches, which grow until one takes this long.
const BATCH_TIME: Duration = Duration::from_millis(200);

#[derive(clap::Args)]
pub(crate) struct Stepping {
    #[command(flatten)]
    input: Input,
    /// How many steps to take
    #[arg(long, value_name = "N", default_value_t = 1, allow_negative_numbers = true)]
    steps: u64,
    /// Write the result here and only read FILE [default: update FILE, atomically]
    #[arg(short, long, value_name = "OUT")]
    out: Option<PathBuf>,
    /// Leave out cells that the output's format cannot hold
    #[arg(long)]
    lossy: bool,
}

impl Stepping {
    /// Opens the input for `job`, which is to call [`step`](Self::step).
    pub(crate) fn open(&self, resources: &Resources, job: &impl WorldJob) -> Result<()> {
        let format = self.input.format()?;
        ensure!(
            self.out.is_some() || matches!(format, Format::Wrld | Format::Hexdb),
            "updating a .{} file would lose whatever else it holds; name an output with -o",
            format.extension()
        );
        self.output()?;
        self.input.open(
            resources,
            if self.is_in_place() { Access::Update } else { Access::Read },
            job,
        )
    }

    /// Calls `take` with counts of steps that add up to those asked for, then saves the world.
    pub(crate) fn step<H: Shape>(
        &self,
        mut world: World<H>,
        hints: Hints,
        mut take: impl FnMut(&mut World<H>, u64) -> Result<()>,
    ) -> Result<()> {
        let (mut output, file) = (self.output()?, &self.input.file);
        (output.lossy, output.layout, output.rule) = (self.lossy, self.input.layout, hints.rule);
        let end = world.tick().checked_add(self.steps).context("the tick would overflow")?;
        output.check(&world, end)?;

        let (bar, chunks_before) = (progress::bar("stepping", self.steps), world.chunk_count());
        let mut batch: u64 = if bar.is_hidden() { 4096 } else { 16 };
        while world.tick() < end {
            let (start, steps) = (Instant::now(), batch.min(end - world.tick()));
            about(file, take(&mut world, steps))?;
            check_chunk_count(world.chunk_count().saturating_sub(chunks_before) as u64)?;
            bar.inc(steps);
            batch = if start.elapsed() < BATCH_TIME { batch.saturating_mul(2) } else { batch };
        }
        drop(bar);

        if self.is_in_place() && world.is_durable() {
            about(file, world.commit())?;
        } else {
            output.save(&mut world)?;
        }
        Ok(writeln!(stdout(), "tick {end}: {} cells", world.cell_count())?)
    }

    fn output(&self) -> Result<Output<'_>> {
        Output::new(self.out.as_ref().unwrap_or(&self.input.file))
    }

    fn is_in_place(&self) -> bool {
        self.out.as_ref().is_none_or(|out| is_same_file(out, &self.input.file))
    }
}
