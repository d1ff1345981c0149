//! Reading and writing one cell.

use hex_core::__private::Blank;
use hex_core::{Axial, ChunkKey, Field, InChunk, Schema, Shape};

use crate::page::SharedPage;
use crate::{FieldMut, HexWorld, NotResident, PageId, Residency, StoreError};

impl<R: Residency, S: Schema> HexWorld<R, S> {
    /// The cell at `position`, without I/O or allocation. Outside the shape it is empty.
    ///
    /// A sparse world answers `Result<S, NotResident>`, never a made-up empty cell.
    ///
    /// # Examples
    ///
    /// ```
    /// # use {hex_core::*, hex_store::*};
    /// let mut world = world_empty();
    /// world.set_cell((3, 4), Cell { color: 7, height: 0, age: 0 });
    /// assert_eq!(world.get_cell((3, 4)).color, 7);
    /// assert_eq!(world.get_cell((900, 900)), cell_empty()); // Never written.
    /// ```
    #[doc(alias = "get")]
    #[inline(always)]
    pub fn get_cell(&self, position: impl Into<Axial>) -> R::Answer<S> {
        R::answer(self.try_get_cell(position))
    }

    /// [`get_cell`](Self::get_cell) for code that serves every residency.
    ///
    /// # Errors
    ///
    /// If the cell's chunk is not in memory.
    ///
    /// # Examples
    ///
    /// ```
    /// # use {hex_core::*, hex_store::*};
    /// fn is_wall<R: Residency>(world: &HexWorld<R>, at: Axial) -> Result<bool, NotResident> {
    ///     Ok(world.try_get_cell(at)?.color == 9)
    /// }
    /// assert_eq!(is_wall(&world_empty(), Axial::ORIGIN), Ok(false));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline(always)]
    pub fn try_get_cell(&self, position: impl Into<Axial>) -> Result<S, NotResident> {
        let position = position.into();
        Ok(self.page_at(position)?.map_or(S::EMPTY, |page| self.cell_in(page, position)))
    }

    /// One field of the cell at `position`. It touches less memory than
    /// [`get_cell`](Self::get_cell), and answers as that does.
    ///
    /// # Examples
    ///
    /// ```
    /// use hex_core::HeightField;
    ///
    /// let mut world = hex_store::world_empty();
    /// *world.field_mut::<HeightField>((3, 4))? += 9;
    /// assert_eq!(world.field::<HeightField>((3, 4)), 9);
    /// # Ok::<(), hex_core::Never>(())
    /// ```
    #[inline(always)]
    pub fn field<F: Field<Schema = S>>(&self, position: impl Into<Axial>) -> R::Answer<F::Value> {
        let position = position.into();
        R::answer(self.page_at(position).map(|page| match page {
            Some(page) if F::IS_AGE => *F::of(&mut self.cell_in(page, position)),
            Some((_, page)) => page.value::<F>(position.slot()),
            None => F::Value::BLANK,
        }))
    }

    /// The cell at `position`, loading or generating its chunk if need be.
    ///
    /// # Errors
    ///
    /// If the store or the generator fails.
    ///
    /// # Examples
    ///
    /// ```
    /// # use {hex_core::*, hex_store::*};
    /// # let config = ResidencyConfig::with_budget(1 << 14);
    /// # let mut world: SparseResidentWorld = SparseResidentWorld::new(config)?;
    /// # world.set_cells((0..5).map(|i| ((100 * i, 0), Cell { color: 3, height: 0, age: 0 })))?;
    /// // In this sparse world, the chunk of (0, 0) has been evicted.
    /// assert!(world.get_cell((0, 0)).is_err());
    /// assert_eq!(world.fetch_cell((0, 0))?.color, 3);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline]
    pub fn fetch_cell(&mut self, position: impl Into<Axial>) -> Result<S, R::Error> {
        let position = position.into();
        if !self.shape().contains(position) {
            return Ok(S::EMPTY);
        }
        let id = self.page_in(position.chunk_key()).map_err(R::error)?;
        Ok(id.map_or(S::EMPTY, |id| self.cell_in((id, self.resident.get(id).0), position)))
    }

