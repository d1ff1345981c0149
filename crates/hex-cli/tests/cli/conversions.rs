//! A copy equals its original, or the command says how it differs.

use hex_world::db::{Blobs, save_with_blobs};
use hex_world::prelude::*;
use hex_world::{OffsetLayout, Rectangle};

use crate::support::{Folder, colored, soup};

#[test]
fn a_wrld_drops_a_shape_or_blobs_only_when_that_is_asked_for() {
    let (folder, map) = (Folder::new(), Rectangle::new(84, 54).unwrap().wrapping().unwrap());
    let blobs = Blobs::from([("units".to_owned(), b"3 archers".to_vec())]);
    let mut wrapping = AlwaysResidentWorld::<Rectangle>::with_shape(map);
    save_with_blobs(&mut wrapping, folder.path("shape.hexdb"), &Blobs::new()).unwrap();
    save_with_blobs(&mut wrapping, folder.path("both.hexdb"), &blobs).unwrap();
    save_with_blobs(&mut world_empty(), folder.path("blob.hexdb"), &blobs).unwrap();
    let (shape, blob) = ("the shape (rectangle 84x54 odd-r wrapping)", "the blob \"units\"");
    for (name, lost) in [("shape", shape), ("blob", blob), ("both", &format!("{shape} and {blob}"))]
    {
        for command in ["convert FILE", "tick FILE --base 9 -o", "life FILE --rule B2/S34H -o"] {
            let line = command.replace("FILE", &format!("{name}.hexdb"));
            folder.assert_refuses(&format!("{line} a.wrld"), &format!("cannot hold {lost};"));
            let notes = folder.notes(&format!("{line} a.wrld --lossy"));
            assert_eq!(notes, format!("note: a.wrld leaves out {lost}\n"));
            assert_eq!(folder.notes(&format!("{line} a.hexdb")), "");
        }
        for out in ["a.csv", "a.rle", "a.png", "a.wrld --region 0,0,9,9"] {
            assert!(folder.notes(&format!("convert {name}.hexdb {out}")).contains(lost));
        }
    }
}

#[test]
fn an_export_names_exactly_what_it_leaves_out() {
    let folder = Folder::new();
    folder.save("a", &mut soup());
    folder.write("plain.csv", "q,r,color\n0,0,1\n");
    folder.write("holes.csv", "q,r,color,age\n0,0,0,4\n1,0,0,4\n");
    for (line, expected) in [
        ("a.hexdb b.wrld", ""),
        ("a.wrld b.csv", "note: b.csv leaves out the tick\n"),
        ("a.wrld b.rle", "note: b.rle leaves out colours, heights and ages\n"),
        ("a.wrld b.png", "note: b.png leaves out the tick, colours and ages\n"),
        ("plain.csv b.rle", ""),
        ("plain.csv b.png", ""),
        ("holes.csv b.wrld --lossy", "note: b.wrld leaves out 2 cells of colour 0\n"),
    ] {
        assert_eq!(folder.notes(&format!("convert {line}")), expected, "{line}");
    }
}

#[test]
fn a_heightmap_keeps_its_layout_through_copies() {
    let (folder, mut world) = (Folder::new(), world_empty());
    world
        .fill_region(Region::new((-3, -2), (4, 5)), |at| Cell { height: at.q as u8, ..colored(1) });
    folder.save("a", &mut world);
    for layout in OffsetLayout::ALL.map(OffsetLayout::name) {
        folder.ok(&format!("convert a.wrld a.png --layout {layout}"));
        folder.ok("convert a.png b.png");
        assert!(folder.read("a.png") == folder.read("b.png"), "{layout}");
        let notes = folder.notes("convert a.png c.png --layout odd-q");
        assert_eq!(notes.contains(&format!("is read as {layout}")), layout != "odd-q");
        ["a.png", "c.png"].into_iter().for_each(|name| folder.assert_holds(name, &world));
    }
}

#[test]
fn a_pattern_keeps_its_place_on_a_bounded_grid() {
    let folder = Folder::new();
    folder.write("a.rle", "x = 7, y = 3, rule = B2/S34H:T12,9\no$3bo$6bo!");
    assert_eq!(folder.notes("convert a.rle b.rle"), "");
    let copy = "#CXRLE Pos=-3,-1 Gen=0\nx = 7, y = 3, rule = B2/S34H:T12,9\no$3bo$6bo!\n";
    assert_eq!(String::from_utf8(folder.read("b.rle")).unwrap(), copy);
    folder.assert_refuses("life a.rle -o b.rle", "bounded grid (:T12,9)");
    for line in ["convert a.rle b.hexdb", "life a.rle --rule B2/S34H -o b.rle"] {
        assert!(folder.notes(line).contains("leaves out Golly's bounded grid (:T12,9)"), "{line}");
    }
}

#[test]
fn a_generations_pattern_keeps_its_states() {
    let folder = Folder::new();
    folder.write("a.rle", "x = 3, y = 1, rule = 34/2/4H\n2AC!");
    assert_eq!(folder.notes("life a.rle -o b.rle"), "");
    let next = "#CXRLE Pos=0,-1 Gen=1\nx = 2, y = 3, rule = 34/2/4H\nA$2B$.A!\n";
    assert_eq!(String::from_utf8(folder.read("b.rle")).unwrap(), next);
    assert!(folder.notes("convert b.rle c.rle --rule B2/S34H").contains("leaves out colours"));
}

#[test]
fn a_pattern_whose_rule_is_not_supported_can_still_be_copied() {
    let folder = Folder::new();
    folder.write("a.rle", "x = 2, y = 1, rule = B2o/S2m34H\n2o!");
    assert_eq!(folder.notes("convert a.rle b.rle"), "");
    folder.assert_refuses("life b.rle -o c.rle", "non-totalistic rules are not supported");
}
