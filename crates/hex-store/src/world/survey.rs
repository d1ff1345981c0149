//! Questions about one field of many cells: sums, counts, histograms and outlines.

mod scope;
mod summand;

use std::fmt;

use fearless_simd::dispatch;
use hex_core::__private::{Blank, Tile, trace};
use hex_core::{CHUNK_CELLS, Column, Field, FieldValue, Outline, Region, Schema};
use scope::{Absent, Cells, Room};
pub use summand::Summand;

use crate::{HexWorld, Residency, VectorLevel};

impl<R: Residency, S: Schema> HexWorld<R, S> {
    /// Starts a question about the field `F` of many cells: its sum, a count, a histogram, or the
    /// outlines of its territories.
    ///
    /// # Examples
    ///
    /// ```
    /// use hex_core::{Cell, HeightField, Region};
    ///
    /// let mut world = hex_store::world_empty();
    /// world.fill_region(Region::new((0, 0), (9, 9)), |at| Cell { color: 1, height: at.q as u8, age: 0 });
    ///
    /// let heights = world.survey::<HeightField>().filled();
    /// assert_eq!((heights.sum()?, heights.count(|height| height > 6)?), (450, 30));
    /// assert_eq!(heights.histogram(2, |height| usize::from(height / 5))?, [50, 50]);
    /// assert_eq!(heights.within(Region::new((9, 0), (99, 0))).sum()?, 9);
    /// # Ok::<(), hex_core::Never>(())
    /// ```
    #[doc(alias("sum", "count", "histogram", "statistics", "outlines", "territories"))]
    pub fn survey<F: Field<Schema = S>>(&self) -> Survey<'_, R, F> {
        Survey { world: self, region: None, only_filled: false }
    }
}

/// One field of many cells, to be summed, counted or outlined. [`HexWorld::survey`] makes one.
///
/// It covers the whole map. Where a world has no edge, or has scenery, it covers the chunks that
/// exist. [`within`](Self::within) and [`filled`](Self::filled) choose other cells.
///
/// Every answer is the same under any residency, thread count and vector level, to the last bit of
/// a float. Chunks that are not in memory are streamed, and what is resident does not change. A
/// function that you pass may run on any thread, and once for many equal values.
///
/// # Errors
///
/// Each question fails if the store or the generator does.
#[must_use = "a survey reads nothing until it is asked a question"]
pub struct Survey<'w, R: Residency, F: Field> {
    world: &'w HexWorld<R, F::Schema>,
    region: Option<Region>,
    only_filled: bool,
}

/// The chunks that one thread takes at a time.
const GROUP_CHUNKS: usize = 64;

