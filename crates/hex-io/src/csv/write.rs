//! Writing the cells of any schema as rows.

use std::io::Write;

use hex_core::{Axial, Bitboard, ChunkKey, Planes, Schema, StoredSchema};
use hex_store::{HexWorld, Residency};

use super::column::Column;
use super::number::push_digits;
use crate::FileError;
use crate::wrld::{BUFFER_BYTES, check_plain};

/// Writes a header, such as `q,r,color,height,age`, and a row for each cell that is not all zero, in
/// key order and then slot order. The tick is not kept.
///
/// An array has a column for each element, such as `flow[0]`. Enums and flags are written by name.
///
/// # Errors
///
/// If the world has a generator, or the writer or the store fails.
///
/// # Examples
///
/// ```
/// let (mut world, mut text) = (hex_store::world_empty(), Vec::new());
/// world.set_cell((-1, 5), hex_core::Cell { color: 3, height: 9, age: 0 });
/// hex_io::csv_write(&world, &mut text)?;
/// assert_eq!(text, b"q,r,color,height,age\n-1,5,3,9,0\n");
/// # Ok::<(), hex_io::FileError>(())
/// ```
pub fn csv_write<R: Residency, S: Schema>(
    world: &HexWorld<R, S>,
    writer: impl Write,
) -> Result<(), FileError> {
    check_plain(world)?;
    let mut table = CsvWriter::new(StoredSchema::of::<S>(), writer);
    let mut page = vec![0; S::PAGE_BYTE_SIZE];
    for chunk in world.chunks() {
        let chunk = chunk.map_err(FileError::store)?;
        chunk.page().encode(&mut page);
        table.write_page(chunk.key(), &page, Bitboard::FULL, true)?;
    }
    table.finish().map(drop)
}

/// Writes what [`csv_write`] does from stored pages, for tools that have no type for the cells.
#[derive(Debug)]
pub struct CsvWriter<W> {
    schema: StoredSchema,
    columns: Vec<Column>,
    writer: W,
    text: Vec<u8>,
    row_count: u64,
}

impl<W: Write> CsvWriter<W> {
    /// Starts a table with its header.
    pub fn new(schema: StoredSchema, writer: W) -> Self {
        let columns = Column::all(&schema);
        let names: Vec<_> = columns.iter().map(|column| column.name.as_str()).collect();
        let text = format!("{}\n", names.join(",")).into_bytes();
        Self { schema, columns, writer, text, row_count: 0 }
    }

    /// Adds a row for each of `cells` that is not all zero. Without `with_ages`, the age is blank.
    ///
    /// # Errors
    ///
    /// If the writer fails.
    ///
    /// # Panics
    ///
    /// If `page` is shorter than a page of the schema.
    pub fn write_page(
        &mut self,
        key: ChunkKey,
        page: &[u8],
        cells: Bitboard,
        with_ages: bool,
    ) -> Result<(), FileError> {
        let cells = cells & self.schema.not_zero(page);
        let layers: Vec<_> = self.schema.layers(page).map(|(_, layer)| layer).collect();
        for slot in cells.slots() {
            let Axial { q, r } = key.position(slot);
            push_digits(q, &mut self.text);
            self.text.push(b',');
            push_digits(r, &mut self.text);
            for (column, layer) in self.columns[2..].iter().zip(&layers) {
                self.text.push(b',');
                if with_ages || !column.field.is_age {
                    column.write(column.field.bits_at(layer, slot), &mut self.text);
                }
            }
            self.text.push(b'\n');
        }
        self.row_count += u64::from(cells.count());
        if self.text.len() >= BUFFER_BYTES {
            self.writer.write_all(&self.text)?;
            self.text.clear();
        }
        Ok(())
    }

    /// Writes what is left, and returns the number of cells in the table.
    ///
    /// # Errors
    ///
    /// If the writer fails.
    pub fn finish(mut self) -> Result<u64, FileError> {
        self.writer.write_all(&self.text)?;
        self.writer.flush()?;
        Ok(self.row_count)
    }
}
