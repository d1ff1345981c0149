//! An index that speeds up long routes, and follows a world's edits.
//!
//! The method is A* with landmarks (ALT). The index keeps the cost of the way from each of 16
//! *landmarks*, cells near the rim of the map, to every cell on a chunk's border. The triangle
//! inequality then gives a lower bound that knows of walls and swamps:
//!
//! ```text
//!   landmark ---- 200 ---- goal ---- at least 700 ---- cell
//!       `------------------------ 900 ------------------'
//! ```
//!
//! Such bounds only decide which chunks a sweep visits, and in what order, so the route does not
//! depend on them. `atlas` stores the costs, `landmarks` builds and mends them, and `bounds` uses
//! them in a search.

mod atlas;
mod bounds;
mod landmarks;

use std::fmt;

use atlas::Atlas;
pub(crate) use bounds::{Bounds, Checked, GoalCosts};
use hex_core::{CHUNK_CELLS, ChunkKey, Region, Schema, Shape};
use hex_store::engine::Engine;
use hex_store::{HexWorld, Residency};
use landmarks::Landmarks;

use crate::sweep::{MAX_COST, Plane, price_page};
use crate::watch::Watch;
use crate::{CostKind, Movement, PathError, WorldAccess};

/// Speeds up long routes under a [`Walkable`](crate::Walkable) or an
/// [`EntryCost`](crate::EntryCost), for about 7 bytes a cell.
///
/// Give it to a request with [`PathRequest::index`](crate::PathRequest::index), under its own rule
/// or any that is never cheaper. A route that is found is the same with it and without it. After
/// the world has changed, searches ignore it until it is [updated](Self::update).
///
/// # Examples
///
/// ```
/// use hex_core::{Cell, Rectangle};
/// use hex_path::{EntryCost, PathRequest, PathScratch, RouteIndex, astar_path};
/// use hex_store::AlwaysResidentWorld;
///
/// let mut world = AlwaysResidentWorld::with_shape(Rectangle::new(200, 200)?);
/// let walk = EntryCost::new(1, |_, cell: Cell| Some(if cell.color == 1 { 1 } else { 3 }));
/// let mut index = RouteIndex::new(&world, &walk)?;
///
/// world.set_cell((50, 0), Cell { color: 1, height: 0, age: 0 })?;
/// index.update(&world, &walk)?;
/// let request = PathRequest::new((0, 0), (150, 0)).index(&index);
/// assert_eq!(astar_path(&world, request, &walk, &mut PathScratch::new())?.cost, 448);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[doc(alias("landmarks", "ALT", "HPA"))]
#[derive(Clone)]
pub struct RouteIndex {
    /// `None` for the whole of a world with an edge.
    region: Option<Region>,
    /// The identity of the world's shape.
    shape: String,
    atlas: Atlas,
    landmarks: Landmarks,
    /// The chunks that were not in memory. Until they are read, they count as the cheapest ground.
    unread: Vec<ChunkKey>,
    work_limit: usize,
    watch: Watch,
}

impl RouteIndex {
    /// The most chunks that an index can cover: a map of about 11,500×11,500 cells.
    pub const MAX_CHUNKS: usize = 1 << 17;

    /// The default of [`set_work_limit`](Self::set_work_limit).
    pub const DEFAULT_WORK_LIMIT: usize = 128;

