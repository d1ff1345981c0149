//! Arithmetic on floats that keeps the law of [`Subdivide`](crate::Subdivide) to the last bit.

use super::Family;
use crate::tree::BLOCK;

/// `f32` or `f64`.
pub trait Float: sealed::Precision {}

mod sealed {
    pub trait Precision: Copy + Into<f64> {
        fn nearest(value: f64) -> Self;

        /// The distance from its size to the next float towards zero. It must not be zero.
        fn last_place(self) -> f64;
    }
}

macro_rules! float {
    ($type:ty) => {
        impl Float for $type {}

        impl sealed::Precision for $type {
            fn nearest(value: f64) -> Self {
                value as Self
            }

            fn last_place(self) -> f64 {
                (self.abs() - self.abs().next_down()).into()
            }
        }
    };
}

float!(f32);
float!(f64);

impl Family {
    /// As [`share`](Self::share), for floats. Every amount becomes a whole number of units in the
    /// last place of `total`, so they add up to it exactly in any order, as with [`Iterator::sum`].
    ///
    /// An amount that has not the sign of `total` counts as none. If `total` is not finite, the
    /// middle child has it all.
    ///
    /// # Examples
    ///
    /// ```
    /// use hex_globe::{Family, Subdivide};
    ///
    /// hex_core::schema! {
    ///     pub struct Air { pub tonnes: f64 as TonnesField, pub celsius: f32 as CelsiusField }
    ///     filled = |air| air.tonnes > 0.0;
    /// }
    ///
    /// impl Subdivide for Air {
    ///     fn subdivide(parent: Self, family: &Family, children: &mut [Self]) {
    ///         Self::reconcile(parent, family, children);
    ///     }
    ///
    ///     fn aggregate(children: &[Self], family: &Family) -> Self {
    ///         let celsius = family.average_float(children.iter().map(|air| air.celsius));
    ///         Self { tonnes: children.iter().map(|air| air.tonnes).sum(), celsius }
    ///     }
    ///
    ///     fn reconcile(parent: Self, family: &Family, children: &mut [Self]) {
    ///         family.share_float(parent.tonnes, children, |air| &mut air.tonnes);
    ///         family.level_float(parent.celsius, children, |air| &mut air.celsius);
    ///     }
    /// }
    /// ```
    pub fn share_float<S, F: Float>(
        &self,
        total: F,
        children: &mut [S],
        amount: impl Fn(&mut S) -> &mut F,
    ) {
        let (sum, mut held) = (total.into(), self.gather(children, &amount));
        let mut amounts = [0_f64.copysign(sum); BLOCK];
        amounts[0] = sum;
        if sum.is_finite() && sum != 0.0 {
            let unit = total.last_place().copysign(sum);
            let units = sum / unit;
            // Amounts far above the total would overflow in its units, so they shrink alike first.
            held = held.map(|held| (held * sum.signum()).clamp(0.0, f64::MAX));
            let most = held.iter().copied().fold(sum.abs(), f64::max);
            let to_units =
                |held: f64| if most > sum.abs() { held / most * units } else { held / unit.abs() };
            let shared = self.shared(units as u64, held.map(|held| to_units(held) as u64));
            amounts = shared.map(|units| units as f64 * unit);
        }
        children
            .iter_mut()
            .zip(amounts)
            .for_each(|(child, shared)| *amount(child) = F::nearest(shared));
    }

