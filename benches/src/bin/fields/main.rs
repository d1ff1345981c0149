//! Work on whole fields, beside loops over flat arrays.

mod boltzmann;
mod outlines;
mod statistics;

use hex_benches::{Bench, with_threads};

fn main() {
    let bench = Bench::from_args("fields");
    with_threads(1, || {
        statistics::run(&bench);
        outlines::run(&bench);
        boltzmann::run(&bench);
    });
}
