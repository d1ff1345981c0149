//! Checkpoints and clones.
//!
//! A checkpoint holds the leaves as a tree with one *version*, an immutable copy, for each block of
//! seven siblings. A new checkpoint copies only the blocks that changed and those above them, and
//! shares every other branch with the one before:
//!
//! ```text
//!   earlier    A          later    A'       C changed, so C and its parent A have new
//!             / \                 / \       versions. Both checkpoints point to one B.
//!            B   C               B   C'
//! ```
//!
//! Two branches at the same address are equal without being read, so taking a checkpoint and going
//! back to one both cost only what differs.

use std::collections::{BTreeSet, VecDeque};
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use hex_core::Schema;
use hex_terrain::SphereTerrain;

use super::detail::new_lineage;
use crate::archive::{Archive, ArchiveCheckpoint};
use crate::changes::Mark;
use crate::snapshot::Head;
use crate::subdivide::Laws;
use crate::tree::{BASE_CELLS, BLOCK, NONE, NodeId, Tree};
use crate::{LodSettings, Planet, PlanetError};

/// A planet's leaves, states, kept detail and tick at one time. Keep any number, and restore them
/// in any order. Cloning one copies no state.
///
/// # Examples
///
/// ```
/// use hex_core::Cell;
/// use hex_globe::{Planet, PlanetConfig};
///
/// let mut planet: Planet = Planet::fixed(PlanetConfig::with_seed(7).resolution(1))?;
/// let (before, cell) = (planet.checkpoint(), planet.leaf_at(48.9, 2.3)?.cell);
/// planet.set_state(cell, Cell { color: 3, height: 0, age: 0 })?;
/// planet.restore(&before)?;
/// assert_eq!(planet.fetch_cell(cell)?.color, 0);
/// # Ok::<(), hex_globe::PlanetError>(())
/// ```
#[derive(Clone)]
pub struct PlanetCheckpoint<S: Schema = hex_core::Cell> {
    roots: Roots<S>,
    archive: ArchiveCheckpoint,
    tick: u64,
    terrain: Arc<dyn SphereTerrain>,
    radius_m: f64,
    lod: LodSettings,
    laws: Option<Laws<S>>,
}

/// The versions of the blocks of base cells.
type Roots<S> = Arc<[Arc<Version<S>>]>;

/// The nodes of one block.
struct Version<S> {
    /// The state of each leaf. A node that has children has the empty state.
    states: [S; BLOCK],
    children: [Option<Arc<Self>>; BLOCK],
}

/// The versions that a planet had at one place in its log of changes.
#[derive(Clone)]
pub(super) struct Base<S> {
    roots: Roots<S>,
    mark: Mark,
}

impl<S: Schema> PlanetCheckpoint<S> {
    /// The tick.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_globe::{Planet, PlanetConfig};
    /// # use hex_sim::{EcoCell, Ecosystem};
    /// let mut planet: Planet<EcoCell> = Planet::new(PlanetConfig::with_seed(7))?;
    /// let before = planet.checkpoint();
    /// planet.step(&Ecosystem::default());
    /// assert_eq!((before.tick(), planet.tick()), (0, 1));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn tick(&self) -> u64 {
        self.tick
    }

    /// A planet of its own, with no store, such as for another thread to save.
    ///
    /// # Errors
    ///
    /// If the spill file fails.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::Cell;
    /// # use hex_globe::{Planet, PlanetConfig};
    /// # let mut planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
    /// # let paris = planet.leaf_at(48.9, 2.3)?.cell;
    /// # let city = Cell { color: 3, height: 0, age: 0 };
    /// let (then, hash) = (planet.checkpoint(), planet.content_hash());
    /// let worker = std::thread::spawn(move || then.to_planet().map(|copy| copy.content_hash()));
    /// planet.set_state(paris, city)?;
    /// assert_eq!(worker.join().unwrap()?, hash);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn to_planet(&self) -> Result<Planet<S>, PlanetError> {
        let tree = Tree::new(self.terrain.clone(), self.radius_m);
        let mut planet =
            Planet::of_base_cells(tree, self.archive.to_archive()?, self.lod, self.laws);
        let differences = planet.differences(&self.roots);
        planet.go_back(self, differences);
        Ok(planet)
    }
}

impl<S: Schema> fmt::Debug for PlanetCheckpoint<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PlanetCheckpoint").field("tick", &self.tick).finish_non_exhaustive()
    }
}

/// What a restore has to do. Each list goes from the coarsest resolution to the finest.
struct Differences<'a, S> {
    to_coarsen: Vec<NodeId>,
    /// Nodes that exist and are to be leaves with these states.
    to_write: Vec<(NodeId, S)>,
    /// Leaves that are to have these children.
    to_refine: Vec<(NodeId, &'a Version<S>)>,
}

