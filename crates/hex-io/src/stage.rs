//! Holding input back until all of it is known to be sound.

use hex_core::Schema;
use hex_store::{HexWorld, Residency};
use tempfile::SpooledTempFile;

/// What a sparse world's spool keeps in memory before it moves to disk.
const SPOOL_BYTES: usize = 1 << 20;

/// A place for bytes that are read twice. It is in memory if the world is.
pub(crate) fn spool<R: Residency, S: Schema>(world: &HexWorld<R, S>) -> SpooledTempFile {
    let in_memory = if R::EVICTS { SPOOL_BYTES } else { usize::MAX };
    tempfile::spooled_tempfile_in(in_memory, world.residency().spill_folder())
}
