//! Waiting for the scene to load, taking the first steps, and writing a picture.

use std::path::Path;

use anyhow::{Result, ensure};
use bevy::prelude::*;
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured};
use hex_bevy::{SimulationClock, WorldError};

use crate::args::Args;
use crate::console;

/// Whether everything that the camera wants is loaded and meshed. The scene keeps it up to date.
#[derive(Resource, Default)]
pub(crate) struct Settled(pub(crate) bool);

/// The frames for which a scene must stay settled. What it shows lags its state by a frame or two.
const CALM_FRAMES: u32 = 3;

#[derive(Clone, Copy, Default, PartialEq)]
enum Stage {
    #[default]
    Loading,
    Stepping,
    Drawing,
    Done,
}

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Settled>().add_systems(Last, (advance, fail_on_error));
}

/// Refuses a picture that could not be written, before the work of drawing it.
pub(crate) fn check(args: &Args) -> Result<()> {
    let Some(path) = &args.screenshot else { return Ok(()) };
    let is_png = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png"));
    ensure!(is_png, "the screenshot {} must end in .png", path.display());
    check_folder(path)
}

/// Passes if the folder that `path` is to be made in exists.
pub(crate) fn check_folder(path: &Path) -> Result<()> {
    let exists = std::path::absolute(path)?.parent().is_some_and(Path::is_dir);
    ensure!(exists, "the folder of {} does not exist", path.display());
    Ok(())
}

fn advance(
    (args, settled): (Res<Args>, Res<Settled>),
    mut clock: ResMut<SimulationClock>,
    mut camera: Single<&mut Camera>,
    (mut stage, mut calm): (Local<Stage>, Local<u32>),
    mut commands: Commands,
) {
    *calm = if settled.0 && clock.pending_steps() == 0 { calm.saturating_add(1) } else { 0 };
    if *calm >= CALM_FRAMES && *stage != Stage::Done {
        *calm = 0;
        *stage = match *stage {
            Stage::Loading => {
                if args.ticks > 0 {
                    clock.step(args.ticks);
                }
                Stage::Stepping
            }
            Stage::Stepping => Stage::Drawing,
            _ if args.screenshot.is_some() => {
                commands.spawn(Screenshot::primary_window()).observe(write);
                Stage::Done
            }
            _ => {
                console::say("ready");
                Stage::Done
            }
        };
    }
    // Frames that nobody will see are not worth drawing.
    camera.is_active = args.screenshot.is_none() || matches!(*stage, Stage::Drawing | Stage::Done);
}

fn write(captured: On<ScreenshotCaptured>, args: Res<Args>, mut exits: MessageWriter<AppExit>) {
    let Some(path) = &args.screenshot else { return };
    let written =
        (|| anyhow::Ok(captured.image.clone().try_into_dynamic()?.to_rgb8().save(path)?))();
    exits.write(match written {
        Ok(()) => AppExit::Success,
        Err(error) => {
            console::complain(format_args!("error: cannot write {}: {error:#}", path.display()));
            AppExit::error()
        }
    });
}

/// A scene with an error never settles. The error has been logged.
fn fail_on_error(
    args: Res<Args>,
    errors: MessageReader<WorldError>,
    mut exits: MessageWriter<AppExit>,
) {
    if args.screenshot.is_some() && !errors.is_empty() {
        exits.write(AppExit::error());
    }
}
