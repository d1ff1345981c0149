//! Compares `hexworld life` with Golly's `bgolly` on random soups, cell for cell, and checks that
//! `hexworld convert` keeps a pattern's place on a bounded grid.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::{cargo, output};

const RULES: [&str; 5] = ["B2/S34H", "B245/S3H", "B24/S35H", "B1/S12H", "B34/S0256H"];

/// The side of the soup, the steps, and our memory budget.
const RUNS: [(u64, &str, &str); 3] = [(20, "1", "1GiB"), (100, "150", "1GiB"), (70, "33", "4096")];

/// Bounded grids, on which a pattern's place decides how it runs. Each has the size that the header
/// claims for a soup of 9x9.
const GRIDS: [(&str, u64); 6] =
    [("T12,10", 9), ("P11,14", 9), ("T0,10", 9), ("K12*,11", 9), ("S13", 0), ("P12", 40)];

pub(crate) fn run() -> Result<()> {
    check_steps()?;
    check_copies()
}

fn hexworld() -> Command {
    let mut command = cargo();
    command.args(["run", "--quiet", "--bin", "hexworld", "--"]);
    command
}

/// Has Golly step `input`, and save the result as `result`.
fn golly(input: &Path, steps: &str, result: &Path) -> Result<()> {
    let options = ["-a", "QuickLife", "-q", "-q", "-m", steps, "-o"];
    let golly = Command::new("bgolly").args(options).arg(result).arg(input).output();
    let golly = golly.context("cannot start `bgolly`, which comes with Golly")?;
    ensure!(golly.status.success(), "bgolly: {}", String::from_utf8_lossy(&golly.stderr));
    Ok(())
}

/// Golly must run our copy of a pattern as it runs the original.
fn check_copies() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let [original, copy, result] =
        ["original.rle", "copy.rle", "result.rle"].map(|name| folder.path().join(name));
    for (seed, (grid, claimed)) in (1..).zip(GRIDS) {
        let soup = random_rle(seed, 9, &format!("B24/S35H:{grid}"));
        fs::write(&original, soup.replace("= 9,", &format!("= {claimed},")))?;
        output(hexworld().arg("convert").arg(&original).arg(&copy))?;
        let run = |input| golly(input, "8", &result).and_then(|()| Ok(fs::read(&result)?));
        ensure!(run(&original)? == run(&copy)?, "our copy runs differently on :{grid}");
        println!("a copy on :{grid} runs as its original");
    }
    Ok(())
}

fn check_steps() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let [soup, theirs_rle, theirs, ours] =
        ["soup.rle", "theirs.rle", "theirs.csv", "ours.csv"].map(|name| folder.path().join(name));
    for (seed, rule) in (1..).zip(RULES) {
        for (side, steps, budget) in RUNS {
            fs::write(&soup, random_rle(seed * side, side, rule))?;
            golly(&soup, steps, &theirs_rle)?;
            output(hexworld().arg("convert").arg(&theirs_rle).arg(&theirs))?;
            let options = ["--steps", steps, "--budget", budget, "-o"];
            output(hexworld().arg("life").arg(&soup).args(options).arg(&ours))?;

            let (ours, theirs) = (pattern(&ours)?, pattern(&theirs)?);
            let run = format!("{rule} on {side}x{side} for {steps} steps");
            ensure!(ours == theirs, "{run}: {} cells differ", (&ours ^ &theirs).len());
            println!("{run}: the same {} cells", ours.len());
        }
    }
    Ok(())
}

fn random_rle(seed: u64, side: u64, rule: &str) -> String {
    let mut state = seed;
    let mut text = format!("x = {side}, y = {side}, rule = {rule}\n");
    for _ in 0..side {
        for _ in 0..side {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            text.push(if state >> 63 == 0 { 'b' } else { 'o' });
        }
        text.push_str("$\n");
    }
    text + "!\n"
}

/// The cells of a CSV file, moved so that the first is at the origin: `bgolly` saves no position.
fn pattern(file: &Path) -> Result<BTreeSet<(i64, i64)>> {
    let mut cells = BTreeSet::new();
    for line in fs::read_to_string(file)?.lines().skip(1) {
        let mut numbers = line.split(',').map(str::parse::<i64>);
        cells.insert((numbers.next().context("no q")??, numbers.next().context("no r")??));
    }
    let (q0, r0) = cells.first().copied().unwrap_or_default();
    Ok(cells.iter().map(|(q, r)| (q - q0, r - r0)).collect())
}