impl<R: Residency, F: Field> Survey<'_, R, F> {
    /// Covers each cell of a region that is inside the shape, once, following a seam. A cell that
    /// was never written counts as empty, or as its scenery.
    ///
    /// # Examples
    ///
    /// ```
    /// # use {hex_core::*, hex_store::*};
    /// # let mut world = world_empty();
    /// world.set_cell((0, 0), Cell { color: 1, height: 9, age: 0 });
    /// let near = world.survey::<HeightField>().within(Region::around((0, 0), 1));
    /// assert_eq!(near.count(|height| height == 0)?, 8); // Most are in chunks that do not exist.
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn within(self, region: Region) -> Self {
        Self { region: Some(region), ..self }
    }

    /// Leaves out the cells that are not filled.
    ///
    /// # Examples
    ///
    /// ```
    /// # use {hex_core::*, hex_store::*};
    /// # let mut world = world_empty();
    /// world.set_cell((0, 0), Cell { color: 1, height: 0, age: 0 });
    /// let heights = world.survey::<HeightField>();
    /// assert_eq!(heights.count(|height| height == 0)?, 1024); // The whole chunk.
    /// assert_eq!(heights.filled().count(|height| height == 0)?, 1);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn filled(self) -> Self {
        Self { only_filled: true, ..self }
    }

    /// The sum of the values, in a wider type: see [`Summand`].
    ///
    /// # Errors
    ///
    /// If the store or the generator fails.
    ///
    /// # Examples
    ///
    /// ```
    /// # use {hex_core::*, hex_store::*};
    /// # let mut world = world_empty();
    /// world.field_span_mut::<HeightField>((0, 0))?.fill(255);
    /// assert_eq!(world.survey::<HeightField>().sum()?, 255 * 1024_u64);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn sum(self) -> Result<<F::Value as Summand>::Total, R::Error>
    where
        F::Value: Summand,
    {
        self.add_up(
            |value| value,
            #[inline(always)]
            |cells, room, level| Summand::sum_of(values_of(cells, room), level),
        )
    }

    /// The sum of what `term` makes of each value, such as its square or one element of an array.
    ///
    /// # Errors
    ///
    /// If the store or the generator fails.
    ///
    /// # Examples
    ///
    /// ```
    /// # use {hex_core::*, hex_store::*};
    /// # let mut world = world_empty();
    /// world.fill_region(Region::new((0, 0), (9, 9)), |at| Cell { color: 1, height: at.q as u8, age: 0 });
    /// let water = world.survey::<HeightField>().filled().sum_by(|ground| 3_u8.saturating_sub(ground))?;
    /// assert_eq!(water, 10 * (3 + 2 + 1)); // What it takes to flood the land to a height of 3.
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn sum_by<N: Summand>(
        self,
        term: impl Fn(F::Value) -> N + Sync,
    ) -> Result<N::Total, R::Error> {
        self.add_up(
            &term,
            #[inline(always)]
            |cells, room, level| N::sum_of(cells.map(room, N::ZERO, &term), level),
        )
    }

    fn add_up<N: Summand>(
        self,
        term: impl Fn(F::Value) -> N,
        sum_of_chunk: impl Fn(&Cells<'_, F>, &mut Room<N>, VectorLevel) -> N::Total + Sync,
    ) -> Result<N::Total, R::Error> {
        let mut total = N::Total::default();
        let absent = self.read(
            Absent::Count,
            GROUP_CHUNKS,
            || Vec::with_capacity(GROUP_CHUNKS),
            #[inline(always)]
            |sums, cells, room| sums.push(sum_of_chunk(cells, room, self.world.vector_level)),
            |sums| total = sums.into_iter().fold(total, N::add_totals),
        )?;
        if absent > 0 {
            total = N::add_totals(total, term(F::Value::BLANK).times(absent));
        }
        Ok(total)
    }

    /// The number of values that pass `test`.
    ///
    /// # Errors
    ///
    /// If the store or the generator fails.
    ///
    /// # Examples
    ///
    /// ```
    /// # use {hex_core::*, hex_store::*};
    /// # let mut world = world_empty();
    /// for (position, color) in [((0, 0), 2), ((1, 0), 2), ((2, 0), 5)] {
    ///     world.set_cell(position, Cell { color, height: 0, age: 0 });
    /// }
    /// assert_eq!(world.survey::<ColorField>().count(|color| color == 2)?, 2);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn count(self, test: impl Fn(F::Value) -> bool + Sync) -> Result<u64, R::Error> {
        self.sum_by(test)
    }

    /// How many values `bin_of` puts in each of the bins `0..bins`. A value that it puts past the
    /// last is not counted.
    ///
    /// # Errors
    ///
    /// If the store or the generator fails.
    ///
    /// # Panics
    ///
    /// If there are 2³² bins or more.
    ///
    /// # Examples
    ///
    /// ```
    /// # use {hex_core::*, hex_store::*};
    /// # let mut world = world_empty();
    /// world.fill_region(Region::new((0, 0), (9, 9)), |at| Cell { color: 1, height: at.q as u8, age: 0 });
    /// let bands = world.survey::<HeightField>().filled().histogram(2, |height| usize::from(height / 4))?;
    /// assert_eq!(bands, [40, 40]); // Heights 8 and 9 are past the last bin.
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn histogram(
        self,
        bins: usize,
        bin_of: impl Fn(F::Value) -> usize + Sync,
    ) -> Result<Vec<u64>, R::Error> {
        // One more bin takes the cells that are not counted.
        let spare = u32::try_from(bins).expect("a histogram has fewer than 2³² bins");
        let mut counts = vec![0; bins];
        let absent = self.read(
            Absent::Count,
            (bins / 16).clamp(GROUP_CHUNKS, 1 << 20),
            || vec![0; TALLIES * (bins + 1)],
            #[inline(always)]
            |tallies, cells, room| {
                let bin_or_spare = |value| u32::try_from(bin_of(value)).unwrap_or(spare).min(spare);
                tally(tallies, cells.map(room, spare, bin_or_spare));
            },
            |tallies| {
                for part in tallies.chunks_exact(bins + 1) {
                    counts
                        .iter_mut()
                        .zip(part)
                        .for_each(|(count, &more)| *count += u64::from(more));
                }
            },
        )?;
        if absent > 0
            && let Some(count) = counts.get_mut(bin_of(F::Value::BLANK))
        {
            *count = count.saturating_add(absent);
        }
        Ok(counts)
    }

    /// The loops around every territory, each with its owner. A territory is a run of touching
    /// cells that have the same value. Zero is nobody's, as is every cell that is not surveyed.
    ///
    /// # Errors
    ///
    /// If the store or the generator fails.
    ///
    /// # Examples
    ///
    /// ```
    /// use hex_core::{Cell, ColorField};
    ///
    /// let mut world = hex_store::world_empty();
    /// for (position, color) in [((0, 0), 3), ((1, 0), 3), ((2, 0), 5)] {
    ///     world.set_cell(position, Cell { color, height: 0, age: 0 });
    /// }
    /// let borders = world.survey::<ColorField>().outlines()?;
    /// let lengths: Vec<_> = borders.iter().map(|(owner, it)| (*owner, it.sides().len())).collect();
    /// assert_eq!(lengths, [(3, 10), (5, 6)]);
    /// # Ok::<(), hex_core::Never>(())
    /// ```
    pub fn outlines(self) -> Result<Vec<(F::Value, Outline)>, R::Error>
    where
        F::Value: FieldValue,
    {
        self.trace(
            Absent::Skip,
            #[inline(always)]
            |cells, room| Tile::new(cells.key, values_of(cells, room)),
        )
    }

    /// As [`outlines`](Self::outlines), for the owner that `owner_of` gives each value. With
    /// `|height| height > 90` those are the coasts.
    ///
    /// # Errors
    ///
    /// If the store or the generator fails.
    ///
    /// # Examples
    ///
    /// ```
    /// # use {hex_core::*, hex_store::*};
    /// # let mut world = world_empty();
    /// world.fill_region(Region::new((0, 0), (9, 9)), |at| Cell { color: 1, height: at.q as u8, age: 0 });
    /// let coasts = world.survey::<HeightField>().outlines_by(|height| height > 4)?;
    /// assert_eq!(coasts.len(), 1); // One island, though it has five heights.
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn outlines_by<V: FieldValue>(
        self,
        owner_of: impl Fn(F::Value) -> V + Sync,
    ) -> Result<Vec<(V, Outline)>, R::Error> {
        let is_absent_owned = !self.only_filled && owner_of(F::Value::BLANK).to_bits() != 0;
        self.trace(
            if is_absent_owned { Absent::Read } else { Absent::Skip },
            #[inline(always)]
            |cells, room| Tile::new(cells.key, cells.map(room, V::ZERO, &owner_of)),
        )
    }

    fn trace<V: FieldValue>(
        self,
        absent: Absent,
        tile_of: impl Fn(&Cells<'_, F>, &mut Room<V>) -> Option<Tile<V>> + Sync,
    ) -> Result<Vec<(V, Outline)>, R::Error> {
        let mut tiles = Vec::new();
        self.read(
            absent,
            GROUP_CHUNKS,
            Vec::new,
            #[inline(always)]
            |found, cells, room| found.extend(tile_of(cells, room)),
            |found| tiles.extend(found),
        )?;
        Ok(dispatch!(self.world.vector_level.level, _ => trace(*self.world.shape(), &tiles)))
    }
}

