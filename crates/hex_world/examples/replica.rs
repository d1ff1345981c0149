//! A server that steps a world, and two clients that follow it: one from the start, and one that
//! joins late and has room for only four pages. Channels stand in for the network.
//!
//! `cargo run --example replica`

use std::sync::mpsc::{Receiver, channel};
use std::thread;

use hex_world::Error;
use hex_world::prelude::*;

fn main() -> Result<(), Error> {
    let mut world = world_empty();
    world.fill_from(Region::new((0, 0), (255, 255)), &Terrain::new(7))?;
    let mut publisher = Publisher::new(&world, "island")?;
    let (mut connections, mut clients) = (Vec::new(), Vec::new());

    for turn in 0..12 {
        if turn == 0 || turn == 6 {
            let (connection, messages) = channel();
            let snapshot = publisher.snapshot()?;
            println!("a client joins with a snapshot of {} bytes", snapshot.len());
            clients.push(thread::spawn(move || match turn {
                0 => follow(world_empty(), &snapshot, messages),
                _ => {
                    let config = ResidencyConfig::with_budget(4 * Cell::PAGE_BYTE_SIZE);
                    follow(<SparseResidentWorld>::new(config)?, &snapshot, messages)
                }
            }));
            connections.push(connection);
        }

        // A road grows, while the island wears away from its edge.
        world.set_cell((256 + turn, 100), Cell { color: 8, height: 130, age: 0 });
        tick_and_decay(&mut world, -10, 5, 0);

        let delta = publisher.delta(&world)?;
        println!(
            "tick {:2}: {} cells, a delta of {} bytes",
            world.tick(),
            world.cell_count(),
            delta.len()
        );
        connections.retain(|connection| connection.send(delta.clone()).is_ok());
    }

    drop(connections);
    let hash = world.content_hash()?;
    for client in clients {
        assert_eq!(client.join().expect("no client panics")?, hash);
    }
    println!("the server and both clients have the hash {hash:016x}");
    Ok(())
}

/// Joins, applies each delta until the server hangs up, and returns the hash of the copy.
fn follow<R: Residency>(
    mut world: HexWorld<R>,
    snapshot: &[u8],
    deltas: Receiver<Vec<u8>>,
) -> Result<u64, Error> {
    let mut replica = Replica::join(&mut world, snapshot)?;
    for delta in deltas {
        replica.apply(&mut world, &delta)?;
    }
    world.content_hash().map_err(|error| Error::Store(error.into()))
}
