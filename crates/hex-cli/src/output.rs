//! Saving a world in any format, whole or not at all.

use std::fs;
use std::path::Path;

use anyhow::{Result, bail, ensure};
use hex_world::prelude::*;
use hex_world::{OffsetLayout, db, io};

use crate::format::{Format, about};
use crate::progress;
use crate::resources::World;

/// The rule of a Golly pattern that has no other. It tells Golly that the cells are hexagons.
const DEFAULT_RULE: &str = "B2/S34H";

pub(crate) struct Output<'a> {
    path: &'a Path,
    format: Format,
    /// Whether cells that the format cannot hold may be left out.
    pub(crate) lossy: bool,
    pub(crate) layout: OffsetLayout,
    pub(crate) rule: Option<String>,
}

impl<'a> Output<'a> {
    /// Refuses, before any work is done, a path that cannot be written.
    pub(crate) fn new(path: &'a Path) -> Result<Self> {
        let format = Format::of(path)?;
        ensure!(format != Format::Tmx, "{}: a .tmx map can only be read", path.display());
        check_folder(path)?;
        Ok(Self { path, format, lossy: false, layout: OffsetLayout::default(), rule: None })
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
            _ => return Ok(()),
        };
        bail!("{}: {refusal}", self.path.display())
    }

    pub(crate) fn save(&self, world: &mut World) -> Result<()> {
        self.check(world, world.tick())?;
        let _spinner = progress::spinner("writing");
        about(self.path, self.write(world))
    }

    fn write(&self, world: &mut World) -> Result<()> {
        if matches!(self.format, Format::Rle | Format::Png) && !self.lossy {
            refuse_loss(unfilled_cell_count(world)?)?;
        }
        let (path, rule) = (self.path, self.rule.as_deref().unwrap_or(DEFAULT_RULE));
        match self.format {
            Format::Hexdb => db::save_as(world, path)?,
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

/// The cells that are not filled, yet are not all zero.
fn unfilled_cell_count(world: &World) -> Result<u64> {
    world.chunks().try_fold(0, |count, chunk| {
        let chunk = chunk?;
        let page = chunk.page();
        let is_lost = |cell: Cell| u16::from(!cell.is_filled() & !cell.is_same(&Cell::EMPTY));
        let lost: u16 = (0..hex_world::CHUNK_CELLS).map(|slot| is_lost(page.get(slot))).sum();
        Ok(count + u64::from(lost))
    })
}

pub(crate) fn check_folder(path: &Path) -> Result<()> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
    ensure!(folder.is_none_or(Path::is_dir), "{}: no such folder", path.display());
    Ok(())
}

pub(crate) fn is_same_file(a: &Path, b: &Path) -> bool {
    fs::canonicalize(a).is_ok_and(|a| fs::canonicalize(b).is_ok_and(|b| a == b))
}
