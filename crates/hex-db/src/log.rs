//! Telling a database's own log from one that merely lies beside it.
//!
//! SQLite writes each commit to a write-ahead *log*, `NAME-wal`, and later copies it into the *main
//! file*, `NAME`. After a crash it replays whatever log it finds there. If a player has meanwhile
//! put a backup in the main file's place, that mixes the pages of two different worlds.
//!
//! So commits are numbered, in the database header that each one writes to the log. Before the
//! first commit of a log, a writer puts a random number straight into the main file, and counts on
//! from there:
//!
//! ```text
//! the backup        the main file     its log
//! number 7310       number 5200       commits 5201, 5202, 5203
//! ```
//!
//! As the log is copied into the main file, that takes on the numbers of its commits. So a log
//! belongs to a main file whose number is that of one of its commits, or the one before the first.
//! Here 5200 to 5203 would pass, and the backup is refused.

use std::fs::{self, File};
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};

use crate::DbErrorKind;
use crate::header::{APPLICATION_ID, Header, word};
use crate::main_file::MainFile;
use crate::paths::beside;

const LOG_HEADER_BYTES: usize = 32;
const FRAME_HEADER_BYTES: usize = 24;

/// The first word of a log. One more says that its checksums read words as big-endian.
const MAGIC: u32 = 0x377F_0682;

pub(crate) fn path_of(database: &Path) -> PathBuf {
    beside(database, "-wal")
}

/// Passes if the file is ours or blank, and what SQLite would play into it is its own.
pub(crate) fn check(file: &MainFile) -> Result<(), DbErrorKind> {
    let path = path_of(file.path());
    loop {
        let header = file.header()?;
        header.check()?;
        // We never write a rollback journal, but SQLite would play that back too.
        let journal = beside(file.path(), "-journal");
        if header.uses_log && !header.is_blank() && journal.metadata().is_ok_and(|j| j.len() > 0) {
            return Err(DbErrorKind::StrayLog(journal));
        }
        let Some(mut log) = Log::open(&path)? else { return Ok(()) };
        if log.continues(header)? {
            return Ok(());
        }
        // A writer at work may have moved on while we read. Then look again.
        if file.header()? == header && Log::open(&path)?.is_some_and(|now| now.salt == log.salt) {
            return Err(if header.is_blank() {
                DbErrorKind::Foreign
            } else {
                DbErrorKind::StrayLog(path)
            });
        }
    }
}

/// Whether the log of `database` holds any commit.
pub(crate) fn has_commits(database: &Path) -> io::Result<bool> {
    Log::open(&path_of(database))?.map_or(Ok(false), |mut log| Ok(log.next_commit()?.is_some()))
}

/// Clears the way for a new database. A log left at its path may hold the last commits of a file
/// that was moved away, so it is kept, as `NAME-wal.1` or the next such name that is free.
pub(crate) fn set_aside(database: &Path) -> io::Result<()> {
    if has_commits(database)? {
        let mut names = (1..).map(|number: u64| beside(database, &format!("-wal.{number}")));
        let free = names.find(|name| !name.exists()).expect("the numbers do not end");
        fs::rename(path_of(database), free)?;
    }
    let leftovers = ["-wal", "-shm", "-journal"].map(|suffix| beside(database, suffix));
    leftovers.iter().filter(|path| path.exists()).try_for_each(fs::remove_file)
}

/// A log being read from its start. See "The Write-Ahead Log" in SQLite's description of its file
/// format.
///
/// ```text
///   | header | frame | frame | frame | ...      A frame is 24 bytes and one of SQLite's pages.
///            '-- a commit ---'                  The last frame of each commit is marked.
/// ```
struct Log {
    file: BufReader<File>,
    /// A random value that each frame repeats. SQLite reuses a log file without clearing it, so a
    /// frame with another salt is left over from before.
    salt: [u8; 8],
    is_big_endian: bool,
    /// The running checksum of all that has been read.
    sums: [u32; 2],
    frame: Vec<u8>,
}

struct Commit {
    /// The file's header as of this commit, if the commit wrote it.
    header: Option<Header>,
}

impl Log {
    /// `None` if there is no log that SQLite would read.
    fn open(path: &Path) -> io::Result<Option<Self>> {
        let mut file = match File::open(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            file => BufReader::with_capacity(1 << 16, file?),
        };
        let mut header = [0; LOG_HEADER_BYTES];
        if !fill(&mut file, &mut header)? {
            return Ok(None);
        }
        let (magic, page_size) = (word(&header, 0), word(&header, 8) as usize);
        let is_big_endian = magic == MAGIC + 1;
        let sums = checksum([0, 0], &header[..24], is_big_endian);
        let is_log = magic & !1 == MAGIC
            && (512..=65536).contains(&page_size)
            && sums == [word(&header, 24), word(&header, 28)];
        let salt = header[16..].as_chunks().0[0];
        let frame = || vec![0; FRAME_HEADER_BYTES + page_size];
        Ok(is_log.then(|| Self { file, salt, is_big_endian, sums, frame: frame() }))
    }

    /// Whether the log goes on from a main file with this header.
    fn continues(&mut self, main: Header) -> io::Result<bool> {
        let Some(first) = self.next_commit()? else { return Ok(true) };
        let is_ours = |header: Header| header.application_id == APPLICATION_ID;
        if main.is_blank() {
            // The commit that made the tables has not reached the main file yet.
            return Ok(first.header.is_some_and(is_ours));
        }
        if !main.is_numbered() && first.header.is_none_or(|h| is_ours(h) && !h.is_numbered()) {
            // Both are of version 1, which has no numbers to compare.
            return Ok(true);
        }
        let follows = |logged: Header| {
            logged.is_numbered() && logged.commit_number.wrapping_sub(main.commit_number) <= 1
        };
        let mut next = Some(first);
        while let Some(commit) = next {
            if commit.header.is_some_and(follows) {
                return Ok(true);
            }
            next = self.next_commit()?;
        }
        Ok(false)
    }

    /// Reads on to the end of the next commit. The log ends at the first frame that is not sound.
    fn next_commit(&mut self) -> io::Result<Option<Commit>> {
        let mut header = None;
        while fill(&mut self.file, &mut self.frame)? {
            let (frame, page) = self.frame.split_at(FRAME_HEADER_BYTES);
            for part in [&frame[..8], page] {
                self.sums = checksum(self.sums, part, self.is_big_endian);
            }
            if frame[8..16] != self.salt || self.sums != [word(frame, 16), word(frame, 20)] {
                break;
            }
            let (page_number, ends_commit) = (word(frame, 0), word(frame, 4) != 0);
            if page_number == 1 {
                header = Header::parse(page).ok();
            }
            if ends_commit {
                return Ok(Some(Commit { header }));
            }
        }
        Ok(None)
    }
}

/// Fills `bytes`, or returns `false` if the file ends first.
fn fill(file: &mut impl Read, bytes: &mut [u8]) -> io::Result<bool> {
    match file.read_exact(bytes) {
        Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => Ok(false),
        outcome => outcome.map(|()| true),
    }
}

/// Carries the log's checksum on over `bytes`.
fn checksum(sums: [u32; 2], bytes: &[u8], is_big_endian: bool) -> [u32; 2] {
    let read =
        |word| if is_big_endian { u32::from_be_bytes(word) } else { u32::from_le_bytes(word) };
    let (pairs, _) = bytes.as_chunks::<4>().0.as_chunks();
    pairs.iter().fold(sums, |[first, second], &[low, high]| {
        let first = first.wrapping_add(read(low)).wrapping_add(second);
        [first, second.wrapping_add(read(high)).wrapping_add(first)]
    })
}
