//! Opening the SQLite file: telling ours from others, and the settings that we run it with.

use std::path::Path;

use rusqlite::config::DbConfig;
use rusqlite::{Connection, MAIN_DB, OpenFlags};

use crate::DbErrorKind;
use crate::lock::{beside, resolve};

/// The version of the `.hexdb` format that this release writes. It reads every earlier one.
pub const FORMAT_VERSION: u32 = 1;

/// `HXDB`, in SQLite's header.
const APPLICATION_ID: i32 = 0x4858_4442;

const SQLITE_PAGE_BYTES: u32 = 4096;

const TABLES: &str = "
    CREATE TABLE head (id INTEGER PRIMARY KEY, record BLOB NOT NULL);
    CREATE TABLE summaries (key INTEGER PRIMARY KEY, record BLOB NOT NULL);
    CREATE TABLE pages (key INTEGER PRIMARY KEY, record BLOB NOT NULL);
    CREATE TABLE blobs (name TEXT PRIMARY KEY, record BLOB NOT NULL);";

/// A commit is on the disk when it returns, and SQLite caches 4 MiB. The log is copied into the
/// file every 14 MiB, so a page that many commits touch is copied once; and a log that one large
/// transaction has stretched shrinks back to 16 MiB.
const SETTINGS: &str = "
    PRAGMA synchronous = FULL;
    PRAGMA fullfsync = ON;
    PRAGMA cache_size = -4096;
    PRAGMA wal_autocheckpoint = 3500;
    PRAGMA journal_size_limit = 16777216;
    PRAGMA cell_size_check = ON;";

/// How a writer keeps a transaction from being seen half done.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Journal {
    /// The write-ahead log, which lets readers keep their snapshot while the writer commits.
    Log,
    /// Nothing on disk, for a new file that no one sees until it is whole.
    Private,
}

/// Connects to a file whose writer's lock is held. A blank file is given the tables, if `create`.
pub(crate) fn writer(
    path: &Path,
    create: bool,
    journal: Journal,
) -> Result<Connection, DbErrorKind> {
    if path.exists() {
        check_length(path)?;
    }
    let flags = if create { OpenFlags::SQLITE_OPEN_CREATE } else { OpenFlags::empty() };
    let connection = Connection::open_with_flags(path, read_write() | flags)?;
    if connection.is_readonly(MAIN_DB)? {
        return Err(DbErrorKind::ReadOnly);
    }
    configure(&connection)?;
    let is_blank = match identify(&connection) {
        Err(DbErrorKind::NoWorld) if create => true,
        other => other.map(|()| false)?,
    };
    connection.pragma_update(None, "page_size", SQLITE_PAGE_BYTES)?;
    set_journal(&connection, journal)?;
    if is_blank {
        connection.execute_batch(&format!(
            "BEGIN IMMEDIATE; {TABLES}
             PRAGMA application_id = {APPLICATION_ID};
             PRAGMA user_version = {FORMAT_VERSION};
             COMMIT"
        ))?;
    }
    connection.execute_batch("BEGIN IMMEDIATE")?;
    Ok(connection)
}

/// Connects to a file and holds its last commit.
///
/// The file is opened for writing where that is allowed, as only such a connection removes the log
/// when it is the last to close. Where it is not, no log can be made either, so a file that has
/// none is read as one that does not change.
pub(crate) fn reader(path: &Path) -> Result<Connection, DbErrorKind> {
    let path = resolve(path)?;
    check_length(&path)?;
    let hold_snapshot = |connection: Connection| {
        configure(&connection)?;
        connection.execute_batch("PRAGMA query_only = ON; BEGIN")?;
        identify(&connection).map(|()| connection)
    };
    let connection = Connection::open_with_flags(&path, read_write())?;
    let has_log = beside(&path, "-wal").exists();
    if has_log || !connection.is_readonly(MAIN_DB)? {
        match hold_snapshot(connection) {
            Err(DbErrorKind::ReadOnly) if !has_log => {}
            outcome => return outcome,
        }
    }
    let bytes = path.as_os_str().as_encoded_bytes();
    let escaped: String = bytes.iter().map(|byte| format!("%{byte:02X}")).collect();
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    hold_snapshot(Connection::open_with_flags(format!("file:{escaped}?immutable=1"), flags)?)
}

pub(crate) fn set_journal(connection: &Connection, journal: Journal) -> Result<(), DbErrorKind> {
    let mode = match journal {
        Journal::Log => "WAL",
        Journal::Private => "MEMORY",
    };
    Ok(connection.pragma_update(None, "journal_mode", mode)?)
}

/// SQLite takes a file of one byte for an empty one, and would write over it.
fn check_length(path: &Path) -> Result<(), DbErrorKind> {
    if path.metadata()?.len() == 1 { Err(DbErrorKind::NotADatabase) } else { Ok(()) }
}

fn read_write() -> OpenFlags {
    OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX
}

/// Triggers and views are off, so that a file from a stranger cannot make us run its SQL.
fn configure(connection: &Connection) -> Result<(), DbErrorKind> {
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_TRIGGER, false)?;
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_VIEW, false)?;
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_TRUSTED_SCHEMA, false)?;
    Ok(connection.execute_batch(SETTINGS)?)
}

/// Passes a file of ours that this release can read. It writes nothing.
fn identify(connection: &Connection) -> Result<(), DbErrorKind> {
    let number = |name| connection.pragma_query_value(None, name, |row| row.get::<_, i32>(0));
    match (number("application_id")?, number("user_version")?.cast_unsigned()) {
        (APPLICATION_ID, 1..=FORMAT_VERSION) => Ok(()),
        (APPLICATION_ID, 0) => Err(DbErrorKind::Damaged("it has no format version".to_owned())),
        (APPLICATION_ID, version) => Err(DbErrorKind::NewerFormat { version }),
        (0, 0) if number("schema_version")? == 0 => Err(DbErrorKind::NoWorld),
        _ => Err(DbErrorKind::Foreign),
    }
}
