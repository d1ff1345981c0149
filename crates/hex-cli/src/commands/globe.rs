//! `hexworld globe`

mod route;
mod terrain;

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use hex_world::globe::path::Route;
use hex_world::globe::{Camera, PLANET_RADIUS_M, PlanetPicture};
use hex_world::io::replace_file;
use hex_world::prelude::*;
use hex_world::sim::{EcoCell, Ecosystem};

use self::route::RouteArgs;
use self::terrain::HeightmapArgs;
use crate::output::{check_output, replaced};
use crate::palette::ROUTE_COLOR;
use crate::resources::Resources;
use crate::saved_planet::eco_color;
use crate::{parse, progress, report};

/// The least height of the picture's camera, so that it is never inside the ground.
const EYE_HEIGHT_M: f64 = 1.5;

/// These take about 350 MB.
const MAX_LEAVES: u32 = 2_000_000;

/// The coarsest cells that a route crosses, unless the options say otherwise.
const ROUTE_RESOLUTION: u8 = 3;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The same seed gives the same planet
    #[arg(long, value_name = "S", default_value = "0", value_parser = parse::seed, allow_negative_numbers = true)]
    #[arg(conflicts_with = "heightmap")]
    seed: u64,
    /// The radius of the sea's surface [default: the Earth's]
    #[arg(long, value_name = "METRES", allow_negative_numbers = true)]
    radius: Option<f64>,
    /// Make every cell of this H3 resolution, from 0 to 5, wherever the camera is
    #[arg(long, value_name = "R", conflicts_with_all = ["refine_distance", "max_leaves"])]
    #[arg(value_parser = clap::value_parser!(u8).range(0..=5), allow_negative_numbers = true)]
    resolution: Option<u8>,
    /// The place below the camera, in degrees [default: 0,0]
    #[arg(long, value_name = "LAT,LNG", value_parser = parse::lat_lng, allow_hyphen_values = true)]
    at: Option<[f64; 2]>,
    /// The camera's height above the ground or the sea [default: 10000000, in step with --radius]
    #[arg(long, value_name = "METRES", allow_negative_numbers = true)]
    altitude: Option<f64>,
    /// Steps of the ecosystem to run; a picture then shows its water and plants
    #[arg(long, value_name = "N", default_value_t = 0)]
    steps: u64,
    /// The file to write: .png, .geojson, .csv, or .hexdb for the planet itself
    #[arg(short, long, required_unless_present = "from")]
    out: Option<PathBuf>,
    /// A cell refines within this many of its edge lengths; the cells grow with its square
    #[arg(long, value_name = "EDGES", default_value_t = LodSettings::default().refine_distance)]
    refine_distance: f64,
    /// The most cells
    #[arg(long, value_name = "N", default_value_t = MAX_LEAVES)]
    #[arg(value_parser = clap::value_parser!(u32).range(122..=i64::from(MAX_LEAVES)))]
    max_leaves: u32,
    /// Draw a flat map of the whole planet, as a route with no camera does anyway
    #[arg(long, conflicts_with_all = ["heading", "tilt"], help_heading = "Picture")]
    map: bool,
    /// The picture's width; a view is three quarters as high, and a map half
    #[arg(long, value_name = "PIXELS", default_value_t = 1200, help_heading = "Picture")]
    #[arg(value_parser = clap::value_parser!(u16).range(32..=4096))]
    size: u16,
    /// The way that the camera faces, clockwise from north [default: 0]
    #[arg(long, value_name = "DEGREES", allow_negative_numbers = true, help_heading = "Picture")]
    heading: Option<f64>,
    /// From 0, straight down, to 90, level [default: down from orbit, else to the horizon]
    #[arg(long, value_name = "DEGREES", allow_negative_numbers = true, help_heading = "Picture")]
    tilt: Option<f64>,
    #[command(flatten)]
    heightmap: HeightmapArgs,
    #[command(flatten)]
    route: RouteArgs,
}

#[derive(Clone, Copy)]
enum Output {
    Png,
    GeoJson,
    Csv,
    Hexdb,
}

impl Output {
    fn of(path: &Path) -> Result<Self> {
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("png") => Ok(Self::Png),
            Some("geojson") => Ok(Self::GeoJson),
            Some("csv") => Ok(Self::Csv),
            Some("hexdb") => Ok(Self::Hexdb),
            _ => bail!(
                "{}: the extension must be one of .png, .geojson, .csv, .hexdb",
                path.display()
            ),
        }
    }
}

