//! A cheapest route.

use hex_core::Schema;

use super::lengths::{angle, angle_at_least, longest_step};
use super::pricing::{COST_LIMIT, Pricing, UNREACHED};
use super::search::{Purpose, Search};
use super::{Movement, PathRequest, PathScratch, PathStatus, Route};
use crate::tree::{BLOCK, NodeId, Tree};
use crate::vector::Vector;
use crate::{Planet, PlanetError};

/// With more goals than this, an estimate costs more than it saves.
const MOST_ESTIMATED_GOALS: usize = 16;

/// A cheapest route between leaves. It lives in the scratch: clone it to keep it.
///
/// Of equally cheap routes you get this one: going back from the goal, each step is to the leaf
/// nearest the great circle through both ends, and of equals the first of
/// [`Planet::neighbours`].
///
/// # Errors
///
/// If the start or a goal is not a leaf, a step is below the rule's minimum, or costs pass 2⁶².
///
/// # Examples
///
/// ```
/// # use hex_core::Cell;
/// # use hex_globe::{Leaf, Planet, PlanetConfig};
/// # use hex_globe::path::{PathRequest, PathScratch, PathStatus, Walkable, astar_path};
/// # let mut planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
/// # let paris = planet.leaf_at(48.9, 2.3)?.cell;
/// # let mut scratch = PathScratch::new();
/// # let wall = Cell { color: 1, height: 0, age: 0 };
/// # let is_open: fn(Leaf<Cell>) -> bool = |leaf| leaf.state.color == 0;
/// # let walk = Walkable::new(is_open);
/// # let pole = planet.leaf_at(-90.0, 0.0)?.cell;
/// # let beside = planet.neighbours(paris)?.next().unwrap().cell;
/// planet.set_state(beside, wall)?;
/// let route = astar_path(&planet, PathRequest::new(paris, pole), &walk, &mut scratch)?;
/// assert!(route.status == PathStatus::Found && !route.path.contains(&beside));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[doc(alias("find_path", "route", "shortest_path"))]
pub fn astar_path<'s, S: Schema>(
    planet: &Planet<S>,
    request: PathRequest<'_>,
    rule: &impl Movement<S>,
    scratch: &'s mut PathScratch,
) -> Result<&'s Route, PlanetError> {
    let (pricing, start) = (Pricing::new(planet, rule), planet.leaf_id(request.start)?);
    let mut goals =
        request.goals().map(|goal| planet.leaf_id(goal)).collect::<Result<Vec<_>, _>>()?;
    scratch.route.clear();
    if !request.partial {
        goals.retain(|&goal| goal == start || may_reach(&pricing, &request, goal));
    }
    if goals.is_empty() {
        return Ok(&scratch.route);
    }
    goals.sort_unstable();
    let compass = Compass::new(&pricing, &goals);
    let mut search = Search::new(pricing, compass, &[start], scratch);
    let (status, goal) = run(&mut search, &request, &goals)?;
    let nearest = || request.partial.then(|| nearest_reached(&search, &request, &goals));
    if let Some(end) = goal.or_else(nearest) {
        trace(&mut search, start, end);
    }
    scratch.route.status = status;
    scratch.route.goal = goal.map(|id| planet.tree.site(id).cell);
    Ok(&scratch.route)
}

/// False if no step enters the goal, or the request's components rule it out.
fn may_reach<S: Schema>(
    pricing: &Pricing<'_, S, impl Movement<S>>,
    request: &PathRequest<'_>,
    goal: NodeId,
) -> bool {
    let (planet, cell) = (pricing.planet, pricing.planet.tree.site(goal).cell);
    planet.tree.neighbours(goal).iter().any(|&from| pricing.ask(from, goal).is_some())
        && !request.components.is_some_and(|areas| areas.rules_out(planet, request.start, cell))
}

/// Estimates the rest of a route from the great circle to the nearest goal.
struct Compass<'a> {
    tree: &'a Tree,
    goals: Vec<Vector>,
    cost_per_radian: f64,
}

impl<'a> Compass<'a> {
    fn new<S: Schema>(pricing: &Pricing<'a, S, impl Movement<S>>, goals: &[NodeId]) -> Self {
        let tree = &pricing.planet.tree;
        let per_radian = if pricing.rule.is_by_distance() {
            pricing.planet.radius_m() * 1000.0
        } else {
            1.0 / longest_step(*tree.resolutions().start())
        };
        let estimated = if goals.len() <= MOST_ESTIMATED_GOALS { goals } else { &[] };
        let goals = estimated.iter().map(|&id| tree.site(id).centre.into()).collect();
        let cost_per_radian = per_radian * f64::from(pricing.min_cost);
        Self { tree, goals, cost_per_radian: cost_per_radian.min(COST_LIMIT as f64 / 4.0) }
    }
}

