//! The start of a SQLite file, which we read ourselves to learn whose it is before SQLite touches it.

use crate::DbErrorKind;

/// The version of the `.hexdb` format that this release writes. It reads every earlier one.
pub const FORMAT_VERSION: u32 = 2;

/// `HXDB`, which marks a SQLite file as ours.
pub(crate) const APPLICATION_ID: u32 = 0x4858_4442;

const MAGIC: &[u8] = b"SQLite format 3\0";

/// What we use of SQLite's header.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Header {
    pub(crate) application_id: u32,
    pub(crate) format_version: u32,
    /// The number of the last commit that has reached the file, kept as SQLite's `schema_version`.
    /// See [`log`](crate::log).
    pub(crate) commit_number: u32,
    /// Whether the file is in write-ahead-log mode.
    pub(crate) uses_log: bool,
}

impl Header {
    pub(crate) const BYTE_SIZE: usize = 100;
    pub(crate) const COMMIT_NUMBER_OFFSET: usize = 40;

    /// Reads the first bytes of a file.
    pub(crate) fn parse(bytes: &[u8]) -> Result<Self, DbErrorKind> {
        if bytes.is_empty() {
            return Err(DbErrorKind::NoWorld);
        } else if !bytes.starts_with(MAGIC) {
            return Err(DbErrorKind::NotADatabase);
        } else if bytes.len() < Self::BYTE_SIZE {
            return Err(DbErrorKind::Damaged("it ends within its header".to_owned()));
        }
        Ok(Self {
            application_id: word(bytes, 68),
            format_version: word(bytes, 60),
            commit_number: word(bytes, Self::COMMIT_NUMBER_OFFSET),
            uses_log: bytes[18] == 2,
        })
    }

    /// Whether no program has put anything into the file yet.
    pub(crate) fn is_blank(self) -> bool {
        (self.application_id, self.format_version, self.commit_number) == (0, 0, 0)
    }

    /// Whether the file is ours, of a version that numbers its commits.
    pub(crate) fn is_numbered(self) -> bool {
        self.application_id == APPLICATION_ID && self.format_version >= 2
    }

    /// Passes a file of ours that this release can read, or a blank one.
    pub(crate) fn check(self) -> Result<(), DbErrorKind> {
        match (self.application_id, self.format_version) {
            (APPLICATION_ID, 1..=FORMAT_VERSION) => Ok(()),
            (APPLICATION_ID, 0) => Err(DbErrorKind::Damaged("it has no format version".to_owned())),
            (APPLICATION_ID, version) => Err(DbErrorKind::NewerFormat { version }),
            _ if self.is_blank() => Ok(()),
            _ => Err(DbErrorKind::Foreign),
        }
    }
}

/// The big-endian number at `offset`, as SQLite writes them.
pub(crate) fn word(bytes: &[u8], offset: usize) -> u32 {
    u32::from_be_bytes(bytes[offset..].as_chunks().0[0])
}
