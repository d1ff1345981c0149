//! Foci, pins and loading on other threads.

use hex_world::prelude::*;
use hex_world::{BoxError, Generator, Rectangle};
use proptest::prelude::*;

use crate::support::*;

const CENTRE: (i32, i32) = (16, 16);

fn scenic(pages: usize) -> SparseResidentWorld {
    SparseResidentWorld::new(ResidencyConfig::with_budget(pages * PAGE).generator(Corners)).unwrap()
}

#[test]
fn loading_is_nearest_first_and_within_the_limit() {
    let mut world = scenic(64);
    world.set_foci([Focus::new(CENTRE, 50)]);
    assert_eq!(
        (world.stream(1).unwrap().pending, world.resident_chunk_keys()),
        (18, vec![ChunkKey::new(0, 0)])
    );
    world.stream(6).unwrap();
    assert!(ChunkKey::new(0, 0).neighbours().all(|key| world.is_resident(key)));
    assert_eq!(world.stream(usize::MAX).unwrap().pending, 0);
    assert!(Axial::from(CENTRE).range(50).all(|at| world.get_cell(at) == Ok(Corners::cell(at))));
}

#[test]
fn nineteen_chunks_in_ten_pages_do_not_thrash() {
    let mut world = scenic(10);
    world.set_foci([Focus::new(CENTRE, 50)]);
    let status = (0..20).map(|_| world.stream(4).unwrap()).last().unwrap();
    assert_eq!(
        (status.wanted, status.pending, status.shortfall, world.stats().misses),
        (19, 0, 9, 10)
    );
    world.set_cell((9000, 0), colored(1)).unwrap();
    assert_eq!(world.resident_byte_size(), 10 * PAGE);
}

#[test]
fn pins_hold_until_the_focus_leaves() {
    let mut world = scenic(4);
    world.set_foci([Focus::new(CENTRE, 0), Focus::new((-900, 0), 0)]);
    world.stream(9).unwrap();
    let wander = |world: &mut SparseResidentWorld| {
        (10..20).for_each(|q| world.ensure_resident((q * 32, 0)).unwrap())
    };
    wander(&mut world);
    assert!(world.is_resident(CENTRE) && world.is_resident((-900, 0)));
    world.set_foci([Focus::new((-900, 0), 0)]);
    wander(&mut world);
    assert!(!world.is_resident(CENTRE) && world.is_resident((-900, 0)));
}

#[test]
fn a_chunk_created_under_a_focus_is_pinned() {
    let mut world = sparse(2);
    world.set_foci([Focus::new(CENTRE, 5)]);
    world.set_cell(CENTRE, colored(1)).unwrap();
    world.stream(1).unwrap();
    (10..20).for_each(|q| world.ensure_chunk((q * 32, 0)).unwrap());
    assert!(world.is_resident(CENTRE));
}

#[test]
fn a_late_result_never_overwrites_an_edit() {
    let mut world = scenic(1);
    world.set_foci([Focus::new(CENTRE, 0)]);
    let job = world.plan_loads(9).pop().unwrap();
    assert!(world.plan_loads(9).is_empty());
    let late = std::thread::spawn(|| job.run()).join().unwrap();
    world.set_cell(CENTRE, colored(7)).unwrap();
    world.ensure_resident((900, 0)).unwrap();
    drop(world.plan_loads(9));
    let fresh = world.plan_loads(9).pop().unwrap();
    assert!(!world.finish_load(late).unwrap() && world.finish_load(fresh.run()).unwrap());
    assert_eq!(world.get_cell(CENTRE), Ok(colored(7)));
}

#[test]
fn a_focus_reaches_across_the_seam() {
    let map = Rectangle::new(200, 20).unwrap().wrapping().unwrap();
    let mut world = SparseResidentWorld::with_shape(
        map,
        ResidencyConfig::with_budget(9 * PAGE).generator(Corners),
    )
    .unwrap();
    world.set_foci([Focus::new((0, 0), 3)]);
    world.stream(9).unwrap();
    assert!(world.is_resident((199, 0)) && !world.is_resident((100, 0)));
}

#[test]
fn a_region_comes_whole_or_is_refused_at_once() {
    let mut world = scenic(4);
    world.ensure_resident((63, 63)).unwrap();
    (10..13).for_each(|q| world.ensure_resident((q * 32, 0)).unwrap());
    world.ensure_region(square(64)).unwrap();
    assert!(square(64).chunk_keys().eq(world.resident_chunk_keys()));
    assert_eq!(world.stats().misses, 7);

    let everything = Region::around((0, 0), u32::MAX);
    assert!(matches!(
        world.ensure_region(everything),
        Err(StoreError::OverBudget { available: 4 })
    ));
    assert!(sparse(1).ensure_region(everything).is_ok());
}

#[test]
fn foci_over_budget_do_not_fight_the_game_for_the_last_page() {
    let mut world = scenic(10);
    world.set_foci([Focus::new(CENTRE, 50)]);
    world.stream(99).unwrap();
    for frame in 0..20 {
        world.set_cell((9000, 0), colored(1)).unwrap();
        world.set_foci([Focus::new(CENTRE, 50 + frame % 2)]);
        let status = world.stream(4).unwrap();
        assert_eq!((status.pending, status.wanted - status.shortfall), (0, 9));
    }
    assert_eq!((world.stats().misses, world.stats().page_writes), (11, 0));
}

#[test]
fn foci_that_just_fit_get_the_last_page_back() {
    let mut world = scenic(19);
    world.set_foci([Focus::new(CENTRE, 50)]);
    for _ in 0..2 {
        world.ensure_resident((9000, 0)).unwrap();
        let status = world.stream(99).unwrap();
        assert_eq!((status.pending, status.shortfall), (0, 0));
        assert!(Axial::from(CENTRE).range(50).all(|at| world.is_resident(at)));
    }
}

