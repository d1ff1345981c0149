//! `hexworld verify`

use std::fs::File;
use std::io::{Write, stdout};

use anyhow::{Result, ensure};
use hex_world::io;
use hex_world::prelude::*;

use crate::format::{Format, about};
use crate::input::{Access, Input};
use crate::progress;
use crate::resources::Resources;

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
        Ok(writeln!(stdout(), "{}: ok, {chunks} chunks", file.display())?)
    }

    fn verify_wrld(&self) -> Result<u64> {
        let _spinner = progress::spinner("checking");
        Ok(io::wrld_verify(File::open(&self.input.file)?)?.chunks)
    }

    fn verify_database(&self) -> Result<u64> {
        let _spinner = progress::spinner("checking");
        let found = Database::open_read_only(&self.input.file)?.verify()?;
        ensure!(found.is_sound(), "the database is damaged\n{found}");
        Ok(found.chunk_count)
    }
}
