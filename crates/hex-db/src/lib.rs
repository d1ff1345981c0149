//! The durable single-file store of `hex_world`: a `.hexdb` file, on SQLite.
//!
//! Give a [`Database`] to a sparse world as its store. Only `commit` and `close` change what the
//! file shows, so it always holds one whole commit.
//!
//! ```
//! use hex_core::Cell;
//! use hex_db::Database;
//! use hex_store::{ResidencyConfig, SparseResidentWorld, StoreError};
//!
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("game.hexdb");
//! let open = || -> Result<SparseResidentWorld, StoreError> {
//!     let database = Database::open_or_create(&path)?;
//!     SparseResidentWorld::new(ResidencyConfig::with_budget(1 << 20).store(database))
//! };
//! let mut world = open()?;
//! world.set_cell((-1, 5), Cell { color: 3, height: 0, age: 0 })?;
//! world.close()?;
//! assert_eq!(open()?.fetch_cell((-1, 5))?.color, 3);
//! # Ok::<(), std::io::Error>(())
//! ```
//!
//! [`save_as`] and [`load`] copy a whole world to and from a file, a [`Migration`] gives a
//! stored world a new schema, and [`Releases`] numbers a game's migrations.

mod connect;
mod copy;
mod database;
mod error;
mod head;
mod header;
mod link;
mod lock;
mod log;
mod main_file;
mod migrate;
mod page;
mod paths;
mod record;
mod stored_world;
mod summary;
mod tables;
mod verify;
mod written;

pub use copy::{Blobs, load, save_as, save_with_blobs};
pub use database::Database;
pub use error::{DbError, DbErrorKind};
pub use header::FORMAT_VERSION;
pub use migrate::{Converter, Migration, Releases, Upgrade};
pub use stored_world::{StoredPage, StoredWorld, stored_shape};
pub use verify::Verification;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/formats/hexdb.md")]
mod format {}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/database.md")]
mod database_page {}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/migration.md")]
mod migration_page {}
