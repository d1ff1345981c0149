//! A large settled colony with three steady systems, and a hundred small edits in each frame.

use hex_benches::{Bench, timed, with_threads};
use hex_world::prelude::*;

use crate::flat::{BLOCK, Buffers, Layer, Window, for_each_block, sample, square};

const SIDE: usize = 4096;
const FRAMES: u64 = 20;

schema! {
    struct Tile { ground: u8 as GroundField, water: u16 as WaterField, heat: u16 as HeatField, moss: u8 as MossField }
    filled = |tile| tile.ground != 0;
}

/// Water finds its level.
#[inline(always)]
fn flow(water: u16, around: impl Iterator<Item = u16>) -> u16 {
    water.wrapping_add_signed(around.map(|other| other.wrapping_sub(water) as i16 / 8).sum())
}

/// Heat spreads and fades.
#[inline(always)]
fn fade(heat: u16, around: impl Iterator<Item = u16>) -> u16 {
    around.fold(heat, u16::max).saturating_sub(100)
}

/// Moss grows beside water, and burns.
#[inline(always)]
fn grow(moss: u8, heat: u16, water_around: impl Iterator<Item = u16>) -> u8 {
    let is_damp = water_around.fold(0, u16::max) > 4;
    moss.max(is_damp.into()) * u8::from(heat == 0)
}

/// Declares a steady rule that sets one field, and the fields that it uses.
macro_rules! system {
    ($name:ident, $fields:expr, |$tile:ident, $around:ident| $field:ident = $value:expr) => {
        #[derive(Clone, PartialEq)]
        struct $name;

        impl Simulation for $name {
            type State = Tile;

            fn next(&self, $tile: Tile, neighbours: &[Neighbour<Tile>], _: &Context) -> Tile {
                let $around = neighbours.iter().map(|other| other.state);
                Tile { $field: $value, ..$tile }
            }

            fn steady(&self) -> Option<Steady> {
                Some(Steady::of(self).using($fields))
            }
        }
    };
}

system!(Flow, FieldSet::of::<WaterField>(), |tile, around| water =
    flow(tile.water, around.map(|it| it.water)));
system!(Fade, FieldSet::of::<HeatField>(), |tile, around| heat =
    fade(tile.heat, around.map(|it| it.heat)));
system!(Grow, FieldSet::ALL, |tile, around| moss =
    grow(tile.moss, tile.heat, around.map(|it| it.water)));

/// The places of a frame's edits. Half get a splash of water, and half a spark.
fn edits(frame: u64) -> impl Iterator<Item = (Axial, bool)> {
    (0..100).map(move |i| {
        let bits = Context::on_plane(1, frame, Axial::new(i, 0)).random(0) as usize;
        (Axial::new((bits % SIDE) as i32, (bits / SIDE % SIDE) as i32), i % 2 == 0)
    })
}

pub(crate) fn rows(bench: &Bench) {
    let name = "three steady systems 4096, 100 edits a frame";
    if !bench.wants(name) {
        return;
    }
    let bits = |water: u16, heat: u16, moss: u8| {
        u64::from(water) << 24 | u64::from(heat) << 8 | u64::from(moss)
    };
    // The sample would miss most edits, so the answer also has the cells of the last ones.
    let answer = |frame: u64, cell: &dyn Fn(Axial) -> u64| {
        (
            sample(SIDE, cell),
            edits(frame - 2).flat_map(|(at, _)| at.spiral(1)).map(cell).collect::<Vec<_>>(),
        )
    };
    let mut world = AlwaysResidentWorld::<Bounded<4096, 4096>, Tile>::new();
    world
        .fill_region(square(SIDE), |_| Tile { ground: 1, ..Tile::EMPTY })
        .expect("it is in memory");
    let systems = Systems::new().with(Flow).with(Fade).with(Grow);
    let ours = || {
        let run =
            with_threads(1, || timed(|| (0..FRAMES).for_each(|_| frame(&mut world, &systems))));
        let cell = |at| world.get_cell(at);
        run.answering(|()| {
            answer(world.tick(), &|at| bits(cell(at).water, cell(at).heat, cell(at).moss))
        })
    };
    let mut flat = Flat::new();
    let theirs = || {
        let run = timed(|| (0..FRAMES).for_each(|_| flat.frame()));
        let Flat { water, heat, moss, frame } = &flat;
        run.answering(|()| {
            answer(*frame, &|at| bits(water.old.get(at), heat.old.get(at), moss.get(at)))
        })
    };
    bench.compare(name, 50.0, (FRAMES, "frame"), ours, theirs);
}

fn frame<R: Residency>(world: &mut HexWorld<R, Tile>, systems: &Systems<Tile>) {
    for (at, is_water) in edits(world.tick()) {
        match is_water {
            true => *world.field_mut::<WaterField>(at).expect("it is on the map") += 16,
            false => *world.field_mut::<HeatField>(at).expect("it is on the map") = 150,
        }
    }
    systems.step(world).expect("the rules are allowed");
}

struct Flat {
    water: Buffers<Layer<u16>>,
    heat: Buffers<Layer<u16>>,
    /// No cell reads its neighbours' moss, so it is written in place.
    moss: Layer<u8>,
    frame: u64,
}

impl Flat {
    fn new() -> Self {
        let zeros = || Layer::from_fn(SIDE, |_| 0);
        Self {
            water: Buffers::new(zeros),
            heat: Buffers::new(zeros),
            moss: Layer::from_fn(SIDE, |_| 0),
            frame: 0,
        }
    }

    fn frame(&mut self) {
        #[inline(always)]
        fn block(
            old: Window<'_, u16>,
            new: &mut [u16; BLOCK],
            rule: impl Fn(u16, [u16; 6]) -> u16,
        ) {
            new.iter_mut().enumerate().for_each(|(i, new)| *new = rule(old.own(i), old.around(i)));
        }
        #[inline(always)]
        fn moss_block(water: Window<'_, u16>, heat: &[u16; BLOCK], moss: &mut [u8; BLOCK]) {
            for (i, moss) in moss.iter_mut().enumerate() {
                *moss = grow(*moss, heat[i], water.around(i).into_iter());
            }
        }
        let Self { water, heat, moss, frame } = self;
        for (at, is_water) in edits(*frame) {
            match is_water {
                true => water.old.set(at, water.old.get(at) + 16),
                false => heat.old.set(at, 150),
            }
        }
        water.step(|old, new, _| {
            for_each_block(
                SIDE,
                #[inline(always)]
                |at| {
                    block(old.window(at), new.block_mut(at), |own, around| {
                        flow(own, around.into_iter())
                    });
                },
            )
        });
        heat.step(|old, new, _| {
            for_each_block(
                SIDE,
                #[inline(always)]
                |at| {
                    block(old.window(at), new.block_mut(at), |own, around| {
                        fade(own, around.into_iter())
                    });
                },
            )
        });
        for_each_block(
            SIDE,
            #[inline(always)]
            |at| moss_block(water.old.window(at), heat.old.block(at), moss.block_mut(at)),
        );
        *frame += 1;
    }
}
