//! The map: continents, rivers, and where the players start.

use hex_world::prelude::*;
use hex_world::terrain::river_course;

use super::marching::Atlas;
use super::{Ground, PLAYERS, Result, RiversField, Tile, World};

/// Fills an empty world with land and sea, and lets rivers run down from the hills.
pub(super) fn draw_up(world: &mut World, seed: u64) -> Result {
    let map = *world.shape();
    let settings =
        TerrainSettings { scale: (map.width() / 3).max(4), sea_level: 0, ..Default::default() };
    let tiles =
        Terrain::with_settings(seed, settings)?.wrapping(map).map("strategy 1", |_, land| {
            let ground = match land.biome {
                biome if biome.is_sea() => Ground::Sea,
                Biome::Forest => Ground::Forest,
                Biome::Hills => Ground::Hills,
                Biome::Mountain | Biome::Snow => Ground::Mountain,
                _ => Ground::Plains,
            };
            Tile { ground, metres: (land.height_mm / 1000) as i16, ..Tile::EMPTY }
        });
    world.fill_from(map.bounds().ok_or("the map has no edge")?, &tiles)?;

    let mut springs: Vec<_> =
        map.positions().filter(|&at| world.get_cell(at).ground == Ground::Hills).collect();
    springs.sort_by_cached_key(|&at| Context::on_plane(seed, 0, at).random(0));
    for spring in springs.into_iter().take(map.width() as usize / 3) {
        let height = |at| {
            Some(world.get_cell(at))
                .filter(|it| it.ground != Ground::Sea)
                .map(|it| it.metres.into())
        };
        let course = river_course(map, spring, height, |edge| world.has_edge::<RiversField>(edge));
        course.into_iter().try_for_each(|edge| world.set_edge::<RiversField>(edge, true))?;
    }
    Ok(())
}

/// A site for each capital. All are on the coast of a large continent, have about as much open land
/// around them, and lie far apart.
pub(super) fn fair_starts(world: &World, atlas: &Atlas) -> Result<Vec<Axial>> {
    let map = *world.shape();
    let largest =
        |areas: &Components<_>| areas.iter().map(|area| area.cell_count()).max().unwrap_or(0);
    let (large_land, large_sea) = (largest(&atlas.land.areas) / 4, largest(&atlas.sea.areas) / 4);
    let is_ocean = |at| atlas.sea.areas.area(at).is_some_and(|sea| sea.cell_count() >= large_sea);
    let continents = atlas.land.areas.iter().filter(|area| area.cell_count() >= large_land);
    let coast =
        continents.flat_map(|area| area.cells()).filter(|&at| map.ring(at, 1).any(is_ocean));

    let open_land =
        |at| map.range(at, 3).filter(|&cell| world.get_cell(cell).ground.is_open()).count();
    let sites = coast.filter(|&at| (20..=26).contains(&open_land(at)));
    Some(map.spread(sites, PLAYERS.len())).filter(|starts| starts.len() == PLAYERS.len()).ok_or(
        "this map has too little coast for eight players; try another seed or a larger size".into(),
    )
}
