//! Tables of cells, as spreadsheets save them.

mod colors;
pub(crate) mod column;
mod header;
pub(crate) mod number;
pub(crate) mod table;
mod write;

use std::io::Read;

use hex_core::{Axial, OffsetLayout, Planes, Schema, StoredSchema};
use hex_store::{HexWorld, Residency};

use self::colors::Colors;
use self::column::Column;
use self::table::{Row, Table, text};
pub use self::write::{CsvWriter, csv_write};
use crate::FileError;
use crate::stage::Stage;

/// The place of the schema's first field among the columns, after `q` and `r`.
const FIRST_FIELD: usize = 2;

/// Room for two coordinates, the largest cell, and the spare bytes of the last value.
const ROW_BYTES: usize = 8 + 256 + 8;

/// Choices for [`csv_read_with`], which has an example.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CsvOptions<'a> {
    /// The column that gives the colours, in place of `color`. If its values are not all numbers
    /// from 1 to 255, they are numbered as [`CsvTable::legend`] tells.
    pub color_from: Option<&'a str>,
    /// How the cells lie, for a table that has `col` and `row`, or `x` and `y`, in place of `q` and
    /// `r`.
    pub layout: Option<OffsetLayout>,
}

/// What a CSV file held. [`csv_read_with`] has an example.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct CsvTable {
    /// The rows that were written to the world.
    pub cells: u64,
    /// The names of the other columns, which were not read.
    pub ignored_columns: Vec<String>,
    /// The values that colours 1, 2 and so on stand for, in sorted order, if the table gives its
    /// colours as text. It is empty if they are plain numbers.
    pub legend: Vec<String>,
    /// Whether the table has no column of colours, so that every cell got colour 1.
    pub is_colorless: bool,
    /// The layout in which columns and rows were read, if the table has those and not `q` and `r`.
    pub layout: Option<OffsetLayout>,
}

/// Adds the rows of a table with the columns `q`, `r` and, optionally, `color`, `height` and `age`.
/// Of two rows for one cell the later wins. For another schema the columns are those of
/// [`csv_write`], of which the first three are required.
///
/// Colours that are text, such as `#336699` or `forest`, are numbered from 1, as
/// [`CsvTable::legend`] tells. Without a `color` column every cell has colour 1.
///
/// Columns may come in any order and letter case, among others, separated by commas, semicolons,
/// tabs or bars. Rows above the header and empty rows are skipped.
///
/// # Errors
///
/// If there is no header, a value is none of its field's (reported with the line and
/// column), there are over 255 different colours, or a cell is outside the world's shape. The world
/// is then as it was.
///
/// # Examples
///
/// ```
/// let mut world = hex_store::world_empty();
/// hex_io::csv_read(&mut world, "My map\n\nQ;R;Colour\n-1;5;3\n".as_bytes())?;
/// assert_eq!(world.get_cell((-1, 5)).color, 3);
/// # Ok::<(), hex_io::FileError>(())
/// ```
pub fn csv_read<R: Residency, S: Schema>(
    world: &mut HexWorld<R, S>,
    reader: impl Read,
) -> Result<CsvTable, FileError> {
    csv_read_with(world, reader, &CsvOptions::default())
}

/// As [`csv_read`], with colours from a column of your choice, or positions as columns and rows.
///
/// # Errors
///
/// As [`csv_read`], and if the table lacks the column that `color_from` names, or the schema does
/// not start with `color: u8` to take it.
///
/// # Examples
///
/// ```
/// use hex_io::{CsvOptions, csv_read_with};
///
/// let (mut world, text) = (hex_store::world_empty(), "q,r,terrain\n0,0,wood\n1,0,sea\n");
/// let options = CsvOptions { color_from: Some("terrain"), ..CsvOptions::default() };
/// let table = csv_read_with(&mut world, text.as_bytes(), &options)?;
/// assert_eq!(table.legend, ["sea", "wood"]);
/// assert_eq!(world.get_cell((0, 0)).color, 2);
/// # Ok::<(), hex_io::FileError>(())
/// ```
pub fn csv_read_with<R: Residency, S: Schema>(
    world: &mut HexWorld<R, S>,
    mut reader: impl Read,
    options: &CsvOptions<'_>,
) -> Result<CsvTable, FileError> {
    let (table, columns) = (Table::open(&mut reader)?, Column::all(&StoredSchema::of::<S>()));
    let header::Found { header, columns, layout } = header::find(&table, columns, options)?;
    let is_colorless = !header.has(FIRST_FIELD);
    let mut colors = Colors::new(&columns[FIRST_FIELD], is_colorless, options);
    let (mut stage, mut bytes, mut cell) =
        (Stage::new(world), [0; ROW_BYTES], <S::Planes<1>>::EMPTY);
    let ignored_columns = table.read_rows(header, |row| {
        let mut position = decode(&columns, row, &mut colors, &mut bytes, &mut cell)?;
        if let Some(layout) = layout {
            let beyond = || row.fault_in(0, "the cell is beyond the coordinate range".to_owned());
            position = layout.to_axial(position.q.into(), position.r.into()).ok_or_else(beyond)?;
        }
        stage.push(position, position.q, cell.get(0))
    })?;
    let (legend, final_colors) = colors.finish();
    let cells = stage.apply_with(world, |cell| cell[0] = final_colors[usize::from(cell[0])])?;
    Ok(CsvTable { cells, ignored_columns, legend, is_colorless, layout })
}

/// Sets `cell` to the cell in a row, and returns the row's two coordinates. `bytes` is room to work
/// in.
#[inline]
fn decode<S>(
    columns: &[Column],
    row: &Row,
    colors: &mut Colors,
    bytes: &mut [u8; ROW_BYTES],
    cell: &mut impl Planes<S>,
) -> Result<Axial, FileError> {
    let mut end = 0;
    for (place, column) in columns.iter().enumerate() {
        let bits = match place {
            FIRST_FIELD if !colors.are_plain() => colors.read(column, row)?,
            _ => column
                .read(row, place, place <= FIRST_FIELD)
                .map_err(|it| colors.advise(place, it))?,
        };
        // Eight bytes are quicker to copy than a varying number.
        bytes[end..end + 8].copy_from_slice(&bits.to_le_bytes());
        end += column.byte_size;
    }
    cell.decode(&bytes[8..end]).map_err(|invalid| {
        let found = columns.iter().enumerate().find(|&(place, column)| {
            column.field.name == invalid.field
                && column.read(row, place, true).ok() == Some(invalid.bits)
        });
        found.map_or_else(
            || row.fault_in(0, invalid.to_string()),
            |(place, column)| column.misfit(row, place),
        )
    })?;
    Ok(Axial::from([0, 1].map(|axis| i32::from_le_bytes(bytes.as_chunks().0[axis]))))
}
