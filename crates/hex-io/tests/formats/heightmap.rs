//! Greyscale PNGs as heights.

use std::io::Cursor;

use hex_core::OffsetLayout::{self, EvenQ, EvenR, OddQ, OddR};
use hex_io::{heightmap_layout, heightmap_read, heightmap_write};
use hex_store::world_empty;
use png::{BitDepth, ColorType};
use proptest::prelude::*;

use crate::support::*;

fn image(size: [u32; 2], color: ColorType, depth: BitDepth, samples: &[u8]) -> Cursor<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, size[0], size[1]);
    encoder.set_color(color);
    encoder.set_depth(depth);
    if color == ColorType::Indexed {
        encoder.set_palette(&[255, 255, 255, 0, 0, 0][..]);
    }
    let mut writer = encoder.write_header().unwrap();
    // Without samples, the header alone describes the image.
    match samples {
        [] => writer.write_chunk(png::chunk::IDAT, &[0; 8]).unwrap(),
        _ => writer.write_image_data(samples).unwrap(),
    }
    drop(writer);
    Cursor::new(bytes)
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn heights_come_back_in_every_layout(
        mut cells in any_cells(),
        layout in prop::sample::select(vec![OddR, EvenR, OddQ, EvenQ]),
    ) {
        cells.retain(|at, _| at.distance((0, 0)) < 100);
        let (mut png, mut world) = (Vec::new(), one_page_world());
        heightmap_write(&world_of(&cells), &mut png, layout)?;
        prop_assert_eq!(heightmap_layout(Cursor::new(&png))?, Some(layout));
        prop_assert_eq!(heightmap_read(&mut world, Cursor::new(png), OddR)?, cells.len() as u64);
        cells.values_mut().for_each(|kept| *kept = cell(1, kept.height, 0));
        prop_assert_eq!(filled(&world), cells);
    }
}

#[test]
fn every_kind_of_grey_image_reads_alike() {
    for (color, depth, samples) in [
        (ColorType::Grayscale, BitDepth::Eight, &[255, 0, 0][..]),
        (ColorType::Grayscale, BitDepth::Sixteen, &[255, 9, 0, 9, 0, 0]),
        (ColorType::Grayscale, BitDepth::One, &[128, 0, 0]),
        (ColorType::GrayscaleAlpha, BitDepth::Eight, &[255, 255, 0, 1, 0, 255]),
        (ColorType::Rgb, BitDepth::Eight, &[255, 255, 255, 0, 0, 0, 0, 0, 0]),
        (ColorType::Indexed, BitDepth::Eight, &[0, 1, 1]),
    ] {
        let mut world = world_empty();
        heightmap_read(&mut world, image([1, 3], color, depth, samples), OddR).unwrap();
        let (high, low) = (cell(1, 255, 0), cell(1, 0, 0));
        assert_eq!(filled(&world), cells(&[((0, 0), high), ((0, 1), low), ((-1, 2), low)]));
    }
}

#[test]
fn an_unfit_image_is_refused_before_it_is_decoded_or_applied() {
    let grey = |size, samples| image(size, ColorType::Grayscale, BitDepth::Eight, samples);
    let mut truncated = grey([2, 1], &[1, 2]);
    truncated.get_mut().truncate(50);
    for (png, expected) in [
        (Cursor::new(b"GIF89a, and more".to_vec()), "no sound PNG"),
        (truncated, "no sound PNG"),
        (image([2, 1], ColorType::Rgb, BitDepth::Eight, &[1, 1, 1, 1, 2, 3]), "(1, 0)"),
        (grey([70_000, 1], &[]), "65536 pixels along a side"),
        (grey([60_000, 60_000], &[]), "bytes of a decoded heightmap"),
    ] {
        assert_has(&refusal(|world| heightmap_read(world, png, OffsetLayout::OddR)), expected);
    }
    let wide = world_of(&cells(&[((i32::MIN, 0), cell(1, 0, 0)), ((i32::MAX, 0), cell(1, 0, 0))]));
    assert_has(&heightmap_write(&wide, Vec::new(), OddR).unwrap_err().to_string(), "limit");
}

#[test]
fn an_image_that_records_no_layout_is_read_in_the_one_given() {
    let (png, mut world) =
        (image([2, 1], ColorType::Grayscale, BitDepth::Eight, &[5, 6]), world_empty());
    assert_eq!(heightmap_layout(png.clone()).unwrap(), None);
    heightmap_read(&mut world, png, EvenQ).unwrap();
    assert_eq!(filled(&world), cells(&[((0, 0), cell(1, 5, 0)), ((1, -1), cell(1, 6, 0))]));
}
