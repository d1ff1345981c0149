//! Tables of cells.

use hex_core::{Bounded, OffsetLayout, Region};
use hex_io::{CsvOptions, csv_read, csv_read_with, csv_write};
use hex_store::{AlwaysResidentWorld, world_empty};
use proptest::prelude::*;

use crate::support::*;

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn a_table_comes_back_under_every_residency(cells in any_cells(), step in 1..9usize) {
        let (mut world, mut sparse) = (world_of(&cells), one_page_world());
        world.set_cell((99, 99), cell(0, 9, 0));
        let (mut text, mut again) = (Vec::new(), Vec::new());
        csv_write(&world, &mut text)?;
        let windows = String::from_utf8(text.clone())?.replace('\n', "\r\n");
        let table = csv_read(&mut sparse, Trickle::new(windows.as_bytes(), step))?;
        prop_assert_eq!(table.cells, cells.len() as u64 + 1);
        prop_assert_eq!(sparse.content_hash()?, world.content_hash()?);
        csv_write(&sparse, &mut again)?;
        prop_assert_eq!(again, text);
    }
}

#[test]
fn the_text_is_pinned() {
    let mut text = Vec::new();
    csv_write(&world_of(&cells(&[((-1, 5), cell(3, 9, 300))])), &mut text).unwrap();
    assert_eq!(text, b"q,r,color,height,age\n-1,5,3,9,300\n");
}

#[test]
fn numbers_of_every_length_are_written_in_plain_digits_and_come_back() {
    let (mut world, mut text, all) = (world_empty(), Vec::new(), -20..10_020);
    all.clone().for_each(|q| _ = world.set_cell((q, 0), cell(1, 0, q as u16)));
    csv_write(&world, &mut text).unwrap();
    let mut copy = world_empty();
    csv_read(&mut copy, &text[..]).unwrap();
    assert_eq!(filled(&copy), filled(&world));
    let expected = all.map(|q| format!("{q},0,1,0,{}", q as u16));
    assert!(String::from_utf8(text).unwrap().lines().skip(1).eq(expected));
}

#[test]
fn ordinary_spellings_read_alike() {
    for text in [
        "q,r,color,height\n-1,1200,3,9",
        "\u{FEFF}q,r,color,height\r\n-1,1200,3,9\r\n",
        "q,r,color,height\r-1,1200,3,9\r",
        "sep=;\nQ;R;Colour;HEIGHT\n-1;1200,00;3;9;;\n",
        "My map, as drawn\n\n,,,\nq\tr\tcolor\theight\n\n-1\t1200\t3\t9\n\t\t\t\n",
        "height|color|r|q|age\n9|3|1200|-1|\n",
        " q , r , \"color\" , height \n \u{2212}1 , +1200 , \"3\" , 9.0 \n",
        ",q,r,note,color,height\n0,-1,1200,\"a, \"\"b\"\"\nc\",3,9\n",
        "# q,r,color,height\n-1E+00,1.200000e+03,3.000e+00,9.000000\n",
        "Axes,q,r\nq,r,color,height,x,y,col,column,row\n-1,1200,3,9\n",
        "q,r,color,height\n-1,1200,7,7\n-1,1200,3,9\n",
    ] {
        let mut world = world_empty();
        csv_read(&mut world, text.as_bytes()).unwrap_or_else(|error| panic!("{text:?}: {error}"));
        assert_eq!(filled(&world), cells(&[((-1, 1200), cell(3, 9, 0))]), "{text:?}");
    }
}

#[test]
fn columns_that_are_not_read_are_named() {
    let table = csv_read(&mut world_empty(), &b"q,r,color,Height (m)\n0,0,1,5\n"[..]).unwrap();
    assert_eq!(table.ignored_columns, ["Height (m)"]);
}

#[test]
fn a_bad_row_is_named_by_its_line_under_every_line_end() {
    for (row, expected) in [
        ("1,2,256,", "line 6, column 3: color is \"256\""),
        ("2147483648,2,3,", "line 6, column 1: q is \"2147483648\""),
        ("1,1.200,3,", "line 6, column 2: r is \"1.200\""),
        ("1,\"1,200\",3,", "line 6, column 2: r is \"1,200\""),
        ("1,1.2E+09,3,", "line 6, column 2: r is \"1.2E+09\""),
        ("1,2.5,3,\"two\nlines\"", "line 6, column 2: r is \"2.5\""),
        ("1,,3,", "line 6, column 2: r is missing"),
        ("1,2", "line 6, column 3: color is missing"),
        ("1,2,3,x,4", "line 6, column 5: the row has more fields"),
        ("1,2,3,\"open\n4,5,6,", "line 6, column 4: a quote is never closed"),
    ] {
        for end in ["\n", "\r\n", "\r"] {
            let text = format!("q,r,color,note\n0,0,1,\"a\nb\"\n\n\n{row}\n").replace('\n', end);
            assert_has(&refusal(|world| csv_read(world, text.as_bytes())), expected);
        }
    }
}

