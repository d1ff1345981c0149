//! Writing a Golly pattern.

use std::io::{self, BufWriter, Write};

use hex_core::{Axial, CHUNK_SIDE, Schema, set_bits};
use hex_store::engine::Engine;
use hex_store::{HexWorld, Residency};

use super::grid::Grid;
use crate::FileError;
use crate::span::Span;
use crate::wrld::{BUFFER_BYTES, check_plain};

/// The longest line of runs, as Golly writes them.
const LINE_BYTES: usize = 70;

/// Writes the filled cells as a two-state Golly pattern, with their place and the tick in a
/// `#CXRLE` line. No field of a cell is kept. `rule`, such as `B2/S34H`, goes in the header.
///
/// # Errors
///
/// If the world has a generator, `rule` is not one word or names a grid that a cell is outside of,
/// or the writer or the store fails.
///
/// # Examples
///
/// ```
/// use hex_core::Cell;
///
/// let (mut world, mut text) = (hex_store::world_empty(), Vec::new());
/// world.set_cell((-1, 5), Cell { color: 1, height: 0, age: 0 });
/// hex_io::rle_write(&world, &mut text, "B2/S34H")?;
/// assert_eq!(text, b"#CXRLE Pos=4,5 Gen=0\nx = 1, y = 1, rule = B2/S34H\no!\n");
/// # Ok::<(), hex_io::FileError>(())
/// ```
pub fn rle_write<R: Residency, S: Schema>(
    world: &HexWorld<R, S>,
    mut writer: impl Write,
    rule: &str,
) -> Result<(), FileError> {
    check_plain(world)?;
    if rule.is_empty() || rule.contains(|c: char| c.is_whitespace() || "$!".contains(c)) {
        return Err(FileError::Invalid(format!("the rule {rule:?} is not one word")));
    }
    let span = Span::of(world, |chunk| chunk.filled(), golly_position).map_err(FileError::store)?;
    let ([left, top], [width, height]) = span.origin_and_size();
    let grid = Grid::of_rule(rule).ok_or_else(|| FileError::Invalid(Grid::MALFORMED.to_owned()))?;
    if width > 0 && !(grid.holds(span.min) && grid.holds(span.max)) {
        return Err(FileError::Invalid(format!("cells lie outside the grid of the rule {rule}")));
    }
    let mut writer = BufWriter::with_capacity(BUFFER_BYTES, &mut writer as &mut dyn Write);
    writeln!(writer, "#CXRLE Pos={left},{top} Gen={}", world.tick())?;
    writeln!(writer, "x = {width}, y = {height}, rule = {rule}")?;

    let mut runs = Runs { writer, line_len: 0, left, x: left, y: top, alive: 0 };
    let mut keys = world.chunk_keys();
    keys.retain(|&key| world.chunk_cell_count(key) > 0);
    keys.sort_unstable_by_key(|key| (key.r(), key.q()));
    // For each line of a band of chunks: the first `q` of each chunk, and its live cells there.
    let mut lines: [Vec<(i32, u32)>; CHUNK_SIDE] = Default::default();
    for band in keys.chunk_by(|a, b| a.r() == b.r()) {
        for &key in band {
            let Some(chunk) = world.read_chunk(key).map_err(FileError::store)? else { continue };
            let filled = chunk.filled();
            for line in set_bits(filled.rows.iter().fold(0, |any, row| any | row)) {
                lines[line].push((key.origin().q, filled.column(line)));
            }
        }
        for (offset, line) in (0..).zip(&mut lines) {
            let r = band[0].origin().r + offset;
            line.drain(..)
                .try_for_each(|(q, bits)| runs.add(golly_position(Axial::new(q, r)), bits))?;
        }
    }
    Ok(runs.finish()?)
}

fn golly_position(position: Axial) -> [i64; 2] {
    let (q, r) = position.to_wide();
    [q + r, r]
}

/// Turns live cells, given in reading order, into lines of runs.
struct Runs<'a> {
    writer: BufWriter<&'a mut dyn Write>,
    line_len: usize,
    left: i64,
    /// The place just after the last live cell.
    x: i64,
    y: i64,
    /// The live cells that end there and are not yet written.
    alive: i64,
}

impl Runs<'_> {
    /// Adds a live cell at `x + i` for each bit `i`.
    fn add(&mut self, [x, y]: [i64; 2], bits: u32) -> io::Result<()> {
        let (starts, ends) = (bits & !(bits << 1), bits & !(bits >> 1));
        for (first, last) in set_bits(starts).zip(set_bits(ends)) {
            let start = x + first as i64;
            if (start, y) != (self.x, self.y) {
                self.end_live_run()?;
                self.write(y - self.y, b'$')?;
                self.write(start - if y == self.y { self.x } else { self.left }, b'b')?;
            }
            self.alive += (last - first) as i64 + 1;
            (self.x, self.y) = (x + last as i64 + 1, y);
        }
        Ok(())
    }

    fn finish(mut self) -> io::Result<()> {
        self.end_live_run()?;
        self.write(1, b'!')?;
        self.writer.write_all(b"\n")?;
        self.writer.flush()
    }

    #[inline]
    fn end_live_run(&mut self) -> io::Result<()> {
        let len = std::mem::take(&mut self.alive);
        self.write(len, b'o')
    }

    #[inline]
    fn write(&mut self, len: i64, tag: u8) -> io::Result<()> {
        let mut buffer = itoa::Buffer::new();
        let digits = match len {
            0 => return Ok(()),
            1 => "",
            _ => buffer.format(len),
        };
        if self.line_len + digits.len() >= LINE_BYTES {
            self.writer.write_all(b"\n")?;
            self.line_len = 0;
        }
        self.line_len += digits.len() + 1;
        digits.bytes().chain([tag]).try_for_each(|byte| self.writer.write_all(&[byte]))
    }
}
