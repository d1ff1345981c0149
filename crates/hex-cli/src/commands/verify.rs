//! `hexworld verify`

use std::fs::File;
use std::io::{Write, stdout};

use anyhow::{Result, ensure};
use hex_world::io;
use hex_world::prelude::*;

use crate::format::{Format, about};
use crate::input::{Access, Input};
use crate::resources::Resources;
use crate::{progress, saved_planet};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    input: Input,
}

impl Args {
    pub(crate) fn run(&self, resources: &Resources) -> Result<()> {
        let file = &self.input.file;
        let chunks = match self.input.format()? {
            Format::Wrld => about(file, self.verify_wrld())?,
            Format::Hexdb => about(file, self.verify_database())?,
            _ => self.input.open(resources, Access::Read)?.0.chunk_count() as u64,
        };
        if let Some(planet) = saved_planet::open(&self.input)? {
            about(file, planet.verify())?;
            let cells = planet.leaf_count();
            return Ok(writeln!(
                stdout(),
                "{}: ok, {chunks} chunks, {cells} cells",
                file.display()
            )?);
        }
        Ok(writeln!(stdout(), "{}: ok, {chunks} chunks", file.display())?)
    }

    fn verify_wrld(&self) -> Result<u64> {
        let _spinner = progress::spinner("checking");
        Ok(io::wrld_verify(File::open(&self.input.file)?)?.chunks)
    }

    fn verify_database(&self) -> Result<u64> {
        let _spinner = progress::spinner("checking");
        let database = Database::open_read_only(&self.input.file)?;
        // The other commands read such a file as `Cell`s, so that is how it has to hold up.
        let has_cells = database.identity().is_some_and(|stored| stored.schema == Cell::identity());
        let found = if has_cells { database.verify_as::<Cell>()? } else { database.verify()? };
        ensure!(found.is_sound(), "the database is damaged\n{found}");
        Ok(found.chunk_count)
    }
}