#[test]
fn a_table_that_is_not_ours_is_refused() {
    let utf16: Vec<_> = "q,r,color\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let endless = ["q,r,color\n", &"7".repeat(2 << 20)].concat();
    for (text, expected) in [
        (&b""[..], "no header row"),
        (b"1,2,3\n", "a grid of tile ids, are not supported"),
        (&utf16, "must be UTF-8"),
        (b"q,r,color,Colour\n", "two `color` columns"),
        (endless.as_bytes(), "longer than 1 MiB"),
    ] {
        assert_has(&refusal(|world| csv_read(world, text)), expected);
    }
    let mut world = AlwaysResidentWorld::<Bounded<32, 32>>::new();
    let error = csv_read(&mut world, &b"q,r,color\n0,0,1\n32,0,1\n"[..]).unwrap_err();
    assert_has(&error.to_string(), "cell (32, 0) is outside");
    assert_eq!(world.cell_count(), 0);
}

#[test]
fn rows_in_any_order_load_each_page_about_once() {
    let positions = Region::new((0, 0), (127, 127)).positions();
    let rows = positions.map(|at| format!("{},{},1\n", at.q * 37 % 128, at.r * 37 % 128));
    let (text, mut world) =
        ("q,r,color\n".to_owned() + &rows.collect::<String>(), one_page_world());
    csv_read(&mut world, text.as_bytes()).unwrap();
    assert_eq!(world.cell_count(), 128 * 128);
    assert!(world.stats().evictions <= 16);
}

/// A table with a row for each of `values`, in a column called `name`.
fn column_of(name: &str, values: &[impl AsRef<str>]) -> String {
    let rows =
        values.iter().enumerate().map(|(q, value)| format!("{q},0,\"{}\"\n", value.as_ref()));
    format!("q,r,{name}\n{}", rows.collect::<String>())
}

#[test]
fn colours_that_are_not_plain_numbers_are_numbered_in_sorted_order() {
    let check = |color_from: Option<&str>, values: &[&str], colors: &[u8], legend: &[&str]| {
        let (mut world, text) =
            (one_page_world(), column_of(color_from.unwrap_or("Colour"), values));
        let options = CsvOptions { color_from, layout: None };
        assert_eq!(csv_read_with(&mut world, text.as_bytes(), &options).unwrap().legend, legend);
        assert_eq!(Vec::from_iter(filled(&world).values().map(|cell| cell.color)), colors);
    };
    check(None, &["#cc0000", "#336699", "#CC0000"], &[2, 1, 2], &["#336699", "#cc0000"]);
    check(None, &["rgb(1, 2, 3)", "red", "rgb(1,2,3)"], &[2, 1, 2], &["red", "rgb(1, 2, 3)"]);
    check(None, &["", "Wood", " sea "], &[1, 3, 2], &["", "sea", "Wood"]);
    check(None, &["7", "3"], &[7, 3], &[]);
    check(Some("owner"), &["7", "3", "7.0"], &[7, 3, 7], &[]);
    check(Some("owner"), &["1000", "none", "0", "20"], &[3, 4, 1, 2], &["0", "20", "1000", "none"]);
}

#[test]
fn colours_that_cannot_be_numbered_are_refused() {
    let refused =
        |values: &[&str]| refusal(|world| csv_read(world, column_of("color", values).as_bytes()));
    assert_has(&refused(&["1", "sea"]), "line 3, column 3: color is \"sea\", not a whole number");
    assert_has(&refused(&["sea", "1"]), "line 3, column 3: color is \"1\", not text");
    assert_has(&refused(&["", "1"]), "line 2, column 3: color is missing");
    assert_has(&refused(&["300"]), "to number all its values");
    let names = Vec::from_iter((0..256).map(|number| format!("n{number}")));
    assert_has(&refused(&Vec::from_iter(names.iter().map(String::as_str))), "line 257");
    let most = csv_read(&mut world_empty(), column_of("color", &names[1..]).as_bytes());
    assert_eq!(most.unwrap().legend.len(), 255);
}

