//! A table is refused whole, or is read as a world that can be written and read again.
#![no_main]

use hex_core::{OffsetLayout, Schema, Unbounded};
use hex_fuzz::{Tile, content};
use hex_io::{CsvOptions, csv_read, csv_read_with, csv_write};
use hex_store::AlwaysResidentWorld;

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    check::<hex_core::Cell>(file, &CsvOptions::default());
    check::<hex_core::Cell>(
        file,
        &CsvOptions { color_from: Some("ground"), layout: Some(OffsetLayout::EvenQ) },
    );
    check::<Tile>(file, &CsvOptions::default());
});

fn check<S: Schema>(file: &[u8], options: &CsvOptions<'_>) {
    let [mut world, mut copy] = [(); 2].map(|()| AlwaysResidentWorld::<Unbounded, S>::new());
    let Ok(table) = csv_read_with(&mut world, file, options) else {
        return assert_eq!(world.chunk_count(), 0);
    };
    assert!(content(&world).1 <= table.cells && table.legend.len() <= 255);
    let [mut text, mut again] = [Vec::new(), Vec::new()];
    csv_write(&world, &mut text).unwrap();
    assert!(csv_read(&mut copy, &text[..]).unwrap().legend.is_empty());
    csv_write(&copy, &mut again).unwrap();
    assert!(text == again && copy.cell_count() == world.cell_count());
}