/// The values of the surveyed cells, and zero in every other slot. A whole chunk is not copied.
#[inline(always)]
fn values_of<'a, F: Field<Value: FieldValue>>(
    cells: &'a Cells<'_, F>,
    room: &'a mut Room<F::Value>,
) -> &'a [F::Value; CHUNK_CELLS] {
    // A column of single values is a plain array, but the compiler sees that only for a type
    // parameter.
    fn plain<V: FieldValue>(column: &Column<V, CHUNK_CELLS>) -> &[V; CHUNK_CELLS] {
        column
    }
    match cells.whole() {
        Some(span) => plain::<F::Value>(span),
        None => cells.map(room, F::Value::ZERO, |value| value),
    }
}

/// Adjacent cells often fall in one bin, and each increment of a counter has to wait for the one
/// before. So cells take turns among this many sets of counters, which are added up at the end.
const TALLIES: usize = 4;

/// Counts each of `indices` in one of the equal parts of `tallies`.
fn tally(tallies: &mut [u32], indices: &[u32; CHUNK_CELLS]) {
    let len = tallies.len() / TALLIES;
    let mut parts = tallies.chunks_exact_mut(len);
    let mut parts: [_; TALLIES] =
        std::array::from_fn(|_| &mut parts.next().unwrap_or_default()[..len]);
    for run in indices.as_chunks::<TALLIES>().0 {
        for (part, &index) in parts.iter_mut().zip(run) {
            part[index as usize] += 1;
        }
    }
}

impl<R: Residency, F: Field> Clone for Survey<'_, R, F> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<R: Residency, F: Field> Copy for Survey<'_, R, F> {}

impl<R: Residency, F: Field> fmt::Debug for Survey<'_, R, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Survey")
            .field("field", &F::Schema::FIELDS[F::INDEX].name)
            .field("region", &self.region)
            .field("only_filled", &self.only_filled)
            .finish()
    }
}
