//! Sums, counts, histograms and outlines, against loops over the cells.

use std::collections::BTreeSet;

use hex_world::prelude::*;
use hex_world::{AnyShape, OffsetLayout, Outline, Rectangle, Survey, VectorLevel};

use crate::support::*;

type Sparse = SparseResidentWorld<AnyShape>;

fn shapes() -> impl Iterator<Item = AnyShape> {
    let flat = Rectangle::with_layout(70, 66, OffsetLayout::EvenQ).unwrap();
    let maps = [Rectangle::new(130, 100).unwrap().wrapping().unwrap(), flat.torus().unwrap(), flat];
    let names = maps.map(|map| map.identity()).into_iter();
    names
        .chain(["unbounded", "bounded 96x96"].map(String::from))
        .map(|it| AnyShape::from_identity(&it).unwrap())
}

/// Writes a patch of soup and a plain of one colour, and lets their ages lag.
fn prepare<R: Residency>(world: &mut HexWorld<R>) {
    world.fill_region(Region::new((-40, -20), (10, 50)), |at| soup(1, 50, at)).unwrap();
    world.fill_region(Region::new((20, 0), (70, 90)), |_| colored(2)).unwrap();
    fast_forward_decay(world, 45, 1, 0, 7).unwrap();
}

fn check_numbers<R: Residency>(survey: Survey<'_, R, AgeField>, cells: &[(Axial, Cell)]) {
    let ages = || cells.iter().map(|(_, cell)| cell.age);
    assert_eq!(survey.sum().unwrap(), ages().map(u64::from).sum());
    let shifted = |age| i32::from(age) - 20;
    assert_eq!(survey.sum_by(shifted).unwrap(), ages().map(shifted).map(i64::from).sum());
    assert_eq!(survey.count(|age| age < 9).unwrap(), ages().filter(|&age| age < 9).count() as u64);
    let bins = [0, 1, 2].map(|bin| ages().filter(|age| age / 10 == bin).count() as u64);
    assert_eq!(survey.histogram(3, |age| usize::from(age / 10)).unwrap(), bins);
}

fn check_outlines(shape: AnyShape, found: &[(u8, Outline)], owners: &[(Axial, u8)]) {
    assert!(found.iter().all(|&(owner, _)| (1..5).contains(&owner)));
    for owner in 1..5 {
        let expected = shape.outlines(owners.iter().filter(|it| it.1 == owner).map(|it| it.0));
        assert!(found.iter().filter(|it| it.0 == owner).map(|it| &it.1).eq(&expected));
    }
}

fn check<R: Residency<Shape = AnyShape>>(world: &HexWorld<R>, region: Option<Region>) {
    let shape = *world.shape();
    let positions: BTreeSet<_> = match region
        .or(shape.bounds().filter(|_| world.generator().is_none()))
    {
        Some(region) if shape.bounds() == Some(region) => region.positions().collect(),
        Some(region) => region.positions().filter_map(|at| shape.wrap(at)).collect(),
        None => world.chunk_keys().into_iter().flat_map(|key| key.region().positions()).collect(),
    };
    let mut chunks = std::collections::BTreeMap::new();
    let mut read = |at: Axial| {
        let chunk = chunks.entry(at.chunk_key()).or_insert_with(|| world.read_chunk(at).unwrap());
        (at, chunk.as_ref().map_or(Cell::EMPTY, |chunk| chunk.get(at.slot())))
    };
    let mut cells: Vec<_> =
        positions.into_iter().filter(|&at| shape.contains(at)).map(&mut read).collect();
    let (mut ages, mut colors) = (world.survey::<AgeField>(), world.survey::<ColorField>());
    if let Some(region) = region {
        (ages, colors) = (ages.within(region), colors.within(region));
    }
    check_numbers(ages, &cells);
    let owners = |plus| Vec::from_iter(cells.iter().map(|&(at, cell)| (at, cell.color + plus)));
    check_outlines(shape, &colors.outlines().unwrap(), &owners(0));
    check_outlines(shape, &colors.outlines_by(|color| color + 1).unwrap(), &owners(1));
    cells.retain(|(_, cell)| cell.is_filled());
    check_numbers(ages.filled(), &cells);
}

#[test]
fn surveys_agree_with_loops_under_every_shape_and_residency() {
    let regions =
        [((-9, -9), (40, 33)), ((-70, -50), (150, 110)), ((5, 5), (5, 5)), ((500, 0), (540, 9))];
    for shape in shapes() {
        let mut whole = AlwaysResidentWorld::with_shape(shape);
        let config = || ResidencyConfig::with_budget(2 * PAGE);
        let mut paged = [config(), config().generator(Corners)]
            .map(|it| Sparse::with_shape(shape, it).unwrap());
        prepare(&mut whole);
        paged.iter_mut().for_each(prepare);
        for region in regions.map(|(a, b)| Some(Region::new(a, b))).into_iter().chain([None]) {
            check(&whole, region);
            paged.iter().for_each(|world| check(world, region));
        }
    }
}

#[test]
fn a_float_sum_has_the_same_bits_everywhere() {
    fn total<R: Residency>(world: &HexWorld<R>) -> f64 {
        let heights = world.survey::<HeightField>().within(square(900));
        heights.sum_by(|height| 1.0 / (f64::from(height) + 0.3)).unwrap()
    }
    let (mut whole, mut paged) = (world_empty(), sparse(3));
    whole.fill_region(square(800), |at| soup(2, 9, at));
    paged.fill_region(square(800), |at| soup(2, 9, at)).unwrap();
    paged.ensure_resident((880, 880)).unwrap();
    let expected = total(&paged);
    assert_eq!(expected.to_bits(), 0x4135_D953_492F_513E, "{expected}");
    for (level, threads) in VectorLevel::all().zip([1, 2, 5, 3]) {
        whole.set_vector_level(level);
        assert_eq!(with_threads(threads, || total(&whole)).to_bits(), expected.to_bits());
    }
    let term = |at| 1.0 / (f64::from(whole.get_cell(at).height) + 0.3);
    assert!((square(900).positions().map(term).sum::<f64>() / expected - 1.0).abs() < 1e-9);
}

#[test]
fn a_survey_reads_each_chunk_once_and_no_empty_space() {
    let (mut world, reads) = counted(1);
    world.fill_region(square(96), |_| colored(1)).unwrap();
    reads.take();
    let vast = world.survey::<ColorField>().within(Region::around((0, 0), 1 << 30));
    assert_eq!(
        vast.histogram(2, usize::from).unwrap(),
        [(1u64 << 31 | 1).pow(2) - 96 * 96, 96 * 96]
    );
    assert_eq!((reads.take(), vast.outlines().unwrap().len(), reads.take()), (8, 1, 8));
    assert_eq!((vast.within(square(9)).sum().unwrap(), reads.take()), (81, 1));

    let huge = AlwaysResidentWorld::<_>::with_shape(Rectangle::new(1 << 28, 1 << 28).unwrap());
    assert_eq!(huge.survey::<ColorField>().count(|color| color == 0).unwrap(), 1 << 56);
}
