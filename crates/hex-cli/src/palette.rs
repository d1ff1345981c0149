//! How the built-in cell looks in a picture.

use anyhow::Result;
use hex_world::io::Rgb;
use hex_world::prelude::*;
use hex_world::terrain::Ground;

use crate::resources::World;

pub(crate) const ROUTE_COLOR: Rgb = [255, 40, 110];

const DISTINCT: [Rgb; 12] = [
    [236, 226, 198],
    [86, 170, 236],
    [120, 200, 100],
    [240, 110, 90],
    [190, 140, 240],
    [248, 196, 70],
    [70, 204, 188],
    [240, 140, 196],
    [176, 132, 92],
    [110, 124, 232],
    [188, 212, 80],
    [156, 166, 178],
];

#[derive(Clone, Copy, clap::ValueEnum)]
pub(crate) enum Palette {
    /// Colours are biomes, as `generate` writes them
    Terrain,
    /// Colours are told apart, and darker where low
    Distinct,
    /// Heights, from dark to white
    Height,
}

impl Palette {
    /// `Height` for a heightmap. `Terrain` for a world that has scenery, or whose first cells could
    /// have been generated.
    pub(crate) fn guess(world: &World) -> Result<Self> {
        if world.generator().is_none() && is_heightmap(world)? {
            return Ok(Self::Height);
        }
        let fits = |cell: Cell| {
            let is_under_water = cell.height < Ground::CELL_SEA_LEVEL;
            cell.height > 0
                && Biome::from_color(cell.color).map(Biome::is_sea) == Some(is_under_water)
        };
        let sample: Vec<_> = world.filled_cells().take(4096).collect::<Result<_, _>>()?;
        let fitting = sample.iter().filter(|(_, cell)| fits(*cell)).count();
        let is_terrain = world.generator().is_some() || fitting * 10 > sample.len() * 9;
        Ok(if is_terrain { Self::Terrain } else { Self::Distinct })
    }

    #[inline]
    pub(crate) fn color(self, cell: Cell) -> Option<Rgb> {
        let height = u32::from(cell.height);
        let (base, brightness) = match (self, Biome::from_color(cell.color)) {
            (Self::Height, _) => ([255; 3], 40 + height * 216 / 255),
            _ if !cell.is_filled() => return None,
            (Self::Terrain, Some(biome)) => (biome.rgb(), 136 + height * 7 / 8),
            _ => {
                let (round, index) = ((cell.color - 1) / 12, (cell.color - 1) % 12);
                let shade = if height == 0 { 256 } else { 80 + height * 176 / 255 };
                (DISTINCT[usize::from(index)], shade * (4 - u32::from(round % 3)) / 4)
            }
        };
        Some(base.map(|part| (u32::from(part) * brightness / 256).min(255) as u8))
    }
}

/// Whether the cells have heights and all have colour 1, as those of a heightmap do. As terrain,
/// that colour would be the deep ocean.
fn is_heightmap(world: &World) -> Result<bool> {
    let mut has_heights = false;
    for filled in world.filled_cells() {
        let (_, cell) = filled?;
        if cell.color != 1 {
            return Ok(false);
        }
        has_heights |= cell.height > 0;
    }
    Ok(has_heights)
}
