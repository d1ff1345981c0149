//! Saving a world in any format, whole or not at all.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use hex_world::prelude::*;
use hex_world::{OffsetLayout, db, io};

use crate::format::{Format, about};
use crate::input::Hints;
use crate::own_fields::OwnFields;
use crate::resources::World;
use crate::{loss, progress, report};

/// The rule of a Golly pattern that has no other. It tells Golly that the cells are hexagons.
const DEFAULT_RULE: &str = "B2/S34H";

const BUSY: &str = "the file has another writer; try again when that is done";

pub(crate) struct Output<'a> {
    /// The name that the user gave.
    path: &'a Path,
    /// The file that the name leads to.
    target: PathBuf,
    /// Keeps other commands from writing the file until this one ends.
    _lock: Option<File>,
    format: Format,
    /// Whether what the format cannot hold may be left out.
    pub(crate) lossy: bool,
    layout: OffsetLayout,
    rule: Option<String>,
    /// What the input had that the world to be saved no longer has.
    pub(crate) lost: Vec<String>,
}

impl<'a> Output<'a> {
    /// Refuses, before any work is done, a path that cannot be written.
    pub(crate) fn new(path: &'a Path) -> Result<Self> {
        let format = Format::of(path)?;
        ensure!(format != Format::Tmx, "{}: a .tmx map can only be read", path.display());
        let (target, layout) = (check_output(path)?, OffsetLayout::default());
        // A database has a lock of its own, which opening the file here would undo.
        let _lock = if format == Format::Hexdb { None } else { about(path, lock(&target))? };
        Ok(Self { path, target, _lock, format, lossy: false, layout, rule: None, lost: Vec::new() })
    }

    /// Takes over what the input said besides its cells. `rule` replaces the input's own.
    pub(crate) fn inherit(&mut self, hints: Hints, rule: Option<LifeRule>) {
        if rule.is_some() || self.format != Format::Rle {
            self.lost.extend(hints.rule.as_deref().and_then(loss::grid));
        }
        (self.layout, self.rule) = (hints.layout, rule.map(|rule| rule.to_string()).or(hints.rule));
    }

    /// Refuses, before any step is taken, a world that cannot be saved once it reaches `tick`.
    pub(crate) fn check(&self, world: &World, tick: u64) -> Result<()> {
        let refusal = match self.format {
            Format::Hexdb => return Ok(()),
            _ if world.generator().is_some() => {
                "only a .hexdb can hold endless scenery; bake a part with `convert --region`"
                    .to_owned()
            }
            Format::Wrld if i32::try_from(tick).is_err() => {
                format!("{}; use a .hexdb", FileError::TickTooLarge(tick))
            }
            Format::Wrld if !self.lossy => match &loss::beside_cells(world)?[..] {
                [] => return Ok(()),
                lost => format!(
                    "a .wrld cannot hold {}; write a .hexdb, or pass --lossy to keep only the cells",
                    loss::list(lost)
                ),
            },
            _ => return Ok(()),
        };
        bail!("{}: {refusal}", self.path.display())
    }

    /// Replaces the file, and says what it leaves out.
    pub(crate) fn save(&self, world: &mut World) -> Result<()> {
        self.check(world, world.tick())?;
        let spinner = progress::spinner("writing");
        let lost = about(self.path, self.losses(world))?;
        replaced(self.path, self.write(world))?;
        drop(spinner);
        loss::tell(self.path, &[&self.lost[..], &lost].concat());
        Ok(())
    }

    /// Replaces the file, which must be a table, with the fields of a program's own cells. Returns
    /// the number of cells.
    pub(crate) fn save_fields(&self, save: &OwnFields) -> Result<u64> {
        let (spinner, mut written) = (progress::spinner("writing"), (0, Vec::new()));
        let outcome =
            io::replace_file(&self.target, |file| save.write_csv(file).map(|it| written = it));
        replaced(self.path, outcome)?;
        drop(spinner);
        loss::tell(self.path, &written.1);
        Ok(written.0)
    }

    pub(crate) fn is_table(&self) -> bool {
        self.format == Format::Csv
    }

