//! The awake part of a world as tiles of a [`Ring`], which grows as activity spreads.
//!
//! A chunk gets a tile only when a change reaches it, or when its cells are beside a tile that is
//! stepped. A tile is *linked* to its neighbours just before its first step.

use std::collections::hash_map::Entry;

use ahash::AHashMap;
use fearless_simd::dispatch;
use hex_core::{Bitboard, ChunkKey, Direction, Schema, Shape};
use hex_store::engine::Engine;
use hex_store::{HexWorld, Residency, StoreError};

use super::LifeRule;
use super::cells;
use super::kernel::Table;
use super::ring::{OUTSIDE, Ring, UNMADE};
use super::seam::Seam;
use super::tile_set::TileSet;

/// The lengths that a ring can have, best first. Nearly all that soups leave behind has a period
/// that divides 12.
const RING_LENGTHS: [usize; 3] = [12, 4, 2];

/// The most that a tile may take, which gives rules with many states a shorter ring.
const MAX_TILE_BYTES: usize = 5 << 10;

/// A sparse world's tiles may take this much for each page of its budget, or for `MIN_PAGES`.
const BYTES_PER_PAGE: usize = 512;
const MIN_PAGES: usize = 8192;

/// The tiles of one world under one rule.
pub(super) struct Boards<S> {
    pub(super) rule: LifeRule<S>,
    ring: Ring,
    /// The number of each chunk's tile.
    index: AHashMap<ChunkKey, usize>,
    tiles: Vec<Tile>,
    pub(super) max_tiles: usize,
    /// The tiles with cells inside the shape. Any other tile only holds images from across a seam.
    steppable: TileSet,
    /// The steppable tiles that have not been linked to their neighbours yet.
    unlinked: TileSet,
    /// The tiles whose cells have images across a seam.
    mirrored: TileSet,
    /// The tiles that were stepped since the world was last written.
    stepped: TileSet,
}

#[derive(Default)]
struct Tile {
    key: ChunkKey,
    /// How many of the tile's cells had been touched when it was last written to the world. A cell
    /// is *touched* if it has changed at any time since the tile was read.
    touched: u32,
    /// Whether more cells have been touched since that write.
    has_new_cells: bool,
    seam: Option<Box<Seam>>,
}

impl<S: Schema> Boards<S> {
    /// Boards with no chunks, or `None` if the world's budget has no room for `awake` of them.
    pub(super) fn new(
        residency: &impl Residency,
        rule: &LifeRule<S>,
        awake: usize,
    ) -> Option<Self> {
        let allowance = residency.page_capacity().max(MIN_PAGES).saturating_mul(BYTES_PER_PAGE);
        let bytes = |length| Ring::tile_bytes(length, rule.last_state);
        let is_roomy =
            |&length: &usize| bytes(length) <= MAX_TILE_BYTES.min(allowance / (4 * awake + 1));
        let length = RING_LENGTHS.into_iter().find(is_roomy).unwrap_or(2);
        let max_tiles = allowance / bytes(length);
        (awake <= max_tiles).then(|| {
            let mut ring =
                Ring::new(length, Table::new(rule.birth, rule.survival), rule.last_state);
            ring.reserve(awake + awake / 2 + 8);
            let tiles = [OUTSIDE, UNMADE].map(|_| ring.push(Bitboard::EMPTY));
            Self {
                rule: *rule,
                ring,
                index: AHashMap::with_capacity(awake),
                tiles: tiles.map(|_| Tile::default()).into(),
                max_tiles,
                steppable: TileSet::default(),
                unlinked: TileSet::default(),
                mirrored: TileSet::default(),
                stepped: TileSet::default(),
            }
        })
    }

    pub(super) fn tile_count(&self) -> usize {
        self.tiles.len()
    }

    /// Makes a chunk due in every phase, because the ring's later boards may not follow from its
    /// present cells. Returns its tile.
    pub(super) fn wake<R: Residency>(
        &mut self,
        world: &HexWorld<R, S>,
        key: ChunkKey,
    ) -> Result<usize, StoreError> {
        let tile = self.tile(world, key)?;
        self.ring.phases.iter_mut().for_each(|phase| phase.wake(tile));
        Ok(tile)
    }

