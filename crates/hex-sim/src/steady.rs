//! Telling steady rules apart, and remembering something for each.

use std::any::Any;
use std::fmt;

use hex_core::FieldSet;

/// A copy of a rule that uses neither the tick nor random values. See
/// [`Simulation::steady`](crate::Simulation::steady).
///
/// A world remembers what has settled under each of the last 16 such rules, which it tells apart
/// by these copies. Another rule or other parameters start with everything awake.
///
/// # Examples
///
/// ```
/// use hex_core::{FieldSet, HeightField};
/// use hex_sim::Steady;
///
/// #[derive(Clone, PartialEq)]
/// struct Erosion(u8);
///
/// assert_eq!(Steady::of(&Erosion(3)), Steady::of(&Erosion(3)));
/// assert_ne!(Steady::of(&Erosion(3)), Steady::of(&Erosion(4)));
/// // This one sleeps through decay, and through writes to colours.
/// let steady = Steady::of(&Erosion(3)).using(FieldSet::of::<HeightField>());
/// ```
pub struct Steady {
    rule: Box<dyn Any + Send + Sync>,
    equals: fn(&dyn Any, &dyn Any) -> bool,
    pub(crate) fields: FieldSet,
}

impl Steady {
    /// A copy of `rule`, by which a world recognises it in later steps.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_sim::*;
    /// let [a, b] = ["B2/S34H", "34/2H"].map(|text| text.parse::<LifeRule>().unwrap());
    /// assert_eq!(Steady::of(&a), Steady::of(&b)); // Equal rules share what has settled.
    /// ```
    pub fn of<Rule: Clone + PartialEq + Send + Sync + 'static>(rule: &Rule) -> Self {
        let equals = |a: &dyn Any, b: &dyn Any| a.downcast_ref::<Rule>() == b.downcast_ref();
        Self { rule: Box::new(rule.clone()), equals, fields: FieldSet::ALL }
    }

    /// Promises that the rule reads and changes no fields but these. It can then sleep through
    /// changes to the others, and through ageing unless the age is among them.
    ///
    /// # Examples
    ///
    /// ```
    /// # use {hex_core::*, hex_sim::*};
    /// #[derive(Clone, PartialEq)]
    /// struct Erosion;
    ///
    /// // What `Simulation::steady` answers for a rule that only moves heights.
    /// let heights_only = Steady::of(&Erosion).using(FieldSet::of::<HeightField>());
    /// assert_ne!(heights_only, Steady::of(&Erosion));
    /// ```
    #[must_use]
    pub fn using(self, fields: FieldSet) -> Self {
        Self { fields, ..self }
    }
}

impl PartialEq for Steady {
    fn eq(&self, other: &Self) -> bool {
        self.fields == other.fields && (self.equals)(&*self.rule, &*other.rule)
    }
}

impl fmt::Debug for Steady {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Steady").finish_non_exhaustive()
    }
}

/// What a stepper remembers for each of the latest 16 steady rules.
#[derive(Debug)]
pub struct Sleepers<T>(Vec<(Steady, T)>);

impl<T> Sleepers<T> {
    const REMEMBERED: usize = 16;

    /// What is remembered for a rule.
    pub fn get(&self, rule: &Steady) -> Option<&T> {
        self.0.iter().find(|(known, _)| known == rule).map(|(_, memory)| memory)
    }

    /// Takes out what is remembered for a rule.
    pub fn take(&mut self, rule: &Steady) -> Option<T> {
        let place = self.0.iter().position(|(known, _)| known == rule)?;
        Some(self.0.remove(place).1)
    }

    /// Remembers something for a rule, in place of what was remembered for it. If there are too many
    /// rules, it forgets the one that was stepped longest ago.
    pub fn keep(&mut self, rule: Steady, memory: T) {
        self.take(&rule);
        if self.0.len() == Self::REMEMBERED {
            self.0.remove(0);
        }
        self.0.push((rule, memory));
    }

    /// What is remembered for each rule, oldest first.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.0.iter_mut().map(|(_, memory)| memory)
    }
}

impl<T> Default for Sleepers<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rule_that_is_kept_again_takes_one_place() {
        let mut sleepers = Sleepers::default();
        sleepers.keep(Steady::of(&"other"), 0);
        (1..=40).for_each(|memory| sleepers.keep(Steady::of(&"same"), memory));
        assert!(sleepers.iter_mut().map(|memory| *memory).eq([0, 40]));
    }
}
