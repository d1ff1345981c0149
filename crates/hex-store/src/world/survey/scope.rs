//! Which cells a survey covers, and reading them chunk by chunk on every core.

use fearless_simd::dispatch;
use hex_core::{
    Bitboard, CHUNK_CELLS, CHUNK_SIDE, ChunkKey, Field, FieldType, Region, Shape, Span,
};

use super::Survey;
use crate::Residency;
use crate::parallel::{for_each_batch, thread_count};

/// What a question needs of the cells that it covers in chunks that do not exist.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Absent {
    /// Nothing.
    Skip,
    /// Only their number.
    Count,
    /// To be shown them, as empty cells.
    Read,
}

/// The surveyed cells of one chunk.
pub(super) struct Cells<'a, F: Field> {
    pub(super) key: ChunkKey,
    /// Which they are, unless they are all of it.
    pub(super) only: Option<&'a Bitboard>,
    span: &'a Span<F>,
}

impl<F: Field> Cells<'_, F> {
    #[inline(always)]
    pub(super) fn value(&self, slot: usize) -> F::Value {
        F::Value::read(self.span, slot)
    }

    /// Calls `visit` with the column and the value of each cell, in slot order.
    #[inline(always)]
    pub(super) fn for_each(&self, mut visit: impl FnMut(usize, F::Value)) {
        let Some(only) = self.only else {
            for row in 0..CHUNK_SIDE {
                for column in 0..CHUNK_SIDE {
                    visit(column, self.value(row * CHUNK_SIDE + column));
                }
            }
            return;
        };
        for (row, &cells) in only.rows.iter().enumerate() {
            for column in 0..CHUNK_SIDE {
                let value = self.value(row * CHUNK_SIDE + column);
                if cells & 1 << column != 0 {
                    visit(column, value);
                }
            }
        }
    }
}

/// The groups of chunks that each thread is given before their results are merged.
const GROUPS_PER_THREAD: usize = 16;

impl<R: Residency, F: Field> Survey<'_, R, F> {
    /// Shows `visit` each chunk, in groups of `group_chunks`. Each group has a result of its own
    /// from `start`, and `merge` gets those in key order. With [`Absent::Count`], returns the number
    /// of surveyed cells that were not shown.
    pub(super) fn read<T: Send>(
        self,
        absent: Absent,
        group_chunks: usize,
        start: impl Fn() -> T + Sync,
        visit: impl Fn(&mut T, &Cells<'_, F>) + Sync,
        mut merge: impl FnMut(T),
    ) -> Result<u64, R::Error> {
        let scope = Scope::of(self, absent);
        let (mut keys, mut shown) = (scope.keys(), 0);
        loop {
            let most = group_chunks * GROUPS_PER_THREAD * thread_count();
            let wave: Vec<_> = keys.by_ref().take(most).collect();
            if wave.is_empty() {
                return Ok(scope.cell_count().map_or(0, |all| all - shown));
            }
            let mut groups: Vec<_> = wave.chunks(group_chunks).map(|keys| (keys, None)).collect();
            for_each_batch(&mut groups, 4, |groups| {
                for (keys, outcome) in groups {
                    let mut result = start();
                    let shown = dispatch!(self.world.vector_level.level, _ => scope.read(keys, &mut result, &visit));
                    *outcome = Some(shown.map(|shown| (result, shown)));
                }
            });
            for outcome in groups.into_iter().filter_map(|(_, outcome)| outcome) {
                let (result, cells) = outcome?;
                merge(result);
                shown += cells;
            }
        }
    }
}

struct Scope<'w, R: Residency, F: Field> {
    survey: Survey<'w, R, F>,
    absent: Absent,
    /// The region whose every cell is covered, or `None` for the chunks that exist.
    region: Option<Region>,
    /// The parts of that region on each side of a seam, unless it covers the whole shape.
    pieces: Option<Vec<Region>>,
}

