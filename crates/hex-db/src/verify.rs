//! Checking every record of a database.

mod chunks;

use std::fmt;

use hex_core::{Bitboard, ChunkKey, Planes, Schema, StoredSchema};
use hex_store::{Draft, StoreError, WorldIdentity};

use crate::head::Head;
use crate::tables::Tables;
use crate::{Database, DbError, DbErrorKind};
use chunks::{ChunkCheck, FilledCells};

/// What [`Database::verify`] found. It displays as one line for each fault.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Verification {
    /// The number of chunks checked.
    pub chunk_count: u64,
    /// The chunks whose page or summary is damaged or missing, or does not fit the other, in key
    /// order.
    pub damaged_chunks: Vec<ChunkKey>,
    /// The blobs that are damaged, in order.
    pub damaged_blobs: Vec<String>,
    /// What is wrong with the structure of the file.
    pub other_faults: Vec<String>,
}

impl Verification {
    /// Whether nothing is wrong.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::Cell;
    /// # use hex_db::{Database, save_as};
    /// # use hex_store::world_empty;
    /// # let folder = tempfile::tempdir()?;
    /// # let save = folder.path().join("game.hexdb");
    /// # let mut old = world_empty();
    /// # old.set_cell((0, 0), Cell { color: 3, height: 9, age: 0 });
    /// # save_as(&mut old, &save)?;
    /// // `save` has `Cell`s, with a colour of 3 and a height of 9 at the origin.
    /// assert!(Database::open_read_only(&save)?.verify()?.is_sound());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn is_sound(&self) -> bool {
        self.damaged_chunks.is_empty()
            && self.damaged_blobs.is_empty()
            && self.other_faults.is_empty()
    }

    /// Notes damage as a fault of the file, and passes any other error on.
    fn note(&mut self, outcome: Result<(), DbErrorKind>) -> Result<(), DbErrorKind> {
        let Err(DbErrorKind::Damaged(fault)) = outcome else { return outcome };
        self.other_faults.push(fault);
        Ok(())
    }
}

impl fmt::Display for Verification {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let chunks = self.damaged_chunks.iter().map(|key| format!("chunk {key} is damaged"));
        let blobs = self.damaged_blobs.iter().map(|name| format!("blob `{name}` is damaged"));
        let faults: Vec<_> = chunks.chain(blobs).chain(self.other_faults.clone()).collect();
        f.write_str(&if faults.is_empty() { "no damage".to_owned() } else { faults.join("\n") })
    }
}

impl Database {
    /// Reads every record, checks each page against its summary, and lists all that is damaged. It
    /// needs no schema, shape or generator.
    ///
    /// # Errors
    ///
    /// If the system fails to read the file. Damage is no error.
    ///
    /// # Examples
    ///
    /// ```
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("game.hexdb");
    /// # hex_db::save_as(&mut hex_store::world_empty(), &path)?;
    /// let found = hex_db::Database::open_read_only(&path)?.verify()?;
    /// assert!(found.is_sound(), "{found}");
    /// # Ok::<(), std::io::Error>(())
    /// ```
    pub fn verify(&self) -> Result<Verification, DbError> {
        verify(&self.session().tables, None).map_err(|kind| self.error(kind))
    }

    /// As [`verify`](Self::verify), and also reads each page as a world of the schema `S` would. So
    /// it lists the chunks that such a world would refuse, as after a change of `filled`.
    ///
    /// # Errors
    ///
    /// As [`verify`](Self::verify), or if the file holds another schema.
    ///
    /// # Examples
    ///
    /// ```
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("game.hexdb");
    /// # hex_db::save_as(&mut hex_store::world_empty(), &path)?;
    /// let found = hex_db::Database::open_read_only(&path)?.verify_as::<hex_core::Cell>()?;
    /// assert!(found.is_sound(), "{found}");
    /// # Ok::<(), std::io::Error>(())
    /// ```
    pub fn verify_as<S: Schema>(&self) -> Result<Verification, StoreError> {
        if let Some(stored) = self.identity() {
            let schema = StoredSchema::of::<S>().to_string();
            stored.check(&WorldIdentity { schema, ..stored.clone() })?;
        }
        let mut draft = Draft::<S>::new();
        let filled = Box::new(move |bytes: &[u8]| {
            let page = draft.page_mut();
            page.decode(bytes).ok().map(|()| Bitboard::from_fn(|slot| page.get(slot).is_filled()))
        });
        Ok(verify(&self.session().tables, Some(filled)).map_err(|kind| self.error(kind))?)
    }
}

fn verify(tables: &Tables, filled: Option<FilledCells>) -> Result<Verification, DbErrorKind> {
    let mut found = Verification::default();
    let Some(head) = &tables.head else { return Ok(found) };
    let chunks = verify_chunks(tables, head, filled, &mut found);
    found.note(chunks)?;
    for name in &tables.blob_names {
        match tables.read_blob(name) {
            Err(DbErrorKind::Damaged(_)) => found.damaged_blobs.push(name.clone()),
            outcome => drop(outcome?),
        }
    }
    let checked = tables.connection.pragma_query(None, "integrity_check", |row| {
        found.other_faults.extend(Some(row.get::<_, String>(0)?).filter(|line| line != "ok"));
        Ok(())
    });
    found.note(checked.map_err(Into::into))?;
    tables.connection.check_snapshot(!found.is_sound()).map(|()| found)
}

fn verify_chunks(
    tables: &Tables,
    head: &Head,
    filled: Option<FilledCells>,
    found: &mut Verification,
) -> Result<(), DbErrorKind> {
    let mut check = ChunkCheck::new(head, filled)?;
    let (mut page, mut failure) = (vec![0; check.page_byte_size()], Ok(()));
    let listed = tables.list(|key, summary| {
        found.chunk_count += 1;
        match (tables.read_page(key, &mut page), summary) {
            (Ok(Ok(())), Ok(summary)) if check.passes(key, &summary, &page) => {}
            (Ok(_) | Err(DbErrorKind::Damaged(_)), _) => found.damaged_chunks.push(key),
            (Err(error), _) => failure = Err(error),
        }
    });
    found.damaged_chunks.extend(check.late_failures());
    found.damaged_chunks.sort_unstable();
    failure.and(listed)
}
