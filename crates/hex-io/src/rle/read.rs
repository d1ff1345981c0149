//! Reading a Golly pattern.

use std::io::{BufRead, BufReader, Bytes, Read};

use hex_core::{Axial, CHUNK_SIDE, Cell, Shape};
use hex_store::{HexWorld, Residency};

use super::grid::Grid;
use super::states::{self, rle_states};
use crate::FileError;
use crate::line_feeds::LineFeeds;
use crate::stage::Stage;
use crate::wrld::BUFFER_BYTES;

/// A run of a few bytes can name billions of cells. So a file may write to two chunks for each of
/// its runs, and to this many more, whose pages take 256 MiB.
const MAX_RUN_CHUNKS: u64 = 1 << 16;

/// The longest line that is kept whole to be parsed: a header or a `#CXRLE` line.
const MAX_HEADER_BYTES: usize = 4096;

/// What a Golly pattern held.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct RlePattern {
    /// The cells that are not empty: the live ones, and any in other states.
    pub cells: u64,
    /// The rule in the header, as written.
    pub rule: Option<String>,
}

/// Adds the cells of a Golly pattern to the world, with their states as colours. A live cell has
/// colour 1.
///
/// Golly's (x, y) is the cell q = x - y, r = y. The pattern starts at its `#CXRLE Pos`. Without
/// one it lies where Golly puts it: from (0, 0), or centred if its rule names a grid such as
/// `:T10,10`. Its `Gen`, if it has one, becomes the tick.
///
/// # Errors
///
/// If the file is malformed, which is reported with the line and column, has a cell outside the
/// world's shape or the rule's grid, has more [states](rle_states) than its rule, or has runs that
/// would fill over 65,536 chunks. The world is then as it was.
///
/// # Examples
///
/// ```
/// let mut world = hex_store::world_empty();
/// let text = "#CXRLE Pos=0,5 Gen=7\nx = 3, y = 1, rule = B2/S34H\nobo!";
/// let pattern = hex_io::rle_read(&mut world, text.as_bytes())?;
/// assert_eq!((pattern.cells, world.tick(), world.get_cell((-3, 5)).color), (2, 7, 1));
/// # Ok::<(), hex_io::FileError>(())
/// ```
pub fn rle_read<R: Residency>(
    world: &mut HexWorld<R>,
    reader: impl Read,
) -> Result<RlePattern, FileError> {
    let mut stage = Stage::new(world);
    let header = parse(&mut LineFeeds::new(reader), &mut stage)?;
    let cells = stage.apply(world)?;
    world.set_tick(header.generation.unwrap_or(world.tick()));
    Ok(RlePattern { cells, rule: header.rule })
}

#[derive(Default)]
struct Header {
    position: Option<[i64; 2]>,
    size: [i64; 2],
    generation: Option<u64>,
    rule: Option<String>,
    grid: Grid,
}

impl Header {
    /// Takes a rule from the start of `text`, where Golly allows a comma after it.
    fn set_rule(&mut self, text: &str) -> Result<(), &'static str> {
        let rule = word(text).trim_end_matches(',');
        self.grid = Grid::of_rule(rule).ok_or(Grid::MALFORMED)?;
        self.rule = (!rule.is_empty()).then(|| rule.to_owned());
        Ok(())
    }
}

/// Reads a file byte by byte, and keeps the line and column for errors.
struct Text<'a> {
    bytes: Bytes<BufReader<&'a mut dyn Read>>,
    previous: u8,
    line: u64,
    column: u64,
}

impl Text<'_> {
    #[inline]
    fn next(&mut self) -> Result<Option<u8>, FileError> {
        let Some(byte) = self.bytes.next().transpose()? else { return Ok(None) };
        if std::mem::replace(&mut self.previous, byte) == b'\n' {
            (self.line, self.column) = (self.line + 1, 0);
        }
        self.column += 1;
        Ok(Some(byte))
    }

    /// The start of the line that `first` begins. The rest of it is skipped.
    fn line_from(&mut self, first: u8) -> Result<String, FileError> {
        let mut line = vec![first];
        while let Some(byte) = self.next()?.filter(|&byte| byte != b'\n') {
            line.extend((line.len() < MAX_HEADER_BYTES).then_some(byte));
        }
        Ok(String::from_utf8_lossy(&line).into_owned())
    }

    fn fault(&self, cause: impl Into<String>) -> FileError {
        FileError::Syntax { line: self.line, column: self.column.max(1), cause: cause.into() }
    }
}

fn parse(reader: &mut dyn Read, stage: &mut Stage<impl Shape>) -> Result<Header, FileError> {
    let mut reader = BufReader::with_capacity(BUFFER_BYTES, reader);
    if reader.fill_buf()?.starts_with("\u{FEFF}".as_bytes()) {
        reader.consume(3);
    }
    let mut text = Text { bytes: reader.bytes(), previous: 0, line: 1, column: 0 };
    let header = parse_header(&mut text)?;
    parse_runs(&mut text, &header, stage)?;
    Ok(header)
}