impl<S: Schema> Planet<S> {
    /// The planet as it is now, to [`restore`](Self::restore) later. It does no I/O. The first
    /// copies every leaf's state, and each later one only those near a change.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::Cell;
    /// # use hex_globe::{Planet, PlanetConfig};
    /// # let mut planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
    /// # let paris = planet.leaf_at(48.9, 2.3)?.cell;
    /// # let city = Cell { color: 3, height: 0, age: 0 };
    /// let undo = planet.checkpoint();
    /// planet.set_state(paris, city)?;
    /// let redo = planet.checkpoint();
    /// planet.restore(&undo)?;
    /// planet.restore(&redo)?;
    /// assert_eq!(planet.fetch_cell(paris)?, city);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[doc(alias("snapshot", "savepoint"))]
    pub fn checkpoint(&self) -> PlanetCheckpoint<S> {
        PlanetCheckpoint {
            roots: self.versions(),
            archive: self.archive.checkpoint(),
            tick: self.tick,
            terrain: self.tree.terrain.clone(),
            radius_m: self.radius_m(),
            lod: self.lod,
            laws: self.laws,
        }
    }

    /// Makes the planet what it was at a checkpoint, at the cost of what differs. Its settings stay.
    /// If the leaves change, so does the [`revision`](Self::revision), and no transition tells of it.
    ///
    /// # Errors
    ///
    /// If the checkpoint is of another terrain or radius, or has other leaves than a fixed planet,
    /// or kept detail cannot be read or spilled. The planet is then as it was.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_globe::{Planet, PlanetConfig, Viewpoint};
    /// # let mut planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
    /// let orbit = [Viewpoint::new(48.9, 2.3, 30_000_000.0)?];
    /// let coarse = planet.checkpoint();
    /// planet.settle(&orbit)?;
    /// planet.restore(&coarse)?;
    /// assert_eq!(planet.leaf_count(), 122);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[doc(alias("undo", "redo", "rewind"))]
    pub fn restore(&mut self, checkpoint: &PlanetCheckpoint<S>) -> Result<(), PlanetError> {
        if !Arc::ptr_eq(&checkpoint.terrain, &self.tree.terrain) {
            let head = |terrain, radius_m| Head::of::<S>(terrain, radius_m, self.lod);
            head(&*checkpoint.terrain, checkpoint.radius_m)
                .check(&head(self.terrain(), self.radius_m()))?;
        }
        let differences = self.differences(&checkpoint.roots);
        if self.is_fixed() && differences.to_coarsen.len() + differences.to_refine.len() > 0 {
            return Err(PlanetError::Fixed);
        }
        self.archive.restore(&checkpoint.archive)?;
        self.go_back(checkpoint, differences);
        Ok(())
    }

