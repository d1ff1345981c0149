//! The Gray-Scott reaction: two floats that change everywhere, in a narrow cell and in a wide one.

use std::marker::PhantomData;

use hex_benches::{Bench, soup_cell};
use hex_world::prelude::*;

use crate::flat::{BLOCK, Buffers, Layer, Window, for_each_block, sample, square};
use crate::{flat_target, require_lanes, round, stepped};

schema! {
    struct Narrow { u: f32 as NarrowU, v: f32 as NarrowV }
    filled = |cell| cell.u != 0.0;
}

schema! {
    struct Wide {
        id: u64 as Id, gold: u64 as Gold, founded: u64 as Founded,
        u: f32 as WideU, v: f32 as WideV,
        heat: f32 as Heat, rain: f32 as Rain, wind: f32 as Wind, soil: f32 as Soil,
        people: u32 as People, grain: u32 as Grain,
        owner: u16 as Owner, road: u16 as Road, wall: u16 as Wall,
        biome: u8 as Biome, flags: u8 as Flags,
    }
    filled = |cell| cell.u != 0.0;
}

const _: () = assert!(Wide::PAGE_BYTE_SIZE == 64 * 1024);

/// The next `u` and `v`, from those of a cell and the sums of its neighbours'.
#[inline(always)]
fn react([u, v]: [f32; 2], [around_u, around_v]: [f32; 2]) -> [f32; 2] {
    let (feed, kill, reaction) = (0.037, 0.06, u * v * v);
    [
        u + 0.14 * (around_u - 6.0 * u) - reaction + feed * (1.0 - u),
        v + 0.07 * (around_v - 6.0 * v) + reaction - (feed + kill) * v,
    ]
}

struct GrayScott<S>(PhantomData<S>);

macro_rules! simulate {
    ($($cell:ident)+) => {$(
        impl Simulation for GrayScott<$cell> {
            type State = $cell;

            #[inline]
            fn next(&self, mut cell: $cell, neighbours: &[Neighbour<$cell>], _: &Context) -> $cell {
                let around_u = neighbours.iter().map(|other| other.state.u).sum();
                let around_v = neighbours.iter().map(|other| other.state.v).sum();
                [cell.u, cell.v] = react([cell.u, cell.v], [around_u, around_v]);
                cell
            }
        }
    )+};
}
simulate!(Narrow Wide);

/// Patches of reagent in a bath.
fn start(at: Axial) -> [f32; 2] {
    let is_seeded = soup_cell(Axial::new(at.q / 8, at.r / 8), 30, 1).color != 0;
    if is_seeded { [0.5, 0.25] } else { [1.0, 0.001] }
}

fn bits([u, v]: [f32; 2]) -> u64 {
    u64::from(u.to_bits()) << 32 | u64::from(v.to_bits())
}

fn world<const SIDE: u32, S: Schema>(
    cell: fn([f32; 2]) -> S,
) -> AlwaysResidentWorld<Bounded<SIDE, SIDE>, S> {
    let mut world = AlwaysResidentWorld::new();
    world.fill_region(square(SIDE as usize), |at| cell(start(at))).expect("it is in memory");
    world
}

fn narrow([u, v]: [f32; 2]) -> Narrow {
    Narrow { u, v }
}

fn wide([u, v]: [f32; 2]) -> Wide {
    Wide { u, v, id: 7, heat: 9.0, biome: 1, ..Wide::EMPTY }
}

pub(crate) fn lanes(bench: &Bench) {
    require_lanes(bench, ("Gray-Scott", 1.5), &GrayScott::<Narrow>(PhantomData), || {
        world::<256, _>(narrow)
    });
    require_lanes(bench, ("Gray-Scott in 64 bytes", 1.5), &GrayScott::<Wide>(PhantomData), || {
        world::<256, _>(wide)
    });
}

pub(crate) fn rows<const SIDE: u32>(bench: &Bench) {
    let side = SIDE as usize;
    let wanted =
        |row: &str| Some(format!("Gray-Scott {side} {row}")).filter(|name| bench.wants(name));
    let (steps, count) = round(side);
    let narrow = |threads| {
        let mut world = world::<SIDE, _>(self::narrow);
        let rule = GrayScott::<Narrow>(PhantomData);
        move || stepped(&mut world, &rule, (side, threads, steps), |cell| bits([cell.u, cell.v]))
    };
    if let Some(name) = wanted("against an array per field") {
        let mut layers = Buffers::new(|| [0, 1].map(|i| Layer::from_fn(side, |at| start(at)[i])));
        let flat = || {
            let run = layers.run(steps, |old, new, _| step(old, new, side));
            run.answering(|()| sample(side, |at| bits(layers.old.each_ref().map(|it| it.get(at)))))
        };
        bench.compare(&name, flat_target(side), count, narrow(1), flat);
    }
    if let Some(name) = wanted("in 64 bytes against 8") {
        let mut world = world::<SIDE, _>(wide);
        let rule = GrayScott::<Wide>(PhantomData);
        let wide = || stepped(&mut world, &rule, (side, 1, steps), |cell| bits([cell.u, cell.v]));
        bench.compare(&name, 0.9, count, wide, narrow(1));
    }
    if let Some(name) = wanted("on two threads").filter(|_| side > 256) {
        bench.compare(&name, 1.7, count, narrow(2), narrow(1));
    }
}

fn step([us, vs]: &[Layer<f32>; 2], [new_us, new_vs]: &mut [Layer<f32>; 2], side: usize) {
    #[inline(always)]
    fn block([us, vs]: [Window<'_, f32>; 2], u: &mut [f32; BLOCK], v: &mut [f32; BLOCK]) {
        for i in 0..BLOCK {
            let around = [us.around(i).into_iter().sum(), vs.around(i).into_iter().sum()];
            [u[i], v[i]] = react([us.own(i), vs.own(i)], around);
        }
    }
    for_each_block(
        side,
        #[inline(always)]
        |at| {
            block([us.window(at), vs.window(at)], new_us.block_mut(at), new_vs.block_mut(at));
        },
    );
}