impl Args {
    /// It only descends, so there is never any coarsened detail for a budget to limit.
    pub(crate) fn run(&self, _: &Resources) -> Result<()> {
        let output = self.out.as_deref().map(|out| Output::of(out).map(|kind| (out, kind)));
        let output = output.transpose()?;
        self.out.as_deref().map(check_output).transpose()?;
        ensure!(self.heading.is_none_or(f64::is_finite), "--heading must be a number");
        let is_tilt = |tilt| (0.0..=90.0).contains(&tilt);
        ensure!(self.tilt.is_none_or(is_tilt), "--tilt must be from 0 to 90");

        let planet = self.planet()?;
        let route = self.route.find(&planet)?;
        let Some((out, kind)) = output else {
            return route.map_or(Ok(()), |route| self.route.print(&route));
        };
        let summary = format!("{}: {}", out.display(), self.summary(&planet)?);
        self.write(planet, route.as_ref(), out, kind)?;
        match route {
            Some(route) => self.route.print(&route)?,
            None => report::done(summary),
        }
        Ok(())
    }

    /// The viewpoint that the options name, raised to `least_m` on a planet of the Earth's size.
    fn viewpoint(&self, planet: &Planet<EcoCell>, least_m: Option<f64>) -> Result<Viewpoint> {
        let ([lat, lng], scale) =
            (self.at.unwrap_or_default(), planet.radius_m() / PLANET_RADIUS_M);
        let altitude = self.altitude.unwrap_or(10_000_000.0 * scale);
        let altitude = least_m.map_or(altitude, |least| altitude.max(least * scale));
        Ok(Viewpoint::new(lat, lng, altitude)?)
    }

    fn lod(&self) -> LodSettings {
        let (refine_distance, max_leaves) = (self.refine_distance, self.max_leaves as usize);
        let fits = |&resolution: &u8| LodSettings::uniform(resolution).max_leaves <= max_leaves;
        let wanted = if self.route.is_asked() { ROUTE_RESOLUTION } else { 0 };
        let min_resolution = (0..=wanted).rfind(fits).unwrap_or(0);
        let lod = LodSettings { refine_distance, max_leaves, min_resolution, ..Default::default() };
        self.resolution.map_or(lod, LodSettings::uniform)
    }

    fn planet(&self) -> Result<Planet<EcoCell>> {
        let heightmap = self.heightmap.read()?;
        let config =
            heightmap.map_or(PlanetConfig::with_seed(self.seed), PlanetConfig::with_terrain);
        let spinner = progress::spinner("refining");
        let radius_m = self.radius.unwrap_or(PLANET_RADIUS_M);
        let mut planet = Planet::new(config.radius_m(radius_m).lod(self.lod()))?;
        planet.settle(&[self.viewpoint(&planet, None)?])?;
        drop(spinner);
        let bar = progress::bar("stepping", self.steps);
        for _ in 0..self.steps {
            planet.step(&Ecosystem::default());
            bar.inc(1);
        }
        Ok(planet)
    }

    fn summary(&self, planet: &Planet<EcoCell>) -> Result<String> {
        let [lat, lng] = self.at.unwrap_or_default();
        let below = planet.leaf_at(lat, lng)?;
        Ok(format!(
            "{} cells, tick {}, hash {:016x}; below is {} at resolution {}, {:?} at {} m",
            planet.leaf_count(),
            planet.tick(),
            planet.content_hash(),
            below.cell,
            below.resolution(),
            below.ground.biome,
            below.ground.height_mm / 1000,
        ))
    }

    fn write(
        &self,
        mut planet: Planet<EcoCell>,
        route: Option<&Route>,
        out: &Path,
        kind: Output,
    ) -> Result<()> {
        let _spinner = progress::spinner("writing");
        let written: Result<()> = match kind {
            Output::Png => {
                replace_file(out, |file| Ok(self.draw(&planet, route)?.write_png(file)?))
            }
            Output::GeoJson => replace_file(out, |file| Ok(planet.write_geojson(file)?)),
            Output::Csv => replace_file(out, |file| Ok(planet.write_csv(file)?)),
            Output::Hexdb => return Ok(planet.save_to(&Database::open_or_create(out)?)?),
        };
        replaced(out, written)
    }

    fn draw(&self, planet: &Planet<EcoCell>, route: Option<&Route>) -> Result<PlanetPicture> {
        let color = |leaf| eco_color(&leaf, planet.tick());
        let has_camera =
            self.at.is_some() || self.altitude.or(self.heading).or(self.tilt).is_some();
        let mut picture = if self.map || route.is_some() && !has_camera {
            PlanetPicture::map(planet, self.size.into(), color)?
        } else {
            let camera = Camera::new(self.viewpoint(planet, Some(EYE_HEIGHT_M))?);
            let camera = self.tilt.map_or(camera, |tilt| camera.tilt(tilt));
            let camera = camera.heading(self.heading.unwrap_or(0.0));
            PlanetPicture::view(planet, camera, self.size.into(), color)?
        };
        picture.draw_route(planet, route.map_or(&[], |route| &route.path), ROUTE_COLOR)?;
        Ok(picture)
    }
}
