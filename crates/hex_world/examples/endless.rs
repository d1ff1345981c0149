//! A walk through endless terrain in 256 KiB of pages, laying a road that is saved. Each run goes
//! on where the last one stopped.
//!
//! `cargo run --example endless -- walk.hexdb`

use hex_world::prelude::*;

const ROAD: u8 = 20;
const SIGHT: u32 = 64;
const FRAMES: i32 = 2000;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args_os().nth(1).ok_or("name a .hexdb file to create or go on with")?;
    let config = ResidencyConfig::with_budget(256 << 10)
        .generator(Terrain::new(7))
        .store(Database::open_or_create(path)?);
    let mut world: SparseResidentWorld = SparseResidentWorld::new(config)?;

    let start = match world.blob("walker")? {
        Some(bytes) => i32::from_le_bytes(bytes[..].try_into()?),
        None => 0,
    };
    if start > 0 {
        assert_eq!(world.fetch_cell((start - 1, 0))?.color, ROAD);
        println!("the road already runs to q = {start}");
    }

    for q in start..start + FRAMES {
        // Each frame loads at most two chunks, so none takes long.
        world.set_foci([Focus::new((q, 0), SIGHT)]);
        world.stream(2)?;

        // Game logic cannot wait, so it loads what it lacks.
        let ground = world.fetch_cell((q, 0))?;
        world.set_cell((q, 0), Cell { color: ROAD, ..ground })?;

        if (q + 1) % 250 == 0 {
            // The walker and the road are saved together, or not at all.
            world.set_blob("walker", &(q + 1).to_le_bytes())?;
            world.commit()?;
            println!("{:>7} {}", q + 1, view(&world, q));
        }
    }

    println!(
        "{} chunks loaded, {} KiB in memory, {} chunks stored",
        world.stats().misses,
        world.resident_byte_size() >> 10,
        world.chunk_count(),
    );
    Ok(world.close()?)
}

/// The road behind the walker and the land ahead. Drawing never waits for a chunk.
fn view(world: &SparseResidentWorld, walker: i32) -> String {
    let sign = |q| match world.get_cell((q, 0)).map(|cell| Biome::from_color(cell.color)) {
        Ok(Some(biome)) if biome.is_sea() => '~',
        Ok(Some(_)) => '#',
        Ok(None) => '=',
        Err(NotResident { .. }) => '?',
    };
    (walker - 8..=walker + SIGHT as i32).map(sign).collect()
}
