//! Rivers and walls: marks on the edges between cells, kept in a field of the cells.

use hex_core::{Edge, Edges, Field, Schema, Shape};

use crate::{HexWorld, NotResident, Residency};

impl<R: Residency, S: Schema> HexWorld<R, S> {
    /// Whether either cell beside an edge marks it in the field `F`. It does no I/O.
    ///
    /// A sparse world answers `Result<bool, NotResident>`.
    ///
    /// # Examples
    ///
    /// ```
    /// # use {hex_core::*, hex_store::*};
    /// schema! {
    ///     struct Tile { walls: Edges as Walls }
    ///     filled = |tile| !tile.walls.is_empty();
    /// }
    /// let mut world = AlwaysResidentWorld::<Unbounded, Tile>::new();
    /// world.set_cell((0, 0), Tile { walls: Edges::EAST }); // One side is enough.
    /// assert!(world.has_edge::<Walls>(Edge::new((1, 0), Direction::West)));
    /// ```
    #[inline]
    pub fn has_edge<F: Field<Schema = S, Value = Edges>>(&self, edge: Edge) -> R::Answer<bool> {
        let mut sides = edge.sides(*self.shape());
        R::answer(sides.try_fold(false, |is_marked, (cell, direction)| -> Result<_, NotResident> {
            Ok(is_marked | R::into_result(self.field::<F>(cell))?.has(direction))
        }))
    }

    /// Marks an edge in the field `F` of both its cells, or clears it. Their chunks come to exist.
    ///
    /// # Errors
    ///
    /// If neither cell is inside the shape, or the store or the generator fails. One cell may have
    /// been written then; the same call can be made again.
    ///
    /// # Examples
    ///
    /// ```
    /// use hex_core::{Direction, Edge, Edges, Unbounded, schema};
    ///
    /// schema! {
    ///     struct Tile { rivers: Edges as Rivers }
    ///     filled = |tile| !tile.rivers.is_empty();
    /// }
    /// let mut world = hex_store::AlwaysResidentWorld::<Unbounded, Tile>::new();
    /// world.set_edge::<Rivers>(Edge::new((0, 0), Direction::East), true);
    /// assert!(world.has_edge::<Rivers>(Edge::new((1, 0), Direction::West)));
    /// assert_eq!(world.get_cell((1, 0)).rivers, Edges::WEST);
    /// ```
    pub fn set_edge<F: Field<Schema = S, Value = Edges>>(
        &mut self,
        edge: Edge,
        is_marked: bool,
    ) -> Result<(), R::Error> {
        let shape = *self.shape();
        if edge.cells(shape).next().is_none() {
            shape.check(edge.cell()).map_err(|outside| R::error(outside.into().into()))?;
        }
        for (cell, direction) in edge.sides(shape) {
            self.field_mut::<F>(cell)?.set(direction.into(), is_marked);
        }
        Ok(())
    }
}
