//! The window, and what both scenes have in it.

use std::panic::{self, AssertUnwindSafe};

use anyhow::{Result, anyhow};
use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::log::{Level, LogPlugin};
use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy::window::WindowResolution;

use crate::args::Args;
use crate::{controls, hud, screenshot};

/// An app with the window, the text and the keys. The scene must answer `WindowCloseRequested`.
pub(crate) fn open(args: &Args, title: &str) -> Result<App> {
    screenshot::check(args)?;
    let mut resolution = WindowResolution::from(args.size);
    resolution.set_scale_factor_override(args.screenshot.is_some().then_some(1.0));
    let window = Window { title: format!("{title} - hex-viewer"), resolution, ..default() };
    let plugins = DefaultPlugins
        .set(WindowPlugin {
            primary_window: Some(window),
            close_when_requested: false,
            ..default()
        })
        .set(LogPlugin { level: Level::ERROR, ..default() })
        // Otherwise the first frames lack whatever is still compiling.
        .set(RenderPlugin { synchronous_pipeline_compilation: true, ..default() });

    let mut app = App::new();
    without_panic(|| app.add_plugins(plugins)).map_err(|cause| {
        anyhow!("cannot open a window. Is there a display, and a graphics driver? ({cause})")
    })?;
    app.insert_resource(args.clone());
    // No step here reads a message, so none need wait through a pause.
    let mut clock = hex_bevy::SimulationClock::default();
    clock.set_max_held_frames(0);
    app.insert_resource(clock);
    app.add_plugins((controls::plugin, hud::plugin, screenshot::plugin));
    Ok(app)
}

/// What both scenes' cameras have.
pub(crate) fn camera() -> impl Bundle {
    // The other tone maps need a feature of Bevy that the viewer does without.
    (Camera3d::default(), Tonemapping::None)
}

/// Bevy reports a missing display or graphics adapter only by panicking.
fn without_panic<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    let hook = panic::take_hook();
    panic::set_hook(Box::new(|_| {}));
    let outcome = panic::catch_unwind(AssertUnwindSafe(work));
    panic::set_hook(hook);
    outcome.map_err(|payload| {
        let text = payload.downcast_ref::<String>().map_or("no cause given", String::as_str);
        // The first clause is for people, and the rest for debugging.
        text.split_once([':', '!']).map_or(text, |(summary, _)| summary).to_owned()
    })
}
