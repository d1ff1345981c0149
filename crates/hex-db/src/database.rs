//! The database, and its side of the contract with a world.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use hex_core::{ChunkKey, StoredSchema};
use hex_store::{BackingStore, ChunkSummary, StoreError, WorldIdentity, WorldState};

use crate::connect;
use crate::lock::WriterLock;
use crate::page::outline;
use crate::tables::Tables;
use crate::{DbError, DbErrorKind};

/// A `.hexdb` file: the durable [`BackingStore`] of a world.
///
/// A commit is one transaction, so the file always shows one whole commit, even after a crash.
/// There is one writer at a time, and any number of
/// [readers](Self::open_read_only).
///
/// While it is open, and after a crash, SQLite's log lies beside the file (`-wal`, `-shm`) and is
/// part of it. Once the last user has closed, the world is one file again.
///
/// The [crate's example](crate) shows a game that saves and resumes.
///
/// # Examples
///
/// ```
/// # use hex_core::{Cell, Unbounded};
/// # use hex_db::{Database, load};
/// # use hex_store::{ResidencyConfig, SparseResidentWorld};
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("game.hexdb");
/// # let city = Cell { color: 3, height: 9, age: 0 };
/// let config = ResidencyConfig::with_budget(1 << 20).store(Database::create(&path)?);
/// let mut world: SparseResidentWorld = SparseResidentWorld::new(config)?;
/// world.set_cell((0, 0), city)?;
/// world.commit()?;
/// assert_eq!(load::<_, Cell>(Unbounded, &path)?.0.get_cell((0, 0)), city);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Database {
    path: PathBuf,
    is_read_only: bool,
    spill_folder: Option<PathBuf>,
    /// Shared with the snapshots of a reader.
    session: Arc<Mutex<Session>>,
    /// The writer's lock, which a reader has not. Fields drop in order, so it comes after the
    /// session, and is released only once the file is closed.
    lock: Option<WriterLock>,
}

/// The open transaction, and what is known of the world that uses it.
pub(crate) struct Session {
    pub(crate) tables: Tables,
    /// The identity of the world that has opened this database, which each commit records.
    identity: Option<WorldIdentity>,
    /// The schema that `identity` names.
    schema: Option<StoredSchema>,
    /// Why the transaction ended, if an error ended it.
    lost: Option<String>,
}

impl Database {
    /// The size of the largest blob: 512 MiB.
    pub const MAX_BLOB_BYTE_SIZE: usize = hex_store::MAX_BLOB_BYTE_SIZE;

