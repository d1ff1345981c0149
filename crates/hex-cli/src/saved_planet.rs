//! What `info`, `verify` and `render` make of a saved planet.

use anyhow::Result;
use hex_world::StoredSchema;
use hex_world::globe::{PlanetPicture, SavedPlanet};
use hex_world::io::Rgb;
use hex_world::prelude::*;
use hex_world::sim::EcoCell;
use serde_json::{Value, json};

use crate::format::{Format, about};
use crate::input::Input;
use crate::palette::Palette;
use crate::progress;

/// The planet in the input, or `None` if that holds something else.
pub(crate) fn open(input: &Input) -> Result<Option<SavedPlanet>> {
    if input.format()? != Format::Hexdb {
        return Ok(None);
    }
    let _spinner = progress::spinner("reading");
    let database = about(&input.file, Database::open_read_only(&input.file))?;
    let is_planet = database.identity().is_some_and(|identity| identity.is_planet());
    about(&input.file, is_planet.then(|| SavedPlanet::open(database)).transpose())
}

/// Puts the planet's own facts among those of the file that holds it.
pub(crate) fn describe(planet: &SavedPlanet, rows: &mut Vec<(&str, Value)>) {
    let counts = planet.leaves_by_resolution();
    let facts = [
        ("cells", json!(planet.leaf_count())),
        ("hash", json!(format!("{:016x}", planet.content_hash()))),
        ("shape", Value::Null),
        ("schema", json!(planet.schema())),
        ("generator", json!(planet.terrain())),
        ("radius_m", json!(planet.radius_m())),
        ("coarsest", json!(counts.iter().position(|&count| count > 0))),
        ("finest", json!(counts.iter().rposition(|&count| count > 0))),
    ];
    for fact in facts {
        match rows.iter_mut().find(|row| row.0 == fact.0) {
            Some(row) => *row = fact,
            None => rows.push(fact),
        }
    }
}

/// A flat map. States of the two built-in kinds show, and otherwise the biomes.
pub(crate) fn draw(
    saved: &SavedPlanet,
    width: u32,
    palette: Option<Palette>,
) -> Result<PlanetPicture> {
    let _spinner = progress::spinner("drawing");
    if saved.schema() == StoredSchema::of::<EcoCell>().to_string() {
        let planet = saved.to_planet()?;
        return Ok(PlanetPicture::map(&planet, width, |leaf| eco_color(&leaf, planet.tick()))?);
    }
    let has_cells = saved.schema() == StoredSchema::of::<Cell>().to_string();
    let planet = if has_cells { saved.to_planet()? } else { saved.to_bare_planet()? };
    let color = |leaf: Leaf<Cell>| {
        let own =
            leaf.state.is_filled().then(|| palette.unwrap_or(Palette::Distinct).color(leaf.state));
        own.flatten().unwrap_or(leaf.ground.biome.rgb())
    };
    Ok(PlanetPicture::map(&planet, width, color)?)
}

/// Biomes on a new planet, and once the ecosystem has run, its water and plants between the ice.
pub(crate) fn eco_color(leaf: &Leaf<EcoCell>, tick: u64) -> Rgb {
    let biome = leaf.ground.biome;
    let is_ice = matches!(biome, Biome::Snow | Biome::SeaIce);
    if tick == 0 || is_ice { biome.rgb() } else { leaf.state.rgb(leaf.weight) }
}
