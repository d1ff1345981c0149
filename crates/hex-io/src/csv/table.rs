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

const EXTRA_FIELDS: &str =
    "the row has more fields than the header; a value with the separator in it needs quotes";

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
        self.fault_in(column, cause)
    }

    /// The error for one of the [`Columns`] in this row.
    pub(super) fn fault_in(&self, column: usize, cause: String) -> FileError {
        self.fault(self.indices[column].unwrap_or(0), cause)
    }

    /// The error for the field at `index` in this row.
    fn fault(&self, index: usize, cause: String) -> FileError {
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
    each: impl FnMut(&Row) -> Result<(), FileError>,
) -> Result<Vec<String>, FileError> {
    let table = Table::open(input)?;
    let header = table.find_header(columns)?.ok_or_else(|| table.no_header(columns.needed))?;
    table.read_rows(header, each)
}

/// A table whose start has been read, so that several headers can be looked for.
pub(super) struct Table<'a> {
    start: Vec<u8>,
    rest: LineFeeds<&'a mut dyn Read>,
}

impl<'a> Table<'a> {
    pub(super) fn open(input: &'a mut dyn Read) -> Result<Self, FileError> {
        let (mut rest, mut start) = (LineFeeds::new(input), Vec::new());
        (&mut rest).take(HEADER_SEARCH_BYTES).read_to_end(&mut start)?;
        Ok(Self { start, rest })
    }

    /// The first row that names enough of the columns, under any separator.
    pub(super) fn find_header(&self, columns: &Columns) -> Result<Option<Header>, FileError> {
        Header::find(&self.start, columns)
    }

    /// The error for a table in which no row names the columns that are `needed`.
    pub(super) fn no_header(&self, needed: &str) -> FileError {
        let is_of_numbers =
            |byte: &u8| b"0123456789+-. \n".contains(byte) || SEPARATORS.contains(byte);
        let start = self.start.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(&self.start);
        if !is_blank(start) && start.iter().all(is_of_numbers) {
            return FileError::Unsupported(format!(
                "no header row names {needed}; bare numbers, such as a grid of tile ids, are not supported"
            ));
        }
        FileError::Invalid(format!(
            "no header row names {needed}; the file must be UTF-8 text, separated by commas, semicolons, tabs or bars"
        ))
    }

    /// Passes each row below `header` to `each`, and returns the names of the other columns.
    pub(super) fn read_rows(
        mut self,
        header: Header,
        mut each: impl FnMut(&Row) -> Result<(), FileError>,
    ) -> Result<Vec<String>, FileError> {
        let rest: &mut dyn Read = &mut self.rest;
        let input = self.start.chain(rest).chain(LAST_ROW).take(MAX_ROW_BYTES);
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
                return Err(
                    Row { last_line: line, ..row }.fault(record.len().saturating_sub(1), cause)
                );
            } else if record.as_slice() == LAST_ROW.trim_ascii() {
                return Ok(header.ignored);
            } else if table.position().record() > header.rows && !record.iter().all(is_blank) {
                if let Some(index) = (header.width..record.len()).find(|&at| !is_blank(&record[at]))
                {
                    return Err(row.fault(index, EXTRA_FIELDS.to_owned()));
                }
                each(&row)?;
            }
        }
    }
}

fn table<T: Read>(input: T, separator: u8) -> Reader<T> {
    ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(input)
}

#[inline]
fn is_blank(field: &[u8]) -> bool {
    field.iter().all(u8::is_ascii_whitespace)
}

/// A field without the spaces around it, or quotes that those spaces hid.
pub fn text(field: &[u8]) -> String {
    String::from_utf8_lossy(field).trim().trim_matches('"').to_owned()
}

/// A column's name in the one form that all its spellings share: `# Base Colour` is `base_color`.
fn plain_name(name: &str) -> String {
    name.trim_start_matches(['#', ' '])
        .to_lowercase()
        .replace("colour", "color")
        .replace([' ', '-'], "_")
}

/// The row that names a table's columns.
pub(super) struct Header {
    separator: u8,
    /// The rows up to and including the header.
    rows: u64,
    width: usize,
    /// Where each of the [`Columns`] is.
    indices: Vec<Option<usize>>,
    ignored: Vec<String>,
}

impl Header {
    /// Whether it names this one of the [`Columns`].
    pub(super) fn has(&self, column: usize) -> bool {
        self.indices[column].is_some()
    }

    /// The names of its columns that were not looked for.
    pub(super) fn others(&self) -> &[String] {
        &self.ignored
    }

    fn find(start: &[u8], columns: &Columns) -> Result<Option<Self>, FileError> {
        let of_column = |(column, names): (usize, &Vec<String>)| {
            names.iter().map(|name| (name.clone(), plain_name(name), column)).collect::<Vec<_>>()
        };
        let known: Vec<_> = columns.names.iter().enumerate().flat_map(of_column).collect();
        // A separator that the text lacks cannot split a header. The comma also serves a lone column.
        for &separator in SEPARATORS.iter().filter(|&it| *it == b',' || start.contains(it)) {
            for (rows, row) in (1..).zip(table(start, separator).byte_records().flatten()) {
                let (indices, ignored) = (vec![None; columns.names.len()], Vec::new());
                let mut header = Self { separator, rows, width: row.len(), indices, ignored };
                let repeated = (row.iter().enumerate()).fold(None, |repeated, (index, name)| {
                    header.add(index, text(name), &known).or(repeated)
                });
                if (columns.is_enough)(
                    &header.indices.iter().map(Option::is_some).collect::<Vec<_>>(),
                ) {
                    return repeated.map_or(Ok(Some(header)), |column| {
                        let name = &columns.names[column][0];
                        Err(FileError::Invalid(format!("the header has two `{name}` columns")))
                    });
                }
            }
        }
        Ok(None)
    }

    /// Notes the column at `index`. If an earlier one had the same meaning, returns which of the
    /// [`Columns`] that is. `known` holds each name, its plain form, and the column that it means.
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
