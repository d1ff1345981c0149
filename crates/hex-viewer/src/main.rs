//! A window on `hex_world` planes and planets: `hex-viewer --help`.

mod args;
mod console;
mod controls;
mod hud;
mod palette;
mod plane;
mod planet;
mod saving;
mod screenshot;
mod window;

use std::process::ExitCode;

use clap::Parser;

use crate::args::Args;

fn main() -> ExitCode {
    let args = Args::parse();
    let app = if args.is_planet() { planet::app(&args) } else { plane::app(&args) };
    match app.map(|mut app| app.run()) {
        Ok(exit) if exit.is_success() => ExitCode::SUCCESS,
        Ok(_) => ExitCode::FAILURE,
        Err(error) => {
            console::complain(format_args!("error: {error:#}"));
            ExitCode::FAILURE
        }
    }
}
