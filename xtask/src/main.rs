//! Development tasks: `cargo xtask --help`.

mod bench;
mod cross_check;
mod golly_check;
mod install_check;
mod target;
mod viewer_check;
mod web;

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::Parser;

/// Development tasks for hex_world.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Time each speed target beside its baseline.
    Bench(bench::Args),
    /// Time typical workloads under each residency and budget, as a table and a plot.
    #[command(disable_help_flag = true)]
    BenchResidency {
        #[arg(allow_hyphen_values = true)]
        flags: Vec<String>,
    },
    /// Check the pinned hashes on wasm, aarch64 and Windows, and files and databases on the last two.
    CrossCheck(cross_check::Args),
    /// Compare life rules with Golly's `bgolly`, cell for cell.
    GollyCheck,
    /// Build each feature alone, and install the library and the command from git and from packages.
    InstallCheck,
    /// Run the viewer under Xvfb, and check its pixels and its files.
    ViewerCheck(viewer_check::Args),
    /// Build the strategy game's web page, and serve it on this machine.
    Web(web::Args),
    /// Play the web page in headless Chromium, and compare it with the same game played natively.
    WebCheck,
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Bench(args) => bench::run(&args),
        Task::BenchResidency { flags } => bench::residency(&flags),
        Task::CrossCheck(args) => cross_check::run(&args),
        Task::GollyCheck => golly_check::run(),
        Task::InstallCheck => install_check::run(),
        Task::ViewerCheck(args) => viewer_check::run(&args),
        Task::Web(args) => web::run(&args),
        Task::WebCheck => web::check::run(),
    }
}

/// The root of the workspace.
fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is inside the workspace")
}

/// Cargo, run from the root of the workspace.
fn cargo() -> Command {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(root());
    cargo
}

/// Runs a command with its stderr shown, and returns its stdout.
fn output(command: &mut Command) -> Result<String> {
    let output = (command.stderr(std::process::Stdio::inherit()).output())
        .with_context(|| format!("cannot start {:?}", command.get_program()))?;
    ensure!(output.status.success(), "{command:?} failed: {}", output.status);
    Ok(String::from_utf8(output.stdout)?)
}
