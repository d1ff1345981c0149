//! Showing a save whose cells are a program's own: as a table, or one field as colours.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use hex_world::db::{StoredPage, StoredWorld};
use hex_world::io::CsvWriter;
use hex_world::prelude::*;
use hex_world::{BackingStore, Bitboard, FieldKind, StoredField};

use crate::format::about;
use crate::palette::Palette;
use crate::resources::{Resources, World, temporary};
use crate::{loss, progress, report};

/// A field whose values are all whole numbers from 0 to this is taken to hold categories, such as
/// owners, and not amounts. Each value then gets its own colour.
const MAX_SORT: f64 = 12.0;

/// The most values that a legend names.
const LEGEND_VALUES: usize = 24;

/// How a cell looks when its field is zero and values are told apart: dark grey.
const NOTHING: Cell = Cell { color: 12, height: 1, age: 0 };

/// The stored cells of a save, or of a region of it.
pub(crate) struct OwnFields {
    save: StoredWorld,
    region: Option<Region>,
}

impl OwnFields {
    pub(crate) fn open(path: &Path, region: Option<Region>) -> Result<Self> {
        Ok(Self { save: about(path, StoredWorld::open(path))?, region })
    }

    /// Each page, with those of its cells that are in the region and are not all zero.
    fn pages(&self) -> impl Iterator<Item = Result<(StoredPage, Bitboard), StoreError>> {
        let shape = self.save.shape();
        let mask = move |key| self.region.map_or(shape.mask(key), |it| shape.region_mask(it, key));
        self.save.pages(move |key| !mask(key).is_empty()).map(move |page| {
            let page = page?;
            let cells = mask(page.key) & self.save.schema().not_zero(&page.bytes);
            Ok((page, cells))
        })
    }

    fn has_scenery(&self) -> bool {
        self.save.database().identity().is_some_and(|identity| identity.generator.is_some())
    }

    /// Writes every field. Returns the number of cells, and what the table leaves out.
    pub(crate) fn write_csv(&self, out: impl Write) -> Result<(u64, Vec<String>), FileError> {
        let (mut table, mut ageless) = (CsvWriter::new(self.save.schema().clone(), out), 0);
        for page in self.pages() {
            let (page, cells) = page?;
            table.write_page(page.key, &page.bytes, cells, page.has_true_ages)?;
            ageless += if page.has_true_ages { 0 } else { cells.count().into() };
        }
        let database = self.save.database();
        let mut lost = loss::shape_and_blobs(&self.save.shape(), &database.blob_names()?);
        lost.extend((database.tick() > 0).then(|| "the tick".to_owned()));
        lost.extend(self.has_scenery().then(|| "the scenery".to_owned()));
        lost.extend((ageless > 0u64).then(|| format!("the ages of {ageless} cells")));
        Ok((table.finish()?, lost))
    }

    /// A world of built-in cells that shows one column under the palette that comes with it. A note
    /// tells what the colours mean.
    pub(crate) fn paint(
        &self,
        column: Option<&str>,
        palette: Option<Palette>,
        resources: &Resources,
    ) -> Result<(World, Palette)> {
        let (spinner, schema) = (progress::spinner("reading"), self.save.schema());
        let (names, index) = (schema.columns(), self.find_column(column)?);
        let fields = schema.fields.iter().flat_map(|it| std::iter::repeat_n(it, it.length));
        let mut scale = Scale::new(fields.into_iter().nth(index).context("it has no fields")?);
        self.for_each_value(index, |_, bits| {
            scale.add(bits);
            Ok(())
        })?;
        let palette = palette.unwrap_or_else(|| scale.palette());
        let mut world = World::with_shape(self.save.shape(), temporary(resources.budget()))?;
        self.for_each_value(index, |at, bits| Ok(world.set_cell(at, scale.cell(bits, palette))?))?;
        drop(spinner);
        report::note(format_args!("{}: {}", names[index].escape_debug(), scale.legend(palette)));
        if column.is_none() && names.len() > 1 {
            report::note(format_args!("--show can draw {}", names[1..].join(", ").escape_debug()));
        }
        if self.has_scenery() {
            report::note("only stored chunks are drawn, and no scenery");
        }
        Ok((world, palette))
    }

    fn find_column(&self, wanted: Option<&str>) -> Result<usize> {
        let Some(wanted) = wanted else { return Ok(0) };
        let names = self.save.schema().columns();
        let in_any_case = || names.iter().position(|name| name.eq_ignore_ascii_case(wanted));
        names.iter().position(|name| name == wanted).or_else(in_any_case).with_context(|| {
            format!("it has no field {wanted:?}; it has {}", names.join(", ").escape_debug())
        })
    }

