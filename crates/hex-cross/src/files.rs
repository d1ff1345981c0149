//! Checks of what turns a world into bytes and back.

use std::collections::BTreeMap;
use std::sync::Mutex;

use hex_world::io::{Extent, Picture, csv_read, csv_write, rle_read, tmx_read};
use hex_world::prelude::*;
use hex_world::{BackingStore, Orientation};
use xxhash_rust::xxh3::xxh3_64;

use crate::{Outcome, hash_of, steps};

pub(crate) fn formats<R: Residency>(world: &mut HexWorld<R>) -> Outcome {
    let (mut wrld, mut csv, hash) = (Vec::new(), Vec::new(), world.content_hash()?);
    world_write(world, &mut wrld)?;
    csv_write(world, &mut csv)?;
    let whole = world_to_bytes(world)?;
    for key in world.chunk_keys() {
        world.remove_chunk(key)?;
    }
    let empty = world.checkpoint();

    world_read(world, &wrld[..])?;
    assert_eq!(world.content_hash()?, hash);
    world.restore(&empty)?;
    csv_read(world, &csv[..])?;
    assert_eq!(world.content_hash()?, hash);
    world.restore(&empty)?;
    world_from_bytes(world, &whole[..])?;
    assert_eq!(world.content_hash()?, hash);

    rle_read(world, "#CXRLE Pos=9,5\nx = 2, y = 1, rule = B2/S34H\n2o!".as_bytes())?;
    Ok(hash_of([xxh3_64(&wrld), xxh3_64(&csv), xxh3_64(&whole), world.content_hash()?]))
}

pub(crate) fn tiled<R: Residency>(world: &mut HexWorld<R>) -> Outcome {
    let map = r#"<map orientation="hexagonal" staggeraxis="y" staggerindex="odd" width="2" height="2">
        <layer width="2" height="2"><data encoding="base64" compression="zstd">
        KLUv/QRYgQAAAQAAAAIAAAAAAAAAAwAAAFiC3bk=</data></layer></map>"#;
    assert_eq!(tmx_read(world, map.as_bytes(), None)?.tiles, 3);
    Ok(world.content_hash()?)
}

pub(crate) fn replica<R: Residency>(world: &mut HexWorld<R>) -> Outcome {
    let mut publisher = Publisher::new(world, "room")?;
    let mut client: AlwaysResidentWorld<_> = AlwaysResidentWorld::with_shape(*world.shape());
    let mut replica = Replica::join(&mut client, &publisher.snapshot()?)?;
    let hash = steps::decay(world)?;
    let delta = publisher.delta(world)?;
    replica.apply(&mut client, &delta)?;
    assert_eq!(client.content_hash()?, hash);
    Ok(xxh3_64(&delta))
}

pub(crate) fn picture<R: Residency>(world: &mut HexWorld<R>) -> Outcome {
    let mut picture = Picture::new(Extent::of_world(world)?, Orientation::Pointy, 300);
    picture.draw_world(world, |_, cell| Biome::from_color(cell.color).map(Biome::rgb))?;
    let mut png = Vec::new();
    picture.write_png(&mut png)?;
    assert!(png.starts_with(b"\x89PNG"));
    Ok(xxh3_64(picture.pixels().as_flattened()))
}

/// A store such as a game might keep in a browser's storage.
#[derive(Default)]
struct Pages(Mutex<BTreeMap<ChunkKey, Vec<u8>>>);

impl BackingStore for Pages {
    fn read_page(&self, key: ChunkKey, bytes: &mut [u8]) -> Result<(), StoreError> {
        bytes.copy_from_slice(&self.0.lock().unwrap()[&key]);
        Ok(())
    }

    fn write_page(&self, key: ChunkKey, bytes: &[u8]) -> Result<(), StoreError> {
        self.0.lock().unwrap().insert(key, bytes.to_vec());
        Ok(())
    }

    fn remove_page(&self, key: ChunkKey) -> Result<(), StoreError> {
        self.0.lock().unwrap().remove(&key);
        Ok(())
    }
}

pub(crate) fn own_store() -> Outcome {
    let config = ResidencyConfig::with_budget(2 * 4096).store(Pages::default());
    let mut world: SparseResidentWorld = SparseResidentWorld::new(config)?;
    world.fill_from(Region::around((0, 0), 60), &Terrain::new(7))?;
    steps::checkpoints(&mut world)
}