    /// Indexes the whole of a world that has an edge. That takes about as long as 25 fields over it.
    ///
    /// Through `&world`, a chunk that is not in memory counts as the cheapest ground until an
    /// update finds it there. That can cost speed, but never changes a route.
    ///
    /// # Errors
    ///
    /// If the world is endless or has more than [`MAX_CHUNKS`](Self::MAX_CHUNKS), the rule looks at
    /// more than the cell entered, or the store or the generator fails.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Axial, Cell, Rectangle};
    /// # use hex_path::{PathRequest, PathScratch, RouteIndex, Walkable, astar_path};
    /// # use hex_store::AlwaysResidentWorld;
    /// # let walk = Walkable::<fn(Axial, Cell) -> bool>::new(|_, cell| cell.color == 0);
    /// # let mut scratch = PathScratch::new();
    /// # let map = AlwaysResidentWorld::<Rectangle>::with_shape(Rectangle::new(40, 30)?);
    /// // `map` is an empty rectangle of 40×30 cells.
    /// let index = RouteIndex::new(&map, &walk)?;
    /// let request = PathRequest::new((0, 0), (39, 0)).index(&index);
    /// assert_eq!(astar_path(&map, request, &walk, &mut scratch)?.cost, 39);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn new<R: Residency, S: Schema>(
        mut world: impl WorldAccess<R, S>,
        movement: &(impl Movement<S> + ?Sized),
    ) -> Result<Self, PathError> {
        Self::build(&mut world, None, movement)
    }

    /// Indexes a region, as an endless world needs. Routes may still leave it and come back, so it
    /// helps most if it has a wide margin or a closed rim.
    ///
    /// # Errors
    ///
    /// As [`new`](Self::new).
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Axial, Cell, Region};
    /// # use hex_path::{PathRequest, PathScratch, RouteIndex, Walkable, astar_path};
    /// # use hex_store::world_empty;
    /// # let world = world_empty();
    /// # let walk = Walkable::<fn(Axial, Cell) -> bool>::new(|_, cell| cell.color == 0);
    /// # let mut scratch = PathScratch::new();
    /// let index = RouteIndex::within(&world, Region::new((0, 0), (63, 63)), &walk)?;
    /// let leaving = PathRequest::new((5, 5), (200, 5)).index(&index);
    /// assert_eq!(astar_path(&world, leaving, &walk, &mut scratch)?.cost, 195);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn within<R: Residency, S: Schema>(
        mut world: impl WorldAccess<R, S>,
        region: Region,
        movement: &(impl Movement<S> + ?Sized),
    ) -> Result<Self, PathError> {
        Self::build(&mut world, Some(region), movement)
    }

    /// Catches up with the world's changes, under the rule that it was built with. It reads the
    /// chunks that have changed, or all of them if cells have aged and the rule
    /// [reads](Movement::reads) the age, or if this is another world, such as a clone.
    ///
    /// Where costs have fallen, landmarks are set aside until they are put right. Each call does a
    /// [limited](Self::set_work_limit) amount of that work, so call it every frame or turn.
    ///
    /// # Errors
    ///
    /// As [`new`](Self::new). The index is then still stale, and the call can be repeated.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Axial, Cell, Region};
    /// # use hex_path::{RouteIndex, Walkable};
    /// # use hex_store::world_empty;
    /// # let mut world = world_empty();
    /// # let wall = Cell { color: 1, height: 0, age: 0 };
    /// # let walk = Walkable::<fn(Axial, Cell) -> bool>::new(|_, cell| cell.color == 0);
    /// let mut index = RouteIndex::within(&world, Region::new((0, 0), (63, 63)), &walk)?;
    /// world.set_cell((9, 9), wall);
    /// index.update(&world, &walk)?;
    /// assert!(!index.is_stale(&world));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn update<R: Residency, S: Schema>(
        &mut self,
        mut world: impl WorldAccess<R, S>,
        movement: &(impl Movement<S> + ?Sized),
    ) -> Result<(), PathError> {
        check_rule(movement)?;
        let (shape, changed) = (*world.world().shape(), self.watch.changed(world.world()));
        if changed.is_none() && shape.identity() != self.shape {
            let work_limit = self.work_limit;
            *self = Self { work_limit, ..Self::build(&mut world, self.region, movement)? };
            return Ok(());
        }
        let mut keys = changed.unwrap_or_else(|| self.atlas.chunks.keys().to_vec());
        let may_load = world.world_mut().is_some();
        keys.extend(self.unread.iter().filter(|&&key| {
            world.world().is_resident(key) || may_load && is_wanted(shape, self.region, key)
        }));
        keys.sort_unstable();
        keys.dedup();
        for key in keys {
            let Some(chunk) = self.atlas.chunks.get(key) else { continue };
            let (costs, was_read) = read(&mut world, self.region, key, movement)?;
            match (self.unread.binary_search(&key), was_read) {
                (Ok(place), true) => drop(self.unread.remove(place)),
                (Err(place), false) => self.unread.insert(place, key),
                _ => {}
            }
            let change = self.atlas.set_costs(chunk, costs);
            self.landmarks.note(&self.atlas, chunk, change);
        }
        self.watch = Watch::new(world.world(), movement.reads());
        self.landmarks.work(&mut self.atlas, shape, world.world().simd_level(), self.work_limit);
        Ok(())
    }

    /// Whether searches would ignore it, because a chunk that it covers has changed since the last
    /// update, in a field that its rule reads. It is stale for any other world than its own.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Axial, Cell, Region};
    /// # use hex_path::{RouteIndex, Walkable};
    /// # use hex_store::world_empty;
    /// # let mut world = world_empty();
    /// # let wall = Cell { color: 1, height: 0, age: 0 };
    /// # let walk = Walkable::<fn(Axial, Cell) -> bool>::new(|_, cell| cell.color == 0);
    /// let index = RouteIndex::within(&world, Region::new((0, 0), (63, 63)), &walk)?;
    /// world.set_cell((500, 9), wall);
    /// assert!(!index.is_stale(&world));
    /// world.set_cell((9, 9), wall);
    /// assert!(index.is_stale(&world));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn is_stale<R: Residency, S: Schema>(&self, world: &HexWorld<R, S>) -> bool {
        self.watch.is_stale(world, |key| self.atlas.chunks.get(key).is_some())
    }

    /// Whether further updates would bring back more speed, even if nothing changes.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Axial, Cell, Region};
    /// # use hex_path::{RouteIndex, Walkable};
    /// # use hex_store::world_empty;
    /// # let mut world = world_empty();
    /// # let walk = Walkable::<fn(Axial, Cell) -> bool>::new(|_, cell| cell.color == 0);
    /// # let wall = Cell { color: 1, height: 0, age: 0 };
    /// # world.set_cell((9, 9), wall);
    /// # let mut index = RouteIndex::within(&world, Region::new((0, 0), (63, 63)), &walk)?;
    /// world.set_cell((9, 9), Cell::default()); // A wall comes down, so costs fall.
    /// index.update(&world, &walk)?;
    /// while index.has_work_left() {
    ///     index.update(&world, &walk)?;
    /// }
    /// assert!(!index.is_stale(&world));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn has_work_left(&self) -> bool {
        self.landmarks.has_work_left()
    }

    /// Sets how many chunks an [`update`](Self::update) may relax to bring back speed, at about a
    /// microsecond each. With `usize::MAX` every update finishes the work.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Axial, Cell, Region};
    /// # use hex_path::{RouteIndex, Walkable};
    /// # use hex_store::world_empty;
    /// # let mut world = world_empty();
    /// # let walk = Walkable::<fn(Axial, Cell) -> bool>::new(|_, cell| cell.color == 0);
    /// # let wall = Cell { color: 1, height: 0, age: 0 };
    /// # world.set_cell((9, 9), wall);
    /// # let mut index = RouteIndex::within(&world, Region::new((0, 0), (63, 63)), &walk)?;
    /// world.set_cell((9, 9), Cell::default()); // A wall comes down, so costs fall.
    /// index.set_work_limit(usize::MAX);
    /// index.update(&world, &walk)?;
    /// assert!(!index.has_work_left());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn set_work_limit(&mut self, chunks: usize) {
        self.work_limit = chunks;
    }

    /// About how many bytes it takes.
    pub fn byte_size(&self) -> usize {
        self.atlas.byte_size() + self.landmarks.byte_size()
    }

    fn build<R: Residency, S: Schema>(
        world: &mut impl WorldAccess<R, S>,
        region: Option<Region>,
        movement: &(impl Movement<S> + ?Sized),
    ) -> Result<Self, PathError> {
        check_rule(movement)?;
        let shape = *world.world().shape();
        let keys = covered_chunks(shape, region)?;
        let (mut costs, mut unread) = (Vec::with_capacity(keys.len()), Vec::new());
        for &key in &keys {
            let (plane, was_read) = read(world, region, key, movement)?;
            costs.push(plane);
            unread.extend((!was_read).then_some(key));
        }
        let mut atlas = Atlas::new(shape, &keys, costs, movement.min_cost());
        let mut landmarks = Landmarks::new(shape, &atlas);
        landmarks.work(&mut atlas, shape, world.world().simd_level(), usize::MAX);
        Ok(Self {
            region,
            shape: shape.identity(),
            atlas,
            landmarks,
            unread,
            work_limit: Self::DEFAULT_WORK_LIMIT,
            watch: Watch::new(world.world(), movement.reads()),
        })
    }
}

