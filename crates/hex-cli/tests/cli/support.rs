//! A folder to run the command in.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};

use hex_world::prelude::*;
use serde_json::Value;
use tempfile::TempDir;

pub(crate) const PROGRAM: &str = env!("CARGO_BIN_EXE_hexworld");

pub(crate) struct Folder(TempDir);

impl Folder {
    pub(crate) fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.path(name), bytes).unwrap();
    }

    pub(crate) fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// Saves a world as `NAME.wrld` and as `NAME.hexdb`.
    pub(crate) fn save(&self, name: &str, world: &mut AlwaysResidentWorld) {
        world_save(world, self.path(&format!("{name}.wrld"))).unwrap();
        hex_world::db::save_as(world, self.path(&format!("{name}.hexdb"))).unwrap();
    }

    /// Every file, with its bytes.
    pub(crate) fn files(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        let paths = fs::read_dir(&self.0).unwrap().map(|entry| entry.unwrap().path());
        paths.map(|path| (path.clone(), fs::read(path).unwrap_or_default())).collect()
    }

    pub(crate) fn run(&self, line: &str) -> Output {
        self.output(&mut Command::new(PROGRAM), line)
    }

    /// Runs the command after a shell's `ulimit`. A write past the limit fails, as on a full disk.
    #[cfg(target_os = "linux")]
    pub(crate) fn run_limited(&self, limit: &str, line: &str) -> Output {
        self.run_after(&format!(r#"ulimit {limit}; trap "" XFSZ"#), line)
    }

    /// Runs the command in a shell that has run `setup`, such as a redirection.
    #[cfg(target_os = "linux")]
    pub(crate) fn run_after(&self, setup: &str, line: &str) -> Output {
        let script = format!(r#"{setup}; exec "$0" "$@""#);
        self.output(Command::new("sh").args(["-c", &script, PROGRAM]), line)
    }

    fn output(&self, command: &mut Command, line: &str) -> Output {
        command.current_dir(&self.0).args(line.split_whitespace()).output().unwrap()
    }

    /// What a command that succeeds prints.
    #[track_caller]
    pub(crate) fn ok(&self, line: &str) -> String {
        let Output { status, stdout, stderr } = self.run(line);
        assert!(status.success(), "{line}: {}", String::from_utf8_lossy(&stderr));
        String::from_utf8(stdout).unwrap()
    }

    /// What a command that succeeds says on standard error.
    #[track_caller]
    pub(crate) fn notes(&self, line: &str) -> String {
        let Output { status, stderr, .. } = self.run(line);
        let notes = String::from_utf8(stderr).unwrap();
        assert!(status.success(), "{line}: {notes}");
        notes
    }

    #[track_caller]
    pub(crate) fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.ok(&format!("{line} --json"))).unwrap()
    }

    #[track_caller]
    pub(crate) fn assert_holds<R: Residency>(&self, name: &str, world: &HexWorld<R>) {
        let hash = format!("{:016x}", world.content_hash().unwrap());
        assert_eq!(self.json(&format!("info {name}"))["hash"], hash, "{name}");
    }

    /// Checks that a command fails for the reason given, and changes no file.
    #[track_caller]
    pub(crate) fn assert_refuses(&self, line: &str, reason: &str) {
        self.assert_fails(line, reason, || self.run(line));
    }

    #[track_caller]
    pub(crate) fn assert_fails(&self, line: &str, reason: &str, run: impl FnOnce() -> Output) {
        let before = self.files();
        let Output { status, stderr, .. } = run();
        let message = String::from_utf8_lossy(&stderr);
        assert!(matches!(status.code(), Some(1 | 2)), "{line}: {status}: {message}");
        assert!(message.starts_with("error: ") && message.contains(reason), "{line}: {message}");
        let after = self.files();
        assert!(after == before, "{line} changed a file: {:?}", after.keys());
    }

    /// The colours in a picture, each with its number of pixels.
    pub(crate) fn colors(&self, name: &str) -> BTreeMap<[u8; 3], usize> {
        let decoder = png::Decoder::new(std::io::Cursor::new(self.read(name)));
        let mut reader = decoder.read_info().unwrap();
        let mut samples = vec![0; reader.output_buffer_size().unwrap()];
        reader.next_frame(&mut samples).unwrap();
        let mut colors = BTreeMap::new();
        for &pixel in samples.as_chunks().0 {
            *colors.entry(pixel).or_default() += 1;
        }
        colors
    }
}

pub(crate) fn colored(color: u8) -> Cell {
    Cell { color, height: 0, age: 0 }
}

/// Fills about half of a square around the origin with cells of mixed ages.
pub(crate) fn fill_soup<R: Residency>(world: &mut HexWorld<R>) {
    let cell = |at: Axial| {
        let bits = (at.q * 1000 + at.r).wrapping_pow(2).wrapping_mul(0x2545_F491) as u32 >> 16;
        let cell = Cell { color: 1 + (bits % 5) as u8, height: at.q as u8, age: bits as u16 % 23 };
        if bits & 512 == 0 { cell } else { Cell::EMPTY }
    };
    world.fill_region(Region::around((0, 0), 45), cell).unwrap();
    world.set_tick(100);
}

pub(crate) fn soup() -> AlwaysResidentWorld {
    let mut world = world_empty();
    fill_soup(&mut world);
    world
}
