//! A lattice Boltzmann step over an array field, beside a flat array for each of its elements.

use fearless_simd::{Level, dispatch};
use hex_benches::{Bench, soup_cell, timed};
use hex_world::prelude::*;

schema! {
    struct Node { flow: [f32; 7] as Flow }
    filled = |node| node.flow[6] != 0.0;
}

const H: f32 = 0.866_025_4;

/// The velocity of what moves in each direction. The seventh part rests.
const VELOCITIES: [[f32; 2]; 6] =
    [[1.0, 0.0], [0.5, H], [-0.5, H], [-1.0, 0.0], [-0.5, -H], [0.5, -H]];

/// Relaxes what has streamed into a cell towards its equilibrium.
#[inline(always)]
fn collide(mut flow: [f32; 7]) -> [f32; 7] {
    let (mut density, mut x, mut y) = (flow[6], 0.0, 0.0);
    for i in 0..6 {
        density += flow[i];
        x += flow[i] * VELOCITIES[i][0];
        y += flow[i] * VELOCITIES[i][1];
    }
    let (x, y) = (x / density, y / density);
    let still = 1.0 - 2.0 * (x * x + y * y);
    for i in 0..6 {
        let along = x * VELOCITIES[i][0] + y * VELOCITIES[i][1];
        flow[i] += 1.2 * (density * (1.0 / 12.0) * (still + along * (4.0 + 8.0 * along)) - flow[i]);
    }
    flow[6] += 1.2 * (density * 0.5 * still - flow[6]);
    flow
}

struct Boltzmann;

impl Simulation for Boltzmann {
    type State = Node;

    fn next(&self, mut cell: Node, around: &[Neighbour<Node>], _: &Context) -> Node {
        for i in 0..6 {
            cell.flow[i] = around[(i + 3) % 6].state.flow[i];
        }
        Node { flow: collide(cell.flow) }
    }
}

fn node(at: Axial) -> Node {
    let noise = f32::from(soup_cell(at, 100, 1).height) / 4096.0;
    Node { flow: [0.08 + noise, 0.08, 0.08, 0.08, 0.08, 0.08, 0.5] }
}

pub(crate) fn run(bench: &Bench) {
    compare::<256, Bounded<256, 256>>(bench);
    compare::<1024, Bounded<1024, 1024>>(bench);
}

fn compare<const SIDE: usize, H: Shape + Default>(bench: &Bench) {
    let name = format!("lattice Boltzmann at {SIDE}");
    if !bench.wants(&name) {
        return;
    }
    let region = Region::new((0, 0), (SIDE as i32 - 1, SIDE as i32 - 1));
    let mut world = AlwaysResidentWorld::<H, Node>::with_shape(H::default());
    world.fill_region(region, node).expect("it is inside");
    // The flat arrays have a ring of empty cells around them.
    let index = |at: Axial| (at.q as usize + 1) * (SIDE + 2) + at.r as usize + 1;
    let mut old: [_; 7] = std::array::from_fn(|_| vec![0.0; (SIDE + 2) * (SIDE + 2)]);
    let mut new = old.clone();
    for at in region.positions() {
        old.iter_mut().zip(node(at).flow).for_each(|(layer, value)| layer[index(at)] = value);
    }
    let samples = || region.positions().step_by(61);
    bench.compare(
        &name,
        0.0,
        (region.cell_count(), "cell"),
        || {
            timed(|| step_simulation(&mut world, &Boltzmann).expect("it is in memory"))
                .answering(|_| Vec::from_iter(samples().map(|at| world.field::<Flow>(at))))
        },
        || {
            let run = timed(|| dispatch!(Level::new(), _ => step_flat::<SIDE>(&old, &mut new)));
            std::mem::swap(&mut old, &mut new);
            run.answering(|()| samples().map(|at| old.each_ref().map(|it| it[index(at)])).collect())
        },
    );
}

#[inline(always)]
fn step_flat<const SIDE: usize>(old: &[Vec<f32>; 7], new: &mut [Vec<f32>; 7]) {
    let stride = SIDE as isize + 2;
    let sources = [-stride, -1, stride - 1, stride, 1, 1 - stride, 0];
    for q in 1..=SIDE {
        let first = q * (SIDE + 2) + 1;
        let from = std::array::from_fn(|i| {
            old[i][first.wrapping_add_signed(sources[i])..].first_chunk().expect("the row is there")
        });
        let [a, b, c, d, e, f, rest] =
            new.each_mut().map(|it| it[first..].first_chunk_mut().expect("the row is there"));
        step_row::<SIDE>(from, a, b, c, d, e, f, rest);
    }
}

#[expect(
    clippy::too_many_arguments,
    reason = "only as arguments are the rows known not to overlap"
)]
#[inline(always)]
fn step_row<const SIDE: usize>(
    from: [&[f32; SIDE]; 7],
    a: &mut [f32; SIDE],
    b: &mut [f32; SIDE],
    c: &mut [f32; SIDE],
    d: &mut [f32; SIDE],
    e: &mut [f32; SIDE],
    f: &mut [f32; SIDE],
    rest: &mut [f32; SIDE],
) {
    for r in 0..SIDE {
        let mut flow = [0.0; 7];
        for i in 0..7 {
            flow[i] = from[i][r];
        }
        [a[r], b[r], c[r], d[r], e[r], f[r], rest[r]] = collide(flow);
    }
}
