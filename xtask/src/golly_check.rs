//! Compares `hexworld life` with Golly's `bgolly` on random soups, cell for cell, and checks that
//! `hexworld convert` keeps a pattern's place on a bounded grid.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::{cargo, output};

/// Each rule with its number of states. Those with more than two are Generations rules.
const RULES: [(&str, u64); 10] = [
    ("B2/S34H", 2),
    ("B245/S3H", 2),
    ("B24/S35H", 2),
    ("B1/S12H", 2),
    ("B34/S0256H", 2),
    ("34/2/3H", 3),
    ("/2/3H", 3),
    ("345/24/6H", 6),
    ("0123/12/30H", 30),
    ("12/13/256H", 256),
];

/// The side of the soup, the steps, and our memory budget.
const RUNS: [(u64, &str, &str); 3] = [(20, "2", "1GiB"), (100, "150", "1GiB"), (70, "33", "4096")];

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
fn golly(input: &Path, states: u64, steps: &str, result: &Path) -> Result<()> {
    let algorithm = if states > 2 { "Generations" } else { "QuickLife" };
    let options = ["-a", algorithm, "-q", "-q", "-m", steps, "-o"];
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
        let soup = random_rle(seed, 9, &format!("B24/S35H:{grid}"), 2);
        fs::write(&original, soup.replace("= 9,", &format!("= {claimed},")))?;
        output(hexworld().arg("convert").arg(&original).arg(&copy))?;
        let run = |input| golly(input, 2, "8", &result).and_then(|()| Ok(fs::read(&result)?));
        ensure!(run(&original)? == run(&copy)?, "our copy runs differently on :{grid}");
        println!("a copy on :{grid} runs as its original");
    }
    Ok(())
}

fn check_steps() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let [soup, theirs_rle, theirs, ours, halfway] =
        ["soup.rle", "theirs.rle", "theirs.csv", "ours.csv", "halfway.rle"]
            .map(|name| folder.path().join(name));
    for (seed, (rule, states)) in (1..).zip(RULES) {
        for (side, steps, budget) in RUNS {
            fs::write(&soup, random_rle(seed * side, side, rule, states))?;
            // Golly must reach the same generation from the soup, and from our file of its first step.
            output(hexworld().arg("life").arg(&soup).arg("-o").arg(&halfway))?;
            golly(&soup, states, steps, &theirs_rle)?;
            let direct = fs::read(&theirs_rle)?;
            golly(&halfway, states, steps, &theirs_rle)?;
            let run = format!("{rule} on {side}x{side} for {steps} steps");
            ensure!(fs::read(&theirs_rle)? == direct, "{run}: Golly reads our pattern otherwise");

            output(hexworld().arg("convert").arg(&theirs_rle).arg(&theirs))?;
            let options = ["--steps", steps, "--budget", budget, "-o"];
            output(hexworld().arg("life").arg(&soup).args(options).arg(&ours))?;
            let (ours, theirs) = (pattern(&ours)?, pattern(&theirs)?);
            ensure!(ours == theirs, "{run}: {} cells differ", (&ours ^ &theirs).len());
            println!("{run}: the same {} cells", ours.len());
        }
    }
    Ok(())
}

/// A soup in which half of the cells are empty, and at least half of the others alive.
fn random_rle(seed: u64, side: u64, rule: &str, states: u64) -> String {
    let mut bits = seed;
    let mut text = format!("x = {side}, y = {side}, rule = {rule}\n");
    for _ in 0..side {
        for _ in 0..side {
            bits = bits.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            let above_alive = (bits >> 62 & 1) * ((bits >> 32) % (states - 1));
            match (bits >> 63, above_alive as u8) {
                (0, _) => text.push('b'),
                (_, 0) => text.push('o'),
                (_, index) => {
                    text.extend((index >= 24).then_some(char::from(b'o' + index / 24)));
                    text.push(char::from(b'A' + index % 24));
                }
            }
        }
        text.push_str("$\n");
    }
    text + "!\n"
}

/// The cells and colours of a CSV file, moved so that the first is at the origin: `bgolly` saves no position.
fn pattern(file: &Path) -> Result<BTreeSet<(i64, i64, i64)>> {
    let mut cells = BTreeSet::new();
    for line in fs::read_to_string(file)?.lines().skip(1) {
        let mut numbers = line.split(',').map(str::parse::<i64>);
        let mut next = || anyhow::Ok(numbers.next().context("too few columns")??);
        cells.insert((next()?, next()?, next()?));
    }
    let (q0, r0, _) = cells.first().copied().unwrap_or_default();
    Ok(cells.iter().map(|&(q, r, color)| (q - q0, r - r0, color)).collect())
}
