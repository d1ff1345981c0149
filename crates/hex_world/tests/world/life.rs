//! Birth and survival rules.

use hex_world::prelude::*;

use crate::support::*;

const GLIDER: [(i32, i32); 9] =
    [(-2, 3), (-1, 4), (0, 0), (0, 2), (0, 5), (1, 3), (2, 0), (3, 1), (3, 3)];

fn rule(text: &str) -> LifeRule {
    text.parse().unwrap()
}

fn with_glider<R: Residency>(mut world: HexWorld<R>) -> HexWorld<R> {
    GLIDER.into_iter().for_each(|at| world.set_cell(at, colored(1)).unwrap());
    world
}

#[test]
fn the_glider_has_its_known_populations() {
    let mut world = with_glider(world_empty());
    for population in [13, 17, 18, 16, 17, 15, 16, 15, 11, 9] {
        step_life(&mut world, &rule("B245/S3H"), 1).unwrap();
        assert_eq!(world.cell_count(), population);
    }
}

#[test]
fn the_glider_flies_under_any_budget_and_through_a_file() {
    for pages in [1, 3, 100] {
        let (mut first, mut second, mut bytes) =
            (with_glider(sparse(pages)), sparse(pages), Vec::new());
        step_life(&mut first, &rule("B245/S3H"), 500).unwrap();
        world_write(&first, &mut bytes).unwrap();
        world_read(&mut second, &*bytes).unwrap();
        (0..500).for_each(|_| _ = step_simulation(&mut second, &rule("B245/S3H")).unwrap());
        let mut found = positions(&second);
        found.sort();
        assert_eq!(
            (found, second.tick()),
            (GLIDER.map(|(q, r)| Axial::new(q + 200, r - 200)).to_vec(), 1000)
        );
    }
}

#[test]
fn bitboards_equal_the_general_stepper_for_random_rules() {
    for seed in 0..24 {
        let counts = |bits: u64| {
            (0..7).filter(|n| bits >> n & 1 == 1).map(|n| n.to_string()).collect::<String>()
        };
        let bits = noise(seed, Axial::ORIGIN);
        let rule = rule(&format!("B{}/S{}H", counts(bits & 0x7C), counts(bits >> 8)));
        let mut fast = world_empty();
        fast.fill_region(Region::around((0, 0), 20), |at| soup(seed, 9, at));
        let mut general = fast.clone();
        for steps in [2, 1, 3, 37, 20] {
            // An edit between calls, on the corner of four chunks.
            let corner = Region::around((-32, 32), 1);
            for world in [&mut fast, &mut general] {
                world.fill_region(corner, |at| soup(seed + steps, 9, at));
            }
            step_life(&mut fast, &rule, steps).unwrap();
            (0..steps).for_each(|_| _ = step_simulation(&mut general, &rule).unwrap());
            assert_eq!(
                (fast.content_hash(), fast.chunk_keys()),
                (general.content_hash(), general.chunk_keys()),
                "{rule}"
            );
        }
    }
}

#[test]
fn a_sparse_world_with_too_many_awake_chunks_gives_the_same() {
    let (mut whole, mut paged) = (world_empty(), sparse(8));
    for at in (0..4200).flat_map(|i| [(i * 64 + 31, 5), (i * 64 + 32, 5)]) {
        whole.set_cell(at, colored(1));
        paged.set_cell(at, colored(1)).unwrap();
    }
    step_life(&mut whole, &rule("B2/S34H"), 3).unwrap();
    step_life(&mut paged, &rule("B2/S34H"), 3).unwrap();
    assert_eq!(
        (Ok(paged.content_hash().unwrap()), paged.cell_count()),
        (whole.content_hash(), 8400)
    );
}

#[test]
fn a_blinker_takes_any_number_of_steps_at_once() {
    let mut world = world_empty();
    world.fill_region(Region::new((0, 0), (1, 0)), |_| colored(1));
    step_life(&mut world, &rule("B2/S34H"), 1 << 60).unwrap();
    assert_eq!(
        (positions(&world), world.tick()),
        (vec![Axial::new(0, 0), Axial::new(1, 0)], 1 << 60)
    );
}

#[test]
fn a_still_wrapping_map_takes_any_number_of_steps_at_once() {
    let map = hex_world::Rectangle::new(84, 54).unwrap().wrapping().unwrap();
    let mut world = AlwaysResidentWorld::with_shape(map);
    world.set_cell((0, 0), colored(1)).unwrap();
    step_life(&mut world, &rule("B1/S0123456H"), 1 << 60).unwrap();
    let cells = positions(&world);
    step_life(&mut world, &rule("B1/S0123456H"), 1).unwrap();
    assert_eq!((cells.len() > 1000, world.tick()), (true, (1 << 60) + 1));
    assert_eq!(positions(&world), cells);
}

#[test]
fn birth_from_nothing_needs_an_edge() {
    assert!(matches!(
        step_life(&mut world_empty(), &rule("B0/SH"), 1),
        Err(StepError::FillsEmptySpace)
    ));
    let mut bounded = AlwaysResidentWorld::<Bounded<64, 32>>::new();
    step_life(&mut bounded, &rule("B0/SH"), 3).unwrap();
    assert_eq!(bounded.cell_count(), 64 * 32);
}

#[test]
fn rules_read_as_people_type_them() {
    for text in ["B2/S34H", "b2/s43h", " B2 / S34 H ", "B2S34H", "S34/B2H", "34/2H"] {
        assert_eq!(rule(text).to_string(), "B2/S34H");
    }
    assert_eq!(rule("/H").to_string(), "B/SH");
}

#[test]
fn a_malformed_rule_is_refused_with_its_position() {
    let faults = [
        ("", 0),
        ("B2/S34", 6),
        ("B27/S3H", 2),
        ("B2/34H", 3),
        ("B2/S3xH", 5),
        ("B2/S3H:T", 6),
        ("B2/B3H", 3),
        ("é", 0),
        ("23H", 2),
    ];
    for (text, position) in faults {
        assert_eq!(
            text.parse::<LifeRule>().map_err(|error| error.position),
            Err(position),
            "{text}"
        );
    }
}
