//! Golly's patterns.

use std::collections::BTreeSet;

use hex_core::{Axial, Rectangle, Region};
use hex_io::{rle_read, rle_states, rle_write};
use hex_store::{AlwaysResidentWorld, world_empty};
use proptest::prelude::*;

use crate::support::*;

/// Spells out every run as characters, and reads the grid that they make.
fn reference_cells(runs: &str, (left, top): (i32, i32)) -> BTreeSet<Axial> {
    let mut grid = String::new();
    for run in runs.replace('\n', "").split_inclusive(['b', 'o', '$', '!']) {
        let (count, tag) = run.split_at(run.len() - 1);
        grid += &tag.repeat(count.parse().unwrap_or(1));
    }
    let mut cells = BTreeSet::new();
    for (y, line) in (top..).zip(grid.split('$')) {
        cells.extend(line.match_indices('o').map(|(x, _)| Axial::new(left + x as i32 - y, y)));
    }
    cells
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn a_pattern_comes_back_under_every_residency(cells in any_cells(), tick: u64) {
        let (mut world, mut sparse) = (world_of(&cells), one_page_world());
        world.set_tick(tick);
        let (mut text, mut again) = (Vec::new(), Vec::new());
        rle_write(&world, &mut text, "B2/S34H")?;
        let pattern = rle_read(&mut sparse, Trickle::new(&text, 7))?;
        prop_assert_eq!((pattern.cells, sparse.tick()), (cells.len() as u64, tick));
        prop_assert!(filled(&sparse).keys().eq(cells.keys()));
        rle_write(&sparse, &mut again, &pattern.rule.unwrap())?;
        prop_assert_eq!(again, text);
    }

    #[test]
    fn states_come_back_as_colours(cells in any_cells(), states in 3..=256_u16) {
        let (mut text, mut sparse) = (Vec::new(), one_page_world());
        rle_write(&world_of(&cells), &mut text, &format!("34/2/{states}H"))?;
        prop_assert!(text.split(|&byte| byte == b'\n').all(|line| line.len() <= 70));
        rle_read(&mut sparse, Trickle::new(&text, 7))?;
        let kept = |color: u8| cell(if u16::from(color) < states { color } else { 1 }, 0, 0);
        prop_assert!(filled(&sparse).into_iter().eq(cells.iter().map(|(&at, it)| (at, kept(it.color)))));
    }

    #[test]
    fn runs_read_as_their_spelled_out_grid(
        runs in "(([1-9][0-9]?)?[boo$]){0,60}!",
        (x, y) in (-70..70, -70..70),
    ) {
        let (text, mut world) = (format!("#CXRLE Pos={x},{y}\nx = 0, y = 0\n{runs}"), world_empty());
        rle_read(&mut world, text.as_bytes())?;
        prop_assert!(filled(&world).into_keys().eq(reference_cells(&runs, (x, y))));
    }

    #[test]
    fn any_text_loads_or_changes_nothing(runs in "[0-9bo$!#x= \r\n-]{0,30}") {
        let mut world = world_empty();
        let loaded = rle_read(&mut world, format!("x = 1, y = 1\n{runs}").as_bytes());
        prop_assert!(loaded.is_ok() || world.chunk_count() == 0);
    }
}

#[test]
fn written_runs_are_whole_and_lines_are_short() {
    let (mut world, mut text) = (world_empty(), Vec::new());
    let color = |at: Axial| u8::from(at.r == 0 || (at.q * at.r + at.q / 3) % 3 == 0 && at.r != 9);
    world.fill_region(Region::new((-50, 0), (49, 69)), |at| cell(color(at), 0, 0));
    rle_write(&world, &mut text, "B2/S34H").unwrap();
    let text = String::from_utf8(text).unwrap();
    let runs = text.strip_prefix("#CXRLE Pos=-50,0 Gen=0\n").unwrap().split_once('\n').unwrap().1;
    assert!(runs.starts_with("100o$") && runs.lines().all(|line| line.len() <= 70));
    assert!(filled(&world).into_keys().eq(reference_cells(runs, (-50, 0))));
    assert!(rle_write(&world, Vec::new(), "B2\n3o!").is_err());
}

#[test]
fn ordinary_spellings_read_alike() {
    for text in [
        "x = 3, y = 2, rule = B2/S34H\nobo$bo!",
        "\u{FEFF}#N Name\r\n#C Pos=9,9\r\nx = 3, y = 2, rule = B2/S34H\r\nobo$\r\nbo!\r\n",
        "A title\r\r  X=3,Y=2,RULE=B2/S34H  \r o b o $\r#C note\r\tbo ! Found in 1999",
        "x = 3, y = 2, rule = B2/S34H\nA.A$.A!",
    ] {
        let mut world = world_empty();
        let pattern = rle_read(&mut world, text.as_bytes()).unwrap();
        assert_eq!(pattern.rule.as_deref(), Some("B2/S34H"));
        assert!(filled(&world).into_keys().eq([(0, 0), (0, 1), (2, 0)].map(Axial::from)));
    }
}

