//! The copies of pages that a step reads from disk, and the order of chunks that keeps them few.
//!
//! A chunk needs the pages of the columns of chunks on either side of its own. In key order a column
//! is as long as the world, so a page would be dropped, and read again, for each of the three columns
//! that need it. A step therefore goes through the world in *bands*, in which columns are short
//! enough for three to be held:
//!
//! ```text
//!      q ->
//!   r  . o o o .     # the chunks of one column of a band, stepped from the top
//!   |  . o # o .     o the other pages that are held meanwhile
//!   v  . o # o .
//!      . o o o .
//! ```

use hex_core::{ChunkKey, Schema};
use hex_store::StoreError;
use hex_store::engine::SharedPage;

use super::awake::Awake;

/// The columns of pages that are held, and the pages of each.
const COLUMNS: i32 = 3;
const COLUMN_LEN: i32 = 16;

/// The chunks in each column of a band. The first and last page of a held column lie outside it.
const BAND_LEN: i32 = COLUMN_LEN - 2;

/// Puts chunks in order of their band, and by key within each.
pub(super) fn sort_into_bands(awake: &mut [Awake]) {
    awake.sort_unstable_by_key(|&(key, _)| (key.r().div_euclid(BAND_LEN), key));
}

/// The pages that were last copied. It takes no memory until the first.
pub(super) struct Copies<S: Schema>(Vec<Option<(ChunkKey, SharedPage<S>)>>);

impl<S: Schema> Copies<S> {
    pub(super) fn new() -> Self {
        Self(Vec::new())
    }

    /// The place of a chunk's page, which is `read` unless it is held. A chunk and its six neighbours
    /// all have different places.
    #[inline(never)]
    pub(super) fn hold(
        &mut self,
        key: ChunkKey,
        read: impl FnOnce() -> Result<SharedPage<S>, StoreError>,
    ) -> Result<usize, StoreError> {
        let place = key.q().rem_euclid(COLUMNS) * COLUMN_LEN + key.r().rem_euclid(COLUMN_LEN);
        self.0.resize_with((COLUMNS * COLUMN_LEN) as usize, || None);
        let copy = &mut self.0[place as usize];
        if copy.as_ref().is_none_or(|(held, _)| *held != key) {
            *copy = Some((key, read()?));
        }
        Ok(place as usize)
    }

    /// The page at a place that [`hold`](Self::hold) gave.
    #[inline(always)]
    pub(super) fn get(&self, place: usize) -> &SharedPage<S> {
        &self.0[place].as_ref().expect("the place holds a page").1
    }
}