impl Purpose for Compass<'_> {
    const IS_INWARD: bool = false;
    const KEEPS_WAYS: bool = false;
    const FINENESS: u32 = 1;

    #[inline(always)]
    fn estimate(&self, id: NodeId) -> u64 {
        let centre = self.tree.site(id).centre.into();
        let angles = self.goals.iter().map(|&goal| angle_at_least(centre, goal));
        let angle = angles.reduce(|a, b| if a < b { a } else { b }).unwrap_or(0.0);
        ((angle * self.cost_per_radian) as i64).max(0) as u64
    }
}

/// Searches until every cheapest route has exact labels. `goals` are sorted.
fn run<S: Schema>(
    search: &mut Search<'_, S, impl Movement<S>, Compass<'_>>,
    request: &PathRequest<'_>,
    goals: &[NodeId],
) -> Result<(PathStatus, Option<NodeId>), PlanetError> {
    let (tree, mut allowance) = (search.purpose.tree, request.max_expansions);
    let (mut best, mut failure) = (None, PathStatus::NoPath);
    while let Some(least) = search.next_batch() {
        let PathScratch { batch, labels, .. } = &mut *search.scratch;
        for &id in batch.iter().filter(|id| goals.binary_search(id).is_ok()) {
            let found = (labels[id as usize], tree.site(id).cell, id);
            best = Some(best.map_or(found, |best| found.min(best)));
        }
        if best.is_some_and(|(cost, ..)| cost == 0) {
            break;
        } else if least > best.map_or(request.max_cost, |(cost, ..)| cost.min(request.max_cost)) {
            failure = PathStatus::LimitReached;
            break;
        }
        let Some(left) = allowance.checked_sub(batch.len() as u64) else {
            batch.truncate(allowance as usize);
            search.expand_batch()?;
            return Ok((PathStatus::LimitReached, None));
        };
        allowance = left;
        search.expand_batch()?;
    }
    Ok(match best {
        Some((cost, _, goal)) if cost <= request.max_cost => (PathStatus::Found, Some(goal)),
        Some(_) => (PathStatus::LimitReached, None),
        None => (failure, None),
    })
}

/// Of the leaves reached within the request's cost, the nearest to a goal. Of equals it is the
/// cheapest, and then the lowest index.
fn nearest_reached<S: Schema>(
    search: &Search<'_, S, impl Movement<S>, Compass<'_>>,
    request: &PathRequest<'_>,
    goals: &[NodeId],
) -> NodeId {
    let (tree, labels) = (search.purpose.tree, &search.scratch.labels);
    let goals: Vec<_> = goals.iter().map(|&id| Vector::from(tree.site(id).centre)).collect();
    let nodes =
        search.scratch.touched_blocks().flat_map(|block| block * BLOCK..(block + 1) * BLOCK);
    let reached = nodes.filter(|&id| labels[id] <= request.max_cost.min(COST_LIMIT - 1));
    let nearest = reached.min_by_key(|&id| {
        let site = tree.site(id as NodeId);
        let gaps = goals.iter().map(|&goal| goal - site.centre.into());
        // The bits of floats that are not negative sort as the floats do.
        (gaps.map(|gap| gap.dot(gap).to_bits()).min(), labels[id], site.cell)
    });
    nearest.expect("the start costs nothing") as NodeId
}

/// Reads the route to `end` from the labels alone.
fn trace<S: Schema>(
    search: &mut Search<'_, S, impl Movement<S>, Compass<'_>>,
    start: NodeId,
    end: NodeId,
) {
    let (tree, pricing) = (search.purpose.tree, &search.pricing);
    let PathScratch { labels, route, .. } = &mut *search.scratch;
    let centre = |id| tree.site(id).centre;
    let axis = Vector::from(centre(start)).cross(Vector::from(centre(end)) - centre(start).into());
    let mut here = end;
    route.path.push(tree.site(end).cell);
    while here != start {
        let cheaper = |&&from: &&NodeId| labels[from as usize] < labels[here as usize];
        let ways = tree.neighbours(here).iter().filter(cheaper).map(|&from| {
            let cost = pricing.cost(from, here).unwrap_or(UNREACHED);
            let aside = axis.dot(Vector::from(centre(from)) - centre(start).into()).abs();
            ((labels[from as usize] + cost, aside.to_bits()), from, cost)
        });
        let way = ways.min_by_key(|way| way.0).filter(|way| way.0.0 < UNREACHED);
        let (_, from, cost) = way.expect("a rule gives the same answers throughout a search");
        route.path.push(tree.site(from).cell);
        route.cost += cost;
        route.length_m += angle(centre(from), centre(here)) * pricing.planet.radius_m();
        here = from;
    }
    route.path.reverse();
}
