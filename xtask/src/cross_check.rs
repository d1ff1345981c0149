//! Runs the pinned hashes on other platforms, and the file and database tests where there are files.

mod wine;

use std::fs;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::target::{self, WASM, cargo_for};
use crate::{cargo, output, root};

const ARM: &str = "aarch64-unknown-linux-gnu";
const WINDOWS: &str = "x86_64-pc-windows-gnu";

/// The packages whose tests run beside the hashes: files, the database, and terrain's lanes.
const TESTED: [&str; 3] = ["hex-db", "hex-io", "hex-terrain"];

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The platforms to check, or else all of them.
    platforms: Vec<Platform>,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Platform {
    /// This machine.
    Native,
    /// WebAssembly, in Node.js.
    Wasm,
    /// 64-bit ARM Linux, in QEMU.
    Aarch64,
    /// Windows, in Wine.
    Windows,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let all = <Platform as clap::ValueEnum>::value_variants();
    for platform in if args.platforms.is_empty() { all } else { &args.platforms } {
        println!("{platform:?}");
        match platform {
            Platform::Native => compare(&report(cargo().arg("run"))?, None),
            Platform::Wasm => wasm(),
            Platform::Aarch64 => aarch64(),
            Platform::Windows => windows(),
        }
        .with_context(|| format!("{platform:?} failed"))?;
    }
    Ok(())
}

fn wasm() -> Result<()> {
    output(cargo_for(WASM, "check")?.args(["--quiet", "--package", "hex-bevy"]))?;
    let out = target::folder().join("module");
    target::build_for_web("hex-cross", &out)?;
    fs::write(out.join("package.json"), r#"{ "type": "module" }"#)?;
    fs::write(out.join("main.js"), include_str!("cross_check/report.js"))?;
    compare(&output(Command::new("node").arg(out.join("main.js")))?, Some("SIMD128"))
}

fn aarch64() -> Result<()> {
    with_files(Some("NEON"), |subcommand| {
        let mut cargo = cargo_for(ARM, subcommand)?;
        cargo.env(setting(ARM, "LINKER"), "aarch64-linux-gnu-gcc");
        cargo.env(setting(ARM, "RUNNER"), "qemu-aarch64").env("HEX_TEST_EMULATOR", "qemu-aarch64");
        cargo.env("QEMU_LD_PREFIX", "/usr/aarch64-linux-gnu");
        Ok(cargo)
    })
}

fn windows() -> Result<()> {
    let everything = ["--quiet", "--workspace", "--all-targets", "--all-features"];
    output(cargo_for(WINDOWS, "check")?.args(everything))?;
    let environment = wine::prepare()?;
    with_files(None, |subcommand| {
        let mut cargo = cargo_for(WINDOWS, subcommand)?;
        cargo.env(setting(WINDOWS, "RUNNER"), "wine").envs(environment.clone());
        Ok(cargo)
    })
}

/// The environment variable for one of Cargo's settings for a target.
fn setting(target: &str, name: &str) -> String {
    format!("CARGO_TARGET_{}_{name}", target.replace('-', "_").to_uppercase())
}

/// Checks a platform that has files. `cargo` gives a subcommand that runs its programs.
fn with_files(level: Option<&str>, cargo: impl Fn(&str) -> Result<Command>) -> Result<()> {
    compare(&report(&mut cargo("run")?)?, level)?;
    let mut test = cargo("test")?;
    test.args(["--quiet", "--tests", "--all-features", "--no-fail-fast"]);
    test.args(TESTED.iter().flat_map(|package| ["--package", package]));
    ensure!(test.status()?.success(), "a test failed");
    Ok(())
}

fn report(cargo_run: &mut Command) -> Result<String> {
    output(cargo_run.args(["--quiet", "--package", "hex-cross"]))
}

/// Checks a report's hashes, and that it used the vector instructions that are named.
fn compare(report: &str, level: Option<&str>) -> Result<()> {
    let pinned = fs::read_to_string(root().join("crates/hex-cross/pinned.txt"))?;
    let (used, hashes) = report.split_once('\n').context("the program printed nothing")?;
    ensure!(level.is_none_or(|level| level == used), "it ran with {used}, and not {level:?}");
    ensure!(hashes.lines().eq(pinned.lines()), "pinned:\n{pinned}\nfound:\n{hashes}");
    println!("  {} pinned hashes hold, with {used}", pinned.lines().count());
    Ok(())
}
