//! Triangles for any renderer, in patches.

use std::ops::Range;

use h3o::{CellIndex, Resolution};
use hex_core::Schema;

use crate::tree::{BASE_CELLS, Corner, Heights, NodeId, Tree};
use crate::vector::Vector;
use crate::{Leaf, Planet, Transition};

/// How many resolutions a patch's leaves are below the cell that names it.
const DEPTH: u8 = 2;

/// Patches round their positions differently, which would open cracks far thinner than a pixel. So
/// a corner that is shared with another patch moves out by this part of its distance from the
/// leaf's centre.
const OVERLAP: f64 = 1.0 / 2048.0;

/// Names a patch: the up to 49 leaves that have the same grandparent. A base cell's patch also has
/// the leaves too coarse to have one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PatchId(CellIndex);

impl PatchId {
    /// The patch that draws `cell` while it is a leaf.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_globe::{PatchId, Planet, PlanetConfig};
    /// # let planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
    /// # let paris = planet.leaf_at(48.9, 2.3)?.cell;
    /// let patch = PatchId::of(paris);
    /// assert!(planet.patch_leaves(patch).any(|leaf| leaf.cell == paris));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn of(cell: CellIndex) -> Self {
        Self::above(cell, DEPTH)
    }

    /// The grandparent.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_globe::{CellIndex, PatchId};
    /// let garden = CellIndex::try_from(0x8a1fb46622dffff)?; // It has resolution 10.
    /// assert_eq!(u8::from(PatchId::of(garden).cell().resolution()), 8);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn cell(self) -> CellIndex {
        self.0
    }

    fn above(cell: CellIndex, levels: u8) -> Self {
        let coarser = Resolution::try_from(u8::from(cell.resolution()).saturating_sub(levels));
        Self(coarser.ok().and_then(|coarser| cell.parent(coarser)).unwrap_or(cell))
    }
}

/// The surface of one patch. Each leaf has vertices of its own, so it can have its own colour.
///
/// Unless you give heights, land is drawn at its own and the sea flat. Neighbouring patches overlap
/// by a two-thousandth of a cell, so that rounding opens no crack between them.
///
/// # Examples
///
/// ```
/// # use hex_globe::{PatchId, PatchMesh, Planet, PlanetConfig, Viewpoint};
/// # let planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
/// # let paris = planet.leaf_at(48.9, 2.3)?.cell;
/// let mesh: PatchMesh = planet.patch_mesh(PatchId::of(paris)).unwrap();
/// let camera = planet.position_of(Viewpoint::new(48.9, 2.3, 1000.0)?);
/// let translation = [0, 1, 2].map(|axis| (mesh.origin[axis] - camera[axis]) as f32);
/// assert!(translation.iter().all(|metres| metres.abs() < 2e6));
/// assert_eq!((mesh.positions.len(), mesh.indices.len()), (1 + 6, 6 * 3));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct PatchMesh {
    /// What the positions are measured from, in metres from the planet's centre. Subtract the
    /// camera's position from it before converting to `f32`.
    pub origin: [f64; 3],
    /// Each vertex, in metres from the origin.
    pub positions: Vec<[f32; 3]>,
    /// For each vertex, the unit normal of its leaf.
    pub normals: Vec<[f32; 3]>,
    /// Three vertices for each triangle, anticlockwise from outside.
    pub indices: Vec<u32>,
    /// The leaves, in the order of [`Planet::patch_leaves`].
    pub leaves: Vec<MeshLeaf>,
}

/// One leaf of a [`PatchMesh`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MeshLeaf {
    /// Its H3 index.
    pub cell: CellIndex,
    /// Its vertices: first its centre, and then its outline, anticlockwise.
    pub vertices: Range<u32>,
}

impl PatchMesh {
    /// Two vertices for each line of each leaf's outline, for a wireframe.
    #[doc(alias = "wireframe")]
    pub fn outline_indices(&self) -> Vec<u32> {
        self.indices
            .as_chunks::<3>()
            .0
            .iter()
            .flat_map(|triangle| [triangle[1], triangle[2]])
            .collect()
    }

    /// Repeats a value for each leaf, such as its colour, for each of that leaf's vertices.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_globe::{Planet, PlanetConfig};
    /// # let board: Planet = Planet::fixed(PlanetConfig::with_seed(7).resolution(1))?;
    /// let patch = board.patches()[0];
    /// let mesh = board.patch_mesh(patch).unwrap();
    /// let heights = mesh.per_vertex(board.patch_leaves(patch).map(|leaf| leaf.ground.height_mm));
    /// assert_eq!(heights.len(), mesh.positions.len());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn per_vertex<T: Clone>(&self, per_leaf: impl IntoIterator<Item = T>) -> Vec<T> {
        let mut values = Vec::with_capacity(self.positions.len());
        for (leaf, value) in self.leaves.iter().zip(per_leaf) {
            values.resize(leaf.vertices.end as usize, value);
        }
        values
    }
}

