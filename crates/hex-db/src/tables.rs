//! Reading and writing the rows of the four tables, inside the open transaction.
//!
//! | table | has a row for | which holds |
//! | --- | --- | --- |
//! | `head` | the world | its identity, its tick, and counts that show up lost rows |
//! | `summaries` | each chunk | what a world must know of it without reading its page |
//! | `pages` | each chunk | its cells |
//! | `blobs` | each name | a game's own bytes |

use std::collections::BTreeSet;

use hex_core::{CHUNK_CELLS, ChunkKey};
use hex_store::{ChunkSummary, WorldIdentity, WorldState};
use rusqlite::types::ValueRef;
use rusqlite::{Row, ToSql};
use xxhash_rust::xxh3::xxh3_64;

use crate::DbErrorKind;
use crate::head::Head;
use crate::link::Link;
use crate::record::{BadRecord, Place};
use crate::summary::StoredSummary;
use crate::written::Written;

type Result<T, E = DbErrorKind> = std::result::Result<T, E>;

/// A connection that is always inside a transaction, and what that transaction holds.
#[derive(Debug)]
pub(crate) struct Tables {
    pub(crate) connection: Link,
    /// The head of the last commit, if there was one.
    pub(crate) head: Option<Head>,
    pub(crate) blob_names: BTreeSet<String>,
    /// The number of chunks as of this transaction. The next head records it, with `blob_digest`.
    chunk_count: u64,
    blob_digest: u64,
    /// The outlines of the pages written since the last commit, for their summaries to record.
    written: Written,
    buffer: Vec<u8>,
}

impl Tables {
    pub(crate) fn new(connection: Link) -> Result<Self> {
        let mut tables = Self {
            connection,
            head: None,
            blob_names: BTreeSet::new(),
            chunk_count: 0,
            blob_digest: 0,
            written: Written::default(),
            buffer: Vec::new(),
        };
        tables.read_head().map(|()| tables)
    }

    fn read_head(&mut self) -> Result<()> {
        let parse = |record: &[u8]| {
            Head::from_bytes(&Place::Head.open(record)?).ok_or(BadRecord::Malformed)
        };
        self.head = match self.read("SELECT record FROM head WHERE id = ?", &0, parse)? {
            Err(BadRecord::Missing) if !self.has_rows()? => None,
            head => Some(head.map_err(|cause| damaged("the world's description", cause))?),
        };
        self.mark_planet()?;
        self.chunk_count = self.head.as_ref().map_or(0, |head| head.chunk_count);
        let mut names = self.connection.prepare("SELECT name FROM blobs")?;
        self.blob_names = names.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?;
        let hashes = self.blob_names.iter().map(|name| xxh3_64(name.as_bytes()));
        self.blob_digest = hashes.fold(0, u64::wrapping_add);
        if self.blob_digest != self.head.as_ref().map_or(0, |head| head.blob_digest) {
            return Err(DbErrorKind::Damaged("a blob is missing or misnamed".to_owned()));
        }
        Ok(())
    }

    /// Gives a planet of format 1, which was stored without a mark, a planet's identity. Its first
    /// page tells it from a plane. If that page is damaged, it counts as a planet's.
    fn mark_planet(&mut self) -> Result<()> {
        if !self.head.as_ref().is_some_and(|head| head.identity.may_be_unmarked_planet()) {
            return Ok(());
        }
        let mut page = vec![0; size_of::<[u64; CHUNK_CELLS]>()];
        let is_planet = match self.read_page(ChunkKey::new(-1, 0), &mut page)? {
            Ok(()) => page.starts_with(b"HEXGLOBE"),
            Err(cause) => !matches!(cause, BadRecord::Missing),
        };
        if let Some(head) = self.head.as_mut().filter(|_| is_planet) {
            head.identity = WorldIdentity::of_planet();
        }
        Ok(())
    }

    fn has_rows(&self) -> Result<bool> {
        let sql = "SELECT EXISTS (SELECT 1 FROM head) OR EXISTS (SELECT 1 FROM summaries)";
        Ok(self.connection.query_row(sql, [], |row| row.get(0))?)
    }

