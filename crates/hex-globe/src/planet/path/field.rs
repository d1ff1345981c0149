//! The cost to or from the nearest source, for every leaf.

use std::fmt;
use std::sync::OnceLock;

use h3o::CellIndex;
use hex_core::Schema;

use super::pricing::{COST_LIMIT, Pricing};
use super::search::{Purpose, Search};
use super::{Movement, PathScratch, place_of};
use crate::planet::Version;
use crate::tree::{BLOCK, NodeId};
use crate::{Planet, PlanetError};

/// The leaves that a field starts from, and how far it spreads.
///
/// # Examples
///
/// ```
/// # use hex_core::Cell;
/// # use hex_globe::{Leaf, Planet, PlanetConfig};
/// # use hex_globe::path::{FieldRequest, PathScratch, Walkable, distance_field};
/// # let planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
/// # let paris = planet.leaf_at(48.9, 2.3)?.cell;
/// # let mut scratch = PathScratch::new();
/// # let is_open: fn(Leaf<Cell>) -> bool = |leaf| leaf.state.color == 0;
/// # let walk = Walkable::new(is_open);
/// # let pole = planet.leaf_at(-90.0, 0.0)?.cell;
/// let around_bases = FieldRequest::new([paris, pole]).max_cost(1);
/// assert_eq!(distance_field(&planet, &around_bases, &walk, &mut scratch)?.cell_count(), 14);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct FieldRequest {
    sources: Vec<CellIndex>,
    max_cost: u64,
}

impl FieldRequest {
    /// A field that reads 0 at each of `sources`, and covers all that can be reached. Their order
    /// does not matter.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::Cell;
    /// # use hex_globe::{Leaf, Planet, PlanetConfig};
    /// # use hex_globe::path::{FieldRequest, PathScratch, Walkable, distance_field};
    /// # let planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
    /// # let paris = planet.leaf_at(48.9, 2.3)?.cell;
    /// # let mut scratch = PathScratch::new();
    /// # let is_open: fn(Leaf<Cell>) -> bool = |leaf| leaf.state.color == 0;
    /// # let walk = Walkable::new(is_open);
    /// let field = distance_field(&planet, &FieldRequest::new([paris]), &walk, &mut scratch)?;
    /// assert_eq!((field.cost(paris), field.cell_count()), (Some(0), planet.leaf_count()));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn new(sources: impl IntoIterator<Item = CellIndex>) -> Self {
        let mut sources: Vec<_> = sources.into_iter().collect();
        sources.sort_unstable();
        sources.dedup();
        Self { sources, max_cost: u64::MAX }
    }

    /// Leaves out the leaves that cost more than this.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::Cell;
    /// # use hex_globe::{Leaf, Planet, PlanetConfig};
    /// # use hex_globe::path::{FieldRequest, PathScratch, Walkable, distance_field};
    /// # let planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
    /// # let paris = planet.leaf_at(48.9, 2.3)?.cell;
    /// # let mut scratch = PathScratch::new();
    /// # let is_open: fn(Leaf<Cell>) -> bool = |leaf| leaf.state.color == 0;
    /// # let walk = Walkable::new(is_open);
    /// let near = FieldRequest::new([paris]).max_cost(2);
    /// let field = distance_field(&planet, &near, &walk, &mut scratch)?;
    /// assert_eq!(field.iter().map(|(_, cost)| cost).max(), Some(2));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn max_cost(self, max_cost: u64) -> Self {
        Self { max_cost, ..self }
    }
}

