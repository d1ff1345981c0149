//! Which columns of a table of cells give the position, and which the first field.

use hex_core::OffsetLayout;

use super::column::Column;
use super::table::{Columns, Header, Table};
use super::{CsvOptions, FIRST_FIELD};
use crate::FileError;

/// The names that the two coordinates may have, from the most wanted. All but the first pair count
/// columns and rows.
const COORDINATES: [[&[&str]; 2]; 3] =
    [[&["q"], &["r"]], [&["col", "column"], &["row"]], [&["x"], &["y"]]];

/// A header, and how to read the rows below it.
pub(super) struct Found {
    pub(super) header: Header,
    /// The two coordinates and then the fields, under the names that this table has for them.
    pub(super) columns: Vec<Column>,
    /// The layout of the coordinates, unless they are `q` and `r`.
    pub(super) layout: Option<OffsetLayout>,
}

/// Finds the header for `columns`, which are `q`, `r` and those of a schema.
pub(super) fn find(
    table: &Table<'_>,
    mut columns: Vec<Column>,
    options: &CsvOptions<'_>,
) -> Result<Found, FileError> {
    let is_color = columns[FIRST_FIELD].is_color();
    if let Some(name) = options.color_from {
        if !is_color {
            let cause = "`color_from` needs a schema whose first field is `color: u8`";
            return Err(FileError::Invalid(cause.to_owned()));
        }
        columns[FIRST_FIELD].name = name.trim().to_owned();
    }
    let first = columns[FIRST_FIELD].name.clone();
    let needed = if is_color {
        "the columns q and r".to_owned()
    } else {
        format!("the columns q, r and {first}")
    };
    for (pair, coordinates) in COORDINATES.into_iter().enumerate() {
        (columns[0].name, columns[1].name) =
            (coordinates[0][0].to_owned(), coordinates[1][0].to_owned());
        let Some(header) = find_with(table, coordinates, &columns, is_color)? else { continue };
        if options.color_from.is_some() && !header.has(FIRST_FIELD) {
            let others = header.others();
            return Err(FileError::Invalid(format!(
                "no column is named {first:?}; there are {others:?}"
            )));
        }
        let layout = (pair > 0).then(|| options.layout.ok_or_else(|| needs_layout(&columns)));
        return Ok(Found { header, layout: layout.transpose()?, columns });
    }
    Err(table.no_header(&needed))
}

/// Looks for a header with these coordinates and the first field. Only if there is none will one
/// without an optional first field do, since that could be a note above the real header.
fn find_with(
    table: &Table<'_>,
    coordinates: [&[&str]; 2],
    columns: &[Column],
    is_first_optional: bool,
) -> Result<Option<Header>, FileError> {
    let coordinates = coordinates.map(|names| names.iter().map(|&name| name.to_owned()).collect());
    let fields = columns[FIRST_FIELD..].iter().map(|column| vec![column.name.clone()]);
    let names = &Vec::from_iter(coordinates.into_iter().chain(fields));
    let with_first = |count: usize| {
        table.find_header(&Columns {
            names,
            is_enough: &|found| !found[..count].contains(&false),
            needed: "",
        })
    };
    match with_first(FIRST_FIELD + 1)? {
        None if is_first_optional => with_first(FIRST_FIELD),
        header => Ok(header),
    }
}

fn needs_layout(columns: &[Column]) -> FileError {
    let (across, down) = (&columns[0].name, &columns[1].name);
    FileError::NeedsOption {
        cause: format!(
            "the table has {across} and {down}, which do not say how its hexagons lie (name them q and r if they are axial)"
        ),
        option: "layout",
        wanted: "one of odd-r, even-r, odd-q and even-q".to_owned(),
    }
}
