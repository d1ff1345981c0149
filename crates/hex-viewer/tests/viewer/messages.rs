//! Whatever stops the viewer from starting is told in plain words, and changes no file.

use std::fs;
use std::path::Path;
use std::process::Command;

use hex_world::prelude::*;

#[track_caller]
fn check(folder: &Path, arguments: &str, expected: &str) {
    let files = || {
        let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
        let mut files: Vec<_> = paths.map(|path| (fs::read(&path).unwrap(), path)).collect();
        files.sort();
        files
    };
    let before = files();
    let mut viewer = Command::new(env!("CARGO_BIN_EXE_hex-viewer"));
    viewer.current_dir(folder).env_remove("DISPLAY").args(arguments.split_whitespace());
    let output = viewer.output().unwrap();
    let message = String::from_utf8(output.stderr).unwrap();
    assert!(matches!(output.status.code(), Some(1 | 2)), "{arguments}: {message}");
    assert!(message.starts_with("error: ") && message.contains(expected), "{arguments}: {message}");
    assert!(files() == before, "{arguments} changed a file");
}

#[test]
fn a_missing_or_damaged_file_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let mut world = world_empty();
    world.set_cell((0, 0), Cell { color: 1, height: 0, age: 0 });
    let whole = folder.path().join("whole.wrld");
    world_save(&world, &whole).unwrap();
    fs::write(folder.path().join("short.wrld"), &fs::read(whole).unwrap()[..30]).unwrap();
    fs::write(folder.path().join("text.hexdb"), "not a database").unwrap();
    for name in ["gone.wrld", "gone.hexdb", "short.wrld", "text.hexdb", "map.txt"] {
        check(folder.path(), name, name);
    }
    check(folder.path(), "whole.wrld --seed 3", "cannot hold endless terrain");
}

#[test]
fn a_bad_argument_is_named() {
    let folder = tempfile::tempdir().unwrap();
    for (arguments, expected) in [
        ("--at 3e9,0", "no cell at"),
        ("--at 1", "two numbers"),
        ("--distance NaN", "above 0"),
        ("--size 9000x9000", "from 64 to 8192"),
        ("--rule decay:1", "three numbers"),
        ("--screenshot a.jpg", "must end in .png"),
        ("--screenshot gone/a.png", "does not exist"),
        ("--seed 1 gone/a.hexdb", "does not exist"),
        ("--planet --at 91,0", "latitude"),
        ("--planet --detail 1", "--detail"),
        ("--planet --radius 0", "above 0"),
        ("--planet a.wrld", "only a .hexdb"),
        ("--heightmap gone.png", "--heights"),
        ("--heightmap gone.png --heights 0,9", "gone.png"),
    ] {
        check(folder.path(), arguments, expected);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_missing_display_is_named() {
    let folder = tempfile::tempdir().unwrap();
    check(folder.path(), "", "Is there a display");
    check(folder.path(), "--planet", "Is there a display");
}
