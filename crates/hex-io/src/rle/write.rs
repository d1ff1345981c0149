//! Writing a Golly pattern.

use std::any::{Any, TypeId};
use std::io::{self, BufWriter, Write};

use hex_core::{Axial, CHUNK_SIDE, Cell, ChunkKey, Schema, set_bits};
use hex_store::engine::Engine;
use hex_store::{HexWorld, Residency};

use super::grid::Grid;
use super::states::{self, rle_states};
use crate::FileError;
use crate::span::Span;
use crate::wrld::{BUFFER_BYTES, check_plain};

/// The longest line of runs, as Golly writes them.
const LINE_BYTES: usize = 70;

/// Writes the filled cells as a Golly pattern, with their place and the tick in a `#CXRLE` line.
/// `rule`, such as `B2/S34H`, goes in the header.
///
/// If the rule has more than two [states](rle_states), a colour that is one of them is kept, and
/// any other is written as alive. No other field of a cell is kept.
///
/// # Errors
///
/// If the world has a generator, `rule` is not one word or names a grid that a cell is outside of,
/// or the writer or the store fails. A schema of your own has no colour, so for a Generations rule
/// it needs [`rle_write_with`].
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
    writer: impl Write,
    rule: &str,
) -> Result<(), FileError> {
    if TypeId::of::<S>() != TypeId::of::<Cell>() && (3..256).contains(&rle_states(rule)) {
        let cause = format!("the rule {rule} has more than two states; use `rle_write_with`");
        return Err(FileError::Invalid(cause));
    }
    let color = |cell: S| (&cell as &dyn Any).downcast_ref().map_or(1, |cell: &Cell| cell.color);
    rle_write_with(world, writer, rule, color)
}

/// As [`rle_write`], where `state` gives the state of each filled cell. One that the rule does not
/// have, or 0, is written as alive.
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
/// world.set_cell((0, 0), Cell { color: 1, height: 2, age: 0 });
/// hex_io::rle_write_with(&world, &mut text, "34/2/3H", |cell| cell.height)?;
/// assert!(text.ends_with(b"rule = 34/2/3H\nB!\n"));
/// # Ok::<(), hex_io::FileError>(())
/// ```
pub fn rle_write_with<R: Residency, S: Schema>(
    world: &HexWorld<R, S>,
    mut writer: impl Write,
    rule: &str,
    state: impl Fn(S) -> u8,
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

    let states = rle_states(rule);
    let mut runs = Runs { writer, states, line_len: 0, left, x: left, y: top, state: 1, len: 0 };
    let mut keys = world.chunk_keys();
    keys.retain(|&key| world.chunk_cell_count(key) > 0);
    keys.sort_unstable_by_key(|key| (key.r(), key.q()));
    let mut lines = Default::default();
    for band in keys.chunk_by(|a, b| a.r() == b.r()) {
        for &key in band {
            add_chunk(world, key, (states > 2).then_some(&state), &mut lines)?;
        }
        for (r, line) in (band[0].origin().r..=i32::MAX).zip(&mut lines) {
            runs.add_line(r, line)?;
        }
    }
    Ok(runs.finish()?)
}

/// The filled cells of one row of the pattern, gathered from the chunks that the row crosses.
#[derive(Default)]
struct Line {
    /// The first `q` of each chunk, and its filled cells on the line.
    cells: Vec<(i32, u32)>,
    /// The state of each of those cells, unless the pattern has only two.
    states: Vec<u8>,
}

fn add_chunk<R: Residency, S: Schema>(
    world: &HexWorld<R, S>,
    key: ChunkKey,
    state: Option<impl Fn(S) -> u8>,
    lines: &mut [Line; CHUNK_SIDE],
) -> Result<(), FileError> {
    let Some(chunk) = world.read_chunk(key).map_err(FileError::store)? else { return Ok(()) };
    let filled = chunk.filled();
    for line in set_bits(filled.rows.iter().fold(0, |any, row| any | row)) {
        let cells = filled.column(line);
        lines[line].cells.push((key.origin().q, cells));
        if let Some(state) = &state {
            let states = set_bits(cells).map(|row| state(chunk.get(row * CHUNK_SIDE + line)));
            lines[line].states.extend(states);
        }
    }
    Ok(())
}

fn golly_position(position: Axial) -> [i64; 2] {
    let (q, r) = position.to_wide();
    [q + r, r]
}

/// Turns filled cells, given in reading order, into lines of runs.
struct Runs<'a> {
    writer: BufWriter<&'a mut dyn Write>,
    /// How many states the rule has.
    states: u16,
    line_len: usize,
    left: i64,
    /// The place just after the last filled cell.
    x: i64,
    y: i64,
    /// The state of the run that ends at that place and is not yet written.
    state: u8,
    len: i64,
}

impl Runs<'_> {
    /// Adds the cells of the line at `r`, and empties it.
    fn add_line(&mut self, r: i32, line: &mut Line) -> io::Result<()> {
        let mut states = line.states.drain(..);
        for (q, bits) in line.cells.drain(..) {
            let [x, y] = golly_position(Axial::new(q, r));
            if self.states == 2 {
                let (starts, ends) = (bits & !(bits << 1), bits & !(bits >> 1));
                for (first, last) in set_bits(starts).zip(set_bits(ends)) {
                    self.add([x + first as i64, y], (last - first) as i64 + 1, 1)?;
                }
            }
            for (offset, state) in set_bits(bits).zip(&mut states) {
                let is_known = (1..self.states).contains(&state.into());
                self.add([x + offset as i64, y], 1, if is_known { state } else { 1 })?;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn add(&mut self, [x, y]: [i64; 2], len: i64, state: u8) -> io::Result<()> {
        if (x, y, state) != (self.x, self.y, self.state) {
            self.write(self.len, self.letters(self.state))?;
            self.write(y - self.y, (None, b'$'))?;
            self.write(x - if y == self.y { self.x } else { self.left }, self.letters(0))?;
            (self.state, self.len) = (state, 0);
        }
        (self.x, self.y, self.len) = (x + len, y, self.len + len);
        Ok(())
    }

    fn finish(mut self) -> io::Result<()> {
        self.write(self.len, self.letters(self.state))?;
        self.write(1, (None, b'!'))?;
        self.writer.write_all(b"\n")?;
        self.writer.flush()
    }

    #[inline]
    fn letters(&self, state: u8) -> (Option<u8>, u8) {
        match (self.states, state) {
            (2, 0) => (None, b'b'),
            (2, _) => (None, b'o'),
            _ => states::letters(state),
        }
    }

    #[inline]
    fn write(&mut self, len: i64, (prefix, tag): (Option<u8>, u8)) -> io::Result<()> {
        let mut buffer = itoa::Buffer::new();
        let digits = match len {
            0 => return Ok(()),
            1 => "",
            _ => buffer.format(len),
        };
        let bytes = digits.len() + usize::from(prefix.is_some()) + 1;
        if self.line_len + bytes > LINE_BYTES {
            self.writer.write_all(b"\n")?;
            self.line_len = 0;
        }
        self.line_len += bytes;
        digits
            .bytes()
            .chain(prefix)
            .chain([tag])
            .try_for_each(|byte| self.writer.write_all(&[byte]))
    }
}
