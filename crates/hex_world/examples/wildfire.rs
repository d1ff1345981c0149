//! A model of your own: wildfire in a west wind, written as an animation.
//!
//! `cargo run --release --example wildfire -- [OUT.gif]`

use std::fs::File;
use std::path::PathBuf;

use hex_world::io::{Extent, Picture, Rgb};
use hex_world::prelude::*;
use hex_world::{Orientation, Rectangle};

field_enum! {
    enum Cover: u8 { Nothing, Water, Rock, Grass, Forest, Fire, Ash }
}

schema! {
    struct Land {
        cover: Cover as CoverField,
        /// How many more steps a fire here can burn.
        fuel: u8 as FuelField,
    }
    filled = |land| land.cover != Cover::Nothing;
}

struct Wildfire {
    /// Where the wind comes from.
    wind: Direction,
}

impl Simulation for Wildfire {
    type State = Land;

    #[inline(always)]
    fn next(&self, land: Land, neighbours: &[Neighbour<Land>], context: &Context) -> Land {
        let mut percent = 0;
        for other in neighbours.iter().filter(|other| other.state.cover == Cover::Fire) {
            percent += if other.direction == Some(self.wind) { 45 } else { 7 };
        }
        match land.cover {
            Cover::Grass | Cover::Forest if context.random(0) % 100 < percent => {
                Land { cover: Cover::Fire, ..land }
            }
            Cover::Fire if land.fuel == 0 => Land { cover: Cover::Ash, ..land },
            Cover::Fire => Land { fuel: land.fuel - 1, ..land },
            _ => land,
        }
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let default = || std::env::temp_dir().join("wildfire.gif");
    let path = std::env::args_os().nth(1).map_or_else(default, PathBuf::from);

    let settings = TerrainSettings { scale: 40, sea_level: -25, ..TerrainSettings::default() };
    let terrain = Terrain::with_settings(3, settings)?.map("wildfire 1", |_, ground| {
        let (cover, fuel) = match ground.biome {
            Biome::Ocean | Biome::Shallows => (Cover::Water, 0),
            Biome::Mountain | Biome::Snow => (Cover::Rock, 0),
            Biome::Forest => (Cover::Forest, 7),
            _ => (Cover::Grass, 3),
        };
        Land { cover, fuel }
    });
    let map = Rectangle::new(84, 54)?;
    let mut world = AlwaysResidentWorld::with_shape(map);
    world.fill_from(Region::around((0, 0), 200), &terrain)?;
    let burns = |at: &Axial| matches!(world.get_cell(*at).cover, Cover::Grass | Cover::Forest);
    let spark = map.position(8, 27).into_iter().flat_map(|at| at.spiral(20)).find(burns);
    world.set_cell(spark.ok_or("nothing burns here")?, Land { cover: Cover::Fire, fuel: 9 })?;

    let blank = Picture::new(Extent::of_world(&world)?, Orientation::Pointy, 640);
    let [width, height] = blank.size().map(|side| side as u16);
    let mut gif = gif::Encoder::new(File::create(&path)?, width, height, &[])?;
    gif.set_repeat(gif::Repeat::Infinite)?;
    while map.positions().any(|at| world.field::<CoverField>(at) == Cover::Fire) {
        let mut picture = blank.clone();
        picture.draw_world(&world, |_, land| Some(colour(land)))?;
        let frame = gif::Frame::from_rgb_speed(width, height, picture.pixels().as_flattened(), 30);
        gif.write_frame(&gif::Frame { delay: 8, ..frame })?;
        for _ in 0..3 {
            step_simulation(&mut world, &Wildfire { wind: Direction::West })?;
        }
    }
    gif.into_inner()?;
    println!("the fire burnt for {} steps; wrote {}", world.tick(), path.display());
    Ok(())
}

fn colour(land: Land) -> Rgb {
    match land.cover {
        Cover::Nothing | Cover::Ash => [58, 54, 52],
        Cover::Water => [52, 104, 164],
        Cover::Rock => [150, 146, 140],
        Cover::Grass => [138, 172, 84],
        Cover::Forest => [48, 110, 60],
        Cover::Fire => [250, 70 + 18 * land.fuel, 30],
    }
}
