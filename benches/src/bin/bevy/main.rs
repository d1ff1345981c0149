//! The Bevy plugins, headless: a step beside an entity per cell, and the time and memory of frames.

mod frames;
mod stepping;

use bevy_app::{App, Plugins, TaskPoolPlugin};
use bevy_time::TimePlugin;
use hex_benches::Bench;

fn main() {
    let bench = Bench::from_args("bevy");
    // These go first, as memory that another row had freed would hide any growth.
    frames::run(&bench);
    stepping::run(&bench);
}

/// Systems get every core, as our steps do. Bevy's default would leave them one of two.
fn app<M>(plugins: impl Plugins<M>) -> App {
    let (mut app, mut pools) = (App::new(), TaskPoolPlugin::default());
    pools.task_pool_options.compute.min_threads = bevy_tasks::available_parallelism();
    app.add_plugins((pools, TimePlugin)).add_plugins(plugins);
    app
}
