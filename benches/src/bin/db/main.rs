//! The database and replicas, beside WRLD files and a sweep over a file.

mod billion;
mod files;
mod replicas;

use hex_benches::Bench;

/// What the parts of this program pass their failures on as.
type Outcome<T = ()> = Result<T, hex_world::Error>;

fn main() -> Outcome {
    let bench = Bench::from_args("db");
    billion::run(&bench)?;
    files::run(&bench)?;
    replicas::run(&bench)
}

/// The value of a call inside a timed closure, which has no way to pass an error on.
#[track_caller]
fn must<T>(result: Result<T, impl std::fmt::Debug>) -> T {
    result.expect("the benchmark's files work")
}

/// Writes 100 random cells of a square world. The same `turn` writes the same cells.
fn edit<R: hex_world::Residency>(world: &mut hex_world::HexWorld<R>, side: usize, turn: u64) {
    let mut rng = hex_benches::Rng(turn);
    for _ in 0..100 {
        let cell = hex_world::Cell { color: 9, height: rng.below(256) as u8, age: 0 };
        must(world.set_cell(rng.position(side as u32), cell));
    }
}
