//! Sorting rows by cell in bounded memory: sorted runs go to a temporary file, and are merged.
//!
//! A row is a cell's index, a line number, and a word for each value. Rows of one cell keep their
//! order, so the size of the runs has no say in the result.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;
use std::io;
use std::ops::Range;
use std::path::PathBuf;

use h3o::CellIndex;
use hex_store::engine::Scratch;

use crate::archive::key_of;

/// The least and the most memory for a run. A table below the least never reaches the disk.
const RUN_BYTES: [usize; 2] = [256 << 10, 64 << 20];

/// How much of a run is read back at a time.
const BUFFER_WORDS: usize = 2048;

/// How much of a run is written at a time.
const WRITE_WORDS: usize = 8192;

const WORD: usize = size_of::<u64>();

pub(super) struct Sorter {
    byte_budget: usize,
    folder: PathBuf,
    /// The words of a row.
    width: usize,
    /// The rows of the run that is being gathered, and the key and the place of each.
    words: Vec<u64>,
    order: Vec<(u64, usize)>,
    file: Option<Scratch>,
    runs: Vec<Run>,
}

/// Sorted rows, of which the first few are in memory.
#[derive(Default)]
struct Run {
    words: Vec<u64>,
    passed: usize,
    /// The words of the file that are still to be read.
    rest: Range<u64>,
}

impl Sorter {
    pub(super) fn new(byte_budget: usize, folder: PathBuf) -> Self {
        let byte_budget = byte_budget.clamp(RUN_BYTES[0], RUN_BYTES[1]);
        Self {
            byte_budget,
            folder,
            width: 2,
            words: Vec::new(),
            order: Vec::new(),
            file: None,
            runs: Vec::new(),
        }
    }

    /// Adds a row, which is as long as every other.
    #[inline]
    pub(super) fn push(&mut self, row: &[u64]) -> io::Result<()> {
        self.width = row.len();
        self.order.push((key_of(row[0]), self.words.len()));
        self.words.extend(row);
        if self.byte_size() >= self.byte_budget { self.spill() } else { Ok(()) }
    }

    pub(super) fn finish(mut self) -> io::Result<Sorted> {
        if self.file.is_some() || self.byte_size() > RUN_BYTES[0] {
            self.spill()?;
        } else {
            self.order.sort_unstable();
            let words = self.order.iter().flat_map(|&(_, at)| &self.words[at..][..self.width]);
            self.runs.push(Run { words: words.copied().collect(), ..Run::default() });
        }
        let mut sorted = Sorted {
            width: self.width,
            file: self.file,
            runs: self.runs,
            heads: BinaryHeap::new(),
        };
        for (nth, run) in sorted.runs.iter_mut().enumerate() {
            sorted.heads.extend(
                run.first_key(sorted.file.as_ref(), sorted.width)?.map(|key| Reverse((key, nth))),
            );
        }
        Ok(sorted)
    }

    #[inline]
    fn byte_size(&self) -> usize {
        size_of_val(&*self.words) + size_of_val(&*self.order)
    }

    fn spill(&mut self) -> io::Result<()> {
        let file = match &mut self.file {
            Some(file) => file,
            none => none.insert(Scratch::new(&self.folder)?),
        };
        self.order.sort_unstable();
        let start = self.runs.last().map_or(0, |run| run.rest.end);
        let (mut end, mut block) = (start, Vec::new());
        for rows in self.order.chunks((WRITE_WORDS / self.width).max(1)) {
            block.clear();
            for &(_, at) in rows {
                block.extend(self.words[at..][..self.width].iter().map(|word| word.to_le_bytes()));
            }
            file.write_at(block.as_flattened(), end * WORD as u64)?;
            end += block.len() as u64;
        }
        self.runs.push(Run { rest: start..end, ..Run::default() });
        self.words.clear();
        self.order.clear();
        Ok(())
    }
}

impl Run {
    /// The key of its first row, which is then in memory.
    #[inline]
    fn first_key(&mut self, file: Option<&Scratch>, width: usize) -> io::Result<Option<u64>> {
        if let Some(file) = file.filter(|_| self.passed == self.words.len()) {
            self.refill(file, width)?;
        }
        Ok(self.words.get(self.passed).map(|&index| key_of(index)))
    }

    fn refill(&mut self, file: &Scratch, width: usize) -> io::Result<()> {
        let count = (self.rest.end - self.rest.start).min((BUFFER_WORDS / width * width) as u64);
        let mut bytes = vec![[0; WORD]; count as usize];
        file.read_at(bytes.as_flattened_mut(), self.rest.start * WORD as u64)?;
        (self.words, self.passed) = (bytes.into_iter().map(u64::from_le_bytes).collect(), 0);
        self.rest.start += count;
        Ok(())
    }
}

/// The rows, in the order of their cells.
pub(super) struct Sorted {
    width: usize,
    file: Option<Scratch>,
    runs: Vec<Run>,
    /// The first key of each run that has rows left, and which run that is.
    heads: BinaryHeap<Reverse<(u64, usize)>>,
}

impl Sorted {
    /// The cell, the line and the values of the first row.
    #[inline]
    pub(super) fn peek(&self) -> Option<(CellIndex, u64, &[u64])> {
        let run = &self.runs[self.heads.peek()?.0.1];
        let row = &run.words[run.passed..][..self.width];
        Some((row[0].try_into().expect("it was a cell when it was sorted"), row[1], &row[2..]))
    }

    /// Drops the first row.
    #[inline]
    pub(super) fn advance(&mut self) -> io::Result<()> {
        let Some(mut head) = self.heads.peek_mut() else { return Ok(()) };
        let run = &mut self.runs[head.0.1];
        run.passed += self.width;
        match run.first_key(self.file.as_ref(), self.width)? {
            Some(key) => head.0.0 = key,
            None => _ = PeekMut::pop(head),
        }
        Ok(())
    }
}
