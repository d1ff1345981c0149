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
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::Cell;
    /// # use hex_globe::{Leaf, Planet, PlanetConfig};
    /// # use hex_globe::path::{Components, Walkable};
    /// # let planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
    /// # let is_open: fn(Leaf<Cell>) -> bool = |leaf| leaf.state.color == 0;
    /// # let walk = Walkable::new(is_open);
    /// let areas = Components::new(&planet, &walk);
    /// assert!(areas.iter().map(|area| area.cell_count()).eq([planet.leaf_count()]));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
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
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::Cell;
    /// # use hex_globe::{Leaf, Planet, PlanetConfig};
    /// # use hex_globe::path::{Components, Walkable};
    /// # let mut planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
    /// # let paris = planet.leaf_at(48.9, 2.3)?.cell;
    /// # let wall = Cell { color: 1, height: 0, age: 0 };
    /// # let is_open: fn(Leaf<Cell>) -> bool = |leaf| leaf.state.color == 0;
    /// # let walk = Walkable::new(is_open);
    /// let mut areas = Components::new(&planet, &walk);
    /// planet.set_state(paris, wall)?;
    /// areas.update(&planet, &walk);
    /// assert_eq!(areas.area(paris), None);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn update<S: Schema>(&mut self, planet: &Planet<S>, rule: &impl Movement<S>) {
        if self.is_stale(planet) {
            *self = Self::new(planet, rule);
        }
    }

    /// Whether the planet may have changed since, in any state or leaf.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::Cell;
    /// # use hex_globe::{Leaf, Planet, PlanetConfig};
    /// # use hex_globe::path::{Components, Walkable};
    /// # let mut planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
    /// # let paris = planet.leaf_at(48.9, 2.3)?.cell;
    /// # let wall = Cell { color: 1, height: 0, age: 0 };
    /// # let is_open: fn(Leaf<Cell>) -> bool = |leaf| leaf.state.color == 0;
    /// # let walk = Walkable::new(is_open);
    /// let areas = Components::new(&planet, &walk);
    /// planet.set_state(paris, wall)?;
    /// assert!(areas.is_stale(&planet));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn is_stale<S: Schema>(&self, planet: &Planet<S>) -> bool {
        self.version != planet.version()
    }

    /// The area of a leaf, if it is in one.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::Cell;
    /// # use hex_globe::{Leaf, Planet, PlanetConfig};
    /// # use hex_globe::path::{Components, Walkable};
    /// # let mut planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
    /// # let paris = planet.leaf_at(48.9, 2.3)?.cell;
    /// # let wall = Cell { color: 1, height: 0, age: 0 };
    /// # let is_open: fn(Leaf<Cell>) -> bool = |leaf| leaf.state.color == 0;
    /// # let walk = Walkable::new(is_open);
    /// # let ring: Vec<_> = planet.neighbours(paris)?.map(|leaf| leaf.cell).collect();
    /// # ring.into_iter().try_for_each(|cell| planet.set_state(cell, wall))?;
    /// # let areas = Components::new(&planet, &walk);
    /// // In `areas`, a ring of walls cuts the leaf `paris` off from the rest of the planet.
    /// assert!(areas.area(paris).is_some());
    /// assert!(planet.neighbours(paris)?.all(|leaf| areas.area(leaf.cell).is_none()));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn area(&self, cell: CellIndex) -> Option<Area<'_>> {
        Some(Area(&self.areas[self.number(cell)? as usize]))
    }

    /// Whether two leaves are in the same area.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::Cell;
    /// # use hex_globe::{Leaf, Planet, PlanetConfig};
    /// # use hex_globe::path::{Components, Walkable};
    /// # let mut planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
    /// # let paris = planet.leaf_at(48.9, 2.3)?.cell;
    /// # let pole = planet.leaf_at(-90.0, 0.0)?.cell;
    /// # let wall = Cell { color: 1, height: 0, age: 0 };
    /// # let is_open: fn(Leaf<Cell>) -> bool = |leaf| leaf.state.color == 0;
    /// # let walk = Walkable::new(is_open);
    /// # let ring: Vec<_> = planet.neighbours(paris)?.map(|leaf| leaf.cell).collect();
    /// # ring.into_iter().try_for_each(|cell| planet.set_state(cell, wall))?;
    /// # let areas = Components::new(&planet, &walk);
    /// // In `areas`, a ring of walls cuts the leaf `paris` off from the rest of the planet.
    /// let quito = planet.leaf_at(0.0, -78.5)?.cell;
    /// assert!(areas.are_connected(quito, pole) && !areas.are_connected(paris, pole));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn are_connected(&self, a: CellIndex, b: CellIndex) -> bool {
        self.number(a).is_some_and(|number| self.number(b) == Some(number))
    }

    /// The areas, in the order of their labels: by resolution and then by index.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::Cell;
    /// # use hex_globe::{Leaf, Planet, PlanetConfig};
    /// # use hex_globe::path::{Components, Walkable};
    /// # let mut planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
    /// # let pole = planet.leaf_at(-90.0, 0.0)?.cell;
    /// # let paris = planet.leaf_at(48.9, 2.3)?.cell;
    /// # let wall = Cell { color: 1, height: 0, age: 0 };
    /// # let is_open: fn(Leaf<Cell>) -> bool = |leaf| leaf.state.color == 0;
    /// # let walk = Walkable::new(is_open);
    /// # let ring: Vec<_> = planet.neighbours(paris)?.map(|leaf| leaf.cell).collect();
    /// # ring.into_iter().try_for_each(|cell| planet.set_state(cell, wall))?;
    /// # let areas = Components::new(&planet, &walk);
    /// // In `areas`, a ring of walls cuts the leaf `paris` off from the rest of the planet.
    /// let largest = areas.iter().max_by_key(|area| area.cell_count()).unwrap();
    /// assert!(largest.contains(pole));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Area<'_>> {
        self.areas.iter().map(|cells| Area(cells))
    }

    /// How many areas there are.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::Cell;
    /// # use hex_globe::{Leaf, Planet, PlanetConfig};
    /// # use hex_globe::path::{Components, Walkable};
    /// # let mut planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
    /// # let paris = planet.leaf_at(48.9, 2.3)?.cell;
    /// # let wall = Cell { color: 1, height: 0, age: 0 };
    /// # let is_open: fn(Leaf<Cell>) -> bool = |leaf| leaf.state.color == 0;
    /// # let walk = Walkable::new(is_open);
    /// # let ring: Vec<_> = planet.neighbours(paris)?.map(|leaf| leaf.cell).collect();
    /// # ring.into_iter().try_for_each(|cell| planet.set_state(cell, wall))?;
    /// # let areas = Components::new(&planet, &walk);
    /// // In `areas`, a ring of walls cuts the leaf `paris` off from the rest of the planet.
    /// assert_eq!(areas.area_count(), 2);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn area_count(&self) -> usize {
        self.areas.len()
    }

    /// Whether it is certain that no route leads from `start` to `goal`, under the components' rule
    /// or one that forbids more. It is false if they are stale, or `start` is not a leaf.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::Cell;
    /// # use hex_globe::{Leaf, Planet, PlanetConfig};
    /// # use hex_globe::path::{Components, Walkable};
    /// # let mut planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
    /// # let paris = planet.leaf_at(48.9, 2.3)?.cell;
    /// # let pole = planet.leaf_at(-90.0, 0.0)?.cell;
    /// # let beside = planet.neighbours(paris)?.next().unwrap().cell;
    /// # let wall = Cell { color: 1, height: 0, age: 0 };
    /// # let is_open: fn(Leaf<Cell>) -> bool = |leaf| leaf.state.color == 0;
    /// # let walk = Walkable::new(is_open);
    /// # let ring: Vec<_> = planet.neighbours(paris)?.map(|leaf| leaf.cell).collect();
    /// # ring.into_iter().try_for_each(|cell| planet.set_state(cell, wall))?;
    /// # let areas = Components::new(&planet, &walk);
    /// // In `areas`, a ring of walls cuts the leaf `paris` off from the rest of the planet.
    /// assert!(areas.rules_out(&planet, pole, paris));
    /// assert!(!areas.rules_out(&planet, beside, paris)); // A unit may step off a wall.
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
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
///
/// # Examples
///
/// ```
/// # use hex_core::Cell;
/// # use hex_globe::{Leaf, Planet, PlanetConfig};
/// # use hex_globe::path::{Components, Walkable};
/// # let mut planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
/// # let paris = planet.leaf_at(48.9, 2.3)?.cell;
/// # let wall = Cell { color: 1, height: 0, age: 0 };
/// # let is_open: fn(Leaf<Cell>) -> bool = |leaf| leaf.state.color == 0;
/// # let walk = Walkable::new(is_open);
/// # let ring: Vec<_> = planet.neighbours(paris)?.map(|leaf| leaf.cell).collect();
/// # ring.into_iter().try_for_each(|cell| planet.set_state(cell, wall))?;
/// # let areas = Components::new(&planet, &walk);
/// // In `areas`, a ring of walls cuts the leaf `paris` off from the rest of the planet.
/// let island = areas.area(paris).unwrap();
/// assert_eq!((island.label(), island.cell_count()), (paris, 1));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Area<'c>(&'c [CellIndex]);

