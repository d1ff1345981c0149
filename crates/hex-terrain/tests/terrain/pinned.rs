//! Stored worlds hold no scenery, so these answers must never change under the same identity.

use hex_core::{InChunk, Region};
use hex_store::{Generator, world_empty};
use hex_terrain::{Ground, PlanetTerrain, Terrain};
use xxhash_rust::xxh3::xxh3_64;

fn hash(grounds: impl IntoIterator<Item = Ground>) -> u64 {
    let bytes =
        |ground: Ground| ground.height_mm.to_le_bytes().into_iter().chain([ground.biome.color()]);
    xxh3_64(&grounds.into_iter().flat_map(bytes).collect::<Vec<_>>())
}

#[test]
fn the_plane_has_its_pinned_hashes() {
    let default = "hex-terrain 1 seed=7 scale=256 octaves=7 roughness=55 sea_level=5";
    let islands =
        "hex-terrain 1 seed=18446744073709551615 scale=21 octaves=9 roughness=70 sea_level=-9";
    assert_eq!(Terrain::new(7).identity(), default);
    let hashes = [default, islands].map(|identity| {
        let terrain = Terrain::from_identity(identity).unwrap();
        let places = [i32::MIN, -1, 0, 200, 1 << 20, i32::MAX];
        let keys = places.into_iter().flat_map(|q| places.map(|r| (q, r).chunk_key()));
        hash(keys.flat_map(|key| terrain.chunk(key)))
    });
    assert_eq!(hashes, [14612421835932772922, 5380429332492982494]);
}

#[test]
fn a_filled_world_has_its_pinned_hash() {
    let mut world = world_empty();
    world.fill_from(Region::new((0, 0), (255, 255)), &Terrain::new(7)).unwrap();
    assert_eq!(world.content_hash().unwrap(), 9390052881898706281);
}

#[test]
fn the_planet_has_its_pinned_hashes() {
    let planet = PlanetTerrain::new(7);
    assert_eq!(planet.identity(), "hex-terrain planet 1 seed=7");
    let at = |resolution| hash(crate::sphere().map(|point| planet.ground(point, resolution)));
    assert_eq!(
        [0, 7, 15].map(at),
        [12453410634159514886, 6607847804740650198, 13684498264524816046]
    );
}
