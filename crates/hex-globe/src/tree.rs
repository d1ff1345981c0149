//! The cells that exist, and which touch which.
//!
//! A *node* is a cell that exists: a leaf, or an ancestor of one. The children of one cell lie
//! together in a *block* of seven nodes, the middle one first, and the 122 base cells fill the
//! first 18 blocks. Each fact about nodes has an array of its own, indexed by [`NodeId`].
//!
//! ```text
//!   block     0 ... 17           18                        19
//!   nodes   | base cells |  c0 c1 c2 c3 c4 c5 c6  |  c0 c1 c2 c3 c4 c5 c6  |
//!                   |       ^           |            ^
//!                   `-------'           `------------'       child_blocks
//! ```
//!
//! Three structures say which nodes touch:
//!
//! - Each node has a *ring*. For each side, anticlockwise, it has the node of the same resolution
//!   there or, if there is none, the coarser leaf.
//! - A *border* lists the 5 to 12 leaves that touch a leaf. Only base cells, and leaves that are
//!   not hexagons among six equal ones, have one. Any other leaf's neighbours are its ring.
//! - Each block has a *halo*: the 12 nodes around it, for stepping all seven leaves at once.
//!
//! Touching leaves differ by at most one resolution. So every neighbour of a leaf is in its ring or
//! is a child of a node there, and a transition rewrites only the rings beside it.

mod border;
mod halo;
mod outline;
mod tidy;

use std::collections::VecDeque;
use std::sync::Arc;

use h3o::CellIndex;
use hex_sim::Place;
use hex_terrain::{Ground, SpherePoint, SphereTerrain};

pub(crate) use self::border::{Borders, Kind, MAX_NEIGHBOURS};
pub(crate) use self::halo::{ACROSS, HALO};
pub(crate) use self::outline::{Corner, Heights};
pub(crate) use self::tidy::cut;
use crate::{Family, Site, lattice, sides};

/// The index of a node: [`BLOCK`] times its block, plus its place there.
pub(crate) type NodeId = u32;

/// No node, or no block.
pub(crate) const NONE: u32 = u32::MAX;

/// The nodes in a block.
pub(crate) const BLOCK: usize = 7;

pub(crate) const BASE_CELLS: usize = 122;

const BASE_BLOCKS: usize = BASE_CELLS.div_ceil(BLOCK);

#[derive(Clone, Copy, Debug)]
pub(crate) struct Node {
    pub(crate) cell: CellIndex,
    pub(crate) centre: SpherePoint,
    pub(crate) ground: Ground,
}

/// A node's area, latitude and longitude. Rules read them in each step, and working them out each
/// time would be too slow.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Measures {
    pub(crate) area_m2: f32,
    /// The latitude and longitude, in steps of [`DEGREE`](Self::DEGREE).
    lat_lng: [i32; 2],
}

impl Measures {
    /// The steps in a degree, each about a centimetre on Earth.
    const DEGREE: f64 = (1 << 23) as f64;

    fn of(site: &Site) -> Self {
        let lat_lng = [site.centre.lat(), site.centre.lng()]
            .map(|angle| (angle * Self::DEGREE).round() as i32);
        Self { area_m2: site.area_m2 as f32, lat_lng }
    }

    /// What a rule is told of `node`, whose measures these are.
    #[inline(always)]
    pub(crate) fn place(&self, node: &Node) -> Place {
        let [lat, lng] = self.lat_lng;
        let degrees = |steps: i32| f64::from(steps) * (1.0 / Self::DEGREE);
        Place::new(node.centre, (degrees(lat), degrees(lng)), node.ground, self.area_m2.into())
    }
}

/// What is known of up to seven sibling nodes together.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Block {
    /// The node whose children these are, or [`NONE`] for a block of base cells.
    pub(crate) parent: NodeId,
    /// The parent's centre, so that a scan of blocks touches no node.
    pub(crate) centre: SpherePoint,
    /// The resolution of the block's nodes.
    pub(crate) resolution: u8,
    /// How many nodes are in use. A free block has none.
    pub(crate) len: u8,
    /// A bit for each node that is a leaf.
    pub(crate) leaves: u8,
    /// A bit for each leaf that has an entry in [`Borders`].
    pub(crate) bordering: u8,
}

impl Block {
    pub(crate) fn is_all_leaves(&self) -> bool {
        self.refined() == 0
    }

