//! Printing that cannot stop the viewer. `println!` panics on a full disk, which is just when there
//! may be edits to rescue.

use std::fmt::Display;
use std::io::{Write, stderr, stdout};

pub(crate) fn say(line: impl Display) {
    _ = writeln!(stdout(), "{line}");
}

pub(crate) fn complain(line: impl Display) {
    _ = writeln!(stderr(), "{line}");
}
