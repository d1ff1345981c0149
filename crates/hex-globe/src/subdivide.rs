//! How a cell's state passes to its children and back.

use std::ops::RangeInclusive;

use h3o::CellIndex;
use hex_core::{Cell, Schema};
use hex_terrain::{Ground, SpherePoint, SphereTerrain};

use crate::tree::{BLOCK, Kind};

/// A cell's state that can live on a [`Planet`](crate::Planet) whose leaves refine and coarsen. A
/// [`fixed`](crate::Planet::fixed) planet does not need it.
///
/// One law binds the methods: after `subdivide` or `reconcile`, `aggregate` gives the parent
/// exactly. An amount that `aggregate` sums is then conserved through every transition. Keep it in
/// 64 bits, as a base cell holds about 2^42 of the finest cells. Results must depend only on the
/// arguments. A debug build checks the law at every transition, and panics where it is broken.
///
/// # Examples
///
/// ```
/// use hex_globe::{Family, Site, Subdivide};
///
/// hex_core::schema! {
///     pub struct Herd { pub deer: u64 as DeerField }
///     filled = |herd| herd.deer > 0;
/// }
///
/// impl Subdivide for Herd {
///     fn initial(site: &Site) -> Self {
///         Self { deer: site.weight / 1000 }
///     }
///
///     fn subdivide(parent: Self, family: &Family, children: &mut [Self]) {
///         family.share(parent.deer, children, |herd| &mut herd.deer);
///     }
///
///     fn aggregate(children: &[Self], _: &Family) -> Self {
///         Self { deer: children.iter().map(|herd| herd.deer).sum() }
///     }
///
///     fn reconcile(parent: Self, family: &Family, children: &mut [Self]) {
///         family.share(parent.deer, children, |herd| &mut herd.deer);
///     }
/// }
/// ```
#[doc(alias("aggregate", "refine", "coarsen"))]
pub trait Subdivide: Schema {
    /// The state of a base cell on a new planet.
    fn initial(site: &Site) -> Self {
        let _ = site;
        Self::EMPTY
    }

    /// Fills in `children`, which start empty, for a parent with no detail to restore.
    fn subdivide(parent: Self, family: &Family, children: &mut [Self]);

    /// The parent that stands for `children`.
    fn aggregate(children: &[Self], family: &Family) -> Self;

    /// Brings `children`, as they were when they gave way, up to date with what their parent has
    /// become since. If the parent has not changed, they are restored without this call.
    fn reconcile(parent: Self, family: &Family, children: &mut [Self]);
}

/// The methods of a state's [`Subdivide`], held as values so that a planet needs no such bound.
#[derive(Clone, Copy)]
pub(crate) struct Laws<S> {
    pub(crate) initial: fn(&Site) -> S,
    subdivide: fn(S, &Family, &mut [S]),
    pub(crate) aggregate: fn(&[S], &Family) -> S,
    reconcile: fn(S, &Family, &mut [S]),
}

impl<S: Subdivide> Laws<S> {
    pub(crate) const OF_STATE: Self = Self {
        initial: S::initial,
        subdivide: S::subdivide,
        aggregate: S::aggregate,
        reconcile: S::reconcile,
    };
}

impl<S: Schema> Laws<S> {
    /// Fills in `children`, which are empty.
    pub(crate) fn subdivide(&self, parent: S, family: &Family, children: &mut [S]) {
        (self.subdivide)(parent, family, children);
        self.debug_check("subdivide", parent, family, children);
    }

    /// Brings kept `children` up to date, if their parent has changed.
    pub(crate) fn restore(&self, parent: S, family: &Family, children: &mut [S]) {
        if !(self.aggregate)(children, family).is_same(&parent) {
            (self.reconcile)(parent, family, children);
            self.debug_check("reconcile", parent, family, children);
        }
    }

    fn debug_check(&self, method: &str, parent: S, family: &Family, children: &[S]) {
        if cfg!(debug_assertions) {
            let again = (self.aggregate)(children, family);
            assert!(
                again.is_same(&parent),
                "`Subdivide` for {} breaks its law at cell {}: after `{method}` of {parent:?}, \
                 `aggregate` gives {again:?}. `Family` has arithmetic that is exact, for floats too",
                std::any::type_name::<S>(),
                family.parent().cell,
            );
        }
    }
}

