//! Snapshots and deltas.

use std::io::Cursor;

use hex_core::{Axial, Bounded, Cell, ChunkKey, Rectangle, Shape, Unbounded};
use hex_io::{MessageInfo, Publisher, Replica, ReplicaError};
use hex_sim::{fast_forward_decay, tick_and_decay};
use hex_store::{
    AlwaysResidentWorld, HexWorld, Residency, SparseResidentWorld, StoreError, world_empty,
};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::faulty::Faulty;
use crate::script::{Call, Soup, script};
use crate::support::*;

/// Runs a script on `server`, with deltas at uneven intervals. The client joins anew now and then.
fn check_follows<R: Residency, C: Residency>(
    mut server: HexWorld<R>,
    mut client: HexWorld<C>,
    seed: u64,
) -> Outcome {
    fill(&mut server, 2, seed)?;
    let mut publisher = Publisher::new(&server, "test")?;
    let mut replica = Replica::join(&mut client, &publisher.snapshot()?)?;
    for (call, index) in script(seed, 100).into_iter().zip(0..) {
        call.make(&mut server)?;
        if index % 30 == 29 {
            Call::Fill(ChunkKey::new(0, 1), 5).make(&mut client)?;
            replica = Replica::join(&mut client, &publisher.snapshot()?)?;
        }
        if random(seed, index) >> 62 != 0 {
            replica.apply(&mut client, &publisher.delta(&server)?)?;
            assert_eq!(content(&client), content(&server), "seed {seed}, call {index}: {call:?}");
        }
    }
    Ok(())
}

#[test]
fn a_replica_follows_under_any_residency() -> Outcome {
    fn sparse<H: Shape>(shape: H) -> Result<SparseResidentWorld<H>, StoreError> {
        SparseResidentWorld::with_shape(shape, pages(1).store(Faulty::default()))
    }
    let scenic = || World::new(pages(2).generator(Soup).store(Faulty::default()));
    let (map, square) = (Rectangle::new(50, 40)?.wrapping()?, Bounded::<64, 64>::new());
    for seed in [0, 10] {
        let mut forgetful = world_empty();
        forgetful.set_feed_capacity(1);
        check_follows(forgetful, sparse(Unbounded)?, seed)?;
        check_follows(sparse(Unbounded)?, world_empty(), seed + 1)?;
        check_follows(scenic()?, scenic()?, seed + 2)?;
        check_follows(sparse(map)?, AlwaysResidentWorld::with_shape(map), seed + 3)?;
        let in_memory = || AlwaysResidentWorld::with_shape(square);
        check_follows(in_memory(), in_memory(), seed + 4)?;
    }
    Ok(())
}

#[test]
fn a_replica_follows_any_schema_to_the_ends_of_the_range() -> Outcome {
    let [mut server, mut client] =
        [(); 2].map(|()| AlwaysResidentWorld::<Unbounded, Tile>::default());
    let mut publisher = Publisher::new(&server, "test")?;
    let mut replica = Replica::join(&mut client, &publisher.snapshot()?)?;
    for rain in [f32::NAN, 0.0, -0.0] {
        for at in [(i32::MIN, i32::MAX), (i32::MAX, i32::MIN), (0, 0)] {
            server.set_cell(at, Tile { rain, ..Tile::default() });
        }
        server.fill_region(ChunkKey::new(5, 5).region(), |at: Axial| Tile {
            ground: Ground::Water,
            depth: -at.q as i16,
            rain,
            gold: u64::MAX,
        });
        replica.apply(&mut client, &publisher.delta(&server)?)?;
        assert_eq!(content(&client), content(&server));
    }
    Ok(())
}

/// A server with soup in `chunks` chunks, its publisher, and a client that has joined.
fn joined(chunks: i32) -> Outcome<(AlwaysResidentWorld, Publisher, AlwaysResidentWorld, Replica)> {
    let (mut server, mut client) = (world_empty(), world_empty());
    fill(&mut server, chunks, 1)?;
    let publisher = Publisher::new(&server, "test")?;
    let replica = Replica::join(&mut client, &publisher.snapshot()?)?;
    Ok((server, publisher, client, replica))
}

