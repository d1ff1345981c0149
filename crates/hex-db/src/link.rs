//! A SQLite connection that watches its file: it numbers commits, and copies the log into the main
//! file only while the two still belong together.

use std::fs::Metadata;
use std::hash::{BuildHasher, RandomState};
use std::ops::Deref;

use rusqlite::Connection;
use rusqlite::config::DbConfig;

use crate::main_file::MainFile;
use crate::{DbErrorKind, FORMAT_VERSION, log};

/// The log is copied into the main file at this many pages (14 MiB), so that a page that many
/// commits touch is copied once.
const CHECKPOINT_PAGES: u32 = 3500;

/// A connection and its file. It dereferences to the connection.
#[derive(Debug)]
pub(crate) struct Link {
    connection: Connection,
    /// Our own handle to the file. Fields drop in order, so it comes after the connection, which it
    /// must outlive.
    file: MainFile,
    role: Role,
}

#[derive(Debug)]
pub(crate) enum Role {
    /// Sees one commit for as long as it lives, by SQLite's own locks. A writer has this role too,
    /// until it [starts](Link::start_writing).
    Reader,
    /// Reads the main file alone, as it has no way to share a log with writers.
    LoneReader {
        /// Whether writers know to leave the main file alone.
        is_frozen: bool,
        at_opening: Metadata,
    },
    Writer(Numbering),
    /// Writes a new file that no one sees until it is whole, and so has no log.
    Drafter,
}

/// What a writer knows of its commit numbers, which [`log`] explains.
#[derive(Debug)]
pub(crate) struct Numbering {
    /// The main file's number is in `first..=last`, wrapping, unless somebody has overwritten it.
    first: u32,
    last: u32,
    /// Whether the log is empty, so that the next commit starts a new series of numbers.
    starts_afresh: bool,
    /// SQLite's count of changed rows at the last commit.
    changes: u64,
}

impl Link {
    pub(crate) fn new(
        connection: Connection,
        file: MainFile,
        role: Role,
    ) -> Result<Self, DbErrorKind> {
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
        Ok(Self { connection, file, role })
    }

    /// Makes this connection the writer. Commits that a crash left in the log are first copied into
    /// the main file, as far as readers allow.
    pub(crate) fn start_writing(&mut self) -> Result<(), DbErrorKind> {
        if log::has_commits(self.file.path())? {
            self.empty_log();
        }
        self.role = Role::Writer(Numbering {
            first: self.file.header()?.commit_number,
            last: self.number("schema_version")?,
            starts_afresh: !log::has_commits(self.file.path())?,
            changes: self.total_changes(),
        });
        Ok(())
    }

    /// Fails if the file was moved or overwritten while it was open, as a commit would then not
    /// reach the file at its path.
    pub(crate) fn check_in_place(&self) -> Result<(), DbErrorKind> {
        match &self.role {
            Role::Writer(numbers) if !(self.file.is_at_its_path() && numbers.fit(&self.file)) => {
                Err(DbErrorKind::Moved)
            }
            _ => Ok(()),
        }
    }

    /// Fails if a lone reader's file has been modified since it was opened, as the last read may
    /// then have mixed two commits. Other roles always pass. So does a file that writers were asked
    /// to leave alone, unless the read failed, which `seems_damaged` tells.
    pub(crate) fn check_snapshot(&self, seems_damaged: bool) -> Result<(), DbErrorKind> {
        let Role::LoneReader { is_frozen, at_opening } = &self.role else { return Ok(()) };
        let has_changed =
            || Ok::<_, DbErrorKind>(self.file.metadata()?.modified()? != at_opening.modified()?);
        if (seems_damaged || !is_frozen) && has_changed()? {
            return Err(DbErrorKind::Changed);
        }
        Ok(())
    }

