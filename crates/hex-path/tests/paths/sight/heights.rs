//! Sight over heights, against lines that are drawn and tested one by one.

use std::collections::BTreeSet;

use hex_core::{Axial, Cell, Shape};
use hex_path::{
    FieldOfView, Heights, PathError, field_of_view_over, line_of_sight, line_of_sight_over,
};
use hex_store::{VectorLevel, world_empty};
use proptest::prelude::*;

use crate::residency::scenery;
use crate::support::{Land, config, islands, keys, maps_and_tori, mix};

/// How a test turns cells into heights.
#[derive(Clone, Copy, Debug)]
struct Scale {
    /// How many different heights there are. With few, many cells just touch a line.
    levels: u8,
    /// The unit of all heights.
    unit: i32,
    eye: i32,
    target: i32,
}

fn scales() -> impl Strategy<Value = Scale> {
    let units = prop::sample::select(vec![1, 1, -3, 70_000, i32::MAX / 16]);
    (2..16u8, units, -1..16, -1..16, any::<bool>()).prop_map(|(levels, unit, eye, target, same)| {
        let target = if same { eye } else { target };
        Scale { levels, unit, eye: eye * unit.abs(), target: target * unit.abs() }
    })
}

impl Scale {
    /// Mostly level ground, so that much is seen.
    fn height(self, cell: Cell) -> i32 {
        i32::from(if cell.color == 1 { cell.height % self.levels } else { 0 }) * self.unit
    }

    fn heights(self) -> Heights<impl Fn(Axial, Cell) -> i32> {
        Heights::new(move |_, cell| self.height(cell)).eye(self.eye).target(self.target)
    }
}

/// The inner product of two offsets, in cube coordinates.
fn dot(a: (i64, i64), b: (i64, i64)) -> i128 {
    (a.0 * b.0 + a.1 * b.1 + (a.0 + a.1) * (b.0 + b.1)).into()
}

fn sees<H: Shape>(land: &Land<H>, scale: Scale, from: Axial, to: Axial) -> bool {
    let [east, south] = [land.shape.period(), land.shape.vertical_period()]
        .map(|p| p.unwrap_or_default().to_wide());
    let ((q, r), (to_q, to_r)) = (from.to_wide(), to.to_wide());
    let ways: Vec<_> = (0..9)
        .map(|i| (i / 3 - 1, i % 3 - 1))
        .map(|(a, b)| (to_q - q + a * east.0 + b * south.0, to_r - r + a * east.1 + b * south.1))
        .collect();
    let shortest = ways.iter().map(|&way| dot(way, way)).min().unwrap();
    let height = |at: Axial| i128::from(scale.height(land.cell(at)));
    let (eye, target) =
        (height(from) + i128::from(scale.eye), height(to) + i128::from(scale.target));
    let is_clear = |way: (i64, i64), hair: f64| {
        let steps = way.0.abs().max(way.1.abs()).max((way.0 + way.1).abs());
        (1..steps).all(|step| {
            let [dq, dr] = [way.0, way.1].map(|v| (v * step) as f64 / steps as f64);
            let offset = Axial::round(dq + hair, dr + 2.0 * hair).unwrap().to_wide();
            let cell =
                Axial::from_wide(q + offset.0, r + offset.1).and_then(|at| land.shape.wrap(at));
            cell.is_some_and(|cell| {
                (height(cell) - eye) * shortest <= (target - eye) * dot(offset, way)
            })
        })
    };
    let ways = BTreeSet::from_iter(ways.into_iter().filter(|&way| dot(way, way) == shortest));
    ways.into_iter().any(|way| is_clear(way, 1e-6) || is_clear(way, -1e-6))
}