impl<S: Schema> Planet<S> {
    /// Every patch that has a leaf, ascending. Together they cover the planet with no hole.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_globe::{Planet, PlanetConfig};
    /// # let board: Planet = Planet::fixed(PlanetConfig::with_seed(7).resolution(1))?;
    /// let drawn = board.patches().into_iter().flat_map(|patch| board.patch_leaves(patch));
    /// assert_eq!(drawn.count(), board.leaf_count());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn patches(&self) -> Vec<PatchId> {
        let has_leaves = |&id: &NodeId| patch_nodes(&self.tree, id).next().is_some();
        let roots = self.tree.walk().filter(has_leaves);
        let mut patches: Vec<_> = roots.map(|id| PatchId(self.tree.node(id).cell)).collect();
        patches.sort_unstable();
        patches
    }

    /// The patches, ascending, whose meshes were changed, made or ended by `transitions`, which
    /// must run up to the present. Replace them all in one frame, or a hole shows in between.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_globe::{PatchId, Planet, PlanetConfig, Viewpoint};
    /// # let mut planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
    /// let orbit = [Viewpoint::new(48.9, 2.3, 30_000_000.0)?];
    /// planet.update(&orbit)?;
    /// let stale = planet.patches_changed_by(planet.transitions());
    /// assert!(stale.contains(&PatchId::of(planet.leaf_at(48.9, 2.3)?.cell)));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn patches_changed_by(&self, transitions: &[Transition]) -> Vec<PatchId> {
        let mut patches = Vec::new();
        for transition in transitions {
            let cell = transition.parent();
            patches.extend([PatchId::of(cell), PatchId::above(cell, DEPTH - 1)]);
            // If the cell is gone, its parent's coarsening is among the transitions.
            for &other in self.tree.find(cell).map_or(&[][..], |id| self.tree.ring(id)) {
                let levels = DEPTH - u8::from(!self.tree.kind(other).is_leaf());
                patches.push(PatchId::above(self.tree.node(other).cell, levels));
            }
        }
        patches.sort_unstable();
        patches.dedup();
        patches
    }

    /// The leaves of a patch, in the order of its mesh. Colour it anew from these after a step.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_globe::{PatchId, Planet, PlanetConfig};
    /// # let board: Planet = Planet::fixed(PlanetConfig::with_seed(7).resolution(1))?;
    /// let patch = PatchId::of(board.leaf_at(48.9, 2.3)?.cell);
    /// assert_eq!(board.patch_leaves(patch).count(), 7);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn patch_leaves(&self, patch: PatchId) -> impl Iterator<Item = Leaf<S>> {
        let root = self.tree.find(patch.0);
        root.into_iter().flat_map(|root| patch_nodes(&self.tree, root)).map(|id| self.leaf_of(id))
    }

    /// The mesh of a patch, or `None` if it has no leaf.
    ///
    /// # Examples
    ///
    /// ```
    /// use hex_globe::{Planet, PlanetConfig};
    ///
    /// let planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
    /// for patch in planet.patches() {
    ///     let mesh = planet.patch_mesh(patch).unwrap();
    ///     let colors = mesh.per_vertex(planet.patch_leaves(patch).map(|leaf| leaf.ground.biome.rgb()));
    ///     assert_eq!(colors.len(), mesh.positions.len());
    /// }
    /// # Ok::<(), hex_globe::PlanetError>(())
    /// ```
    pub fn patch_mesh(&self, patch: PatchId) -> Option<PatchMesh> {
        mesh(&self.tree, self.tree.find(patch.0)?, None)
    }

    /// As [`patch_mesh`](Self::patch_mesh), with each leaf at the height that you give it, in
    /// millimetres above sea level. A height below 0 is drawn there.
    ///
    /// When heights change, replace the [`patches_around`](Self::patches_around) those leaves.
    ///
    /// # Examples
    ///
    /// ```
    /// use hex_core::Cell;
    /// use hex_globe::{Leaf, Planet, PlanetConfig};
    ///
    /// let mut planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
    /// let height_mm = |leaf: Leaf<Cell>| i32::from(leaf.state.height) * 100_000;
    /// let mound = planet.leaf_at(0.0, 0.0)?.cell;
    /// planet.set_state(mound, Cell { color: 1, height: 90, age: 0 })?;
    /// for patch in planet.patches_around([mound]) {
    ///     assert_ne!(planet.patch_mesh_with(patch, height_mm), planet.patch_mesh_with(patch, |_| 0));
    /// }
    /// # Ok::<(), hex_globe::PlanetError>(())
    /// ```
    pub fn patch_mesh_with(
        &self,
        patch: PatchId,
        height_mm: impl Fn(Leaf<S>) -> i32,
    ) -> Option<PatchMesh> {
        mesh(&self.tree, self.tree.find(patch.0)?, Some(&|id| height_mm(self.leaf_of(id))))
    }

    /// The patches, ascending, whose meshes depend on the heights of these leaves: their own, and
    /// their neighbours'. Replace them all in one frame, or a hole shows in between. Cells that are
    /// not leaves are ignored.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_globe::{Planet, PlanetConfig};
    /// # let planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
    /// # let paris = planet.leaf_at(48.9, 2.3)?.cell;
    /// // Each base cell is a patch by itself, so these are the leaf's and its six neighbours'.
    /// assert_eq!(planet.patches_around([paris]).len(), 7);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn patches_around(&self, leaves: impl IntoIterator<Item = CellIndex>) -> Vec<PatchId> {
        let tree = &self.tree;
        let leaves = leaves.into_iter().filter_map(|cell| tree.find_leaf(cell));
        let near = leaves.flat_map(|id| tree.neighbours(id).iter().copied().chain([id]));
        let mut patches: Vec<_> = near.map(|id| PatchId::of(tree.node(id).cell)).collect();
        patches.sort_unstable();
        patches.dedup();
        patches
    }
}

