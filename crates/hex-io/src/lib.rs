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

#[cfg(feature = "csv")]
mod csv;
mod error;
#[cfg(feature = "png")]
mod heightmap;
mod line_feeds;
mod packing;
#[cfg(feature = "png")]
mod picture;
mod replace;
mod replica;
mod rle;
mod span;
mod stage;
#[cfg(feature = "tiled")]
mod tmx;
mod wrld;

#[cfg(feature = "csv")]
pub use self::csv::{CsvOptions, CsvTable, CsvWriter, csv_read, csv_read_with, csv_write};
pub use error::{FileError, WrldFault};
#[cfg(feature = "png")]
pub use heightmap::{
    Greys, HeightEncoding, Relief, heightmap_layout, heightmap_read, heightmap_write,
};
#[cfg(feature = "png")]
pub use picture::{Extent, Picture, Rgb};
pub use replace::{Unsynced, replace_file, resolve_output};
#[doc(hidden)]
pub use replica::wire;
pub use replica::{
    MessageInfo, Publisher, Replica, ReplicaError, load_rows, save_rows, world_from_bytes,
    world_to_bytes, write_world_bytes,
};
pub use rle::{RlePattern, rle_read, rle_states, rle_write, rle_write_with};
pub use stage::MAX_IMPORT_CHUNKS;
#[cfg(feature = "tiled")]
pub use tiled;
#[cfg(feature = "tiled")]
pub use tmx::{TmxMap, TmxTile, tmx_load, tmx_load_with, tmx_read, tmx_read_with};
pub use wrld::{
    Saved, WrldSummary, try_world_load, world_decode, world_load, world_read, world_save,
    world_save_lossless, world_write, wrld_verify,
};

/// What the planet's pictures and tables share with the plane's. It is not for users.
#[doc(hidden)]
pub mod engine {
    #[cfg(feature = "csv")]
    pub use crate::csv::table::{Columns, Row, read_table, text};
    #[cfg(feature = "csv")]
    pub use crate::csv::{column::Column, number::float};
    #[cfg(feature = "png")]
    pub use crate::picture::raster::{draw_route, write_png};
}
