//! The part of a decay step that streams the due chunks that are not in memory.

use hex_core::Schema;

use crate::batch::Batch;
use crate::content::Content;
use crate::decay::{Limits, Visit};
use crate::directory::ChunkId;
use crate::frame::Frame;
use crate::parallel::for_each_batch;
use crate::record::{Place, Record};
use crate::shelf::Shelved;
use crate::world::halos::Surroundings;
use crate::{HexWorld, Residency, StoreError};

/// How many chunks have their halos gathered before they are stepped. It bounds the memory for
/// that.
pub(super) const WAVE: usize = 2048;

/// Fewer chunks than this are not worth waking another thread for.
const MIN_CHUNKS_PER_THREAD: usize = 32;

/// How many chunks make a *run*, whose new pages go to the spill file together.
const RUN: usize = 16;

/// A due chunk that is on disk, and what became of it.
pub(super) struct Streamed {
    id: ChunkId,
    around: Surroundings,
    due: u64,
    /// Its new page, if a cell died.
    page: Option<Shelved>,
    /// Why the run that starts with this chunk failed.
    error: Option<Box<StoreError>>,
}

impl Streamed {
    pub(super) fn new(id: ChunkId, around: Surroundings) -> Self {
        Self { id, around, due: 0, page: None, error: None }
    }
}

/// What each thread works in: a page, its bytes, and those of a run's new pages.
struct Scratch<S: Schema> {
    content: Content<S>,
    bytes: Vec<u8>,
    written: Vec<u8>,
}

impl<R: Residency, S: Schema> HexWorld<R, S> {
    /// Steps chunks that are on disk, and adds their new pages to the batch.
    pub(super) fn stream_wave(
        &mut self,
        wave: &mut Vec<Streamed>,
        batch: &mut Option<Box<Batch<S>>>,
        limits: &Limits,
    ) -> Result<(), StoreError> {
        let batch = batch.get_or_insert_with(|| self.new_batch());
        batch.decay_steps = self.now() + 1;
        for_each_batch(wave, MIN_CHUNKS_PER_THREAD, |chunks| {
            let content = Content::unwritten(self.resident.blank.clone());
            let written = Vec::with_capacity(chunks.len().min(RUN) * S::PAGE_BYTE_SIZE);
            let mut scratch = Scratch { content, bytes: Vec::new(), written };
            for run in chunks.chunks_mut(RUN) {
                if let Err(error) = self.stream_run(run, limits, &mut scratch) {
                    run[0].error = Some(Box::new(error));
                    break;
                }
            }
        });
        self.stats.decay_visits += wave.len() as u64;
        for Streamed { id, due, page, error, .. } in wave.drain(..) {
            if let Some(error) = error {
                return Err(*error);
            }
            self.set_due(id, due);
            if let Some(page) = page {
                self.stats.page_writes += 1;
                batch.spilled.push(page.key, page.into_record());
            }
        }
        Ok(())
    }

    /// Reads and steps a run of chunks, and writes those in which a cell died to the spill file.
    fn stream_run(
        &self,
        run: &mut [Streamed],
        limits: &Limits,
        Scratch { content, bytes, written }: &mut Scratch<S>,
    ) -> Result<(), StoreError> {
        let mut changed = Vec::with_capacity(run.len());
        written.clear();
        for chunk in run {
            self.read_stored(chunk.id, content, bytes)?;
            if self.visit_stored(chunk, limits, content) {
                written.extend_from_slice(content.page.encode(bytes));
                changed.push((chunk, content.record(Place::NOWHERE)));
            }
        }
        let places = self.shelf().file().write_all(written, S::PAGE_BYTE_SIZE)?;
        for ((chunk, record), place) in changed.into_iter().zip(places) {
            let (shelf, key) = (self.shelf().clone(), self.directory.key(chunk.id));
            chunk.page = Some(Shelved { shelf, key, record: Record { place, ..record } });
        }
        Ok(())
    }

    /// Steps a page that has been read, and returns whether a cell died.
    fn visit_stored(
        &self,
        chunk: &mut Streamed,
        limits: &Limits,
        content: &mut Content<S>,
    ) -> bool {
        let (halo, across_seam) = std::mem::take(&mut chunk.around);
        let mut frame = Frame { across_seam, ..Frame::UNWRITTEN };
        frame.describe(&content.filled, content.count, content.settled_at);
        frame.set_halo(halo);
        let mut visit = [Visit::new(chunk.id, &mut content.page, &mut frame)];
        limits.visit(&mut visit, self.now() + 1, false);
        let [Visit { outcome, .. }] = visit;
        (content.filled, content.count, content.settled_at) =
            (frame.filled(), frame.count, frame.settled_at);
        chunk.due = outcome.due(self.now() + 1);
        outcome.deaths > 0
    }
}
