//! Which cells a survey covers, and reading them chunk by chunk on every core.

use fearless_simd::dispatch;
use hex_core::__private::Aligned;
use hex_core::{
    Bitboard, CHUNK_CELLS, CHUNK_SIDE, ChunkKey, Field, FieldSet, FieldType, FieldValue, Region,
    Shape, Span,
};

use super::Survey;
use crate::Residency;
use crate::page::SharedPage;
use crate::parallel::{for_each_batch, thread_count};
use crate::vector::outgrows_cache;

/// What a question needs of the cells that it covers in chunks that do not exist.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Absent {
    /// It needs nothing of them.
    Skip,
    /// It needs only their number.
    Count,
    /// It needs to be shown them, as empty cells.
    Read,
}

/// The surveyed cells of one chunk.
pub(super) struct Cells<'a, F: Field> {
    pub(super) key: ChunkKey,
    /// The surveyed cells, or `None` if that is the whole chunk.
    only: Option<&'a Bitboard>,
    span: &'a Span<F>,
}

impl<F: Field> Cells<'_, F> {
    /// The values, if the whole chunk is surveyed.
    #[inline(always)]
    pub(super) fn whole(&self) -> Option<&Span<F>> {
        self.only.is_none().then_some(self.span)
    }

    /// Fills `room` with what `convert` makes of each surveyed cell, and `other` in every other slot.
    #[inline(always)]
    pub(super) fn map<'r, T: Copy>(
        &self,
        room: &'r mut Room<T>,
        other: T,
        convert: impl Fn(F::Value) -> T,
    ) -> &'r [T; CHUNK_CELLS] {
        let Some(only) = self.only else {
            for (slot, place) in room.0.iter_mut().enumerate() {
                *place = convert(F::Value::read(self.span, slot));
            }
            return &room.0;
        };
        for (row, &cells) in only.rows.iter().enumerate() {
            for column in 0..CHUNK_SIDE {
                let slot = row * CHUNK_SIDE + column;
                let value = F::Value::read(self.span, slot);
                room.0[slot] = if cells & 1 << column != 0 { convert(value) } else { other };
            }
        }
        &room.0
    }
}

/// A scratch array with a value for each cell of a chunk.
pub(super) type Room<T> = Aligned<[T; CHUNK_CELLS]>;

/// The groups of chunks that each thread is given before their results are merged.
const GROUPS_PER_THREAD: usize = 16;

