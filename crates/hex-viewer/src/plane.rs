//! The scene of a flat world.

mod camera;
mod file;
mod look;
mod minimap;
mod route;
mod rule;
mod tools;

use anyhow::{Result, anyhow};
use bevy::prelude::*;
use hex_bevy::PlaneMeshes;
use hex_bevy::prelude::*;
use hex_world::prelude::*;
pub(crate) use rule::Rule;

use self::file::Source;
use self::look::SeaLevel;
use crate::args::Args;
use crate::hud::{Hud, grouped, mebibytes, tick_line};
use crate::screenshot::Settled;
use crate::window;

/// The world on screen, of shape `H`.
type Plane<H> = PlaneWorld<SparseResident<H>>;

pub(crate) fn app(args: &Args) -> Result<App> {
    let source = Source::find(args)?;
    match source.identity().and_then(|stored| hex_world::Rectangle::from_identity(&stored.shape)) {
        Some(rectangle) => scene(args, source, rectangle),
        None => scene(args, source, Unbounded),
    }
}

fn scene<H: Shape>(args: &Args, source: Source, shape: H) -> Result<App> {
    let path = source.path().to_owned();
    let rule = args.rule.clone();
    let mut world = source.open(shape, args)?.with_step(move |world| rule.step(world));
    // Looking and playing change no file. The first stroke of the brush turns this on.
    world.set_autosave(None);
    let sea_level = SeaLevel::of(&world)?;
    let start = start(args, &world)?;

    let mut app = window::open(args, &path.display().to_string())?;
    app.add_plugins(PlanePlugin::<SparseResident<H>>::default())
        .add_plugins((camera::plugin::<H>, minimap::plugin::<H>, tools::plugin::<H>))
        .add_plugins((route::plugin::<H>, crate::saving::plugin::<Plane<H>>))
        .insert_resource(sea_level)
        .insert_resource(crate::saving::Saving::to(path))
        .add_systems(PostUpdate, count::<H>);
    app.world_mut().resource_mut::<SimulationClock>().pause();
    let anchor = Anchor(PlaneLayout::default().centre(start));
    app.world_mut().spawn((world, anchor, sea_level.look()));
    Ok(app)
}

/// The cell that was asked for, or else one in the middle of what was written, or else dry land.
fn start<H: Shape>(args: &Args, world: &Plane<H>) -> Result<Axial> {
    if let Some([q, r]) = args.at {
        let outside = || anyhow!("there is no cell at {q},{r}: coordinates are 32-bit integers");
        return Axial::round(q, r).ok_or_else(outside);
    }
    let keys = world.chunk_keys();
    let Some(median) = keys.get(keys.len() / 2) else {
        for centre in Axial::ORIGIN.spiral(20).map(|at| Axial::new(32 * at.q, 32 * at.r)) {
            let chunk = world.read_chunk(centre)?;
            if chunk.is_some_and(|chunk| chunk.get(0).color == Biome::Forest.color()) {
                return Ok(centre);
            }
        }
        return Ok(Axial::ORIGIN);
    };
    let column: Vec<_> = keys.iter().filter(|key| key.q() == median.q()).collect();
    let key = *column[column.len() / 2];
    let middle = key.position(16 * 32 + 16);
    let chunk = world.read_chunk(key)?;
    let filled = chunk.iter().flat_map(|chunk| chunk.filled_cells()).map(|(position, _)| position);
    Ok(filled.min_by_key(|position| position.distance(middle)).unwrap_or(middle))
}

fn count<H: Shape>(
    scene: Single<(&Plane<H>, &PlaneMeshes, &HoveredCell)>,
    clock: Res<SimulationClock>,
    mut hud: ResMut<Hud>,
    mut settled: ResMut<Settled>,
) {
    let (world, meshes, HoveredCell(hovered)) = *scene;
    settled.0 = world.stream_status().pending == 0 && meshes.pending() == 0;
    let (resident, budget) = (world.resident_byte_size(), world.byte_budget());
    let mut lines = vec![
        tick_line(world.tick(), &clock),
        format!("memory  {} of {}", mebibytes(resident), mebibytes(budget)),
        format!(
            "chunks  {} resident, {} drawn",
            grouped(resident / Cell::PAGE_BYTE_SIZE),
            grouped(meshes.count()),
        ),
        format!(
            "stored  {} chunks, {} cells",
            grouped(world.chunk_count()),
            grouped(world.cell_count())
        ),
    ];
    if let Some(at) = *hovered
        && let Ok(Cell { color, height, age }) = world.get_cell(at)
    {
        lines
            .push(format!("cell    {},{}: colour {color}, height {height}, age {age}", at.q, at.r));
    }
    hud.counts = lines.join("\n");
}
