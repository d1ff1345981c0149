//! A tour of every feature but the database, boiled down to hashes. `cargo xtask cross-check` runs
//! it on each platform, and compares the report with `pinned.txt`.

mod files;
mod planet;
mod searches;
mod steps;

use std::fmt::Debug;

use hex_world::prelude::*;
use hex_world::{BoxError, Rectangle, VectorLevel};
use xxhash_rust::xxh3::xxh3_64;

type Outcome<T = u64> = Result<T, BoxError>;
type Check = fn() -> Outcome;

/// Runs a check on the map in memory, then on the map under a budget of three pages, and gives the
/// hash that both must have.
macro_rules! under_each_residency {
    ($check:path) => {
        || {
            let (shape, budget) = (Rectangle::new(150, 100)?.torus()?, 3 * 4096);
            let mut resident = AlwaysResidentWorld::with_shape(shape);
            let mut sparse =
                SparseResidentWorld::with_shape(shape, ResidencyConfig::with_budget(budget))?;
            fill(&mut resident)?;
            fill(&mut sparse)?;
            let hash = $check(&mut resident)?;
            assert_eq!($check(&mut sparse)?, hash, "a budget changed the result");
            assert!(sparse.stats().evictions > 0);
            Ok(hash)
        }
    };
}

/// The vector instructions in use on the first line, and then a line for each check, with its name
/// and its hash.
#[cfg_attr(target_family = "wasm", wasm_bindgen::prelude::wasm_bindgen)]
pub fn report() -> String {
    #[cfg(target_family = "wasm")]
    std::panic::set_hook(Box::new(|panic| wasm_bindgen::throw_str(&panic.to_string())));

    let checks: [(&str, Check); _] = [
        ("terrain", under_each_residency!(steps::terrain)),
        ("decay", under_each_residency!(steps::decay)),
        ("rules", under_each_residency!(steps::rules)),
        ("life", under_each_residency!(steps::life)),
        ("checkpoints", under_each_residency!(steps::checkpoints)),
        ("ecosystem", steps::ecosystem),
        ("endless", steps::endless),
        ("routes", under_each_residency!(searches::routes)),
        ("fog", under_each_residency!(searches::fog)),
        ("files", under_each_residency!(files::formats)),
        ("tiled", under_each_residency!(files::tiled)),
        ("replica", under_each_residency!(files::replica)),
        ("picture", under_each_residency!(files::picture)),
        ("own-store", files::own_store),
        ("planet", planet::flight),
        ("planet-routes", planet::routes),
        ("planet-import", planet::import),
    ];
    let lines = checks.map(|(name, check)| match check() {
        Ok(hash) => format!("{name} {hash:016x}\n"),
        Err(error) => format!("{name} failed: {error}\n"),
    });
    format!("{}\n{}", VectorLevel::best().name(), lines.concat())
}

/// Covers a map with terrain.
fn fill<R: Residency<Shape = Rectangle>>(world: &mut HexWorld<R>) -> Outcome<()> {
    let terrain = Terrain::with_settings(7, TerrainSettings { scale: 40, ..Default::default() })?;
    let shape = *world.shape();
    world.fill_from(shape.bounds().ok_or("no bounds")?, &terrain.wrapping(shape))?;
    Ok(())
}

/// A hash of a value's `Debug` text, which is the same on every platform.
fn hash_of(value: impl Debug) -> u64 {
    xxh3_64(format!("{value:?}").as_bytes())
}
