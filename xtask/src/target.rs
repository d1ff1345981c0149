//! Building for other platforms.
//!
//! Usually that takes only `rustup target add`. Where rustup cannot fetch a target, set
//! `HEX_CROSS_TOOLCHAIN` to the folder of another toolchain that has `rust-src`. It may be a few
//! releases older, and builds each standard library that it lacks.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use wasm_bindgen_cli_support::Bindgen;

use crate::{cargo, output, root};

pub(crate) const WASM: &str = "wasm32-unknown-unknown";

/// What we use of today's standard library that an older toolchain still calls unstable.
const NEWER_FEATURES: &str = "bool_to_result,result_option_map_or_default,uint_bit_width";

/// Where builds for other platforms go.
pub(crate) fn folder() -> PathBuf {
    root().join("target/cross")
}

/// Cargo, set to run `subcommand` for `target`.
pub(crate) fn cargo_for(target: &str, subcommand: &str) -> Result<Command> {
    let mut cargo = match std::env::var_os("HEX_CROSS_TOOLCHAIN") {
        Some(toolchain) => other_cargo(Path::new(&toolchain), target, subcommand)?,
        None => {
            let is_installed = has_std(&own_toolchain("sysroot")?, target);
            ensure!(is_installed, "{target} is not installed: run `rustup target add {target}`");
            let mut cargo = cargo();
            cargo.arg(subcommand);
            cargo
        }
    };
    cargo.args(["--locked", "--target", target, "--target-dir"]).arg(folder());
    Ok(cargo)
}

fn other_cargo(toolchain: &Path, target: &str, subcommand: &str) -> Result<Command> {
    let mut cargo = Command::new(toolchain.join("bin/cargo"));
    cargo.current_dir(root()).env("RUSTC", toolchain.join("bin/rustc")).env("RUSTC_BOOTSTRAP", "1");
    // The toolchain that runs this task has put its own libraries on the path.
    cargo.env_remove("LD_LIBRARY_PATH");
    cargo.args([subcommand, "--ignore-rust-version", "-Zprofile-rustflags"]);
    let flags = format!("['-Zcrate-attr=feature({NEWER_FEATURES})', '-Aunused_features']");
    for profile in ["profile.dev", "profile.release"] {
        cargo.arg(format!("--config={profile}.rustflags = {flags}"));
        cargo.arg(format!("--config={profile}.package.'*'.rustflags = []"));
    }
    if target == WASM {
        // LLVM 22 compiles a comparison of 32 bytes wrongly for wasm, which breaks life rules.
        // So our own toolchain's linker makes the code, with the LLVM that users have.
        let linker = own_toolchain("target-libdir")?.with_file_name("bin").join("rust-lld");
        let flags = ["-Clinker-plugin-lto".to_owned(), format!("-Clinker={}", linker.display())];
        cargo.arg(format!("--config=target.{WASM}.rustflags = {flags:?}"));
    }
    if !has_std(toolchain, target) {
        cargo.arg("-Zbuild-std");
    }
    Ok(cargo)
}

/// A folder of the toolchain that the workspace names.
fn own_toolchain(folder: &str) -> Result<PathBuf> {
    Ok(output(Command::new("rustc").current_dir(root()).args(["--print", folder]))?.trim().into())
}

fn has_std(toolchain: &Path, target: &str) -> bool {
    toolchain.join("lib/rustlib").join(target).join("lib").is_dir()
}

/// Builds a package for the web. For `a-b`, `out` gets the module `a_b.js` and its `a_b_bg.wasm`.
pub(crate) fn build_for_web(package: &str, out: &Path) -> Result<()> {
    output(cargo_for(WASM, "build")?.args(["--release", "--lib", "--package", package]))?;
    let built = folder().join(WASM).join(format!("release/{}.wasm", package.replace('-', "_")));
    let mut bindgen = Bindgen::new();
    bindgen.input_path(&built).web(true)?.typescript(false).omit_default_module_path(false);
    bindgen.generate(out).with_context(|| format!("cannot bind {}", built.display()))
}