    /// As `clone`, with another budget for the kept detail.
    ///
    /// # Errors
    ///
    /// If the budget is below 8 KiB, or the spill file fails.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::Cell;
    /// # use hex_globe::{Planet, PlanetConfig};
    /// # let planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
    /// # let paris = planet.leaf_at(48.9, 2.3)?.cell;
    /// # let city = Cell { color: 3, height: 0, age: 0 };
    /// let mut guess = planet.fork(1 << 20)?;
    /// guess.set_state(paris, city)?;
    /// assert_ne!(planet.fetch_cell(paris)?, guess.fetch_cell(paris)?);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn fork(&self, byte_budget: usize) -> Result<Self, PlanetError> {
        Ok(self.with_archive(self.archive.fork(byte_budget)?))
    }

    fn with_archive(&self, archive: Archive) -> Self {
        Self {
            tree: self.tree.clone(),
            states: self.states.clone(),
            next_states: Vec::new(),
            archive,
            transitions: self.transitions.clone(),
            lineage: new_lineage(),
            settled_for: self.settled_for.clone(),
            changes: self.changes.clone(),
            stepper: Default::default(),
            watch: Default::default(),
            last_checkpoint: Mutex::new(self.base().clone()),
            ..*self
        }
    }

    fn base(&self) -> MutexGuard<'_, Option<Base<S>>> {
        self.last_checkpoint.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The versions of the leaves as they are now.
    fn versions(&self) -> Roots<S> {
        let mut base = self.base();
        let changes = base.as_ref().and_then(|base| self.changes.since(base.mark));
        let changed = changes.map(|changes| {
            let mut blocks = BTreeSet::new();
            for mut block in changes.map(|change| change.block) {
                while blocks.insert(block) && self.tree.blocks[block as usize].parent != NONE {
                    block = self.tree.blocks[block as usize].parent / BLOCK as u32;
                }
            }
            blocks
        });
        let old = |block: usize| base.as_ref().map(|base| &base.roots[block]);
        let version = |block| self.version_of(block, old(block), changed.as_ref());
        let roots: Roots<S> = (0..BASE_CELLS.div_ceil(BLOCK)).map(version).collect();
        *base = Some(Base { roots: roots.clone(), mark: self.changes.end() });
        roots
    }

    /// The version of a block, which is `old` if that is still right. `changed` has the blocks in
    /// or below which something has changed since then, if those are known.
    fn version_of(
        &self,
        block: usize,
        old: Option<&Arc<Version<S>>>,
        changed: Option<&BTreeSet<u32>>,
    ) -> Arc<Version<S>> {
        if let Some(old) = old.filter(|_| changed.is_some_and(|all| !all.contains(&(block as u32))))
        {
            return old.clone();
        }
        let mut new = Version { states: [S::EMPTY; BLOCK], children: Default::default() };
        for place in 0..usize::from(self.tree.blocks[block].len) {
            match self.tree.children((block * BLOCK + place) as NodeId).next() {
                None => new.states[place] = self.states[block * BLOCK + place],
                Some(first) => {
                    let old = old.and_then(|old| old.children[place].as_ref());
                    new.children[place] =
                        Some(self.version_of(first as usize / BLOCK, old, changed));
                }
            }
        }
        let is_same = |old: &&Arc<Version<S>>| {
            let address = |version: &Version<S>, place: usize| {
                version.children[place].as_ref().map(Arc::as_ptr)
            };
            (0..BLOCK).all(|place| {
                old.states[place].is_same(&new.states[place])
                    && address(old, place) == address(&new, place)
            })
        };
        old.filter(is_same).cloned().unwrap_or_else(|| Arc::new(new))
    }

    fn differences<'a>(&self, roots: &'a Roots<S>) -> Differences<'a, S> {
        let (mut to_coarsen, mut to_write, mut to_refine) = (Vec::new(), Vec::new(), Vec::new());
        let present = self.versions();
        let pairs = present.iter().zip(roots.iter().map(Some));
        let mut queue: VecDeque<_> = (0..).step_by(BLOCK).zip(pairs).collect();
        while let Some((first, (now, then))) = queue.pop_front() {
            if then.is_some_and(|then| Arc::ptr_eq(now, then)) {
                continue;
            }
            for (place, id) in (0..self.tree.blocks[first as usize / BLOCK].len.into()).zip(first..)
            {
                let (children_now, children_then) =
                    (&now.children[place], then.and_then(|then| then.children[place].as_ref()));
                match (children_now, children_then) {
                    (None, Some(children)) => to_refine.push((id, &**children)),
                    (Some(_), None) => to_coarsen.push(id),
                    _ => {}
                }
                queue.extend(
                    children_now
                        .as_ref()
                        .map(|now| (self.tree.children(id).start, (now, children_then))),
                );
                to_write.extend(
                    then.filter(|_| children_then.is_none()).map(|then| (id, then.states[place])),
                );
            }
        }
        Differences { to_coarsen, to_write, to_refine }
    }

    /// Makes the leaves and the tick those of a checkpoint. It coarsens the finest cells first and
    /// refines the coarsest first, which keeps touching leaves within one resolution of each other
    /// throughout.
    fn go_back(&mut self, checkpoint: &PlanetCheckpoint<S>, differences: Differences<S>) {
        let Differences { to_coarsen, to_write, mut to_refine } = differences;
        if to_coarsen.len() + to_refine.len() > 0 {
            (self.lineage, self.settled_for) = (new_lineage(), None);
        }
        self.transitions.clear();
        to_coarsen.into_iter().rev().for_each(|id| self.remove_children(id));
        to_write.into_iter().for_each(|(id, state)| self.write(id, state));
        for resolution in 0..crate::tree::Kind::FINEST {
            let is_due =
                |&mut (id, _): &mut (NodeId, _)| self.tree.kind(id).resolution() == resolution;
            for (id, version) in to_refine.extract_if(.., is_due).collect::<Vec<_>>() {
                let states = self.add_children(id, &self.tree.family(id));
                states.copy_from_slice(&version.states[..states.len()]);
                let children = self.tree.children(id).zip(&version.children);
                to_refine.extend(
                    children.filter_map(|(child, version)| Some((child, version.as_deref()?))),
                );
            }
        }
        self.tick = checkpoint.tick;
        *self.base() = Some(Base { roots: checkpoint.roots.clone(), mark: self.changes.end() });
    }
}

/// The clone is a *fork*: a planet of its own, with no store. It copies the leaves' states, and
/// shares the grid and the kept detail until one side changes them.
impl<S: Schema> Clone for Planet<S> {
    fn clone(&self) -> Self {
        self.with_archive(self.archive.clone())
    }
}
