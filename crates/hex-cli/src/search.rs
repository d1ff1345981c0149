//! Routes and fields over cells that cost by colour.

use anyhow::{Result, bail};
use hex_world::AnyShape;
use hex_world::path::{
    DEFAULT_MAX_CHUNKS, DistanceField, EntryCost, FieldRequest, Movement, PathError, PathRequest,
    PathScratch, Route, TurnRoute, TurnRules, fetch_distance_field, fetch_path, turn_route,
};
use hex_world::prelude::*;

use crate::progress;
use crate::resources::World;

pub(crate) const LIMIT_REACHED: &str =
    "the search reached its limit before it found a route; raise it with --max-chunks";

#[derive(clap::Args)]
#[command(next_help_heading = "Searching")]
pub(crate) struct Search {
    /// What it costs to enter a cell of each colour; others block [default: filled cells cost 1]
    #[arg(long, value_name = "COLOR=COST,…", value_parser = parse_costs)]
    costs: Option<Costs>,
    /// Give up rather than spread over more chunks than this, at about 10 KiB each
    #[arg(long, value_name = "N", default_value_t = DEFAULT_MAX_CHUNKS)]
    max_chunks: usize,
}

/// By colour.
type Costs = Box<[Option<u32>; 256]>;

impl Search {
    pub(crate) fn route(&self, world: &mut World, from: Axial, to: Axial) -> Result<Route> {
        let _spinner = progress::spinner("searching");
        let request = PathRequest::new(from, to).max_chunks(self.max_chunks);
        let scratch = &mut PathScratch::new();
        let route = match &self.costs {
            Some(costs) => fetch_path(world, request, &by_color(costs), scratch),
            None => fetch_path(world, request, &over_filled_cells(), scratch),
        };
        Ok(route?.clone())
    }

    /// The route that takes the fewest turns of `moves` points each.
    pub(crate) fn turn_route(
        &self,
        world: &mut World,
        from: Axial,
        to: Axial,
        moves: u32,
    ) -> Result<TurnRoute> {
        let _spinner = progress::spinner("searching");
        let request = PathRequest::new(from, to).max_chunks(self.max_chunks);
        let (rules, scratch) = (&TurnRules::new(moves), &mut PathScratch::new());
        Ok(match &self.costs {
            Some(costs) => turn_route(world, request, &by_color(costs), rules, scratch)?,
            None => turn_route(world, request, &over_filled_cells(), rules, scratch)?,
        })
    }

    pub(crate) fn field(
        &self,
        world: &mut World,
        request: FieldRequest,
    ) -> Result<DistanceField<AnyShape>> {
        let _spinner = progress::spinner("searching");
        let request = request.max_chunks(self.max_chunks);
        let scratch = &mut PathScratch::new();
        let field = match &self.costs {
            Some(costs) => fetch_distance_field(world, &request, &by_color(costs), scratch),
            None => fetch_distance_field(world, &request, &over_filled_cells(), scratch),
        };
        match field {
            Err(PathError::FieldTooLarge { max_chunks }) => bail!(
                "the field spreads over more than {max_chunks} chunks; \
                 end it with --max-cost, or raise --max-chunks"
            ),
            field => Ok(field?),
        }
    }
}

/// How JSON names the end of a search.
pub(crate) fn status_name(status: PathStatus) -> &'static str {
    match status {
        PathStatus::Found => "found",
        PathStatus::NoPath => "no_path",
        PathStatus::LimitReached | PathStatus::Indeterminate => "limit_reached",
    }
}

fn by_color(costs: &[Option<u32>; 256]) -> impl Movement<Cell> {
    let least = costs.iter().flatten().min().copied().unwrap_or(1);
    EntryCost::new(least, |_, cell: Cell| costs[usize::from(cell.color)])
}

fn over_filled_cells() -> impl Movement<Cell> {
    Walkable::new(|_, cell: Cell| cell.is_filled())
}

fn parse_costs(text: &str) -> Result<Costs, String> {
    let mut costs = Box::new([None; 256]);
    for entry in text.split(',').filter(|entry| !entry.trim().is_empty()) {
        let parsed = entry.split_once('=').and_then(|(color, cost)| {
            color.trim().parse::<u8>().ok().zip(cost.trim().parse::<u32>().ok())
        });
        let (color, cost) = parsed.ok_or_else(|| {
            format!(
                "`{entry}` is not COLOR=COST, with a colour from 0 to 255 and a whole cost from 0"
            )
        })?;
        if costs[usize::from(color)].replace(cost).is_some() {
            return Err(format!("colour {color} has two costs"));
        }
    }
    Ok(costs)
}
