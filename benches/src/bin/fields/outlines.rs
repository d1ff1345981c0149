//! The borders of eight players on a wrapping map, beside a plain walk over a flat array.

use hex_benches::{Bench, Rng, soup_cell, timed};
use hex_world::prelude::*;
use hex_world::{OffsetLayout, Rectangle};

const SIDE: usize = 2048;

type Sides = Vec<(Axial, Direction)>;

pub(crate) fn run(bench: &Bench) {
    for (name, radius) in [("young cities", 6), ("kingdoms", 30), ("a full map", 150)] {
        let name = format!("outlines of {name}");
        if !bench.wants(&name) {
            continue;
        }
        let map = Rectangle::new(SIDE as u32, SIDE as u32).and_then(Rectangle::wrapping);
        let map = map.expect("the size is allowed");
        let owners = territories(map, radius);
        let mut world = AlwaysResidentWorld::<_>::with_shape(map);
        let cell = |at| Cell { color: owners[index(at)], height: 1, age: 0 };
        world.fill_region(map.bounds().expect("a map has an edge"), cell).expect("it is inside");
        let mut walked = vec![0; owners.len()];
        bench.compare(
            &name,
            5.0,
            (1000, "thousandth of a map"),
            || {
                timed(|| world.survey::<ColorField>().outlines().expect("it is in memory"))
                    .answering(|all| {
                        in_order(all.into_iter().map(|(owner, it)| (owner, it.sides().to_vec())))
                    })
            },
            || timed(|| walk(&owners, &mut walked)).answering(in_order),
        );
    }
}

fn index(cell: Axial) -> usize {
    let (column, row) = OffsetLayout::OddR.to_offset(cell);
    row as usize * SIDE + column as usize
}

/// Each cell goes to the nearest of 500 cities within `radius`, with some noise in the distance.
fn territories(map: Rectangle, radius: u32) -> Vec<u8> {
    let (mut rng, mut best) = (Rng(5), vec![(u64::from(radius), 0); SIDE * SIDE]);
    for city in 0..500 {
        let Axial { q: column, r: row } = rng.position(SIDE as u32);
        let centre = map.position(column.into(), row.into()).expect("it is on the map");
        for at in centre.range(radius) {
            let Some(cell) = map.wrap(at) else { continue };
            let noise = soup_cell(Axial::new(at.q / 2 + city, at.r / 2), 100, 1).height % 3;
            let claim = (centre.distance(at) + u64::from(noise), 1 + (city % 8) as u8);
            best[index(cell)] = best[index(cell)].min(claim);
        }
    }
    best.into_iter().map(|(_, owner)| owner).collect()
}

/// The loops, each from its least side, so that both ways of finding them can be compared.
fn in_order(loops: impl IntoIterator<Item = (u8, Sides)>) -> Vec<(u8, Sides)> {
    let mut loops = Vec::from_iter(loops);
    for (_, sides) in &mut loops {
        let least = (0..sides.len()).min_by_key(|&i| sides[i]).unwrap_or(0);
        sides.rotate_left(least);
    }
    loops.sort();
    loops
}

/// The steps in columns and rows, from an even row and from an odd one.
const STEPS: [[(isize, isize); 6]; 2] = [
    [(1, 0), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1)],
    [(1, 0), (1, 1), (0, 1), (-1, 0), (0, -1), (1, -1)],
];

#[inline(always)]
fn beside((column, row): (usize, usize), way: usize) -> (usize, usize) {
    let (east, south) = STEPS[row % 2][way];
    (column.wrapping_add_signed(east) % SIDE, row.wrapping_add_signed(south))
}

/// Looks at the six sides of each owned cell, and follows any border that it has not walked yet.
fn walk(owners: &[u8], walked: &mut [u8]) -> Vec<(u8, Sides)> {
    let owner_at = |(column, row)| if row < SIDE { owners[row * SIDE + column] } else { 0 };
    let mut loops = Vec::new();
    walked.fill(0);
    for row in 0..SIDE {
        for (column, &owner) in
            owners[row * SIDE..][..SIDE].iter().enumerate().filter(|it| *it.1 != 0)
        {
            for first in 0..6 {
                let is_border = owner_at(beside((column, row), first)) != owner;
                if !is_border || walked[row * SIDE + column] >> first & 1 != 0 {
                    continue;
                }
                let (mut at, mut way, mut sides) = ((column, row), first, Vec::new());
                while sides.is_empty() || (at, way) != ((column, row), first) {
                    walked[at.1 * SIDE + at.0] |= 1 << way;
                    let cell = Axial::new(at.0 as i32 - at.1 as i32 / 2, at.1 as i32);
                    sides.push((cell, Direction::ALL[way]));
                    let ahead = beside(at, (way + 1) % 6);
                    (at, way) = if owner_at(ahead) == owner {
                        (ahead, (way + 5) % 6)
                    } else {
                        (at, (way + 1) % 6)
                    };
                }
                loops.push((owner, sides));
            }
        }
    }
    loops
}