    pub(crate) fn read_page(
        &self,
        key: ChunkKey,
        page: &mut [u8],
    ) -> Result<Result<(), BadRecord>> {
        let sql = "SELECT record FROM pages WHERE key = ?";
        self.read(sql, &row_id(key), |record| Place::Page(key).open_into(record, page))
    }

    pub(crate) fn write_page(
        &mut self,
        key: ChunkKey,
        page: &[u8],
        outline: Option<u64>,
    ) -> Result<()> {
        let record = Place::Page(key).seal(page, &mut self.buffer);
        let sql = "INSERT INTO pages VALUES (?1, ?2) ON CONFLICT DO UPDATE SET record = ?2";
        self.connection.prepare_cached(sql)?.execute((row_id(key), record))?;
        self.written.insert(key, outline);
        Ok(())
    }

    pub(crate) fn remove_chunk(&mut self, key: ChunkKey) -> Result<()> {
        let delete = |sql| self.connection.prepare_cached(sql)?.execute([row_id(key)]);
        delete("DELETE FROM pages WHERE key = ?")?;
        let removed = delete("DELETE FROM summaries WHERE key = ?")?;
        self.written.remove(key);
        self.chunk_count = self.chunk_count.saturating_sub(removed as u64);
        Ok(())
    }

    /// Lists every summary in key order, and then fails if any row has gone missing.
    pub(crate) fn list(
        &self,
        mut each: impl FnMut(ChunkKey, Result<StoredSummary, BadRecord>),
    ) -> Result<()> {
        let mut seems_damaged = false;
        let listed = self.list_rows(|key, summary| {
            seems_damaged |= summary.is_err();
            each(key, summary);
        });
        self.connection.check_snapshot(seems_damaged || listed.is_err()).and(listed)
    }

    fn list_rows(
        &self,
        mut each: impl FnMut(ChunkKey, Result<StoredSummary, BadRecord>),
    ) -> Result<()> {
        let mut select =
            self.connection.prepare("SELECT key, record FROM summaries ORDER BY key")?;
        let (mut rows, mut count) = (select.query([])?, 0);
        while let Some(row) = rows.next()? {
            let Some(key) = chunk_key(row.get(0)?) else { continue };
            each(
                key,
                record(row, 1).and_then(|record| StoredSummary::open(Place::Summary(key), record)),
            );
            count += 1;
        }
        if count != self.chunk_count {
            let stored = self.chunk_count;
            return Err(DbErrorKind::Damaged(format!("it lists {count} of its {stored} chunks")));
        }
        Ok(())
    }

    pub(crate) fn read_blob(&self, name: &str) -> Result<Option<Vec<u8>>> {
        if !self.blob_names.contains(name) {
            return Ok(None);
        }
        let sql = "SELECT record FROM blobs WHERE name = ?";
        let blob = self.read(sql, &name, |record| Place::Blob(name).open(record))?;
        blob.map(Some).map_err(|cause| damaged(&format!("blob `{name}`"), cause))
    }

    pub(crate) fn write_blob(&mut self, name: &str, blob: Option<&[u8]>) -> Result<()> {
        let hash = xxh3_64(name.as_bytes());
        if let Some(blob) = blob {
            let mut buffer = Vec::new();
            let mut insert = self.connection.prepare_cached("REPLACE INTO blobs VALUES (?, ?)")?;
            insert.execute((name, Place::Blob(name).seal(blob, &mut buffer)))?;
            if self.blob_names.insert(name.to_owned()) {
                self.blob_digest = self.blob_digest.wrapping_add(hash);
            }
        } else {
            self.connection.prepare_cached("DELETE FROM blobs WHERE name = ?")?.execute([name])?;
            if self.blob_names.remove(name) {
                self.blob_digest = self.blob_digest.wrapping_sub(hash);
            }
        }
        Ok(())
    }

    /// Forgets the world, though not its blobs, so that any other can take its place.
    pub(crate) fn clear_world(&mut self) -> Result<()> {
        self.connection.execute_batch("DELETE FROM pages; DELETE FROM summaries")?;
        (self.head, self.chunk_count) = (None, 0);
        Ok(())
    }

