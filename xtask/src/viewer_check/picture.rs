//! Pixels from a screenshot or from the screen, and what to ask of them.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use anyhow::{Context, Result, ensure};

pub(super) const WIDTH: usize = 640;
pub(super) const HEIGHT: usize = 400;

/// A pixel's place, right and down from the middle.
pub(super) type Place = (i32, i32);

pub(super) type Rgb = [i32; 3];

pub(super) struct Picture(Vec<Rgb>);

impl Picture {
    pub(super) fn read_png(path: &Path) -> Result<Self> {
        let mut reader = png::Decoder::new(BufReader::new(File::open(path)?)).read_info()?;
        let mut bytes = vec![0; reader.output_buffer_size().context("the picture is too large")?];
        reader.next_frame(&mut bytes)?;
        ensure!(bytes.len() == 3 * WIDTH * HEIGHT, "the screenshot is not of the size asked for");
        Ok(Self(bytes.as_chunks::<3>().0.iter().map(|pixel| pixel.map(i32::from)).collect()))
    }

    /// Xvfb's file of its screen ends with the pixels, each as blue, green, red and a spare byte.
    pub(super) fn read_screen(path: &Path) -> Result<Self> {
        let bytes = std::fs::read(path)?;
        let start = bytes.len().checked_sub(4 * WIDTH * HEIGHT).context("the screen is short")?;
        let pixels = bytes[start..].as_chunks().0.iter();
        Ok(Self(pixels.map(|&[blue, green, red, _]| [red, green, blue].map(i32::from)).collect()))
    }

    pub(super) fn at(&self, (x, y): Place) -> Rgb {
        self.0[(y + HEIGHT as i32 / 2) as usize * WIDTH + (x + WIDTH as i32 / 2) as usize]
    }

    /// The part of the pixels that pass a test, from 0 to 1.
    pub(super) fn share(&self, test: impl Fn(Rgb) -> bool) -> f64 {
        self.0.iter().filter(|&&pixel| test(pixel)).count() as f64 / self.0.len() as f64
    }

    /// The part of the pixels that plainly differ from the other picture's.
    pub(super) fn difference(&self, other: &Self) -> f64 {
        let differs = |(a, b): &(&Rgb, &Rgb)| (0..3).any(|i| a[i].abs_diff(b[i]) > 4);
        self.0.iter().zip(&other.0).filter(differs).count() as f64 / self.0.len() as f64
    }

    /// Passes if the world covers every pixel of an area, and is drawn there in some detail.
    pub(super) fn check_covered(&self, area: impl Fn(Place) -> bool) -> Result<()> {
        let span = |side: usize| -(side as i32) / 2..side as i32 / 2;
        let places = span(HEIGHT).flat_map(|y| span(WIDTH).map(move |x| (x, y)));
        let (holes, drawn): (Vec<_>, Vec<_>) =
            places.filter(|&place| area(place)).partition(|&place| is_background(self.at(place)));
        ensure!(holes.is_empty(), "{} pixels of background, from {:?}", holes.len(), holes[0]);
        let colors = drawn.iter().map(|&place| self.at(place)).collect::<BTreeSet<_>>().len();
        ensure!(colors >= 20, "the picture is blank: it has {colors} colours");
        Ok(())
    }
}

/// Nothing in a world is purple, so even a crack that tints one sample of a pixel is found.
pub(super) fn is_background([red, green, blue]: Rgb) -> bool {
    red.min(blue) > green + 20
}

pub(super) fn is_land([red, green, blue]: Rgb) -> bool {
    green > red.max(blue) + 15
}

pub(super) fn is_sea([red, green, blue]: Rgb) -> bool {
    blue > green && green > red + 20
}