impl<R: Residency, F: Field> Survey<'_, R, F> {
    /// Shows `visit` each chunk, in groups of `group_chunks`. Each group has a result of its own
    /// from `start`, and `merge` gets those in key order. With [`Absent::Count`], returns the number
    /// of surveyed cells that were not shown.
    pub(super) fn read<T: Send, V: FieldValue>(
        self,
        absent: Absent,
        group_chunks: usize,
        start: impl Fn() -> T + Sync,
        visit: impl Fn(&mut T, &Cells<'_, F>, &mut Room<V>) + Sync,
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
    /// Whether to go through the chunks of the region, and not through those that exist.
    lists_region: bool,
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
        let needs_absent = survey.world.generator().is_some() || absent == Absent::Read;
        let is_small = |region: Region| {
            let [along_q, along_r] =
                <[_; 2]>::from(region.size()).map(|it| it.div_ceil(CHUNK_SIDE as u64));
            along_q * along_r < survey.world.chunk_count() as u64
        };
        let region = survey.region.or(whole_map);
        let lists_region = region.is_some() && needs_absent || survey.region.is_some_and(is_small);
        Self { survey, absent, region, pieces, lists_region }
    }

    /// Chunks in key order, among which are all that have to be read.
    fn keys(&self) -> Box<dyn Iterator<Item = ChunkKey> + '_> {
        match self.region.filter(|_| self.lists_region) {
            Some(region) => Box::new(self.survey.world.shape().chunk_keys(region)),
            None => Box::new(self.survey.world.chunk_keys().into_iter()),
        }
    }

    /// Whether every cell of a chunk is sure to be covered. Its first and last slots have the
    /// lowest and highest `q`, `r`, column and row. So if both are on the map and in one piece of
    /// the region, all the others are too.
    #[inline(always)]
    fn covers_all_of(&self, key: ChunkKey) -> bool {
        let (shape, corners) =
            (self.survey.world.shape(), [0, CHUNK_CELLS - 1].map(|it| key.position(it)));
        let holds = |piece: &Region| piece.contains(corners[0]) && piece.contains(corners[1]);
        shape.contains(corners[0])
            && shape.contains(corners[1])
            && self.pieces.as_ref().is_none_or(|pieces| pieces.iter().any(holds))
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
            // A piece's two corners have its lowest and highest column and row. If both are on the
            // map, so is the whole piece.
            Some(&[piece]) if shape.contains(piece.min()) && shape.contains(piece.max()) => {
                Some(piece.cell_count())
            }
            _ => Some(shape.chunk_keys(region).map(|key| u64::from(self.mask(key).count())).sum()),
        }
    }

    /// Shows `visit` the covered cells of some chunks, and returns how many those were.
    #[inline(always)]
    fn read<T, V: FieldValue>(
        &self,
        keys: &[ChunkKey],
        result: &mut T,
        visit: &impl Fn(&mut T, &Cells<'_, F>, &mut Room<V>),
    ) -> Result<u64, R::Error> {
        let (mut room, mut shown) = (Aligned([V::ZERO; CHUNK_CELLS]), 0);
        // Finding the pages first lets each be fetched while an earlier one is read.
        let pages: Vec<_> = keys.iter().map(|&key| self.ready_page(key)).collect();
        let is_large = outgrows_cache(self.survey.world.chunk_count() * size_of::<Span<F>>());
        for (index, &key) in keys.iter().enumerate() {
            // An array field is not prefetched, as a question often reads only one of its elements.
            if let Some(Some(ahead)) =
                pages.get(index + 2).filter(|_| is_large && F::Value::LENGTH == 1)
            {
                ahead.prefetch_slots::<CHUNK_CELLS>(FieldSet::of::<F>(), 0);
            }
            let prepared;
            let (page, only) = match pages[index] {
                Some(page) => (page, None),
                None => {
                    prepared = self.prepare(key)?;
                    let Some((page, mask)) = &prepared else { continue };
                    (page, (*mask != Bitboard::FULL).then_some(mask))
                }
            };
            shown += only.map_or(CHUNK_CELLS as u64, |only| only.count().into());
            visit(result, &Cells { key, only, span: page.span::<F>() }, &mut room);
        }
        Ok(shown)
    }

    /// The page of a chunk that is wholly surveyed, if it can be read as it lies in memory.
    #[inline(always)]
    fn ready_page(&self, key: ChunkKey) -> Option<&'w SharedPage<F::Schema>> {
        let world = self.survey.world;
        if F::IS_AGE || self.survey.only_filled || !self.covers_all_of(key) {
            return None;
        }
        let (id, slot) = world.find(key)?;
        (!self.lists_region || world.resident.frame(id).exists()).then_some(&slot.page)
    }

    /// Any chunk's page, with true ages if those are asked about, and its surveyed cells.
    #[inline(never)]
    fn prepare(&self, key: ChunkKey) -> Result<Option<Part<F::Schema>>, R::Error> {
        let (world, mask) = (self.survey.world, self.mask(key));
        if mask.is_empty() {
            return Ok(None);
        }
        // Whether an absent chunk has a page in memory depends on the residency.
        let Some(chunk) =
            world.read_chunk(key)?.filter(|it| world.generator().is_some() || it.exists())
        else {
            return Ok((self.absent == Absent::Read).then(|| (world.resident.blank.clone(), mask)));
        };
        let mask = if self.survey.only_filled { mask & chunk.filled() } else { mask };
        Ok(Some((
            if F::IS_AGE { chunk.into_settled_page() } else { chunk.stored_page().clone() },
            mask,
        )))
    }
}

/// A page, and some of its cells.
type Part<S> = (SharedPage<S>, Bitboard);
