//! Rains on generated terrain for two years, and writes an animation of rivers and plants.
//!
//! `cargo run --release --example ecosystem -- [OUT.gif]`

use std::fs::File;
use std::path::PathBuf;

use hex_world::Rectangle;
use hex_world::prelude::*;
use hex_world::sim::{EcoCell, Ecosystem};

type World = AlwaysResidentWorld<Rectangle, EcoCell>;

const SIDE: u16 = 160;
/// The pixels along each side of a cell.
const ZOOM: u16 = 4;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let default = || std::env::temp_dir().join("ecosystem.gif");
    let path = std::env::args_os().nth(1).map_or_else(default, PathBuf::from);

    let settings = TerrainSettings { octaves: 6, sea_level: -10, ..TerrainSettings::default() };
    let ground = Terrain::with_settings(1, settings)?
        .map("ecosystem 1", |_, ground| EcoCell::new(ground.height_mm, 1));
    let mut world = World::with_shape(Rectangle::new(SIDE.into(), SIDE.into())?);
    world.fill_from(Region::around((0, 0), SIDE.into()), &ground)?;

    let (rule, water) = (Ecosystem::default(), total_water(&world));
    let mut gif = gif::Encoder::new(File::create(&path)?, SIDE * ZOOM, SIDE * ZOOM, &[])?;
    gif.set_repeat(gif::Repeat::Infinite)?;
    while world.tick() < 2 * u64::from(rule.year) {
        gif.write_frame(&picture(&world))?;
        for _ in 0..12 {
            step_simulation(&mut world, &rule)?;
        }
    }
    gif.into_inner()?;
    println!("water: {water} before, {} after", total_water(&world));
    println!("wrote {}", path.display());
    Ok(())
}

fn total_water(world: &World) -> u128 {
    world.shape().positions().map(|position| world.get_cell(position).total_water()).sum()
}

/// Draws cells as bricks, with odd rows shifted by half of one.
fn picture(world: &World) -> gif::Frame<'static> {
    let (side, zoom) = (i64::from(SIDE * ZOOM), i64::from(ZOOM));
    let pixel = |i: i64| {
        let row = i / side / zoom;
        let column = (i % side - row % 2 * zoom / 2) / zoom;
        world.shape().position(column, row).map_or([0; 3], |at| world.get_cell(at).rgb(1))
    };
    let rgb: Vec<u8> = (0..side * side).flat_map(pixel).collect();
    gif::Frame { delay: 10, ..gif::Frame::from_rgb_speed(SIDE * ZOOM, SIDE * ZOOM, &rgb, 30) }
}
