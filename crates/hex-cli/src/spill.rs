//! Where a temporary world keeps the pages that its budget cannot hold.

use std::env;
use std::path::PathBuf;

/// Many systems keep `/tmp` in memory, where spilling would defeat the budget.
pub(crate) fn folder() -> PathBuf {
    let on_disk = PathBuf::from("/var/tmp");
    let is_usable = env::var_os("TMPDIR").is_none() && tempfile::tempfile_in(&on_disk).is_ok();
    if is_usable { on_disk } else { env::temp_dir() }
}
