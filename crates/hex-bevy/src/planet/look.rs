//! How a planet's leaves are drawn.

use std::fmt;

use bevy_ecs::prelude::*;
use hex_world::globe::{Leaf, PatchId, Planet};
use hex_world::{Cell, Schema};

use crate::PlanetMeshes;

type OfLeaf<S, T> = Box<dyn Fn(Leaf<S>) -> T + Send + Sync>;

/// Has a planet meshed, with a colour for each leaf. Put it beside a [`PlanetWorld`](crate::PlanetWorld),
/// and insert another to change everything.
///
/// # Examples
///
/// ```
/// use hex_bevy::PlanetLook;
/// use hex_world::Cell;
///
/// let look = PlanetLook::<Cell>::new(|leaf| leaf.ground.biome.rgb())
///     .with_height(|leaf| leaf.ground.height_mm.max(0) + 1000 * i32::from(leaf.state.height));
/// ```
#[derive(Component)]
#[require(PlanetMeshes)]
#[cfg_attr(feature = "render", require(crate::HoveredLeaf))]
pub struct PlanetLook<S: Schema = Cell> {
    color: OfLeaf<S, [u8; 3]>,
    pub(super) height_mm: Option<OfLeaf<S, i32>>,
}

impl<S: Schema> PlanetLook<S> {
    /// Takes the function that gives a leaf's colour, in sRGB.
    pub fn new(color: impl Fn(Leaf<S>) -> [u8; 3] + Send + Sync + 'static) -> Self {
        Self { color: Box::new(color), height_mm: None }
    }

    /// Takes the function that gives a leaf's height, in millimetres above sea level, so that
    /// digging and floods show. Without one, land is at the terrain's height and the sea is flat.
    #[must_use]
    pub fn with_height(self, height_mm: impl Fn(Leaf<S>) -> i32 + Send + Sync + 'static) -> Self {
        Self { height_mm: Some(Box::new(height_mm)), ..self }
    }

    pub(super) fn colors(&self, planet: &Planet<S>, patch: PatchId) -> Vec<[u8; 3]> {
        let mut colors = Vec::with_capacity(49);
        planet.patch_leaves(patch).for_each(|leaf| colors.push((self.color)(leaf)));
        colors
    }
}

impl<S: Schema> fmt::Debug for PlanetLook<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("PlanetLook")
    }
}