/// The cost from the nearest source to each leaf.
///
/// # Errors
///
/// If a source is not a leaf, a step is below the rule's minimum, or costs pass 2⁶².
///
/// # Examples
///
/// ```
/// use hex_globe::path::{FieldRequest, PathScratch, Walkable, distance_field};
/// use hex_globe::{Leaf, Planet, PlanetConfig};
///
/// let planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
/// let poles = [planet.leaf_at(90.0, 0.0)?.cell, planet.leaf_at(-90.0, 0.0)?.cell];
/// let fly = Walkable::new(|_: Leaf<hex_core::Cell>| true);
/// let field = distance_field(&planet, &FieldRequest::new(poles), &fly, &mut PathScratch::new())?;
/// assert_eq!(field.source(planet.leaf_at(50.0, 0.0)?.cell), Some(poles[0]));
/// # Ok::<(), hex_globe::PlanetError>(())
/// ```
pub fn distance_field<S: Schema>(
    planet: &Planet<S>,
    request: &FieldRequest,
    rule: &impl Movement<S>,
    scratch: &mut PathScratch,
) -> Result<DistanceField, PlanetError> {
    spread(Pricing::new(planet, rule), Spread::<false>, request, scratch)
}

/// The cost and the way from each leaf to the nearest source. It also covers the blocked leaves at
/// its edge, since a unit that stands on one can leave it.
///
/// # Errors
///
/// As [`distance_field`].
///
/// # Examples
///
/// ```
/// # use hex_core::Cell;
/// # use hex_globe::{Leaf, Planet, PlanetConfig};
/// # use hex_globe::path::{FieldRequest, PathScratch, Walkable, flow_field};
/// # let mut planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
/// # let paris = planet.leaf_at(48.9, 2.3)?.cell;
/// # let mut scratch = PathScratch::new();
/// # let wall = Cell { color: 1, height: 0, age: 0 };
/// # let is_open: fn(Leaf<Cell>) -> bool = |leaf| leaf.state.color == 0;
/// # let walk = Walkable::new(is_open);
/// # let beside = planet.neighbours(paris)?.next().unwrap().cell;
/// planet.set_state(beside, wall)?;
/// let field = flow_field(&planet, &FieldRequest::new([paris]), &walk, &mut scratch)?;
/// assert_eq!(field.next(beside), Some(paris)); // A unit may step off a wall.
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn flow_field<S: Schema>(
    planet: &Planet<S>,
    request: &FieldRequest,
    rule: &impl Movement<S>,
    scratch: &mut PathScratch,
) -> Result<DistanceField, PlanetError> {
    spread(Pricing::new(planet, rule), Spread::<true>, request, scratch)
}

/// Where a unit at `start` can go for at most `max_cost`, its own leaf included.
///
/// # Errors
///
/// As [`distance_field`].
///
/// # Examples
///
/// ```
/// # use hex_core::Cell;
/// # use hex_globe::{Leaf, Planet, PlanetConfig};
/// # use hex_globe::path::{PathScratch, Walkable, movement_range};
/// # let mut planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
/// # let paris = planet.leaf_at(48.9, 2.3)?.cell;
/// # let mut scratch = PathScratch::new();
/// # let wall = Cell { color: 1, height: 0, age: 0 };
/// # let is_open: fn(Leaf<Cell>) -> bool = |leaf| leaf.state.color == 0;
/// # let walk = Walkable::new(is_open);
/// # let beside = planet.neighbours(paris)?.next().unwrap().cell;
/// planet.set_state(beside, wall)?;
/// assert_eq!(movement_range(&planet, paris, 1, &walk, &mut scratch)?.cell_count(), 1 + 5);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn movement_range<S: Schema>(
    planet: &Planet<S>,
    start: CellIndex,
    max_cost: u64,
    rule: &impl Movement<S>,
    scratch: &mut PathScratch,
) -> Result<DistanceField, PlanetError> {
    distance_field(planet, &FieldRequest::new([start]).max_cost(max_cost), rule, scratch)
}

struct Spread<const IS_INWARD: bool>;

impl<const IS_INWARD: bool> Purpose for Spread<IS_INWARD> {
    const IS_INWARD: bool = IS_INWARD;
    const KEEPS_WAYS: bool = true;
    const FINENESS: u32 = 0;

    #[inline(always)]
    fn estimate(&self, _: NodeId) -> u64 {
        0
    }
}

