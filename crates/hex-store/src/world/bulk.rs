//! Reading and filling regions.

use hex_core::{
    Axial, Bitboard, CHUNK_SIDE, ChunkKey, FieldSet, Planes, Region, Schema, Shape, set_bits,
};

use crate::parallel::{for_each_batch, thread_count};
use crate::{Draft, Generator, HexWorld, Residency, StoreError};

/// The pages that each thread generates between two visits to the world.
pub(super) const BATCH_PAGES_PER_THREAD: usize = 64;

impl<R: Residency, S: Schema> HexWorld<R, S> {
    /// Copies a region into `cells`, in the order of [`Region::positions`]. Chunks not in memory
    /// are streamed as by [`read_chunk`](Self::read_chunk).
    ///
    /// A position past a seam shows the cell that it stands for. Each cell appears once, at its own
    /// position if the region has that; the other positions are empty.
    ///
    /// # Errors
    ///
    /// If the store or the generator fails.
    ///
    /// # Panics
    ///
    /// If the length of `cells` is not the region's [`cell_count`](Region::cell_count).
    ///
    /// # Examples
    ///
    /// ```
    /// # use {hex_core::*, hex_store::*};
    /// # let mut world = world_empty();
    /// world.set_cell((1, 0), Cell { color: 7, height: 0, age: 0 });
    /// let mut cells = [cell_empty(); 4];
    /// world.read_region(Region::new((0, 0), (1, 1)), &mut cells);
    /// assert_eq!(cells.map(|cell| cell.color), [0, 0, 7, 0]);
    /// ```
    pub fn read_region(&self, region: Region, cells: &mut [S]) -> Result<(), R::Error> {
        assert_eq!(cells.len() as u64, region.cell_count(), "the slice must fit the region");
        let stride = region.size().1 as usize;
        for key in region.chunk_keys() {
            let Some(part) = region.intersection(key.region()) else { continue };
            let (chunk, len) = (self.read_chunk(key)?, part.size().1 as usize);
            for q in part.min().q..=part.max().q {
                let first = Axial::new(q, part.min().r);
                let (row, column) = (q.abs_diff(region.min().q), first.r.abs_diff(region.min().r));
                let run = &mut cells[row as usize * stride + column as usize..][..len];
                match &chunk {
                    Some(chunk) => {
                        (first.slot()..).zip(run).for_each(|(slot, cell)| *cell = chunk.get(slot))
                    }
                    None => run.fill(S::EMPTY),
                }
            }
        }
        self.read_past_seam(region, cells)
    }

    /// Puts each cell that `region` reaches only past a seam at its first position there.
    fn read_past_seam(&self, region: Region, cells: &mut [S]) -> Result<(), R::Error> {
        let (shape, stride) = (*self.shape(), region.size().1 as usize);
        for (key, covered) in shape.period().into_iter().flat_map(|_| parts(region, shape)) {
            let past_seam = covered & !region.mask(key);
            let chunk = if past_seam.is_empty() { None } else { self.read_chunk(key)? };
            let Some(chunk) = chunk else { continue };
            for slot in past_seam.slots() {
                if let Some(at) = shape.images(key.position(slot), region).next() {
                    let (q, r) = (at.q.abs_diff(region.min().q), at.r.abs_diff(region.min().r));
                    cells[q as usize * stride + r as usize] = chunk.get(slot);
                }
            }
        }
        Ok(())
    }

