//! Line of sight and field of view.

mod heights;

use std::collections::BTreeSet;

use hex_core::{Axial, Cell, Rectangle, Shape};
use hex_path::{
    FieldOfView, PathError, fetch_field_of_view, fetch_line_of_sight, field_of_view, line_of_sight,
};
use hex_store::{AlwaysResidentWorld, HexWorld, Residency, world_empty};
use proptest::prelude::*;

use crate::residency::scenery;
use crate::support::{Land, WALL, config, islands, keys, maps_and_tori, mix, walled};

proptest! {
    #![proptest_config(config(60))]

    #[test]
    fn a_view_is_the_cells_in_sight(land in islands(), radius in 0..40u32, pages in 1..16usize) {
        check(&land, radius, pages);
    }

    #[test]
    fn a_view_wraps_round_a_seam(land in maps_and_tori(), radius in 0..70u32, pages in 1..10usize) {
        check(&land, radius, pages);
    }

    #[test]
    fn sight_follows_the_straight_line_wherever_it_is(seed: u64, q: i32, r: i32) {
        let eye = Axial::new(q.clamp(i32::MIN + 20, i32::MAX - 20), r / 2);
        let is_wall = |offset: Axial| mix(seed, offset).is_multiple_of(9);
        let blocks = |cell: Axial, _| is_wall(cell.checked_sub(eye).unwrap());
        for offset in Axial::ORIGIN.range(20) {
            let steps = Axial::ORIGIN.distance(offset) as u32;
            let is_clear = |hair: f64| {
                (1..steps).all(|step| {
                    let [q, r] = [offset.q, offset.r].map(|v| f64::from(v) * f64::from(step) / f64::from(steps));
                    !is_wall(Axial::round(q + hair, r + 2.0 * hair).unwrap())
                })
            };
            let sees = line_of_sight(&world_empty(), eye, eye.checked_add(offset).unwrap(), blocks);
            prop_assert_eq!(sees, is_clear(1e-6) || is_clear(-1e-6));
        }
    }
}

fn is_wall(_: Axial, cell: Cell) -> bool {
    cell.color == 0
}

fn is_filled(_: Axial, cell: Cell) -> bool {
    cell.color != 0
}

fn look<R: Residency>(
    world: &HexWorld<R>,
    eye: impl Into<Axial>,
    radius: u32,
    blocks: fn(Axial, Cell) -> bool,
) -> Result<FieldOfView<R::Shape>, PathError> {
    let mut view = FieldOfView::new();
    field_of_view(world, eye.into(), radius, blocks, &mut view).map(|()| view)
}

fn check<H: Shape>(land: &Land<H>, radius: u32, pages: usize) {
    let (full, partly, mut fetching) = (land.world(), land.sparse(pages), land.sparse(pages));
    let mut reused = FieldOfView::new();
    for eye in land.pick(2) {
        let view = look(&full, eye, radius, is_wall).unwrap();
        let near: BTreeSet<_> =
            eye.range(radius + 1).filter_map(|at| land.shape.wrap(at)).collect();
        let mut seen = Vec::new();
        for cell in near {
            let sees = line_of_sight(&full, eye, cell, is_wall);
            assert_eq!(line_of_sight(&full, cell, eye, is_wall), sees);
            assert!(line_of_sight(&partly, eye, cell, is_wall) != Ok(!sees));
            let in_view = sees && land.shape.distance(eye, cell) <= radius.into();
            assert_eq!(view.contains(cell), in_view, "{eye} to {cell}");
            seen.extend(in_view.then_some(cell));
        }
        let mut listed: Vec<_> = view.iter().collect();
        assert!(listed.is_sorted_by_key(|&cell| land.shape.distance(eye, cell)));
        listed.sort_unstable();
        assert_eq!((view.cell_count(), listed), (seen.len(), seen));

        fetch_field_of_view(&mut fetching, eye, radius, is_wall, &mut reused).unwrap();
        assert!(reused.iter().eq(view.iter()));
        match look(&partly, eye, radius, is_wall) {
            Ok(same) => assert!(same.iter().eq(view.iter())),
            Err(error) => assert!(matches!(error, PathError::Indeterminate { .. })),
        }
    }
}

