//! Builds the strategy game's web page, and serves it.

pub(crate) mod check;
mod server;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use self::server::Server;
use crate::{root, target};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The port on 127.0.0.1. A browser keeps a saved game for each port.
    #[arg(long, default_value_t = 8017)]
    port: u16,
    /// Only build the page, which any web server can then host.
    #[arg(long, conflicts_with = "port")]
    build_only: bool,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let folder = build()?;
    println!("The page is in {}", folder.display());
    if !args.build_only {
        let server = Server::bind(folder, args.port).context("choose another port with --port")?;
        println!("Play at {} (Ctrl+C stops the server)", server.address()?);
        server.run();
    }
    Ok(())
}

/// Makes the folder of static files that is the whole game, and returns its path.
fn build() -> Result<PathBuf> {
    eprintln!("Building the game for the web. The first time takes a few minutes.");
    let folder = empty_folder("web")?;
    target::build_for_web("hex-web", &folder)?;
    copy_folder(&root().join("crates/hex-web/page"), &folder).context("cannot copy the page")?;
    Ok(folder)
}

/// A folder of this name under `target`, with nothing in it.
fn empty_folder(name: &str) -> Result<PathBuf> {
    let folder = root().join("target").join(name);
    let empty = || {
        if folder.exists() {
            fs::remove_dir_all(&folder)?;
        }
        fs::create_dir_all(&folder)
    };
    empty().with_context(|| format!("cannot empty {}", folder.display()))?;
    Ok(folder)
}

fn copy_folder(from: &Path, to: &Path) -> Result<()> {
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        let (from, to) = (entry.path(), to.join(entry.file_name()));
        if from.is_dir() {
            copy_folder(&from, &to)?;
        } else {
            fs::copy(from, to)?;
        }
    }
    Ok(())
}
