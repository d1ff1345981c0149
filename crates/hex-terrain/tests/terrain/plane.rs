//! The generator, its settings and its identity.

use hex_core::{Axial, Cell, InChunk, Page, Planes, Region, Schema, schema};
use hex_store::{
    AlwaysResidentWorld, Generator, ResidencyConfig, SparseResidentWorld, world_empty,
};
use hex_terrain::{Biome, Ground, InvalidTerrain, Terrain, TerrainSettings};
use proptest::prelude::*;

fn any_terrain() -> impl Strategy<Value = Terrain> {
    let scale = prop_oneof![4..600_u32, 4..=1_u32 << 20];
    (any::<u64>(), scale, 1..=20_u32, 0..=90_u32, -100..=100).prop_map(
        |(seed, scale, octaves, roughness, sea_level)| {
            let settings = TerrainSettings { scale, octaves, roughness, sea_level };
            Terrain::with_settings(seed, settings).unwrap()
        },
    )
}

fn coordinate() -> impl Strategy<Value = i32> {
    prop_oneof![-99..99, any::<i32>(), Just(i32::MIN), Just(i32::MAX)]
}

proptest! {
    #![proptest_config(crate::config(64))]

    #[test]
    fn a_chunk_equals_its_cells_sampled_one_by_one(
        terrain in any_terrain(), q in coordinate(), r in coordinate(),
    ) {
        let (key, mut page) = ((q, r).chunk_key(), <Page<Cell> as Planes<Cell>>::EMPTY);
        terrain.generate(key, &mut page).unwrap();
        for (slot, ground) in terrain.chunk(key).into_iter().enumerate() {
            prop_assert_eq!(ground, terrain.ground(key.position(slot)));
            prop_assert!(ground.height_mm.abs() <= Ground::MAX_HEIGHT_MM);
            prop_assert_eq!(ground.biome.is_sea(), ground.height_mm < 0);
            let cell = page.get(slot);
            prop_assert_eq!(cell, ground.to_cell());
            prop_assert_eq!(ground.biome.is_sea(), cell.height < Ground::CELL_SEA_LEVEL);
        }
    }

    #[test]
    fn the_identity_rebuilds_the_terrain(terrain in any_terrain()) {
        let rebuilt = Terrain::from_identity(&terrain.identity()).unwrap();
        prop_assert_eq!((rebuilt.seed(), rebuilt.settings()), (terrain.seed(), terrain.settings()));
    }
}

#[test]
fn other_identities_are_refused() {
    let ours = Terrain::new(7).identity();
    let mapped = Terrain::new(7).map("mine 1", |_, ground| ground.to_cell()).identity();
    let (later, renamed) = (ours.replace("terrain 1", "terrain 2"), ours.replace("scale", "size"));
    for other in ["", "stripes 1", &mapped, &later, &renamed, &ours[..30]] {
        let error = Terrain::from_identity(other).unwrap_err();
        assert_eq!(error, InvalidTerrain::OtherGenerator(other.to_owned()));
    }
    let error = Terrain::from_identity(&ours.replace("=256", "=0")).unwrap_err();
    assert_eq!(error.to_string(), "terrain scale is 0, but must be from 4 to 1048576");
}

#[test]
fn a_setting_past_its_limits_is_named() {
    let default = TerrainSettings::default();
    for (name, settings) in [
        ("scale", TerrainSettings { scale: 3, ..default }),
        ("scale", TerrainSettings { scale: u32::MAX, ..default }),
        ("octaves", TerrainSettings { octaves: 0, ..default }),
        ("octaves", TerrainSettings { octaves: 21, ..default }),
        ("roughness", TerrainSettings { roughness: 91, ..default }),
        ("sea_level", TerrainSettings { sea_level: i32::MIN, ..default }),
    ] {
        let error = Terrain::with_settings(0, settings).unwrap_err();
        assert!(matches!(error, InvalidTerrain::OutOfRange { setting, .. } if setting == name));
    }
}

#[test]
fn scenery_in_any_order_equals_a_filled_world() {
    let (region, mut filled) = (Region::new((-40, -40), (40, 40)), world_empty());
    filled.fill_from(region, &Terrain::new(3)).unwrap();
    let config = ResidencyConfig::with_budget(Cell::PAGE_BYTE_SIZE).generator(Terrain::new(3));
    let mut sparse: SparseResidentWorld = SparseResidentWorld::new(config).unwrap();
    for i in 0..200 {
        let position = (i * 37 % 81 - 40, i * 53 % 81 - 40);
        assert_eq!(sparse.fetch_cell(position).unwrap(), filled.get_cell(position));
    }
    assert_eq!(filled.cell_count(), region.cell_count());
}

#[test]
fn map_fills_another_schema() {
    schema! {
        struct Tile { height_mm: i32 as HeightField, q: i32 as QField }
        filled = |tile| tile.height_mm > 0;
    }
    let tile =
        |position: Axial, ground: Ground| Tile { height_mm: ground.height_mm, q: position.q };
    let (region, terrain) = (Region::new((-5, -5), (5, 5)), Terrain::new(3));
    let mut world = AlwaysResidentWorld::<hex_core::Unbounded, Tile>::default();
    world.fill_from(region, &terrain.clone().map("tiles 1", tile)).unwrap();
    for position in region.positions() {
        assert_eq!(world.get_cell(position), tile(position, terrain.ground(position)));
    }
}

#[test]
fn colours_name_their_biomes() {
    let named: Vec<_> =
        (0..=255).filter_map(|color| Some((color, Biome::from_color(color)?))).collect();
    assert_eq!(named, Biome::ALL.map(|biome| (biome.color(), biome)));
}
