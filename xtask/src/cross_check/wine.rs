//! A Wine installation of our own, inside the build folder.

use std::ffi::OsString;
use std::process::Command;

use anyhow::Result;

use crate::{output, root, target};

/// Sets Wine up if this is the first use, and returns the environment that selects it.
pub(super) fn prepare() -> Result<[(&'static str, OsString); 3]> {
    let prefix = target::folder().join("wine");
    let environment = [
        ("WINEPREFIX", prefix.clone().into()),
        ("WINEDEBUG", "-all".into()),
        // Wine would offer to download these two, which nothing here needs.
        ("WINEDLLOVERRIDES", "mscoree,mshtml=".into()),
    ];
    // Before version 9, Wine lacks this library, and a Rust program exits without a word.
    let random = prefix.join("drive_c/windows/system32/bcryptprimitives.dll");
    if !random.exists() {
        std::fs::create_dir_all(&prefix)?;
        output(Command::new("wine").args(["wineboot", "--init"]).envs(environment.clone()))?;
    }
    if !random.exists() {
        let source = root().join("xtask/src/cross_check/random.c");
        let mut compiler = Command::new("x86_64-w64-mingw32-gcc");
        output(compiler.arg("-shared").arg(source).arg("-o").arg(random))?;
    }
    Ok(environment)
}
