//! Rollback netcode with the `ggrs` crate. Its sync test goes back seven frames on every frame, plays
//! them again, and fails if any frame's hash differs from the first time.
//!
//! `cargo run --release --example rollback`

use std::error::Error;

use ggrs::{Config, GgrsRequest, PredictRepeatLast, SessionBuilder};
use hex_world::prelude::*;

const PLAYERS: usize = 2;

struct Painters;

impl Config for Painters {
    /// The cell that a player paints in one frame.
    type Input = (i16, i16);
    type InputPredictor = PredictRepeatLast;
    /// A saved frame shares all that has not changed with the world.
    type State = Checkpoint;
    type Address = ();
}

/// One frame of the game: each player paints a patch, and old paint fades.
fn advance<R: Residency>(
    world: &mut HexWorld<R>,
    inputs: impl Iterator<Item = (i16, i16)>,
) -> Result<(), R::Error> {
    for (color, (q, r)) in (1..).zip(inputs) {
        let patch = Region::around((q.into(), r.into()), 2);
        world.fill_region(patch, |_| Cell { color, height: 0, age: 0 })?;
    }
    tick_and_decay(world, 20, 5, 0)
}

/// Plays under the sync test, and returns the last hash.
fn play<R: Residency<Shape = Unbounded>>(mut world: HexWorld<R>) -> Result<u64, Box<dyn Error>> {
    let builder = SessionBuilder::<Painters>::new().with_num_players(PLAYERS)?;
    let mut session = builder.with_check_distance(7).start_synctest_session()?;
    for frame in 0..200 {
        for player in 0..PLAYERS {
            session.add_local_input(player, (frame * 7 % 150, frame * (3 + player as i16) % 90))?;
        }
        for request in session.advance_frame()? {
            match request {
                GgrsRequest::SaveGameState { cell, frame } => {
                    cell.save(frame, Some(world.checkpoint()), Some(world.content_hash()?.into()));
                }
                GgrsRequest::LoadGameState { cell, .. } => {
                    world.restore(&cell.load().ok_or("the frame was not saved")?)?;
                }
                GgrsRequest::AdvanceFrame { inputs } => {
                    advance(&mut world, inputs.into_iter().map(|(input, _)| input))?;
                }
            }
        }
    }
    Ok(world.content_hash()?)
}

fn main() -> Result<(), Box<dyn Error>> {
    let in_memory = play(world_empty())?;
    let in_four_pages = play(SparseResidentWorld::new(ResidencyConfig::with_budget(4 * 4096))?)?;
    assert_eq!(in_memory, in_four_pages);
    println!("200 frames, each played eight times, end in {in_memory:016x} under any budget");
    Ok(())
}

#[test]
fn the_sync_test_passes() -> Result<(), Box<dyn Error>> {
    main()
}
