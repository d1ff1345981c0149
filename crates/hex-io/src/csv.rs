//! Tables of cells, as spreadsheets save them.

mod column;
mod number;
mod write;

use std::io::Read;

use csv::{ByteRecord, Reader, ReaderBuilder};
use hex_core::{Axial, Planes, Schema, Shape, StoredSchema};
use hex_store::{HexWorld, Residency};

use self::column::Column;
pub use self::write::{CsvWriter, csv_write};
use crate::FileError;
use crate::line_feeds::LineFeeds;
use crate::stage::Stage;

/// A table must have `q`, `r` and the schema's first column.
const REQUIRED_COLUMNS: usize = 3;

const SEPARATORS: &[u8] = b",;\t|";

/// How far into the file the header row is looked for.
const HEADER_SEARCH_BYTES: u64 = 64 << 10;

const MAX_ROW_BYTES: u64 = 1 << 20;

/// A row that is put after the input. If it never shows, an open quote has swallowed it.
const LAST_ROW: &[u8] = b"\n\0end\n";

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
    reader: impl Read,
) -> Result<CsvTable, FileError> {
    let mut stage = Stage::new(world);
    let ignored_columns = parse(&mut LineFeeds::new(reader), &mut stage)?;
    Ok(CsvTable { cells: stage.apply(world)?, ignored_columns })
}

/// Stages every row, and returns the names of the columns that it passed over.
fn parse<S: Schema>(
    input: &mut dyn Read,
    stage: &mut Stage<impl Shape, S>,
) -> Result<Vec<String>, FileError> {
    let mut start = Vec::new();
    input.take(HEADER_SEARCH_BYTES).read_to_end(&mut start)?;
    let columns = Column::all(&StoredSchema::of::<S>());
    let header = Header::find(&start, &columns)?;
    let (mut bytes, mut cell) = (Vec::new(), <S::Planes<1>>::EMPTY);
    let input = start.chain(input).chain(LAST_ROW).take(MAX_ROW_BYTES);
    let (mut table, mut row) = (table(input, header.separator), ByteRecord::new());
    loop {
        let has_row = table.read_byte_record(&mut row).map_err(std::io::Error::from)?;
        let is_cut_off = table.get_ref().limit() == 0;
        table.get_mut().set_limit(MAX_ROW_BYTES);
        // The reader is on the line after the row, unless the row never ended.
        let fault = |lines_after: u64, index: usize, cause: String| {
            let inside = row.as_slice().iter().filter(|&&byte| byte == b'\n').count() as u64;
            let line = table.position().line().saturating_sub(inside + lines_after);
            FileError::Syntax { line, column: index as u64 + 1, cause }
        };
        if !has_row || is_cut_off || row.as_slice().ends_with(LAST_ROW) {
            let cause = "a quote is never closed, or the row is longer than 1 MiB";
            return Err(fault(0, row.len().saturating_sub(1), cause.to_owned()));
        } else if row.as_slice() == LAST_ROW.trim_ascii() {
            return Ok(header.ignored);
        } else if table.position().record() > header.rows && !row.iter().all(is_blank) {
            let position = (header.decode(&row, &mut bytes, &mut cell))
                .map_err(|(index, cause)| fault(1, index, cause))?;
            stage.push(position, position.q, cell.get(0))?;
        }
    }
}

fn table<T: Read>(input: T, separator: u8) -> Reader<T> {
    ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(input)
}

fn is_blank(field: &[u8]) -> bool {
    field.trim_ascii().is_empty()
}

/// A field without the spaces around it, or quotes that those spaces hid.
fn text(field: &[u8]) -> String {
    String::from_utf8_lossy(field).trim().trim_matches('"').to_owned()
}

struct Header<'c> {
    columns: &'c [Column],
    separator: u8,
    /// The rows up to and including the header.
    rows: u64,
    width: usize,
    /// Where in a row each of the columns is.
    indices: Vec<Option<usize>>,
    ignored: Vec<String>,
}

/// The index of a row's field that is at fault, and what is wrong with it.
type Fault = (usize, String);

