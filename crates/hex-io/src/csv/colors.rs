//! Colours that a table gives as text, or not at all.
//!
//! Each different value is a *label*. While rows are read, a cell holds the number of its label in
//! the order of the file. At the end the labels are sorted, so that the order of the rows makes no
//! difference, and each number is swapped for its final colour.

use ahash::AHashMap;

use super::column::Column;
use super::number::{float, whole_number};
use super::table::{Row, text};
use super::{CsvOptions, FIRST_FIELD};
use crate::FileError;

/// What the column of the first field holds.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Content {
    /// The field's own values, as for any other column.
    Plain,
    /// There is no such column.
    Absent,
    /// Only blanks so far. The first value tells whether the column is `Plain` or `Text`.
    Unknown,
    /// Labels that are not numbers. A number among them may have been meant as that colour.
    Text,
    /// Labels of any sort, because the user chose the column.
    Chosen,
}

/// Reads the first field of each row.
pub(super) struct Colors {
    content: Content,
    is_color: bool,
    /// Each label as it was first spelled.
    labels: Vec<String>,
    /// The index in `labels` of each [`key`].
    indices: AHashMap<String, u8>,
    /// The error for the first blank, should the column prove to be `Plain`.
    first_blank: Option<FileError>,
}

impl Colors {
    pub(super) fn new(column: &Column, is_absent: bool, options: &CsvOptions<'_>) -> Self {
        let content = match options.color_from {
            _ if !column.is_color() => Content::Plain,
            _ if is_absent => Content::Absent,
            Some(_) => Content::Chosen,
            None => Content::Unknown,
        };
        let (labels, indices) = (Vec::new(), AHashMap::new());
        Self { content, is_color: column.is_color(), labels, indices, first_blank: None }
    }

    /// Whether the column can be read like any other, without [`read`](Self::read).
    #[inline]
    pub(super) fn are_plain(&self) -> bool {
        self.content == Content::Plain
    }

    /// The colour in a row, or the index of its label.
    #[inline(never)]
    pub(super) fn read(&mut self, column: &Column, row: &Row) -> Result<u64, FileError> {
        let Some(field) = row.field(FIRST_FIELD) else { return Ok(1) };
        let label = text(field);
        let key = key(&label);
        if let Some(&index) = self.indices.get(&key) {
            return Ok(index.into());
        }
        match (self.content, number(&label)) {
            (Content::Unknown, _) if label.is_empty() => {
                self.first_blank = Some(column.misfit(row, FIRST_FIELD))
            }
            (Content::Unknown, None) => self.content = Content::Text,
            (Content::Unknown, Some(_)) => {
                self.content = Content::Plain;
                let color = self
                    .first_blank
                    .take()
                    .map_or_else(|| column.read(row, FIRST_FIELD, true), Err);
                return color.map_err(|error| self.advise(FIRST_FIELD, error));
            }
            (Content::Text, Some(_)) => {
                let error = row.misfit(FIRST_FIELD, &column.name, "text like the values above it");
                return Err(self.advise(FIRST_FIELD, error));
            }
            _ => {}
        }
        let index = u8::try_from(self.labels.len()).ok().filter(|&index| index < u8::MAX);
        let index = index.ok_or_else(|| {
            let cause =
                format!("{} has more different values than there are colours (255)", column.name);
            row.fault_in(FIRST_FIELD, cause)
        })?;
        self.labels.push(label);
        self.indices.insert(key, index);
        Ok(index.into())
    }

    /// Adds to the error for the column at `place` that any colours can be numbered on request.
    #[cold]
    pub(super) fn advise(&self, place: usize, error: FileError) -> FileError {
        match error {
            FileError::Syntax { line, column, cause } if self.is_color && place == FIRST_FIELD => {
                let cause = format!(
                    "{cause}; to number all its values, choose it as the column to take colours from"
                );
                FileError::Syntax { line, column, cause }
            }
            _ => error,
        }
    }

    /// The legend, and the final colour for each value that the rows gave.
    pub(super) fn finish(self) -> (Vec<String>, [u8; 256]) {
        let mut colors = std::array::from_fn(|color| color as u8);
        let as_color = |label: &String| {
            u8::try_from(whole_number(label.as_bytes())?).ok().filter(|&it| it > 0)
        };
        if let Some(own) = self.labels.iter().map(as_color).collect::<Option<Vec<_>>>() {
            colors[..own.len()].copy_from_slice(&own);
            return (Vec::new(), colors);
        }
        // Numbers come first, by value, and then text.
        let mut sorted = Vec::from_iter(self.labels.into_iter().enumerate());
        sorted.sort_by(|(_, a), (_, b)| {
            let value = |label| number(label).unwrap_or(f64::INFINITY);
            value(a).total_cmp(&value(b)).then_with(|| key(a).cmp(&key(b)))
        });
        for (color, (index, _)) in (1..=u8::MAX).zip(&sorted) {
            colors[*index] = color;
        }
        (sorted.into_iter().map(|(_, label)| label).collect(), colors)
    }
}

/// What spellings of one label share: they may differ in letter case and spaces.
fn key(label: &str) -> String {
    label.chars().filter(|c| !c.is_whitespace()).flat_map(char::to_lowercase).collect()
}

/// The value of a label that is a number of any sort.
fn number(label: &str) -> Option<f64> {
    float::<f64>(label.as_bytes(), b';').filter(|value| value.is_finite())
}
