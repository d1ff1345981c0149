//! Sight beside hexx.

use hex_benches::{Bench, Rng, timed};
use hex_world::prelude::*;
use hexx::Hex;

use crate::SIDE;
use crate::maps::Map;

/// hexx draws rounded lines to the rim, and so sees other cells than we do once anything blocks.
/// Only on open ground can the counts be compared.
pub(crate) fn sight(bench: &Bench, radius: u32, percent: u32, count: u64) {
    let name = format!("sight_{radius}_blocked_{percent}%");
    if !bench.wants(&name) {
        return;
    }
    let map = Map::scattered(SIDE, percent);
    let (world, mut rng, mut view) = (map.fill(world_empty()), Rng(4), FieldOfView::new());
    let margin = Axial::new(radius as i32, radius as i32);
    let eyes: Vec<_> = std::iter::from_fn(|| rng.position(SIDE - 2 * radius).checked_add(margin))
        .filter(|&eye| map.cost(map.index(eye)) != 0)
        .take(count as usize)
        .collect();
    let mut ours = |&eye: &Axial| {
        field_of_view(&world, eye, radius, |_, cell| cell.color == 0, &mut view).unwrap();
        view.cell_count()
    };
    let theirs = |eye: &Axial| {
        let blocks = |hex: Hex| map.cost(map.index(Axial::new(hex.x, hex.y))) == 0;
        hexx::algorithms::range_fov(Hex::new(eye.q, eye.r), radius, blocks).len()
    };
    let comparable = |seen: usize| (percent == 0).then_some(seen);
    bench.compare(
        &name,
        10.0,
        (count, "view"),
        || timed(|| eyes.iter().map(&mut ours).sum()).answering(comparable),
        || timed(|| eyes.iter().map(theirs).sum()).answering(comparable),
    );
}
