//! Asks for a route in a world that is not in memory, loads what the answer names, and asks again.
//!
//! `cargo run --example load_and_retry`

use hex_world::prelude::*;

fn main() -> Result<(), hex_world::Error> {
    let config = ResidencyConfig::with_budget(1 << 20).generator(Terrain::new(7));
    let mut world: SparseResidentWorld = SparseResidentWorld::new(config)?;
    let amphibian = EntryCost::new(1, |_, cell: Cell| match Biome::from_color(cell.color)? {
        Biome::Mountain | Biome::Snow => None,
        Biome::Forest | Biome::Hills => Some(2),
        _ => Some(1),
    });
    let (request, mut scratch) = (PathRequest::new((10, 10), (120, 40)), PathScratch::new());

    // A search through `&world` does no I/O, so a game can load between frames, or on other threads.
    let route = loop {
        let route = astar_path(&world, request, &amphibian, &mut scratch)?;
        if route.status != PathStatus::Indeterminate {
            break route.clone();
        }
        let (first, wanted) = (route.missing[0], route.missing.len());
        println!("Indeterminate: loading chunk {first}, the most useful of {wanted}");
        world.ensure_resident(first)?;
    };
    println!("{:?}: {} cells, cost {}", route.status, route.path.len(), route.cost);

    // That loop ends only if the budget holds all that the search needs. This works with one page.
    let config = ResidencyConfig::with_budget(4096).generator(Terrain::new(7));
    let mut tiny: SparseResidentWorld = SparseResidentWorld::new(config)?;
    assert_eq!(fetch_path(&mut tiny, request, &amphibian, &mut scratch)?, &route);
    println!("fetch_path gives the same route in one call, after {} loads", tiny.stats().misses);
    Ok(())
}
