//! Installs the library and the command as a stranger would, from git and from packages.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::{cargo, output, root};

/// What the facade must not depend on without its default features.
const HEAVY: [&str; 4] = ["cc", "rayon", "h3o", "bevy_ecs"];

/// A program can link only one SQLite, so one that has this makes us build with it too.
const OLDEST_SQLITE: &str = r#"rusqlite = "0.32""#;

pub(crate) fn run() -> Result<()> {
    let metadata = output(cargo().args(["metadata", "--no-deps", "--format-version", "1"]))?;
    let metadata: Value = serde_json::from_str(&metadata)?;
    let packages = metadata["packages"].as_array().context("no packages")?;
    let facade = packages.iter().find(|package| package["name"] == "hex_world");
    features(facade.context("no facade")?)?;

    let outside = tempfile::tempdir()?;
    println!("from git");
    let url = repository(&outside.path().join("repository.git"))?;
    readme_example(outside.path(), &format!("hex_world = {{ git = {url:?} }}"))?;
    install(outside.path(), &["--git", &url, "hexworld"])?;

    println!("from packages");
    let published: Vec<_> =
        packages.iter().filter(|package| package["publish"].is_null()).collect();
    let version = published[0]["version"].as_str().context("no version")?;
    unpack(outside.path(), &published, version)?;
    readme_example(outside.path(), &format!("hex_world = {version:?}\n{OLDEST_SQLITE}"))?;
    install(outside.path(), &["--path", &format!("hexworld-{version}")])
}

fn features(facade: &Value) -> Result<()> {
    let alone = ["--quiet", "--package", "hex_world", "--no-default-features"];
    let features = facade["features"].as_object().context("no features")?.keys();
    for feature in features.map(String::as_str).chain([""]) {
        println!("features [{feature}]");
        output(cargo().arg("check").args(alone).args(["--features", feature]))?;
    }
    let tree = output(cargo().arg("tree").args(alone).args(["--edges=no-dev", "--prefix=none"]))?;
    for name in tree.lines().filter_map(|line| line.split(' ').next()) {
        ensure!(!HEAVY.contains(&name), "the facade needs {name} without default features");
    }
    Ok(())
}

/// Makes a repository whose one commit is the working tree, and returns its URL.
fn repository(folder: &Path) -> Result<String> {
    output(Command::new("git").args(["init", "--quiet", "--bare"]).arg(folder))?;
    for step in [&["add", "--all"][..], &["commit", "--quiet", "--message", "Check"]] {
        let mut git = Command::new("git");
        git.current_dir(root()).env("GIT_DIR", folder).env("GIT_WORK_TREE", root());
        output(git.args(["-c", "user.name=xtask", "-c", "user.email=xtask@localhost"]).args(step))?;
    }
    Ok(format!("file://{}", folder.display()))
}

/// Cargo in `folder`, with a build folder that all of these checks share.
fn cargo_in(folder: &Path) -> Command {
    let mut cargo = cargo();
    cargo.current_dir(folder).env("CARGO_TARGET_DIR", root().join("target/install-check"));
    cargo.env("CARGO_PROFILE_DEV_DEBUG", "false");
    cargo
}

/// Packages each crate, unpacks it in `folder`, and has Cargo use it there in the registry's place.
fn unpack(folder: &Path, packages: &[&Value], version: &str) -> Result<()> {
    let names: Vec<_> = packages.iter().filter_map(|package| package["name"].as_str()).collect();
    let mut package = cargo_in(root());
    package.args(["package", "--quiet", "--no-verify", "--allow-dirty", "--exclude-lockfile"]);
    output(package.args(names.iter().flat_map(|name| ["--package", name])))?;

    let mut patches = "[patch.crates-io]\n".to_owned();
    for name in names {
        let stem = format!("{name}-{version}");
        let archive = root().join(format!("target/install-check/package/{stem}.crate"));
        output(Command::new("tar").arg("-xf").arg(archive).current_dir(folder))?;
        for file in ["LICENSE-APACHE", "LICENSE-MIT", "README.md"] {
            let size = fs::metadata(folder.join(&stem).join(file)).map_or(0, |file| file.len());
            ensure!(size > 500, "the package of {name} lacks {file}");
        }
        patches += &format!("{name} = {{ path = {stem:?} }}\n");
    }
    fs::create_dir(folder.join(".cargo"))?;
    Ok(fs::write(folder.join(".cargo/config.toml"), patches)?)
}

fn readme_example(folder: &Path, dependencies: &str) -> Result<()> {
    let readme = fs::read_to_string(root().join("README.md"))?;
    let example = readme.split("```").find_map(|block| block.strip_prefix("rust\n"));
    let project = tempfile::tempdir_in(folder)?;
    let package = "[package]\nname = \"newcomer\"\nedition = \"2024\"\n";
    let manifest = format!("{package}[dependencies]\n{dependencies}\n");
    fs::write(project.path().join("Cargo.toml"), manifest)?;
    fs::create_dir(project.path().join("src"))?;
    fs::write(project.path().join("src/main.rs"), example.context("the README has no example")?)?;
    print!("{}", output(cargo_in(project.path()).args(["run", "--quiet"]))?);
    Ok(())
}

fn install(folder: &Path, source: &[&str]) -> Result<()> {
    let home = tempfile::tempdir_in(folder)?;
    let mut install = cargo_in(folder);
    output(
        install.args(["install", "--quiet", "--debug", "--root"]).arg(home.path()).args(source),
    )?;
    let hexworld = |arguments: &[&str]| {
        output(Command::new(home.path().join("bin/hexworld")).current_dir(&home).args(arguments))
    };
    hexworld(&["generate", "map.hexdb", "--seed", "1", "--size", "64"])?;
    let info: Value = serde_json::from_str(&hexworld(&["info", "map.hexdb", "--json"])?)?;
    ensure!(info["cells"] == 64 * 64, "the installed command reports {info}");
    Ok(())
}
