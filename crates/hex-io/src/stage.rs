//! Holding input back until all of it is known to be sound.

use std::io::{BufWriter, Read, Seek, Write};

use ahash::AHashSet;
use hex_core::{Axial, CHUNK_CELLS, CHUNK_SIDE, Cell, ChunkKey, InChunk, Planes, Schema, Shape};
use hex_store::engine::HAS_FILES;
use hex_store::{HexWorld, Residency};
use tempfile::SpooledTempFile;

use crate::FileError;
use crate::wrld::BUFFER_BYTES;

/// The most chunks that one RLE, CSV or TMX file may write to. Their pages take 16 GiB.
pub const MAX_IMPORT_CHUNKS: u64 = 1 << 22;

/// What a sparse world's spool keeps in memory before it moves to disk.
const SPOOL_BYTES: usize = 1 << 20;

/// The cells that are sorted together on their way into a world that has outgrown its budget.
const BATCH_CELLS: usize = 1 << 18;

/// The runs that are read back from a spool in one call.
const BLOCK_RUNS: usize = 1 << 12;

/// A place for bytes that are read twice. It is in memory if the world is, and on the web.
pub(crate) fn spool<R: Residency, S: Schema>(world: &HexWorld<R, S>) -> SpooledTempFile {
    let in_memory = if R::EVICTS && HAS_FILES { SPOOL_BYTES } else { usize::MAX };
    tempfile::spooled_tempfile_in(in_memory, world.residency().spill_folder())
}

/// Checks where a file is going to write: inside the shape, and to few enough chunks.
pub(crate) struct Survey<H> {
    shape: H,
    chunks: AHashSet<ChunkKey>,
    last: Option<ChunkKey>,
}

impl<H: Shape> Survey<H> {
    pub(crate) fn new(shape: H) -> Self {
        Self { shape, chunks: AHashSet::new(), last: None }
    }

    pub(crate) fn chunk_count(&self) -> u64 {
        self.chunks.len() as u64
    }

    #[inline(always)]
    pub(crate) fn add(&mut self, position: Axial) -> Result<(), FileError> {
        self.shape.check(position).map_err(FileError::outside)?;
        let key = position.chunk_key();
        if self.last.replace(key) == Some(key) { Ok(()) } else { self.add_chunk(key) }
    }

    #[inline(never)]
    fn add_chunk(&mut self, key: ChunkKey) -> Result<(), FileError> {
        self.chunks.insert(key);
        FileError::check_limit("chunks in one file", self.chunk_count(), MAX_IMPORT_CHUNKS)
    }
}

/// Writes cells that come in any order. Once pages start to leave memory, it groups the cells by
/// chunk first. Of two for one position, the later wins.
pub(crate) struct CellWriter<'w, R: Residency, S: Schema> {
    world: &'w mut HexWorld<R, S>,
    batch: Vec<(Axial, S)>,
}

impl<'w, R: Residency, S: Schema> CellWriter<'w, R, S> {
    pub(crate) fn new(world: &'w mut HexWorld<R, S>) -> Self {
        Self { world, batch: Vec::new() }
    }

    #[inline(always)]
    pub(crate) fn write(&mut self, position: Axial, cell: S) -> Result<(), FileError> {
        if self.world.chunk_count() < self.world.residency().page_capacity() {
            return self.world.set_cell(position, cell).map_err(FileError::store);
        }
        self.hold(position, cell)
    }

    #[inline(never)]
    fn hold(&mut self, position: Axial, cell: S) -> Result<(), FileError> {
        self.batch.push((position, cell));
        if self.batch.len() == BATCH_CELLS { self.flush() } else { Ok(()) }
    }

    pub(crate) fn flush(&mut self) -> Result<(), FileError> {
        self.batch.sort_by_key(|(position, _)| position.chunk_key());
        (self.batch.drain(..))
            .try_for_each(|(position, cell)| self.world.set_cell(position, cell))
            .map_err(FileError::store)
    }
}

/// Runs of equal cells along `q`, surveyed and spooled as a text file is parsed.
pub(crate) struct Stage<H, S: Schema = Cell> {
    pub(crate) survey: Survey<H>,
    spool: BufWriter<SpooledTempFile>,
    pub(crate) run_count: u64,
    /// Room to turn a cell into bytes and back.
    cell: S::Planes<1>,
}

impl<H: Shape, S: Schema> Stage<H, S> {
    /// The bytes of a spooled run: its first `q`, its `r`, its last `q`, and its cell.
    const RUN_BYTES: usize = 12 + S::PAGE_BYTE_SIZE / CHUNK_CELLS;

    pub(crate) fn new<R: Residency<Shape = H>>(world: &HexWorld<R, S>) -> Self {
        let spool = BufWriter::with_capacity(BUFFER_BYTES, spool(world));
        Self { survey: Survey::new(*world.shape()), spool, run_count: 0, cell: Planes::EMPTY }
    }

    /// Keeps the cells from `first` to `last_q`. A shape has no gap along `q`, so the ends and one
    /// cell of each chunk between them stand for the run.
    #[inline(always)]
    pub(crate) fn push(&mut self, first: Axial, last_q: i32, cell: S) -> Result<(), FileError> {
        let mut q = first.q;
        while q < last_q {
            self.survey.add(Axial::new(q, first.r))?;
            q = q.saturating_add(CHUNK_SIDE as i32);
        }
        self.survey.add(Axial::new(last_q, first.r))?;
        let mut run = [0; 12 + 256];
        run[..12].copy_from_slice([first.q, first.r, last_q].map(i32::to_le_bytes).as_flattened());
        self.cell.set(0, cell);
        self.cell.encode(&mut run[12..]);
        self.run_count += 1;
        Ok(self.spool.write_all(&run[..Self::RUN_BYTES])?)
    }

    /// Writes every run, and returns the number of cells.
    pub(crate) fn apply<R: Residency>(self, world: &mut HexWorld<R, S>) -> Result<u64, FileError> {
        self.apply_with(world, |_| {})
    }

    /// As [`apply`](Self::apply), where `amend` may first change the bytes of each run's cell.
    pub(crate) fn apply_with<R: Residency>(
        mut self,
        world: &mut HexWorld<R, S>,
        amend: impl Fn(&mut [u8]),
    ) -> Result<u64, FileError> {
        drop(self.survey);
        let mut spool = self.spool.into_inner().map_err(|failure| failure.into_error())?;
        spool.rewind()?;
        let (mut writer, mut cells) = (CellWriter::new(world), 0);
        let mut block = vec![0; Self::RUN_BYTES * BLOCK_RUNS.min(self.run_count as usize)];
        for first in (0..self.run_count).step_by(BLOCK_RUNS) {
            let count = (self.run_count - first).min(BLOCK_RUNS as u64) as usize;
            let runs = &mut block[..count * Self::RUN_BYTES];
            spool.read_exact(runs)?;
            for run in runs.chunks_mut(Self::RUN_BYTES) {
                amend(&mut run[12..]);
                let [first_q, r, last_q] =
                    [0, 1, 2].map(|i| i32::from_le_bytes(run.as_chunks().0[i]));
                self.cell.decode(&run[12..]).map_err(|it| FileError::Invalid(it.to_string()))?;
                let cell = self.cell.get(0);
                for q in first_q..=last_q {
                    writer.write(Axial::new(q, r), cell)?;
                }
                cells += u64::from(last_q.abs_diff(first_q)) + 1;
            }
        }
        writer.flush().map(|()| cells)
    }
}
