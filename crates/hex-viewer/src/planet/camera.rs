//! The camera over the planet, and the sun that follows it.

use bevy::math::{DQuat, DVec3};
use bevy::prelude::*;
use hex_bevy::PlanetMeshes;
use hex_bevy::prelude::*;
use hex_world::globe::{PLANET_RADIUS_M, PlanetError, Viewpoint};

use super::Globe;
use crate::args::Args;
use crate::controls::{Gestures, MAX_TILT};
use crate::window;

/// Over a planet of the Earth's size.
const ALTITUDES_M: std::ops::RangeInclusive<f64> = 2.0..=100_000_000.0;

/// Where the camera is.
#[derive(Resource)]
pub(super) struct Orbit {
    /// Turns X, Y and Z to the camera's right, ahead and up. Unlike a latitude and a longitude, it
    /// passes over the poles smoothly.
    frame: DQuat,
    pub(super) altitude_m: f64,
    /// Degrees from looking straight down, once the user has chosen them.
    tilt: Option<f64>,
    radius_m: f64,
}

impl Orbit {
    pub(super) fn new(args: &Args, radius_m: f64) -> Result<Self, PlanetError> {
        let [lat, lng] = args.at.unwrap_or([2.3, -5.25]);
        let scale = radius_m / PLANET_RADIUS_M;
        let altitude_m = in_reach(args.distance.unwrap_or(17e6 * scale), scale);
        Viewpoint::new(lat, lng, altitude_m)?;
        let frame = DQuat::from_rotation_z((lng + 90.0).to_radians())
            * DQuat::from_rotation_x((90.0 - lat).to_radians())
            * DQuat::from_rotation_z(-args.heading.to_radians());
        Ok(Self { frame, altitude_m, tilt: args.tilt, radius_m })
    }

    /// The planet's size, as a part of the Earth's.
    pub(super) fn scale(&self) -> f64 {
        self.radius_m / PLANET_RADIUS_M
    }

    pub(super) fn up(&self) -> DVec3 {
        self.frame * DVec3::Z
    }

    pub(super) fn lat_lng(&self) -> (f64, f64) {
        let up = self.up();
        let lat = libm::atan2(up.z, up.truncate().length());
        (lat.to_degrees(), libm::atan2(up.y, up.x).to_degrees())
    }

    pub(super) fn viewpoint(&self) -> Result<Viewpoint, PlanetError> {
        let (lat, lng) = self.lat_lng();
        Viewpoint::new(lat, lng, self.altitude_m)
    }

    /// Left to itself, the camera rises to keep the horizon near the top of the window.
    fn tilt(&self) -> f64 {
        let horizon = libm::asin(self.radius_m / (self.radius_m + self.altitude_m));
        self.tilt.unwrap_or(1.25 * horizon.to_degrees() - 38.0).clamp(0.0, MAX_TILT)
    }
}

fn in_reach(altitude_m: f64, scale: f64) -> f64 {
    altitude_m.clamp(ALTITUDES_M.start() * scale, ALTITUDES_M.end() * scale)
}

pub(super) fn plugin(app: &mut App) {
    let color = Color::srgb(0.8, 0.88, 1.0);
    app.insert_resource(GlobalAmbientLight { color, brightness: 330.0, ..default() })
        .add_systems(Startup, spawn)
        .add_systems(Update, (steer, place).chain());
}

fn spawn(orbit: Res<Orbit>, mut commands: Commands) -> Result {
    commands.spawn((window::camera(), PlanetViewpoint::at(orbit.viewpoint()?)));
    let color = Color::srgb(1.0, 0.97, 0.9);
    commands.spawn(DirectionalLight { color, ..default() });
    Ok(())
}

fn steer(mut gestures: Gestures, mut orbit: ResMut<Orbit>) {
    let motion = gestures.read();
    if motion.pan != Vec2::ZERO || motion.turn != 0.0 {
        let arc = motion.pan.as_dvec2() * (orbit.altitude_m / orbit.radius_m).min(2.5);
        let turn = DVec3::new(-arc.y, arc.x, -f64::from(motion.turn).to_radians());
        orbit.frame = (orbit.frame * DQuat::from_scaled_axis(turn)).normalize();
    }
    if motion.tilt != 0.0 {
        orbit.tilt = Some(orbit.tilt() + f64::from(motion.tilt));
    }
    if motion.zoom != 1.0 {
        let altitude_m = orbit.altitude_m * f64::from(motion.zoom);
        orbit.altitude_m = in_reach(altitude_m, orbit.scale());
    }
}

type Eye<'a> = (&'a mut Transform, &'a mut Projection, &'a mut PlanetViewpoint);

/// The camera stays at the origin, and the planet's anchor does the moving.
pub(super) fn place(
    orbit: Res<Orbit>,
    planet: Single<(&Globe, &PlanetMeshes, &mut Anchor)>,
    eye: Single<Eye>,
    sun: Single<(&mut Transform, &mut DirectionalLight), Without<Projection>>,
) -> Result {
    let ((planet, meshes, mut anchor), (mut eye, mut projection, mut viewpoint)) =
        (planet.into_inner(), eye.into_inner());
    let place = orbit.viewpoint()?;
    viewpoint.place = Some(place);

    // Until the leaves below have refined, they may be drawn higher than the true ground.
    let wanted = DVec3::from(planet.position_of(place)).length();
    let above_all = orbit.up() * (orbit.radius_m + 3e6);
    let drawn = meshes.cast_ray(planet, above_all.into(), (-orbit.up()).into());
    let lowest =
        drawn.map_or(0.0, |hit| DVec3::from(hit.position).length() + orbit.altitude_m / 2.0);
    anchor.set_if_neq(Anchor(orbit.up() * wanted.max(lowest)));

    eye.rotation = (orbit.frame * DQuat::from_rotation_x(orbit.tilt().to_radians())).as_quat();
    if let Projection::Perspective(lens) = &mut *projection {
        (lens.near, lens.far) = (orbit.altitude_m as f32 / 100.0, 1e9 * orbit.scale() as f32);
    }
    // Near the ground the sun is low, which brings out gentle slopes, and so it must be brighter.
    let rise = 0.5.lerp(1.2, (orbit.altitude_m / orbit.scale() / 3e6).min(1.0));
    let (sunlight, (mut sun, mut light)) =
        (DVec3::new(1.0, -0.2, -rise).normalize(), sun.into_inner());
    sun.look_to((orbit.frame * sunlight).as_vec3(), orbit.up().as_vec3());
    light.illuminance = (2750.0 / -sunlight.z) as f32;
    Ok(())
}