    /// What the file will lack. Whole cells are refused unless that was asked for.
    fn losses(&self, world: &World) -> Result<Vec<String>> {
        // A .wrld counts the cells that it skips as it is written, which saves a pass.
        if self.format == Format::Hexdb || self.format == Format::Wrld && !self.lossy {
            return Ok(Vec::new());
        }
        let census = loss::Census::of(world, self.format, self.rule())?;
        if !self.lossy {
            refuse_loss(census.unfilled)?;
        }
        let mut lost = loss::beside_cells(world)?;
        if world.tick() > 0 && matches!(self.format, Format::Csv | Format::Png) {
            lost.push("the tick".to_owned());
        }
        lost.extend(census.lost());
        Ok(lost)
    }

    fn rule(&self) -> &str {
        self.rule.as_deref().unwrap_or(DEFAULT_RULE)
    }

    fn write(&self, world: &mut World) -> Result<()> {
        let (path, rule) = (&self.target, self.rule());
        match self.format {
            // A database's errors name the path that it is given.
            Format::Hexdb => db::save_as(world, self.path)?,
            Format::Wrld if self.lossy => drop(world_save(world, path)?),
            Format::Wrld => match io::world_save_lossless(world, path) {
                Err(FileError::Lossy(count)) => refuse_loss(count)?,
                outcome => drop(outcome?),
            },
            Format::Rle => io::replace_file(path, |file| io::rle_write(world, file, rule))?,
            Format::Csv => io::replace_file(path, |file| io::csv_write(world, file))?,
            Format::Png => {
                io::replace_file(path, |file| io::heightmap_write(world, file, self.layout))?
            }
            Format::Tmx => unreachable!("it is refused as an output"),
        }
        Ok(())
    }
}

fn refuse_loss(count: u64) -> Result<()> {
    ensure!(
        count == 0,
        "the format cannot hold cells of colour 0 that have a height or an age, and there are \
         {count}; write a .hexdb or .csv, or pass --lossy to leave them out"
    );
    Ok(())
}

/// Refuses a name that no file can be written to, and gives the file that it leads to.
pub(crate) fn check_output(path: &Path) -> Result<PathBuf> {
    about(path, io::resolve_output(path))
}

/// Locks the file that is to be replaced, if there is one. Otherwise two commands could both read
/// it, and the steps of the one that finished first would be lost.
#[cfg(unix)]
fn lock(path: &Path) -> Result<Option<File>> {
    use std::os::unix::fs::MetadataExt;

    let Ok(file) = File::options().read(true).write(true).open(path) else { return Ok(None) };
    // Any other failure means that the disk has no locks, which is no reason to refuse.
    let is_taken = matches!(file.try_lock(), Err(std::fs::TryLockError::WouldBlock));
    // A rival that has just finished has put another file under the name.
    let is_current = file.metadata()?.ino() == path.metadata()?.ino();
    ensure!(!is_taken && is_current, BUSY);
    Ok(Some(file))
}

/// On Windows a lock on the file would keep readers out too, this command among them. So the lock
/// is a second file, which the system removes when this process ends, in whatever way.
#[cfg(windows)]
fn lock(path: &Path) -> Result<Option<File>> {
    use std::os::windows::fs::OpenOptionsExt;
    const FILE_FLAG_DELETE_ON_CLOSE: u32 = 0x0400_0000;

    let marker = path.with_added_extension("writing");
    let mut options = File::options();
    options.write(true).create_new(true).custom_flags(FILE_FLAG_DELETE_ON_CLOSE);
    match options.open(&marker) {
        Err(error) if error.kind() == std::io::ErrorKind::AlreadyExists => {
            bail!("{BUSY}, or after a power cut remove {}", marker.display())
        }
        opened => Ok(Some(opened?)),
    }
}

/// The outcome of writing `path`. Once the file is replaced the command must succeed, or whoever
/// tries it again would take its steps twice.
pub(crate) fn replaced(path: &Path, outcome: Result<(), impl Into<anyhow::Error>>) -> Result<()> {
    let is_unsynced = |error: &anyhow::Error| {
        let system = match error.downcast_ref() {
            Some(FileError::Io(system)) => Some(system),
            _ => error.downcast_ref::<std::io::Error>(),
        };
        system.and_then(std::io::Error::get_ref).is_some_and(|cause| cause.is::<io::Unsynced>())
    };
    match about(path, outcome) {
        Err(error) if is_unsynced(&error) => {
            report::note(format_args!("{error:#}"));
            Ok(())
        }
        outcome => outcome,
    }
}

pub(crate) fn is_same_file(a: &Path, b: &Path) -> bool {
    fs::canonicalize(a).is_ok_and(|a| fs::canonicalize(b).is_ok_and(|b| a == b))
}
