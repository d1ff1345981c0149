//! What `tick` and `life` share: open, step, and save all of the steps or none.

use std::io::{Write, stdout};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use crate::format::{Format, about};
use crate::input::{Access, Hints, Input};
use crate::output::{Output, is_same_file};
use crate::progress;
use crate::resources::{MAX_CHUNKS, Resources, World, check_chunk_count};

/// Steps are taken in batches, with progress and the limit on chunks seen to between them. In this
/// many, life spreads by one chunk at most.
const FIRST_BATCH: u64 = hex_world::CHUNK_SIDE as u64;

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
    /// Opens the world to pass to [`step`](Self::step).
    pub(crate) fn open(&self, resources: &Resources) -> Result<(World, Hints)> {
        let (format, in_place) = (self.input.format()?, self.is_in_place());
        ensure!(
            !in_place || matches!(format, Format::Wrld | Format::Hexdb),
            "updating a .{} file would lose whatever else it holds; name another file with -o",
            format.extension()
        );
        self.output()?;
        self.input.open(resources, if in_place { Access::Update } else { Access::Read })
    }

    /// Calls `take` with counts of steps that add up to those asked for, then saves the world.
    pub(crate) fn step(
        &self,
        mut world: World,
        hints: Hints,
        mut take: impl FnMut(&mut World, u64) -> Result<()>,
    ) -> Result<()> {
        let (mut output, file) = (self.output()?, &self.input.file);
        (output.lossy, output.layout, output.rule) = (self.lossy, self.input.layout, hints.rule);
        let end = world.tick().checked_add(self.steps).context("the tick would overflow")?;
        output.check(&world, end)?;

        let (bar, mut batch) = (progress::bar("stepping", self.steps), FIRST_BATCH);
        while world.tick() < end {
            let (steps, chunks_before) = (batch.min(end - world.tick()), world.chunk_count());
            about(file, take(&mut world, steps))?;
            let growth = (world.chunk_count() - chunks_before) as u64;
            if growth > 0 {
                about(file, check_chunk_count(world.chunk_count() as u64))?;
            }
            bar.inc(steps);
            // Long batches are cheaper, but must not carry a growing world far past the limit.
            batch = match growth > MAX_CHUNKS / 64 {
                true => FIRST_BATCH.max(batch / 2),
                false => (batch * 4).min(1024.max(self.steps / 64)),
            };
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
