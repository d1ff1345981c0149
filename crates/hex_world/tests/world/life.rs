//! Birth and survival rules.

use std::collections::BTreeMap;

use hex_world::prelude::*;
use hex_world::{OffsetLayout, Rectangle, VectorLevel};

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

/// A rule without `B0` or `B1`. Every other one is a Generations rule.
fn random_rule(seed: u64) -> LifeRule {
    let counts = |bits: u64| {
        (0..7).filter(|n| bits >> n & 1 == 1).map(|n| n.to_string()).collect::<String>()
    };
    let bits = noise(seed, Axial::ORIGIN);
    let states = [2, 3, 2, 4, 2, 6, 2, 3, 2, 19, 2, 256][seed as usize % 12];
    rule(&format!("{}/{}/{states}H", counts(bits >> 8), counts(bits & 0x7C)))
}

/// Takes the same steps by `step_life` and by the general stepper, with all that can happen to a
/// world between the calls. The soup lies around `centre`.
fn check_against_general<R: Residency>(new: impl Fn() -> HexWorld<R>, centre: Axial, seed: u64) {
    let (mut fast, mut general, mut saved) = (new(), new(), None::<[_; 2]>);
    let levels: Vec<_> = VectorLevel::all().collect();
    fast.set_vector_level(levels[seed as usize / 2 % levels.len()]);
    let shape = *fast.shape();
    let sow = |world: &mut HexWorld<R>, at: Axial, radius, seed| {
        shape.range(at, radius).for_each(|at| world.set_cell(at, soup(seed, 9, at)).unwrap());
    };
    sow(&mut fast, centre, 20, seed);
    sow(&mut general, centre, 20, seed);
    for call in 0..16 {
        let dice = noise(seed, Axial::new(call, 1));
        let near =
            Axial::new(centre.q + (dice >> 8) as i32 % 40, centre.r + (dice >> 40) as i32 % 40);
        let rule = match (dice % 24, seed % 5) {
            (0, _) => random_rule(seed + 1),
            // What this rule leaves behind repeats, so that steps are skipped.
            (_, 0) => rule("B2/S34H"),
            _ => random_rule(seed),
        };
        for world in [&mut fast, &mut general] {
            match dice % 24 {
                1..=3 => sow(world, near, 2, dice),
                4 => _ = world.remove_chunk(near).unwrap(),
                5 => tick_and_decay(world, 12, 1, 0).unwrap(),
                _ => {}
            }
        }
        if matches!(dice % 24, 6 | 7) {
            // A checkpoint is taken and restored by turns.
            match saved.take() {
                None => saved = Some([&mut fast, &mut general].map(|it| it.checkpoint())),
                Some([ours, theirs]) => {
                    fast.restore(&ours).unwrap();
                    general.restore(&theirs).unwrap();
                }
            }
        }
        let steps = [1, 1, 1, 1, 2, 3, 12, 25][(dice >> 32) as usize % 8];
        step_life(&mut fast, &rule, steps).unwrap();
        (0..steps).for_each(|_| _ = step_simulation(&mut general, &rule).unwrap());
        let [ours, theirs] = [&fast, &general]
            .map(|it| (it.content_hash().unwrap(), it.cell_count(), it.chunk_keys()));
        assert_eq!(ours, theirs, "{rule} on {}, seed {seed}, call {call}", shape.identity());
    }
}

#[test]
fn bitboards_equal_the_general_stepper_on_the_plane() {
    for seed in 0..24 {
        check_against_general(world_empty, Axial::ORIGIN, seed);
    }
    for (seed, pages) in [(30, 1), (31, 3), (32, 12), (35, 1000), (37, 1000)] {
        check_against_general(|| sparse(pages), Axial::new(i32::MAX - 50, -7), seed);
    }
}

