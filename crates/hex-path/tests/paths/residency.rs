//! Routes in a world that is partly in memory.

use hex_core::{Axial, Cell, ChunkKey, InChunk, Page, Planes, Region, Shape};
use hex_path::{
    MissingChunkPolicy, Movement, PathError, PathRequest, PathScratch, PathStatus, fetch_path,
};
use hex_store::{BoxError, Generator, ResidencyConfig, SparseResidentWorld, StoreError};
use proptest::prelude::*;

use crate::support::{
    Land, Rule, WALL, config, dijkstra, islands, keys, maps_and_tori, plain, route, rules,
};

proptest! {
    #![proptest_config(config(100))]

    #[test]
    fn residency_never_shows_in_a_route(land in islands(), rule in rules(), pages in 1..16usize) {
        check(&land, rule, pages);
    }

    #[test]
    fn residency_never_shows_across_a_seam(land in maps_and_tori(), rule in rules(), pages in 1..10usize) {
        check(&land, rule, pages);
    }
}

fn check<H: Shape>(land: &Land<H>, rule: Rule, pages: usize) {
    let (full, partly, mut fetching) = (land.world(), land.sparse(pages), land.sparse(pages));
    let (picks, mut scratch) = (land.pick(24), PathScratch::new());
    for (index, ends) in picks.chunks(3).enumerate() {
        let request = PathRequest::to_any(ends[0], &ends[1..2 + index % 2]).partial(index % 3 == 0);
        let request = match index {
            4 => request.max_cost(30 * u64::from(rule.min_cost())),
            5 => request.max_expansions(20),
            6 => request.max_expansions(300),
            7 => request.max_chunks(2),
            _ => request,
        };
        let truth = route(&full, request, &rule);

        let misses = fetching.stats().misses;
        let fetched = fetch_path(&mut fetching, request, &rule as &dyn Movement<_>, &mut scratch);
        assert_eq!(fetched.unwrap(), &truth);
        assert!(fetching.stats().misses - misses <= scratch.chunks_touched() as u64);

        let answer = route(&partly, request, &rule);
        if answer.status == PathStatus::Indeterminate {
            assert!(!answer.missing.is_empty());
            assert!(answer.missing.iter().all(|&key| !partly.is_resident(key)));
            assert_eq!(land.walk(rule, &answer.path), Some(answer.cost));
        } else {
            assert_eq!(answer, truth);
        }

        if index < 2 && !ends[1..].contains(&ends[0]) {
            let step = |from, to| land.step(rule, from, to).filter(|_| partly.is_resident(to));
            let start = Some(ends[0]).filter(|&start| partly.is_resident(start));
            let costs = dijkstra(land.shape, start.as_slice(), step);
            let best = ends[1..2 + index].iter().filter_map(|goal| costs.get(goal)).min();
            let blocked =
                route(&partly, request.missing_chunks(MissingChunkPolicy::Blocked), &rule);
            let status = if best.is_some() { PathStatus::Found } else { PathStatus::NoPath };
            assert_eq!(
                (blocked.status, blocked.goal.map(|_| blocked.cost)),
                (status, best.copied())
            );
        }
    }
}

/// Open ground with a wall along q = 20, which cannot be made from q = 320 on.
struct Scenery;

impl Generator<Cell> for Scenery {
    fn generate(&self, key: ChunkKey, page: &mut Page<Cell>) -> Result<(), BoxError> {
        let walls = Region::new((20, 0), (20, 25)).mask(key);
        walls.slots().for_each(|slot| page.set(slot, WALL));
        if key.q() < 10 { Ok(()) } else { Err("too far east".into()) }
    }

    fn identity(&self) -> String {
        "wall".to_owned()
    }
}

pub(crate) fn scenery(pages: usize) -> SparseResidentWorld {
    SparseResidentWorld::new(ResidencyConfig::with_budget(pages * 4096).generator(Scenery)).unwrap()
}

#[test]
fn a_route_that_a_missing_chunk_might_better_is_not_found() {
    let (mut world, request) = (scenery(9), PathRequest::new((17, 2), (23, 2)));
    world.ensure_resident((0, 0)).unwrap();
    let around = route(&world, request, &plain());
    assert_eq!((around.status, around.goal), (PathStatus::Indeterminate, Some(Axial::new(23, 2))));
    assert_eq!(around.missing[0], (20, -1).chunk_key());

    world.ensure_resident(around.missing[0]).unwrap();
    let found = route(&world, request, &plain());
    assert_eq!((found.status, found.cost, found.missing.len()), (PathStatus::Found, 9, 0));
    assert!(found.cost < around.cost);
}

#[test]
fn a_goal_that_is_on_disk_is_asked_for_before_empty_space_is_flooded() {
    let mut world: SparseResidentWorld =
        SparseResidentWorld::new(ResidencyConfig::with_budget(4096)).unwrap();
    for wall in [(45, 5), (-500, 0)] {
        world.set_cell(wall, WALL).unwrap();
    }
    let (request, mut scratch) = (PathRequest::new((0, 0), (40, 0)), PathScratch::new());
    let answer = hex_path::astar_path(&world, request, &plain(), &mut scratch).unwrap();
    assert_eq!(
        (answer.status, answer.missing[0]),
        (PathStatus::Indeterminate, (40, 0).chunk_key())
    );
    assert!(scratch.chunks_touched() < 10);

    world.ensure_resident((40, 0)).unwrap();
    assert_eq!(route(&world, request, &plain()).cost, 40);
}

#[test]
fn loading_the_first_missing_chunk_each_time_loads_only_those_on_the_way() {
    let (mut world, request) = (scenery(9), PathRequest::new((40, 16), (140, 16)));
    while let Some(&key) = route(&world, request, &plain()).missing.first() {
        world.ensure_resident(key).unwrap();
    }
    assert_eq!(world.resident_chunk_keys(), keys([(32, 0), (64, 0), (96, 0), (128, 0)]));
}

#[test]
fn a_walled_in_goal_has_no_route_whatever_is_missing() {
    let (mut world, goal) = (scenery(9), Axial::new(200, 10));
    goal.ring(2).for_each(|wall| world.set_cell(wall, WALL).unwrap());
    let answer = route(&world, PathRequest::new((0, 0), goal), &plain());
    assert_eq!((answer.status, answer.missing.len()), (PathStatus::NoPath, 0));
}

#[test]
fn fetching_walks_on_scenery_in_one_page_and_reports_a_failing_generator() {
    let (mut world, mut scratch) = (scenery(1), PathScratch::new());
    let movement: &dyn Movement<Cell> = &plain();
    let error = fetch_path(&mut world, PathRequest::new((0, 0), (400, 0)), movement, &mut scratch);
    assert!(matches!(error, Err(PathError::Store(StoreError::Generator { .. }))));
    let found = fetch_path(&mut world, PathRequest::new((0, 0), (200, 0)), movement, &mut scratch);
    assert_eq!((found.unwrap().cost, world.chunk_count()), (201, 0));
}
