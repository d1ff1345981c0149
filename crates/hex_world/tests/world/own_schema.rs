//! A game's own cells get the same storage, decay and rules.

use hex_world::Rectangle;
use hex_world::prelude::*;

field_enum! {
    enum Ground: u8 { Void, Grass, Ash }
}

field_flags! {
    struct Works: u8 { ROAD = 1, FORT = 2 }
}

schema! {
    struct Tile {
        ground: Ground as GroundField,
        works: Works as WorksField,
        gold: u32 as GoldField,
        turns: u16 as TurnsField,
    }
    filled = |tile| tile.ground == Ground::Ash;
    age = turns;
}

schema! {
    struct Mark { on: bool as OnField }
    filled = |mark| mark.on;
}

#[test]
fn a_schema_pages_and_decays_across_a_seam() -> Result<(), hex_world::Error> {
    const { assert!(AlwaysResidentWorld::<Bounded<64, 64>, Tile>::STORAGE_BYTE_SIZE == 4 * 8192) };
    let map = Rectangle::new(84, 54)?.wrapping()?;
    let mut world =
        SparseResidentWorld::with_shape(map, ResidencyConfig::with_budget(Tile::PAGE_BYTE_SIZE))?;
    let [west, east, alone, grass] = [0, 83, 40, 41].map(|column| map.position(column, 9).unwrap());
    let ash =
        Tile { ground: Ground::Ash, works: Works::ROAD | Works::FORT, gold: 70_000, turns: 0 };
    [west, east, alone].into_iter().try_for_each(|at| world.set_cell(at, ash))?;
    *world.field_mut::<GroundField>(grass)? = Ground::Grass;

    fast_forward_decay(&mut world, 3, 2, 0, 4)?;
    assert_eq!(
        (world.fetch_cell(west)?, world.fetch_cell(alone)?),
        (Tile { turns: 4, ..ash }, Tile::EMPTY)
    );
    assert_eq!(
        (world.fetch_cell(grass)?.ground, world.field::<TurnsField>(grass)?),
        (Ground::Grass, 0)
    );
    world.ensure_resident(east)?;
    assert_eq!(world.field_span::<GoldField>(east)?.unwrap()[east.slot()], 70_000);
    assert!(world.field::<WorksField>(east)?.contains(Works::FORT));
    Ok(())
}

#[test]
fn a_schema_without_an_age_runs_life() -> Result<(), hex_world::Error> {
    let mut world = AlwaysResidentWorld::<Unbounded, Mark>::new();
    world.fill_region(Region::new((0, 0), (1, 0)), |_| Mark { on: true });
    step_life(&mut world, &"B2/S1H".parse::<LifeRule>()?.with_newborn(Mark { on: true }), 1)?;
    assert_eq!((world.cell_count(), world.field::<OnField>((1, -1))), (4, true));
    Ok(())
}

#[test]
#[should_panic = "must be false for the all-zero cell"]
fn a_schema_whose_zero_is_filled_is_refused() {
    schema! {
        struct Full { level: u8 as LevelField }
        filled = |full| full.level < 9;
    }
    AlwaysResidentWorld::<Unbounded, Full>::new();
}

#[test]
fn the_largest_schema_steps_on_a_thread_of_the_default_size() -> Result<(), hex_world::Error> {
    macro_rules! wide {
        ($($field:ident $tag:ident)+) => {
            schema! {
                struct Wide { $($field: u64 as $tag),+ }
                filled = |wide| wide.a != 0;
            }
        };
    }
    wide!(a A b B c C d D e E f F g G h H i I j J k K l L m M n Ne o O p P q Q r R s S t T u U
        v V w W x X y Y z Z aa Aa bb Bb cc Cc dd Dd ee Ee last Last);
    const { assert!(Wide::PAGE_BYTE_SIZE == 256 * 1024) };

    struct Eastwards;
    impl Simulation for Eastwards {
        type State = Wide;
        fn next(&self, _: Wide, neighbours: &[Neighbour<Wide>], _: &Context) -> Wide {
            neighbours[Direction::West.index()].state
        }
    }
    let (mut world, cell) =
        (AlwaysResidentWorld::<Unbounded, Wide>::new(), Wide { a: 1, last: 9, ..Wide::EMPTY });
    world.set_cell((31, 0), cell);
    step_simulation(&mut world, &Eastwards)?;
    assert_eq!((world.get_cell((32, 0)), world.cell_count()), (cell, 1));
    Ok(())
}

/// Declares a cell of more fields than a `FieldSet` tells apart.
macro_rules! wide {
    ($($field:ident $tag:ident)+) => {
        schema! {
            struct Wide { $($field: u8 as $tag),+ }
            filled = |cell| cell.a0 != 0;
        }
    };
}

#[rustfmt::skip]
wide!(
    a0 A0 a1 A1 a2 A2 a3 A3 a4 A4 a5 A5 a6 A6 a7 A7 a8 A8 a9 A9 a10 A10 a11 A11 a12 A12 a13 A13
    a14 A14 a15 A15 a16 A16 a17 A17 a18 A18 a19 A19 a20 A20 a21 A21 a22 A22 a23 A23 a24 A24 a25
    A25 a26 A26 a27 A27 a28 A28 a29 A29 a30 A30 a31 A31 a32 A32 a33 A33 a34 A34 a35 A35 a36 A36
    a37 A37 a38 A38 a39 A39 a40 A40 a41 A41 a42 A42 a43 A43 a44 A44 a45 A45 a46 A46 a47 A47 a48
    A48 a49 A49 a50 A50 a51 A51 a52 A52 a53 A53 a54 A54 a55 A55 a56 A56 a57 A57 a58 A58 a59 A59
    a60 A60 a61 A61 a62 A62 a63 A63 a64 A64 a65 A65
);

#[test]
fn a_rule_on_a_wide_cell_changes_its_fields_and_shares_the_rest() {
    struct Count;
    impl Simulation for Count {
        type State = Wide;
        fn next(&self, cell: Wide, neighbours: &[Neighbour<Wide>], _: &Context) -> Wide {
            Wide { a1: neighbours[0].state.a2, a64: cell.a64 + cell.a0, ..cell }
        }
    }
    let mut world = AlwaysResidentWorld::<Bounded<32, 32>, Wide>::new();
    let cell = Wide { a0: 1, a2: 7, a63: 8, a65: 9, ..Wide::EMPTY };
    world.fill_region(Region::new((0, 0), (1, 0)), |_| cell).unwrap();
    let before = world.clone();
    (0..3).for_each(|_| _ = step_simulation(&mut world, &Count).unwrap());
    assert_eq!(world.get_cell((0, 0)), Wide { a1: 7, a64: 3, ..cell });
    let [now, then] = [&world, &before].map(|it| it.field_span::<A2>((0, 0)).unwrap());
    assert!(std::ptr::eq(now, then));
}