    /// As [`average`](Self::average), for floats: the mean by area, rounded to the nearest.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_globe::{Family, Planet, PlanetConfig, Subdivide};
    /// # hex_core::schema! {
    /// #     pub struct Air { pub celsius: f32 as CelsiusField }
    /// #     filled = |air| air.celsius != 0.0;
    /// # }
    /// # impl Subdivide for Air {
    /// // In `impl Subdivide for Air`:
    /// fn aggregate(children: &[Self], family: &Family) -> Self {
    ///     Self { celsius: family.average_float(children.iter().map(|air| air.celsius)) }
    /// }
    /// # fn subdivide(parent: Self, _: &Family, all: &mut [Self]) { all.fill(parent) }
    /// # fn reconcile(parent: Self, _: &Family, all: &mut [Self]) { all.fill(parent) }
    /// # }
    /// # let mut planet = Planet::<Air>::new(PlanetConfig::with_seed(7))?;
    /// # let (parent, child) = ("801ffffffffffff".parse()?, "811fbffffffffff".parse()?);
    ///
    /// planet.set_cell(child, Air { celsius: 17.5 })?; // Its six siblings have 0.
    /// assert_eq!(planet.fetch_cell(parent)?.celsius, 2.5);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn average_float<F: Float>(&self, values: impl IntoIterator<Item = F>) -> F {
        let mut all = [0.0; BLOCK];
        all.iter_mut().zip(values).for_each(|(place, value)| *place = value.into());
        F::nearest(self.mean(&all).0)
    }

    /// Raises or lowers one `value` of the `children`, all alike, until their
    /// [`average_float`](Self::average_float) is `target` exactly.
    ///
    /// Large values have no bits fine enough to give a small mean. The child that is nearest to
    /// zero then takes the target itself, and others too if that is not enough.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_globe::{Family, Planet, PlanetConfig, Subdivide};
    /// # hex_core::schema! {
    /// #     pub struct Air { pub celsius: f32 as CelsiusField }
    /// #     filled = |air| air.celsius != 0.0;
    /// # }
    /// # impl Subdivide for Air {
    /// // In `impl Subdivide for Air`:
    /// fn reconcile(parent: Self, family: &Family, children: &mut [Self]) {
    ///     family.level_float(parent.celsius, children, |air| &mut air.celsius);
    /// }
    /// # fn subdivide(parent: Self, _: &Family, all: &mut [Self]) { all.fill(parent) }
    /// # fn aggregate(all: &[Self], family: &Family) -> Self {
    /// #     Self { celsius: family.average_float(all.iter().map(|air| air.celsius)) }
    /// # }
    /// # }
    /// # let mut planet = Planet::<Air>::new(PlanetConfig::with_seed(7))?;
    /// # let (parent, child) = ("801ffffffffffff".parse()?, "811fbffffffffff".parse()?);
    ///
    /// planet.set_cell(child, Air { celsius: 17.5 })?; // That makes its parent 2.5.
    /// planet.set_cell(parent, Air { celsius: 2.5 - 1.0 })?;
    /// assert_eq!(planet.fetch_cell(child)?.celsius, 17.5 - 1.0);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn level_float<S, F: Float>(
        &self,
        target: F,
        children: &mut [S],
        value: impl Fn(&mut S) -> &mut F,
    ) {
        let (start, goal) = (self.gather(children, &value), target.into());
        let levelled = self.levelled::<F>(start, goal).unwrap_or([goal; BLOCK]);
        children
            .iter_mut()
            .zip(levelled)
            .for_each(|(child, level)| *value(child) = F::nearest(level));
    }

    fn levelled<F: Float>(&self, start: [f64; BLOCK], goal: f64) -> Option<[f64; BLOCK]> {
        let (round, shares) = (|value| F::nearest(value).into(), self.shares());
        let is_level = |values: &_| round(self.mean(values).0).to_bits() == goal.to_bits();
        let mut values = start;
        // Moves some children alike, by what closes the gap.
        let shift = |values: &mut [f64; BLOCK], places: &[usize]| {
            let (mean, rest) = self.mean(values);
            let part =
                places.iter().map(|&place| shares[place]).sum::<f64>() / shares.iter().sum::<f64>();
            places.iter().for_each(|&place| {
                values[place] = round(values[place] + (goal - mean - rest) / part)
            });
        };
        let order = &mut [0, 1, 2, 3, 4, 5, 6][..self.len()];
        if is_level(&values) {
            return Some(values);
        }
        shift(&mut values, order);
        order.sort_by(|&a, &b| values[a].abs().total_cmp(&values[b].abs()));
        for pinned in 0..order.len() {
            if pinned > 0 {
                order[..pinned].iter().for_each(|&place| values[place] = goal);
                shift(&mut values, &order[pinned..]);
            }
            if !is_level(&values) {
                shift(&mut values, &order[..1]);
            }
            if is_level(&values) {
                return Some(values);
            }
        }
        None
    }

    fn gather<S, F: Float>(
        &self,
        children: &mut [S],
        value: impl Fn(&mut S) -> &mut F,
    ) -> [f64; BLOCK] {
        let mut values = [0.0; BLOCK];
        values.iter_mut().zip(children).for_each(|(place, child)| *place = (*value(child)).into());
        values
    }

    /// The weights, scaled so that a hexagon's is an eighth, which no sum can overflow.
    fn shares(&self) -> [f64; BLOCK] {
        let weights = self.weights();
        weights.map(|weight| weight as f64 / weights[1] as f64 / 8.0)
    }

    /// The mean by area, and what rounding it left over. Each operation's error is carried along,
    /// so a small child still counts beside large ones.
    fn mean(&self, values: &[f64; BLOCK]) -> (f64, f64) {
        if values[..self.len()].iter().all(|value| value.to_bits() == values[0].to_bits()) {
            return (values[0], 0.0);
        }
        let (mut sum, mut error, mut whole) = (0.0, 0.0, 0.0);
        for (&value, share) in values.iter().zip(self.shares()) {
            let (term, before) = (value * share, sum);
            (sum, whole) = (before + term, whole + share);
            let taken = sum - before;
            error += (before - (sum - taken)) + (term - taken) + libm::fma(value, share, -term);
        }
        let rough = sum / whole;
        let rest = (libm::fma(-rough, whole, sum) + error) / whole;
        if rest.is_finite() { (rough + rest, rest - (rough + rest - rough)) } else { (rough, 0.0) }
    }
}
