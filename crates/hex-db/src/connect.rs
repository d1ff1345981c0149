//! Opening the SQLite file: telling ours from others, and the settings that we run it with.

use std::fs::File;
use std::io;
use std::path::Path;

use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags};

use crate::header::{APPLICATION_ID, Header};
use crate::link::{Link, Role};
use crate::main_file::MainFile;
use crate::paths::resolve;
use crate::{DbErrorKind, FORMAT_VERSION, log};

const TABLES: [&str; 4] = [
    "CREATE TABLE head (id INTEGER PRIMARY KEY, record BLOB NOT NULL)",
    "CREATE TABLE summaries (key INTEGER PRIMARY KEY, record BLOB NOT NULL)",
    "CREATE TABLE pages (key INTEGER PRIMARY KEY, record BLOB NOT NULL)",
    "CREATE TABLE blobs (name TEXT PRIMARY KEY, record BLOB NOT NULL)",
];

/// What `ANALYZE` adds, if somebody has run it from a database tool.
const STATISTICS: [&str; 2] = [
    "CREATE TABLE sqlite_stat1(tbl,idx,stat)",
    "CREATE TABLE sqlite_stat4(tbl,idx,neq,nlt,ndlt,sample)",
];

/// A commit is on the disk when it returns, and SQLite caches 4 MiB. A log that one large
/// transaction has stretched shrinks back to 16 MiB.
const SETTINGS: &str = "
    PRAGMA synchronous = FULL;
    PRAGMA fullfsync = ON;
    PRAGMA cache_size = -4096;
    PRAGMA wal_autocheckpoint = 0;
    PRAGMA journal_size_limit = 16777216;
    PRAGMA cell_size_check = ON;";

/// Comes before anything is written to an empty file. It keeps SQLite from making a journal file.
const NEW_FILE_SETTINGS: &str = "PRAGMA page_size = 4096; PRAGMA journal_mode = MEMORY";

/// Connects to a file whose writer's lock is held, and begins a transaction. A file that is missing
/// or blank is given the tables, if `create`.
pub(crate) fn writer(path: &Path, create: bool) -> Result<Link, DbErrorKind> {
    if create && !path.exists() {
        File::create_new(path)?;
    }
    let file = MainFile::open(path, true).map_err(|error| match error.kind() {
        io::ErrorKind::PermissionDenied => DbErrorKind::ReadOnly,
        _ => error.into(),
    })?;
    let is_new = create && file.metadata()?.len() == 0;
    if !is_new {
        log::check(&file)?;
    }
    // SQLite finds the log, and we find the lock, by name. Each name would have its own.
    if file.has_other_names()? {
        return Err(DbErrorKind::HardLinked);
    } else if file.is_open_elsewhere() {
        return Err(DbErrorKind::Locked);
    } else if is_new {
        log::set_aside(path)?;
    }
    let mut link = configure(open(path)?, file, Role::Reader)?;
    if is_new {
        link.execute_batch(NEW_FILE_SETTINGS)?;
    }
    let is_blank = match identify(&link) {
        Err(DbErrorKind::NoWorld) if create => true,
        other => other.map(|()| false)?,
    };
    link.pragma_update(None, "journal_mode", "WAL")?;
    if is_blank {
        make_tables(&link)?;
    }
    link.start_writing()?;
    link.execute_batch("BEGIN IMMEDIATE")?;
    Ok(link)
}

/// Connects to an empty file that no one else knows of, and begins a transaction.
pub(crate) fn drafter(path: &Path) -> Result<Link, DbErrorKind> {
    let file = MainFile::open(path, true)?;
    let link = configure(open(path)?, file, Role::Drafter)?;
    link.execute_batch(NEW_FILE_SETTINGS)?;
    make_tables(&link)?;
    link.execute_batch("BEGIN IMMEDIATE")?;
    Ok(link)
}

