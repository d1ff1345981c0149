//! A crowd as bytes.

use std::sync::Arc;

use hex_core::{Axial, Cell, Rectangle, Unbounded};
use hex_path::{Crowd, FieldRequest, Movement, PathScratch, UnitId, Walkable, flow_field};
use hex_store::world_empty;

/// A room, with a dead end that runs east.
fn room() -> impl Movement<Cell> {
    Walkable::new(|at: Axial, _: Cell| {
        at.distance((0, 0)) <= 2 || at.r == 0 && (0..8).contains(&at.q)
    })
}

/// Units on a field and on a route that meet an idle one in the dead end, after some steps.
fn crowd_after(steps: usize) -> Crowd {
    let (world, mut crowd) = (world_empty(), Crowd::new(Unbounded));
    let field = flow_field(&world, &FieldRequest::new([(7, 0)]), &room(), &mut PathScratch::new());
    let field = Arc::new(field.unwrap());
    let units = [(7, 0), (1, 1), (0, 1), (0, 0), (-1, 0), (-2, 0), (0, 2)]
        .map(|at| crowd.join(at).unwrap());
    crowd.follow_route(units[5], &Axial::new(-2, 0).line_to((5, 0)).collect::<Vec<_>>()).unwrap();
    [4, 3].into_iter().for_each(|index| crowd.follow_field(units[index], &field).unwrap());
    [2, 1].into_iter().for_each(|index| _ = crowd.leave(units[index]).unwrap());
    (0..steps).for_each(|_| _ = crowd.step(&world, &room()).unwrap());
    crowd
}

fn assert_go_on_alike(mut a: Crowd, mut b: Crowd) {
    let world = world_empty();
    for _ in 0..30 {
        assert_eq!(a.step(&world, &room()).unwrap(), b.step(&world, &room()).unwrap());
    }
    assert_eq!([a.join((9, 9)), a.join((9, 8))], [b.join((9, 9)), b.join((9, 8))]);
    assert!(a.to_bytes() == b.to_bytes());
    assert!(a.iter().all(|(unit, _)| UnitId::from_bits(unit.to_bits()) == unit));
}

#[test]
fn a_crowd_goes_on_alike_whenever_it_is_saved() {
    for crowd in (0..25).map(crowd_after) {
        assert_go_on_alike(Crowd::from_bytes(Unbounded, &crowd.to_bytes()).unwrap(), crowd);
    }
}

#[test]
fn the_file_of_version_3_still_opens() {
    let saved = Crowd::from_bytes(Unbounded, include_bytes!("../../files/version-3.crowd"));
    assert_go_on_alike(saved.unwrap(), crowd_after(8));
}

#[test]
fn other_bytes_are_refused() {
    let bytes = crowd_after(3).to_bytes();
    assert!((0..bytes.len()).all(|length| Crowd::from_bytes(Unbounded, &bytes[..length]).is_err()));
    let refusal = Crowd::from_bytes(Rectangle::new(9, 9).unwrap(), &bytes).unwrap_err();
    assert!(refusal.to_string().contains("shape"));
    let refusal = Crowd::from_bytes(Unbounded, &hex_io::world_to_bytes(&world_empty()).unwrap());
    assert!(refusal.unwrap_err().to_string().contains("other than a saved crowd"));
}
