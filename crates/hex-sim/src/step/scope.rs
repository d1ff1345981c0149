//! Which chunks a step takes in. All others are frozen.

use hex_core::{ChunkKey, InChunk, Schema, Shape};
use hex_store::engine::Engine;
use hex_store::{Focus, HexWorld, Residency};

use super::awake;

/// Which cells a step takes in, for [`step_simulation_with`](crate::step_simulation_with) and
/// [`Systems::step_with`](crate::Systems::step_with). By default that is all but scenery.
///
/// # Examples
///
/// ```
/// use hex_core::Cell;
/// use hex_sim::{LifeRule, StepOptions, step_simulation_with};
/// use hex_store::Focus;
///
/// let mut world = hex_store::world_empty();
/// for position in [(0, 0), (5000, 0)] {
///     world.set_cell(position, Cell { color: 1, height: 0, age: 0 });
/// }
/// let near_player = StepOptions::new().around([Focus::new((10, 10), 100)]);
/// let lonely_cells_die: LifeRule = "B2/S34H".parse()?;
/// step_simulation_with(&mut world, &lonely_cells_die, &near_player)?;
/// assert_eq!((world.get_cell((0, 0)).color, world.get_cell((5000, 0)).color), (0, 1));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct StepOptions {
    /// `None` until the step is kept to some chunks or foci.
    chosen: Option<(Vec<ChunkKey>, Vec<Focus>)>,
    spreads: bool,
}

impl StepOptions {
    /// Steps what [`step_simulation`](crate::step_simulation) does.
    ///
    /// # Examples
    ///
    /// ```
    /// # use {hex_core::*, hex_store::*, hex_sim::*};
    /// # let mut world = world_empty();
    /// world.set_cells([(0, 0), (5000, 0)].map(|at| (at, Cell { color: 1, height: 0, age: 0 })));
    /// let lonely_cells_die: LifeRule = "B2/S34H".parse()?;
    /// assert_eq!(step_simulation_with(&mut world, &lonely_cells_die, &StepOptions::new())?.changed, 2);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn new() -> Self {
        Self::default()
    }

    /// Keeps the step to the chunks that these foci reach, and any chosen in other calls.
    ///
    /// # Examples
    ///
    /// ```
    /// # use {hex_core::*, hex_store::*, hex_sim::*};
    /// # let mut world = world_empty();
    /// world.set_cells([(0, 0), (5000, 0)].map(|at| (at, Cell { color: 1, height: 0, age: 0 })));
    /// let lonely_cells_die: LifeRule = "B2/S34H".parse()?;
    /// let both_players = StepOptions::new().around([(10, 0), (4990, 0)].map(|at| Focus::new(at, 20)));
    /// assert_eq!(step_simulation_with(&mut world, &lonely_cells_die, &both_players)?.changed, 2);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn around(mut self, foci: impl IntoIterator<Item = Focus>) -> Self {
        self.chosen.get_or_insert_default().1.extend(foci);
        self
    }

    /// Keeps the step to these chunks, and any chosen in other calls.
    ///
    /// # Examples
    ///
    /// ```
    /// # use {hex_core::*, hex_store::*, hex_sim::*};
    /// # let mut world = world_empty();
    /// world.set_cells([(0, 0), (5000, 0)].map(|at| (at, Cell { color: 1, height: 0, age: 0 })));
    /// let lonely_cells_die: LifeRule = "B2/S34H".parse()?;
    /// let battle = StepOptions::new().in_chunks(Region::around((5000, 0), 40).chunk_keys());
    /// step_simulation_with(&mut world, &lonely_cells_die, &battle)?;
    /// assert_eq!((world.get_cell((0, 0)).color, world.get_cell((5000, 0)).color), (1, 0));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn in_chunks(mut self, chunks: impl IntoIterator<Item = impl InChunk>) -> Self {
        self.chosen.get_or_insert_default().0.extend(chunks.into_iter().map(InChunk::chunk_key));
        self
    }

    /// Also steps the scenery beside the chunks that exist, so that a fire can burn on into it. A
    /// chunk of scenery comes to exist only if one of its cells changes.
    ///
    /// A rule that changes untouched scenery, as growing grass would, then adds a ring of chunks in
    /// every step. Keep such a rule [`around`](Self::around) some foci.
    ///
    /// # Examples
    ///
    /// ```
    /// # use {hex_core::*, hex_store::*, hex_sim::*, hex_terrain::*};
    /// let config = ResidencyConfig::with_budget(1 << 20).generator(Terrain::new(7));
    /// let mut world: SparseResidentWorld = SparseResidentWorld::new(config)?;
    /// world.set_cell((0, 0), cell_empty())?; // A hole, in the corner of its chunk.
    /// let crumble: LifeRule = "B/S6H".parse()?; // A cell beside a hole falls in.
    /// step_simulation_with(&mut world, &crumble, &StepOptions::new().spreading_into_scenery())?;
    /// assert_eq!((world.fetch_cell((-1, 0))?.color, world.chunk_count()), (0, 3));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn spreading_into_scenery(self) -> Self {
        Self { spreads: true, ..self }
    }
}

