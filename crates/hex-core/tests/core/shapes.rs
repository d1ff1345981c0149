//! Shapes, against what their own `contains` and `neighbour` imply.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use hex_core::*;
use proptest::prelude::*;

pub(crate) fn rectangle() -> impl Strategy<Value = Rectangle> {
    use OffsetLayout::*;
    let layout = proptest::sample::select(vec![OddR, EvenR, OddQ, EvenQ]);
    let side = |most: u32| prop_oneof![1u32..8, 1..most];
    (side(80), side(70), layout, 0..3usize).prop_map(|(width, height, layout, wraps)| {
        let map = Rectangle::with_layout(width, height, layout).unwrap();
        [Ok(map), map.wrapping(), map.torus()][wraps].unwrap_or(map)
    })
}

#[test]
fn bad_rectangles_are_refused_by_name() {
    assert_eq!(Rectangle::new(0, 5), Err(InvalidRectangle::Size(0, 5)));
    assert_eq!(Rectangle::new(5, u32::MAX), Err(InvalidRectangle::Size(5, u32::MAX)));
    assert_eq!(Rectangle::new(2, 5).unwrap().wrapping(), Err(InvalidRectangle::TooNarrowToWrap(2)));
    let flat = Rectangle::with_layout(5, 5, OffsetLayout::OddQ).unwrap();
    assert_eq!(flat.wrapping(), Err(InvalidRectangle::OddWidthToWrap(5)));
    assert_eq!(Rectangle::new(5, 2).unwrap().torus(), Err(InvalidRectangle::TooLowForTorus(2)));
    assert_eq!(Rectangle::new(5, 5).unwrap().torus(), Err(InvalidRectangle::OddHeightForTorus(5)));
}

#[test]
fn identities_are_pinned() {
    let map = Rectangle::new(84, 54).unwrap().wrapping().unwrap();
    assert_eq!(
        [Unbounded.identity(), Bounded::<64, 32>::new().identity(), map.identity()],
        ["unbounded", "bounded 64x32", "rectangle 84x54 odd-r wrapping"]
    );
    assert_eq!(map.torus().unwrap().identity(), "rectangle 84x54 odd-r torus");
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
        assert!(any.seam_crossings(key).eq(shape.seam_crossings(key)));
        for at in key.region().positions() {
            assert_eq!((any.contains(at), any.wrap(at)), (shape.contains(at), shape.wrap(at)));
        }
    }
}

#[test]
fn any_shape_answers_as_the_shape_it_stands_for() {
    check_any_shape(Unbounded);
    check_any_shape(Bounded::<64, 32>::new());
    check_any_shape(Rectangle::new(84, 54).unwrap().wrapping().unwrap());
    check_any_shape(Rectangle::new(84, 54).unwrap().torus().unwrap());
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
            let steps = mask.slots().flat_map(|slot| Direction::ALL.map(|way| (key.position(slot), way)));
            let steps: Vec<_> = steps.filter_map(|(at, way)| Some((at, way, map.neighbour(at, way)?))).collect();
            let crosses = |&(at, way, to): &(Axial, Direction, Axial)| at.neighbour(way) != Some(to);
            let mut found = Vec::from_iter(map.seam_crossings(key).map(|c| (c.from, c.direction, c.across)));
            found.sort();
            prop_assert_eq!(found, Vec::from_iter(steps.iter().copied().filter(crosses)));
            let adjacent: Vec<_> = map.adjacent_chunks(key).chain([key]).collect();
            prop_assert!(steps.iter().all(|(.., to)| adjacent.contains(&to.chunk_key())));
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
    fn regions_follow_the_seam(map in rectangle(), corner in [-200..200, -200..200], size in [0..120, 0..120]) {
        let region = Region::new(corner, (corner[0] + size[0], corner[1] + size[1]));
        let mut images = BTreeMap::<_, Vec<_>>::new();
        for at in region.positions() {
            map.wrap(at).into_iter().for_each(|cell| images.entry(cell).or_default().push(at));
        }
        let keys: Vec<_> = map.chunk_keys(region).collect();
        prop_assert!(keys.is_sorted_by(|a, b| a < b));
        let cells = |&key: &ChunkKey| map.region_mask(region, key).slots().map(move |slot| key.position(slot));
        prop_assert!(BTreeSet::from_iter(keys.iter().flat_map(cells)).iter().eq(images.keys()));
        for cell in map.positions().step_by(7) {
            prop_assert_eq!(map.covers(region, cell), images.contains_key(&cell));
            let mut found: Vec<_> = map.images(cell, region).collect();
            found.sort();
            prop_assert_eq!(found, images.remove(&cell).unwrap_or_default());
        }
        let everything = Region::around((0, 0), u32::MAX);
        prop_assert!(map.chunk_keys(everything).eq(map.chunk_keys(map.bounds().unwrap())));
    }

    #[test]
    fn figures_have_each_cell_once(map in rectangle(), picks: [prop::sample::Index; 2], radius in 0..60u32) {
        let cells: Vec<_> = map.positions().collect();
        let [centre, end] = picks.map(|pick| *pick.get(&cells));
        let sorted = |mut cells: Vec<Axial>| { cells.sort(); cells };
        let within = |steps: std::ops::RangeInclusive<u32>| {
            let near = |&at: &Axial| steps.contains(&(map.distance(centre, at) as u32));
            sorted(cells.iter().copied().filter(near).collect())
        };
        for radius in [radius, radius / 8, u32::MAX] {
            prop_assert_eq!(sorted(map.range(centre, radius).collect()), within(0..=radius));
            prop_assert_eq!(sorted(map.ring(centre, radius).collect()), within(radius..=radius));
        }
        let line: Vec<_> = map.line(centre, end).collect();
        prop_assert_eq!((line[0], line[line.len() - 1]), (centre, end));
        prop_assert!(!map.is_torus() || line.len() as u64 == map.distance(centre, end) + 1);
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