    /// A bit for each node that has children.
    fn refined(&self) -> u8 {
        self.leaves ^ ((1 << self.len) - 1)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Tree {
    pub(crate) terrain: Arc<dyn SphereTerrain>,
    /// The radius of the sea's surface.
    pub(crate) radius_m: f64,
    /// No node's ground is higher than this.
    pub(crate) highest_mm: i32,
    pub(crate) blocks: Vec<Block>,
    pub(crate) nodes: Vec<Node>,
    pub(crate) measures: Vec<Measures>,
    /// By node, the block of its children. It is kept apart from `nodes`, so that walking down the
    /// tree reads less memory.
    child_blocks: Vec<u32>,
    /// The ring of each node. A pentagon has five sides, so its last link is [`NONE`].
    pub(crate) rings: Vec<[NodeId; 6]>,
    /// The halo of each block. Only the links of leaves that have six equal neighbours are kept up
    /// to date. The others may be stale, but are always valid indexes.
    pub(crate) halos: Vec<[NodeId; HALO]>,
    pub(crate) kinds: Vec<Kind>,
    pub(crate) borders: Borders,
    pub(crate) leaf_count: usize,
    pub(crate) leaves_by_resolution: [usize; 16],
    free_blocks: Vec<u32>,
    /// How many blocks were added or freed since they were last in order.
    untidy_blocks: usize,
}

impl Tree {
    /// A tree whose leaves are the base cells.
    pub(crate) fn new(terrain: Arc<dyn SphereTerrain>, radius_m: f64) -> Self {
        let site = |cell| Site::new(cell, lattice::centre(cell), &*terrain, radius_m);
        let sites: Vec<_> = CellIndex::base_cells().map(site).collect();
        let mut tree = Self {
            terrain,
            radius_m,
            highest_mm: 0,
            blocks: Vec::new(),
            nodes: Vec::new(),
            measures: Vec::new(),
            child_blocks: Vec::new(),
            rings: Vec::new(),
            halos: Vec::new(),
            kinds: Vec::new(),
            borders: Borders::default(),
            leaf_count: BASE_CELLS,
            leaves_by_resolution: std::array::from_fn(|at| if at == 0 { BASE_CELLS } else { 0 }),
            free_blocks: Vec::new(),
            untidy_blocks: 0,
        };
        for sites in sites.chunks(BLOCK) {
            tree.add_block(NONE, sites);
        }
        for (ring, site) in tree.rings.iter_mut().zip(&sites) {
            for (link, other) in ring.iter_mut().zip(sides::around(site.cell)) {
                *link = u8::from(other.base_cell()).into();
            }
        }
        (0..BASE_CELLS as NodeId).for_each(|id| tree.refresh_border(id));
        tree
    }

    #[inline]
    pub(crate) fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id as usize]
    }

    #[inline]
    pub(crate) fn kind(&self, id: NodeId) -> Kind {
        self.kinds[id as usize]
    }

    #[inline]
    pub(crate) fn site(&self, id: NodeId) -> Site {
        let Node { cell, centre, ground, .. } = *self.node(id);
        let area_m2 = self.measures[id as usize].area_m2.into();
        Site { cell, centre, ground, weight: self.kind(id).weight(), area_m2 }
    }

    #[inline]
    pub(crate) fn ring(&self, id: NodeId) -> &[NodeId] {
        &self.rings[id as usize][..self.kind(id).side_count()]
    }

    #[inline]
    pub(crate) fn parent(&self, id: NodeId) -> NodeId {
        self.blocks[id as usize / BLOCK].parent
    }

    /// The children of a node, of which a leaf has none.
    #[inline]
    pub(crate) fn children(&self, id: NodeId) -> std::ops::Range<NodeId> {
        if self.kind(id).is_leaf() {
            return 0..0;
        }
        let first = self.child_blocks[id as usize] * BLOCK as NodeId;
        first..first + 1 + self.kind(id).side_count() as NodeId
    }

    /// The resolutions from the coarsest leaf's to the finest's.
    pub(crate) fn resolutions(&self) -> std::ops::RangeInclusive<u8> {
        let mut present = (0..16).filter(|&at| self.leaves_by_resolution[usize::from(at)] > 0);
        let coarsest = present.next().unwrap_or(0);
        coarsest..=present.next_back().unwrap_or(coarsest)
    }

    /// How many cells have given way to their children.
    pub(crate) fn refined_count(&self) -> usize {
        self.blocks.len() - self.free_blocks.len() - BASE_BLOCKS
    }

    /// The node of `cell`, or else the leaf that holds it.
    pub(crate) fn descend(&self, cell: CellIndex) -> NodeId {
        let mut id = u8::from(cell.base_cell()).into();
        for _ in 0..u8::from(cell.resolution()) {
            if self.kind(id).is_leaf() {
                break;
            }
            id = self.child_holding(id, cell);
        }
        id
    }

    pub(crate) fn find(&self, cell: CellIndex) -> Option<NodeId> {
        Some(self.descend(cell))
            .filter(|&id| self.kind(id).resolution() == u8::from(cell.resolution()))
    }

