//! Reading a table of H3 cells or of places into a planet.
//!
//! The rows are parsed and sorted by cell, on disk if they are many. Then one pass joins those that
//! fall in one cell, splits those that cover several, and makes each an edit.

mod column;
mod rows;
mod sorter;

use std::io::Read;

use h3o::{CellIndex, LatLng, Resolution};
use hex_core::Schema;
use hex_io::engine::{Columns, Row, float, read_table, text};
use hex_io::{CsvTable, FileError};
use hex_store::Residency;

use self::column::{Column, Join};
use self::rows::{Layout, Rows};
use self::sorter::Sorter;
use crate::error::check_range;
use crate::{Planet, PlanetError};

/// The names that the columns which say where a row is may have.
const PLACE_NAMES: [&[&str]; 3] = [
    &["h3", "h3_index", "h3index", "h3_cell", "h3_id", "hex_id"],
    &["lat", "latitude"],
    &["lng", "lon", "long", "longitude"],
];

/// How [`Planet::read_csv`] treats rows that are not one for each cell.
///
/// Where several rows fall in one cell, or a row covers several leaves of a fixed planet, each
/// column of numbers must be named here. An import never guesses whether a number is an amount.
///
/// # Examples
///
/// ```
/// # use hex_globe::{CsvImport, Planet, PlanetConfig};
/// # let mut board: Planet = Planet::fixed(PlanetConfig::with_seed(7).resolution(1))?;
/// let towns = "lat,lng,height\n48.86,2.35,20\n48.80,2.13,40";
/// assert!(board.read_csv(towns.as_bytes(), &CsvImport::new()).is_err()); // Both are in one leaf.
/// assert_eq!(board.read_csv(towns.as_bytes(), &CsvImport::new().sum("height"))?.cells, 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CsvImport {
    resolution: Option<u8>,
    joins: Vec<(String, Join)>,
}

impl CsvImport {
    /// Each H3 row sets its own cell, and each place the leaf that is there.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_globe::{CsvImport, Planet, PlanetConfig};
    /// # let mut board: Planet = Planet::fixed(PlanetConfig::with_seed(7).resolution(1))?;
    /// board.read_csv("h3,color\n811fbffffffffff,3".as_bytes(), &CsvImport::new())?;
    /// assert_eq!(board.leaf_at(48.86, 2.35)?.state.color, 3);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn new() -> Self {
        Self::default()
    }

    /// Puts places, and H3 rows that are finer, in the cells of this resolution.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_globe::{CsvImport, Planet, PlanetConfig};
    /// # let mut planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
    /// let garden = "lat,lng,color\n48.86,2.35,3";
    /// planet.read_csv(garden.as_bytes(), &CsvImport::new().resolution(1))?;
    /// assert_eq!(planet.fetch_cell("811fbffffffffff".parse()?)?.color, 3);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn resolution(self, resolution: u8) -> Self {
        Self { resolution: Some(resolution), ..self }
    }

    /// The field is an amount, such as people. Rows in one cell add up, and a row is shared among
    /// leaves by area, so the total is conserved.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_globe::{CsvImport, Planet, PlanetConfig};
    /// # let mut board: Planet = Planet::fixed(PlanetConfig::with_seed(7).resolution(1))?;
    /// // This base cell covers seven of the board's leaves.
    /// let rows = "h3,height\n801ffffffffffff,70";
    /// board.read_csv(rows.as_bytes(), &CsvImport::new().sum("height"))?;
    /// assert_eq!(board.leaf_at(48.86, 2.35)?.state.height, 10);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn sum(self, field: &str) -> Self {
        self.join(field, Join::Sum)
    }

    /// The field is a level, such as a temperature. Rows in one cell give their mean, H3 rows by
    /// area, and a row is copied to each of its leaves.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_globe::{CsvImport, Planet, PlanetConfig};
    /// # let mut board: Planet = Planet::fixed(PlanetConfig::with_seed(7).resolution(1))?;
    /// let readings = "lat,lng,height\n48.86,2.35,20\n48.80,2.13,40";
    /// board.read_csv(readings.as_bytes(), &CsvImport::new().mean("height"))?;
    /// assert_eq!(board.leaf_at(48.86, 2.35)?.state.height, 30);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn mean(self, field: &str) -> Self {
        self.join(field, Join::Mean)
    }

    /// The field is a label, such as an owner's number. Rows in one cell must agree, and a row is
    /// copied to each of its leaves. Enums, flags and booleans are labels unless named otherwise.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_globe::{CsvImport, Planet, PlanetConfig};
    /// # let mut board: Planet = Planet::fixed(PlanetConfig::with_seed(7).resolution(1))?;
    /// let owners = CsvImport::new().label("color");
    /// assert!(
    ///     board.read_csv("lat,lng,color\n48.86,2.35,3\n48.80,2.13,3".as_bytes(), &owners).is_ok()
    /// );
    /// assert!(
    ///     board
    ///         .read_csv("lat,lng,color\n48.86,2.35,3\n48.80,2.13,4".as_bytes(), &owners)
    ///         .is_err()
    /// );
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn label(self, field: &str) -> Self {
        self.join(field, Join::Label)
    }

    fn join(mut self, field: &str, join: Join) -> Self {
        self.joins.push((field.to_owned(), join));
        self
    }
}

