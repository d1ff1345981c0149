//! Tiled maps.

use std::io::{Read, Write};
use std::{fs, panic};

use base64::Engine;
use flate2::Compression;
use flate2::bufread::{GzEncoder, ZlibEncoder};
use hex_core::{Axial, Bounded};
use hex_io::{FileError, tmx_load, tmx_load_with, tmx_read, tmx_read_with};
use hex_store::{AlwaysResidentWorld, world_empty};
use proptest::prelude::*;
use tempfile::NamedTempFile;

use crate::support::*;

const HEXAGONAL: &str = r#"orientation="hexagonal" staggeraxis="y" staggerindex="odd""#;
const ENCODINGS: [&str; 6] = ["xml", "csv", "base64", "gzip", "zlib", "zstd"];
const ROTATED: u32 = 0x1000_0000;

fn map(attributes: &str, body: &str) -> NamedTempFile {
    let mut file = NamedTempFile::new().unwrap();
    let sizes = r#"width="9" height="9" tilewidth="8" tileheight="8""#;
    write!(
        file,
        "<?xml version=\"1.0\"?>\n<map version=\"1.10\" {sizes} {attributes}>\n{body}</map>"
    )
    .unwrap();
    file
}

fn tileset(first: u32, tiles: &str) -> String {
    let sizes = r#"tilewidth="8" tileheight="8" tilecount="99" columns="9""#;
    format!(r#"<tileset firstgid="{first}" name="{first}" {sizes}>{tiles}</tileset>"#)
}

/// The attributes of a `<data>`, and the text that holds `ids`.
fn encode(encoding: &str, ids: &[u32]) -> (String, String) {
    let bytes: Vec<_> = ids.iter().flat_map(|id| id.to_le_bytes()).collect();
    let mut packed = Vec::new();
    match encoding {
        "xml" => {
            let tile = |id: &u32| format!(r#"<tile gid="{id}"/>"#).replace(r#" gid="0""#, "");
            return (String::new(), ids.iter().map(tile).collect());
        }
        "csv" => {
            let ids: Vec<_> = ids.iter().map(u32::to_string).collect();
            return (r#"encoding="csv""#.to_owned(), ids.join(",\r\n"));
        }
        "gzip" => GzEncoder::new(&bytes[..], Compression::fast()).read_to_end(&mut packed),
        "zlib" => ZlibEncoder::new(&bytes[..], Compression::fast()).read_to_end(&mut packed),
        "zstd" => zstd::stream::read::Encoder::new(&bytes[..], 1).unwrap().read_to_end(&mut packed),
        _ => packed.write(&bytes),
    }
    .unwrap();
    let attributes = format!(r#"encoding="base64" compression="{encoding}""#);
    let text = base64::engine::general_purpose::STANDARD.encode(packed);
    (attributes.replace(r#" compression="base64""#, ""), format!("\n  {text}\n"))
}

fn layer(attributes: &str, [width, height]: [usize; 2], encoding: &str, ids: &[u32]) -> String {
    let (how, text) = encode(encoding, ids);
    format!(
        r#"<layer {attributes} width="{width}" height="{height}"><data {how}>{text}</data></layer>"#
    )
}

fn row(attributes: &str, ids: &[u32]) -> String {
    layer(attributes, [ids.len(), 1], "csv", ids)
}

/// An infinite layer of chunks that are 4 tiles a side.
fn chunked(encoding: &str, chunks: &[([i32; 2], &[u32])]) -> String {
    let chunk = |([x, y], ids): &([i32; 2], &[u32])| {
        let text = encode(encoding, ids).1;
        format!(r#"<chunk x="{x}" y="{y}" width="4" height="4">{text}</chunk>"#)
    };
    let (how, chunks) = (encode(encoding, &[]).0, chunks.iter().map(chunk).collect::<String>());
    format!(r#"<layer width="9" height="9"><data {how}>{chunks}</data></layer>"#)
}

fn colors(file: &NamedTempFile, layer: Option<&str>) -> [u8; 4] {
    let mut world = world_empty();
    tmx_load(&mut world, file, layer).unwrap();
    [0, 1, 2, 3].map(|q| world.get_cell((q, 0)).color)
}

proptest! {
    #![proptest_config(seeded(6))]

    #[test]
    fn every_encoding_gives_the_same_cells(
        tiles in prop::collection::vec((prop_oneof![Just(0), 1..256u32], 0..16u32), 32),
    ) {
        let ids: Vec<_> = tiles.iter().map(|(id, flags)| id | flags << 28).collect();
        for (encoding, is_infinite) in ENCODINGS.into_iter().flat_map(|e| [(e, false), (e, true)]) {
            let (file, [left, top]) = if is_infinite {
                let chunks = chunked(encoding, &[([-4, 0], &ids[16..]), ([-4, -4], &ids[..16])]);
                (map(&format!(r#"{HEXAGONAL} infinite="1""#), &chunks), [-4, -4])
            } else {
                (map(HEXAGONAL, &layer("", [4, 8], encoding, &ids)), [0, 0])
            };
            let places = (0..).zip(&tiles).filter(|(_, (id, _))| *id > 0);
            let expected: Cells = places
                .map(|(i, &(id, _)): (i32, _)| {
                    let (column, row) = (left + i % 4, top + i / 4);
                    (Axial::new(column - row.div_euclid(2), row), cell(id as u8, 0, 0))
                })
                .collect();
            let mut world = one_page_world();
            prop_assert_eq!(tmx_load(&mut world, &file, None)?.tiles, expected.len() as u64);
            prop_assert_eq!(filled(&world), expected, "{} {}", encoding, is_infinite);
        }
    }
}

#[test]
fn zstd_data_is_checked_against_its_checksum() {
    let mut encoder = zstd::Encoder::new(Vec::new(), 1).unwrap();
    encoder.include_checksum(true).unwrap();
    encoder.write_all([1_u32, 2, 0, 3].map(u32::to_le_bytes).as_flattened()).unwrap();
    let mut packed = encoder.finish().unwrap();
    let file = |packed: &[u8]| {
        let text = base64::engine::general_purpose::STANDARD.encode(packed);
        let data = format!(r#"<data encoding="base64" compression="zstd">{text}</data>"#);
        map(HEXAGONAL, &format!(r#"<layer width="4" height="1">{data}</layer>"#))
    };
    assert_eq!(colors(&file(&packed), None), [1, 2, 0, 3]);

    *packed.last_mut().unwrap() ^= 1;
    let error = tmx_load(&mut world_empty(), file(&packed), None).unwrap_err();
    assert!(error.to_string().contains("checksum"), "{error}");
}

#[test]
fn tiles_that_touch_in_the_editor_are_neighbours_under_every_stagger() {
    let ids: Vec<_> = (1..=16).collect();
    for (axis, index) in [("x", "odd"), ("x", "even"), ("y", "odd"), ("y", "even")] {
        let stagger = format!(r#"staggeraxis="{axis}" staggerindex="{index}" infinite="1""#);
        let body = chunked("csv", &[([-1, -2], &ids)]);
        let mut world = world_empty();
        tmx_load(&mut world, map(&format!(r#"orientation="hexagonal" {stagger}"#), &body), None)
            .unwrap();
        // Where the editor draws a tile: which line it is on, and how many half tiles along.
        let drawn = |id: u8| {
            let (column, row) = (i32::from(id - 1) % 4 - 1, i32::from(id - 1) / 4 - 2);
            let (line, along) = if axis == "x" { (column, row) } else { (row, column) };
            (line, 2 * along + i32::from((line % 2 != 0) == (index == "odd")))
        };
        let cells = filled(&world);
        assert_eq!(cells.len(), 16);
        for ((a, first), (b, second)) in
            cells.iter().flat_map(|a| cells.iter().map(move |b| (a, b)))
        {
            let (first, second) = (drawn(first.color), drawn(second.color));
            let apart = (first.0.abs_diff(second.0), first.1.abs_diff(second.1));
            assert_eq!(a.distance(*b) == 1, matches!(apart, (0, 2) | (1, 1)), "{axis} {index}");
        }
    }
}

#[test]
fn the_topmost_visible_layer_wins_unless_one_is_named() {
    let body = [
        r#"<tileset firstgid="1" source="missing.tsx"/>"#,
        &row(r#"name="Sea &amp; land""#, &[1, 1, 1, 0]),
        r#"<objectgroup name="Units"><object id="1" template="missing.tx"/></objectgroup>"#,
        r#"<group name="Drafts" visible="0">"#,
        &row(r#"name="Plan""#, &[2, 2, 0, 0]),
        &row(r#"name="Old" visible="0""#, &[3, 3, 3, 3]),
        r#"</group><group name="Built">"#,
        &row(r#"name="Roads""#, &[0, 4, 4, 0]),
        "</group>",
        &row(r#"name="Towns""#, &[0, 0, 5, 0]),
    ];
    let file = map(HEXAGONAL, &body.concat());
    assert_eq!(colors(&file, None), [1, 4, 5, 0]);
    assert_eq!(colors(&file, Some("Sea & land")), [1, 1, 1, 0]);
    assert_eq!(colors(&file, Some("Drafts")), [2, 2, 0, 0]);
    assert_eq!(colors(&file, Some("Old")), [3, 3, 3, 3]);
    assert_has(&refusal(|world| tmx_load(world, &file, Some("Units"))), "which are not supported");
    assert_has(&refusal(|world| tmx_load(world, &file, Some("Rods"))), r#""Roads", "Towns""#);
}

#[test]
fn a_mapping_sees_the_right_tileset_and_can_let_lower_layers_show() {
    let (sea, town) = (r#"<tile id="1" type="sea"/>"#, r#"<tile id="0" type="town"/>"#);
    let outside = NamedTempFile::new().unwrap();
    fs::write(&outside, tileset(1, town)).unwrap();
    let linked = format!(r#"<tileset firstgid="300" source="{}"/>"#, outside.path().display());
    let body = [tileset(1, sea), linked, row("", &[2 | ROTATED, 2, 2]), row("", &[0, 300, 7])];
    let (mut world, mut calls) = (world_empty(), 0);
    tmx_load_with(&mut world, map(HEXAGONAL, &body.concat()), None, |tile| {
        calls += 1;
        let class = tile.tile.map(|tile| tile.user_type.clone()).filter(|it| !it.is_empty());
        Ok(class.map(|class| cell(class.len() as u8, 0, tile.id as u16)))
    })
    .unwrap();
    let found = [0, 1, 2].map(|q| world.get_cell((q, 0)));
    assert_eq!((found, calls), ([cell(3, 0, 2), cell(4, 0, 300), cell(3, 0, 2)], 3));
}

#[test]
fn an_unfit_map_is_refused_by_name() {
    let check = |attributes: &str, body: &str, expected: &str| {
        let file = map(attributes, &[&row("", &[1]), body].concat());
        assert_has(&refusal(|world| tmx_load(world, &file, None)), expected);
    };
    check(r#"orientation="orthogonal""#, "", "the map is orthogonal, not hexagonal");
    check(r#"orientation="staggered""#, "", "the map is staggered, not hexagonal");
    check(r#"orientation="hexagonal" staggeraxis="z""#, "", "staggeraxis");
    check(
        HEXAGONAL,
        &row("", &Vec::from_iter(2..=256)),
        "more kinds of tile than there are colours",
    );
    check(HEXAGONAL, &row("", &[7]).replace(">7<", ">seven<"), r#""seven" is no tile id"#);
    check(
        HEXAGONAL,
        &row("", &[7]).replace("csv", "morse"),
        r#""morse" with compression "" is not supported"#,
    );
    check(HEXAGONAL, "<layer>", "line 3");
    check(HEXAGONAL, &"<group>".repeat(100), "groups inside each other");
    check(HEXAGONAL, &layer("", [60_000, 60_000], "zlib", &[1]), "places in a map's layers");
    let far = chunked("csv", &[([i32::MAX, 0], &[1; 16])]);
    check(&format!(r#"{HEXAGONAL} infinite="1""#), &far, "beyond the coordinate range");
    for encoding in ENCODINGS {
        check(HEXAGONAL, &layer("", [2, 2], encoding, &[1; 3]), "2x2 tiles, but has only 3");
        check(HEXAGONAL, &layer("", [2, 2], encoding, &[1; 999]), "2x2 tiles, but has more");
    }

    let mut world = AlwaysResidentWorld::<Bounded<32, 32>>::new();
    assert!(tmx_load(&mut world, map(HEXAGONAL, &row("", &[1; 33])), None).is_err());
    assert_eq!(world.cell_count(), 0);
}

#[test]
fn a_map_cut_off_anywhere_is_refused() {
    let file = map(HEXAGONAL, &[tileset(1, ""), layer("", [2, 1], "zlib", &[1, 2])].concat());
    for len in (0..file.as_file().metadata().unwrap().len() - 1).rev() {
        file.as_file().set_len(len).unwrap();
        assert_has(&refusal(|world| tmx_load(world, &file, None)), "line ");
    }
}

#[test]
fn ids_are_numbered_only_if_one_is_too_large_for_a_colour() {
    let body =
        [row(r#"name="Low""#, &[9, 255, 9, 0]), row(r#"name="High""#, &[0, 0, 300 | ROTATED, 4])];
    let file = map(HEXAGONAL, &body.concat());
    assert_eq!((colors(&file, None), colors(&file, Some("Low"))), ([2, 3, 4, 1], [9, 255, 9, 0]));
    let legend =
        |file: &NamedTempFile, layer| tmx_load(&mut world_empty(), file, layer).unwrap().legend;
    assert_eq!((legend(&file, None), legend(&file, Some("Low"))), (vec![4, 9, 255, 300], vec![]));
    let alternating = map(HEXAGONAL, &row("", &[5, 5 + (1 << 20), 5, 5 + (1 << 20)]));
    assert_eq!(colors(&alternating, None), [1, 2, 1, 2]);
    assert_eq!(legend(&map(HEXAGONAL, &row("", &Vec::from_iter(2..=256))), None).len(), 255);
}

#[test]
fn the_spellings_of_other_programs_read_alike() {
    let data = r#"<data encoding="csv">1,2,3,4</data>"#;
    for layers in [
        format!(r#"<layer visible="true">{data}</layer><layer visible="False"><data encoding="csv">5,5,5,5</data></layer>"#),
        format!(r#"<layer id="ground" opacity="0,5" tintcolor="red" width=" 2 ">{data}</layer>"#),
        "<layer><data encoding='CSV' compression='none'>\n1,2\r\n3,4\n</data></layer>".to_owned(),
        r#"<layer><data encoding="csv">&#13;1,2,&#xD;&#xA;3,<![CDATA[4]]></data></layer>"#.to_owned(),
        r#"<layer><data encoding="base64">AQAAAAIAAAAD&#13;AAAABAAAAA==</data></layer>"#.to_owned(),
        r#"<layer><data encoding="csv"><chunk x="0" y="0" width="2" height="2">1,2,3,4</chunk></data></layer>"#.to_owned(),
    ] {
        let text = format!(r#"<!DOCTYPE map SYSTEM "map.dtd"><map orientation="Hexagonal" width="2" height="2">{layers}</map>"#);
        let mut world = world_empty();
        tmx_read(&mut world, text.as_bytes(), None).unwrap_or_else(|error| panic!("{layers}: {error}"));
        assert_eq!([(0, 0), (1, 0), (0, 1), (1, 1)].map(|at| world.get_cell(at).color), [1, 2, 3, 4]);
    }
    let json = tmx_read(&mut world_empty(), &br#" {"orientation":"hexagonal"}"#[..], None);
    assert!(matches!(json, Err(FileError::Unsupported(kind)) if kind.contains("JSON")));
}

/// What `describe` says of tile 4 in a tileset. It must say the same whether that is embedded or not.
fn described(
    attributes: &str,
    inside: &str,
    describe: fn(tiled::Tile<'_>) -> String,
) -> Result<String, String> {
    let tileset = format!(r#"<tileset firstgid="1" {attributes}>{inside}</tileset>"#);
    let open = |path: &std::path::Path| match path.to_str() {
        Some("sets/a.tsx") => Ok(tileset.clone().into_bytes()),
        _ if path.ends_with("shape.tx") => Ok(br#"<template><tileset firstgid="1" source="a.tsx"/>
            <object gid="1" name="wall" template="shape.tx"/></template>"#
            .to_vec()),
        _ => Err(std::io::ErrorKind::NotFound.into()),
    };
    let [embedded, linked] =
        [&tileset, r#"<tileset firstgid="1" source="sets\a.tsx"/>"#].map(|first| {
            let body = [first, r#"<tileset firstgid="900" source="unused.tsx"/>"#, &row("", &[4])]
                .concat();
            let mut said = String::new();
            let outcome = tmx_read_with(
                &mut world_empty(),
                map(HEXAGONAL, &body).reopen().unwrap(),
                None,
                open,
                |tile| {
                    said = tile.tile.map(describe).unwrap_or_default();
                    Ok(None)
                },
            );
            outcome.map(|_| said).map_err(|error| error.to_string())
        });
    assert_eq!(embedded.as_ref().ok(), linked.as_ref().ok());
    linked
}

#[test]
fn tilesets_of_older_versions_and_other_programs_are_read() {
    let (sizes, tile) =
        (r#"tilewidth="18" tileheight="18""#, r#"<tile id="3" type='a "b" &amp; c'/>"#);
    let count = |tile: tiled::Tile<'_>| {
        format!("{} in {}", tile.tileset().tilecount, tile.tileset().columns)
    };
    let image = r#"<image source="a.png" width="106" height="72"/>"#;
    assert_eq!(described(sizes, image, count).unwrap(), "20 in 5");
    assert_eq!(
        described(&format!(r#"{sizes} margin="2" spacing="8""#), image, count).unwrap(),
        "12 in 4"
    );
    for beside in [
        "",
        r#"<image source="a.png"/>"#,
        r#"<image format="png"><data encoding="base64">AAAA</data></image>"#,
        r#"<wangsets><wangset name="a" tile="-1"><wangtile tileid="0" wangid="0x10101010"/></wangset></wangsets>"#,
    ] {
        let class = described("", &[beside, tile].concat(), |tile| tile.user_type.clone());
        assert_eq!(class.unwrap(), r#"a "b" & c"#);
    }
    let properties = r#"<tile id="3"><properties><property name="a" type="color" value=""/>
        <property name="b" type="int" value="2"/><property name="c">x &amp; y</property></properties></tile>"#;
    let values = described("", properties, |tile| {
        format!("{:?}", ["a", "b", "c"].map(|it| &tile.properties[it]))
    });
    assert_eq!(values.unwrap(), r#"[StringValue(""), IntValue(2), StringValue("x & y")]"#);
}

#[test]
fn a_tileset_cannot_exhaust_the_memory_or_the_stack() {
    let name =
        |tile: tiled::Tile<'_>| tile.collision.as_ref().unwrap().object_data()[0].name.clone();
    let shape = r#"<tile id="3"><objectgroup><object template="shape.tx"/></objectgroup></tile>"#;
    assert_eq!(described("", shape, name).unwrap(), "wall");
    assert_has(&described("", &shape.replace("shape", "lost"), name).unwrap_err(), "lost.tx");
    assert_has(&described(r#"tilecount="4000000000""#, "", name).unwrap_err(), "past the limit");
    let nested = ["<properties>".repeat(99), "</properties>".repeat(99)].concat();
    assert_has(&described("", &nested, name).unwrap_err(), "elements inside each other");
}

/// When a release of the crate fails this test, it may be fit to read the tiles too.
#[test]
fn the_tiled_crate_has_the_faults_that_keep_tile_data_from_it() {
    let last_tile = |layer: String| {
        let file = map(HEXAGONAL, &[tileset(1, ""), tileset(100, ""), layer].concat());
        let map = tiled::Loader::new().load_tmx_map(&file).ok()?;
        let tile = map.get_layer(0)?.as_tile_layer()?.get_tile(1, 0)?;
        Some((tile.tileset_index(), tile.id()))
    };
    assert_eq!(last_tile(row("", &[0, 102])), Some((1, 2)));
    assert_eq!(last_tile(row("", &[0, 3 | ROTATED])), Some((1, 3 + ROTATED - 100)));
    assert_eq!(last_tile(layer("", [2, 1], "xml", &[0, 3])), None);
    assert!(panic::catch_unwind(|| last_tile(layer("", [2, 1], "csv", &[3]))).is_err());
}