    fn for_each_value(
        &self,
        column: usize,
        mut each: impl FnMut(Axial, u64) -> Result<()>,
    ) -> Result<()> {
        for page in self.pages() {
            let (page, cells) = page?;
            let Some((field, layer)) = self.save.schema().layers(&page.bytes).nth(column) else {
                break;
            };
            ensure!(
                page.has_true_ages || !field.is_age,
                "its ages depend on which cells are filled, and only its own program knows that"
            );
            cells
                .slots()
                .try_for_each(|slot| each(page.key.position(slot), field.bits_at(layer, slot)))?;
        }
        Ok(())
    }
}

/// The values that a field takes, and the colours that follow from them.
struct Scale<'f> {
    field: &'f StoredField,
    /// The bits of the least and the greatest finite value.
    ends: Option<[u64; 2]>,
    /// The bits of the lowest values seen. It keeps one more than a legend names, to tell whether
    /// the legend is complete.
    lowest: BTreeSet<u64>,
}

impl<'f> Scale<'f> {
    fn new(field: &'f StoredField) -> Self {
        Self { field, ends: None, lowest: BTreeSet::new() }
    }

    fn number(&self, bits: u64) -> f64 {
        self.field.kind.to_f64(bits)
    }

    fn add(&mut self, bits: u64) {
        let ([least, most], number) = (self.ends.unwrap_or([bits; 2]), self.number(bits));
        if number.is_finite() {
            let least = if number < self.number(least) { bits } else { least };
            self.ends = Some([least, if number > self.number(most) { bits } else { most }]);
        }
        if self.lowest.insert(bits) && self.lowest.len() > LEGEND_VALUES + 1 {
            self.lowest.pop_last();
        }
    }

    fn palette(&self) -> Palette {
        let is_float = matches!(self.field.kind, FieldKind::F32 | FieldKind::F64);
        let is_small = |&bits: &u64| (0.0..=MAX_SORT).contains(&self.number(bits));
        let is_sort = !is_float && !self.field.is_age && self.ends.iter().flatten().all(is_small);
        if is_sort || !self.field.names.values.is_empty() {
            Palette::Distinct
        } else {
            Palette::Height
        }
    }

    /// The built-in cell that `palette` draws in this value's colour. NaN gets an empty cell, which
    /// is not drawn.
    fn cell(&self, bits: u64, palette: Palette) -> Cell {
        // Halving keeps the difference of two huge floats finite.
        let [least, most] = self.ends.unwrap_or_default().map(|bits| self.number(bits) / 2.0);
        let (color, height) = match palette {
            _ if self.number(bits).is_nan() => return Cell::EMPTY,
            Palette::Height if least == most => (1, u8::MAX),
            Palette::Height => {
                (1, ((self.number(bits) / 2.0 - least) / (most - least) * 255.0) as u8)
            }
            _ if bits == 0 => return NOTHING,
            Palette::Terrain => (bits as u8, 128),
            // Small numbers keep their colours from one save to the next.
            Palette::Distinct if self.lowest.last().is_some_and(|&it| it as f64 <= MAX_SORT) => {
                (bits as u8, 0)
            }
            Palette::Distinct => {
                match self.lowest.iter().filter(|&&it| it != 0).position(|&it| it == bits) {
                    Some(rank) => (1 + rank as u8, 0),
                    None => (1 + (bits % 251) as u8, 0),
                }
            }
        };
        Cell { color, height, age: 0 }
    }

    fn legend(&self, palette: Palette) -> String {
        let Some([least, most]) = self.ends.map(|ends| ends.map(|bits| self.field.display(bits)))
        else {
            return "no cell has a finite value".to_owned();
        };
        if matches!(palette, Palette::Height) {
            return format!("from {least}, dark, to {most}, white");
        }
        let entry = |&bits: &u64| {
            let [red, green, blue] = palette.color(self.cell(bits, palette))?;
            Some(format!("{} is #{red:02x}{green:02x}{blue:02x}", self.field.display(bits)))
        };
        let mut entries: Vec<_> =
            self.lowest.iter().take(LEGEND_VALUES).filter_map(entry).collect();
        entries.extend((self.lowest.len() > LEGEND_VALUES).then(|| "there are more".to_owned()));
        loss::list(&entries)
    }
}