    /// Makes a new database, to write.
    ///
    /// # Errors
    ///
    /// If the path has a file that is not empty, or the file cannot be made.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_db::{Database, DbErrorKind};
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("game.hexdb");
    /// drop(Database::create(&path)?);
    /// let again = Database::create(&path).unwrap_err();
    /// assert!(matches!(again.kind(), DbErrorKind::AlreadyExists));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn create(path: impl AsRef<Path>) -> Result<Self, DbError> {
        Self::locked(path.as_ref(), true, |file| match file.metadata() {
            Ok(file) if file.len() > 0 => Err(DbErrorKind::AlreadyExists),
            _ => Ok(()),
        })
    }

    /// Opens a database to write. No other writer gets in until this one is dropped.
    ///
    /// # Errors
    ///
    /// If the file is missing, has a writer, is not a `.hexdb`, is of a newer format, is damaged,
    /// has a second name by a hard link, or lies beside a log that is not its own.
    /// Each has its own [`DbErrorKind`], and the file is left as it was.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_db::{Database, DbErrorKind, save_as};
    /// # use hex_store::world_empty;
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("game.hexdb");
    /// save_as(&mut world_empty(), &path)?;
    /// let writer = Database::open(&path)?;
    /// assert!(matches!(Database::open(&path).unwrap_err().kind(), DbErrorKind::Locked));
    /// drop(writer);
    /// assert!(Database::open(&path).is_ok());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn open(path: impl AsRef<Path>) -> Result<Self, DbError> {
        Self::locked(path.as_ref(), false, |file| Ok(file.metadata().map(drop)?))
    }

    /// Opens a database to write, and makes it first if the file is missing or empty.
    ///
    /// # Errors
    ///
    /// As [`open`](Self::open).
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_db::Database;
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("game.hexdb");
    /// let database = Database::open_or_create(&path)?;
    /// let is_new_game = database.identity().is_none();
    /// assert!(is_new_game && path.exists());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn open_or_create(path: impl AsRef<Path>) -> Result<Self, DbError> {
        Self::locked(path.as_ref(), true, |_| Ok(()))
    }

    /// Opens the last commit, and keeps showing it whatever a writer commits later.
    ///
    /// A world on it can be edited and stepped. Those edits go to a temporary file, and can be
    /// kept with [`save_as`](crate::save_as); committing fails with [`DbErrorKind::ReadOnly`].
    ///
    /// # Errors
    ///
    /// As [`open`](Self::open), but a writer is no obstacle, and a file to which nothing was ever
    /// committed is [`DbErrorKind::NoWorld`].
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_db::{Database, save_as};
    /// # use hex_store::world_empty;
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("game.hexdb");
    /// let mut world = world_empty();
    /// save_as(&mut world, &path)?;
    /// let reader = Database::open_read_only(&path)?;
    ///
    /// world.set_tick(5);
    /// save_as(&mut world, &path)?;
    /// assert_eq!((reader.tick(), Database::open_read_only(&path)?.tick()), (0, 5));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[doc(alias = "snapshot")]
    pub fn open_read_only(path: impl AsRef<Path>) -> Result<Self, DbError> {
        let path = path.as_ref();
        let tables = connect::reader(path).and_then(Tables::new).map_err(|kind| kind.at(path))?;
        if tables.head.is_none() {
            return Err(DbErrorKind::NoWorld.at(path));
        }
        Ok(Self { is_read_only: true, ..Self::new(path, tables, None) })
    }

    /// Where its world puts the changed pages that it evicts, until they are committed. The default
    /// is a writer's own folder, and for a reader the system's folder for temporary files.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_db::Database;
    /// # use hex_store::{ResidencyConfig, SparseResidentWorld};
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("game.hexdb");
    /// let scratch_disk = tempfile::tempdir()?;
    /// let database = Database::create(&path)?.spill_folder(scratch_disk.path());
    /// let config = ResidencyConfig::with_budget(1 << 20).store(database);
    /// let world: SparseResidentWorld = SparseResidentWorld::new(config)?;
    /// assert!(world.is_durable());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn spill_folder(self, folder: impl Into<PathBuf>) -> Self {
        Self { spill_folder: Some(folder.into()), ..self }
    }

    /// Keeps the file from growing past `bytes`, or past its present size if that is more. A write
    /// that needs more fails as on a full disk. The log is not counted.
    ///
    /// # Errors
    ///
    /// If SQLite fails.
    #[doc(alias("quota", "max_page_count"))]
    pub fn size_limit(self, bytes: u64) -> Result<Self, DbError> {
        let set = |connection: &rusqlite::Connection| {
            let page: u32 = connection.pragma_query_value(None, "page_size", |row| row.get(0))?;
            let pages = u32::try_from(bytes / u64::from(page)).unwrap_or(u32::MAX);
            connection.pragma_update(None, "max_page_count", pages.max(1))
        };
        set(&self.session().tables.connection).map_err(|error| self.error(error.into()))?;
        Ok(self)
    }

    /// The path that it was opened with.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_db::Database;
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("game.hexdb");
    /// assert_eq!(Database::create(&path)?.path(), path);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether it came from [`open_read_only`](Self::open_read_only).
    pub fn is_read_only(&self) -> bool {
        self.is_read_only
    }

    /// The shape, schema and generator that the stored world must be opened with, or `None` if
    /// nothing was committed yet.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_db::{Database, save_as};
    /// # use hex_store::world_empty;
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("game.hexdb");
    /// let mut world = world_empty();
    /// save_as(&mut world, &path)?;
    /// assert_eq!(Database::open_read_only(&path)?.identity(), Some(world.identity()));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn identity(&self) -> Option<WorldIdentity> {
        self.session().tables.head.as_ref().map(|head| head.identity.clone())
    }

    /// The tick of the last commit, or 0 if there was none.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_db::{Database, save_as};
    /// # use hex_store::world_empty;
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("game.hexdb");
    /// let mut world = world_empty();
    /// world.set_tick(42);
    /// save_as(&mut world, &path)?;
    /// assert_eq!(Database::open_read_only(&path)?.tick(), 42);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn tick(&self) -> u64 {
        self.session().tables.head.as_ref().map_or(0, |head| head.state.tick)
    }

    /// A writer, provided that the file passes `check` once the lock is held.
    fn locked(
        path: &Path,
        create: bool,
        check: impl FnOnce(&Path) -> Result<(), DbErrorKind>,
    ) -> Result<Self, DbError> {
        let open = || {
            let lock = WriterLock::take(path)?;
            check(lock.database())?;
            let tables = Tables::new(connect::writer(lock.database(), create)?)?;
            Ok(Self::new(path, tables, Some(lock)))
        };
        open().map_err(|kind: DbErrorKind| kind.at(path))
    }

    pub(crate) fn new(path: &Path, tables: Tables, lock: Option<WriterLock>) -> Self {
        let session = Arc::new(Session { tables, identity: None, schema: None, lost: None }.into());
        let spill_folder =
            lock.as_ref().and_then(|lock| Some(lock.database().parent()?.to_owned()));
        Self { path: path.to_owned(), is_read_only: false, spill_folder, session, lock }
    }

    pub(crate) fn session(&self) -> MutexGuard<'_, Session> {
        self.session.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn error(&self, kind: DbErrorKind) -> DbError {
        kind.at(&self.path)
    }

    /// The session, unless its transaction is lost.
    fn live(&self) -> Result<MutexGuard<'_, Session>, StoreError> {
        let session = self.session();
        match &session.lost {
            Some(cause) => Err(StoreError::TransactionLost { cause: cause.as_str().into() }),
            None => Ok(session),
        }
    }

    /// Runs a write in the open transaction, which is lost if it fails.
    fn write(
        &self,
        write: impl FnOnce(&mut Session) -> Result<(), DbErrorKind>,
    ) -> Result<(), StoreError> {
        let session = &mut *self.writable()?;
        write(session).map_err(|kind| self.lose(session, kind))
    }

    fn writable(&self) -> Result<MutexGuard<'_, Session>, StoreError> {
        if self.is_read_only { Err(self.error(DbErrorKind::ReadOnly).into()) } else { self.live() }
    }

    /// Gives the transaction up after a failed write. SQLite has nearly always ended it already.
    fn lose(&self, session: &mut Session, kind: DbErrorKind) -> StoreError {
        let error = self.error(kind);
        session.lost = Some(error.to_string());
        StoreError::TransactionLost { cause: error.into() }
    }

    /// Even a read can end the transaction, as it may have to write to make room in the cache.
    fn read_failed(&self, session: &mut Session, kind: DbErrorKind) -> StoreError {
        if session.tables.connection.is_autocommit() {
            self.lose(session, kind)
        } else {
            self.error(kind).into()
        }
    }

    /// Forgets the stored world, though not its blobs, as part of the next commit.
    pub(crate) fn clear_world(&self) -> Result<(), StoreError> {
        self.write(|session| session.tables.clear_world())
    }
}