#[test]
fn deltas_are_as_small_as_what_happened() -> Outcome {
    let (mut server, mut publisher, mut client, mut replica) = joined(100)?;
    let mut send = |server: &AlwaysResidentWorld| -> Outcome<(u64, u64)> {
        let delta = publisher.delta(server)?;
        replica.apply(&mut client, &delta)?;
        assert_eq!(content(&client), content(server));
        Ok((delta.len() as u64, MessageInfo::read(&delta[..])?.decay_steps))
    };
    let (idle, _) = send(&server)?;
    assert!(idle < 50, "{idle}");

    (0..10).for_each(|i| server.set_cell((i * 300, i), cell(200)).unwrap());
    assert!(send(&server)?.0 <= idle + 10 * 11);

    let before = server.cell_count();
    tick_and_decay(&mut server, 6, 1, 0);
    let deaths = before - server.cell_count();
    assert!(deaths > 1000 && send(&server)?.0 <= idle + 2 * deaths);

    fast_forward_decay(&mut server, 70_000, 0, 0, 70_000);
    let (size, steps) = send(&server)?;
    assert!(size <= idle + 4 && steps == 70_000);
    Ok(())
}

#[test]
fn an_edit_to_scenery_sends_one_cell() -> Outcome {
    let mut server = World::new(pages(1).generator(Soup))?;
    let mut publisher = Publisher::new(&server, "test")?;
    server.set_cell((5, 5), cell(1))?;
    assert!(publisher.delta(&server)?.len() < 64);
    Ok(())
}

#[test]
fn a_large_snapshot_streams() -> Outcome {
    let mut server = World::new(pages(4))?;
    fill(&mut server, 300, 1)?;
    let mut file = Cursor::new(b"lead".to_vec());
    file.set_position(4);
    Publisher::new(&server, "test")?.write_snapshot(&mut file)?;
    let info = MessageInfo::read(&file.get_ref()[4..])?;
    assert_eq!((info.identity, info.chunk_count), (Some(server.identity()), 300));
    file.set_position(4);
    let mut client = World::new(pages(1))?;
    Replica::join_from(&mut client, &mut file)?;
    assert_eq!(content(&client), content(&server));

    let (mut damaged, mut client) = (file.into_inner(), world_empty());
    let near_end = damaged.len() - 20;
    damaged[near_end] ^= 1;
    assert!(matches!(Replica::join(&mut client, &damaged[4..]), Err(ReplicaError::Damaged(_))));
    assert_eq!(client.chunk_count(), 0);
    Ok(())
}

#[test]
fn a_foreign_or_untimely_message_changes_nothing() -> Outcome {
    let (mut server, mut publisher, mut client, mut replica) = joined(2)?;
    let (mut twin, mut twin_publisher, ..) = joined(2)?;
    let stranger = Publisher::new(&server, "other")?.delta(&server)?;
    let [first, second, third] = [1, 2, 3].map(|color| {
        server.set_cell((0, 0), cell(color));
        publisher.delta(&server).unwrap()
    });
    twin.set_cell((40, 0), cell(9));
    let [_, twins_second] = [twin_publisher.delta(&twin)?, twin_publisher.delta(&twin)?];
    assert!(matches!(replica.apply(&mut client, &stranger), Err(ReplicaError::Foreign)));
    replica.apply(&mut client, &first)?;

    let (before, snapshot) = ((content(&client), replica.clone()), publisher.snapshot()?);
    let mut refusal = |message: &[u8]| replica.apply(&mut client, message).unwrap_err();
    assert!(matches!(refusal(&first), ReplicaError::OutOfSequence { expected: 2, got: 1 }));
    assert!(matches!(refusal(&third), ReplicaError::OutOfSequence { expected: 2, got: 3 }));
    assert!(matches!(refusal(&twins_second), ReplicaError::Foreign));
    assert!(matches!(refusal(&snapshot), ReplicaError::NotADelta));
    assert!(matches!(refusal(b"hello, world"), ReplicaError::NotAMessage));
    assert!(matches!(refusal(b"HXRP\x04"), ReplicaError::NewerFormat { version: 4 }));
    assert!(matches!(Replica::join(&mut client, &second), Err(ReplicaError::NotASnapshot)));
    let other_schema =
        Replica::join(&mut AlwaysResidentWorld::<Unbounded, Tile>::default(), &snapshot);
    assert!(matches!(other_schema, Err(ReplicaError::Store(StoreError::Mismatch { .. }))));
    assert_eq!((content(&client), replica.clone()), before);

    client.set_cell((0, 0), cell(77));
    assert!(matches!(replica.apply(&mut client, &second), Err(ReplicaError::Diverged)));
    client.set_cell((0, 0), cell(1));
    Ok(replica.apply(&mut client, &second)?)
}

/// A delta that ages, kills, writes, creates and removes.
fn busy_delta(server: &mut AlwaysResidentWorld, publisher: &mut Publisher) -> Outcome<Vec<u8>> {
    tick_and_decay(server, 6, 1, 0);
    server.remove_chunk((0, 0))?;
    [40, 41, 500].into_iter().for_each(|q| server.set_cell((q, 0), cell(3)).unwrap());
    Ok(publisher.delta(server)?)
}

