//! Plays the web page in headless Chromium, and then the same orders natively.

use std::path::Path;
use std::process::Command;
use std::{fs, thread};

use anyhow::{Context, Result, ensure};

use super::server::Server;
use crate::{cargo, output, root};

pub(crate) fn run() -> Result<()> {
    let server = Server::bind(super::build()?, 0)?;
    let address = server.address()?;
    thread::spawn(|| server.run());

    let (scripts, out) = (root().join("crates/hex-web/check"), super::empty_folder("web-check")?);
    let npm = if cfg!(windows) { "npm.cmd" } else { "npm" };
    output(Command::new(npm).args(["ci", "--engine-strict"]).current_dir(&scripts))
        .context("the check needs Node.js 26 with npm")?;
    let played =
        Command::new("node").arg(scripts.join("main.js")).arg(address).arg(&out).status()?;
    ensure!(played.success(), "the page failed its check; see {}", out.display());

    compare_with_native(&out)?;
    println!("The screenshots are in {}", out.display());
    Ok(())
}

/// Replays the orders that the browser's check left in `out`, and compares what came of them.
fn compare_with_native(out: &Path) -> Result<()> {
    let read = |name| fs::read_to_string(out.join(name)).context(name);
    let (seed, orders, on_page) = (read("seed.txt")?, read("orders.txt")?, read("hashes.txt")?);
    let native = output(
        cargo()
            .args(["run", "--quiet", "--package", "hex-web", "--example", "replay", "--", &seed])
            .args([out.join("orders.txt"), out.join("page.save")]),
    )?;
    let count = orders.lines().count();
    ensure!(on_page.lines().count() == count, "the page did not give a hash for each order");
    for ((order, on_page), native) in orders.lines().zip(on_page.lines()).zip(native.lines()) {
        ensure!(
            on_page == native,
            "after {order} the page's hash is {on_page}, and the native one {native}"
        );
    }
    let last = native.lines().last().context("the page was given no order")?;
    println!("ok: {count} orders give the native hashes, ending in {last}, and the native game");
    Ok(())
}
