//! Fills a strategy map with terrain, and prints it in colour.
//!
//! `cargo run --example terrain -- [SEED]`

use hex_world::Rectangle;
use hex_world::prelude::*;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let seed = std::env::args().nth(1).map_or(Ok(7), |seed| seed.parse())?;
    // A small map needs small continents.
    let settings = TerrainSettings { scale: 16, ..TerrainSettings::default() };
    let map = Rectangle::new(38, 24)?;
    let mut world: AlwaysResidentWorld<Rectangle> = AlwaysResidentWorld::with_shape(map);
    world.fill_from(Region::around((0, 0), 64), &Terrain::with_settings(seed, settings)?)?;

    for row in 0..map.height().into() {
        print!("{}", if row % 2 == 1 { " " } else { "" });
        for position in (0..map.width().into()).filter_map(|column| map.position(column, row)) {
            let biome = Biome::from_color(world.get_cell(position).color).ok_or("not terrain")?;
            let [red, green, blue] = biome.rgb();
            let sign = if biome.is_sea() { '~' } else { '#' };
            print!("\x1b[38;2;{red};{green};{blue}m{sign}{sign}");
        }
        println!("\x1b[0m");
    }
    Ok(())
}
