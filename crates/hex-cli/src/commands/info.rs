//! `hexworld info`

use std::io::{Write, stdout};

use anyhow::{Context, Result};
use hex_world::prelude::*;
use hex_world::{BackingStore, WorldIdentity};
use serde_json::{Value, json};

use crate::format::{Format, about};
use crate::input::{Access, Input, Unserved};
use crate::resources::{Resources, World};
use crate::{progress, saved_planet};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    input: Input,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

struct Facts {
    tick: u64,
    chunks: usize,
    cells: u64,
    hash: Option<u64>,
    identity: WorldIdentity,
    blobs: Vec<String>,
}

impl Facts {
    fn of(world: &World) -> Result<Self> {
        let _spinner = progress::spinner("hashing");
        let hash = Some(world.content_hash()?);
        let blobs = if world.is_durable() { world.blob_names()? } else { Vec::new() };
        let (tick, chunks, cells) = (world.tick(), world.chunk_count(), world.cell_count());
        Ok(Self { tick, chunks, cells, hash, identity: world.identity(), blobs })
    }
}

impl Args {
    pub(crate) fn run(&self, resources: &Resources) -> Result<()> {
        let facts = match self.input.open(resources, Access::Read) {
            Err(error) if error.is::<Unserved>() => self.list(),
            opened => Facts::of(&opened?.0),
        };
        self.print(about(&self.input.file, facts)?)
    }

    /// What a database tells without a world to read its pages.
    fn list(&self) -> Result<Facts> {
        let database = Database::open_read_only(&self.input.file)?;
        let identity = database.identity().context("it holds no world")?;
        let (mut chunks, mut cells) = (0, 0);
        let state = BackingStore::open(&database, &identity, &mut |_, summary| {
            chunks += 1;
            cells += u64::from(summary.cell_count());
        })?;
        Ok(Facts {
            tick: state.tick,
            chunks,
            cells,
            hash: None,
            identity,
            blobs: database.blob_names()?,
        })
    }

    fn print(&self, facts: Facts) -> Result<()> {
        let is_planet = facts.identity.is_planet();
        let shows_kind = self.json || self.input.format()? == Format::Hexdb;
        let mut rows = vec![
            ("tick", json!(facts.tick)),
            ("chunks", json!(facts.chunks)),
            ("cells", json!(facts.cells)),
            ("hash", json!(facts.hash.map(|hash| format!("{hash:016x}")))),
            ("format", json!(self.input.format()?.extension())),
            ("kind", json!(shows_kind.then_some(if is_planet { "planet" } else { "plane" }))),
            ("shape", json!(facts.identity.shape)),
            ("schema", json!(facts.identity.schema)),
            ("generator", json!(facts.identity.generator)),
            ("blobs", json!(facts.blobs)),
        ];
        // A planet keeps its bytes in a world whose cells, shape and schema are not its own.
        if let Some(planet) = saved_planet::open(&self.input)? {
            saved_planet::describe(&planet, &mut rows);
        }
        if self.json {
            return Ok(writeln!(stdout(), "{}", Value::from_iter(rows))?);
        }
        for (name, value) in rows {
            match value {
                Value::Null => {}
                Value::Array(list) if list.is_empty() => {}
                Value::String(text) => writeln!(stdout(), "{name:<10}{}", text.escape_debug())?,
                other => writeln!(stdout(), "{name:<10}{other}")?,
            }
        }
        Ok(())
    }
}
