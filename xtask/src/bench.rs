//! Runs the programs of the `benches` package.

use std::process::Command;

use anyhow::{Result, ensure};
use serde_json::Value;

use crate::{cargo, output, root};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Run only the rows whose name contains this, such as `decay` or `path/rooms`.
    filter: Option<String>,
    /// Print a JSON list of {"name", "ratio", "target"}. Higher is better.
    #[arg(long)]
    json: bool,
    /// Use no wider vectors than AVX2, in the baselines too. This builds everything again.
    #[arg(long)]
    avx2: bool,
}

pub(crate) fn run(Args { filter, json, avx2 }: &Args) -> Result<()> {
    let filter = filter.as_deref().unwrap_or_default();
    let mut areas = Vec::new();
    for entry in root().join("benches/src/bin").read_dir()? {
        areas.extend(entry?.path().file_stem().map(|stem| stem.to_string_lossy().into_owned()));
    }
    areas.sort();
    if let Some((area, _)) =
        filter.split_once('/').filter(|(area, _)| areas.iter().any(|a| a == area))
    {
        areas = vec![area.to_owned()];
    }

    let mut rows: Vec<Value> = Vec::new();
    for area in &areas {
        let mut program = program(area);
        if *avx2 {
            program.env("RUSTFLAGS", "--cfg disable_dispatch_avx512");
            program.env("CARGO_TARGET_DIR", root().join("target/avx2"));
        }
        for line in output(program.arg(filter))?.lines() {
            rows.push(serde_json::from_str(line)?);
        }
    }
    ensure!(!rows.is_empty(), "no benchmark's name contains `{filter}`");
    if *json {
        println!("{:#}", Value::from(rows));
    }
    Ok(())
}

pub(crate) fn residency(flags: &[String]) -> Result<()> {
    print!("{}", output(program("residency").args(flags))?);
    Ok(())
}

fn program(name: &str) -> Command {
    let mut cargo = cargo();
    cargo.args(["run", "--quiet", "--release", "--package", "hex-benches", "--bin", name]);
    cargo.args((name == "bevy").then_some("--features=bevy")).arg("--");
    cargo
}
