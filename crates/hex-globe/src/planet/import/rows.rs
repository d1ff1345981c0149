//! Turning sorted rows into one edit for each cell.

use std::sync::Arc;

use h3o::{CellIndex, Resolution};
use hex_core::Schema;
use hex_io::FileError;

use super::column::{Column, Total};
use super::sorter::Sorted;
use crate::PlanetError;
use crate::archive::{decode, encode};
use crate::planet::editing::Edits;
use crate::tree::{Kind, Tree};

/// What the rows of a table hold.
pub(super) struct Layout {
    /// The columns of the state that the table has, in the order of a row's values.
    pub(super) columns: Vec<Column>,
    /// Whether the rows were places, of which any number may be in one cell.
    pub(super) has_places: bool,
}

/// The values that a cell is to have.
#[derive(Default)]
struct Edit {
    cell: Option<CellIndex>,
    /// The line of its first row.
    line: u64,
    values: Vec<u64>,
}

pub(super) struct Rows {
    sorted: Sorted,
    layout: Layout,
    /// Finer rows are joined in cells of this resolution.
    resolution: Option<Resolution>,
    /// The leaves of a fixed planet, to which every row has to be fitted.
    fixed: Option<Arc<Tree>>,
    next: Edit,
    /// The parts of a row that was split, last first.
    parts: Vec<Edit>,
    /// The cell and the line of the row that was last taken.
    previous: Option<(CellIndex, u64)>,
    bytes: Vec<u8>,
    pub(super) cell_count: u64,
}

impl Rows {
    pub(super) fn new(
        sorted: Sorted,
        layout: Layout,
        resolution: Option<Resolution>,
        fixed: Option<Arc<Tree>>,
    ) -> Result<Self, FileError> {
        let (next, parts, bytes) = Default::default();
        let mut rows = Self {
            sorted,
            layout,
            resolution,
            fixed,
            next,
            parts,
            previous: None,
            bytes,
            cell_count: 0,
        };
        rows.advance().map(|()| rows)
    }

    fn advance(&mut self) -> Result<(), FileError> {
        loop {
            match self.parts.pop() {
                Some(part) => self.next = part,
                None => self.join_rows()?,
            }
            match self
                .fixed
                .as_ref()
                .zip(self.next.cell)
                .filter(|(tree, cell)| tree.find_leaf(*cell).is_none())
            {
                Some((tree, cell)) => {
                    self.parts.extend(split(&self.next, cell, tree, &self.layout)?.rev())
                }
                None => return Ok(()),
            }
        }
    }

    /// Makes the rows of the next cell the next edit.
    #[inline]
    fn join_rows(&mut self) -> Result<(), FileError> {
        self.next.cell = None;
        let Some((first, line, values)) = self.sorted.peek() else { return Ok(()) };
        let (cell, weight) = (self.holder_of(first), self.weight_of(first));
        (self.next.cell, self.next.line) = (Some(cell), line);
        self.next.values.clear();
        self.next.values.extend(values);
        self.pass(first, line)?;
        let mut totals = Vec::new();
        while let Some((other, line, values)) =
            self.sorted.peek().filter(|row| is_inside(row.0, cell))
        {
            self.check_apart(other, line)?;
            let columns = self.layout.columns.iter().zip(&self.next.values).zip(values);
            for (nth, ((column, &first), &value)) in columns.enumerate() {
                let lines =
                    || format!("lines {} and {line} fall in the cell {cell}", self.next.line);
                column
                    .check_join(first, value)
                    .map_err(|cause| FileError::Invalid(format!("{}, and {cause}", lines())))?;
                if nth == totals.len() {
                    column.add(totals.push_mut(Total::default()), first, weight);
                }
                column.add(&mut totals[nth], value, self.weight_of(other));
            }
            self.pass(other, line)?;
        }
        for ((column, value), total) in
            self.layout.columns.iter().zip(&mut self.next.values).zip(totals)
        {
            let fault = |cause| {
                FileError::Invalid(format!("in the cell {cell}, which has line {line}, {cause}"))
            };
            *value = column.joined(total, *value).map_err(fault)?;
        }
        Ok(())
    }

    /// Moves on from the row that is first in line.
    #[inline]
    fn pass(&mut self, cell: CellIndex, line: u64) -> Result<(), FileError> {
        self.check_apart(cell, line)?;
        self.previous = Some((cell, line));
        Ok(self.sorted.advance()?)
    }

    /// Fails if an H3 row overlaps the row before it. In sorted order a cell comes right after the
    /// last of the cells inside it, so if any two rows overlap, two consecutive ones do.
    #[inline]
    fn check_apart(&self, cell: CellIndex, line: u64) -> Result<(), FileError> {
        match self.previous.filter(|&(inner, _)| !self.layout.has_places && is_inside(inner, cell))
        {
            None => Ok(()),
            Some((inner, earlier)) if inner == cell => Err(FileError::Invalid(format!(
                "lines {earlier} and {line} overlap: both are the cell {cell}"
            ))),
            Some((inner, other)) => Err(FileError::Invalid(format!(
                "lines {other} and {line} overlap: the cell {inner} is inside {cell}"
            ))),
        }
    }

    /// The cell in which a row is joined with others.
    #[inline]
    fn holder_of(&self, cell: CellIndex) -> CellIndex {
        let cell = self.resolution.and_then(|resolution| cell.parent(resolution)).unwrap_or(cell);
        self.fixed.as_ref().map_or(cell, |tree| tree.node(tree.descend(cell)).cell)
    }

    #[inline]
    fn weight_of(&self, cell: CellIndex) -> u64 {
        if self.layout.has_places { 1 } else { Kind::of_leaf(cell).weight() }
    }
}

#[inline]
fn is_inside(cell: CellIndex, outer: CellIndex) -> bool {
    cell.parent(outer.resolution()) == Some(outer)
}

/// The edits of the children of a refined `cell`.
fn split(
    edit: &Edit,
    cell: CellIndex,
    tree: &Tree,
    layout: &Layout,
) -> Result<std::vec::IntoIter<Edit>, FileError> {
    let (family, line) = (tree.family_of(cell), edit.line);
    let shares =
        layout.columns.iter().zip(&edit.values).map(|(column, &bits)| column.split(bits, &family));
    let fault =
        |cause| FileError::Invalid(format!("line {line} covers several leaves, and {cause}"));
    let shares: Vec<_> = shares.collect::<Result<_, _>>().map_err(fault)?;
    let part = |(place, child): (usize, _)| Edit {
        cell: Some(child),
        line,
        values: shares.iter().map(|all| all[place]).collect(),
    };
    Ok(crate::sides::children(cell).enumerate().map(part).collect::<Vec<_>>().into_iter())
}

impl<S: Schema> Edits<S> for Rows {
    #[inline]
    fn next_cell(&self) -> Option<CellIndex> {
        self.next.cell
    }

    fn apply(&mut self, old: S) -> Result<S, PlanetError> {
        self.bytes.clear();
        encode(&old, &mut self.bytes);
        for (column, &bits) in self.layout.columns.iter().zip(&self.next.values) {
            column.write(bits, &mut self.bytes);
        }
        let misfit = |_| {
            FileError::Invalid(format!(
                "line {} has a value that its field's type does not",
                self.next.line
            ))
        };
        let state = decode(&self.bytes).map_err(misfit)?;
        self.cell_count += 1;
        self.advance()?;
        Ok(state)
    }
}
