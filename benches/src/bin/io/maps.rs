//! CSV, RLE, TMX and heightmaps beside a plain loop over the usual crate.

use std::io::{Cursor, Write};
use std::path::Path;

use hex_benches::{Bench, soup_cell};
use hex_world::io::{self, tiled};
use hex_world::prelude::*;
use hex_world::{BoxError, OffsetLayout};

use crate::{reading, soup, writing};

const SIDE: i32 = 1024;
const PLACES: (u64, &str) = ((SIDE * SIDE) as u64, "place");
const LAYOUT: OffsetLayout = OffsetLayout::OddR;

type Outcome = Result<(), BoxError>;

pub(crate) fn rows(bench: &Bench) {
    let rows = ["csv/write", "csv/read", "rle/read", "heightmap/read", "tmx/read"];
    if rows.iter().any(|row| bench.wants(row)) {
        all_rows(bench).expect("the inputs can be written");
    }
}

fn all_rows(bench: &Bench) -> Outcome {
    let (world, [mut csv, mut rle, mut png]) = (soup(SIDE), [const { Vec::new() }; 3]);
    let read = |name, ours: &dyn Fn(&mut _) -> bool, baseline: &dyn Fn(&mut _) -> Outcome| {
        let ours = || reading(|world| assert!(ours(world)));
        bench.compare(name, 0.0, PLACES, ours, || reading(baseline));
    };

    io::csv_write(&world, &mut csv)?;
    bench.compare(
        "csv/write",
        0.0,
        PLACES,
        || writing(csv.len(), |out| io::csv_write(&world, out)),
        || writing(csv.len(), |out| write_csv(&world, out)),
    );
    let ours = |world: &mut _| io::csv_read(world, &csv[..]).is_ok();
    read("csv/read", &ours, &|world| read_csv(world, &csv));

    io::rle_write(&world, &mut rle, "B2/S34H")?;
    let ours = |world: &mut _| io::rle_read(world, &rle[..]).is_ok();
    read("rle/read", &ours, &|world| read_rle(world, &rle));

    let mut encoder = png::Encoder::new(&mut png, SIDE as u32, SIDE as u32);
    encoder.set_color(png::ColorType::Grayscale);
    let heights: Vec<_> = places().map(|cell| cell.height).collect();
    encoder.write_header()?.write_image_data(&heights)?;
    let ours = |world: &mut _| io::heightmap_read(world, Cursor::new(&png), LAYOUT).is_ok();
    read("heightmap/read", &ours, &|world| read_png(world, &png));

    let mut tmx = tempfile::NamedTempFile::new()?;
    tmx.write_all(map().as_bytes())?;
    let ours = |world: &mut _| io::tmx_load(world, &tmx, None).is_ok();
    read("tmx/read", &ours, &|world| read_tmx(world, tmx.path()));
    Ok(())
}

fn places() -> impl Iterator<Item = Cell> {
    (0..SIDE * SIDE).map(|i| soup_cell(Axial::new(i % SIDE, i / SIDE), 60, 300))
}

fn map() -> String {
    let ids = places().map(|cell| cell.color.to_string()).collect::<Vec<_>>().join(",");
    let size = format!(r#"width="{SIDE}" height="{SIDE}""#);
    let tiles = r#"tilewidth="8" tileheight="8""#;
    format!(
        r#"<map version="1.10" orientation="hexagonal" {size} {tiles}>
        <tileset firstgid="1" name="a" {tiles} tilecount="8" columns="8"/>
        <layer {size}><data encoding="csv">{ids}</data></layer></map>"#
    )
}

fn write_csv(world: &AlwaysResidentWorld, out: &mut Vec<u8>) -> Outcome {
    let mut table = csv::Writer::from_writer(out);
    table.write_record(["q", "r", "color", "height", "age"])?;
    for Ok((at, cell)) in world.filled_cells() {
        table.serialize((at.q, at.r, cell.color, cell.height, cell.age))?;
    }
    Ok(table.flush()?)
}

fn read_csv(world: &mut AlwaysResidentWorld, bytes: &[u8]) -> Outcome {
    let (mut table, mut row) = (csv::Reader::from_reader(bytes), csv::StringRecord::new());
    while table.read_record(&mut row)? {
        let cell = Cell { color: row[2].parse()?, height: row[3].parse()?, age: row[4].parse()? };
        world.set_cell((row[0].parse::<i32>()?, row[1].parse()?), cell);
    }
    Ok(())
}

fn read_rle(world: &mut AlwaysResidentWorld, bytes: &[u8]) -> Outcome {
    let mut parts = str::from_utf8(bytes)?.splitn(3, '\n');
    let origin = parts.next().and_then(|line| line.split(['=', ',']).nth(1));
    let left: i32 = origin.ok_or("no origin")?.parse()?;
    let (mut x, mut y, mut count) = (left, 0, 0);
    for byte in parts.nth(1).ok_or("no runs")?.bytes() {
        if byte.is_ascii_digit() {
            count = count * 10 + i32::from(byte - b'0');
            continue;
        }
        let len = std::mem::take(&mut count).max(1);
        match byte {
            b'b' => x += len,
            b'$' => (x, y) = (left, y + len),
            b'o' => {
                for _ in 0..len {
                    world.set_cell((x - y, y), Cell { color: 1, height: 0, age: 0 });
                    x += 1;
                }
            }
            _ => {}
        }
    }
    Ok(())
}

fn put(world: &mut AlwaysResidentWorld, index: i32, cell: Cell) {
    let (column, row) = (index % SIDE, index / SIDE);
    world.set_cell((column - row / 2, row), cell);
}

fn read_png(world: &mut AlwaysResidentWorld, bytes: &[u8]) -> Outcome {
    let mut heights = vec![0; PLACES.0 as usize];
    png::Decoder::new(Cursor::new(bytes)).read_info()?.next_frame(&mut heights)?;
    for (index, height) in (0..).zip(heights) {
        put(world, index, Cell { color: 1, height, age: 0 });
    }
    Ok(())
}

fn read_tmx(world: &mut AlwaysResidentWorld, path: &Path) -> Outcome {
    let map = tiled::Loader::new().load_tmx_map(path)?;
    let layer = map.layers().find_map(tiled::Layer::as_tile_layer).ok_or("no layer")?;
    for index in 0..SIDE * SIDE {
        if let Some(tile) = layer.get_tile(index % SIDE, index / SIDE) {
            put(world, index, Cell { color: tile.id() as u8 + 1, height: 0, age: 0 });
        }
    }
    Ok(())
}
