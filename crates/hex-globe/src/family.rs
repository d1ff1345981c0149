//! A cell and its children, and exact arithmetic between their states.

mod floats;

use std::ops::RangeInclusive;
use std::sync::{Arc, OnceLock};

use h3o::CellIndex;
use hex_terrain::{Ground, SpherePoint, SphereTerrain};

pub use self::floats::Float;
use crate::tree::{BLOCK, Kind};
use crate::{lattice, sides};

/// What never changes about a cell.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Site {
    /// Its H3 index.
    pub cell: CellIndex,
    /// Its centre, which has the same bits on every platform.
    pub centre: SpherePoint,
    /// The terrain at its centre, in the detail of its resolution.
    pub ground: Ground,
    /// The number of resolution 15 cells that it holds. The weights of children add up exactly to
    /// their parent's, so this is the area to conserve amounts with.
    pub weight: u64,
    /// The true area of its H3 cell at sea level, to seven digits. Cells of one resolution differ
    /// in this by up to a factor of two.
    pub area_m2: f64,
}

/// An area is never NaN.
impl Eq for Site {}

impl Site {
    pub(crate) fn new(
        cell: CellIndex,
        centre: SpherePoint,
        terrain: &dyn SphereTerrain,
        radius_m: f64,
    ) -> Self {
        let kind = Kind::of_leaf(cell);
        // The planet keeps areas in 32 bits, and a site is the same wherever it comes from.
        let area_m2 = ((lattice::area(cell, centre) * radius_m * radius_m) as f32).into();
        let ground = terrain.ground(centre, kind.resolution());
        Self { cell, centre, ground, weight: kind.weight(), area_m2 }
    }
}

/// A cell and its children.
#[derive(Clone, Debug)]
pub struct Family {
    cell: CellIndex,
    kind: Kind,
    sites: OnceLock<Sites>,
    /// The terrain and the radius to work the sites out from, if they were not given. Most states
    /// need only weights, and the sites would cost an import many times what it does.
    globe: Option<(Arc<dyn SphereTerrain>, f64)>,
}

#[derive(Clone, Debug)]
struct Sites {
    parent: Site,
    children: [Site; BLOCK],
}

impl Sites {
    fn below(parent: Site, terrain: &dyn SphereTerrain, radius_m: f64) -> Self {
        let middle = sides::children(parent.cell).next().expect("a cell has a middle child");
        let (kind, mut around) = (Kind::of_leaf(parent.cell), [middle; 6]);
        around.iter_mut().zip(sides::around(middle)).for_each(|(place, cell)| *place = cell);
        let (around, mut children) = (&around[..kind.side_count()], [parent; BLOCK]);
        let centres = lattice::centres_around(middle, parent.centre, around);
        for (&cell, centre) in around.iter().zip(centres).chain([(&middle, parent.centre)]) {
            children[kind.place_of(cell)] = Site::new(cell, centre, terrain, radius_m);
        }
        Self { parent, children }
    }
}

impl Family {
    pub(crate) fn below(parent: Site, terrain: &dyn SphereTerrain, radius_m: f64) -> Self {
        Self::surveyed(Sites::below(parent, terrain, radius_m))
    }

    pub(crate) fn of_sites(parent: Site, sites: impl Iterator<Item = Site>) -> Self {
        let mut children = [parent; BLOCK];
        children.iter_mut().zip(sites).for_each(|(child, site)| *child = site);
        Self::surveyed(Sites { parent, children })
    }

    #[inline]
    pub(crate) fn unsurveyed(
        cell: CellIndex,
        terrain: Arc<dyn SphereTerrain>,
        radius_m: f64,
    ) -> Self {
        Self {
            cell,
            kind: Kind::of_leaf(cell),
            sites: OnceLock::new(),
            globe: Some((terrain, radius_m)),
        }
    }

    fn surveyed(sites: Sites) -> Self {
        let cell = sites.parent.cell;
        Self { cell, kind: Kind::of_leaf(cell), sites: sites.into(), globe: None }
    }

    /// The parent's index.
    pub(crate) fn cell(&self) -> CellIndex {
        self.cell
    }

    /// How many children there are.
    #[inline]
    pub(crate) fn len(&self) -> usize {
        1 + self.kind.side_count()
    }

