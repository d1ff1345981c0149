//! Loading a chunk on another thread.

use std::fmt;
use std::sync::Arc;

use hex_core::{ChunkKey, Schema, Shape};

use crate::content::{Buffers, Content};
use crate::page::SharedPage;
use crate::shelf::Shelved;
use crate::{Generator, StoreError};

/// The loading of one chunk, which any thread can [`run`](Self::run).
///
/// A job that is dropped is planned again.
pub struct LoadJob<H, S: Schema> {
    pub(super) key: ChunkKey,
    pub(super) shape: H,
    pub(super) source: Source<S>,
    pub(super) ticket: Arc<()>,
}

/// Where the cells of a chunk that is not in memory come from.
pub(super) enum Source<S: Schema> {
    Stored(Shelved),
    /// The generator, and the world's page of empty cells, which fields that stay zero will share.
    Scenery(Arc<dyn Generator<S>>, SharedPage<S>),
}

/// The outcome of a [`LoadJob`], for [`finish_load`](crate::HexWorld::finish_load).
pub struct LoadedChunk<S: Schema> {
    pub(super) key: ChunkKey,
    pub(super) content: Result<Content<S>, StoreError>,
    pub(super) ticket: Arc<()>,
}

impl<H: Shape, S: Schema> LoadJob<H, S> {
    /// The chunk to load.
    pub fn key(&self) -> ChunkKey {
        self.key
    }

    /// Reads or generates the chunk.
    ///
    /// # Examples
    ///
    /// ```
    /// # use {hex_core::*, hex_store::*};
    /// # let config = ResidencyConfig::with_budget(1 << 14);
    /// # let mut world: SparseResidentWorld = SparseResidentWorld::new(config)?;
    /// # world.set_cells((0..5).map(|i| ((100 * i, 0), Cell { color: 3, height: 0, age: 0 })))?;
    /// // In this sparse world, the chunk of (0, 0) has been evicted.
    /// world.set_foci([Focus::new((0, 0), 10)]);
    /// let job = world.plan_loads(1).remove(0);
    /// let worker = std::thread::spawn(|| job.run());
    /// assert!(world.finish_load(worker.join().unwrap())?);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn run(self) -> LoadedChunk<S> {
        let Self { key, shape, source, ticket } = self;
        let content = match source {
            Source::Stored(page) => page.read(&shape, &mut Vec::new()),
            Source::Scenery(generator, blank) => {
                let (mut content, mut buffers) =
                    (Content::unwritten(blank.clone()), Buffers::default());
                content.generate(key, &generator, (&shape, &blank), &mut buffers).map(|()| content)
            }
        };
        LoadedChunk { key, content, ticket }
    }
}

impl<H, S: Schema> fmt::Debug for LoadJob<H, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("LoadJob").field(&self.key).finish()
    }
}

impl<S: Schema> fmt::Debug for LoadedChunk<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("LoadedChunk").field(&self.key).finish()
    }
}
