//! Snapshots and deltas, beside sending the whole world as WRLD bytes.

use hex_benches::{Bench, DecayLoad, Run, timed, with_threads};
use hex_world::io::world_decode;
use hex_world::prelude::*;

use crate::{Outcome, edit, must};

const LOAD: DecayLoad = DecayLoad::busy(2048);

pub(crate) fn run(bench: &Bench) -> Outcome {
    snapshots(bench)?;
    deltas(bench, "delta of 100 edits in 2048", |world| {
        world.set_tick(world.tick() + 1);
        edit(world, LOAD.side, world.tick());
    })?;
    deltas(bench, "delta of a busy step in 2048", |world| {
        let [base, lease, window] = LOAD.arguments(0);
        with_threads(1, || tick_and_decay(world, base, lease, window));
    })
}

fn encode(world: &AlwaysResidentWorld) -> Vec<u8> {
    let mut bytes = Vec::new();
    must(world_write(world, &mut bytes));
    bytes
}

fn decode(bytes: &[u8]) -> AlwaysResidentWorld {
    let mut world = world_empty();
    must(world_decode(&mut world, bytes));
    world
}

fn join(snapshot: &[u8]) -> (Replica, AlwaysResidentWorld) {
    let mut world = world_empty();
    (must(Replica::join(&mut world, snapshot)), world)
}

fn snapshots(bench: &Bench) -> Outcome {
    let [making, joining] = ["make a snapshot of 2048", "join a snapshot of 2048"];
    if !bench.wants(making) && !bench.wants(joining) {
        return Ok(());
    }
    let world = LOAD.prepare(world_empty());
    let (publisher, count) =
        (Publisher::new(&world, "bench")?, (world.chunk_count() as u64, "chunk"));
    let (snapshot, wrld) = (publisher.snapshot()?, encode(&world));
    bench.compare(
        making,
        0.0,
        count,
        || timed(|| must(publisher.snapshot())).answering(|bytes| join(&bytes).1.content_hash()),
        || timed(|| encode(&world)).answering(|bytes| decode(&bytes).content_hash()),
    );
    bench.compare(
        joining,
        0.0,
        count,
        || timed(|| join(&snapshot)).answering(|(_, world)| world.content_hash()),
        || timed(|| decode(&wrld)).answering(|world| world.content_hash()),
    );
    Ok(())
}

/// Times the server's side and the client's together.
fn deltas(bench: &Bench, name: &str, change: impl Fn(&mut AlwaysResidentWorld)) -> Outcome {
    if !bench.wants(name) {
        return Ok(());
    }
    let mut server = LOAD.prepare(world_empty());
    let (mut twin, mut publisher) = (server.clone(), Publisher::new(&server, "bench")?);
    let (mut replica, mut client) = join(&publisher.snapshot()?);
    let mut send = || -> Run<_> {
        change(&mut server);
        timed(|| must(replica.apply(&mut client, &must(publisher.delta(&server)))))
            .answering(|()| client.content_hash())
    };
    let mut resend = || {
        change(&mut twin);
        timed(|| decode(&encode(&twin))).answering(|world| world.content_hash())
    };
    // A publisher finishes each delta as it starts the next, so the first is too quick to count.
    assert!(send().answer == resend().answer);
    bench.compare(name, 0.0, (1, "delta"), send, resend);
    Ok(())
}
