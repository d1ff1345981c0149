//! Steady rules, the reports of steps, and what a rule is told of its place.

use std::sync::atomic::{AtomicUsize, Ordering};

use hex_core::Cell;
use hex_globe::{LodSettings, Planet};
use hex_sim::{Context, Neighbour, Simulation, Steady};

use crate::support::*;

/// Heights spread and fall by `fall` with each leaf, and each painted leaf counts an event.
#[derive(Clone)]
struct Slope {
    fall: u8,
    is_steady: bool,
    calls: std::sync::Arc<AtomicUsize>,
}

impl Slope {
    fn new(fall: u8, is_steady: bool) -> Self {
        Self { fall, is_steady, calls: Default::default() }
    }

    fn take_calls(&self) -> usize {
        self.calls.swap(0, Ordering::Relaxed)
    }
}

impl Simulation for Slope {
    type State = Cell;

    fn next(&self, cell: Cell, neighbours: &[Neighbour<Cell>], context: &Context) -> Cell {
        self.calls.fetch_add(1, Ordering::Relaxed);
        context.count(2, cell.color.into());
        let spread = neighbours.iter().map(|other| other.state.height.saturating_sub(self.fall));
        let borders = neighbours.iter().filter(|other| other.weight != context.weight).count();
        Cell { height: spread.fold(cell.color, u8::max), age: borders as u16, ..cell }
    }

    fn steady(&self) -> Option<Steady> {
        self.is_steady.then(|| Steady::of(&self.fall))
    }
}

#[test]
fn sleeping_changes_no_state_and_no_report() {
    let mut planets = [(); 2].map(|()| {
        planet::<Cell>(LodSettings { refine_distance: 8.0, max_transitions: 4, ..coarse() })
    });
    let rules = [true, false].map(|is_steady| [60, 61].map(|fall| Slope::new(fall, is_steady)));
    let mut checkpoints = planets.each_ref().map(Planet::checkpoint);
    for seed in 0..400 {
        let [asleep, awake] = [0, 1].map(|side| {
            let (planet, place) =
                (&mut planets[side], (PENTAGON.0 + (seed % 100) as f64 * 0.05, PENTAGON.1));
            match random(seed) % 16 {
                _ if seed % 200 == 0 => drop(planet.settle(&above(place, 3e5)).unwrap()),
                0 => checkpoints[side] = planet.checkpoint(),
                1 if seed % 200 > 50 => planet.restore(&checkpoints[side]).unwrap(),
                2..6 => _ = planet.update(&above(place, 3e5)).unwrap(),
                6..10 => planet
                    .set_cell(
                        any_cell(seed, 5),
                        Cell { color: (seed % 3 * 90) as u8, height: 9, age: 0 },
                    )
                    .unwrap(),
                _ => {}
            }
            let before: Vec<_> = planet.leaves().collect();
            let report = planet.step(&rules[side][seed as usize / 9 % 2]);
            assert_eq!(
                report.changed,
                planet.leaves().zip(&before).filter(|(now, was)| now != *was).count() as u64
            );
            assert_eq!(
                report.events[2],
                before.iter().map(|leaf| u64::from(leaf.state.color)).sum::<u64>()
            );
            assert_eq!(report.settled, side == 0 && report.changed == 0);
            planet.content_hash()
        });
        assert_eq!(asleep, awake, "at {seed}");
    }
    let [asleep, awake] = rules.map(|rules| rules.iter().map(Slope::take_calls).sum::<usize>());
    assert!(asleep < awake / 2, "{asleep} of {awake}");
}

#[test]
fn each_of_the_latest_16_rules_wakes_only_beside_an_edit() {
    let mut planet = Planet::<Cell>::fixed(config().resolution(2)).unwrap();
    let rules: Vec<_> = (1..=17).map(|fall| Slope::new(fall, true)).collect();
    let work = |planet: &mut Planet, rule: &Slope| {
        planet.step(rule);
        rule.take_calls()
    };
    planet.step(&Slope::new(1, false));
    assert!(rules.iter().all(|rule| work(&mut planet, rule) == 5882));
    assert!(rules[1..].iter().all(|rule| work(&mut planet, rule) == 0));
    planet
        .set_state(planet.leaf_at(20.0, 30.0).unwrap().cell, Cell { color: 0, height: 0, age: 7 })
        .unwrap();
    assert!(rules[1..].iter().all(|rule| work(&mut planet, rule) == 7));
    assert_eq!(work(&mut planet, &rules[0]), 5882);
}

/// Passes if each leaf is told of its own place.
struct Survey<'a>(&'a Planet);

impl Simulation for Survey<'_> {
    type State = Cell;

    fn next(&self, cell: Cell, _: &[Neighbour<Cell>], context: &Context) -> Cell {
        let (leaf, place) =
            (self.0.leaf(context.id.try_into().unwrap()).unwrap(), context.place.unwrap());
        assert_eq!(
            (place.centre, place.ground, place.area_m2),
            (leaf.centre, leaf.ground, leaf.area_m2)
        );
        assert!(distance_m((place.lat, place.lng), degrees(leaf.cell)) < 0.02);
        assert!(
            leaf.resolution() > 8 || (4.0 * place.area_m2 / leaf.cell.area_m2() - 1.0).abs() < 1e-6
        );
        context.count(0, 1);
        cell
    }
}

#[test]
fn a_rule_is_told_its_centre_ground_and_true_area() {
    let mut planet = Planet::new(config().radius_m(hex_globe::PLANET_RADIUS_M / 2.0)).unwrap();
    for place in PLACES {
        planet.settle(&above(place, 0.0)).unwrap();
        let twin = planet.clone();
        assert_eq!(planet.step(&Survey(&twin)).events[0], twin.leaf_count() as u64);
    }
}