    /// Ends the transaction. The caller must [`begin`](Self::begin) the next.
    pub(crate) fn commit(
        &mut self,
        identity: WorldIdentity,
        state: WorldState,
        changed: &mut dyn Iterator<Item = (ChunkKey, ChunkSummary)>,
    ) -> Result<()> {
        self.write_summaries(changed)?;
        let (chunk_count, blob_digest) = (self.chunk_count, self.blob_digest);
        let head = Head { identity, state, chunk_count, blob_digest };
        if self.head.as_ref() != Some(&head) {
            let record = Place::Head.seal(&head.to_bytes(), &mut self.buffer);
            self.connection.prepare_cached("REPLACE INTO head VALUES (0, ?)")?.execute([record])?;
        }
        self.connection.commit()?;
        self.head = Some(head);
        Ok(())
    }

    fn write_summaries(
        &mut self,
        changed: &mut dyn Iterator<Item = (ChunkKey, ChunkSummary)>,
    ) -> Result<()> {
        for (key, summary) in changed {
            let page_outline = match self.written.remove(key) {
                None => self.read_summary(key)?.and_then(|stored| stored.page_outline),
                Some(outline) => outline,
            };
            self.write_summary(key, StoredSummary { summary, page_outline })?;
        }
        // These pages came without a summary, so nothing says that the old one describes them.
        for key in std::mem::take(&mut self.written).into_keys() {
            if let Some(stored) = self.read_summary(key)? {
                self.write_summary(key, StoredSummary { page_outline: None, ..stored })?;
            }
        }
        Ok(())
    }

    /// The summary of a chunk, if it has a sound one.
    fn read_summary(&self, key: ChunkKey) -> Result<Option<StoredSummary>> {
        let open = |record: &[u8]| StoredSummary::open(Place::Summary(key), record);
        Ok(self.read("SELECT record FROM summaries WHERE key = ?", &row_id(key), open)?.ok())
    }

    fn write_summary(&mut self, key: ChunkKey, summary: StoredSummary) -> Result<()> {
        let row = (row_id(key), summary.seal(Place::Summary(key), &mut self.buffer));
        let execute = |sql| self.connection.prepare_cached(sql)?.execute(row);
        if execute("UPDATE summaries SET record = ?2 WHERE key = ?1")? == 0 {
            self.chunk_count += execute("INSERT INTO summaries VALUES (?1, ?2)")? as u64;
        }
        Ok(())
    }

    pub(crate) fn begin(&self) -> Result<()> {
        Ok(self.connection.execute_batch("BEGIN IMMEDIATE")?)
    }

    pub(crate) fn roll_back(&mut self) -> Result<()> {
        if !self.connection.is_autocommit() {
            self.connection.execute_batch("ROLLBACK")?;
        }
        self.written = Written::default();
        self.begin()?;
        self.read_head()
    }

    /// Passes the one record that `sql` selects to `open`. The outer error is SQLite's.
    fn read<T>(
        &self,
        sql: &str,
        key: &dyn ToSql,
        open: impl FnOnce(&[u8]) -> Result<T, BadRecord>,
    ) -> Result<Result<T, BadRecord>> {
        let read = || {
            let mut select = self.connection.prepare_cached(sql)?;
            let mut rows = select.query([key])?;
            Ok(rows.next()?.ok_or(BadRecord::Missing).and_then(|row| record(row, 0)).and_then(open))
        };
        let outcome = read();
        self.connection.check_snapshot(!matches!(outcome, Ok(Ok(_)))).and(outcome)
    }
}

fn record<'r>(row: &'r Row<'_>, column: usize) -> Result<&'r [u8], BadRecord> {
    match row.get_ref(column) {
        Ok(ValueRef::Blob(record)) => Ok(record),
        _ => Err(BadRecord::Malformed),
    }
}

fn damaged(what: &str, cause: BadRecord) -> DbErrorKind {
    DbErrorKind::Damaged(format!("{what} cannot be read, as {cause}"))
}

/// A chunk's row id: `q * 2³² + r`, which sorts as keys do.
fn row_id(key: ChunkKey) -> i64 {
    (i64::from(key.q()) << 32) + i64::from(key.r())
}

fn chunk_key(row_id: i64) -> Option<ChunkKey> {
    let r = row_id as i32;
    ChunkKey::try_new((row_id.checked_sub(r.into())? >> 32) as i32, r)
}
