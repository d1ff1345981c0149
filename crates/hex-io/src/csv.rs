//! Tables of cells, as spreadsheets save them.

pub(crate) mod column;
pub(crate) mod number;
pub(crate) mod table;
mod write;

use std::io::Read;

use hex_core::{Axial, Planes, Schema, Shape, StoredSchema};
use hex_store::{HexWorld, Residency};

use self::column::Column;
use self::table::{Columns, Row, read_table, text};
pub use self::write::{CsvWriter, csv_write};
use crate::FileError;
use crate::stage::Stage;

/// A table must have `q`, `r` and the schema's first column.
const REQUIRED_COLUMNS: usize = 3;

/// What a CSV file held.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct CsvTable {
    /// The rows that were written to the world.
    pub cells: u64,
    /// The names of the other columns, which were not read.
    pub ignored_columns: Vec<String>,
}

/// Adds the rows of a table with the columns `q`, `r`, `color` and, optionally, `height` and
/// `age`. Of two rows for one cell the later wins. For another schema the columns are those of
/// [`csv_write`], of which the first three are required.
///
/// Columns may come in any order and letter case, among others, separated by commas, semicolons,
/// tabs or bars. Rows above the header and empty rows are skipped.
///
/// # Errors
///
/// If there is no header, a value is none of its field's (reported with the line and
/// column), or a cell is outside the world's shape. The world is then as it was.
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
    mut reader: impl Read,
) -> Result<CsvTable, FileError> {
    let mut stage = Stage::new(world);
    let ignored_columns = parse(&mut reader, &mut stage)?;
    Ok(CsvTable { cells: stage.apply(world)?, ignored_columns })
}

/// Stages every row, and returns the names of the columns that it passed over.
fn parse<S: Schema>(
    input: &mut dyn Read,
    stage: &mut Stage<impl Shape, S>,
) -> Result<Vec<String>, FileError> {
    let columns = Column::all(&StoredSchema::of::<S>());
    let wanted = Columns {
        names: &Vec::from_iter(columns.iter().map(|column| vec![column.name.clone()])),
        is_enough: &|found| found[..REQUIRED_COLUMNS].iter().all(|&is_found| is_found),
        needed: &format!("the columns q, r and {}", columns[2].name),
    };
    let (mut bytes, mut cell) = (Vec::new(), <S::Planes<1>>::EMPTY);
    read_table(input, &wanted, |row| {
        let position = decode(&columns, row, &mut bytes, &mut cell)?;
        stage.push(position, position.q, cell.get(0))
    })
}

/// Makes `cell` that of a row, and returns its position. `bytes` is room to work in.
#[inline]
fn decode<S>(
    columns: &[Column],
    row: &Row,
    bytes: &mut Vec<u8>,
    cell: &mut impl Planes<S>,
) -> Result<Axial, FileError> {
    bytes.clear();
    for (place, column) in columns.iter().enumerate() {
        let bits = column.read(row, place, place < REQUIRED_COLUMNS)?;
        // Eight bytes are quicker to copy than a varying number.
        let end = bytes.len() + column.field.kind.byte_size();
        bytes.extend_from_slice(&bits.to_le_bytes());
        bytes.truncate(end);
    }
    cell.decode(&bytes[8..]).map_err(|invalid| {
        let found = columns.iter().enumerate().find(|&(place, column)| {
            column.field.name == invalid.field
                && column.read(row, place, true).ok() == Some(invalid.bits)
        });
        found.map_or_else(
            || row.fault(0, invalid.to_string()),
            |(place, column)| column.misfit(row, place),
        )
    })?;
    Ok(Axial::from([0, 1].map(|axis| i32::from_le_bytes(bytes.as_chunks().0[axis]))))
}