impl<S: Schema> Planet<S> {
    /// Sets cells from a table that has a column `h3`, or else `lat` and `lng`, and a column for at
    /// least one of the state's fields. Fields with no column keep their values.
    ///
    /// H3 rows may be of any resolutions, and act as [`set_cell`](Self::set_cell). Longitudes run
    /// from -180 to 360. Columns, separators and titles are found as by [`hex_io::csv_read`]. However
    /// long the table is, its rows and the detail that they make each keep to the byte budget.
    ///
    /// # Errors
    ///
    /// [`PlanetError::Table`], with the line, if an index or a value is invalid, H3 rows overlap, or
    /// rows cannot be joined as `import` says; or if reading or the spill file fails. The planet is
    /// then as it was.
    ///
    /// # Examples
    ///
    /// ```
    /// use hex_globe::{CsvImport, Planet, PlanetConfig};
    ///
    /// hex_core::schema! {
    ///     pub struct Tile { pub people: u32 as PeopleField }
    ///     filled = |tile| tile.people > 0;
    /// }
    ///
    /// let mut planet = Planet::<Tile>::fixed(PlanetConfig::with_seed(7).resolution(1))?;
    /// let towns = "lat,lon,people\n48.86,2.35,2000\n48.80,2.13,85\n40.71,285.99,8000\n";
    /// planet.read_csv(towns.as_bytes(), &CsvImport::new().sum("people"))?;
    /// assert_eq!(planet.leaf_at(48.86, 2.35)?.state.people, 2085);
    /// assert_eq!(planet.leaf_at(40.71, -74.01)?.state.people, 8000);
    /// # Ok::<(), hex_globe::PlanetError>(())
    /// ```
    #[doc(alias("import", "csv_read"))]
    pub fn read_csv(
        &mut self,
        mut reader: impl Read,
        import: &CsvImport,
    ) -> Result<CsvTable, PlanetError> {
        check_range("the resolution", import.resolution.unwrap_or(0).into(), 0.0, 15.0)?;
        let resolution = import.resolution.and_then(|resolution| resolution.try_into().ok());
        let columns = Column::all_of::<S>(&import.joins)?;
        let (sorter, layout, ignored_columns) =
            self.sort_rows(&mut reader, columns, resolution.or_else(|| self.only_resolution()))?;
        let fixed = self.is_fixed().then(|| self.tree.clone());
        let mut rows =
            Rows::new(sorter.finish().map_err(FileError::Io)?, layout, resolution, fixed)?;
        self.edit(&mut rows)?;
        let mut table = CsvTable::default();
        (table.cells, table.ignored_columns) = (rows.cell_count, ignored_columns);
        Ok(table)
    }