impl fmt::Debug for RouteIndex {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RouteIndex")
            .field("chunks", &self.atlas.chunks.keys().len())
            .field("has_work_left", &self.has_work_left())
            .finish_non_exhaustive()
    }
}

fn check_rule<S>(movement: &(impl Movement<S> + ?Sized)) -> Result<(), PathError> {
    if movement.kind() == CostKind::PerStep { Err(PathError::IndexNeedsEntryCosts) } else { Ok(()) }
}

/// The chunks of a region with a margin of one cell, which shows whether its rim is closed.
fn covered_chunks(shape: impl Shape, region: Option<Region>) -> Result<Vec<ChunkKey>, PathError> {
    let too_large = || PathError::RegionTooLarge { max_chunks: RouteIndex::MAX_CHUNKS };
    let region = region.or(shape.bounds()).ok_or_else(too_large)?;
    let region = Region::around(region.min(), 1).union(Region::around(region.max(), 1));
    let cells = region.cell_count().min(shape.cell_count().unwrap_or(u64::MAX));
    if cells > (RouteIndex::MAX_CHUNKS * CHUNK_CELLS) as u64 {
        return Err(too_large());
    }
    let keys: Vec<_> = shape.chunk_keys(region).take(RouteIndex::MAX_CHUNKS + 1).collect();
    if keys.len() > RouteIndex::MAX_CHUNKS { Err(too_large()) } else { Ok(keys) }
}

/// Whether a chunk is worth loading: the margin of a region is not.
fn is_wanted(shape: impl Shape, region: Option<Region>, key: ChunkKey) -> bool {
    region.is_none_or(|region| !shape.region_mask(region, key).is_empty())
}

/// What it costs to enter each cell of a chunk, and whether the chunk could be read. If not, every
/// cell has the rule's minimum.
fn read<R: Residency, S: Schema>(
    world: &mut impl WorldAccess<R, S>,
    region: Option<Region>,
    key: ChunkKey,
    movement: &(impl Movement<S> + ?Sized),
) -> Result<(Plane, bool), PathError> {
    let (shape, mut costs) = (*world.world().shape(), Plane::BLANK);
    if is_wanted(shape, region, key) {
        world.load(key)?;
    }
    let (world, inside) = (world.world(), shape.mask(key));
    let Ok(page) = world.try_page(key) else {
        let least = movement.min_cost().min(MAX_COST.into()) as u16;
        inside.slots().for_each(|slot| costs[slot] = least);
        return Ok((costs, false));
    };
    price_page(world.simd_level(), movement, (key, page), &inside, &mut costs);
    Ok((costs, true))
}