impl<'c> Header<'c> {
    /// The first row that names the required columns, under any separator.
    fn find(start: &[u8], columns: &'c [Column]) -> Result<Self, FileError> {
        let plain_names: Vec<_> = columns.iter().map(|column| plain(&column.name)).collect();
        for &separator in SEPARATORS {
            for (rows, row) in (1..).zip(table(start, separator).byte_records().flatten()) {
                let (indices, ignored) = (vec![None; columns.len()], Vec::new());
                let mut header =
                    Self { columns, separator, rows, width: row.len(), indices, ignored };
                let repeated = (row.iter().enumerate()).fold(None, |repeated, (index, name)| {
                    header.add(index, text(name), &plain_names).or(repeated)
                });
                if header.indices[..REQUIRED_COLUMNS].iter().all(Option::is_some) {
                    return repeated.map_or(Ok(header), |name| {
                        Err(FileError::Invalid(format!("the header has two `{name}` columns")))
                    });
                }
            }
        }
        Err(FileError::Invalid(format!(
            "no header row names the columns q, r and {}; the file must be UTF-8 text, separated by \
             commas, semicolons, tabs or bars",
            columns[2].name
        )))
    }

    /// Notes a column, and returns its name if it is one of ours and was seen before.
    fn add(&mut self, index: usize, name: String, plain_names: &[String]) -> Option<&'c str> {
        let (columns, plain) = (self.columns, plain(&name));
        let exact = columns.iter().position(|column| column.name == name);
        let Some(column) = exact.or_else(|| plain_names.iter().position(|it| *it == plain)) else {
            self.ignored.extend((!name.is_empty()).then_some(name));
            return None;
        };
        self.indices[column].replace(index).map(|_| columns[column].name.as_str())
    }

    /// Makes `cell` that of a row, and returns its position. `bytes` is room to work in.
    #[inline]
    fn decode<S>(
        &self,
        row: &ByteRecord,
        bytes: &mut Vec<u8>,
        cell: &mut impl Planes<S>,
    ) -> Result<Axial, Fault> {
        self.read_values(row, bytes)?;
        cell.decode(&bytes[8..]).map_err(|invalid| {
            let found = self.columns.iter().zip(&self.indices).find_map(|(column, &index)| {
                let (index, field) = (index?, row.get(index?)?);
                let is_it = column.parse(field, self.separator) == Some(invalid.bits);
                (is_it && column.field.name == invalid.field)
                    .then(|| (index, column.complaint(field)))
            });
            found.unwrap_or_else(|| (0, invalid.to_string()))
        })?;
        Ok(Axial::from([0, 1].map(|axis| i32::from_le_bytes(bytes.as_chunks().0[axis]))))
    }

    /// Puts the value of each column in `bytes`, little-endian.
    fn read_values(&self, row: &ByteRecord, bytes: &mut Vec<u8>) -> Result<(), Fault> {
        if let Some(index) = (self.width..row.len()).find(|&index| !is_blank(&row[index])) {
            return Err((index, "the row has more fields than the header".to_owned()));
        }
        bytes.clear();
        for (place, (column, &index)) in self.columns.iter().zip(&self.indices).enumerate() {
            let field = index.and_then(|index| row.get(index)).unwrap_or_default();
            let fault = |cause| (index.unwrap_or(0), cause);
            let bits = match is_blank(field) {
                false => column
                    .parse(field, self.separator)
                    .ok_or_else(|| fault(column.complaint(field)))?,
                true if place < REQUIRED_COLUMNS => {
                    return Err(fault(format!("{} is missing", column.name)));
                }
                true => 0,
            };
            // Eight bytes are quicker to copy than a varying number.
            let end = bytes.len() + column.field.kind.byte_size();
            bytes.extend_from_slice(&bits.to_le_bytes());
            bytes.truncate(end);
        }
        Ok(())
    }
}

/// A column's name without what people vary in it.
fn plain(name: &str) -> String {
    name.trim_start_matches(['#', ' ']).to_lowercase().replace("colour", "color")
}