/// Reads up to the end of the `x = …` line, past comments and titles.
fn parse_header(text: &mut Text<'_>) -> Result<Header, FileError> {
    let mut header = Header::default();
    while let Some(first) = text.next()? {
        if first.is_ascii_whitespace() {
            continue;
        }
        let (line, start) = (text.line, text.column);
        let whole = text.line_from(first)?;
        let fault = |rest: &str, cause: &str| {
            let column = start + (whole.len() - rest.len()) as u64;
            FileError::Syntax { line, column, cause: cause.to_owned() }
        };
        if whole.get(..6).is_some_and(|tag| tag.eq_ignore_ascii_case("#CXRLE")) {
            if let Some(rest) = after_key(&whole, "pos") {
                let cause = "`Pos` needs two whole numbers, as in Pos=-3,5";
                header.position = Some(position(rest).ok_or_else(|| fault(rest, cause))?);
            }
            if let Some(rest) = after_key(&whole, "gen") {
                let cause = "`Gen` needs a whole number from 0 to 18446744073709551615";
                header.generation = Some(word(rest).parse().map_err(|_| fault(rest, cause))?);
            }
        } else if let Some(rest) = whole.strip_prefix("#r ") {
            header.set_rule(rest).map_err(|cause| fault(rest, cause))?;
        } else if whole.split_once('=').is_some_and(|(key, _)| matches!(key.trim(), "x" | "X")) {
            for (key, side) in ["x", "y"].into_iter().zip(&mut header.size) {
                let rest = after_key(&whole, key).unwrap_or_default();
                let digits = rest.split(|digit: char| !digit.is_ascii_digit()).next();
                let Some(digits) = digits.filter(|digits| !digits.is_empty()) else {
                    return Err(fault(rest, "the header needs a size, as in `x = 3, y = 2`"));
                };
                *side = digits.parse().unwrap_or(i64::MAX);
            }
            if let Some(rest) = after_key(&whole, "rule") {
                header.set_rule(rest).map_err(|cause| fault(rest, cause))?;
            }
            if let Some(at) = whole.find(['$', '!']) {
                return Err(fault(&whole[at..], "the cells must start on a line of their own"));
            }
            return Ok(header);
        }
    }
    Err(text
        .fault("no header such as `x = 3, y = 2` was found; an RLE file is UTF-8 text with one"))
}

/// What follows `key =` in a line, in any letter case.
fn after_key<'a>(line: &'a str, key: &str) -> Option<&'a str> {
    let rest = &line[line.to_ascii_lowercase().find(key)? + key.len()..];
    Some(rest.trim_start().trim_start_matches('=').trim_start())
}

fn word(text: &str) -> &str {
    text.split_whitespace().next().unwrap_or_default()
}

fn position(text: &str) -> Option<[i64; 2]> {
    let (x, y) = text.split_once(',')?;
    Some([x.trim().parse().ok()?, word(y).parse().ok()?])
}

fn parse_runs(
    text: &mut Text<'_>,
    header: &Header,
    stage: &mut Stage<impl Shape>,
) -> Result<(), FileError> {
    let [left, mut y] = header.position.unwrap_or_else(|| header.grid.place(header.size));
    let (mut x, mut count) = (left, None::<i64>);
    let states = rle_states(header.rule.as_deref().unwrap_or_default());
    while let Some(byte) = text.next()? {
        if byte.is_ascii_digit() {
            let more = count.unwrap_or(0).saturating_mul(10).saturating_add((byte - b'0').into());
            count = Some(more);
            continue;
        } else if byte.is_ascii_whitespace() {
            continue;
        }
        match (byte, count.take().unwrap_or(1)) {
            (_, 0) => return Err(text.fault("a run length is 0")),
            (b'b' | b'.', len) => x = x.saturating_add(len),
            (b'$', len) => (x, y) = (left, y.saturating_add(len)),
            (b'!', _) => return Ok(()),
            (b'#', 1) => drop(text.line_from(byte)?),
            (_, len) => {
                let color = if byte == b'o' { 1 } else { parse_state(text, byte, states)? };
                let cell = |x: i64| Axial::from_wide(x.checked_sub(y)?, y);
                let (first, last) = (cell(x).zip(cell(x.saturating_add(len - 1))))
                    .ok_or_else(|| text.fault("the run is beyond the coordinate range"))?;
                if !(header.grid.holds([x, y]) && header.grid.holds([x + len - 1, y])) {
                    return Err(text.fault("the run is outside the grid that the rule names"));
                }
                let limit = MAX_RUN_CHUNKS + 2 * stage.run_count;
                let too_long = || text.fault(format!("runs fill over {MAX_RUN_CHUNKS} chunks"));
                if len as u64 / CHUNK_SIDE as u64 > limit {
                    return Err(too_long());
                }
                stage.push(first, last.q, Cell { color, height: 0, age: 0 })?;
                if stage.survey.chunk_count() > limit {
                    return Err(too_long());
                }
                x += len;
            }
        }
    }
    Err(text.fault("the pattern does not end with `!`, so the file may be truncated"))
}

/// Reads the letters of a state that start with `first`, under a rule with so many `states`.
fn parse_state(text: &mut Text<'_>, first: u8, states: u16) -> Result<u8, FileError> {
    let state = match first {
        b'A'..=b'X' => Some(states::of_letters(None, first)),
        b'p'..=b'y' if states > 2 => match text.next()? {
            Some(letter @ b'A'..=b'X') => Some(states::of_letters(Some(first), letter)),
            _ => {
                return Err(
                    text.fault("a letter from `p` to `y` needs one from `A` to `X` after it")
                );
            }
        },
        _ => None,
    };
    let found = first.escape_ascii();
    Err(text.fault(match state {
        Some(state) if state < states => return Ok(state as u8),
        _ if states == 2 => format!(
            "found `{found}`; a pattern has only lower-case `b` and `o`, digits, `$` and `!`, \
             unless its header names a rule with more than two states, such as 34/2/3H"
        ),
        Some(state) => format!("found state {state}, but the rule's states end at {}", states - 1),
        None => format!("found `{found}`; expected `.`, a state from `A` on, a digit, `$` or `!`"),
    }))
}
