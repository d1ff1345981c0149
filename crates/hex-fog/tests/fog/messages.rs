//! What messages give away, and which ones are refused.

use hex_core::{Axial, Cell, Rectangle, Region};
use hex_fog::{Eye, Fog, FogError, FogPublisher, FogReplica};
use hex_io::{MessageInfo, Publisher, Replica, ReplicaError};
use hex_store::{AlwaysResidentWorld, HexWorld, Residency};

use crate::support::*;

/// Where player 1's one eye stands on each turn. It sees 3 steps far.
const WALK: [(i32, i32); 6] = [(0, 0), (2, 0), (30, 1), (33, -2), (33, -2), (1, 1)];

/// Player 1's messages, on a server where `meddle` acts before each turn.
fn messages<R: Residency>(
    mut world: HexWorld<R>,
    mut meddle: impl FnMut(&mut HexWorld<R>, &mut Fog<R>, Axial),
) -> Vec<Vec<u8>> {
    let mut fog = Fog::new(&world, blocks);
    fog.hide(|_, cell| Cell { height: 0, age: 0, ..cell });
    let mut publisher = FogPublisher::new(fog.knowledge(&world, 1).unwrap(), "game");
    let mut sent = vec![publisher.snapshot()];
    for at in WALK {
        meddle(&mut world, &mut fog, at.into());
        fog.set_eye(0, Eye::new(1, at, 3)).unwrap();
        fog.update(&mut world).unwrap();
        let known = fog.knowledge(&world, 1).unwrap();
        sent.extend([publisher.delta(known.clone()).unwrap(), publisher.snapshot()]);
        sent.push(FogPublisher::new(known, "restarted").snapshot());
    }
    sent
}

#[test]
fn two_servers_that_differ_in_everything_else_send_identical_bytes() {
    let plain = messages(scattered_world(), |_, _, _| {});

    // Another residency, a generator, and other chunks, cells, hidden fields, ages, ticks, blobs,
    // players and history. Only the colours in sight are the same.
    let mut rng = Rng(1);
    let other = Sparse::new(pages(2).generator(Scatter)).unwrap();
    let meddled = messages(other, |world, fog, eye| {
        let before = world.checkpoint();
        fog.reveal(1, Region::around(eye, 50)).unwrap();
        fog.update(world).unwrap();
        world.restore(&before).unwrap();

        world.fill_region(Region::new((-40, -40), (90, 9)), |_| rng.cell()).unwrap();
        for at in eye.range(3) {
            world.set_cell(at, Cell { height: rng.below(200) as u8, ..scattered(at) }).unwrap();
        }
        age(world);
        world.set_tick(rng.below(9999).into());
        world.set_blob("units", &rng.0.to_le_bytes()).unwrap();
        fog.set_eye(rng.below(50) as u64 + 1, Eye::new(0, (rng.below(40) as i32, 0), 8)).unwrap();
        fog.share(1, 0, true);
    });
    assert!(plain == meddled);

    let one_cell = messages(scattered_world(), |world, _, _| {
        world.set_cell((1, 1), Cell { color: 77, ..WALL }).unwrap()
    });
    assert!(plain[1] != one_cell[1], "a cell in sight does show");
}

#[test]
fn a_new_hiding_rule_reaches_remembered_cells() -> Outcome {
    let (mut world, mut client) = (scattered_world(), World::new());
    let mut fog = hiding_fog(&world);
    (0..5).for_each(|turn| play(&mut world, &mut fog, turn));
    let before = fog.knowledge(&world, 1)?;
    let mut publisher = FogPublisher::new(before.clone(), "game");
    let mut replica = FogReplica::join(&mut client, 1, &publisher.snapshot())?;

    fog.hide(|_, cell| cell);
    let after = fog.knowledge(&world, 1)?;
    replica.apply(&mut client, &publisher.delta(after.clone())?)?;
    assert!(*replica.knowledge() == after && after != before);
    assert!(after.cells().all(|(at, cell, _)| client.get_cell(at) == cell));
    Ok(())
}

/// A client of player 1 that has two deltas, and that player's snapshots and deltas of four turns.
fn client_and_messages() -> (World, FogReplica, [Vec<Vec<u8>>; 2]) {
    let (mut world, mut client) = (scattered_world(), World::new());
    let mut fog = hiding_fog(&world);
    let mut publisher = FogPublisher::new(fog.knowledge(&world, 1).unwrap(), "game");
    let turn = |turn| {
        play(&mut world, &mut fog, turn);
        let delta = publisher.delta(fog.knowledge(&world, 1).unwrap()).unwrap();
        (publisher.snapshot(), delta)
    };
    let (snapshots, deltas): (Vec<_>, Vec<_>) = (0..4).map(turn).unzip();
    let replica = FogReplica::join(&mut client, 1, &snapshots[1]).unwrap();
    (client, replica, [snapshots, deltas])
}

