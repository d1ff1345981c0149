//! `hexworld globe`

mod camera;
mod scene;

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use hex_world::io::replace_file;
use hex_world::prelude::*;
use hex_world::sim::{EcoCell, Ecosystem};

use self::camera::Camera;
use crate::output::{check_output, replaced};
use crate::resources::Resources;
use crate::{parse, progress, report};

/// The least height of the picture's camera, so that it is never inside the ground.
const EYE_HEIGHT_M: f64 = 1.5;

/// These take about 350 MB.
const MAX_LEAVES: u32 = 2_000_000;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The same seed gives the same planet
    #[arg(long, value_name = "S", default_value = "0", value_parser = parse::seed, allow_negative_numbers = true)]
    seed: u64,
    /// The place below the camera, in degrees
    #[arg(long, value_name = "LAT,LNG", default_value = "0,0", value_parser = parse::lat_lng, allow_hyphen_values = true)]
    at: [f64; 2],
    /// The camera's height above the ground or the sea
    #[arg(
        long,
        value_name = "METRES",
        default_value_t = 10_000_000.0,
        allow_negative_numbers = true
    )]
    altitude: f64,
    /// Steps of the ecosystem to run; a picture then shows its water and plants
    #[arg(long, value_name = "N", default_value_t = 0)]
    steps: u64,
    /// The file to write: .png, .geojson or .csv
    #[arg(short, long)]
    out: PathBuf,
    /// A cell refines within this many of its edge lengths; the cells grow with its square
    #[arg(long, value_name = "EDGES", default_value_t = LodSettings::default().refine_distance)]
    refine_distance: f64,
    /// The most cells
    #[arg(long, value_name = "N", default_value_t = MAX_LEAVES)]
    #[arg(value_parser = clap::value_parser!(u32).range(122..=i64::from(MAX_LEAVES)))]
    max_leaves: u32,
    /// The picture's width; its height is three quarters of that
    #[arg(long, value_name = "PIXELS", default_value_t = 1200, help_heading = "Picture")]
    #[arg(value_parser = clap::value_parser!(u16).range(32..=4096))]
    size: u16,
    /// The way that the camera faces, clockwise from north
    #[arg(long, value_name = "DEGREES", default_value_t = 0.0, allow_negative_numbers = true)]
    #[arg(help_heading = "Picture")]
    heading: f64,
    /// From 0, straight down, to 90, level [default: down from orbit, else to the horizon]
    #[arg(long, value_name = "DEGREES", allow_negative_numbers = true, help_heading = "Picture")]
    tilt: Option<f64>,
}

#[derive(Clone, Copy)]
enum Output {
    Png,
    GeoJson,
    Csv,
}

impl Output {
    fn of(path: &Path) -> Result<Self> {
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("png") => Ok(Self::Png),
            Some("geojson") => Ok(Self::GeoJson),
            Some("csv") => Ok(Self::Csv),
            _ => bail!("{}: the extension must be one of .png, .geojson, .csv", path.display()),
        }
    }
}

impl Args {
    /// It only descends, so there is never any coarsened detail for a budget to limit.
    pub(crate) fn run(&self, _: &Resources) -> Result<()> {
        let output = Output::of(&self.out)?;
        check_output(&self.out)?;
        let viewpoint = Viewpoint::new(self.at[0], self.at[1], self.altitude)?;
        ensure!(self.heading.is_finite(), "--heading must be a number");
        let is_tilt = |tilt| (0.0..=90.0).contains(&tilt);
        ensure!(self.tilt.is_none_or(is_tilt), "--tilt must be from 0 to 90");

        let planet = self.planet(viewpoint)?;
        let below = planet.leaf_at(self.at[0], self.at[1])?;
        let spinner = progress::spinner("writing");
        let written = replace_file(&self.out, |file| match output {
            Output::Png => self.draw(&planet, file),
            Output::GeoJson => Ok(planet.write_geojson(file)?),
            Output::Csv => Ok(planet.write_csv(file)?),
        });
        drop(spinner);
        replaced(&self.out, written)?;
        report::done(format_args!(
            "{}: {} cells, tick {}, hash {:016x}; below is {} at resolution {}, {:?} at {} m",
            self.out.display(),
            planet.leaf_count(),
            planet.tick(),
            planet.content_hash(),
            below.cell,
            below.resolution(),
            below.ground.biome,
            below.ground.height_mm / 1000,
        ));
        Ok(())
    }

    fn planet(&self, viewpoint: Viewpoint) -> Result<Planet<EcoCell>> {
        let (refine_distance, max_leaves) = (self.refine_distance, self.max_leaves as usize);
        let lod = LodSettings { refine_distance, max_leaves, ..LodSettings::default() };
        let mut planet = Planet::new(PlanetConfig::with_seed(self.seed).lod(lod))?;
        let spinner = progress::spinner("refining");
        planet.settle(&[viewpoint])?;
        drop(spinner);
        let bar = progress::bar("stepping", self.steps);
        for _ in 0..self.steps {
            planet.step(&Ecosystem::default());
            bar.inc(1);
        }
        Ok(planet)
    }

    fn draw(&self, planet: &Planet<EcoCell>, file: impl Write) -> Result<()> {
        let eye = Viewpoint::new(self.at[0], self.at[1], self.altitude.max(EYE_HEIGHT_M))?;
        let size = [u32::from(self.size), u32::from(self.size) * 3 / 4];
        let camera = Camera::new(planet.position_of(eye), self.at, self.heading, self.tilt);
        let pixels = scene::draw(planet, &camera, size.map(|side| side as usize));
        let mut encoder = png::Encoder::new(file, size[0], size[1]);
        encoder.set_color(png::ColorType::Rgb);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(pixels.as_flattened())?;
        Ok(writer.finish()?)
    }
}