#[test]
fn bitboards_equal_the_general_stepper_across_every_kind_of_seam() {
    let sizes = [(4, 4), (34, 6), (6, 70), (64, 64), (90, 38), (200, 130)];
    let maps = sizes.into_iter().flat_map(|(width, height)| {
        let plain = OffsetLayout::ALL.map(|rows| Rectangle::with_layout(width, height, rows));
        plain.into_iter().flatten().flat_map(|map| [Ok(map), map.wrapping(), map.torus()])
    });
    for (seed, map) in (0..).zip(maps.map(Result::unwrap)) {
        let corner = map.position(0, 0).unwrap();
        let config =
            || ResidencyConfig::with_budget([1000, 1000, 1000, 5][seed as usize % 4] * PAGE);
        check_against_general(
            || SparseResidentWorld::with_shape(map, config()).unwrap(),
            corner,
            seed,
        );
    }
}

#[test]
fn a_glider_comes_round_a_torus() {
    let map = Rectangle::new(100, 200).unwrap().torus().unwrap();
    let mut world = AlwaysResidentWorld::with_shape(map);
    GLIDER
        .into_iter()
        .for_each(|at| world.set_cell(map.wrap(at.into()).unwrap(), colored(1)).unwrap());
    let start = positions(&world);
    (0..500).for_each(|_| step_life(&mut world, &rule("B245/S3H"), 1).unwrap());
    assert_ne!(positions(&world), start);
    step_life(&mut world, &rule("B245/S3H"), 500).unwrap();
    assert_eq!(positions(&world), start);
}

#[test]
fn generations_follow_their_definition() {
    for states in [3, 4, 7, 256] {
        let mut model: BTreeMap<Axial, u16> = (square(12).positions())
            .map(|at| {
                (at, (noise(1, at) % 2 + noise(2, at) % 5 / 4 * u64::from(states - 2)) as u16)
            })
            .collect();
        let mut world = world_empty();
        model.iter().for_each(|(&at, &state)| world.set_cell(at, colored(state as u8)).unwrap());
        for _ in 0..15 {
            let state = |at: Axial| model.get(&at).copied().unwrap_or(0);
            let next =
                |at: Axial| match (state(at), at.ring(1).filter(|&it| state(it) == 1).count()) {
                    (0, 2) | (1, 3 | 4) => 1,
                    (0, _) => 0,
                    (state, _) => (state + 1) % states,
                };
            let all = Region::around((6, 6), 25).positions().map(|at| (at, next(at)));
            model = all.filter(|&(_, state)| state != 0).collect();
            step_life(&mut world, &rule(&format!("34/2/{states}H")), 1).unwrap();
            let cells = world.filled_cells().map(|Ok((at, cell))| (at, cell.color.into()));
            assert_eq!(cells.collect::<BTreeMap<_, _>>(), model);
        }
    }
}

schema! {
    struct Neuron { owner: u8 as OwnerField, charge: [f32; 2] as ChargeField, phase: u8 as PhaseField }
    filled = |neuron| neuron.phase != 0;
}

#[test]
fn generations_keep_their_states_in_a_field_of_any_schema() {
    let newborn = Neuron { owner: 2, charge: [0.0, 0.5], phase: 1 };
    let rule = rule("/2/4H").with_states_in::<PhaseField>(newborn);
    let mut world = AlwaysResidentWorld::<Unbounded, Neuron>::new();
    world.fill_region(Region::new((0, 0), (1, 0)), |_| Neuron {
        owner: 3,
        charge: [9.0; 2],
        phase: 1,
    });
    for phase in [2, 3] {
        step_life(&mut world, &rule, 1).unwrap();
        assert_eq!(world.get_cell((0, 0)), Neuron { phase, ..newborn });
    }
    step_life(&mut world, &rule, 1).unwrap();
    assert_eq!(world.get_cell((0, 0)), Neuron::EMPTY);
}

#[test]
#[should_panic = "with_states_in"]
fn generations_do_not_guess_the_field_of_another_schema() {
    rule("/2/4H").with_newborn(Neuron { owner: 2, charge: [0.0, 0.5], phase: 1 });
}

