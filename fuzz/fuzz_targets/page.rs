//! Whatever the records of a `.hexdb` hold, a world refuses them or stays true to its counts.
//!
//! The input is given true checksums. The decoders of `hex-db` are compiled in from their source,
//! and a plain store takes the place of SQLite, so that the time goes into our own code.
#![no_main]

#[expect(dead_code, reason = "blobs have no decoder of their own")]
#[path = "../../crates/hex-db/src/record.rs"]
mod record;

#[path = "../../crates/hex-db/src/head.rs"]
mod head;

use std::collections::BTreeMap;
use std::sync::Mutex;

use head::Head;
use hex_core::{ChunkKey, Rectangle, Schema};
use hex_fuzz::{Ground, Tile, content};
use hex_sim::fast_forward_decay;
use hex_store::{
    AlwaysResidentWorld, BackingStore, ChunkSummary, ResidencyConfig, SparseResidentWorld,
    StoreError, WorldIdentity, WorldState,
};
use record::Place;
use xxhash_rust::xxh3::xxh3_64_with_seed;

libfuzzer_sys::fuzz_target!(init: check_reach(), |input: &[u8]| {
    let Some((mode, rest)) = input.split_first() else { return };
    match mode % 4 {
        0 => check_head(rest),
        _ => drop(check_world(rest, mode & 4 != 0)),
    }
});

/// Shows that input gets past the checksum and the counts: an empty page in LZ4, and one cell.
fn check_reach() {
    let (mut start, empty) = ([0; 8 + ChunkSummary::BYTE_SIZE], [0; Tile::PAGE_BYTE_SIZE]);
    assert!(
        check_world(&[&start[..], &lz4_flex::block::compress(&empty)].concat(), true).is_some()
    );
    start[8] = 1;
    assert!(check_world(&[&start[..], &[1, 1]].concat(), false).is_some());
}

/// A record with a true checksum. `body` is the length of the value, and its stored form.
fn seal(body: &[u8], seed: u64) -> Vec<u8> {
    [&xxh3_64_with_seed(body, seed).to_le_bytes(), body].concat()
}

fn check_head(body: &[u8]) {
    let Ok(value) = Place::Head.open(&seal(body, 0)) else { return };
    assert_eq!(Place::Head.open(Place::Head.seal(&value, &mut Vec::new())).unwrap(), value);
    if let Some(head) = Head::from_bytes(&value) {
        assert_eq!(Head::from_bytes(&head.to_bytes()), Some(head));
    }
}

/// The input is the count of decay steps, a summary and a page: an LZ4 block, or else pairs that
/// each set one byte. Two chunks that touch both hold it.
fn check_world(input: &[u8], is_compressed: bool) -> Option<()> {
    let (steps, rest) = input.split_first_chunk()?;
    let (summary, payload) = rest.split_at_checked(ChunkSummary::BYTE_SIZE)?;
    let (summary, mut page) = (ChunkSummary::from_bytes(summary)?, vec![0; Tile::PAGE_BYTE_SIZE]);
    if is_compressed {
        let body = [&(page.len() as u32).to_le_bytes(), payload].concat();
        Place::Page(ChunkKey::new(0, 0)).open_into(&seal(&body, 0), &mut page).ok()?;
    } else {
        for &[place, byte] in payload.as_chunks().0 {
            let at = usize::from(place) * 33 % page.len();
            page[at] = byte;
        }
    }
    let pages = Mutex::new(Store::KEYS.map(|key| (key, page.clone())).into());
    let store = Store { decay_steps: u64::from_le_bytes(*steps), summary, pages };

    let shape = Rectangle::new(40, 30).unwrap().wrapping().unwrap();
    let loaded = AlwaysResidentWorld::<_, Tile>::load_from(shape, &store);
    let config = ResidencyConfig::with_budget(Tile::PAGE_BYTE_SIZE).store(store);
    let mut world = SparseResidentWorld::<_, Tile>::with_shape(shape, config).ok()?;
    assert_eq!(world.content_hash().is_ok(), loaded.is_ok());
    assert_eq!(content(&loaded.ok()?), content(&world));
    world.set_cell((31, 0), Tile { ground: Ground::Water, lit: false, age: 0 }).unwrap();
    fast_forward_decay(&mut world, 2, 1, 0, 3).unwrap();
    world.remove_chunk((0, 0)).unwrap();
    fast_forward_decay(&mut world, 2, 1, 0, 300).unwrap();
    content(&world);
    Some(())
}

struct Store {
    decay_steps: u64,
    summary: ChunkSummary,
    pages: Mutex<BTreeMap<ChunkKey, Vec<u8>>>,
}

impl Store {
    const KEYS: [ChunkKey; 2] = [ChunkKey::new(0, 0), ChunkKey::new(1, 0)];
}

impl BackingStore for Store {
    fn read_page(&self, key: ChunkKey, bytes: &mut [u8]) -> Result<(), StoreError> {
        bytes.copy_from_slice(&self.pages.lock().unwrap()[&key]);
        Ok(())
    }

    fn write_page(&self, key: ChunkKey, bytes: &[u8]) -> Result<(), StoreError> {
        self.pages.lock().unwrap().insert(key, bytes.to_vec());
        Ok(())
    }

    fn remove_page(&self, key: ChunkKey) -> Result<(), StoreError> {
        self.pages.lock().unwrap().remove(&key);
        Ok(())
    }

    fn open(
        &self,
        _: &WorldIdentity,
        each: &mut dyn FnMut(ChunkKey, ChunkSummary),
    ) -> Result<WorldState, StoreError> {
        Self::KEYS.into_iter().for_each(|key| each(key, self.summary));
        Ok(WorldState { tick: 0, decay_steps: self.decay_steps, decay_rule: None })
    }
}
