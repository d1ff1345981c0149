//! Positions, figures, offset layouts, pixels and regions.

use std::collections::BTreeSet;

use hex_core::*;
use proptest::prelude::*;

const LAYOUTS: [OffsetLayout; 4] =
    [OffsetLayout::OddR, OffsetLayout::EvenR, OffsetLayout::OddQ, OffsetLayout::EvenQ];

/// Anywhere, with the origin and the ends of the range well covered.
fn position() -> impl Strategy<Value = Axial> {
    let axis =
        || prop_oneof![-40..40, any::<i32>(), i32::MIN..i32::MIN + 5, i32::MAX - 5..=i32::MAX];
    (axis(), axis()).prop_map(Axial::from)
}

#[test]
fn known_answers() {
    let position = Axial::new(-1, 5);
    assert_eq!((position.chunk_key(), position.slot()), (ChunkKey::new(-1, 0), 31 * 32 + 5));
    assert_eq!((chunk_idx_32(-32), chunk_idx_32(-33), hex_idx_32(-1)), (-1, -2, 31));
    assert_eq!(OffsetLayout::OddR.to_axial(0, -1), Some(Axial::new(1, -1)));
    assert_eq!(OffsetLayout::EvenR.to_axial(0, 1), Some(Axial::new(-1, 1)));
    assert_eq!(OffsetLayout::OddQ.to_axial(1, 0), Some(Axial::new(1, 0)));
    assert_eq!(OffsetLayout::EvenQ.to_axial(1, 0), Some(Axial::new(1, -1)));
    assert_eq!(Axial::round(0.45, 0.35), Some(Axial::new(1, 0)));
    assert_eq!(Axial::new(i32::MIN, i32::MIN).distance((i32::MAX, i32::MAX)), 8_589_934_590);
}

#[test]
fn what_is_no_cell_is_none() {
    for bad in [f64::NAN, f64::INFINITY, 3e9, -1e300] {
        assert_eq!((Axial::round(bad, 0.0), Axial::round(0.0, bad)), (None, None));
    }
    assert_eq!(Layout::pointy(0.0).to_axial([1.0, 1.0]), None);
    assert_eq!(OffsetLayout::OddR.to_axial(i64::MIN, 9), None);
    assert_eq!(ChunkKey::try_new(1 << 26, 0), None);
    assert_eq!(Axial::new(i32::MAX, i32::MAX).rotated((0, 0), 1), None);
}

#[test]
fn a_line_across_the_whole_range_starts_true() {
    let line = Axial::new(i32::MIN, i32::MIN).line_to((i32::MAX, i32::MAX));
    assert_eq!(line.take(3).last(), Some(Axial::new(i32::MIN + 1, i32::MIN + 1)));
}

#[test]
fn corners_end_the_edge_that_faces_each_direction() {
    for layout in [Layout::pointy(3.0), Layout::flat(3.0)] {
        let corners = layout.corners((0, 0));
        for direction in Direction::ALL {
            let (a, b) = (corners[direction.index()], corners[direction.rotated(1).index()]);
            let [x, y] = layout.to_pixel(direction.offset());
            assert!((a[0] + b[0] - x).abs() < 1e-9 && (a[1] + b[1] - y).abs() < 1e-9);
        }
    }
}

