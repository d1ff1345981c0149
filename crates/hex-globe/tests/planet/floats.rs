//! States of floats, which must keep the law of `Subdivide` to the last bit.

use hex_core::Schema;
use hex_globe::{Family, LodSettings, Planet, Subdivide};

use crate::support::*;

hex_core::schema! {
    struct Air { light: f32 as LightField, heavy: f64 as HeavyField, rough: f32 as RoughField, fine: f64 as FineField }
    filled = |air| air.light != 0.0;
}

impl Subdivide for Air {
    fn subdivide(parent: Self, family: &Family, children: &mut [Self]) {
        Self::reconcile(parent, family, children);
    }

    fn aggregate(children: &[Self], family: &Family) -> Self {
        Self {
            light: children.iter().map(|air| air.light).sum(),
            heavy: children.iter().rev().map(|air| air.heavy).sum(),
            rough: family.average_float(children.iter().map(|air| air.rough)),
            fine: family.average_float(children.iter().map(|air| air.fine)),
        }
    }

    fn reconcile(parent: Self, family: &Family, children: &mut [Self]) {
        family.share_float(parent.light, children, |air| &mut air.light);
        family.share_float(parent.heavy, children, |air| &mut air.heavy);
        family.level_float(parent.rough, children, |air| &mut air.rough);
        family.level_float(parent.fine, children, |air| &mut air.fine);
    }
}

fn air(value: impl Fn(u64) -> f64) -> Air {
    Air { light: value(0) as f32, heavy: value(1), rough: value(2) as f32, fine: value(3) }
}

fn make_uniform(planet: &mut Planet<Air>, resolution: u8) {
    planet.set_lod(LodSettings::uniform(resolution)).unwrap();
    planet.settle(&[]).unwrap();
}

fn between_0_and_1(seed: u64) -> f64 {
    (random(seed) >> 11) as f64 / (1_u64 << 53) as f64
}

#[test]
fn any_floats_aggregate_to_their_parent_exactly() {
    const ODD: [f64; 8] = [0.0, -0.0, f64::MAX, -3e38, 5e-324, 1e-45, f64::INFINITY, f64::NAN];
    let mut planet = planet::<Air>(LodSettings::uniform(1));
    for round in 0..24 {
        let value = |seed: u64| match random(seed ^ round) % [1, 2, 3][round as usize % 3] {
            0 => between_0_and_1(seed + round) * 60.0 - 30.0,
            1 => {
                (between_0_and_1(seed + round) - 0.5)
                    * libm::exp2((random(seed) % 200) as f64 - 100.0)
            }
            _ => ODD[random(seed + round) as usize % ODD.len()],
        };
        for resolution in [0, 1] {
            planet.fill(|leaf| air(|field| value(u64::from(leaf.cell) + 100 * field)));
            let before = planet.clone();
            make_uniform(&mut planet, resolution);
            let mut parents = before.leaves().filter(|_| resolution == 1);
            assert!(parents.all(|leaf| planet.fetch_cell(leaf.cell).unwrap().is_same(&leaf.state)));
        }
    }
}

#[test]
fn detail_survives_a_change_to_the_parent() {
    let mut planet = planet::<Air>(LodSettings::uniform(1));
    planet.fill(|leaf| air(|field| 10.0 + 20.0 * between_0_and_1(u64::from(leaf.cell) + field)));
    let before = planet.clone();
    make_uniform(&mut planet, 0);
    planet.fill(|leaf| {
        let Air { light, heavy, rough, fine } = leaf.state;
        Air { light: light / 3.0, heavy: heavy / 3.0, rough: rough + 7.1, fine: fine + 7.1 }
    });
    make_uniform(&mut planet, 1);
    for (old, new) in before.leaves().zip(planet.leaves()).map(|(old, new)| (old.state, new.state))
    {
        assert!(
            (new.light - old.light / 3.0).abs() < 1e-4
                && (new.heavy - old.heavy / 3.0).abs() < 1e-12
        );
        assert!(
            (new.rough - old.rough - 7.1).abs() < 1e-4 && (new.fine - old.fine - 7.1).abs() < 1e-12
        );
    }
}
