//! The scene of a planet.

mod camera;
mod digging;
mod file;
mod look;
mod sky;

use anyhow::Result;
use bevy::prelude::*;
use hex_bevy::PlanetMeshes;
use hex_bevy::prelude::*;
use hex_world::sim::{EcoCell, Ecosystem};

use self::camera::Orbit;
use crate::args::Args;
use crate::controls::KEYS;
use crate::hud::{Hud, grouped, mebibytes, tick_line};
use crate::saving::Saving;
use crate::screenshot::Settled;
use crate::{saving, window};

/// The planet on screen.
type Globe = PlanetWorld<EcoCell>;

pub(crate) fn app(args: &Args) -> Result<App> {
    let path = file::path(args);
    let mut planet = file::open(args, &path)?;
    let orbit = Orbit::new(args, planet.radius_m())?;
    planet.settle(&[orbit.viewpoint()?])?;

    let mut app = window::open(args, &path.display().to_string())?;
    app.add_plugins((
        PlanetPlugin::<EcoCell>::default(),
        camera::plugin,
        digging::plugin,
        look::plugin,
        saving::plugin::<Globe>,
        sky::plugin,
    ))
    .insert_resource(orbit)
    .insert_resource(Saving::to(path))
    .add_systems(PostUpdate, count);
    if args.screenshot.is_some() {
        app.world_mut().resource_mut::<SimulationClock>().pause();
    }
    let planet = planet.with_rule(Ecosystem::default());
    app.world_mut().spawn((planet, PlanetLook::new(look::color).with_height(look::height_mm)));
    Ok(app)
}

fn count(
    scene: Single<(&Globe, &PlanetMeshes, &HoveredLeaf)>,
    (clock, orbit): (Res<SimulationClock>, Res<Orbit>),
    (mut hud, mut settled): (ResMut<Hud>, ResMut<Settled>),
) {
    let (planet, meshes, HoveredLeaf(hovered)) = *scene;
    // While the ecosystem runs, there are always colours to catch up on.
    settled.0 = planet.is_settled() && (meshes.pending() == 0 || !clock.is_paused());
    let stats = planet.stats();
    let in_use = || (0..16).filter(|&resolution| stats.leaves_by_resolution[resolution] > 0);
    let (coarsest, finest) = (in_use().min().unwrap_or(0), in_use().max().unwrap_or(0));
    let bytes = stats.grid_byte_size + stats.state_byte_size + stats.kept_byte_size;
    let (lat, lng) = orbit.lat_lng();
    let mut lines = vec![
        tick_line(planet.tick(), &clock),
        format!("memory  {}", mebibytes(bytes)),
        format!("leaves  {} in {} patches", grouped(planet.leaf_count()), grouped(meshes.count())),
        format!("detail  resolutions {coarsest} to {finest}"),
        format!("camera  {lat:.4},{lng:.4} at {} m", grouped(orbit.altitude_m.round())),
    ];
    if let Some(leaf) = hovered.and_then(|cell| planet.leaf(cell)) {
        let height = leaf.state.height_mm / 1000;
        lines.push(format!("leaf    {}: {:?}, {height} m", leaf.cell, leaf.ground.biome));
    }
    hud.counts = lines.join("\n");
    hud.keys = format!("{KEYS}\n{}", digging::KEYS);
}
