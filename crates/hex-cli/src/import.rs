//! Reading the files of other programs: tables, heightmaps and Tiled maps, with their options.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use anyhow::{Result, anyhow, ensure};
use hex_world::OffsetLayout;
use hex_world::io::{self, CsvOptions, FileError, HeightEncoding, Relief};

use crate::format::Format;
use crate::legend::Legend;
use crate::resources::World;
use crate::{parse, report};

/// A heightmap of 16 bits whose greys span less than this keeps under a quarter of the 256 heights.
const NARROW_GREYS: f64 = 16_384.0;

#[derive(clap::Args)]
pub(crate) struct Import {
    /// Read only this layer or group of a .tmx map [default: every visible one, topmost winning]
    #[arg(long, value_name = "NAME", help_heading = "Formats")]
    layer: Option<String>,
    /// How the pixels of a .png, or the columns and rows of a .csv, lie as cells: odd-r, even-r,
    /// odd-q or even-q [default for a .png: the input's own, or odd-r]
    #[arg(long, value_parser = parse::layout, help_heading = "Formats")]
    pub(crate) layout: Option<OffsetLayout>,
    /// Take the colours of a .csv from this column, numbering its values [default: color]
    #[arg(long, alias = "colour-from", value_name = "COLUMN", help_heading = "Formats")]
    color_from: Option<String>,
    /// How a .png stores heights: grey, terrain-rgb (Mapbox) or terrarium [default: grey]
    #[arg(long, value_parser = parse::encoding, help_heading = "Formats")]
    encoding: Option<HeightEncoding>,
    /// The greys or metres of a .png that become heights 0 and 255 [default: black and white, or
    /// its lowest and highest metres]
    #[arg(long, value_name = "LOW,HIGH", value_parser = parse::range, allow_hyphen_values = true)]
    #[arg(help_heading = "Formats")]
    heights: Option<[f64; 2]>,
}

impl Import {
    /// Refuses an option that would do nothing for an input of this format.
    pub(crate) fn check(&self, format: Format) -> Result<()> {
        ensure!(self.layer.is_none() || format == Format::Tmx, "only a .tmx map has layers");
        ensure!(
            self.color_from.is_none() || format == Format::Csv,
            "--color-from is for reading a .csv"
        );
        let is_for_png = self.encoding.is_some() || self.heights.is_some();
        ensure!(
            !is_for_png || format == Format::Png,
            "--encoding and --heights are for reading a .png"
        );
        Ok(())
    }

    /// Adds a `.csv` to `world`. Returns its layout, if it has columns and rows, and its legend.
    pub(crate) fn table(
        &self,
        world: &mut World,
        path: &Path,
    ) -> Result<(Option<OffsetLayout>, Legend)> {
        let options = CsvOptions { color_from: self.color_from.as_deref(), layout: self.layout };
        let table = io::csv_read_with(world, File::open(path)?, &options).map_err(in_our_words)?;
        if !table.ignored_columns.is_empty() {
            report::note(format_args!("these columns were not read: {:?}", table.ignored_columns));
            if table.is_colorless {
                report::note(
                    "every cell has colour 1; --color-from COLUMN takes colours from a column",
                );
            }
        }
        Ok((table.layout, Legend::of_labels(&table.legend)))
    }

    /// Adds a `.tmx` to `world`, and returns its layout and its legend.
    pub(crate) fn tiles(
        &self,
        world: &mut World,
        path: &Path,
    ) -> Result<(Option<OffsetLayout>, Legend)> {
        let map = io::tmx_load(world, path, self.layer.as_deref()).map_err(in_our_words)?;
        Ok((Some(map.layout), Legend::of_tiles(&map.legend)))
    }

    /// Adds a `.png` to `world`, and returns the layout that its pixels were read in.
    pub(crate) fn heightmap(&self, world: &mut World, path: &Path) -> Result<OffsetLayout> {
        let (file, encoding) =
            (BufReader::new(File::open(path)?), self.encoding.unwrap_or_default());
        let relief = Relief::read_png(file, encoding).map_err(in_our_words)?;
        let layout = relief.layout().or(self.layout).unwrap_or_default();
        if self.layout.is_some_and(|asked| asked != layout) {
            let (name, layout) = (path.display(), layout.name());
            report::note(format_args!("{name} is read as {layout}, the layout that it records"));
        }
        relief.add_to(world, layout, self.heights).map_err(in_our_words)?;
        if let Some(range) = relief.range() {
            self.tell_heights(range, encoding);
        }
        Ok(layout)
    }

    /// Says what the heights mean or what they lost, given the lowest and highest in the file.
    fn tell_heights(&self, [low, high]: [f64; 2], encoding: HeightEncoding) {
        match self.heights {
            Some([floor, top]) if low < floor || high > top => report::note(format_args!(
                "the file runs from {low} to {high}, so --heights cuts some of it off"
            )),
            Some(_) => {}
            None if encoding != HeightEncoding::Grey => report::note(format_args!(
                "height 0 is {low} m and 255 is {high} m; --heights gives several files one scale"
            )),
            None if high > 255.0 && low < high && high - low < NARROW_GREYS => {
                report::note(format_args!(
                    "only the upper 8 of 16 bits are kept; --heights {low},{high} keeps more of the relief"
                ))
            }
            None => {}
        }
    }
}

/// Has an error that asks for an option of the library name the command's option instead.
fn in_our_words(error: FileError) -> anyhow::Error {
    match error {
        FileError::NeedsOption { cause, option, wanted } => {
            anyhow!("{cause}; give --{option} {wanted}")
        }
        error => error.into(),
    }
}
