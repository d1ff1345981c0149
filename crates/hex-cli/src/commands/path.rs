//! `hexworld path`

use std::io::{BufWriter, Write, stdout};

use anyhow::{Result, ensure};
use hex_world::path::{PathStatus, Route, TurnRoute};
use hex_world::prelude::*;
use serde_json::json;

use crate::format::about;
use crate::input::{Access, Input};
use crate::parse;
use crate::resources::Resources;
use crate::search::{LIMIT_REACHED, Search, status_name};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    input: Input,
    /// Where the route starts
    #[arg(long, value_name = "Q,R", value_parser = parse::position, allow_hyphen_values = true)]
    from: Axial,
    /// Where it ends
    #[arg(long, value_name = "Q,R", value_parser = parse::position, allow_hyphen_values = true)]
    to: Axial,
    /// Find the route that takes the fewest turns, with this many movement points in each
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    moves: Option<u32>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    search: Search,
}

/// A route of either kind. Only one by turns has places in its path where turns end.
struct Answer {
    status: PathStatus,
    cost: u64,
    path: Vec<Axial>,
    turn_ends: Option<Vec<usize>>,
}

impl Args {
    pub(crate) fn run(&self, resources: &Resources) -> Result<()> {
        let (mut world, _) = self.input.open(resources, Access::Read)?;
        let answer = match self.moves {
            Some(moves) => self.search.turn_route(&mut world, self.from, self.to, moves).map(
                |TurnRoute { status, cost, path, turn_ends, .. }| Answer {
                    status,
                    cost,
                    path,
                    turn_ends: Some(turn_ends),
                },
            ),
            None => self.search.route(&mut world, self.from, self.to).map(
                |Route { status, cost, path, .. }| Answer { status, cost, path, turn_ends: None },
            ),
        };
        let (answer, mut out) = (about(&self.input.file, answer)?, BufWriter::new(stdout().lock()));
        match answer.status {
            _ if self.json => answer.write_json(&mut out)?,
            PathStatus::Found => answer.write_steps(&mut out)?,
            PathStatus::NoPath => writeln!(out, "no path from {} to {}", self.from, self.to)?,
            PathStatus::LimitReached | PathStatus::Indeterminate => {}
        }
        out.flush()?;
        ensure!(matches!(answer.status, PathStatus::Found | PathStatus::NoPath), LIMIT_REACHED);
        Ok(())
    }
}

impl Answer {
    fn write_json(&self, out: &mut impl Write) -> std::io::Result<()> {
        let status = status_name(self.status);
        let cost = (self.status == PathStatus::Found).then_some(self.cost);
        write!(out, r#"{{"status":"{status}","cost":{},"#, json!(cost))?;
        if let Some(ends) = &self.turn_ends {
            write!(
                out,
                r#""turns":{},"turn_ends":{},"#,
                json!(cost.map(|_| ends.len())),
                json!(ends)
            )?;
        }
        write!(out, r#""path":"#)?;
        let path: Vec<_> = self.path.iter().map(|cell| [cell.q, cell.r]).collect();
        serde_json::to_writer(&mut *out, &path)?;
        writeln!(out, "}}")
    }

    fn write_steps(&self, out: &mut impl Write) -> std::io::Result<()> {
        write!(out, "found: cost {}, {} steps", self.cost, self.path.len() - 1)?;
        let ends = self.turn_ends.as_deref().unwrap_or_default();
        match ends.len() {
            0 => writeln!(out)?,
            1 => writeln!(out, ", 1 turn")?,
            turns => writeln!(out, ", {turns} turns")?,
        }
        self.path.iter().enumerate().try_for_each(|(place, Axial { q, r })| {
            match ends.binary_search(&place) {
                Ok(turn) => writeln!(out, "{q},{r} end of turn {}", turn + 1),
                Err(_) => writeln!(out, "{q},{r}"),
            }
        })
    }
}
