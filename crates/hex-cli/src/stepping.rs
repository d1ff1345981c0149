//! What `tick` and `life` share: open, step, and save all of the steps or none.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use hex_world::ChangeCursor;
use hex_world::prelude::*;

use crate::format::{Format, about};
use crate::input::{Access, Hints, Input};
use crate::output::{Output, is_same_file};
use crate::resources::{MAX_CHUNKS, Resources, World, check_chunk_count};
use crate::{progress, report};

/// Steps are taken in batches, with progress and the limit on chunks seen to between them. In this
/// many, life spreads by one chunk at most.
const FIRST_BATCH: u64 = hex_world::CHUNK_SIDE as u64;

/// A moving pattern leaves a *trail* of emptied chunks. If a batch's trail is longer than this, and
/// than the number of chunks in use, the next batch is halved.
const MAX_TRAIL_CHUNKS: usize = 256;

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
    /// Leave out cells, a shape or blobs that the output's format cannot hold
    #[arg(long)]
    lossy: bool,
}

/// A world that is open to be stepped, and where it goes afterwards.
pub(crate) struct Job<'a> {
    options: &'a Stepping,
    world: World,
    pub(crate) hints: Hints,
    output: Output<'a>,
}

impl Stepping {
    pub(crate) fn open(&self, resources: &Resources) -> Result<Job<'_>> {
        let (format, in_place) = (self.input.format()?, self.is_in_place());
        ensure!(
            !in_place || matches!(format, Format::Wrld | Format::Hexdb),
            "updating a .{} file would lose whatever else it holds; name another file with -o",
            format.extension()
        );
        let mut output = Output::new(self.out.as_ref().unwrap_or(&self.input.file))?;
        output.lossy = self.lossy;
        let access = if in_place { Access::Update } else { Access::Read };
        let (world, hints) = self.input.open(resources, access)?;
        Ok(Job { options: self, world, hints, output })
    }

    fn is_in_place(&self) -> bool {
        self.out.as_ref().is_none_or(|out| is_same_file(out, &self.input.file))
    }
}

impl Job<'_> {
    /// Calls `take` with counts of steps that add up to those asked for, then saves the world.
    /// `rule` replaces the one that the input names.
    pub(crate) fn step(
        self,
        rule: Option<LifeRule>,
        take: impl FnMut(&mut World, u64) -> Result<()>,
    ) -> Result<()> {
        let Self { options, mut world, hints, mut output } = self;
        let file = &options.input.file;
        output.inherit(hints, rule);
        let end = world.tick().checked_add(options.steps).context("the tick would overflow")?;
        output.check(&world, end)?;
        about(file, step_until(&mut world, end, take))?;
        if options.is_in_place() && world.is_durable() {
            about(file, world.commit())?;
        } else {
            output.save(&mut world)?;
        }
        report::done(format_args!("tick {end}: {} cells", world.cell_count()));
        Ok(())
    }
}

fn step_until(
    world: &mut World,
    end: u64,
    mut take: impl FnMut(&mut World, u64) -> Result<()>,
) -> Result<()> {
    let (total, original) = (end - world.tick(), world.chunk_keys());
    let mut cursor = world.change_cursor();
    let (bar, mut batch) = (progress::bar("stepping", total), FIRST_BATCH);
    while world.tick() < end {
        let (steps, chunks_before) = (batch.min(end - world.tick()), world.chunk_count());
        take(world, steps)?;
        let growth = world.chunk_count().saturating_sub(chunks_before) as u64;
        let trail = drop_trail(world, &mut cursor, &original)?;
        if growth > 0 {
            check_chunk_count(world.chunk_count() as u64)?;
        }
        bar.inc(steps);
        // Long batches are cheaper, but must not carry a growing world far past the limit, nor
        // fill the budget with a trail.
        batch = match growth > MAX_CHUNKS / 64 || trail > MAX_TRAIL_CHUNKS.max(world.chunk_count())
        {
            true => FIRST_BATCH.max(batch / 2),
            false => batch.saturating_mul(4).min(1024.max(total / 64)),
        };
    }
    Ok(())
}

/// Removes the chunks that steps have made and emptied again, as a glider does, and counts them.
/// The `original` chunks, in key order, are the user's and stay.
fn drop_trail(
    world: &mut World,
    cursor: &mut ChangeCursor,
    original: &[ChunkKey],
) -> Result<usize> {
    // Where there is scenery, an empty chunk records that the scenery has died.
    if world.generator().is_some() || world.chunk_count() == original.len() {
        return Ok(0);
    }
    let changed = world.changes(cursor).map_or_else(|_| world.chunk_keys(), |feed| feed.changed);
    let mut dropped = 0;
    for key in changed.into_iter().filter(|key| original.binary_search(key).is_err()) {
        if world.read_chunk(key)?.is_some_and(|chunk| chunk.filled().is_empty()) {
            dropped += usize::from(world.remove_chunk(key)?);
        }
    }
    Ok(dropped)
}