    /// Wakes a chunk, and those that its live cells may touch.
    pub(super) fn wake_with_reach<R: Residency>(
        &mut self,
        world: &HexWorld<R, S>,
        key: ChunkKey,
    ) -> Result<(), StoreError> {
        let tile = self.wake(world, key)?;
        let beside = reached(world.shape(), key, &self.ring.present().alive[tile].0);
        let mut others = beside.chain(world.shape().chunks_across_seam(key));
        others.try_for_each(|other| self.wake(world, other).map(drop))
    }

    /// Reads a chunk again after an edit. It and the chunks around it must then be woken.
    pub(super) fn refresh<R: Residency>(
        &mut self,
        world: &HexWorld<R, S>,
        key: ChunkKey,
    ) -> Result<(), StoreError> {
        self.index.get(&key).copied().map_or(Ok(()), |tile| self.read(world, tile))
    }

    /// Takes `steps` steps, or stops early once there are too many tiles. Returns how many it took,
    /// which is at least one, and the tiles that they changed.
    pub(super) fn run<R: Residency>(
        &mut self,
        world: &HexWorld<R, S>,
        steps: u64,
    ) -> Result<(u64, TileSet), StoreError> {
        let (level, lap) = (world.simd_level(), self.ring.phases.len() as u64);
        let (mut awake, mut changed) = (TileSet::default(), TileSet::default());
        let (mut left, mut idle, mut listed) = (steps, 0, Vec::new());
        while left > 0 && (left == steps || self.tiles.len() <= self.max_tiles) {
            idle =
                if self.ring.take_due(level, &self.steppable, &mut awake) { 0 } else { idle + 1 };
            awake.for_each_in(&self.unlinked, |tile| listed.push(tile));
            listed.drain(..).try_for_each(|tile| self.link(world, tile))?;
            self.ring.step(level, &awake, &mut listed);
            listed.drain(..).try_for_each(|tile| self.spread(world, tile))?;
            self.cross_seams(level, &awake);
            self.stepped.add(&awake);
            changed.add(self.ring.moved());
            // Once no tile has been due for a whole turn of the ring, every further turn is the
            // same, so only the remainder of the steps is taken.
            left = if idle == lap { (left - 1) % lap } else { left - 1 };
        }
        Ok((steps - left, changed))
    }

