//! Shapes, against what their own `contains` and `neighbour` imply.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use hex_core::*;
use proptest::prelude::*;

fn rectangle() -> impl Strategy<Value = Rectangle> {
    use OffsetLayout::*;
    let layout = proptest::sample::select(vec![OddR, EvenR, OddQ, EvenQ]);
    (1u32..80, 1u32..70, layout, any::<bool>()).prop_map(|(width, height, layout, wraps)| {
        let map = Rectangle::with_layout(width, height, layout).unwrap();
        map.wrapping().ok().filter(|_| wraps).unwrap_or(map)
    })
}

#[test]
fn bad_rectangles_are_refused_by_name() {
    assert_eq!(Rectangle::new(0, 5), Err(InvalidRectangle::Size(0, 5)));
    assert_eq!(Rectangle::new(5, u32::MAX), Err(InvalidRectangle::Size(5, u32::MAX)));
    assert_eq!(Rectangle::new(2, 5).unwrap().wrapping(), Err(InvalidRectangle::TooNarrowToWrap(2)));
    let flat = Rectangle::with_layout(5, 5, OffsetLayout::OddQ).unwrap();
    assert_eq!(flat.wrapping(), Err(InvalidRectangle::OddWidthToWrap(5)));
}

#[test]
fn identities_are_pinned() {
    let map = Rectangle::new(84, 54).unwrap().wrapping().unwrap();
    assert_eq!(
        [Unbounded.identity(), Bounded::<64, 32>::new().identity(), map.identity()],
        ["unbounded", "bounded 64x32", "rectangle 84x54 odd-r wrapping"]
    );
}

#[test]
fn bounded_ends_where_it_says() {
    let shape = Bounded::<64, 32>::new();
    let inside = [(0, 0), (63, 31), (64, 0), (0, 32), (-1, 0)].map(|at| shape.contains(at.into()));
    assert_eq!(inside, [true, true, false, false, false]);
    assert_eq!(shape.neighbour(Axial::ORIGIN, Direction::West), None);
}

fn check_any_shape(shape: impl Shape) {
    let any = AnyShape::from_identity(&shape.identity()).unwrap();
    assert_eq!((any.identity(), any.bounds()), (shape.identity(), shape.bounds()));
    assert_eq!((any.period(), any.cell_count()), (shape.period(), shape.cell_count()));
    assert_eq!(any.clip(Region::around((-9, 20), 12)), shape.clip(Region::around((-9, 20), 12)));
    for key in Region::around((20, 20), 70).chunk_keys() {
        assert_eq!((any.mask(key), any.touches(key)), (shape.mask(key), shape.touches(key)));
        assert!(any.seam_cells(key).eq(shape.seam_cells(key)));
        for at in key.region().positions() {
            assert_eq!((any.contains(at), any.wrap(at)), (shape.contains(at), shape.wrap(at)));
            assert_eq!(any.seam_index(at), shape.seam_index(at));
        }
    }
}

#[test]
fn any_shape_answers_as_the_shape_it_stands_for() {
    check_any_shape(Unbounded);
    check_any_shape(Bounded::<64, 32>::new());
    check_any_shape(Rectangle::new(84, 54).unwrap().wrapping().unwrap());
    for identity in ["bounded 0x32", "bounded 33x32", "bounded 4294967264x32", "torus"] {
        assert_eq!(AnyShape::from_identity(identity), None);
    }
}

#[test]
fn a_long_map_is_clipped_to_its_own_cells() {
    let map = Rectangle::new(3, Rectangle::MAX_SIDE).unwrap();
    let strip = Region::new((-64, i32::MIN), (-33, i32::MAX));
    assert_eq!(map.clip(strip), Some(Region::new((-64, 66), (-33, 133))));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, ..crate::config() })]

    #[test]
    fn masks_and_seams_agree_with_cells(map in rectangle()) {
        let bounds = map.bounds().unwrap();
        prop_assert_eq!(Some(bounds), map.positions().map(|at| Region::new(at, at)).reduce(Region::union));
        for key in bounds.union(Region::around((0, 0), 40)).chunk_keys() {
            let mask = Bitboard::from_fn(|slot| map.contains(key.position(slot)));
            prop_assert_eq!((map.mask(key), map.touches(key)), (mask, !mask.is_empty()));
            let seam: BTreeSet<_> = (mask.slots().map(|slot| key.position(slot)))
                .filter(|&at| map.crossings(at).next().is_some())
                .collect();
            prop_assert_eq!(&map.seam_cells(key).collect::<BTreeSet<_>>(), &seam);
            let indices: BTreeSet<_> = seam.iter().filter_map(|&at| map.seam_index(at)).collect();
            prop_assert!(indices.len() == seam.len() && indices.iter().all(|&i| i < 64));
        }
    }

    #[test]
    fn clipping_loses_no_cell(map in rectangle(), corners in [-60..90, -60..90, -60..90, -60..90]) {
        let region = Region::new((corners[0], corners[1]), (corners[2], corners[3]));
        let (clipped, keys) = (map.clip(region), Vec::from_iter(map.chunk_keys(region)));
        for at in map.positions().filter(|&at| region.contains(at)) {
            prop_assert!(clipped.unwrap().contains(at) && keys.contains(&at.chunk_key()));
        }
        prop_assert!(keys.is_sorted_by(|a, b| a < b) && keys.iter().all(|&key| map.touches(key)));
        prop_assert_eq!(map.cell_count(), Some(map.positions().count() as u64));
    }

    #[test]
    fn distance_is_the_number_of_steps(map in rectangle(), pick: prop::sample::Index) {
        let cells: Vec<_> = map.positions().collect();
        let start = *pick.get(&cells);
        let (mut steps, mut queue) = (BTreeMap::from([(start, 0)]), VecDeque::from([start]));
        while let Some(at) = queue.pop_front() {
            prop_assert_eq!(map.distance(start, at), steps[&at]);
            for direction in Direction::ALL {
                let Some(next) = map.neighbour(at, direction) else { continue };
                prop_assert_eq!(map.neighbour(next, direction.opposite()), Some(at));
                if !steps.contains_key(&next) {
                    steps.insert(next, steps[&at] + 1);
                    queue.push_back(next);
                }
            }
        }
        prop_assert_eq!(steps.len(), cells.len());
    }
}