fn spread<S: Schema>(
    pricing: Pricing<'_, S, impl Movement<S>>,
    purpose: impl Purpose,
    request: &FieldRequest,
    scratch: &mut PathScratch,
) -> Result<DistanceField, PlanetError> {
    let (planet, tree) = (pricing.planet, &pricing.planet.tree);
    let sources = request.sources.iter().map(|&source| planet.leaf_id(source));
    let sources = sources.collect::<Result<Vec<_>, _>>()?;
    let mut search = Search::new(pricing, purpose, &sources, scratch);
    while search.next_batch().is_some_and(|least| least <= request.max_cost) {
        search.expand_batch()?;
    }

    let cell = |id: usize| tree.site(id as NodeId).cell;
    let mut blocks: Vec<_> = scratch.touched_blocks().collect();
    blocks.sort_unstable_by_key(|&block| u64::from(cell(block * BLOCK)));
    let mut entries = Vec::with_capacity(blocks.len() * BLOCK);
    for id in blocks.into_iter().flat_map(|block| block * BLOCK..(block + 1) * BLOCK) {
        let cost = scratch.labels[id];
        if cost <= request.max_cost.min(COST_LIMIT) {
            entries.push(Entry {
                cell: cell(id),
                cost,
                next: scratch.ways[id].filter(|_| cost > 0),
            });
        }
    }
    Ok(DistanceField { entries, sources: OnceLock::new(), version: planet.version() })
}

#[derive(Clone, Copy)]
struct Entry {
    cell: CellIndex,
    cost: u64,
    next: Option<CellIndex>,
}

/// For each leaf that it covers, the cost to or from the nearest source, and the way there.
///
/// It takes 24 bytes for each. It does not borrow the planet, and keeps to the leaves as they were.
///
/// # Examples
///
/// ```
/// # use hex_core::Cell;
/// # use hex_globe::{Leaf, Planet, PlanetConfig};
/// # use hex_globe::path::{DistanceField, FieldRequest, PathScratch, Walkable, flow_field};
/// # let planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
/// # let paris = planet.leaf_at(48.9, 2.3)?.cell;
/// # let mut scratch = PathScratch::new();
/// # let is_open: fn(Leaf<Cell>) -> bool = |leaf| leaf.state.color == 0;
/// # let walk = Walkable::new(is_open);
/// # let pole = planet.leaf_at(-90.0, 0.0)?.cell;
/// let field: DistanceField =
///     flow_field(&planet, &FieldRequest::new([paris]), &walk, &mut scratch)?;
/// let steps = field.descend(pole).count() as u64 - 1;
/// assert_eq!(field.cost(pole), Some(steps));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
#[doc(alias("FlowField", "DijkstraMap"))]
pub struct DistanceField {
    /// By resolution and then by index.
    entries: Vec<Entry>,
    /// The source of each entry.
    sources: OnceLock<Vec<Option<CellIndex>>>,
    version: Version,
}

impl DistanceField {
    /// The cost at a leaf, or `None` if the field does not cover it.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::Cell;
    /// # use hex_globe::{Leaf, Planet, PlanetConfig};
    /// # use hex_globe::path::{FieldRequest, PathScratch, Walkable, flow_field};
    /// # let planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
    /// # let paris = planet.leaf_at(48.9, 2.3)?.cell;
    /// # let pole = planet.leaf_at(-90.0, 0.0)?.cell;
    /// # let beside = planet.neighbours(paris)?.next().unwrap().cell;
    /// # let mut scratch = PathScratch::new();
    /// # let is_open: fn(Leaf<Cell>) -> bool = |leaf| leaf.state.color == 0;
    /// # let walk = Walkable::new(is_open);
    /// let request = FieldRequest::new([paris]).max_cost(1);
    /// let field = flow_field(&planet, &request, &walk, &mut scratch)?;
    /// assert_eq!([paris, beside, pole].map(|leaf| field.cost(leaf)), [Some(0), Some(1), None]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[doc(alias = "distance")]
    pub fn cost(&self, cell: CellIndex) -> Option<u64> {
        Some(self.entries[self.place(cell)?].cost)
    }