    #[inline]
    fn sites(&self) -> &Sites {
        self.sites.get_or_init(|| {
            let (terrain, radius_m) = self.globe.as_ref().expect("a family has sites or a terrain");
            let parent = Site::new(self.cell, lattice::centre(self.cell), &**terrain, *radius_m);
            Sites::below(parent, &**terrain, *radius_m)
        })
    }

    /// The weight of each child, and 0 for the one that a pentagon lacks.
    #[inline]
    fn weights(&self) -> [u64; BLOCK] {
        let outer = Kind::weight_at(self.kind.resolution() + 1);
        let mut weights = std::array::from_fn(|place| if place < self.len() { outer } else { 0 });
        weights[0] = self.kind.weight() - self.kind.side_count() as u64 * outer;
        weights
    }

    /// The parent.
    #[inline]
    pub fn parent(&self) -> &Site {
        &self.sites().parent
    }

    /// The seven children, or a pentagon's six, in the order of their states. The middle one is
    /// first. Their weights add up to the parent's.
    #[inline]
    pub fn children(&self) -> &[Site] {
        &self.sites().children[..self.len()]
    }

    /// Makes one `amount` of the `children` add up to `total` exactly, changing them as little as
    /// it can: a gain is shared by area, and a loss in proportion to what each has.
    pub fn share<S>(&self, total: u64, children: &mut [S], amount: impl Fn(&mut S) -> &mut u64) {
        let mut amounts = [0; BLOCK];
        amounts.iter_mut().zip(&mut *children).for_each(|(held, child)| *held = *amount(child));
        let shared = self.shared(total, amounts);
        children.iter_mut().zip(shared).for_each(|(child, shared)| *amount(child) = shared);
    }

    /// The `amounts`, changed to add up to `total`.
    fn shared(&self, total: u64, amounts: [u64; BLOCK]) -> [u64; BLOCK] {
        let held = amounts.iter().try_fold(0_u64, |sum, &amount| sum.checked_add(amount));
        match held.and_then(|held| total.checked_sub(held)) {
            Some(gain) => {
                // Equal weights count as 1 each, which keeps the arithmetic within 64 bits.
                let claims = if self.kind.is_pentagon() { self.weights() } else { [1; BLOCK] };
                let gains = apportion(gain, claims);
                std::array::from_fn(|i| amounts[i] + gains[i])
            }
            None => apportion(total, amounts),
        }
    }

    /// The mean by area, rounded down, of a value for each child. It suits what is measured per
    /// area, such as a temperature.
    pub fn average(&self, values: impl IntoIterator<Item = i32>) -> i32 {
        let weighted = (values.into_iter().zip(self.weights()))
            .map(|(value, weight)| i128::from(value) * i128::from(weight));
        weighted.sum::<i128>().div_euclid(self.kind.weight().into()) as i32
    }

    /// Raises or lowers a value for each child, all alike as far as `range` allows, until their
    /// [`average`](Self::average) is `target`. A target outside the range counts as its nearer end.
    ///
    /// # Panics
    ///
    /// If `range` is empty, or there is not one value for each child.
    pub fn level(&self, target: i32, values: &mut [i32], range: RangeInclusive<i32>) {
        assert_eq!(values.len(), self.len(), "there must be one value for each child");
        let within =
            |value: i64| value.clamp((*range.start()).into(), (*range.end()).into()) as i32;
        let (target, mut gap) = (within(target.into()), 0);
        loop {
            values.iter_mut().for_each(|value| *value = within(i64::from(*value) + gap));
            gap = i64::from(target) - i64::from(self.average(values.iter().copied()));
            if gap == 0 {
                return;
            }
        }
    }
}

/// Splits `total` in proportion to `claims`, which are not all zero. Rounding the running sum, and
/// not each part, leaves no remainder.
fn apportion(total: u64, mut claims: [u64; BLOCK]) -> [u64; BLOCK] {
    if claims.iter().try_fold(0_u64, |sum, &claim| sum.checked_add(claim)).is_none() {
        claims = claims.map(|claim| claim / 8);
    }
    let whole: u64 = claims.iter().sum();
    let (mut claimed, mut given) = (0, 0);
    claims.map(|claim| {
        claimed += claim;
        let due = match claimed.checked_mul(total) {
            Some(product) => product / whole,
            None => (u128::from(claimed) * u128::from(total) / u128::from(whole)) as u64,
        };
        due - std::mem::replace(&mut given, due)
    })
}