    pub(crate) fn find_leaf(&self, cell: CellIndex) -> Option<NodeId> {
        self.find(cell).filter(|&id| self.kind(id).is_leaf())
    }

    /// Every node, in the order of H3's digits, each before its children.
    pub(crate) fn walk(&self) -> impl Iterator<Item = NodeId> {
        let mut stack: Vec<_> = (0..BASE_CELLS as NodeId).rev().collect();
        std::iter::from_fn(move || stack.pop().inspect(|&id| stack.extend(self.children(id).rev())))
    }

    /// Every node, by resolution and then in the order of H3's digits.
    pub(crate) fn by_resolution(&self) -> impl Iterator<Item = NodeId> {
        let mut queue: VecDeque<_> = (0..BASE_CELLS as NodeId).collect();
        std::iter::from_fn(move || queue.pop_front().inspect(|&id| queue.extend(self.children(id))))
    }

    pub(crate) fn leaves(&self) -> impl Iterator<Item = NodeId> {
        self.walk().filter(|&id| self.kind(id).is_leaf())
    }

    /// Whether `id` is still the node of `cell`, which a coarsening may have ended.
    pub(crate) fn holds(&self, id: NodeId, cell: CellIndex) -> bool {
        self.blocks[id as usize / BLOCK].len > 0 && self.node(id).cell == cell
    }

    /// Whether `id` is a leaf that touches no coarser one.
    pub(crate) fn can_refine(&self, id: NodeId) -> bool {
        let resolution = self.kind(id).resolution();
        self.kind(id).is_leaf()
            && resolution < Kind::FINEST
            && self.ring(id).iter().all(|&other| self.kind(other).resolution() == resolution)
    }

    /// Whether the children of `id` are leaves that touch no finer ones.
    pub(crate) fn can_coarsen(&self, id: NodeId) -> bool {
        // Each child is in the ring of a sibling, so this checks the children as well as the nodes
        // around them.
        let mut beside = self.children(id).flat_map(|child| self.ring(child));
        !self.kind(id).is_leaf() && beside.all(|&other| self.kind(other).is_leaf())
    }

    /// A cell and its children, whether or not they exist.
    pub(crate) fn family(&self, id: NodeId) -> Family {
        if self.kind(id).is_leaf() {
            Family::below(self.site(id), &*self.terrain, self.radius_m)
        } else {
            Family::of_sites(self.site(id), self.children(id).map(|child| self.site(child)))
        }
    }

    /// A cell and its children, wherever it is. Their sites are worked out only if they are read.
    pub(crate) fn family_of(&self, cell: CellIndex) -> Family {
        Family::unsurveyed(cell, self.terrain.clone(), self.radius_m)
    }

    /// Replaces a leaf that [`can_refine`](Self::can_refine) with the children in its `family`.
    pub(crate) fn refine(&mut self, id: NodeId, family: &Family) {
        self.child_blocks[id as usize] = self.add_block(id, family.children());
        self.set_leaf(id, false);
        self.leaf_count += family.children().len() - 1;
        let resolution = usize::from(self.kind(id).resolution());
        self.leaves_by_resolution[resolution] -= 1;
        self.leaves_by_resolution[resolution + 1] += family.children().len();
        for child in self.children(id) {
            for (side, cell) in sides::around(self.node(child).cell).enumerate() {
                let other = self.node_beside(id, cell);
                self.rings[child as usize][side] = other;
                if self.is_cousin(child, other) {
                    self.link_back(other, id, child);
                }
            }
        }
        self.refresh_borders_around(id);
    }

    /// Replaces the children of a node that [`can_coarsen`](Self::can_coarsen) with it.
    pub(crate) fn coarsen(&mut self, id: NodeId) {
        for child in self.children(id) {
            self.drop_border(child);
            for other in self.rings[child as usize] {
                if other != NONE && self.is_cousin(child, other) {
                    let links = self.rings[other as usize].iter_mut();
                    links.filter(|link| **link == child).for_each(|link| *link = id);
                }
            }
        }
        self.leaf_count -= self.children(id).len() - 1;
        let resolution = usize::from(self.kind(id).resolution());
        self.leaves_by_resolution[resolution] += 1;
        self.leaves_by_resolution[resolution + 1] -= self.children(id).len();
        let block = std::mem::replace(&mut self.child_blocks[id as usize], NONE);
        (self.blocks[block as usize].len, self.blocks[block as usize].leaves) = (0, 0);
        self.free_blocks.push(block);
        self.untidy_blocks += 1;
        self.set_leaf(id, true);
        self.refresh_borders_around(id);
    }