/// Children copy their parent, and a parent is its middle child. When a parent has changed, so do
/// the children that were like it.
impl Subdivide for Cell {
    fn subdivide(parent: Self, _: &Family, children: &mut [Self]) {
        children.fill(parent);
    }

    fn aggregate(children: &[Self], _: &Family) -> Self {
        children[0]
    }

    fn reconcile(parent: Self, _: &Family, children: &mut [Self]) {
        let was = children[0];
        children.iter_mut().filter(|child| **child == was).for_each(|child| *child = parent);
    }
}

/// What never changes about a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Site {
    /// Its H3 index.
    pub cell: CellIndex,
    /// Its centre, which has the same bits on every platform.
    pub centre: SpherePoint,
    /// The terrain at its centre, in the detail of its resolution.
    pub ground: Ground,
    /// Its area, as the number of resolution 15 cells that it holds.
    pub weight: u64,
}

impl Site {
    pub(crate) fn new(cell: CellIndex, centre: SpherePoint, terrain: &dyn SphereTerrain) -> Self {
        let kind = Kind::of_leaf(cell);
        Self {
            cell,
            centre,
            ground: terrain.ground(centre, kind.resolution()),
            weight: kind.weight(),
        }
    }
}

/// A cell and its children.
#[derive(Clone, Debug)]
pub struct Family {
    parent: Site,
    children: [Site; BLOCK],
    len: usize,
}

impl Family {
    pub(crate) fn new(parent: Site, len: usize) -> Self {
        Self { parent, children: [parent; BLOCK], len }
    }

    pub(crate) fn children_mut(&mut self) -> &mut [Site] {
        &mut self.children[..self.len]
    }

    /// The parent.
    #[inline]
    pub fn parent(&self) -> &Site {
        &self.parent
    }

    /// The seven children, or a pentagon's six, in the order of their states. The middle one is
    /// first. Their weights add up to the parent's.
    #[inline]
    pub fn children(&self) -> &[Site] {
        &self.children[..self.len]
    }

    /// Makes one `amount` of the `children` add up to `total` exactly, changing them as little as
    /// it can: a gain is shared by area, and a loss in proportion to what each has.
    pub fn share<S>(&self, total: u64, children: &mut [S], amount: impl Fn(&mut S) -> &mut u64) {
        let (mut amounts, mut weights) = ([0; BLOCK], [0; BLOCK]);
        for (i, (child, site)) in children.iter_mut().zip(self.children()).enumerate() {
            (amounts[i], weights[i]) = (*amount(child), site.weight);
        }
        let held = amounts.iter().try_fold(0_u64, |sum, &amount| sum.checked_add(amount));
        let shared = match held.and_then(|held| total.checked_sub(held)) {
            Some(gain) => {
                let gains = apportion(gain, weights);
                std::array::from_fn(|i| amounts[i] + gains[i])
            }
            None => apportion(total, amounts),
        };
        children.iter_mut().zip(shared).for_each(|(child, shared)| *amount(child) = shared);
    }

    /// The mean by area, rounded down, of a value for each child. It suits what is measured per
    /// area, such as a temperature.
    pub fn average(&self, values: impl IntoIterator<Item = i32>) -> i32 {
        let weighted = (values.into_iter().zip(self.children()))
            .map(|(value, site)| i128::from(value) * i128::from(site.weight));
        weighted.sum::<i128>().div_euclid(self.parent.weight.into()) as i32
    }

    /// Raises or lowers a value for each child, all alike as far as `range` allows, until their
    /// [`average`](Self::average) is `target`. A target outside the range counts as its nearer end.
    ///
    /// # Panics
    ///
    /// If `range` is empty, or there is not one value for each child.
    pub fn level(&self, target: i32, values: &mut [i32], range: RangeInclusive<i32>) {
        assert_eq!(values.len(), self.len, "there must be one value for each child");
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
    let whole = u128::from(claims.iter().sum::<u64>());
    let (mut claimed, mut given) = (0, 0);
    claims.map(|claim| {
        claimed += u128::from(claim);
        let before = std::mem::replace(&mut given, (claimed * u128::from(total) / whole) as u64);
        given - before
    })
}