    /// Whether the field covers a leaf.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::Cell;
    /// # use hex_globe::{Leaf, Planet, PlanetConfig};
    /// # use hex_globe::path::{FieldRequest, PathScratch, Walkable, flow_field};
    /// # let planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
    /// # let pole = planet.leaf_at(-90.0, 0.0)?.cell;
    /// # let paris = planet.leaf_at(48.9, 2.3)?.cell;
    /// # let beside = planet.neighbours(paris)?.next().unwrap().cell;
    /// # let mut scratch = PathScratch::new();
    /// # let is_open: fn(Leaf<Cell>) -> bool = |leaf| leaf.state.color == 0;
    /// # let walk = Walkable::new(is_open);
    /// let request = FieldRequest::new([paris]).max_cost(1);
    /// let field = flow_field(&planet, &request, &walk, &mut scratch)?;
    /// assert!(field.contains(beside) && !field.contains(pole));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn contains(&self, cell: CellIndex) -> bool {
        self.place(cell).is_some()
    }

    /// The neighbour on a cheapest way to a source: of equals, the coarsest and then the lowest
    /// index. `None` at a source and outside the field.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::Cell;
    /// # use hex_globe::{Leaf, Planet, PlanetConfig};
    /// # use hex_globe::path::{FieldRequest, PathScratch, Walkable, flow_field};
    /// # let planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
    /// # let paris = planet.leaf_at(48.9, 2.3)?.cell;
    /// # let beside = planet.neighbours(paris)?.next().unwrap().cell;
    /// # let mut scratch = PathScratch::new();
    /// # let is_open: fn(Leaf<Cell>) -> bool = |leaf| leaf.state.color == 0;
    /// # let walk = Walkable::new(is_open);
    /// let request = FieldRequest::new([paris]).max_cost(1);
    /// let field = flow_field(&planet, &request, &walk, &mut scratch)?;
    /// assert_eq!((field.next(beside), field.next(paris)), (Some(paris), None));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn next(&self, cell: CellIndex) -> Option<CellIndex> {
        self.entries[self.place(cell)?].next
    }

    /// The leaves from `cell` to its source, both included, or none if the field does not cover
    /// it. In a flow field that is a cheapest route; in a distance field, one in reverse.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::Cell;
    /// # use hex_globe::{Leaf, Planet, PlanetConfig};
    /// # use hex_globe::path::{FieldRequest, PathScratch, Walkable, flow_field};
    /// # let planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
    /// # let paris = planet.leaf_at(48.9, 2.3)?.cell;
    /// # let beside = planet.neighbours(paris)?.next().unwrap().cell;
    /// # let mut scratch = PathScratch::new();
    /// # let is_open: fn(Leaf<Cell>) -> bool = |leaf| leaf.state.color == 0;
    /// # let walk = Walkable::new(is_open);
    /// let request = FieldRequest::new([paris]).max_cost(1);
    /// let field = flow_field(&planet, &request, &walk, &mut scratch)?;
    /// assert!(field.descend(beside).eq([beside, paris]));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn descend(&self, cell: CellIndex) -> impl Iterator<Item = CellIndex> {
        std::iter::successors(self.contains(cell).then_some(cell), |&cell| self.next(cell))
    }

    /// The source at which [`descend`](Self::descend) ends, or `None` outside the field. The first
    /// call works out every leaf's, which takes 8 bytes for each.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::Cell;
    /// # use hex_globe::{Leaf, Planet, PlanetConfig};
    /// # use hex_globe::path::{FieldRequest, PathScratch, Walkable, distance_field};
    /// # let planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
    /// # let paris = planet.leaf_at(48.9, 2.3)?.cell;
    /// # let mut scratch = PathScratch::new();
    /// # let is_open: fn(Leaf<Cell>) -> bool = |leaf| leaf.state.color == 0;
    /// # let walk = Walkable::new(is_open);
    /// # let pole = planet.leaf_at(-90.0, 0.0)?.cell;
    /// let field =
    ///     distance_field(&planet, &FieldRequest::new([paris, pole]), &walk, &mut scratch)?;
    /// assert_eq!(field.source(planet.leaf_at(-50.0, 0.0)?.cell), Some(pole));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[doc(alias("territory", "voronoi", "owner"))]
    pub fn source(&self, cell: CellIndex) -> Option<CellIndex> {
        let place = self.place(cell)?;
        self.sources.get_or_init(|| self.find_sources())[place]
    }

    /// The leaves covered with their costs, by resolution and then by index.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::Cell;
    /// # use hex_globe::{Leaf, Planet, PlanetConfig};
    /// # use hex_globe::path::{FieldRequest, PathScratch, Walkable, flow_field};
    /// # let planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
    /// # let paris = planet.leaf_at(48.9, 2.3)?.cell;
    /// # let mut scratch = PathScratch::new();
    /// # let is_open: fn(Leaf<Cell>) -> bool = |leaf| leaf.state.color == 0;
    /// # let walk = Walkable::new(is_open);
    /// let request = FieldRequest::new([paris]).max_cost(1);
    /// let field = flow_field(&planet, &request, &walk, &mut scratch)?;
    /// assert_eq!(field.iter().filter(|&(_, cost)| cost == 1).count(), 6);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (CellIndex, u64)> {
        self.entries.iter().map(|entry| (entry.cell, entry.cost))
    }

    /// The number of leaves covered.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::Cell;
    /// # use hex_globe::{Leaf, Planet, PlanetConfig};
    /// # use hex_globe::path::{FieldRequest, PathScratch, Walkable, flow_field};
    /// # let planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
    /// # let paris = planet.leaf_at(48.9, 2.3)?.cell;
    /// # let mut scratch = PathScratch::new();
    /// # let is_open: fn(Leaf<Cell>) -> bool = |leaf| leaf.state.color == 0;
    /// # let walk = Walkable::new(is_open);
    /// let request = FieldRequest::new([paris]).max_cost(1);
    /// let field = flow_field(&planet, &request, &walk, &mut scratch)?;
    /// assert_eq!(field.cell_count(), 1 + 6);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn cell_count(&self) -> usize {
        self.entries.len()
    }

    /// Whether the planet may have changed since, in any state or leaf. It cannot know of what the
    /// rule reads outside the planet.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::Cell;
    /// # use hex_globe::{Leaf, Planet, PlanetConfig};
    /// # use hex_globe::path::{FieldRequest, PathScratch, Walkable, flow_field};
    /// # let mut planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
    /// # let wall = Cell { color: 1, height: 0, age: 0 };
    /// # let pole = planet.leaf_at(-90.0, 0.0)?.cell;
    /// # let paris = planet.leaf_at(48.9, 2.3)?.cell;
    /// # let mut scratch = PathScratch::new();
    /// # let is_open: fn(Leaf<Cell>) -> bool = |leaf| leaf.state.color == 0;
    /// # let walk = Walkable::new(is_open);
    /// let request = FieldRequest::new([paris]).max_cost(1);
    /// let field = flow_field(&planet, &request, &walk, &mut scratch)?;
    /// planet.set_state(pole, wall)?; // Any change counts, however far away.
    /// assert!(field.is_stale(&planet));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn is_stale<S: Schema>(&self, planet: &Planet<S>) -> bool {
        self.version != planet.version()
    }

    fn place(&self, cell: CellIndex) -> Option<usize> {
        place_of(&self.entries, cell, |entry| entry.cell)
    }

    fn find_sources(&self) -> Vec<Option<CellIndex>> {
        let own = |entry: &Entry| entry.next.is_none().then_some(entry.cell);
        let (mut sources, mut trail): (Vec<_>, _) =
            (self.entries.iter().map(own).collect(), vec![]);
        for mut place in 0..sources.len() {
            while sources[place].is_none() {
                trail.push(place);
                let next = self.entries[place].next.and_then(|next| self.place(next));
                place = next.expect("the way to a source lies within the field");
            }
            trail.drain(..).for_each(|earlier| sources[earlier] = sources[place]);
        }
        sources
    }
}

impl fmt::Debug for DistanceField {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DistanceField").field("leaves", &self.entries.len()).finish_non_exhaustive()
    }
}