/// Connects to a file and holds its last commit.
///
/// Readers and writers keep out of each other's way through the log. Where there is none and we
/// cannot make one, or a writer might use that of another name, the main file is read alone.
pub(crate) fn reader(path: &Path) -> Result<Link, DbErrorKind> {
    let path = resolve(path)?;
    let has_log = || log::path_of(&path).exists();
    let had_log = has_log();
    match shared_reader(&path, had_log) {
        Err(DbErrorKind::ReadOnly) if !(had_log && has_log()) => {}
        outcome => return outcome,
    }
    let file = MainFile::open(&path, false)?;
    let role = Role::LoneReader { is_frozen: file.freeze(), at_opening: file.metadata()? };
    if has_log() {
        // A writer came before the freeze, and its log is there to share.
        return shared_reader(&path, true);
    }
    let bytes = path.as_os_str().as_encoded_bytes();
    let escaped: String = bytes.iter().map(|byte| format!("%{byte:02X}")).collect();
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    let connection = Connection::open_with_flags(format!("file:{escaped}?immutable=1"), flags)?;
    hold_snapshot(configure(connection, file, role)?)
}

/// A reader that shares the log, or [`DbErrorKind::ReadOnly`] if it cannot. It opens the file for
/// writing where that is allowed, as only such a connection removes the log when it closes last.
fn shared_reader(path: &Path, has_log: bool) -> Result<Link, DbErrorKind> {
    let file = MainFile::open(path, false)?;
    log::check(&file)?;
    let connection = open(path)?;
    let is_open_elsewhere = file.is_open_elsewhere();
    if has_log && is_open_elsewhere {
        // SQLite would use the index of the other name's log for this one.
        return Err(DbErrorKind::Locked);
    }
    if !has_log
        && (is_open_elsewhere || file.has_other_names()? || MainFile::open(path, true).is_err())
    {
        return Err(DbErrorKind::ReadOnly);
    }
    hold_snapshot(configure(connection, file, Role::Reader)?)
}

fn hold_snapshot(link: Link) -> Result<Link, DbErrorKind> {
    link.execute_batch("PRAGMA query_only = ON; BEGIN")?;
    identify(&link).map(|()| link)
}

fn open(path: &Path) -> rusqlite::Result<Connection> {
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    Connection::open_with_flags(path, flags)
}

fn configure(connection: Connection, file: MainFile, role: Role) -> Result<Link, DbErrorKind> {
    let link = Link::new(connection, file, role)?;
    link.set_db_config(DbConfig::SQLITE_DBCONFIG_TRUSTED_SCHEMA, false)?;
    link.execute_batch(SETTINGS)?;
    Ok(link)
}

fn make_tables(link: &Link) -> rusqlite::Result<()> {
    link.execute_batch(&format!(
        "BEGIN IMMEDIATE; {};
         PRAGMA application_id = {APPLICATION_ID};
         PRAGMA user_version = {FORMAT_VERSION};
         COMMIT",
        TABLES.join(";")
    ))
}

/// Passes a file of ours that this release can read, as it is with its log. It writes nothing.
fn identify(link: &Link) -> Result<(), DbErrorKind> {
    let header = Header {
        application_id: link.number("application_id")?,
        format_version: link.number("user_version")?,
        commit_number: link.number("schema_version")?,
        uses_log: true,
    };
    if header.is_blank() {
        return Err(DbErrorKind::NoWorld);
    }
    header.check().and_then(|()| check_tables(link))
}

/// Passes if the file defines nothing but our tables. Any other definition, such as a trigger, a
/// generated column or a constraint, could make us run a stranger's SQL.
fn check_tables(link: &Link) -> Result<(), DbErrorKind> {
    let mut select = link.prepare("SELECT name, sql FROM sqlite_master WHERE sql NOT NULL")?;
    let mut rows = select.query([])?;
    while let Some(row) = rows.next()? {
        let (name, sql): (String, String) = (row.get(0)?, row.get(1)?);
        let is_same = |ours: &&str| ours.split_whitespace().eq(sql.split_whitespace());
        if !TABLES.iter().chain(&STATISTICS).any(is_same) {
            let cause = format!("its definition of `{name}` is no part of the format");
            return Err(DbErrorKind::Damaged(cause));
        }
    }
    Ok(())
}
