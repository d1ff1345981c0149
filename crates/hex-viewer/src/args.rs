//! The command line.

use std::path::PathBuf;
use std::str::FromStr;

use bevy::color::Srgba;
use bevy::prelude::Resource;

use crate::plane::Rule;

/// Shows a hex world: a file, endless terrain or a planet.
#[derive(clap::Parser, Resource, Clone, Debug)]
#[command(version, group = clap::ArgGroup::new("globe").multiple(true).conflicts_with_all(["rule", "from", "to", "budget"]))]
pub(crate) struct Args {
    /// A .wrld or .hexdb file. With --seed or a planet, the .hexdb that keeps your edits
    /// [default: terrain-SEED.hexdb, planet-SEED.hexdb or planet-HEIGHTMAP.hexdb, made when there is something to keep]
    pub(crate) file: Option<PathBuf>,
    /// The seed of the terrain or the planet [default: 7]
    #[arg(long)]
    pub(crate) seed: Option<u64>,
    /// Show a planet instead of a plane
    #[arg(long, group = "globe")]
    pub(crate) planet: bool,

    /// Where to look: a cell, or on a planet a latitude and a longitude in degrees
    #[arg(long, value_name = "Q,R", allow_hyphen_values = true, value_parser = pair::<f64>, help_heading = "Camera")]
    pub(crate) at: Option<[f64; 2]>,
    /// How far the camera is from there in cells, or on a planet its altitude in metres
    #[arg(long, visible_alias = "altitude", value_parser = positive, help_heading = "Camera")]
    pub(crate) distance: Option<f64>,
    /// Degrees from looking straight down, up to 80
    #[arg(long, value_parser = finite, help_heading = "Camera")]
    pub(crate) tilt: Option<f64>,
    /// Degrees clockwise from north
    #[arg(long, default_value_t = 0.0, allow_hyphen_values = true, value_parser = finite, help_heading = "Camera")]
    pub(crate) heading: f64,

    /// What a step does: wildfire, decay:BASE,LEASE,WINDOW, or a life rule such as B2/S34H or
    /// 34/2/3H
    #[arg(long, default_value = "wildfire", help_heading = "Plane")]
    pub(crate) rule: Rule,
    /// The memory for chunks, in MiB
    #[arg(long, value_name = "MIB", default_value_t = 16, value_parser = clap::value_parser!(u32).range(1..), help_heading = "Plane")]
    pub(crate) budget: u32,
    /// Show the route from this cell
    #[arg(long, value_name = "Q,R", requires = "to", allow_hyphen_values = true, value_parser = pair::<i32>, help_heading = "Plane")]
    pub(crate) from: Option<[i32; 2]>,
    /// Show the route to this cell
    #[arg(long, value_name = "Q,R", requires = "from", allow_hyphen_values = true, value_parser = pair::<i32>, help_heading = "Plane")]
    pub(crate) to: Option<[i32; 2]>,

    /// Show the planet of an equirectangular greyscale PNG, twice as wide as it is high
    #[arg(
        long,
        value_name = "FILE",
        group = "globe",
        requires = "heights",
        conflicts_with = "seed",
        help_heading = "Planet"
    )]
    pub(crate) heightmap: Option<PathBuf>,
    /// The metres of the heightmap's black and white
    #[arg(long, value_name = "LOW,HIGH", requires = "heightmap", allow_hyphen_values = true, value_parser = pair::<f64>, help_heading = "Planet")]
    pub(crate) heights: Option<[f64; 2]>,
    /// The radius of the sea's surface [default: the Earth's]
    #[arg(long, value_name = "METRES", requires = "globe", allow_hyphen_values = true, value_parser = positive, help_heading = "Planet")]
    pub(crate) radius: Option<f64>,
    /// A leaf refines once the camera is nearer than this many of its edge lengths, from 4 to 200
    #[arg(long, default_value_t = 40, value_parser = clap::value_parser!(u8).range(4..=200), requires = "globe", help_heading = "Planet")]
    pub(crate) detail: u8,

    /// Write a PNG once everything has loaded, and exit. The world's file is not changed
    #[arg(long, value_name = "FILE", help_heading = "Picture")]
    pub(crate) screenshot: Option<PathBuf>,
    /// Take this many steps once everything has loaded, and pause
    #[arg(long, default_value_t = 0, help_heading = "Picture")]
    pub(crate) ticks: u64,
    /// The size of the window, from 64 to 8192 pixels each way
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = size, help_heading = "Picture")]
    pub(crate) size: [u32; 2],
    /// Start without the keys and the counts
    #[arg(long, help_heading = "Picture")]
    pub(crate) bare: bool,
    /// A plain colour behind the world, in place of the sky and the haze
    #[arg(long, value_name = "RRGGBB", value_parser = |text: &str| Srgba::hex(text), help_heading = "Picture")]
    pub(crate) background: Option<Srgba>,
}

impl Args {
    pub(crate) fn is_planet(&self) -> bool {
        self.planet || self.heightmap.is_some()
    }

    pub(crate) fn seed(&self) -> u64 {
        self.seed.unwrap_or(7)
    }
}

/// Exactly `N` numbers with one of `separators` between them.
pub(crate) fn numbers<T: FromStr, const N: usize>(
    text: &str,
    separators: &[char],
) -> Option<[T; N]> {
    let numbers = text.split(separators).map(|number| number.trim().parse().ok());
    numbers.collect::<Option<Vec<_>>>()?.try_into().ok()
}

fn pair<T: FromStr>(text: &str) -> Result<[T; 2], &'static str> {
    numbers(text, &[',']).ok_or("expected two numbers, such as -3,5")
}

fn size(text: &str) -> Result<[u32; 2], &'static str> {
    let size = numbers(text, &['x', 'X']).ok_or("expected a size such as 1280x720")?;
    let fits = size.iter().all(|side| (64..=8192).contains(side));
    fits.then_some(size).ok_or("each side must be from 64 to 8192")
}

fn finite(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|number: &f64| number.is_finite()).ok_or("expected a number")
}

fn positive(text: &str) -> Result<f64, &'static str> {
    finite(text).ok().filter(|&number| number > 0.0).ok_or("expected a number above 0")
}