#[test]
fn a_damaged_delta_changes_nothing() -> Outcome {
    let (mut server, mut publisher, mut client, mut replica) = joined(3)?;
    let (delta, before) = (busy_delta(&mut server, &mut publisher)?, content(&client));
    for at in 0..delta.len() {
        let mut flipped = delta.clone();
        flipped[at] ^= 1 << (at % 8);
        for damaged in [&flipped, &delta[..at], &[&delta, &delta[..=at]].concat()] {
            assert!(replica.apply(&mut client, damaged).is_err(), "byte {at}");
        }
    }
    assert_eq!(content(&client), before);
    replica.apply(&mut client, &delta)?;
    assert_eq!(content(&client), content(&server));
    Ok(())
}

/// A message of one block with this content, made as the format's page says.
fn seal(content: &[u8]) -> Vec<u8> {
    let length = (content.len() as u16).to_le_bytes();
    let block = [&length, &length, content].concat();
    let checksum = xxh3_64_with_seed(&block, xxh3_64(b"HXRP\x01"));
    [b"HXRP\x01", &block[..], &checksum.to_le_bytes()].concat()
}

#[test]
fn nonsense_with_a_true_checksum_is_applied_whole_or_not_at_all() -> Outcome {
    let (mut server, mut publisher, client, replica) = joined(3)?;
    let delta = busy_delta(&mut server, &mut publisher)?;
    let (sound, before) = (&delta[9..delta.len() - 8], content(&client));
    assert_eq!(seal(sound), delta);
    for (at, byte) in (0..sound.len()).flat_map(|at| [0, 1, 0x7F, 0xFF].map(|byte| (at, byte))) {
        let (mut nonsense, mut client) = (sound.to_vec(), client.clone());
        nonsense.splice(at..=at, if byte == 0xFF { vec![byte; 9] } else { vec![byte] });
        let message = seal(&nonsense);
        match replica.clone().apply(&mut client, &message) {
            Ok(()) => assert_eq!(
                client.chunk_count() as u64,
                MessageInfo::read(&message[..])?.chunk_count
            ),
            Err(_) => assert_eq!(content(&client), before),
        }
    }
    Ok(())
}

#[test]
fn a_message_that_fails_midway_is_never_seen_and_can_be_repeated() -> Outcome {
    let (mut server, mut publisher, ..) = joined(4)?;
    let (snapshot, before) = (publisher.snapshot()?, content(&server));
    let delta = busy_delta(&mut server, &mut publisher)?;
    for nth in 1.. {
        let store = Faulty::default();
        let mut client = on(store.clone())?;
        let mut replica = Replica::join(&mut client, &snapshot)?;
        client.commit()?;
        store.fail_in(nth);
        if replica.apply(&mut client, &delta).is_err() {
            assert_eq!((content(&client), replica.sequence()), (before.clone(), 0));
            replica.apply(&mut client, &delta)?;
        }
        let failed = store.has_failed();
        store.inner().fail_at = 0;
        assert_eq!(content(&client), content(&server));
        if !failed {
            assert!(nth > 2);
            break;
        }
    }
    Ok(())
}

#[test]
fn a_delta_that_could_not_be_made_is_made_next_time() -> Outcome {
    let (store, mut client) = (Faulty::default(), world_empty());
    let mut server = on(store.clone())?;
    let mut publisher = Publisher::new(&server, "test")?;
    let mut replica = Replica::join(&mut client, &publisher.snapshot()?)?;
    fill(&mut server, 4, 1)?;
    tick_and_decay(&mut server, 6, 1, 0)?;
    server.commit()?;
    store.fail_in(2);
    assert!(publisher.delta(&server).is_err());
    replica.apply(&mut client, &publisher.delta(&server)?)?;
    assert_eq!(content(&client), content(&server));
    Ok(())
}

#[test]
fn a_stored_replica_goes_on_after_a_restart() -> Outcome {
    let ((_folder, path), (mut server, mut publisher, ..)) = (place(), joined(3)?);
    let mut client = writer(&path)?;
    let replica = Replica::join(&mut client, &publisher.snapshot()?)?;
    client.set_blob("replica", &replica.to_bytes())?;
    client.close()?;

    let mut client = writer(&path)?;
    let mut replica = Replica::from_bytes(&client.blob("replica")?.unwrap()).unwrap();
    replica.apply(&mut client, &busy_delta(&mut server, &mut publisher)?)?;
    assert_eq!((content(&client), replica.sequence()), (content(&server), 1));
    assert_eq!(client.fetch_cell((500, 0))?, Cell { color: 3, height: 0, age: 0 });
    Ok(())
}
