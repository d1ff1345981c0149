//! The heights at which a planet's leaves are shown.
//!
//! A corner is drawn from the heights of three leaves, which may be in three patches. If one patch
//! were rebuilt with a new height and the others were not, a hole would open. So meshes are built
//! from the heights kept here, and never from the states themselves. A new height is *let in* only
//! in a frame that rebuilds all patches around it.

use ahash::AHashMap;
use hex_world::Schema;
use hex_world::globe::{CellIndex, Leaf, MeshLeaf, PatchId, PatchMesh, Planet, RayHit};

use crate::PlanetLook;

/// The heights of the leaves that are not shown as the terrain alone would have them.
#[derive(Debug, Default)]
pub(super) struct ShownHeights(AHashMap<CellIndex, i32>);

impl ShownHeights {
    pub(super) fn clear(&mut self) {
        self.0.clear();
    }

    pub(super) fn mesh<S: Schema>(&self, planet: &Planet<S>, patch: PatchId) -> Option<PatchMesh> {
        if self.0.is_empty() {
            return planet.patch_mesh(patch);
        }
        planet.patch_mesh_with(patch, |leaf| self.of(&leaf))
    }

    pub(super) fn cast_ray<S: Schema>(
        &self,
        planet: &Planet<S>,
        origin: [f64; 3],
        direction: [f64; 3],
    ) -> Option<RayHit<S>> {
        if self.0.is_empty() {
            return planet.cast_ray(origin, direction);
        }
        planet.cast_ray_with(origin, direction, |leaf| self.of(&leaf))
    }

    /// Lets in the heights of a patch's new leaves, and forgets those of its `old` that are gone.
    pub(super) fn follow_leaves<S: Schema>(
        &mut self,
        (planet, look): (&Planet<S>, &PlanetLook<S>),
        patch: PatchId,
        old: &[MeshLeaf],
    ) {
        if self.is_idle(look) {
            return;
        }
        let mut gone: Vec<_> = old.iter().rev().map(|leaf| leaf.cell).collect();
        for leaf in planet.patch_leaves(patch) {
            match gone.iter().rposition(|&cell| cell == leaf.cell) {
                Some(place) => _ = gone.remove(place),
                None => _ = self.let_in(leaf, look),
            }
        }
        gone.iter().for_each(|cell| _ = self.0.remove(cell));
    }

    /// Lets in the heights of a patch, and adds the leaves whose heights changed to `moved`.
    pub(super) fn catch_up<S: Schema>(
        &mut self,
        (planet, look): (&Planet<S>, &PlanetLook<S>),
        patch: PatchId,
        moved: &mut Vec<CellIndex>,
    ) {
        if !self.is_idle(look) {
            let changed = planet.patch_leaves(patch).filter(|&leaf| self.let_in(leaf, look));
            changed.for_each(|leaf| moved.push(leaf.cell));
        }
    }

    fn is_idle<S: Schema>(&self, look: &PlanetLook<S>) -> bool {
        self.0.is_empty() && look.height_mm.is_none()
    }

    fn of<S>(&self, leaf: &Leaf<S>) -> i32 {
        self.0.get(&leaf.cell).copied().unwrap_or(plain(leaf))
    }

    /// Takes on the height that the look gives a leaf now, and returns whether that is a change.
    fn let_in<S: Schema>(&mut self, leaf: Leaf<S>, look: &PlanetLook<S>) -> bool {
        let plain = plain(&leaf);
        let height = look.height_mm.as_ref().map_or(plain, |height_mm| height_mm(leaf));
        let old = if height == plain {
            self.0.remove(&leaf.cell)
        } else {
            self.0.insert(leaf.cell, height)
        };
        old.unwrap_or(plain) != height
    }
}

fn plain<S>(leaf: &Leaf<S>) -> i32 {
    leaf.ground.height_mm.max(0)
}