fn check<H: Shape>(land: &Land<H>, scale: Scale, radius: u32, pages: usize) {
    let (mut full, partly, mut loading) =
        (land.world(), land.sparse(pages), land.sparse(pages + 3));
    let (heights, eye) = (scale.heights(), land.pick(1)[0]);
    let mut expected = BTreeSet::new();
    for cell in land.shape.range(eye, radius) {
        let sees = sees(land, scale, eye, cell);
        assert_eq!(
            line_of_sight_over(&full, eye, cell, &heights).unwrap(),
            sees,
            "{eye} to {cell}"
        );
        if scale.eye == scale.target {
            assert_eq!(line_of_sight_over(&full, cell, eye, &heights).unwrap(), sees);
        }
        match line_of_sight_over(&partly, eye, cell, &heights) {
            Ok(answer) => assert_eq!(answer, sees),
            Err(error) => assert!(matches!(error, PathError::Indeterminate { .. })),
        }
        if mix(land.seed, cell).is_multiple_of(50) {
            assert_eq!(line_of_sight_over(&mut loading, eye, cell, &heights).unwrap(), sees);
        }
        expected.extend(sees.then_some(cell));
    }
    let mut view = FieldOfView::new();
    let assert_expected = |view: &FieldOfView<H>| {
        assert_eq!(BTreeSet::from_iter(view.iter()), expected);
        assert_eq!((view.cell_count(), view.iter().count()), (expected.len(), expected.len()));
        assert!(
            land.shape.range(eye, radius + 1).all(|at| view.contains(at) == expected.contains(&at))
        );
    };
    for level in VectorLevel::all() {
        full.set_vector_level(level);
        field_of_view_over(&full, eye, radius, &heights, &mut view).unwrap();
        assert_expected(&view);
    }
    field_of_view_over(&mut loading, eye, radius, &heights, &mut view).unwrap();
    assert_expected(&view);
    match field_of_view_over(&partly, eye, radius, &heights, &mut view) {
        Ok(()) => assert_expected(&view),
        Err(error) => {
            assert!(matches!(error, PathError::Indeterminate { .. }) && view.cell_count() == 0)
        }
    }
}

proptest! {
    #![proptest_config(config(50))]

    #[test]
    fn a_view_is_the_cells_in_sight(land in islands(), scale in scales(), radius in 0..30u32, pages in 1..12usize) {
        check(&land, scale, radius, pages);
    }

    #[test]
    fn a_view_follows_seams(land in maps_and_tori(), scale in scales(), radius in 0..50u32, pages in 1..12usize) {
        check(&land, scale, radius, pages);
    }
}

#[test]
fn a_wide_view_agrees_with_its_lines() {
    let posts = |at: Axial, _: Cell| {
        if mix(5, at).is_multiple_of(300) { mix(6, at) as i32 & 31 } else { 0 }
    };
    let (world, heights, mut view) =
        (world_empty(), Heights::new(posts).eye(20), FieldOfView::new());
    field_of_view_over(&world, (7, -3), 260, &heights, &mut view).unwrap();
    let rim: Vec<_> = [64, 65, 129, 256, 259, 260]
        .into_iter()
        .flat_map(|radius| Axial::new(7, -3).ring(radius))
        .collect();
    assert!(rim.iter().any(|&at| view.contains(at)) && !rim.iter().all(|&at| view.contains(at)));
    for cell in rim {
        assert_eq!(
            view.contains(cell),
            line_of_sight_over(&world, (7, -3), cell, &heights).unwrap()
        );
    }
}

#[test]
fn walls_higher_than_the_eye_give_flat_sight() {
    let is_wall = |at: Axial, _: Cell| at != Axial::ORIGIN && mix(1, at).is_multiple_of(11);
    let (world, heights) = (world_empty(), Heights::new(|at, cell| is_wall(at, cell).into()));
    for cell in Axial::ORIGIN.range(15).filter(|&at| !is_wall(at, Cell::default())) {
        let sees = line_of_sight_over(&world, (0, 0), cell, &heights).unwrap();
        assert_eq!(sees, line_of_sight(&world, (0, 0), cell, is_wall));
    }
}

#[test]
fn a_cell_counts_where_its_centre_projects() {
    // On the line to (2, 1), the cell (1, 0) projects 5/14 of the way, not a third.
    let sees = |height: i32| {
        let post = Heights::new(|at, _: Cell| if at == Axial::new(1, 0) { height } else { 0 });
        line_of_sight_over(&world_empty(), (0, 0), (2, 1), &post.target(420)).unwrap()
    };
    assert!(sees(150) && !sees(151));
}

#[test]
fn missing_chunks_and_bad_requests_are_named() {
    let (mut world, mut view) = (scenery(1), FieldOfView::new());
    let flat = Heights::new(|_, _: Cell| 0);
    world.ensure_resident((0, 0)).unwrap();
    let names = |error, cell| matches!(error, PathError::Indeterminate { missing } if missing == keys([cell]));
    assert!(names(line_of_sight_over(&world, (20, 9), (40, 9), &flat).unwrap_err(), (40, 9)));
    assert!(names(field_of_view_over(&world, (28, 10), 4, &flat, &mut view).unwrap_err(), (40, 9)));
    field_of_view_over(&world, (28, 10), 3, &flat, &mut view).unwrap();
    assert_eq!(view.cell_count(), 37);

    assert!(matches!(
        line_of_sight_over(&mut world, (400, 9), (300, 9), &flat),
        Err(PathError::Store(_))
    ));
    let error = field_of_view_over(&world, (0, 0), 1025, &flat, &mut view).unwrap_err();
    assert_eq!(
        error.to_string(),
        "the radius of a view over heights can be at most 1024, not 1025"
    );
    assert_eq!(view.cell_count(), 0);
}
