//! File formats and pictures for `hex_world`.
//!
//! Everything here streams, so a sparse world keeps its budget. Reading *adds* to a world, and
//! checks all of its input first, so a damaged file changes nothing.
//!
//! ```
//! use hex_core::Cell;
//!
//! let mut world = hex_store::world_empty();
//! world.set_cell((-1, 5), Cell { color: 3, height: 0, age: 0 });
//! let mut bytes = Vec::new();
//! hex_io::world_write(&world, &mut bytes)?;
//!
//! let mut copy = hex_store::world_empty();
//! assert_eq!(hex_io::world_read(&mut copy, &bytes[..])?, 1);
//! assert_eq!(copy.content_hash(), world.content_hash());
//! # Ok::<(), hex_io::FileError>(())
//! ```

mod error;
mod replace;
mod stage;
mod wrld;

pub use error::{FileError, WrldFault};
pub use replace::replace_file;
pub use wrld::{
    Saved, try_world_load, world_decode, world_load, world_read, world_save, world_save_lossless,
    world_write,
};