/// The leaves of the patch that `root` names.
fn patch_nodes(tree: &Tree, root: NodeId) -> impl Iterator<Item = NodeId> {
    let is_base = (root as usize) < BASE_CELLS;
    let coarse = is_base.then(|| std::iter::once(root).chain(tree.children(root)));
    let grandchildren = tree.children(root).flat_map(|child| tree.children(child));
    coarse.into_iter().flatten().chain(grandchildren).filter(|&id| tree.kind(id).is_leaf())
}

/// The node that names the patch of a leaf.
fn patch_root(tree: &Tree, leaf: NodeId) -> NodeId {
    (0..DEPTH).fold(leaf, |id, _| if (id as usize) < BASE_CELLS { id } else { tree.parent(id) })
}

fn mesh(tree: &Tree, root: NodeId, heights: Heights) -> Option<PatchMesh> {
    let count = Some(patch_nodes(tree, root).count()).filter(|&count| count > 0)?;
    let origin = tree.centre_position(root, tree.height_mm(root, None));
    let mut mesh = PatchMesh {
        origin: origin.0,
        positions: Vec::with_capacity(count * 8),
        normals: Vec::with_capacity(count * 8),
        indices: Vec::with_capacity(count * 21),
        leaves: Vec::with_capacity(count),
    };
    let (mut corners, mut spokes) = (Vec::new(), Vec::new());
    for id in patch_nodes(tree, root) {
        let centre = tree.centre_position(id, tree.height_mm(id, heights));
        tree.outline(id, &mut corners);
        spokes.clear();
        spokes.extend(corners.iter().map(|corner: &Corner| {
            let on_rim = corner.between.iter().any(|&other| patch_root(tree, other) != root);
            (tree.corner_position(id, corner, heights) - centre)
                * if on_rim { 1.0 + OVERLAP } else { 1.0 }
        }));
        mesh.add_fan(tree.node(id).cell, centre - origin, &spokes);
    }
    Some(mesh)
}

impl PatchMesh {
    fn add_fan(&mut self, cell: CellIndex, centre: Vector, spokes: &[Vector]) {
        let first = self.positions.len() as u32;
        self.positions.push(centre.to_f32());
        let (mut normal, mut before) = (Vector::default(), spokes.len() - 1);
        for (i, &spoke) in spokes.iter().enumerate() {
            self.positions.push((centre + spoke).to_f32());
            self.indices.extend([first, first + 1 + before as u32, first + 1 + i as u32]);
            (normal, before) = (normal + spokes[before].cross(spoke), i);
        }
        self.normals.resize(self.positions.len(), normal.unit().to_f32());
        self.leaves.push(MeshLeaf { cell, vertices: first..self.positions.len() as u32 });
    }
}
