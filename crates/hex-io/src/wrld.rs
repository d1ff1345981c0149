//! The WRLD file, version 1. docs/formats.md gives its bytes.

mod read;
mod records;
mod write;

use hex_core::Schema;
use hex_store::{HexWorld, Residency};
pub use read::{WrldSummary, try_world_load, world_decode, world_load, world_read, wrld_verify};
pub use write::{Saved, world_save, world_save_lossless, world_write};

use crate::FileError;

const MAGIC: [u8; 4] = 0x5752_4C44_u32.to_le_bytes();
const VERSION: u32 = 1;

const HEADER_BYTES: usize = 16;
const CHUNK_HEADER_BYTES: usize = 12;
const RECORD_BYTES: usize = 6;

/// How much is read or written in one call to the system.
pub(crate) const BUFFER_BYTES: usize = 64 << 10;

/// One cell in a file: slot, colour, height and age.
type Record = [u8; RECORD_BYTES];

/// Passes a world that is usable and is wholly described by its chunks.
pub(crate) fn check_plain<R: Residency, S: Schema>(
    world: &HexWorld<R, S>,
) -> Result<(), FileError> {
    if world.generator().is_some() { Err(FileError::Scenery) } else { Ok(()) }
}