/// Where a step can make something happen.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Reach {
    /// In every cell of a shape that has an edge.
    WholeShape,
    /// Only in and beside the chunks that have something in them.
    BesideCells,
    /// In these chunks, which are in order.
    Chosen(Vec<ChunkKey>),
}

/// [`StepOptions`] as they apply to one world.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Scope {
    pub(crate) reach: Reach,
    /// Whether the scenery beside the chunks that exist is stepped.
    pub(super) spreads: bool,
    /// Whether the step takes in empty space without end, which must therefore stay empty.
    pub(super) is_endless: bool,
}

impl Scope {
    pub(crate) fn new<R: Residency, S: Schema>(
        world: &HexWorld<R, S>,
        options: &StepOptions,
    ) -> Self {
        let (shape, has_scenery) = (*world.shape(), world.generator().is_some());
        let reach = match &options.chosen {
            Some((chunks, foci)) => {
                let near = foci.iter().flat_map(|focus| focus.chunks(shape)).map(|(key, _)| key);
                let mut keys: Vec<_> = chunks.iter().copied().chain(near).collect();
                keys.sort();
                keys.dedup();
                Reach::Chosen(keys)
            }
            None if shape.bounds().is_some() && !has_scenery => Reach::WholeShape,
            None => Reach::BesideCells,
        };
        let is_endless = reach == Reach::BesideCells && !has_scenery;
        Self { reach, spreads: options.spreads && has_scenery, is_endless }
    }

    /// Whether no chunk is frozen, but for those off the map.
    #[inline(always)]
    pub(super) fn is_everything<R: Residency, S: Schema>(&self, world: &HexWorld<R, S>) -> bool {
        !matches!(self.reach, Reach::Chosen(_)) && world.generator().is_none()
    }

    /// Whether a chunk is stepped, as far as it is on the map.
    #[inline]
    pub(super) fn contains<R: Residency, S: Schema>(
        &self,
        world: &HexWorld<R, S>,
        key: ChunkKey,
    ) -> bool {
        if matches!(&self.reach, Reach::Chosen(keys) if keys.binary_search(&key).is_err()) {
            return false;
        }
        world.generator().is_none()
            || world.has_chunk(key)
            || self.spreads
                && world.shape().adjacent_chunks(key).any(|other| world.has_chunk(other))
    }

    /// The chunks in which something can happen, in order.
    pub(super) fn chunks<R: Residency, S: Schema>(&self, world: &HexWorld<R, S>) -> Vec<ChunkKey> {
        let shape = *world.shape();
        let mut keys = match (&self.reach, shape.bounds()) {
            (Reach::WholeShape, Some(bounds)) => return shape.chunk_keys(bounds).collect(),
            (Reach::Chosen(keys), _) => keys.clone(),
            _ if self.spreads => awake::with_neighbours(shape, &world.chunk_keys()),
            _ if world.generator().is_some() => return world.chunk_keys(),
            _ => return awake::with_neighbours(shape, &world.occupied_chunk_keys()),
        };
        keys.retain(|&key| shape.touches(key) && self.contains(world, key));
        keys
    }
}