    /// Reads every row as words: its cell, its line, and the bits of each value.
    fn sort_rows(
        &self,
        reader: &mut dyn Read,
        columns: Vec<Column>,
        resolution: Option<Resolution>,
    ) -> Result<(Sorter, Layout, Vec<String>), FileError> {
        let h3 = columns.len();
        let place_names =
            PLACE_NAMES.map(|names| names.iter().map(|&name| name.to_owned()).collect());
        let names: Vec<_> = columns
            .iter()
            .map(|column| vec![column.text.name.clone()])
            .chain(place_names)
            .collect();
        let fields: Vec<_> = columns.iter().map(|column| &*column.text.name).collect();
        let needed = format!(
            "`h3`, or `lat` and `lng`, and one of the state's fields ({})",
            fields.join(", ")
        );
        let is_enough = |found: &[bool]| {
            found[..h3].contains(&true) && (found[h3] || found[h3 + 1] && found[h3 + 2])
        };
        let world = &self.archive.world;
        let mut sorter = Sorter::new(world.byte_budget() / 2, world.residency().spill_folder());
        let (mut words, mut present, mut has_places) = (Vec::new(), Vec::new(), false);
        let wanted = Columns { names: &names, is_enough: &is_enough, needed: &needed };
        let ignored = read_table(reader, &wanted, |row| {
            if present.is_empty() {
                present.extend((0..h3).filter(|&column| row.field(column).is_some()));
                has_places = row.field(h3).is_none();
            }
            let cell = if has_places {
                self.cell_at(place_in(row, h3 + 1)?, resolution)
            } else {
                index_in(row, h3)?
            };
            words.clear();
            words.extend([cell.into(), row.line()]);
            for &column in &present {
                words.push(columns[column].parse(row, column)?);
            }
            Ok(sorter.push(&words)?)
        })?;
        let columns = present.iter().map(|&column| columns[column].clone()).collect();
        Ok((sorter, Layout { columns, has_places }, ignored))
    }

    /// The cell of a resolution at a place, or else the leaf there.
    fn cell_at(&self, place: LatLng, resolution: Option<Resolution>) -> CellIndex {
        let leaf = || self.tree.node(super::picking::drawn_at(&self.tree, place.into())).cell;
        resolution.map_or_else(leaf, |resolution| place.to_cell(resolution))
    }

    /// The resolution of the leaves, if they all have the same.
    fn only_resolution(&self) -> Option<Resolution> {
        let counts = self.stats().leaves_by_resolution;
        (counts.iter().position(|&count| count == self.leaf_count())? as u8).try_into().ok()
    }
}

/// An H3 index is 15 hexadecimal digits, or the same number in decimal.
#[inline]
fn index_in(row: &Row, column: usize) -> Result<CellIndex, FileError> {
    let field = row.field(column).unwrap_or_default();
    let in_radix =
        |digits: &str, radix| CellIndex::try_from(u64::from_str_radix(digits, radix).ok()?).ok();
    let spelled_out = || {
        let text = text(field).to_lowercase();
        in_radix(text.trim_start_matches("0x"), 16).or_else(|| in_radix(&text, 10))
    };
    let plain = str::from_utf8(field).ok().and_then(|digits| in_radix(digits, 16));
    plain
        .or_else(spelled_out)
        .ok_or_else(|| row.misfit(column, "h3", "the index of an H3 cell, such as 8928308280fffff"))
}

/// The place in the column `lat` and the one after it. A comma in degrees always starts a fraction.
fn place_in(row: &Row, lat: usize) -> Result<LatLng, FileError> {
    let degrees = |column, name, min: f64, max: f64| {
        let value = row.field(column).and_then(|field| float(field, b';'));
        let value = value.filter(|value| (min..=max).contains(value));
        value.ok_or_else(|| row.misfit(column, name, &format!("degrees from {min} to {max}")))
    };
    let (lat, lng) = (
        degrees(lat, "the latitude", -90.0, 90.0)?,
        degrees(lat + 1, "the longitude", -180.0, 360.0)?,
    );
    Ok(LatLng::new(lat, if lng > 180.0 { lng - 360.0 } else { lng }).expect("both are finite"))
}