proptest! {
    #![proptest_config(crate::config())]

    #[test]
    fn figures_hold_the_cells_at_their_distance(centre in position(), radius in 0u32..6) {
        let within: Vec<_> = (Region::around(centre, radius).positions())
            .filter(|&at| centre.distance(at) <= u64::from(radius))
            .collect();
        prop_assert_eq!(&centre.range(radius).collect::<Vec<_>>(), &within);
        let mut spiral: Vec<_> = centre.spiral(radius).collect();
        prop_assert!(spiral.is_sorted_by_key(|&at| centre.distance(at)));
        spiral.sort();
        prop_assert_eq!(&spiral, &within);
        prop_assert!(centre.ring(radius).all(|at| centre.distance(at) == u64::from(radius)));
        prop_assert_eq!(centre.neighbours().collect::<BTreeSet<_>>(), centre.ring(1).collect());
    }

    #[test]
    fn lines_are_straight_connected_and_symmetric(from in position(), dq in -40..40, dr in -40..40) {
        let Some(to) = from.checked_add((dq, dr)) else { return Ok(()) };
        let line: Vec<_> = from.line_to(to).collect();
        let steps = from.distance(to);
        prop_assert_eq!((line.len() as u64, line[0], line[steps as usize]), (steps + 1, from, to));
        prop_assert!(line.windows(2).all(|pair| pair[0].distance(pair[1]) == 1));
        prop_assert!(to.line_to(from).eq(line.iter().rev().copied()));
        for (step, at) in line.iter().enumerate().skip(1) {
            let (offset, share) = (at.checked_sub(from).unwrap(), step as f64 / steps as f64);
            let (q, r) = (f64::from(offset.q) - f64::from(dq) * share, f64::from(offset.r) - f64::from(dr) * share);
            prop_assert!(q.abs().max(r.abs()).max((q + r).abs()) < 0.5 + 1e-9);
        }
    }

    #[test]
    fn rotation_keeps_distance_and_follows_directions(centre in position(), at in position(), sixths: i32) {
        if let Some(turned) = at.rotated(centre, sixths) {
            prop_assert_eq!(centre.distance(turned), centre.distance(at));
            prop_assert_eq!(turned.rotated(centre, -(sixths % 6)), Some(at));
        }
        let east = Direction::East;
        prop_assert_eq!(east.offset().rotated((0, 0), sixths), Some(east.rotated(sixths).offset()));
    }

    #[test]
    fn conversions_come_back(at in position(), radius in 0.01..100.0) {
        prop_assert_eq!(at.chunk_key().position(at.slot()), at);
        for layout in LAYOUTS {
            let (column, row) = layout.to_offset(at);
            prop_assert_eq!(layout.to_axial(column, row), Some(at));
        }
        for layout in [Layout::pointy(radius), Layout { origin: [5.0, -9.0], ..Layout::flat(radius) }] {
            prop_assert_eq!(layout.to_axial(layout.to_pixel(at)), Some(at));
        }
    }

    #[test]
    fn a_pixel_is_in_the_nearest_cell(x in -50.0..50.0, y in -50.0..50.0) {
        for layout in [Layout::pointy(2.0), Layout::flat(2.0)] {
            let gap = |at| layout.to_pixel(at).iter().zip([x, y]).map(|(a, b)| (a - b) * (a - b)).sum::<f64>();
            let cell = layout.to_axial([x, y]).unwrap();
            prop_assert!(cell.neighbours().all(|other| gap(cell) <= gap(other) + 1e-9));
        }
    }

    #[test]
    fn regions_agree_with_their_positions(corner in position(), dq in -40..40, dr in -40..40, at in position()) {
        let region = Region::new(corner, (corner.q.saturating_add(dq), corner.r.saturating_add(dr)));
        let masked = |key| region.mask(key).slots().map(move |slot| ChunkKey::position(key, slot));
        let cells: BTreeSet<_> = region.chunk_keys().flat_map(masked).collect();
        prop_assert!(region.positions().eq(cells.iter().copied()));
        prop_assert_eq!(region.cell_count(), cells.len() as u64);
        prop_assert_eq!(Some(region.distance(at)), cells.iter().map(|cell| cell.distance(at)).min());
    }
}

#[cfg(feature = "serde")]
#[test]
fn serde_round_trips_and_validates() {
    let map = Rectangle::new(84, 54).unwrap().wrapping().unwrap();
    let value = (
        Cell { color: 1, height: 2, age: 3 },
        Region::new((1, 2), (0, 9)),
        ChunkKey::new(-1, 2),
        map,
    );
    let text = serde_json::to_string(&value).unwrap();
    assert_eq!(serde_json::from_str::<(Cell, Region, ChunkKey, Rectangle)>(&text).unwrap(), value);
    assert!(serde_json::from_str::<ChunkKey>(r#"{"q":99999999,"r":0}"#).is_err());
    assert!(
        serde_json::from_str::<Rectangle>(
            r#"{"width":0,"height":1,"layout":"OddR","wraps":false}"#
        )
        .is_err()
    );
}

#[cfg(feature = "hexx")]
#[test]
fn hexx_has_the_same_axes() {
    let hex = hexx::Hex::new(3, -7);
    assert_eq!(hexx::Hex::from(Axial::from(hex)), hex);
    assert_eq!(
        hex.all_neighbors().map(Axial::from).to_vec(),
        Axial::from(hex).neighbours().collect::<Vec<_>>()
    );
}

#[test]
fn operators_work_on_both_axes() {
    let (mut a, b) = (Axial::new(3, -4), Axial::new(-1, 9));
    assert_eq!(
        [a + b, a - b, -a, a * 2, 2 * a].map(<(i32, i32)>::from),
        [(2, 5), (4, -13), (-3, 4), (6, -8), (6, -8)]
    );
    assert_eq!((a + Direction::SouthWest * 3, [a, b].iter().sum()), (Axial::new(0, -1), a + b));
    a += Direction::East;
    a -= (1, 1);
    a *= -2;
    assert_eq!(a - Direction::SouthEast, Axial::new(-6, 9));
}
