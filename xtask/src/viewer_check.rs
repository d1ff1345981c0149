//! Runs the viewer in a real window under Xvfb, and checks its pixels and its files.

mod editing;
mod picture;
mod scenes;
mod screen;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use self::screen::Screen;
use crate::{cargo, output};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Run only the checks whose name contains this, such as `planet`.
    filter: Option<String>,
}

type Check = fn(&Screen) -> Result<()>;

const CHECKS: [(&str, Check); 9] = [
    ("plane", scenes::plane),
    ("planet from orbit", scenes::orbit),
    ("planet from mid-height", scenes::mid_height),
    ("planet from the ground", scenes::ground),
    ("planet without jitter", scenes::steadiness),
    ("example game", scenes::example_game),
    ("painting a .wrld", editing::paint_wrld),
    ("painting endless terrain", editing::paint_terrain),
    ("route", editing::route),
];

pub(crate) fn run(Args { filter }: &Args) -> Result<()> {
    let filter = filter.as_deref().unwrap_or_default();
    let checks: Vec<_> = CHECKS.iter().filter(|(name, _)| name.contains(filter)).collect();
    ensure!(!checks.is_empty(), "no check's name contains `{filter}`");
    let screen = Screen::start(build()?)?;
    for (name, check) in checks {
        let failed = || format!("`{name}` failed; see {}", screen.folder().display());
        check(&screen).with_context(failed)?;
        println!("ok: {name}");
    }
    Ok(())
}

/// The viewer and its example.
struct Programs {
    viewer: PathBuf,
    game: PathBuf,
}

fn build() -> Result<Programs> {
    let build = ["build", "--package", "hex-viewer", "--bins", "--examples"];
    let messages = output(cargo().args(build).arg("--message-format=json-render-diagnostics"))?;
    let messages: Vec<Value> =
        messages.lines().map(serde_json::from_str).collect::<Result<_, _>>()?;
    let find = |name: &str| {
        let built = messages.iter().find(|message| message["target"]["name"] == name);
        let path = built.and_then(|built| built["executable"].as_str());
        path.map(PathBuf::from).with_context(|| format!("cargo built no `{name}`"))
    };
    Ok(Programs { viewer: find("hex-viewer")?, game: find("game")? })
}
