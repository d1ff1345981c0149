//! Connected areas, sight over heights and crowds, each beside plain code over a flat array.

mod areas;
mod crowds;
#[expect(dead_code, reason = "the maps also serve the searches of the `path` program")]
#[path = "../path/maps.rs"]
mod maps;
mod sight;
mod union_find;

use hex_benches::Bench;
use hex_world::VectorLevel;

const SIDE: u32 = 1024;

fn main() {
    let bench = Bench::from_args("questions");
    areas::run(&bench);
    sight::run(&bench);
    crowds::run(&bench);
}

/// The best vector level, and AVX2 if that is another, each with what it adds to a row's name.
fn levels() -> impl Iterator<Item = (VectorLevel, &'static str)> {
    let avx2 = VectorLevel::all().skip(1).find(|level| level.name() == "AVX2");
    [(VectorLevel::best(), "")].into_iter().chain(avx2.map(|level| (level, "_avx2")))
}