    /// The bytes that are allocated.
    pub(crate) fn byte_size(&self) -> usize {
        allocated(&self.blocks)
            + allocated(&self.nodes)
            + allocated(&self.measures)
            + allocated(&self.child_blocks)
            + allocated(&self.rings)
            + allocated(&self.halos)
            + allocated(&self.kinds)
            + allocated(&self.free_blocks)
            + self.borders.byte_size()
    }

    #[inline]
    fn child_holding(&self, id: NodeId, cell: CellIndex) -> NodeId {
        self.children(id).start + self.kind(id).place_of(cell) as NodeId
    }

    /// The node of a `cell` that touches a child of `id`, or else the leaf that holds it.
    fn node_beside(&self, id: NodeId, cell: CellIndex) -> NodeId {
        let resolution = self.kind(id).resolution();
        let holds =
            |&other: &NodeId| path(self.node(other).cell, resolution) == path(cell, resolution);
        let holder = std::iter::once(id).chain(self.ring(id).iter().copied()).find(holds);
        let holder = holder.expect("children touch only the neighbours of their parent");
        if self.kind(holder).is_leaf() { holder } else { self.child_holding(holder, cell) }
    }

    /// Whether two nodes have the same resolution and different parents.
    fn is_cousin(&self, id: NodeId, other: NodeId) -> bool {
        self.kind(id).resolution() == self.kind(other).resolution()
            && id as usize / BLOCK != other as usize / BLOCK
    }

    /// Makes the ring of `id` link to a new `child` in place of its `parent`. Up to two sides link
    /// to the parent, and only the one that touches this child changes.
    fn link_back(&mut self, id: NodeId, parent: NodeId, child: NodeId) {
        let mut towards = (0..6).filter(|&side| self.rings[id as usize][side] == parent);
        let first = towards.next().expect("touching is mutual");
        let misses = || sides::around(self.node(id).cell).nth(first) != Some(self.node(child).cell);
        let side = towards.next().filter(|_| misses()).unwrap_or(first);
        self.rings[id as usize][side] = child;
    }

    fn set_leaf(&mut self, id: NodeId, is_leaf: bool) {
        let (block, bit) = (&mut self.blocks[id as usize / BLOCK], 1 << (id as usize % BLOCK));
        block.leaves = if is_leaf { block.leaves | bit } else { block.leaves & !bit };
        self.kinds[id as usize] = self.kind(id).with_leaf(is_leaf);
    }

    fn add_block(&mut self, parent: NodeId, sites: &[Site]) -> u32 {
        let node = |&Site { cell, centre, ground, .. }| Node { cell, centre, ground };
        let block = Block {
            parent,
            centre: sites[0].centre,
            resolution: sites[0].cell.resolution().into(),
            len: sites.len() as u8,
            leaves: (1 << sites.len()) - 1,
            bordering: 0,
        };
        let index = self.free_blocks.pop().unwrap_or_else(|| {
            let count = self.blocks.len() + 1;
            grow(&mut self.blocks, count, block);
            grow(&mut self.nodes, count * BLOCK, node(&sites[0]));
            grow(&mut self.measures, count * BLOCK, Measures::default());
            grow(&mut self.child_blocks, count * BLOCK, NONE);
            grow(&mut self.rings, count * BLOCK, [NONE; 6]);
            grow(&mut self.halos, count, [0; HALO]);
            grow(&mut self.kinds, count * BLOCK, Kind::default());
            self.borders.cover(count * BLOCK);
            count as u32 - 1
        });
        self.blocks[index as usize] = block;
        self.untidy_blocks += 1;
        for (id, site) in (index as usize * BLOCK..).zip(sites) {
            (self.nodes[id], self.rings[id]) = (node(site), [NONE; 6]);
            (self.kinds[id], self.measures[id]) = (Kind::of_leaf(site.cell), Measures::of(site));
            self.highest_mm = self.highest_mm.max(site.ground.height_mm);
        }
        index
    }
}

/// The base cell and the digits of `cell` down to `resolution`, three bits a digit.
#[inline]
pub(crate) fn path(cell: CellIndex, resolution: u8) -> u64 {
    (u64::from(cell) & ((1 << 52) - 1)) >> (3 * (Kind::FINEST - resolution))
}

/// Which child of its ancestor at `resolution - 1` holds `cell`.
#[inline]
pub(crate) fn digit(cell: CellIndex, resolution: u8) -> usize {
    path(cell, resolution) as usize & 7
}

/// Lengthens `items` to at least `len`. It keeps an eighth in hand, where `Vec` would double.
#[inline]
pub(crate) fn grow<T: Clone>(items: &mut Vec<T>, len: usize, filler: T) {
    if len > items.capacity() {
        items.reserve_exact(len + len / 8 - items.len());
    }
    items.resize(len.max(items.len()), filler);
}

pub(crate) fn allocated<T>(items: &Vec<T>) -> usize {
    items.capacity() * size_of::<T>()
}
