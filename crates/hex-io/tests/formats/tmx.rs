//! Tiled maps.

use std::io::{Read, Write};
use std::{fs, panic};

use base64::Engine;
use flate2::Compression;
use flate2::bufread::{GzEncoder, ZlibEncoder};
use hex_core::{Axial, Bounded};
use hex_io::{tmx_load, tmx_load_with};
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
    assert_has(&refusal(|world| tmx_load(world, &file, Some("Units"))), r#""Roads", "Towns""#);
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
    check(HEXAGONAL, &row(r#"name="Top""#, &[1, 256]), r#"256 at column 1, row 0 of layer "Top""#);
    check(HEXAGONAL, &row("", &[7]).replace(">7<", ">seven<"), r#""seven" is no tile id"#);
    check(HEXAGONAL, &row("", &[7]).replace("csv", "morse"), "unknown encoding");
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