impl<'c> Area<'c> {
    /// Its first leaf, which names it.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::Cell;
    /// # use hex_globe::{Leaf, Planet, PlanetConfig};
    /// # use hex_globe::path::{Components, Walkable};
    /// # let mut planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
    /// # let pole = planet.leaf_at(-90.0, 0.0)?.cell;
    /// # let paris = planet.leaf_at(48.9, 2.3)?.cell;
    /// # let wall = Cell { color: 1, height: 0, age: 0 };
    /// # let is_open: fn(Leaf<Cell>) -> bool = |leaf| leaf.state.color == 0;
    /// # let walk = Walkable::new(is_open);
    /// # let ring: Vec<_> = planet.neighbours(paris)?.map(|leaf| leaf.cell).collect();
    /// # ring.into_iter().try_for_each(|cell| planet.set_state(cell, wall))?;
    /// # let areas = Components::new(&planet, &walk);
    /// // In `areas`, a ring of walls cuts the leaf `paris` off from the rest of the planet.
    /// let mainland = areas.area(pole).unwrap();
    /// assert_eq!(areas.area(mainland.label()), Some(mainland));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn label(self) -> CellIndex {
        self.0[0]
    }

    /// How many leaves it has.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::Cell;
    /// # use hex_globe::{Leaf, Planet, PlanetConfig};
    /// # use hex_globe::path::{Components, Walkable};
    /// # let mut planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
    /// # let pole = planet.leaf_at(-90.0, 0.0)?.cell;
    /// # let paris = planet.leaf_at(48.9, 2.3)?.cell;
    /// # let wall = Cell { color: 1, height: 0, age: 0 };
    /// # let is_open: fn(Leaf<Cell>) -> bool = |leaf| leaf.state.color == 0;
    /// # let walk = Walkable::new(is_open);
    /// # let ring: Vec<_> = planet.neighbours(paris)?.map(|leaf| leaf.cell).collect();
    /// # ring.into_iter().try_for_each(|cell| planet.set_state(cell, wall))?;
    /// # let areas = Components::new(&planet, &walk);
    /// // In `areas`, a ring of walls cuts the leaf `paris` off from the rest of the planet.
    /// assert_eq!(areas.area(pole).unwrap().cell_count(), 122 - 7);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn cell_count(self) -> usize {
        self.0.len()
    }

    /// Whether a leaf is in it.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::Cell;
    /// # use hex_globe::{Leaf, Planet, PlanetConfig};
    /// # use hex_globe::path::{Components, Walkable};
    /// # let mut planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
    /// # let paris = planet.leaf_at(48.9, 2.3)?.cell;
    /// # let pole = planet.leaf_at(-90.0, 0.0)?.cell;
    /// # let wall = Cell { color: 1, height: 0, age: 0 };
    /// # let is_open: fn(Leaf<Cell>) -> bool = |leaf| leaf.state.color == 0;
    /// # let walk = Walkable::new(is_open);
    /// # let ring: Vec<_> = planet.neighbours(paris)?.map(|leaf| leaf.cell).collect();
    /// # ring.into_iter().try_for_each(|cell| planet.set_state(cell, wall))?;
    /// # let areas = Components::new(&planet, &walk);
    /// // In `areas`, a ring of walls cuts the leaf `paris` off from the rest of the planet.
    /// assert!(!areas.area(pole).unwrap().contains(paris));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn contains(self, cell: CellIndex) -> bool {
        place_of(self.0, cell, |&cell| cell).is_some()
    }

    /// Its leaves, by resolution and then by index.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::Cell;
    /// # use hex_globe::{Leaf, Planet, PlanetConfig};
    /// # use hex_globe::path::{Components, Walkable};
    /// # let mut planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
    /// # let paris = planet.leaf_at(48.9, 2.3)?.cell;
    /// # let wall = Cell { color: 1, height: 0, age: 0 };
    /// # let is_open: fn(Leaf<Cell>) -> bool = |leaf| leaf.state.color == 0;
    /// # let walk = Walkable::new(is_open);
    /// # let ring: Vec<_> = planet.neighbours(paris)?.map(|leaf| leaf.cell).collect();
    /// # ring.into_iter().try_for_each(|cell| planet.set_state(cell, wall))?;
    /// # let areas = Components::new(&planet, &walk);
    /// // In `areas`, a ring of walls cuts the leaf `paris` off from the rest of the planet.
    /// assert!(areas.area(paris).unwrap().cells().eq([paris]));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn cells(self) -> impl ExactSizeIterator<Item = CellIndex> + use<'c> {
        self.0.iter().copied()
    }
}
