//! Checking every record of a database.

use std::fmt;

use hex_core::ChunkKey;

use crate::fields::StoredField;
use crate::tables::Tables;
use crate::{Database, DbError, DbErrorKind};

/// What [`Database::verify`] found. It displays as one line for each fault.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Verification {
    /// The number of chunks checked.
    pub chunk_count: u64,
    /// The chunks whose page or summary is damaged or missing, in key order.
    pub damaged_chunks: Vec<ChunkKey>,
    /// The blobs that are damaged, in order.
    pub damaged_blobs: Vec<String>,
    /// What is wrong with the structure of the file.
    pub other_faults: Vec<String>,
}

impl Verification {
    /// Whether nothing is wrong.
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
    /// Reads every record, and lists all that are damaged. It needs no schema, shape or generator.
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
        verify(&self.session().tables).map_err(|kind| self.error(kind))
    }
}

fn verify(tables: &Tables) -> Result<Verification, DbErrorKind> {
    let mut found = Verification::default();
    let Some(head) = &tables.head else { return Ok(found) };
    let fields = StoredField::all(&head.identity.schema)?;
    let mut page = vec![0; fields.iter().map(StoredField::plane_byte_size).sum()];
    let mut failure = Ok(());
    let listed = tables.list(|key, summary| {
        found.chunk_count += 1;
        match tables.read_page(key, &mut page) {
            Ok(Ok(())) if summary.is_ok() => {}
            Ok(_) | Err(DbErrorKind::Damaged(_)) => found.damaged_chunks.push(key),
            Err(error) => failure = Err(error),
        }
    });
    failure.and(found.note(listed))?;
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
    found.note(checked.map_err(Into::into)).map(|()| found)
}