impl<'w, R: Residency, F: Field> Scope<'w, R, F> {
    fn of(survey: Survey<'w, R, F>, absent: Absent) -> Self {
        let shape = *survey.world.shape();
        let whole_map = shape.bounds().filter(|_| survey.world.generator().is_none());
        let covers_all = |region: Region| {
            shape.bounds().is_some_and(|all| region.intersection(all) == Some(all))
        };
        let pieces = survey.region.filter(|&region| !covers_all(region));
        let pieces = pieces.map(|region| shape.pieces(region).collect());
        Self { survey, absent, region: survey.region.or(whole_map), pieces }
    }

    /// Chunks in key order, among which are all that have to be read.
    fn keys(&self) -> Box<dyn Iterator<Item = ChunkKey> + '_> {
        let world = self.survey.world;
        let needs_absent = world.generator().is_some() || self.absent == Absent::Read;
        let is_small = |region: Region| {
            let (along_q, along_r) = region.size();
            let chunks = |cells: u64| cells.div_ceil(CHUNK_SIDE as u64);
            self.pieces.is_some() && chunks(along_q) * chunks(along_r) < world.chunk_count() as u64
        };
        match self.region.filter(|&region| needs_absent || is_small(region)) {
            Some(region) => Box::new(world.shape().chunk_keys(region)),
            None => Box::new(world.chunk_keys().into_iter()),
        }
    }

    /// The cells of a chunk that are covered, whether or not they are filled.
    #[inline(always)]
    fn mask(&self, key: ChunkKey) -> Bitboard {
        let inside = self.survey.world.shape().mask(key);
        let Some(pieces) = &self.pieces else { return inside };
        inside & pieces.iter().fold(Bitboard::EMPTY, |all, piece| all | piece.mask(key))
    }

    /// The number of covered cells, if some may be absent and the question counts those.
    fn cell_count(&self) -> Option<u64> {
        let (world, shape) = (self.survey.world, *self.survey.world.shape());
        let counts_absent = self.absent == Absent::Count && !self.survey.only_filled;
        let region = self.region.filter(|_| counts_absent && world.generator().is_none())?;
        match self.pieces.as_deref() {
            None => shape.cell_count(),
            // Columns and rows grow with `q` and `r`, so two corners tell that all of it is inside.
            Some(&[piece]) if shape.contains(piece.min()) && shape.contains(piece.max()) => {
                Some(piece.cell_count())
            }
            _ => Some(shape.chunk_keys(region).map(|key| u64::from(self.mask(key).count())).sum()),
        }
    }

    /// Shows `visit` the covered cells of some chunks, and returns how many those were.
    #[inline(always)]
    fn read<T>(
        &self,
        keys: &[ChunkKey],
        result: &mut T,
        visit: &impl Fn(&mut T, &Cells<'_, F>),
    ) -> Result<u64, R::Error> {
        let (world, mut shown) = (self.survey.world, 0);
        for &key in keys {
            let mut mask = self.mask(key);
            if mask.is_empty() {
                continue;
            }
            // Whether an absent chunk has a page in memory depends on the residency.
            let chunk =
                world.read_chunk(key)?.filter(|it| it.exists() || world.generator().is_some());
            let settled;
            let page = match &chunk {
                Some(chunk) if F::IS_AGE => {
                    settled = chunk.clone().into_settled_page();
                    &settled
                }
                Some(chunk) => chunk.stored_page(),
                None if self.absent == Absent::Read => &world.resident.blank,
                None => continue,
            };
            if let Some(chunk) = chunk.as_ref().filter(|_| self.survey.only_filled) {
                mask = mask & chunk.filled();
            }
            let only = (!(!mask).is_empty()).then_some(&mask);
            shown += only.map_or(CHUNK_CELLS as u64, |only| only.count().into());
            visit(result, &Cells { key, only, span: page.span::<F>() });
        }
        Ok(shown)
    }
}
