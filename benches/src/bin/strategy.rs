//! A whole turn of the strategy example, on its largest map.

#[expect(dead_code, reason = "only a turn is timed, and no two games are compared")]
#[path = "../../../crates/hex_world/examples/strategy/rules.rs"]
mod rules;

use std::time::Duration;

use hex_benches::{Bench, timed, with_threads};
use hex_world::Rectangle;
use rules::{Game, Result, Setup, World};

/// How often the first turn is timed, each time from the same checkpoint.
const ROUNDS: usize = 4;

fn main() -> Result {
    let bench = Bench::from_args("strategy");
    if !bench.wants("turn_with_2000_far_routes") {
        return Ok(());
    }
    let world = World::with_shape(Rectangle::new(2048, 2048)?.wrapping()?);
    let mut game = Game::start(world, Setup { seed: 7, units: 500, person: 0 })?;
    let (start, mut best, mut routes) = (game.board.world.checkpoint(), Duration::MAX, 0);
    for _ in 0..ROUNDS {
        game.undo(&start)?;
        let run = with_threads(1, || timed(|| game.play_turn()));
        (best, routes) = (best.min(run.time), run.answer?);
    }
    let detail = format!("turns a second on one thread: {best:.0?}, with {routes} far routes");
    bench.report("turn_with_2000_far_routes", 1.0 / best.as_secs_f64(), 0.0, &detail);
    Ok(())
}