impl BackingStore for Database {
    fn read_page(&self, key: ChunkKey, bytes: &mut [u8]) -> Result<(), StoreError> {
        let session = &mut *self.live()?;
        match session.tables.read_page(key, bytes) {
            Ok(page) => page.map_err(|cause| StoreError::DamagedPage { key, cause: cause.into() }),
            Err(DbErrorKind::Damaged(cause)) if !session.tables.connection.is_autocommit() => {
                Err(StoreError::DamagedPage { key, cause: cause.into() })
            }
            Err(kind) => Err(self.read_failed(session, kind)),
        }
    }

    fn write_page(&self, key: ChunkKey, bytes: &[u8]) -> Result<(), StoreError> {
        self.write(|session| {
            let schema = session.schema.as_ref().filter(|it| it.page_byte_size() == bytes.len());
            session.tables.write_page(key, bytes, schema.map(|schema| outline(schema, bytes)))
        })
    }

    fn remove_page(&self, key: ChunkKey) -> Result<(), StoreError> {
        self.write(|session| session.tables.remove_chunk(key))
    }

    fn is_durable(&self) -> bool {
        true
    }

    fn open(
        &self,
        identity: &WorldIdentity,
        each: &mut dyn FnMut(ChunkKey, ChunkSummary),
    ) -> Result<WorldState, StoreError> {
        let session = &mut *self.live()?;
        let head = session.tables.head.clone();
        if let Some(stored) = head.as_ref().map(|head| &head.identity) {
            stored.check_kind(identity).and_then(|()| stored.check(identity))?;
        }
        let mut damaged = None;
        let listed = session.tables.list(|key, summary| match summary {
            Ok(stored) => each(key, stored.summary),
            Err(cause) => {
                damaged.get_or_insert(StoreError::DamagedPage { key, cause: cause.into() });
            }
        });
        listed.map_err(|kind| self.read_failed(session, kind))?;
        session.identity = Some(identity.clone());
        session.schema = StoredSchema::parse(&identity.schema);
        damaged.map_or(Ok(head.map(|head| head.state).unwrap_or_default()), Err)
    }