#[test]
fn scenery_comes_back_under_a_focus_when_its_chunk_is_removed() {
    let mut world = scenic(9);
    world.set_foci([Focus::new(CENTRE, 0)]);
    world.set_cell(CENTRE, colored(7)).unwrap();
    world.stream(1).unwrap();
    world.remove_chunk(CENTRE).unwrap();
    assert_eq!(world.stream(0).unwrap().pending, 1);
    world.stream(1).unwrap();
    assert_eq!(world.get_cell(CENTRE), Ok(Corners::cell(CENTRE.into())));
}

#[test]
fn a_chunk_that_keeps_failing_does_not_keep_the_others_out() {
    struct Holed;
    impl Generator<Cell> for Holed {
        fn generate(&self, key: ChunkKey, _: &mut Page<Cell>) -> Result<(), BoxError> {
            if key == ChunkKey::new(0, 0) { Err("a hole".into()) } else { Ok(()) }
        }

        fn identity(&self) -> String {
            "holed".to_owned()
        }
    }
    let config = ResidencyConfig::with_budget(64 * PAGE).generator(Holed);
    let mut world: SparseResidentWorld = SparseResidentWorld::new(config).unwrap();
    let fails = |frame: u32| {
        world.set_foci([Focus::new(CENTRE, 50), Focus::new(CENTRE, frame)]);
        world.stream(1).is_err()
    };
    let failures = (0..20).map(fails).filter(|&failed| failed).count();
    assert_eq!((failures, world.stream_status().pending), (2, 1));
}

/// The chunks that the foci want, nearest first, worked out afresh.
fn wanted(world: &SparseResidentWorld, foci: &[Focus]) -> Vec<ChunkKey> {
    let mut reached: Vec<_> = foci.iter().flat_map(|focus| focus.chunks(Unbounded)).collect();
    reached.retain(|&(key, _)| world.generator().is_some() || world.has_chunk(key));
    reached.sort_by_key(|&(key, distance)| (distance, key));
    let mut seen = std::collections::BTreeSet::new();
    reached.into_iter().map(|(key, _)| key).filter(|&key| seen.insert(key)).collect()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 200,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_plan_that_is_kept_up_equals_a_fresh_one(
        (pages, has_scenery) in (1..12usize, any::<bool>()),
        calls in prop::collection::vec((0..7, (-50..50, -50..50), 0..40u32), 60),
    ) {
        let mut world = if has_scenery { scenic(pages) } else { sparse(pages) };
        let mut foci = [Focus::new(CENTRE, 30); 2];
        for (call, at, radius) in calls {
            world.set_foci(foci);
            match call {
                0 => foci[radius as usize % 2] = Focus::new(at, radius),
                1 | 2 => world.set_cell(at, colored(1))?,
                3 => drop(world.remove_chunk(at)?),
                4 => world.ensure_chunk((9000 + at.0, 0))?,
                5 => drop(world.stream(1)?),
                _ => {
                    let (status, wanted) = (world.stream(usize::MAX)?, wanted(&world, &foci));
                    let held = wanted.iter().take(pages).take_while(|&&key| world.is_resident(key));
                    let held = held.count();
                    let least = if wanted.len() > pages { pages - 1 } else { wanted.len() };
                    prop_assert!(held >= least);
                    let expected = (wanted.len(), 0, wanted.len() - held);
                    prop_assert_eq!((status.wanted, status.pending, status.shortfall), expected);
                }
            }
        }
    }
}

#[test]
fn chunks_that_come_and_go_within_a_focus_are_planned_as_a_new_focus_would_plan_them() {
    let (mut world, focus) = (sparse(6), Focus::new((0, 0), 100));
    world.set_foci([focus]);
    for turn in 0..200 {
        let bits = noise(1, Axial::new(turn, 0));
        let key = ChunkKey::new((bits % 5) as i32 - 2, (bits >> 8) as i32 & 3);
        match bits >> 16 & 1 {
            0 => world.set_cell(key.origin(), colored(1)).unwrap(),
            _ => drop(world.remove_chunk(key).unwrap()),
        }
        let status = world.stream(99).unwrap();
        let mut wanted: Vec<_> =
            focus.chunks(Unbounded).filter(|it| world.has_chunk(it.0)).collect();
        wanted.sort_by_key(|&(key, distance)| (distance, key));
        assert_eq!((status.wanted, status.pending), (wanted.len(), 0));
        world.set_cell((9000 + 32 * turn, 0), colored(1)).unwrap();
        assert!(wanted.iter().take(5).all(|&(key, _)| world.is_resident(key)));
    }
}

#[test]
fn a_focus_stays_in_memory_through_steps_that_spill() {
    let mut world: SparseResidentWorld =
        SparseResidentWorld::new(ResidencyConfig::with_budget(300 * PAGE)).unwrap();
    world.fill_region(square(768), |at| soup(1, 100, at)).unwrap();
    world.set_foci([Focus::new((400, 400), 280)]);
    world.stream(usize::MAX).unwrap();
    let is_readable = |world: &SparseResidentWorld| {
        Axial::new(400, 400).range(280).all(|at| world.get_cell(at).is_ok())
    };
    let mut past = Vec::new();
    for _ in 0..3 {
        past.push(world.checkpoint());
        step_simulation(&mut world, &Stir).unwrap();
        assert!(is_readable(&world));
    }
    world.restore(&past[0]).unwrap();
    assert!(is_readable(&world));
}
