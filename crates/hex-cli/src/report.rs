//! Messages that must not change a command's exit status, even if they cannot be written.
//!
//! `println!` and `eprintln!` panic on a full disk, so nothing here uses them.

use std::fmt::Display;
use std::io::{ErrorKind, Write, stderr, stdout};

/// Prints the last line of a command that has written its file. The work is done, so a failure to
/// say so is no failure of the command.
pub(crate) fn done(line: impl Display) {
    if let Err(error) = writeln!(stdout(), "{line}")
        && error.kind() != ErrorKind::BrokenPipe
    {
        note(format_args!("the file was written, but standard output failed: {error}"));
    }
}

pub(crate) fn note(text: impl Display) {
    _ = writeln!(stderr(), "note: {text}");
}

pub(crate) fn error(error: &anyhow::Error) {
    _ = writeln!(stderr(), "error: {error:#}");
}
