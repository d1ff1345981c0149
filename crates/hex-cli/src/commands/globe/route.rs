//! The shortest way by sea or by land.

use std::io::{BufWriter, Write, stdout};

use anyhow::{Context, Result};
use hex_world::globe::path::{PathRequest, PathScratch, Route, Walkable, astar_path};
use hex_world::prelude::*;
use serde_json::json;

use crate::search::status_name;
use crate::{parse, progress, report};

#[derive(clap::Args)]
#[command(next_help_heading = "Route")]
pub(super) struct RouteArgs {
    /// Where a route starts, in degrees
    #[arg(long, value_name = "LAT,LNG", requires_all = ["to", "by"], value_parser = parse::lat_lng, allow_hyphen_values = true)]
    from: Option<[f64; 2]>,
    /// Where it ends
    #[arg(long, value_name = "LAT,LNG", requires = "from", value_parser = parse::lat_lng, allow_hyphen_values = true)]
    to: Option<[f64; 2]>,
    /// What it keeps to; the sea is ground below 0
    #[arg(long, requires = "from", ignore_case = true)]
    by: Option<Medium>,
    /// Print the route as one JSON object
    #[arg(long, requires = "from")]
    json: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Medium {
    Sea,
    Land,
}

impl Medium {
    fn of<S>(leaf: &Leaf<S>) -> Self {
        if leaf.ground.height_mm < 0 { Self::Sea } else { Self::Land }
    }

    fn name(self) -> &'static str {
        if self == Self::Sea { "sea" } else { "land" }
    }
}

impl RouteArgs {
    pub(super) fn is_asked(&self) -> bool {
        self.from.is_some()
    }

    pub(super) fn find<S: Schema>(&self, planet: &Planet<S>) -> Result<Option<Route>> {
        let (Some(from), Some(to), Some(by)) = (self.from, self.to, self.by) else {
            return Ok(None);
        };
        let start = planet.leaf_at(from[0], from[1]).context("--from")?;
        let goal = planet.leaf_at(to[0], to[1]).context("--to")?;
        let spinner = progress::spinner("searching");
        let rule = Walkable::new(|leaf| Medium::of(&leaf) == by).by_distance();
        let request = PathRequest::new(start.cell, goal.cell);
        let route = astar_path(planet, request, &rule, &mut PathScratch::new())?.clone();
        drop(spinner);
        for (option, leaf) in [("--from", start), ("--to", goal)] {
            if Medium::of(&leaf) != by {
                let (cell, medium) = (leaf.cell, Medium::of(&leaf).name());
                report::note(format_args!("{option} is in cell {cell}, which is {medium}"));
            }
        }
        Ok(Some(route))
    }

    pub(super) fn print(&self, route: &Route) -> Result<()> {
        let mut out = BufWriter::new(stdout().lock());
        let km = (route.status == PathStatus::Found).then(|| route.length_m / 1000.0);
        let path: Vec<_> = route.path.iter().map(CellIndex::to_string).collect();
        if self.json {
            let (status, km, path) = (status_name(route.status), json!(km), json!(path));
            writeln!(out, r#"{{"status":"{status}","km":{km},"path":{path}}}"#)?;
        } else if let Some(km) = km {
            let decimals = if km < 100.0 { 3 } else { 0 };
            writeln!(out, "found: {km:.decimals$} km, {} steps", path.len() - 1)?;
            path.iter().try_for_each(|cell| writeln!(out, "{cell}"))?;
        } else {
            writeln!(out, "no path by {}", self.by.map_or("", Medium::name))?;
        }
        Ok(out.flush()?)
    }
}
