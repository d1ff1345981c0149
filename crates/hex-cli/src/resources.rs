//! The threads and memory that every command may use.

use anyhow::{Result, ensure};
use hex_world::AnyShape;
use hex_world::prelude::*;

use crate::parse;
use crate::spill;

/// Every file is worked on as a sparse world, so that a small one cannot fill memory.
pub(crate) type World = SparseResidentWorld<AnyShape>;

const DEFAULT_BUDGET: usize = 256 << 20;

/// The most chunks in a world that a command builds. Each takes about 100 bytes of memory outside
/// the budget, and up to 4 KiB of temporary file.
pub(crate) const MAX_CHUNKS: u64 = hex_world::io::MAX_IMPORT_CHUNKS;

#[derive(clap::Args)]
#[command(next_help_heading = "Resources")]
pub(crate) struct Resources {
    /// Threads to use [default: one for each core]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Memory for cells, such as 4096, 64KiB or 1GiB; the rest goes to disk [default: 256MiB]
    #[arg(long, global = true, value_name = "SIZE", value_parser = parse::budget)]
    pub(crate) budget: Option<usize>,
}

impl Resources {
    pub(crate) fn start_threads(&self) -> Result<()> {
        if let Some(threads) = self.threads {
            rayon::ThreadPoolBuilder::new().num_threads(threads.into()).build_global()?;
        }
        Ok(())
    }

    pub(crate) fn budget(&self) -> usize {
        self.budget.unwrap_or(DEFAULT_BUDGET)
    }
}

/// The configuration of a world that has no database.
pub(crate) fn temporary(budget: usize) -> ResidencyConfig {
    ResidencyConfig::with_budget(budget).spill_folder(spill::folder())
}

pub(crate) fn check_chunk_count(count: u64) -> Result<()> {
    ensure!(count <= MAX_CHUNKS, "{count} chunks are past the limit of {MAX_CHUNKS}");
    Ok(())
}
