//! Finding the header and the rows of a table, whatever its columns mean.

use std::io::Read;

use csv::{ByteRecord, Reader, ReaderBuilder};

use crate::FileError;
use crate::line_feeds::LineFeeds;

const SEPARATORS: &[u8] = b",;\t|";

/// How far into the file the header row is looked for.
const HEADER_SEARCH_BYTES: u64 = 64 << 10;

const MAX_ROW_BYTES: u64 = 1 << 20;

/// A row that is put after the input. If it never shows, an open quote has swallowed it.
const LAST_ROW: &[u8] = b"\n\0end\n";

/// The columns to look for.
#[expect(missing_debug_implementations, reason = "it holds a closure, and is not for users")]
pub struct Columns<'a> {
    /// For each column, the names that it may have. Of two columns with one name, the first gets it.
    pub names: &'a [Vec<String>],
    /// Whether a row that names these of them is the header.
    pub is_enough: &'a dyn Fn(&[bool]) -> bool,
    /// What the header must name, in words.
    pub needed: &'a str,
}

/// A row below the header that is not empty.
#[derive(Debug)]
pub struct Row<'a> {
    record: &'a ByteRecord,
    indices: &'a [Option<usize>],
    pub(super) separator: u8,
    /// The line on which the row ends.
    last_line: u64,
}

impl Row<'_> {
    /// The field of one of the [`Columns`], unless the table does not have that.
    #[inline]
    pub fn field(&self, column: usize) -> Option<&[u8]> {
        self.indices[column].map(|index| self.record.get(index).unwrap_or_default())
    }

    /// Whether a column has nothing but spaces in this row.
    #[inline]
    pub fn is_blank(&self, column: usize) -> bool {
        self.field(column).is_none_or(is_blank)
    }

    /// The line on which the row starts.
    #[inline]
    pub fn line(&self) -> u64 {
        let inside = self.record.as_slice().iter().filter(|&&byte| byte == b'\n').count();
        self.last_line.saturating_sub(inside as u64)
    }

    /// The error for a column, called `name`, whose field is blank or is not what was `wanted`.
    #[cold]
    pub fn misfit(&self, column: usize, name: &str, wanted: &str) -> FileError {
        let found: String = text(self.field(column).unwrap_or_default()).chars().take(40).collect();
        let cause = match self.is_blank(column) {
            true => format!("{name} is missing"),
            false => format!("{name} is {found:?}, not {wanted}"),
        };
        self.fault(self.indices[column].unwrap_or(0), cause)
    }

    pub(super) fn fault(&self, index: usize, cause: String) -> FileError {
        FileError::Syntax { line: self.line(), column: index as u64 + 1, cause }
    }
}

/// Passes each row to `each`, and returns the names of the columns that were not looked for.
///
/// # Errors
///
/// If there is no header, a row is malformed, or the input or `each` fails.
pub fn read_table(
    input: &mut dyn Read,
    columns: &Columns,
    mut each: impl FnMut(&Row) -> Result<(), FileError>,
) -> Result<Vec<String>, FileError> {
    let (input, mut start): (&mut dyn Read, _) = (&mut LineFeeds::new(input), Vec::new());
    input.take(HEADER_SEARCH_BYTES).read_to_end(&mut start)?;
    let header = Header::find(&start, columns)?;
    let input = start.chain(input).chain(LAST_ROW).take(MAX_ROW_BYTES);
    let (mut table, mut record) = (table(input, header.separator), ByteRecord::new());
    loop {
        let has_row = table.read_byte_record(&mut record).map_err(std::io::Error::from)?;
        let is_cut_off = table.get_ref().limit() == 0;
        table.get_mut().set_limit(MAX_ROW_BYTES);
        // The reader is on the line after the row, unless the row never ended.
        let line = table.position().line();
        let row = Row {
            record: &record,
            indices: &header.indices,
            separator: header.separator,
            last_line: line - 1,
        };
        if !has_row || is_cut_off || record.as_slice().ends_with(LAST_ROW) {
            let cause = "a quote is never closed, or the row is longer than 1 MiB".to_owned();
            return Err(Row { last_line: line, ..row }.fault(record.len().saturating_sub(1), cause));
        } else if record.as_slice() == LAST_ROW.trim_ascii() {
            return Ok(header.ignored);
        } else if table.position().record() > header.rows && !record.iter().all(is_blank) {
            if let Some(index) = (header.width..record.len()).find(|&at| !is_blank(&record[at])) {
                return Err(row.fault(index, "the row has more fields than the header".to_owned()));
            }
            each(&row)?;
        }
    }
}

fn table<T: Read>(input: T, separator: u8) -> Reader<T> {
    ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(input)
}

#[inline]
fn is_blank(field: &[u8]) -> bool {
    field.trim_ascii().is_empty()
}

/// A field without the spaces around it, or quotes that those spaces hid.
pub fn text(field: &[u8]) -> String {
    String::from_utf8_lossy(field).trim().trim_matches('"').to_owned()
}

/// A column's name, without what spellings of it differ in.
fn plain_name(name: &str) -> String {
    name.trim_start_matches(['#', ' '])
        .to_lowercase()
        .replace("colour", "color")
        .replace([' ', '-'], "_")
}

struct Header {
    separator: u8,
    /// The rows up to and including the header.
    rows: u64,
    width: usize,
    /// Where each of the [`Columns`] is.
    indices: Vec<Option<usize>>,
    ignored: Vec<String>,
}

impl Header {
    /// The first row that names enough of the columns, under any separator.
    fn find(start: &[u8], columns: &Columns) -> Result<Self, FileError> {
        let of_column = |(column, names): (usize, &Vec<String>)| {
            names.iter().map(|name| (name.clone(), plain_name(name), column)).collect::<Vec<_>>()
        };
        let known: Vec<_> = columns.names.iter().enumerate().flat_map(of_column).collect();
        for &separator in SEPARATORS {
            for (rows, row) in (1..).zip(table(start, separator).byte_records().flatten()) {
                let (indices, ignored) = (vec![None; columns.names.len()], Vec::new());
                let mut header = Self { separator, rows, width: row.len(), indices, ignored };
                let repeated = (row.iter().enumerate()).fold(None, |repeated, (index, name)| {
                    header.add(index, text(name), &known).or(repeated)
                });
                if (columns.is_enough)(
                    &header.indices.iter().map(Option::is_some).collect::<Vec<_>>(),
                ) {
                    return repeated.map_or(Ok(header), |column| {
                        let name = &columns.names[column][0];
                        Err(FileError::Invalid(format!("the header has two `{name}` columns")))
                    });
                }
            }
        }
        Err(FileError::Invalid(format!(
            "no header row names {}; the file must be UTF-8 text, separated by commas, semicolons, tabs or bars",
            columns.needed
        )))
    }

    /// Notes a column, and returns which it is if it is a `known` one that was seen before.
    fn add(
        &mut self,
        index: usize,
        name: String,
        known: &[(String, String, usize)],
    ) -> Option<usize> {
        let plain = plain_name(&name);
        let exact = known.iter().find(|(exact, ..)| *exact == name);
        let Some(&(.., column)) = exact.or_else(|| known.iter().find(|it| it.1 == plain)) else {
            self.ignored.extend((!name.is_empty()).then_some(name));
            return None;
        };
        self.indices[column].replace(index).map(|_| column)
    }
}
