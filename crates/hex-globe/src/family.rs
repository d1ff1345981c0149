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
///
/// # Examples
///
/// ```
/// # use hex_globe::{Family, Planet, PlanetConfig, Site, Subdivide};
/// # hex_core::schema! {
/// #     pub struct Sea { pub fish: u64 as FishField }
/// #     filled = |sea| sea.fish > 0;
/// # }
/// # impl Subdivide for Sea {
/// // In `impl Subdivide for Sea`:
/// fn initial(site: &Site) -> Self {
///     Self { fish: if site.ground.biome.is_sea() { site.weight } else { 0 } }
/// }
/// # fn subdivide(parent: Self, _: &Family, children: &mut [Self]) { children[0] = parent }
/// # fn aggregate(children: &[Self], _: &Family) -> Self { children[0] }
/// # fn reconcile(parent: Self, _: &Family, children: &mut [Self]) { children[0] = parent }
/// # }
///
/// let planet = Planet::<Sea>::new(PlanetConfig::with_seed(7))?;
/// assert!(planet.leaves().all(|leaf| (leaf.state.fish > 0) == leaf.ground.biome.is_sea()));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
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

/// A cell and its children, as the methods of [`Subdivide`](crate::Subdivide) are given them. Its
/// arithmetic is exact, so that no amount is made or lost when leaves refine and coarsen.
///
/// # Examples
///
/// ```
/// # use hex_globe::{Family, Planet, PlanetConfig, Subdivide, Viewpoint};
/// # hex_core::schema! {
/// #     pub struct Herd { pub deer: u64 as DeerField }
/// #     filled = |herd| herd.deer > 0;
/// # }
/// # impl Subdivide for Herd {
/// // In `impl Subdivide for Herd`:
/// fn subdivide(parent: Self, family: &Family, children: &mut [Self]) {
///     family.share(parent.deer, children, |herd| &mut herd.deer);
/// }
/// # fn aggregate(all: &[Self], _: &Family) -> Self {
/// #     Self { deer: all.iter().map(|it| it.deer).sum() }
/// # }
/// # fn reconcile(it: Self, family: &Family, all: &mut [Self]) {
/// #     Self::subdivide(it, family, all)
/// # }
/// # }
///
/// let mut planet = Planet::<Herd>::new(PlanetConfig::with_seed(7))?;
/// planet.fill(|_| Herd { deer: 1000 });
/// planet.settle(&[Viewpoint::new(0.0, 0.0, 30_000_000.0)?])?;
/// assert_eq!(planet.leaves().map(|leaf| leaf.state.deer).sum::<u64>(), 122 * 1000);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Family {
    cell: CellIndex,
    kind: Kind,
    sites: OnceLock<Sites>,
    /// The terrain and the radius from which to work out `sites`, if they were not given. That is
    /// done only when they are read: most states need only weights, and the sites would make an
    /// import many times slower.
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
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_globe::{Family, Planet, PlanetConfig, Site, Subdivide};
    /// # hex_core::schema! {
    /// #     pub struct Hill { pub mm: i32 as MmField }
    /// #     filled = |hill| hill.mm != 0;
    /// # }
    /// # impl Subdivide for Hill {
    /// // In `impl Subdivide for Hill`, whose state is always its own cell's height:
    /// fn aggregate(_: &[Self], family: &Family) -> Self {
    ///     Self { mm: family.parent().ground.height_mm }
    /// }
    /// # fn initial(site: &Site) -> Self { Self { mm: site.ground.height_mm } }
    /// # fn subdivide(_: Self, family: &Family, all: &mut [Self]) {
    /// #     all.iter_mut().zip(family.children()).for_each(|(it, at)| *it = Self::initial(at));
    /// # }
    /// # fn reconcile(_: Self, _: &Family, _: &mut [Self]) {}
    /// # }
    ///
    /// let planet = Planet::<Hill>::new(PlanetConfig::with_seed(7).resolution(1))?;
    /// # let base: Planet = Planet::new(PlanetConfig::with_seed(7))?;
    /// # let refined = base.leaf_at(0.0, 0.0)?;
    /// assert_eq!(planet.fetch_cell(refined.cell)?.mm, refined.ground.height_mm);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline]
    pub fn parent(&self) -> &Site {
        &self.sites().parent
    }

    /// The seven children, or a pentagon's six, in the order of their states. The middle one is
    /// first. Their weights add up to the parent's.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_globe::{Family, Planet, PlanetConfig, Site, Subdivide};
    /// # hex_core::schema! {
    /// #     pub struct Plot { pub size: u64 as SizeField }
    /// #     filled = |plot| plot.size > 0;
    /// # }
    /// # impl Subdivide for Plot {
    /// // In `impl Subdivide for Plot`:
    /// fn subdivide(_: Self, family: &Family, children: &mut [Self]) {
    ///     for (child, site) in children.iter_mut().zip(family.children()) {
    ///         child.size = site.weight;
    ///     }
    /// }
    /// # fn initial(site: &Site) -> Self { Self { size: site.weight } }
    /// # fn aggregate(all: &[Self], _: &Family) -> Self {
    /// #     Self { size: all.iter().map(|it| it.size).sum() }
    /// # }
    /// # fn reconcile(_: Self, _: &Family, _: &mut [Self]) {}
    /// # }
    ///
    /// let planet = Planet::<Plot>::new(PlanetConfig::with_seed(7).resolution(1))?;
    /// assert!(planet.leaves().all(|leaf| leaf.state.size == leaf.weight));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline]
    pub fn children(&self) -> &[Site] {
        &self.sites().children[..self.len()]
    }

    /// Makes one `amount` of the `children` add up to `total` exactly, changing them as little as
    /// it can: a gain is shared by area, and a loss in proportion to what each has.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_globe::{Family, Planet, PlanetConfig, Subdivide};
    /// # hex_core::schema! {
    /// #     pub struct Herd { pub deer: u64 as DeerField }
    /// #     filled = |herd| herd.deer > 0;
    /// # }
    /// # impl Subdivide for Herd {
    /// // In `impl Subdivide for Herd`:
    /// fn reconcile(parent: Self, family: &Family, children: &mut [Self]) {
    ///     family.share(parent.deer, children, |herd| &mut herd.deer);
    /// }
    /// # fn aggregate(all: &[Self], _: &Family) -> Self {
    /// #     Self { deer: all.iter().map(|it| it.deer).sum() }
    /// # }
    /// # fn subdivide(it: Self, family: &Family, all: &mut [Self]) {
    /// #     Self::reconcile(it, family, all)
    /// # }
    /// # }
    /// # let mut planet = Planet::<Herd>::new(PlanetConfig::with_seed(7))?;
    /// # let (parent, child) = ("801ffffffffffff".parse()?, "811fbffffffffff".parse()?);
    ///
    /// planet.set_cell(child, Herd { deer: 50 })?;
    /// planet.set_cell(parent, Herd { deer: 50 + 70 })?;
    /// assert_eq!(planet.fetch_cell(child)?.deer, 50 + 10);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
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
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_globe::{Family, Planet, PlanetConfig, Subdivide};
    /// # hex_core::schema! {
    /// #     pub struct Air { pub heat: i32 as HeatField }
    /// #     filled = |air| air.heat != 0;
    /// # }
    /// # impl Subdivide for Air {
    /// // In `impl Subdivide for Air`:
    /// fn aggregate(children: &[Self], family: &Family) -> Self {
    ///     Self { heat: family.average(children.iter().map(|air| air.heat)) }
    /// }
    /// # fn subdivide(parent: Self, _: &Family, all: &mut [Self]) { all.fill(parent) }
    /// # fn reconcile(parent: Self, _: &Family, all: &mut [Self]) { all.fill(parent) }
    /// # }
    /// # let mut planet = Planet::<Air>::new(PlanetConfig::with_seed(7))?;
    /// # let (parent, child) = ("801ffffffffffff".parse()?, "811fbffffffffff".parse()?);
    ///
    /// planet.set_cell(child, Air { heat: 70 })?; // Its six siblings have 0.
    /// assert_eq!(planet.fetch_cell(parent)?.heat, 10);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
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
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_globe::{Family, Planet, PlanetConfig, Subdivide};
    /// # hex_core::schema! {
    /// #     pub struct Air { pub heat: i32 as HeatField }
    /// #     filled = |air| air.heat != 0;
    /// # }
    /// # impl Subdivide for Air {
    /// // In `impl Subdivide for Air`:
    /// fn reconcile(parent: Self, family: &Family, children: &mut [Self]) {
    ///     let mut heats: Vec<_> = children.iter().map(|air| air.heat).collect();
    ///     family.level(parent.heat, &mut heats, -1000..=1000);
    ///     children.iter_mut().zip(heats).for_each(|(air, heat)| air.heat = heat);
    /// }
    /// # fn subdivide(parent: Self, _: &Family, all: &mut [Self]) { all.fill(parent) }
    /// # fn aggregate(all: &[Self], family: &Family) -> Self {
    /// #     Self { heat: family.average(all.iter().map(|air| air.heat)) }
    /// # }
    /// # }
    /// # let mut planet = Planet::<Air>::new(PlanetConfig::with_seed(7))?;
    /// # let (parent, child) = ("801ffffffffffff".parse()?, "811fbffffffffff".parse()?);
    ///
    /// planet.set_cell(child, Air { heat: 70 })?; // That makes its parent 10.
    /// planet.set_cell(parent, Air { heat: 10 + 5 })?;
    /// assert_eq!(planet.fetch_cell(child)?.heat, 70 + 5);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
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
