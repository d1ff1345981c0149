//! Tables, heightmaps and Tiled maps as other programs write them.

use png::{BitDepth, ColorType};

use crate::support::Folder;

/// Writes an image of one row.
fn write_png(folder: &Folder, width: u32, color: ColorType, depth: BitDepth, samples: &[u8]) {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, 1);
    encoder.set_color(color);
    encoder.set_depth(depth);
    encoder.write_header().unwrap().write_image_data(samples).unwrap();
    folder.write("a.png", bytes);
}

/// Checks the notes of a conversion, and one column of the table that it writes.
#[track_caller]
fn check(folder: &Folder, input: &str, note: &str, column: usize, values: &[&str]) {
    let notes = folder.notes(&format!("convert {input} out.csv"));
    assert!(notes.contains(note) && notes.is_empty() == note.is_empty(), "{notes}");
    let table = String::from_utf8(folder.read("out.csv")).unwrap();
    let found = table.lines().skip(1).map(|row| row.split(',').nth(column).unwrap());
    assert_eq!(found.collect::<Vec<_>>(), values);
}

#[test]
fn large_ids_and_text_are_numbered_with_a_legend() {
    let folder = Folder::new();
    let layer = r#"<layer><data encoding="csv">300,1</data></layer>"#;
    folder.write(
        "a.tmx",
        format!(r#"<map orientation="hexagonal" width="2" height="1">{layer}</map>"#),
    );
    check(&folder, "a.tmx", "colour 1 is tile 1 and 2 is tile 300", 2, &["2", "1"]);
    folder.write("a.csv", "q,r,terrain\n0,0,wood\n1,0,sea\n");
    check(&folder, "a.csv", "--color-from COLUMN", 2, &["1", "1"]);
    check(&folder, "a.csv --color-from Terrain", r#"1 is "sea" and 2 is "wood""#, 2, &["2", "1"]);
    assert!(
        folder.notes("render a.csv --color-from terrain -o b.png").contains(r#""wood" as #56aaec"#)
    );
    folder.assert_refuses("info a.csv --color-from biome", r#"there are ["terrain"]"#);
    folder.assert_refuses("info a.tmx --color-from terrain", "is for reading a .csv");
}

#[test]
fn a_table_is_drawn_in_its_own_colours() {
    let folder = Folder::new();
    folder.write("a.csv", "q,r,colour\n0,0,#336699\n1,0,\"rgb(204, 0, 0)\"\n2,0,Gold\n");
    let drawn = |options: &str| {
        folder.ok(&format!("render a.csv -o a.png {options}"));
        [[51, 102, 153], [204, 0, 0], [255, 215, 0]]
            .map(|it| folder.colors("a.png").contains_key(&it))
    };
    assert_eq!((drawn(""), drawn("--palette distinct")), ([true; 3], [false; 3]));
}

#[test]
fn columns_and_rows_need_a_layout() {
    let folder = Folder::new();
    folder.write("a.csv", "col,row\n0,2\n");
    folder.assert_refuses("info a.csv", "give --layout one of");
    check(&folder, "a.csv --layout odd-r", "", 0, &["-1"]);
}

#[test]
fn a_heightmap_that_needs_an_option_names_it() {
    let folder = Folder::new();
    write_png(&folder, 3, ColorType::Grayscale, BitDepth::Sixteen, &[0, 3, 0, 120, 0, 250]);
    folder.assert_refuses(
        "info a.png",
        "--heights the greys that become heights 0 and 255, such as 3,250",
    );
    check(&folder, "a.png --heights 0,255", "", 3, &["3", "120", "250"]);
    check(&folder, "a.png --heights 100,200", "cuts some of it off", 3, &["0", "51", "255"]);

    write_png(&folder, 2, ColorType::Rgb, BitDepth::Eight, &[1, 134, 160, 1, 173, 176]);
    folder.assert_refuses("info a.png", "0 to 1000 m; give --encoding the value terrain-rgb");
    check(&folder, "a.png --encoding terrain-rgb", "0 is 0 m and 255 is 1000 m", 3, &["0", "255"]);
    folder.assert_refuses("info a.tiff", ".tiff files are not supported; use a .png");
}

#[test]
fn a_low_heightmap_and_its_copy_are_drawn_by_height() {
    let (folder, mut heights) = (Folder::new(), [20; 40]);
    heights[7] = 250;
    write_png(&folder, 40, ColorType::Grayscale, BitDepth::Eight, &heights);
    folder.ok("convert a.png a.wrld");
    folder.ok("render a.png -o expected.png --palette height");
    for input in ["a.png", "a.wrld"] {
        folder.ok(&format!("render {input} -o b.png"));
        assert!(folder.read("b.png") == folder.read("expected.png"), "{input}");
    }
}