    /// Writes the cell at `position`, which makes its chunk exist.
    ///
    /// # Errors
    ///
    /// If the position is outside the shape, or the store or the generator fails.
    ///
    /// # Examples
    ///
    /// ```
    /// # use {hex_core::*, hex_store::*};
    /// let mut world = world_empty();
    /// world.set_cell((3, 4), Cell { color: 7, height: 0, age: 0 }); // On this world it cannot fail.
    /// assert_eq!(world.cell_count(), 1);
    /// world.set_cell((3, 4), cell_empty());
    /// assert_eq!(world.cell_count(), 0);
    /// ```
    #[doc(alias("set", "insert"))]
    #[inline(always)]
    pub fn set_cell(&mut self, position: impl Into<Axial>, cell: S) -> Result<(), R::Error> {
        let position = position.into();
        let id = self.open_cell(position).map_err(R::error)?;
        self.put(id, position.slot(), cell);
        Ok(())
    }

    /// Writes cells in the order given, as [`set_cell`](Self::set_cell) does. It is quicker where
    /// they come chunk by chunk, as it then finds each chunk once.
    ///
    /// # Errors
    ///
    /// As [`set_cell`](Self::set_cell). The cells before that one are written.
    ///
    /// # Examples
    ///
    /// ```
    /// use hex_core::{Axial, Cell, InChunk};
    ///
    /// let mut world = hex_store::world_empty();
    /// let mut seeds = [Axial::new(1, 2), Axial::new(90, 0), Axial::new(3, 4)];
    /// seeds.sort_by_key(|seed| seed.chunk_key());
    /// world.set_cells(seeds.map(|seed| (seed, Cell { color: 1, height: 0, age: 0 })));
    /// assert_eq!(world.cell_count(), 3);
    /// ```
    #[doc(alias = "extend")]
    #[inline]
    pub fn set_cells<P: Into<Axial>>(
        &mut self,
        cells: impl IntoIterator<Item = (P, S)>,
    ) -> Result<(), R::Error> {
        let mut cells = cells.into_iter().map(|(position, cell)| (position.into(), cell));
        let mut next = cells.next();
        while let Some((position, cell)) = next {
            let id = self.open_cell(position).map_err(R::error)?;
            self.put(id, position.slot(), cell);
            next = self.put_run(id, &mut cells);
        }
        Ok(())
    }

    /// One field of the cell at `position`, for writing. Its chunk comes to exist.
    ///
    /// # Errors
    ///
    /// As [`set_cell`](Self::set_cell).
    ///
    /// # Examples
    ///
    /// ```
    /// # use {hex_core::*, hex_store::*};
    /// # let mut world = world_empty();
    /// world.set_cell((3, 4), Cell { color: 7, height: 10, age: 0 });
    /// *world.field_mut::<HeightField>((3, 4))? -= 4;
    /// assert_eq!(world.get_cell((3, 4)), Cell { color: 7, height: 6, age: 0 });
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline]
    pub fn field_mut<F: Field<Schema = S>>(
        &mut self,
        position: impl Into<Axial>,
    ) -> Result<FieldMut<'_, R, F>, R::Error> {
        let position = position.into();
        let id = self.open_cell(position).map_err(R::error)?;
        Ok(FieldMut::new(self, id, position.slot()))
    }

    /// The chunk and slot that hold `position`, or `None` outside the shape.
    #[inline]
    pub fn resolve(&self, position: impl Into<Axial>) -> Option<(ChunkKey, usize)> {
        let position = position.into();
        self.shape().contains(position).then(|| (position.chunk_key(), position.slot()))
    }

    #[inline(always)]
    fn open_cell(&mut self, position: Axial) -> Result<PageId, StoreError> {
        self.shape().check(position)?;
        self.open_for_write(position.chunk_key())
    }

    /// The page to read a cell from, or `None` if the cell is known to be empty. Slots outside
    /// the shape are kept empty, so only a miss has to ask the shape.
    #[inline(always)]
    fn page_at(&self, position: Axial) -> Result<Option<(PageId, &SharedPage<S>)>, NotResident> {
        match self.resident_page(position.chunk_key()) {
            Err(_) if !self.shape().contains(position) => Ok(None),
            found => found,
        }
    }

    #[inline(always)]
    fn cell_in(&self, (id, page): (PageId, &SharedPage<S>), position: Axial) -> S {
        self.lag_of(id).add_to_cell(page.get(position.slot()))
    }
}
