//! The scene of a planet.

mod camera;
mod look;
mod sky;

use anyhow::Result;
use bevy::prelude::*;
use bevy::window::WindowCloseRequested;
use hex_bevy::PlanetMeshes;
use hex_bevy::prelude::*;
use hex_world::globe::{LodSettings, Planet, PlanetConfig};
use hex_world::sim::{EcoCell, Ecosystem};

use self::camera::Orbit;
use crate::args::Args;
use crate::controls::KEYS;
use crate::hud::{Hud, grouped, mebibytes, tick_line};
use crate::screenshot::Settled;
use crate::window;

/// The planet on screen.
type Globe = PlanetWorld<EcoCell>;

pub(crate) fn app(args: &Args) -> Result<App> {
    let lod = LodSettings {
        refine_distance: args.detail.into(),
        max_leaves: 400_000,
        max_transitions: 128,
        ..default()
    };
    let mut planet = Planet::new(PlanetConfig::with_seed(args.seed()).lod(lod))?;
    let orbit = Orbit::new(args)?;
    planet.settle(&[orbit.viewpoint()?])?;

    let mut app = window::open(args, &format!("planet {}", args.seed()))?;
    app.add_plugins((
        PlanetPlugin::<EcoCell>::default(),
        camera::plugin,
        look::plugin,
        sky::plugin,
    ))
    .insert_resource(orbit)
    .add_systems(PostUpdate, (count, close.run_if(on_message::<WindowCloseRequested>)));
    if args.screenshot.is_some() {
        app.world_mut().resource_mut::<SimulationClock>().pause();
    }
    let planet = Globe::new(planet).with_rule(Ecosystem::default());
    app.world_mut().spawn((planet, PlanetLook::new(look::color)));
    Ok(app)
}

fn close(mut exits: MessageWriter<AppExit>) {
    exits.write(AppExit::Success);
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
        let height = leaf.ground.height_mm / 1000;
        lines.push(format!("leaf    {}: {:?}, {height} m", leaf.cell, leaf.ground.biome));
    }
    hud.counts = lines.join("\n");
    KEYS.clone_into(&mut hud.keys);
}
