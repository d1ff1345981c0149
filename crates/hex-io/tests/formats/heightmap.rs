//! Greyscale PNGs as heights.

use std::io::Cursor;

use hex_core::OffsetLayout::{self, EvenQ, EvenR, OddQ, OddR};
use hex_io::HeightEncoding::{Grey, TerrainRgb, Terrarium};
use hex_io::{Greys, Relief, heightmap_layout, heightmap_read, heightmap_write};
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
        (Cursor::new(b"text, and more".to_vec()), "no sound PNG"),
        (Cursor::new(b"GIF89a, and more".to_vec()), "a GIF image, which is not supported"),
        (truncated, "no sound PNG"),
        (
            image([2, 1], ColorType::Rgb, BitDepth::Eight, &[1, 1, 1, 90, 2, 3]),
            "(1, 0) of the heightmap is not grey, and pictures in colour are not supported",
        ),
        (grey([70_000, 1], &[]), "65536 pixels along a side"),
        (grey([60_000, 60_000], &[]), "samples in a heightmap"),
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

/// A row of 16-bit greys.
fn deep(greys: &[u16]) -> Cursor<Vec<u8>> {
    let samples = Vec::from_iter(greys.iter().flat_map(|grey| grey.to_be_bytes()));
    image([greys.len() as u32, 1], ColorType::Grayscale, BitDepth::Sixteen, &samples)
}

fn heights(png: Cursor<Vec<u8>>, range: Option<[f64; 2]>) -> Vec<u8> {
    let mut world = one_page_world();
    Relief::read_png(png, Grey).unwrap().add_to(&mut world, OddR, range).unwrap();
    filled(&world).values().map(|cell| cell.height).collect()
}

#[test]
fn by_default_a_height_is_the_upper_byte_of_its_grey() {
    let (greys, bytes) = (Vec::from_iter(0..=u16::MAX), Vec::from_iter(0..=u8::MAX));
    assert!(heights(deep(&greys), None).into_iter().eq(greys.iter().map(|grey| (grey >> 8) as u8)));
    assert_eq!(
        heights(image([256, 1], ColorType::Grayscale, BitDepth::Eight, &bytes), None),
        bytes
    );
    assert_eq!(heights(deep(&[80 * 257, 81 * 257]), None), [80, 81]);
}

#[test]
fn a_slight_tint_is_grey() {
    let tinted = || image([2, 1], ColorType::Rgb, BitDepth::Eight, &[80, 80, 80, 90, 91, 90]);
    assert_eq!(heights(tinted(), None), [80, 90]);
    assert_eq!(Greys::read_png(tinted()).unwrap().pixels, [80 * 257, 90 * 257]);
}

#[test]
fn relief_in_the_lower_bits_is_kept_or_refused() {
    // The last grey of the second image stands for "no data".
    for greys in [&[3, 60, 120, 250][..], &[3, 60, 120, 250, u16::MAX]] {
        assert_has(&refusal(|world| heightmap_read(world, deep(greys), OddR)), "give `heights`");
        assert_eq!(heights(deep(greys), Some([0.0, 255.0]))[..4], [3, 60, 120, 250]);
    }
    let (relief, mut world) = (Relief::read_png(deep(&[3, 65_001]), Grey).unwrap(), world_empty());
    relief.add_with(&mut world, OddR, |grey| cell(1, 0, grey as u16)).unwrap();
    assert_eq!([0, 1].map(|q| world.get_cell((q, 0)).age), [3, 65_001]);
    for range in [[9.0, 1.0], [0.0, f64::NAN], [0.0, f64::INFINITY]] {
        assert_has(&refusal(|world| relief.add_to(world, OddR, Some(range))), "are no range");
    }
}

#[test]
fn metres_in_colours_are_read_on_request_and_suggested_otherwise() {
    for (encoding, samples, range) in [
        (TerrainRgb, [1, 134, 160, 255, 1, 173, 176, 255, 0, 0, 0, 0], [0.0, 1000.0]),
        (Terrarium, [127, 255, 128, 255, 131, 232, 0, 255, 0, 0, 0, 0], [-0.5, 1000.0]),
    ] {
        let png = || image([3, 1], ColorType::Rgba, BitDepth::Eight, &samples);
        assert_has(&refusal(|world| heightmap_read(world, png(), OddR)), encoding.name());
        let (relief, mut world) = (Relief::read_png(png(), encoding).unwrap(), world_empty());
        assert_eq!(
            (relief.range(), relief.add_to(&mut world, OddR, None).unwrap()),
            (Some(range), 2)
        );
        assert_eq!([0, 1].map(|q| world.get_cell((q, 0)).height), [0, 255]);
        assert_has(
            &Relief::read_png(deep(&[1]), encoding).unwrap_err().to_string(),
            "RGB of 8 bits",
        );
    }
}