#[test]
fn a_line_between_two_cells_needs_one_of_them_clear() {
    for (walls, sees) in [(vec![(1, 0)], true), (vec![(0, 1)], true), (vec![(1, 0), (0, 1)], false)]
    {
        let world = walled(walls.into_iter().map(Axial::from));
        assert_eq!(line_of_sight(&world, (0, 0), (1, 1), is_filled), sees);
        assert_eq!(line_of_sight(&world, (1, 1), (0, 0), is_filled), sees);
    }
}

#[test]
fn sight_crosses_a_seam_and_stops_at_an_edge() {
    let map = Rectangle::new(40, 9).unwrap().wrapping().unwrap();
    let world = AlwaysResidentWorld::with_shape(map);
    let eye = map.position(0, 4).unwrap();
    assert!(look(&world, eye, 2, is_filled).unwrap().contains(map.position(38, 4).unwrap()));
    assert_eq!(look(&world, eye, 500, is_filled).unwrap().cell_count(), 40 * 9);
    assert!(!line_of_sight(&world, eye, (0, -1), is_filled));
    assert!(matches!(look(&world, (0, -1), 2, is_filled), Err(PathError::OutOfShape(_))));
}

#[test]
fn on_a_torus_the_far_corner_is_seen_along_any_of_four_lines() {
    let map = Rectangle::new(8, 8).unwrap().torus().unwrap();
    let (eye, far) = (Axial::ORIGIN, map.position(4, 4).unwrap());
    for first_step in [(1, 0), (-1, 0), (0, 1), (0, -1), (1, -1), (-1, 1)] {
        let gap = map.wrap(first_step.into()).unwrap();
        let mut world = AlwaysResidentWorld::with_shape(map);
        map.ring(eye, 1).filter(|&at| at != gap).for_each(|at| world.set_cell(at, WALL).unwrap());
        let sees = first_step.1 != 0;
        assert_eq!(line_of_sight(&world, eye, far, is_filled), sees, "{first_step:?}");
        assert_eq!(look(&world, eye, 6, is_filled).unwrap().contains(far), sees);
    }
    let open = AlwaysResidentWorld::with_shape(map);
    assert_eq!(look(&open, eye, 2, is_filled).unwrap().cell_count(), 19);
    assert_eq!(look(&open, eye, 50, is_filled).unwrap().cell_count(), 64);
}

#[test]
fn sight_names_a_missing_chunk_only_if_it_matters() {
    let mut world = scenery(1);
    world.ensure_resident((0, 0)).unwrap();
    assert_eq!(line_of_sight(&world, (40, 9), (10, 9), is_filled), Ok(false));
    let absent = line_of_sight(&world, (40, 9), (25, 9), is_filled).unwrap_err();
    assert_eq!([absent.key], keys([(40, 9)]));
    assert!(look(&world, (28, 10), 3, is_filled).is_ok());
    let error = look(&world, (28, 10), 6, is_filled).unwrap_err();
    assert!(matches!(error, PathError::Indeterminate { missing } if missing == [absent.key]));
    assert!(fetch_line_of_sight(&mut world, (40, 9), (25, 9), is_filled).unwrap());
    assert!(fetch_line_of_sight(&mut world, (400, 9), (300, 9), is_filled).is_err());
}

#[test]
fn a_radius_past_the_limit_is_refused() {
    let world = walled(Axial::ORIGIN.ring(1));
    assert_eq!(look(&world, (0, 0), FieldOfView::MAX_RADIUS, is_filled).unwrap().cell_count(), 7);
    let error = look(&world, (0, 0), u32::MAX, is_filled).unwrap_err();
    assert_eq!(error.to_string(), "a view's radius can be at most 4096, not 4294967295");
}
