//! What the fuzz targets share.

use hex_core::{Axial, Cell, ChunkKey, Schema, field_enum, schema};
use hex_store::{AlwaysResidentWorld, HexWorld, Residency};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

field_enum! {
    /// A type that most bytes are no value of.
    pub enum Ground: u8 { Void, Grass, Water = 9 }
}

schema! {
    /// A schema whose pages can be malformed.
    pub struct Tile {
        pub ground: Ground as GroundField,
        pub lit: bool as LitField,
        pub age: u16 as TileAge,
    }
    filled = |tile| tile.ground != Ground::Void;
    age = age;
}

/// All that a world holds: its hash, its count of cells and its chunks.
pub type Content = (u64, u64, Vec<ChunkKey>);

/// The content of a world, having checked that its count agrees with its cells.
pub fn content<R: Residency, S: Schema>(world: &HexWorld<R, S>) -> Content {
    let counted = world.chunks().map(|chunk| u64::from(chunk.unwrap().filled().count())).sum();
    assert_eq!(world.cell_count(), counted);
    (world.content_hash().unwrap(), counted, world.chunk_keys())
}

/// Has `read` add a file to an empty world, and checks that the world is untouched if that fails.
pub fn imported<T, E>(
    read: impl FnOnce(&mut AlwaysResidentWorld) -> Result<T, E>,
) -> Option<(AlwaysResidentWorld, T)> {
    let mut world = hex_store::world_empty();
    let outcome = read(&mut world).ok();
    assert!(outcome.is_some() || (world.chunk_count(), world.tick()) == (0, 0));
    outcome.map(|outcome| (world, outcome))
}

/// Whether two worlds have the same tick and filled cells, which is what files keep.
pub fn same_cells(a: &AlwaysResidentWorld, b: &AlwaysResidentWorld) -> bool {
    fn cells(world: &AlwaysResidentWorld) -> impl Iterator<Item = (Axial, Cell)> {
        world.filled_cells().map(|Ok(cell)| cell)
    }
    a.tick() == b.tick() && cells(a).eq(cells(b))
}

/// A message of version 3 whose stream, link and tick are 0. Without an identity it is delta 1.
pub fn message(kind: u8, identity: Option<[&str; 2]>, chunk_count: u8, rest: &[u8]) -> Vec<u8> {
    let mut body =
        [&[kind][..], &[0; 16], &[identity.is_none().into(), 0, 0, chunk_count]].concat();
    for text in identity.into_iter().flatten() {
        body.push(text.len() as u8);
        body.extend(text.bytes());
    }
    seal(3, &[&body, rest].concat(), None)
}

/// A message of one block, with a true checksum. With a `length`, the payload is taken for LZ4.
pub fn seal(version: u8, payload: &[u8], length: Option<u8>) -> Vec<u8> {
    let (preamble, stored) = ([b'H', b'X', b'R', b'P', version], payload.len() as u16);
    let length = length.map_or(stored, u16::from);
    let block = [&length.to_le_bytes(), &stored.to_le_bytes(), payload].concat();
    [&preamble[..], &block, &xxh3_64_with_seed(&block, xxh3_64(&preamble)).to_le_bytes()].concat()
}
