//! Tables of cells, as spreadsheets save them.

mod number;

use std::io::{Read, Write};

use csv::{ByteRecord, Reader, ReaderBuilder};
use hex_core::{Axial, Cell, Shape};
use hex_store::{ChunkRef, HexWorld, Residency};

use self::number::whole_number;
use crate::FileError;
use crate::line_feeds::LineFeeds;
use crate::span::non_zero;
use crate::stage::Stage;
use crate::wrld::{BUFFER_BYTES, check_plain};

/// The name and the range of each column. All but the last two are required.
const COLUMNS: [(&str, i32, i32); 5] = [
    ("q", i32::MIN, i32::MAX),
    ("r", i32::MIN, i32::MAX),
    ("color", 0, u8::MAX as i32),
    ("height", 0, u8::MAX as i32),
    ("age", 0, u16::MAX as i32),
];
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
/// `age`. Of two rows for one cell the later wins.
///
/// Columns may come in any order and letter case, among others, separated by commas, semicolons,
/// tabs or bars. Rows above the header and empty rows are skipped.
///
/// # Errors
///
/// If there is no header, a value is not a whole number in its range (reported with the line and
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
pub fn csv_read<R: Residency>(
    world: &mut HexWorld<R>,
    reader: impl Read,
) -> Result<CsvTable, FileError> {
    let mut stage = Stage::new(world);
    let ignored_columns = parse(&mut LineFeeds::new(reader), &mut stage)?;
    Ok(CsvTable { cells: stage.apply(world)?, ignored_columns })
}

/// Writes the header `q,r,color,height,age` and a row for each cell that is not all zero, in key
/// order and then slot order. The tick is not kept.
///
/// # Errors
///
/// If the world has a generator, or the writer or the store fails.
pub fn csv_write<R: Residency>(
    world: &HexWorld<R>,
    mut writer: impl Write,
) -> Result<(), FileError> {
    check_plain(world)?;
    let mut rows = format!("{}\n", COLUMNS.map(|(name, ..)| name).join(",")).into_bytes();
    for chunk in world.chunks() {
        write_rows(&chunk.map_err(FileError::store)?, &mut rows);
        if rows.len() >= BUFFER_BYTES {
            writer.write_all(&rows)?;
            rows.clear();
        }
    }
    writer.write_all(&rows)?;
    Ok(writer.flush()?)
}

fn write_rows(chunk: &ChunkRef<'_, Cell>, rows: &mut Vec<u8>) {
    let mut digits = itoa::Buffer::new();
    for slot in non_zero(chunk).slots() {
        let (Axial { q, r }, cell) = (chunk.key().position(slot), chunk.get(slot));
        let values = [q, r, cell.color.into(), cell.height.into(), cell.age.into()];
        for (value, &end) in values.into_iter().zip(b",,,,\n") {
            rows.extend_from_slice(digits.format(value).as_bytes());
            rows.push(end);
        }
    }
}

/// Stages every row, and returns the names of the columns that it passed over.
fn parse(input: &mut dyn Read, stage: &mut Stage<impl Shape>) -> Result<Vec<String>, FileError> {
    let mut start = Vec::new();
    input.take(HEADER_SEARCH_BYTES).read_to_end(&mut start)?;
    let header = Header::find(&start)?;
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
            let (position, cell) =
                header.cell(&row).map_err(|(index, cause)| fault(1, index, cause))?;
            stage.push(position, position.q, cell)?;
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

struct Header {
    separator: u8,
    /// The rows up to and including the header.
    rows: u64,
    width: usize,
    /// Where each of [`COLUMNS`] is.
    indices: [Option<usize>; COLUMNS.len()],
    ignored: Vec<String>,
}

impl Header {
    /// The first row that names the required columns, under any separator.
    fn find(start: &[u8]) -> Result<Self, FileError> {
        for &separator in SEPARATORS {
            for (rows, row) in (1..).zip(table(start, separator).byte_records().flatten()) {
                let (indices, ignored) = Default::default();
                let mut header = Self { separator, rows, width: row.len(), indices, ignored };
                let repeated = (row.iter().enumerate()).fold(None, |repeated, (index, name)| {
                    header.add(index, text(name)).or(repeated)
                });
                if header.indices[..REQUIRED_COLUMNS].iter().all(Option::is_some) {
                    return repeated.map_or(Ok(header), |name| {
                        Err(FileError::Invalid(format!("the header has two `{name}` columns")))
                    });
                }
            }
        }
        let cause = "no header row names the columns q, r and color; the file must be UTF-8 text, \
                     separated by commas, semicolons, tabs or bars";
        Err(FileError::Invalid(cause.to_owned()))
    }

    /// Notes a column, and returns its name if it is one of ours and was seen before.
    fn add(&mut self, index: usize, name: String) -> Option<&'static str> {
        let plain = name.trim_start_matches(['#', ' ']).to_lowercase().replace("colour", "color");
        let Some(column) = COLUMNS.iter().position(|(known, ..)| *known == plain) else {
            self.ignored.extend((!name.is_empty()).then_some(name));
            return None;
        };
        self.indices[column].replace(index).map(|_| COLUMNS[column].0)
    }

    /// The cell in a row, or the index of the field at fault and what is wrong with it.
    fn cell(&self, row: &ByteRecord) -> Result<(Axial, Cell), (usize, String)> {
        if let Some(index) = (self.width..row.len()).find(|&index| !is_blank(&row[index])) {
            return Err((index, "the row has more fields than the header".to_owned()));
        }
        let mut values = [0; COLUMNS.len()];
        for (column, (name, min, max)) in COLUMNS.into_iter().enumerate() {
            let Some(index) = self.indices[column] else { continue };
            let field = row.get(index).unwrap_or_default();
            values[column] = match whole_number(field) {
                Some(value) if (min..=max).contains(&value) => value,
                _ if !is_blank(field) => {
                    let found: String = text(field).chars().take(40).collect();
                    let range = format!("from {min} to {max} in plain digits");
                    return Err((
                        index,
                        format!("{name} is {found:?}, not a whole number {range}"),
                    ));
                }
                _ if column < REQUIRED_COLUMNS => {
                    return Err((index, format!("{name} is missing")));
                }
                _ => 0,
            };
        }
        let [q, r, color, height, age] = values;
        Ok((Axial::new(q, r), Cell { color: color as u8, height: height as u8, age: age as u16 }))
    }
}