    fn commit(
        &self,
        state: &WorldState,
        changed: &mut dyn Iterator<Item = (ChunkKey, ChunkSummary)>,
    ) -> Result<(), StoreError> {
        let session = &mut *self.writable()?;
        let identity = session.identity.clone().ok_or_else(|| self.error(DbErrorKind::NoWorld))?;
        session.tables.connection.check_in_place().map_err(|kind| self.error(kind))?;
        session
            .tables
            .commit(identity, *state, changed)
            .map_err(|kind| self.lose(session, kind))?;
        if let Err(kind) = session.tables.begin() {
            // This commit stands, so it is the next call that fails.
            self.lose(session, kind);
        }
        Ok(())
    }

    fn roll_back(&self) -> Result<(), StoreError> {
        if self.is_read_only {
            return Ok(());
        }
        let session = &mut *self.session();
        session.lost = None;
        session.tables.roll_back().map_err(|kind| self.lose(session, kind))
    }

    fn read_blob(&self, name: &str) -> Result<Option<Vec<u8>>, StoreError> {
        let session = &mut *self.live()?;
        session.tables.read_blob(name).map_err(|kind| self.read_failed(session, kind))
    }

    fn write_blob(&self, name: &str, bytes: Option<&[u8]>) -> Result<(), StoreError> {
        let size = bytes.map_or(0, <[u8]>::len).max(name.len());
        if size > Self::MAX_BLOB_BYTE_SIZE {
            return Err(StoreError::BlobTooLarge(size));
        }
        self.write(|session| session.tables.write_blob(name, bytes))
    }

    fn blob_names(&self) -> Result<Vec<String>, StoreError> {
        Ok(self.live()?.tables.blob_names.iter().cloned().collect())
    }

    fn spill_folder(&self) -> Option<PathBuf> {
        self.spill_folder.clone()
    }

    fn snapshot(&self) -> Option<Arc<dyn BackingStore>> {
        if self.is_read_only {
            let (path, session) = (self.path.clone(), self.session.clone());
            return Some(Arc::new(Self {
                path,
                is_read_only: true,
                spill_folder: None,
                session,
                lock: None,
            }));
        }
        // No other writer can commit while the lock is held, so a reader sees our last commit.
        let tables = &mut self.session().tables;
        tables.connection.check_in_place().ok()?;
        // While the reader lives, SQLite cannot copy later commits into the main file or remove the
        // log. So copy the log in now, which leaves the main file whole up to this commit.
        tables.connection.execute_batch("ROLLBACK").ok()?;
        tables.connection.empty_log();
        tables.roll_back().ok()?;
        Some(Arc::new(Self::open_read_only(self.lock.as_ref()?.database()).ok()?))
    }
}

impl fmt::Debug for Database {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Database")
            .field("path", &self.path)
            .field("writer", &self.lock.is_some())
            .finish_non_exhaustive()
    }
}
