//! The `hexworld` command.

mod commands;
mod format;
mod import;
mod input;
mod legend;
mod loss;
mod output;
mod own_fields;
mod palette;
mod parse;
mod progress;
mod report;
mod resources;
mod saved_planet;
mod search;
mod spill;
mod stepping;

use std::io;
use std::process::ExitCode;

use clap::Parser;

/// Makes, steps, searches, draws and converts hex worlds.
///
/// A file's extension gives its format: .wrld, .hexdb, .rle (Golly), .csv, .png (heights)
/// or, for reading only, .tmx (Tiled).
#[derive(Parser)]
#[command(name = "hexworld", version)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
    #[command(flatten)]
    resources: resources::Resources,
}

fn main() -> ExitCode {
    let Cli { command, resources } = Cli::parse();
    match resources.start_threads().and_then(|()| command.run(&resources)) {
        Ok(()) => ExitCode::SUCCESS,
        // Whoever was reading the output, such as `head`, has had enough.
        Err(error)
            if error.downcast_ref().map(io::Error::kind) == Some(io::ErrorKind::BrokenPipe) =>
        {
            ExitCode::FAILURE
        }
        Err(error) => {
            report::error(&error);
            ExitCode::FAILURE
        }
    }
}