#[test]
fn a_table_without_colours_is_filled_with_colour_1() {
    let mut world = world_empty();
    let table = csv_read(&mut world, &b"name;R;Q;s;height\nHull;5;-1;-4;9\n"[..]).unwrap();
    assert_eq!(filled(&world), cells(&[((-1, 5), cell(1, 9, 0))]));
    assert!(table.is_colorless && table.ignored_columns == ["name", "s"]);
}

#[test]
fn columns_and_rows_are_read_in_the_layout_given() {
    for header in ["col,row", "Column,Row", "x,y"] {
        let text = format!("{header},color\n3,5,2\n");
        assert_has(&refusal(|world| csv_read(world, text.as_bytes())), "give `layout`");
        for layout in OffsetLayout::ALL {
            let (mut world, options) =
                (world_empty(), CsvOptions { color_from: None, layout: Some(layout) });
            assert_eq!(
                csv_read_with(&mut world, text.as_bytes(), &options).unwrap().layout,
                Some(layout)
            );
            assert_eq!(
                filled(&world),
                Cells::from([(layout.to_axial(3, 5).unwrap(), cell(2, 0, 0))])
            );
        }
    }
}

mod own_fields {
    use hex_core::{Schema, Unbounded, field_enum, field_flags, schema};

    use super::*;

    field_enum! { enum Ground: i8 { Void, Grass, Chasm = -3 } }
    field_flags! { struct Works: u8 { ROAD = 1, FORT = 2 } }
    schema! {
        struct Tile {
            ground: Ground as GroundField,
            works: Works as WorksField,
            flow: [f32; 2] as FlowField,
            r: u64 as RField,
            wet: bool as WetField,
        }
        filled = |tile| tile.wet;
    }

    const TILE: Tile =
        Tile { ground: Ground::Chasm, works: Works(3), flow: [0.1, -1.25], r: u64::MAX, wet: true };

    fn read(text: &str) -> Result<AlwaysResidentWorld<Unbounded, Tile>, String> {
        let mut world = AlwaysResidentWorld::new();
        csv_read(&mut world, text.as_bytes()).map_err(|error| error.to_string())?;
        Ok(world)
    }

    #[test]
    fn every_kind_of_field_is_written_and_comes_back() {
        let (mut world, mut text) = (AlwaysResidentWorld::<Unbounded, Tile>::new(), Vec::new());
        world.set_cell((-1, 5), TILE);
        world.set_cell(
            (2, 0),
            Tile { works: Works(5), flow: [f32::NAN, f32::INFINITY], ..Tile::EMPTY },
        );
        csv_write(&world, &mut text).unwrap();
        let expected = "q,r,ground,works,flow[0],flow[1],cell_r,wet\n\
                        -1,5,Chasm,ROAD | FORT,0.1,-1.25,18446744073709551615,true\n\
                        2,0,Void,5,NaN,inf,0,false\n";
        assert_eq!(String::from_utf8(text).unwrap(), expected);
        assert_eq!(read(expected).unwrap().content_hash(), world.content_hash());
    }

    #[test]
    fn a_spreadsheet_s_spellings_read_alike() {
        for text in [
            "Q;R;Ground;Works;Flow[0];Flow[1];cell_r;Wet\n0;0;CHASM;fort|road;0,1;-1,250;18446744073709551615;TRUE",
            "wet,q,r,ground,works,flow[1],flow[0],cell_r\n1,0,0,-3,3,\"-1,25\",1E-01,18446744073709551615",
        ] {
            assert_eq!(read(text).unwrap().get_cell((0, 0)), TILE);
        }
    }

    #[test]
    fn a_value_that_its_field_cannot_hold_is_named() {
        for (values, expected) in [
            ("Lava,,,", "column 3: ground is \"Lava\", not one of Void, Grass, Chasm"),
            ("7,,,", "column 3: ground is \"7\", not one of"),
            ("0,ROAD|MINE,,", "column 4: works is \"ROAD|MINE\", not any of ROAD, FORT"),
            ("0,,1e50,", "column 5: flow[1] is \"1e50\", not an f32"),
            ("0,,\"1,200\",", "column 5: flow[1] is \"1,200\""),
            ("0,,,2", "column 6: wet is \"2\", not true or false"),
        ] {
            let text = format!("q,r,ground,works,flow[1],wet\n0,0,{values}\n");
            assert_has(&read(&text).unwrap_err(), expected);
        }
        assert_has(&read("q,r,color\n").unwrap_err(), "q, r and ground");
    }
}
