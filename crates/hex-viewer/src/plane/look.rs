//! The colours and heights of cells.

use bevy::color::{ColorToPacked, Hsva, Srgba};
use bevy::prelude::Resource;
use hex_bevy::{PlaneLook, Tile};
use hex_world::prelude::*;
use hex_world::terrain::Ground;

use super::Plane;
use super::rule::{ASH, FIRE};
use crate::palette::{grain, sea, shaded};

/// How high one step of a cell's height is drawn, in cell radii.
const RISE: f32 = 0.3;

/// The height that the sea fills up to: that of generated terrain, or 0 in any other world.
#[derive(Resource, Clone, Copy)]
pub(super) struct SeaLevel(pub(super) u8);

impl SeaLevel {
    /// Terrain that was baked into a file is known by its cells: sea is low, and land is high.
    pub(super) fn of<H: Shape>(world: &Plane<H>) -> Result<Self, StoreError> {
        let is_ground = |cell: Cell| {
            Biome::from_color(cell.color)
                .is_some_and(|biome| biome.is_sea() == (cell.height < Ground::CELL_SEA_LEVEL))
                && cell.height > 0
        };
        let sample: Vec<_> = world.filled_cells().take(4096).collect::<Result<_, _>>()?;
        let fitting = sample.iter().filter(|(_, cell)| is_ground(*cell)).count();
        let is_terrain = world.generator().is_some() || fitting * 4 > sample.len() * 3;
        Ok(Self(if is_terrain { Ground::CELL_SEA_LEVEL } else { 0 }))
    }

    pub(super) fn look(self) -> PlaneLook {
        PlaneLook::new(move |position, cell| Some(self.tile(position, cell)))
    }

    fn tile(self, position: Axial, cell: Cell) -> Tile {
        let is_sea = Biome::from_color(cell.color).is_some_and(Biome::is_sea);
        let above = f32::from(cell.height) - f32::from(self.0);
        let grain = grain(Context::on_plane(0, 0, position).id);
        let (height, variation) = match cell.color {
            0 => (0.0, 0.1),
            _ if is_sea && above < 0.0 => (0.0, 0.035),
            // Trees and flames stand out from the ground, each to a height of its own.
            FIRE => (0.9 + RISE * above.max(0.0) + 0.4 * grain, 0.2),
            _ if self.0 > 0 && cell.color == Biome::Forest.color() => {
                (0.75 + RISE * above.max(0.0) + 0.3 * grain, 0.13)
            }
            _ => (0.25 + RISE * above.max(0.0), 0.05),
        };
        Tile { color: shaded(self.color(cell), 1.0 + variation * grain), height }
    }

    pub(super) fn color(self, cell: Cell) -> [u8; 3] {
        match (Biome::from_color(cell.color), cell.color) {
            (Some(Biome::Ocean | Biome::Shallows), _) if cell.height < self.0 => {
                sea(f32::from(self.0 - cell.height - 1) / 3.0)
            }
            (Some(biome), _) => biome.rgb(),
            (None, 0) => [38, 42, 52],
            (None, FIRE) => [255, 120, 24],
            (None, ASH) => [58, 52, 50],
            // The golden angle keeps the hues of nearby numbers apart.
            (None, other) => Srgba::from(Hsva::hsv(f32::from(other) * 137.5 % 360.0, 0.6, 0.9))
                .to_u8_array_no_alpha(),
        }
    }
}