    /// Writes `cell(position)` to each cell of a region that is inside the shape, in key order and
    /// then slot order. It follows a seam, and comes to each cell once, at its own position.
    ///
    /// # Errors
    ///
    /// If the store or the generator fails. The chunks before that one are filled.
    ///
    /// # Examples
    ///
    /// ```
    /// use hex_core::{Cell, Region};
    ///
    /// let mut world = hex_store::world_empty();
    /// world.fill_region(Region::new((0, 0), (99, 99)), |at| Cell {
    ///     color: u8::from(at.q == at.r),
    ///     ..Cell::default()
    /// });
    /// assert_eq!(world.cell_count(), 100);
    /// ```
    pub fn fill_region(
        &mut self,
        region: Region,
        mut cell: impl FnMut(Axial) -> S,
    ) -> Result<(), R::Error> {
        let mut draft = None;
        for (key, cells) in parts(region, *self.shape()) {
            if cells == Bitboard::FULL {
                let draft = draft.get_or_insert_with(Draft::new);
                fill_page(draft.page_mut(), &cells, |slot| cell(key.position(slot)));
                self.replace_chunk(key, draft)?;
            } else {
                fill_page(&mut *self.chunk_mut(key)?, &cells, |slot| cell(key.position(slot)));
            }
        }
        Ok(())
    }

    /// Writes what `generator` makes to each cell of a region that is inside the shape, using
    /// every core. The chunks come to exist.
    ///
    /// # Errors
    ///
    /// If the generator or the store fails. The chunks before that one are filled.
    ///
    /// # Examples
    ///
    /// ```
    /// # use {hex_core::*, hex_store::*};
    /// # struct Plains;
    /// # impl Generator<Cell> for Plains {
    /// #     fn generate(&self, _: ChunkKey, page: &mut Page<Cell>) -> Result<(), BoxError> {
    /// #         Ok(ColorField::span_mut(page).fill(5))
    /// #     }
    /// #     fn identity(&self) -> String { "plains 1".to_owned() }
    /// # }
    /// # let generator = Plains;
    /// let mut world = world_empty();
    /// world.fill_from(Region::new((0, 0), (39, 9)), &generator)?; // Such as `Terrain::new(7)`.
    /// assert_eq!((world.cell_count(), world.chunk_count()), (400, 2));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[doc(alias = "bake")]
    pub fn fill_from(
        &mut self,
        region: Region,
        generator: &(impl Generator<S> + ?Sized),
    ) -> Result<(), StoreError> {
        let shape = *self.shape();
        let mut parts = parts(region, shape).peekable();
        let mut spares = Vec::new();
        while parts.peek().is_some() {
            let mut batch: Vec<_> = (parts.by_ref().take(BATCH_PAGES_PER_THREAD * thread_count()))
                .map(|(key, cells)| {
                    (key, cells, spares.pop().unwrap_or_else(Draft::<S>::new), Ok(()))
                })
                .collect();
            for_each_batch(&mut batch, 2, |batch| {
                for (key, _, draft, outcome) in batch {
                    draft.page_mut().clear();
                    let generated = generator.generate(*key, draft.page_mut());
                    *outcome =
                        generated.map_err(|cause| StoreError::Generator { key: *key, cause });
                    draft.seal();
                }
            });
            for (key, cells, mut draft, outcome) in batch {
                outcome?;
                if cells == shape.mask(key) {
                    self.replace_with_draft(key, &mut draft)?;
                } else {
                    fill_page(&mut *self.open_view(key, FieldSet::ALL)?, &cells, |slot| {
                        draft.page().get(slot)
                    });
                }
                spares.push(draft);
            }
        }
        Ok(())
    }
}

/// The chunks that have cells in both the region and the shape, with those cells.
fn parts(region: Region, shape: impl Shape) -> impl Iterator<Item = (ChunkKey, Bitboard)> {
    shape
        .chunk_keys(region)
        .map(move |key| (key, shape.region_mask(region, key)))
        .filter(|(_, cells)| !cells.is_empty())
}

#[inline]
fn fill_page<S>(page: &mut impl Planes<S>, cells: &Bitboard, mut cell: impl FnMut(usize) -> S) {
    for (row, &columns) in cells.rows.iter().enumerate() {
        let mut put = |column| page.set(row * CHUNK_SIDE + column, cell(row * CHUNK_SIDE + column));
        if columns == u32::MAX {
            (0..CHUNK_SIDE).for_each(&mut put);
        } else {
            set_bits(columns).for_each(put);
        }
    }
}