#[test]
fn a_step_names_only_the_chunks_and_fields_that_it_changed() {
    let mut world = world_empty();
    world.fill_region(Region::new((5, 5), (6, 5)), |_| colored(1));
    world.set_cell((500, 500), Cell { height: 7, ..cell_empty() });
    let mut cursor = world.change_cursor();
    for _ in 0..30 {
        step_life(&mut world, &rule("B2/S34H"), 1).unwrap();
        let changes = world.changes(&mut cursor).unwrap();
        assert_eq!(changes.changed, [ChunkKey::new(0, 0)]);
        assert_eq!(changes.touching(hex_world::FieldSet::of::<HeightField>()).count(), 0);
    }
}

#[test]
fn single_steps_read_only_the_pages_that_they_write() {
    let ((mut world, reads), rule) = (counted(1), rule("B2/S034H"));
    // A blinker, and a lone survivor in each of the eight chunks around its own.
    for at in square(96).chunk_keys().map(|key| key.position(16 * 32 + 16)) {
        world.set_cell(at, colored(1)).unwrap();
    }
    world.set_cell((49, 48), colored(1)).unwrap();
    step_life(&mut world, &rule, 1).unwrap();
    reads.take();
    (0..20).for_each(|_| step_life(&mut world, &rule, 1).unwrap());
    assert!(reads.take() <= 1);
}

#[test]
fn pages_that_no_checkpoint_shares_any_more_are_written_where_they_lie() {
    // More chunks change than a step's scratch holds, and the budget has no room to spare.
    let ((mut world, reads), rule) = (counted(18 * 18), rule("B2/S34H"));
    for at in square(18 * 32).chunk_keys().map(|key| key.position(16 * 32 + 16)) {
        world.set_cells([at, at + (1, 0)].map(|at| (at, colored(1)))).unwrap();
    }
    drop(world.checkpoint());
    (0..2).for_each(|_| step_life(&mut world, &rule, 1).unwrap());
    reads.take();
    (0..3).for_each(|_| step_life(&mut world, &rule, 1).unwrap());
    assert_eq!((reads.take(), world.cell_count()), (0, 2 * 18 * 18));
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
    let map = Rectangle::new(84, 54).unwrap().wrapping().unwrap();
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
    for text in ["34/2/3H", "43_2_3h", "B2/S34/3H", "B2/S34/C3H", "b2/s34/g3h", "B2S34C3H"] {
        assert_eq!((rule(text).to_string().as_str(), rule(text).states()), ("34/2/3H", 3));
        assert_eq!(hex_world::io::rle_states(text), 3);
    }
    assert_eq!((rule("34/2/2H"), rule("//256H").states()), (rule("B2/S34H"), 256));
}

#[test]
fn a_malformed_rule_is_refused_with_its_position() {
    let faults = [
        ("", 0),
        ("B27/S3H", 2),
        ("B2/34H", 3),
        ("B2/S3xH", 5),
        ("B2/S3H:", 6),
        ("B2/B3H", 3),
        ("é", 0),
        ("23H", 2),
        ("34/2/1H", 5),
        ("34/2/257H", 5),
        ("34/2/H", 5),
    ];
    for (text, position) in faults {
        assert_eq!(
            text.parse::<LifeRule>().map_err(|error| (error.position, error.is_unsupported())),
            Err((position, false)),
            "{text}"
        );
    }
}

#[test]
fn a_rule_of_another_family_is_named_as_unsupported() {
    for (text, family) in [
        ("B2o/S2m34H", "isotropic non-totalistic"),
        ("B2-p/S3o/C4H", "isotropic non-totalistic"),
        ("B3/S238", "for squares"),
        ("345/2/4", "for squares"),
        ("B2-a/S12", "for squares"),
        ("B13/S012V", "for squares"),
        ("B2/S34H:T10,10", "bounded grids"),
        ("MAPFgFoF2gXgH5oF4B+gH4A6A", "MAP rules"),
        ("R5,C0,M1,S34..58,B34..45,NM", "Larger than Life"),
        ("W110", "one-dimensional"),
        ("WireWorld", "by name"),
    ] {
        let error = text.parse::<LifeRule>().unwrap_err();
        let message = error.to_string();
        assert!(error.is_unsupported() && message.contains(family), "{text}: {message}");
        assert!(message.contains("not supported") && !message.contains("character"), "{message}");
    }
}