#[test]
fn a_fault_is_named_with_its_position_under_every_line_end() {
    for (text, expected) in [
        ("3o!", "line 1, column 3: no header"),
        ("x = wide, y = 1\no!", "line 1, column 5: the header needs a size"),
        ("x = 1, y = 1 o!", "line 1, column 15: the cells must start"),
        ("#CXRLE Pos=1\nx = 1, y = 1\no!", "line 1, column 12: `Pos` needs"),
        ("#CXRLE Gen=-1\nx = 1, y = 1\no!", "line 1, column 12: `Gen` needs"),
        ("x = 1, y = 1, rule = B2/S34H:Q9\no!", "line 1, column 22: the rule's grid"),
        ("x = 5, y = 1, rule = B2/S34H:T4,4\n5o!", "line 2, column 2: the run is outside the grid"),
        ("x = 1, y = 1\n\no2B!", "line 3, column 3: found `B`"),
        ("x = 1, y = 1, rule = 34/2/3H\nABC!", "line 2, column 3: found state 3, but"),
        ("x = 1, y = 1, rule = 34/2/256H\nyP!", "line 2, column 2: found state 256, but"),
        ("x = 1, y = 1, rule = 34/2/99H\npo!", "line 2, column 2: a letter from `p` to `y`"),
        ("x = 1, y = 1, rule = 34/2/3H\nAZ!", "line 2, column 2: found `Z`"),
        ("x = 1, y = 1\no0b!", "line 2, column 3: a run length is 0"),
        ("#CXRLE Gen=5\nx = 1, y = 1\n3o$2o", "line 3, column 5: the pattern does not end"),
        ("x = 1, y = 1\n2000000000o!", "line 2, column 11: runs fill over 65536 chunks"),
        ("x = 1, y = 1\n1500000o40$1500000o!", "line 2, column 19: runs fill over"),
        ("x = 1, y = 1\n99999999999999999999999o!", "column 24: the run is beyond"),
        ("x = 1, y = 1\no99999999999999999999999$o!", "column 26: the run is beyond"),
    ] {
        for end in ["\n", "\r\n", "\r"] {
            let text = text.replace('\n', end);
            assert_has(&refusal(|world| rle_read(world, text.as_bytes())), expected);
        }
    }
}

#[test]
fn a_run_that_leaves_the_shape_changes_nothing() {
    let mut world: AlwaysResidentWorld<_> =
        AlwaysResidentWorld::with_shape(Rectangle::new(40, 5).unwrap());
    let error = rle_read(&mut world, &b"x = 41, y = 1\n41o!"[..]).unwrap_err();
    assert_has(&error.to_string(), "cell (40, 0) is outside");
    assert_eq!(rle_read(&mut world, &b"x = 1, y = 1\nbo!"[..]).unwrap().cells, world.cell_count());
}

#[test]
fn a_pattern_on_a_bounded_grid_lies_where_golly_puts_it() {
    for (header, corner) in [
        ("x = 8, y = 1, rule = B2/S34H:T10,10", (-4, 0)),
        ("x = 5, y = 7, rule = B2/S34H:p0,9,", (-2, -3)),
        ("x = 5, y = 3, rule = B2/S34H:K30*+1,20", (-2, -1)),
        ("#r B2/S34H:S9\nx = 5, y = 3", (-2, -1)),
        ("x = 0, y = 0, rule = B2/S34H:T11+2,20", (-5, -10)),
        ("x = 3, y = 30, rule = B2/S34H:T10", (-5, -5)),
        ("x = 8, y = 4, rule = B2/S34H:T0,0", (0, 0)),
        ("#CXRLE Pos=1,2\nx = 8, y = 1, rule = B2/S34H:T10,10", (1, 2)),
    ] {
        let (mut world, mut copy) = (world_empty(), Vec::new());
        let rule = rle_read(&mut world, format!("{header}\no!").as_bytes()).unwrap().rule.unwrap();
        assert!(filled(&world).into_keys().eq(reference_cells("o!", corner)), "{header}");
        rle_write(&world, &mut copy, &rule).unwrap();
        assert!(copy.starts_with(format!("#CXRLE Pos={},{} ", corner.0, corner.1).as_bytes()));
    }
    let outside = world_of(&cells(&[((5, 0), cell(1, 0, 0))]));
    assert_has(&rle_write(&outside, Vec::new(), "B2/S34H:T10").unwrap_err().to_string(), "outside");
}

#[test]
fn states_have_gollys_letters() {
    let (mut world, mut copy) = (world_empty(), Vec::new());
    let text = "#CXRLE Pos=0,0 Gen=0\nx = 9, y = 1, rule = Hex-Loops\n2A.X2pApXqAyO!\n";
    rle_read(&mut world, text.as_bytes()).unwrap();
    let colors: Vec<_> = (0..9).map(|q| world.get_cell((q, 0)).color).collect();
    assert_eq!(colors, [1, 1, 0, 24, 25, 25, 48, 49, 255]);
    rle_write(&world, &mut copy, "Hex-Loops").unwrap();
    assert_eq!(String::from_utf8(copy).unwrap(), text);
}

#[test]
fn a_rule_tells_how_many_states_its_pattern_has() {
    for (rules, states) in [
        (&["", "Life", "23/3", "b2s34h", "BSH", "B2o/S2m34H", "B2c/S3c4", "B2/S34H:T9,9"][..], 2),
        (&["345/2/4", "/2/4H", "B2/S/C4", "B2c/S3c/4V", "34/2/4H:T30,20"], 4),
        (&["BriansBrain", "SDSR-Loop", "LifeHistory", "R5,C3,M1,S3..5,B3..4,NM"], 256),
    ] {
        rules.iter().for_each(|rule| assert_eq!(rle_states(rule), states, "{rule}"));
    }
}