    /// Writes the `changed` tiles to the world, and sets its `tick`. Returns how many tiles that
    /// was.
    pub(super) fn write<R: Residency>(
        &mut self,
        world: &mut HexWorld<R, S>,
        changed: &TileSet,
        tick: u64,
    ) -> Result<usize, StoreError> {
        let mut tiles = Vec::with_capacity(changed.len());
        changed.for_each(|tile| tiles.push(tile));
        if R::EVICTS {
            // The order decides which pages stay in memory, and in which order a disk is read.
            tiles.sort_by_key(|&tile| self.tiles[tile].key);
        }
        let keys: Vec<_> = tiles.iter().map(|&tile| self.tiles[tile].key).collect();
        // Only a tile that was stepped can have touched more cells.
        let level = world.simd_level();
        dispatch!(level, _ => self.stepped.for_each_in(changed, #[inline(always)] |tile| {
            let (count, Tile { touched, has_new_cells, .. }) =
                (self.ring.touched[tile].0.count(), &mut self.tiles[tile]);
            *has_new_cells = std::mem::replace(touched, count) != count;
        }));
        self.stepped.clear();
        world.edit_chunks(&keys, tick, |index, page, filled| {
            let tile = tiles[index];
            let source = (&self.ring, tile, std::mem::take(&mut self.tiles[tile].has_new_cells));
            dispatch!(level, simd => cells::write(simd, &self.rule, source, (page, filled)))
        })?;
        Ok(keys.len())
    }

    /// The chunks that the last step changed, in no order.
    pub(super) fn still_changing(&self) -> Vec<ChunkKey> {
        let mut keys = Vec::new();
        self.ring.moved().for_each(|tile| keys.push(self.tiles[tile].key));
        keys
    }

    /// Copies the new cells of the `stepped` tiles to their images, and wakes the tiles beside any
    /// image that changed.
    fn cross_seams(&mut self, level: fearless_simd::Level, stepped: &TileSet) {
        let phase = self.ring.present_mut();
        dispatch!(level, _ => stepped.for_each_in(&self.mirrored, #[inline(always)] |tile| {
            if let Some(seam) = &self.tiles[tile].seam
                && seam.copy(tile, &mut phase.alive)
            {
                seam.readers.iter().for_each(|&reader| phase.wake(reader));
            }
        }));
    }

    /// Finds the tiles that a step of `tile` reads.
    fn link<R: Residency>(
        &mut self,
        world: &HexWorld<R, S>,
        tile: usize,
    ) -> Result<(), StoreError> {
        // The images that this tile reads must be up to date too. Adjacency is mutual, so they come
        // from the same tiles that read this one's images.
        for other in self.mirror(world, tile)? {
            self.mirror(world, other)?;
        }
        for direction in Direction::ALL {
            let neighbour = match self.tiles[tile].key.neighbour(direction) {
                Some(key) if let Some(&known) = self.index.get(&key) => known,
                Some(key) if world.chunk_cell_count(key) > 0 => self.tile(world, key)?,
                Some(key) if world.shape().touches(key) => UNMADE,
                _ => OUTSIDE,
            };
            self.ring.links[tile].neighbours[direction.index()] = neighbour as u32;
        }
        self.unlinked.remove(tile);
        Ok(())
    }

    /// Starts to keep the images of a tile's cells up to date, and returns the tiles that read
    /// them.
    fn mirror<R: Residency>(
        &mut self,
        world: &HexWorld<R, S>,
        tile: usize,
    ) -> Result<Vec<usize>, StoreError> {
        if self.tiles[tile].seam.is_none() {
            let crossings = world.shape().seam_crossings(self.tiles[tile].key);
            let seam = Seam::new(crossings, |key| self.tile(world, key))?;
            if !seam.readers.is_empty() {
                self.tiles[tile].seam = Some(Box::new(seam));
                self.mirrored.insert(tile);
                self.copy_images(tile);
            }
        }
        Ok(self.tiles[tile].seam.as_ref().map_or_default(|seam| seam.readers.clone()))
    }

    fn copy_images(&mut self, tile: usize) {
        if let Some(seam) = &self.tiles[tile].seam {
            self.ring.phases.iter_mut().for_each(|phase| _ = seam.copy(tile, &mut phase.alive));
        }
    }

    /// Gives a tile to each chunk without one that the changes of `tile` have reached.
    fn spread<R: Residency>(
        &mut self,
        world: &HexWorld<R, S>,
        tile: usize,
    ) -> Result<(), StoreError> {
        for key in reached(world.shape(), self.tiles[tile].key, &self.ring.touched[tile].0) {
            let reached = self.tile(world, key)?;
            self.ring.present_mut().wake(reached);
        }
        Ok(())
    }

    /// The tile of a chunk, which is read from the world if it is new.
    fn tile<R: Residency>(
        &mut self,
        world: &HexWorld<R, S>,
        key: ChunkKey,
    ) -> Result<usize, StoreError> {
        let (place, inside) = match self.index.entry(key) {
            Entry::Occupied(known) => return Ok(*known.get()),
            Entry::Vacant(place) => (place, world.shape().mask(key)),
        };
        let tile = *place.insert(self.ring.push(inside));
        self.tiles.push(Tile { key, ..Tile::default() });
        if !inside.is_empty() {
            self.steppable.insert(tile);
            self.unlinked.insert(tile);
        }
        for direction in Direction::ALL {
            if let Some(&other) = key.neighbour(direction).and_then(|key| self.index.get(&key)) {
                self.ring.links[other].neighbours[direction.opposite().index()] = tile as u32;
            }
        }
        if world.chunk_cell_count(key) > 0 {
            self.read(world, tile)?;
        }
        Ok(tile)
    }

    fn read<R: Residency>(
        &mut self,
        world: &HexWorld<R, S>,
        tile: usize,
    ) -> Result<(), StoreError> {
        let chunk = world.read_chunk(self.tiles[tile].key).map_err(Into::into)?;
        cells::read(&self.rule, chunk.as_ref(), &mut self.ring, tile);
        self.tiles[tile].touched = 0;
        self.copy_images(tile);
        Ok(())
    }
}

/// The chunks of the shape that lie beside some `cells` of the chunk `key`.
fn reached<H: Shape>(
    shape: &H,
    key: ChunkKey,
    cells: &Bitboard,
) -> impl Iterator<Item = ChunkKey> + use<H> {
    let (shape, directions) = (*shape, cells.border().facing());
    directions.filter_map(move |way| key.neighbour(way)).filter(move |&key| shape.touches(key))
}
