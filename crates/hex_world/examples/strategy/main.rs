//! A whole strategy game of eight computer players, with a client for each behind fog of war.
//!
//! `cargo run --release --example strategy -- --seed 7 --turns 60`

mod client;
mod rules;

use std::path::PathBuf;
use std::process::ExitCode;
use std::thread;

use clap::Parser;
use client::Client;
use hex_world::prelude::*;
use hex_world::{Rectangle, db};
use rules::*;

/// Plays a strategy game, checks it as it goes, and ends with the world's hash.
#[derive(Parser)]
struct Options {
    /// Decides the map and every roll of the dice.
    #[arg(long, default_value_t = 7)]
    seed: u64,
    /// The number of turns to play.
    #[arg(long, default_value_t = 60)]
    turns: u64,
    /// The map's width and height, such as 2048x2048. A larger map starts with more units, up to 500.
    #[arg(long, default_value = "112x64")]
    size: Rectangle,
    /// Where to draw the map as player 1 knows it.
    #[arg(long, default_value = "strategy.png")]
    picture: PathBuf,
}

fn main() -> ExitCode {
    let hash = play(&Options::parse()).inspect_err(|error| eprintln!("error: {error}"));
    hash.inspect(|hash| println!("{hash:016x}")).map_or(ExitCode::FAILURE, |_| ExitCode::SUCCESS)
}

fn play(options: &Options) -> Result<u64> {
    let (map, folder) = (options.size.wrapping()?, tempfile::tempdir()?);
    let autosave = folder.path().join("autosave.hexdb");
    let units = (map.width() / 4).saturating_mul(map.height() / 64).clamp(24, 500);
    let world = World::with_store(map, Database::create(&autosave)?)?;
    let mut game = Game::start(world, Setup { seed: options.seed, units, person: 0 })?;
    let mut clients =
        PLAYERS.map(|player| Client::join(&game, player)).collect::<Result<Vec<_>>>()?;

    for turn in 1..=options.turns {
        // The last turn is saved on another thread while this one is played.
        let (save, before) = (game.board.world.begin_commit()?, game.board.world.checkpoint());
        let saver = thread::spawn(move || save.run());
        let routes = game.play_turn()?;
        saver.join().expect("saving does not panic")?;
        let after = game.state()?;

        if turn % 10 == 0 {
            game.undo(&before)?;
            game.play_turn()?;
            assert!(game.state()? == after, "turn {turn} went otherwise after an undo");
        }
        if turn % 25 == 0 || turn == options.turns {
            let mut reloaded = Game::resume(db::load(map, &autosave)?.0)?;
            reloaded.play_turn()?;
            assert!(reloaded.state()? == after, "turn {turn} went otherwise after a reload");
        }
        let mut sent = 0;
        for client in &mut clients {
            sent += client.catch_up(&game)?;
            client.check(&game)?;
        }
        let cities = PLAYERS.map(|player| {
            after.1.iter().filter(|it| it.player == player && it.kind == Kind::City).count()
        });
        println!(
            "turn {turn}: cities {:?}, {} pieces, {routes} far routes, {sent} bytes sent",
            cities.collect::<Vec<_>>(),
            after.1.len()
        );
    }
    clients[0].picture()?.save(&options.picture)?;
    println!("Drew player 1's map in {}. The world's hash is", options.picture.display());
    Ok(game.board.world.content_hash()?)
}

#[test]
fn a_small_game_passes_its_own_checks_and_depends_only_on_its_seed() -> Result {
    let folder = tempfile::tempdir()?;
    let (size, picture) = ("64x48".parse()?, folder.path().join("map.png"));
    let hash = |seed| play(&Options { seed, turns: 30, size, picture: picture.clone() });
    assert_eq!(hash(7)?, hash(7)?);
    assert_ne!(hash(7)?, hash(8)?);
    assert!(std::fs::read(&picture)?.starts_with(b"\x89PNG"));
    Ok(())
}
