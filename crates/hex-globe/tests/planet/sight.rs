//! Sight against geometry.

use std::cell::RefCell;
use std::collections::BTreeSet;

use hex_core::Cell;
use hex_globe::h3o::LatLng;
use hex_globe::path::*;
use hex_globe::{CellIndex, Leaf, LodSettings, Planet, PlanetError};

use crate::paths::{boards, noise, some_leaves};
use crate::support::{PLACES, above, coarse, planet};

fn apart_m(planet: &Planet, a: CellIndex, b: CellIndex) -> f64 {
    // h3o can give NaN for opposite points.
    LatLng::from(a).distance_rads(b.into()).min(std::f64::consts::PI) * planet.radius_m()
}

#[test]
fn a_line_is_an_unbroken_chain_of_leaves_along_the_great_circle() {
    for planet in boards() {
        let count = if planet.leaf_count() == 122 { 122 } else { 30 };
        let ends = some_leaves(&planet, count);
        for (&from, &to) in ends.iter().flat_map(|a| ends.iter().map(move |b| (a, b))) {
            let chain = RefCell::new(vec![from.min(to)]);
            let note = |leaf: Leaf<Cell>| {
                chain.borrow_mut().push(leaf.cell);
                false
            };
            assert!(line_of_sight(&planet, from, to, note).unwrap());
            let mut chain = chain.into_inner();
            chain.extend((from != to).then_some(from.max(to)));
            for &[before, cell] in chain.array_windows() {
                assert!(planet.neighbours(before).unwrap().any(|leaf| leaf.cell == cell));
                let via_m = apart_m(&planet, from, cell) + apart_m(&planet, cell, to);
                let edge_m = cell.resolution().edge_length_rads() * planet.radius_m();
                assert!(via_m < apart_m(&planet, from, to) + 2.2 * edge_m, "{from} {cell} {to}");
            }
        }
    }
}

#[test]
fn a_view_holds_the_leaves_in_sight_and_sight_is_symmetric() {
    let is_wall = |leaf: Leaf<Cell>| noise(leaf.cell, 3).is_multiple_of(9);
    let hills = Heights::new(|leaf: Leaf<Cell>| i32::from(leaf.state.color) * 900);
    let (hills, mut view) = (hills.eye(2000).target(2000), FieldOfView::new());
    for planet in boards() {
        for (eye, part) in some_leaves(&planet, 2).into_iter().zip([0.4, 4.0]) {
            let radius_m = part * planet.radius_m();
            let near = || planet.leaves().filter(|to| apart_m(&planet, eye, to.cell) <= radius_m);
            let seen = |sees: &dyn Fn(CellIndex) -> Result<bool, PlanetError>| -> BTreeSet<_> {
                near().map(|leaf| leaf.cell).filter(|&cell| sees(cell).unwrap()).collect()
            };
            field_of_view(&planet, eye, radius_m, is_wall, &mut view).unwrap();
            assert_eq!(
                seen(&|far| line_of_sight(&planet, far, eye, is_wall)),
                view.iter().collect()
            );
            assert!(view.contains(eye) && view.cell_count() > 1);
            field_of_view_over(&planet, eye, radius_m, &hills, &mut view).unwrap();
            assert_eq!(
                seen(&|far| line_of_sight_over(&planet, far, eye, &hills)),
                view.iter().collect()
            );
        }
    }
}

#[test]
fn on_a_smooth_planet_the_view_ends_at_the_horizon() {
    let (calm, mut view) = (Heights::new(|_: Leaf<Cell>| 0), FieldOfView::new());
    for place in PLACES {
        let mut planet: Planet = planet(coarse());
        planet.settle(&above(place, 0.0)).unwrap();
        let (eye, radius_m) = (planet.leaf_at(place.0, place.1).unwrap().cell, planet.radius_m());
        for (eye_mm, target_mm) in [(1_800, 0), (30_000, 30_000), (400_000_000, 0), (1 << 35, 9)] {
            let reach = |mm: i64| radius_m * libm::acos(radius_m / (radius_m + mm as f64 / 1000.0));
            let horizon_m = reach(eye_mm) + reach(target_mm);
            let heights = calm.eye(eye_mm).target(target_mm);
            field_of_view_over(&planet, eye, f64::INFINITY, &heights, &mut view).unwrap();
            for leaf in planet.leaves() {
                let beyond_m = apart_m(&planet, eye, leaf.cell) - horizon_m;
                assert!(view.contains(leaf.cell) == (beyond_m < 0.0) || beyond_m.abs() < 20.0);
            }
        }
    }
}

#[test]
fn a_ring_of_mountains_hides_all_behind_it_but_a_higher_peak() {
    let (planet, mut view): (Planet, _) = (planet(LodSettings::uniform(2)), FieldOfView::new());
    let eye = planet.leaf_at(PLACES[0].0, PLACES[0].1).unwrap().cell;
    let disk = |steps| eye.grid_disk::<BTreeSet<_>>(steps);
    let (ring, peak) = (&disk(2) - &disk(1), *(&disk(4) - &disk(3)).first().unwrap());
    field_of_view(&planet, eye, 5e6, |leaf| ring.contains(&leaf.cell), &mut view).unwrap();
    assert!(view.iter().all(|cell| disk(2).contains(&cell)) && view.cell_count() > 10);

    for (peak_mm, is_seen) in [(200_000_000, false), (900_000_000, true)] {
        let height = |leaf: Leaf<Cell>| match leaf.cell {
            cell if cell == peak => peak_mm,
            cell => 200_000_000 * i32::from(ring.contains(&cell)),
        };
        let heights = Heights::new(height).eye(50_000_000);
        assert_eq!(line_of_sight_over(&planet, eye, peak, &heights).unwrap(), is_seen);
    }
    assert!(field_of_view(&planet, eye, f64::NAN, |_| false, &mut view).is_err());
    assert_eq!(view.cell_count(), 0);
}