    /// Ends the transaction. One that changed anything gets the next number and this release's
    /// format version; any other leaves the file as it is.
    pub(crate) fn commit(&mut self) -> Result<(), DbErrorKind> {
        let (connection, changes) = (&self.connection, self.connection.total_changes());
        let numbers = match &mut self.role {
            Role::Writer(numbers) if numbers.changes != changes => numbers,
            _ => return Ok(connection.execute_batch("COMMIT")?),
        };
        if numbers.starts_afresh {
            let before = numbers.first;
            let stamped = numbers.stamp(&self.file, RandomState::new().hash_one(()) as u32);
            let committed = stamped.and_then(|()| numbers.commit(connection, &self.file));
            numbers.starts_afresh =
                committed.is_err() && matches!(log::has_commits(self.file.path()), Ok(false));
            if numbers.starts_afresh {
                // Put the old number back, so that a failed commit leaves the file as it was. If
                // that fails too it does no harm: the log is empty, so any number fits.
                let _ = numbers.stamp(&self.file, before);
            }
            committed?;
        } else {
            numbers.commit(connection, &self.file)?;
        }
        numbers.changes = changes;
        Ok(())
    }

    /// The value of a pragma that reads a word of the header, as of this connection's snapshot.
    pub(crate) fn number(&self, pragma: &str) -> Result<u32, DbErrorKind> {
        Ok(self.pragma_query_value(None, pragma, |row| row.get::<_, i32>(0))?.cast_unsigned())
    }

    /// Copies the log into the main file and empties it, without waiting for readers. Whatever
    /// cannot be copied stays safe in the log.
    pub(crate) fn empty_log(&self) {
        if !self.file.is_frozen() {
            let _ = self.execute_batch("PRAGMA busy_timeout = 0; PRAGMA wal_checkpoint(TRUNCATE)");
            let _ = self.execute_batch("PRAGMA busy_timeout = 5000");
        }
    }
}

impl Numbering {
    /// Starts a series of numbers in the main file.
    fn stamp(&mut self, file: &MainFile, number: u32) -> Result<(), DbErrorKind> {
        let stamped = file.stamp(number);
        // Read the number back, as even a write that failed to reach the disk may be what the file
        // now shows.
        self.first = file.header()?.commit_number;
        self.last = self.first;
        Ok(stamped?)
    }

    /// Commits under the next number.
    fn commit(&mut self, connection: &Connection, file: &MainFile) -> Result<(), DbErrorKind> {
        let number = self.last.wrapping_add(1);
        let checkpoint_pages = if file.is_frozen() { 0 } else { CHECKPOINT_PAGES };
        connection.execute_batch(&format!(
            "PRAGMA wal_autocheckpoint = {checkpoint_pages};
             PRAGMA user_version = {FORMAT_VERSION};
             PRAGMA schema_version = {};
             COMMIT",
            number.cast_signed()
        ))?;
        self.last = number;
        Ok(())
    }

    /// Whether the main file is still the one that these commits go on from.
    fn fit(&self, file: &MainFile) -> bool {
        let offset = |number: u32| number.wrapping_sub(self.first);
        file.header().is_ok_and(|header| offset(header.commit_number) <= offset(self.last))
    }
}

impl Deref for Link {
    type Target = Connection;

    fn deref(&self) -> &Connection {
        &self.connection
    }
}

/// The last connection to close copies the log into the main file and removes it, if allowed.
impl Drop for Link {
    fn drop(&mut self) {
        let owns_log = match &self.role {
            Role::Reader => {
                let is_newer = self.number("user_version").is_ok_and(|v| v > FORMAT_VERSION);
                !is_newer && log::check(&self.file).is_ok()
            }
            Role::Writer(numbers) => numbers.fit(&self.file),
            Role::LoneReader { .. } => false,
            Role::Drafter => true,
        };
        if !owns_log || self.file.is_frozen() {
            return;
        }
        // Should any of this fail, the log stays, as after a crash.
        if matches!(self.role, Role::Writer(_)) && !self.file.is_at_its_path() {
            // SQLite would close a file that was moved without the commits that are in its log.
            let _ = self.execute_batch("ROLLBACK");
            self.empty_log();
        }
        let _ = self.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, false);
    }
}