#[test]
fn a_wrong_damaged_or_stale_message_is_refused_and_changes_nothing() -> Outcome {
    use ReplicaError::*;
    let (mut client, mut replica, [snapshots, deltas]) = client_and_messages();
    let (known, mut cursor, server) =
        (replica.knowledge().clone(), client.change_cursor(), World::new());
    let blank = |player| hiding_fog(&server).knowledge(&server, player).unwrap();
    let publish = |player, name| FogPublisher::new(blank(player), name);
    let mut whole = Publisher::new(&server, "game")?;

    let mut apply = |delta: &[u8]| replica.apply(&mut client, delta).unwrap_err();
    assert!(matches!(
        apply(&publish(2, "game").delta(blank(2))?),
        OtherPlayer { expected: 1, got: 2 }
    ));
    assert!(matches!(apply(&publish(1, "other").delta(blank(1))?), Foreign));
    assert!(matches!(apply(&deltas[1]), OutOfSequence { expected: 3, got: 2 }));
    assert!(matches!(apply(&deltas[3]), OutOfSequence { expected: 3, got: 4 }));
    assert!(matches!(apply(&snapshots[2]), NotADelta));
    assert!(matches!(apply(&whole.delta(&server)?), NotForAPlayer));
    damaged(&deltas[2]).for_each(|delta| _ = apply(&delta));

    let mut rejoin = |snapshot: &[u8]| replica.rejoin(&mut client, snapshot).unwrap_err();
    assert!(matches!(rejoin(&publish(2, "game").snapshot()), OtherPlayer { .. }));
    assert!(matches!(rejoin(&publish(1, "other").snapshot()), Foreign));
    assert!(matches!(rejoin(&snapshots[0]), Stale { has: 2, got: 1 }));
    assert!(matches!(rejoin(&deltas[2]), NotASnapshot));
    damaged(&snapshots[2]).for_each(|snapshot| _ = rejoin(&snapshot));
    assert!(matches!(Replica::join(&mut client, &snapshots[2]), Err(ForAPlayer)));
    assert!(matches!(publish(1, "game").delta(blank(2)), Err(OtherPlayer { .. })));

    assert!(client.changes(&mut cursor)?.is_empty() && *replica.knowledge() == known);
    Ok(replica.apply(&mut client, &deltas[2])?)
}

/// Each way to cut a message short or to flip the lowest bit of one byte, and one that is too long.
pub(crate) fn damaged(message: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    let flipped = |at: usize| [&message[..at], &[message[at] ^ 1], &message[at + 1..]].concat();
    (0..message.len()).flat_map(move |at| [message[..at].to_vec(), flipped(at)]).chain([[
        message,
        &[0],
    ]
    .concat()])
}

#[test]
fn a_client_may_set_its_tick_but_must_rejoin_after_an_edit() -> Outcome {
    let (mut client, mut replica, [snapshots, deltas]) = client_and_messages();
    client.set_tick(9);
    replica.apply(&mut client, &deltas[2])?;
    client.set_cell((900, 0), WALL)?;
    assert!(matches!(replica.apply(&mut client, &deltas[3]), Err(ReplicaError::Diverged)));
    replica.rejoin(&mut client, &snapshots[2])?;
    replica.apply(&mut client, &deltas[3])?;
    assert_eq!((client.tick(), client.has_chunk((900, 0))), (9, false));
    Ok(())
}

#[test]
fn a_world_of_another_kind_cannot_join() -> Outcome {
    let (_, _, [snapshots, _]) = client_and_messages();
    assert_eq!(MessageInfo::read(&snapshots[0][..])?.identity, Some(World::new().identity()));
    let mut map = AlwaysResidentWorld::<_, Cell>::with_shape(Rectangle::new(9, 9)?);
    let refusal = FogReplica::join(&mut map, 1, &snapshots[0]).unwrap_err();
    assert!(refusal.to_string().contains("shape"));
    let refusal =
        FogReplica::join(&mut Sparse::new(pages(2).generator(Scatter))?, 1, &snapshots[0]);
    assert!(refusal.unwrap_err().to_string().contains("generator"));
    Ok(())
}

#[test]
fn an_order_that_cannot_be_met_is_refused_at_once() -> Outcome {
    let world_of =
        |side| AlwaysResidentWorld::<_, Cell>::with_shape(Rectangle::new(side, side).unwrap());
    let mut fog = Fog::over_heights(&world_of(9), |_, _| 0, 0);
    assert!(
        fog.set_eye(0, Eye::new(0, (-1, 0), 1)).is_err()
            && fog.glance(Eye::new(0, (0, 0), 1025)).is_err()
    );
    assert!(matches!(fog.update(&mut world_of(10)), Err(FogError::Store(_))));
    assert!(Fog::new(&World::new(), blocks).reveal(0, Region::around((0, 0), u32::MAX)).is_err());
    Ok(fog.update(&mut world_of(9))?)
}
