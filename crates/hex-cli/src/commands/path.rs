//! `hexworld path`

use std::io::{BufWriter, Write, stdout};

use anyhow::{Result, ensure};
use hex_world::path::{PathStatus, Route};
use hex_world::prelude::*;

use crate::format::about;
use crate::input::{Access, Input};
use crate::parse;
use crate::resources::Resources;
use crate::search::{LIMIT_REACHED, Search};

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
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    search: Search,
}

impl Args {
    pub(crate) fn run(&self, resources: &Resources) -> Result<()> {
        let (mut world, _) = self.input.open(resources, Access::Read)?;
        let route = about(&self.input.file, self.search.route(&mut world, self.from, self.to))?;
        self.print(&route)?;
        ensure!(matches!(route.status, PathStatus::Found | PathStatus::NoPath), LIMIT_REACHED);
        Ok(())
    }

    fn print(&self, route: &Route) -> std::io::Result<()> {
        let mut out = BufWriter::new(stdout().lock());
        let (status, cost) = match route.status {
            PathStatus::Found => ("found", Some(route.cost)),
            PathStatus::NoPath => ("no_path", None),
            PathStatus::LimitReached | PathStatus::Indeterminate => ("limit_reached", None),
        };
        if self.json {
            write!(out, r#"{{"status":"{status}","cost":{},"path":"#, serde_json::json!(cost))?;
            let path: Vec<_> = route.path.iter().map(|cell| [cell.q, cell.r]).collect();
            serde_json::to_writer(&mut out, &path)?;
            writeln!(out, "}}")?;
        } else if let Some(cost) = cost {
            writeln!(out, "found: cost {cost}, {} steps", route.path.len() - 1)?;
            route.path.iter().try_for_each(|cell| writeln!(out, "{},{}", cell.q, cell.r))?;
        } else if route.status == PathStatus::NoPath {
            writeln!(out, "no path from {} to {}", self.from, self.to)?;
        }
        out.flush()
    }
}
