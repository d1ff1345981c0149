//! The areas that a movement rule connects.

use std::fmt;

use h3o::CellIndex;
use hex_core::Schema;

use super::pricing::Pricing;
use super::{Movement, place_of};
use crate::Planet;
use crate::planet::Version;
use crate::tree::{BLOCK, NONE, NodeId};

/// The areas of a planet that a rule connects: continents, oceans, lakes.
///
/// A leaf belongs to an area if the rule lets some step enter it. Two such leaves side by side are
/// in the same area if the rule allows the step between them, in either direction.
///
/// # Examples
///
/// ```
/// use hex_globe::path::{Components, Walkable};
/// use hex_globe::{Leaf, LodSettings, Planet, PlanetConfig};
///
/// let planet: Planet = Planet::new(PlanetConfig::with_seed(7).lod(LodSettings::uniform(2)))?;
/// let land = Walkable::new(|leaf: Leaf<hex_core::Cell>| leaf.ground.height_mm >= 0);
/// let areas = Components::new(&planet, &land);
/// assert!(areas.iter().any(|continent| continent.cell_count() > 100));
/// # Ok::<(), hex_globe::PlanetError>(())
/// ```
#[derive(Clone)]
#[doc(alias("islands", "continents", "flood_fill"))]
pub struct Components {
    /// Each leaf that is in an area, by resolution and then by index, with the area's number.
    numbers: Vec<(CellIndex, u32)>,
    /// The leaves of each area, in the same order.
    areas: Vec<Vec<CellIndex>>,
    version: Version,
}

impl Components {
    /// Finds the areas of the whole planet.
    pub fn new<S: Schema>(planet: &Planet<S>, rule: &impl Movement<S>) -> Self {
        let (tree, pricing) = (&planet.tree, Pricing::new(planet, rule));
        let allows = |from, to| pricing.ask(from, to).is_some();
        let can_enter = |&id: &NodeId| tree.neighbours(id).iter().any(|&from| allows(from, id));
        let mut members: Vec<_> = tree.leaves().filter(can_enter).collect();
        members.sort_unstable_by_key(|&id| u64::from(tree.site(id).cell));

        // `None` for a node in no area, and `NONE` for one whose area is not yet known.
        let mut by_node = vec![None; tree.blocks.len() * BLOCK];
        members.iter().for_each(|&id| by_node[id as usize] = Some(NONE));
        let (mut numbers, mut areas, mut stack) = (Vec::new(), Vec::new(), Vec::new());
        for id in members {
            if by_node[id as usize] == Some(NONE) {
                by_node[id as usize] = Some(areas.len() as u32);
                areas.push(Vec::new());
                stack.push(id);
            }
            while let Some(from) = stack.pop() {
                for &to in tree.neighbours(from) {
                    if by_node[to as usize] == Some(NONE) && (allows(from, to) || allows(to, from))
                    {
                        by_node[to as usize] = by_node[id as usize];
                        stack.push(to);
                    }
                }
            }
            let (cell, number) = (tree.site(id).cell, by_node[id as usize].unwrap_or(NONE));
            areas[number as usize].push(cell);
            numbers.push((cell, number));
        }
        Self { numbers, areas, version: planet.version() }
    }

    /// Finds the areas again, if they are [stale](Self::is_stale). Give it the same rule.
    pub fn update<S: Schema>(&mut self, planet: &Planet<S>, rule: &impl Movement<S>) {
        if self.is_stale(planet) {
            *self = Self::new(planet, rule);
        }
    }

    /// Whether the planet may have changed since, in any state or leaf.
    pub fn is_stale<S: Schema>(&self, planet: &Planet<S>) -> bool {
        self.version != planet.version()
    }

    /// The area of a leaf, if it is in one.
    pub fn area(&self, cell: CellIndex) -> Option<Area<'_>> {
        Some(Area(&self.areas[self.number(cell)? as usize]))
    }

    /// Whether two leaves are in the same area.
    pub fn are_connected(&self, a: CellIndex, b: CellIndex) -> bool {
        self.number(a).is_some_and(|number| self.number(b) == Some(number))
    }

    /// The areas, in the order of their labels: by resolution and then by index.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Area<'_>> {
        self.areas.iter().map(|cells| Area(cells))
    }

    /// How many areas there are.
    pub fn area_count(&self) -> usize {
        self.areas.len()
    }

    /// Whether it is certain that no route leads from `start` to `goal`, under the components' rule
    /// or one that forbids more. It is false if they are stale, or `start` is not a leaf.
    pub fn rules_out<S: Schema>(
        &self,
        planet: &Planet<S>,
        start: CellIndex,
        goal: CellIndex,
    ) -> bool {
        if start == goal || self.is_stale(planet) {
            return false;
        }
        if self.number(start).is_some() {
            return !self.are_connected(start, goal);
        }
        let beside = planet.neighbours(start);
        beside.is_ok_and(|mut beside| !beside.any(|leaf| self.are_connected(leaf.cell, goal)))
    }

    fn number(&self, cell: CellIndex) -> Option<u32> {
        Some(self.numbers[place_of(&self.numbers, cell, |entry| entry.0)?].1)
    }
}

impl fmt::Debug for Components {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Components").field("areas", &self.areas.len()).finish_non_exhaustive()
    }
}

/// One area of [`Components`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Area<'c>(&'c [CellIndex]);

impl<'c> Area<'c> {
    /// Its first leaf, which names it.
    pub fn label(self) -> CellIndex {
        self.0[0]
    }

    /// How many leaves it has.
    pub fn cell_count(self) -> usize {
        self.0.len()
    }

    /// Whether a leaf is in it.
    pub fn contains(self, cell: CellIndex) -> bool {
        place_of(self.0, cell, |&cell| cell).is_some()
    }

    /// Its leaves, by resolution and then by index.
    pub fn cells(self) -> impl ExactSizeIterator<Item = CellIndex> + use<'c> {
        self.0.iter().copied()
    }
}
