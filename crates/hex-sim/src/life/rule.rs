//! A birth and survival rule, and what it does to one cell.

use std::any::TypeId;
use std::hint::select_unpredictable;

use hex_core::__private::FieldVisitor;
use hex_core::{Cell, Field, FieldType, FieldValue, Schema};

use crate::{Context, Neighbour, Simulation, Steady};

/// The state field of a rule without dying states, which needs none.
pub(super) const NO_FIELD: usize = usize::MAX;

/// A rule in which the count of live neighbours decides birth and survival. Run it with
/// [`step_life`](crate::step_life).
///
/// A filled cell is alive. A survivor keeps all its fields, a cell that dies becomes empty, and one
/// that is born becomes the [`newborn`](Self::newborn), which has colour 1 unless set.
///
/// It is written as in Golly: `B2/S34H` is birth on 2 and survival on 3 or 4, on hexagons. Letter
/// case and spaces do not matter, and `B2S34H`, `S34/B2H` and `34/2H` are the same rule.
///
/// A *Generations* rule adds a count of [`states`](Self::states), as in `34/2/5H` or `B2/S34/C5H`.
/// A cell that fails to survive then takes the colours 2, 3 and 4, one a step, before it is empty.
/// While it is dying it is no live neighbour, and nothing is born in its place.
///
/// # Examples
///
/// ```
/// use hex_sim::LifeRule;
///
/// let rule: LifeRule = "B2/S34/C5H".parse()?;
/// assert_eq!((rule.states(), rule.to_string().as_str()), (5, "34/2/5H"));
/// # Ok::<(), hex_sim::InvalidRule>(())
/// ```
#[doc(alias("Generations", "BriansBrain"))]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LifeRule<S = Cell> {
    /// Bit `n` is set if a cell is born, or survives, with `n` neighbours.
    pub(super) birth: u8,
    pub(super) survival: u8,
    /// The highest state: 1 unless cells pass through dying states.
    pub(super) last_state: u8,
    /// The place in the schema of the `u8` field that holds the state, or [`NO_FIELD`].
    pub(super) state_field: usize,
    pub(super) newborn: S,
}

impl<S: Schema> LifeRule<S> {
    /// The same rule with another newborn cell, which may be of any schema. Under a Generations
    /// rule the field that holds the state is set to 1.
    ///
    /// # Panics
    ///
    /// If `newborn` is not filled, or a Generations rule is given another schema. That takes
    /// [`with_states_in`](Self::with_states_in).
    ///
    /// # Examples
    ///
    /// ```
    /// # use {hex_core::*, hex_store::*, hex_sim::*};
    /// # let mut world = world_empty();
    /// world.set_cells([(0, 0), (1, 0)].map(|at| (at, Cell { color: 1, height: 0, age: 0 })));
    /// let rule = "B2/S34H".parse::<LifeRule>()?.with_newborn(Cell { color: 5, height: 9, age: 0 });
    /// step_life(&mut world, &rule, 1)?;
    /// assert_eq!(world.get_cell((0, 1)), Cell { color: 5, height: 9, age: 0 });
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn with_newborn<T: Schema>(self, newborn: T) -> LifeRule<T> {
        assert!(
            self.last_state == 1 || TypeId::of::<S>() == TypeId::of::<T>(),
            "a Generations rule needs a field for its states; name one with `with_states_in`"
        );
        self.on_cells(newborn, self.state_field)
    }

    /// As [`with_newborn`](Self::with_newborn), for any rule: a Generations rule keeps its states
    /// in the field `F`. A dying cell is `newborn` with another state.
    ///
    /// # Panics
    ///
    /// If `newborn` is not filled, in any of the states from 1 on.
    ///
    /// # Examples
    ///
    /// ```
    /// use hex_sim::LifeRule;
    ///
    /// hex_core::schema! {
    ///     struct Neuron { charge: f32 as Charge, phase: u8 as Phase }
    ///     filled = |neuron| neuron.phase != 0;
    /// }
    /// let rule: LifeRule = "/2/3H".parse()?;
    /// let rule = rule.with_states_in::<Phase>(Neuron { charge: 0.5, phase: 1 });
    /// assert_eq!(rule.state(Neuron { charge: 0.5, phase: 2 }), 2);
    /// # Ok::<(), hex_sim::InvalidRule>(())
    /// ```
    pub fn with_states_in<F: Field<Value = u8>>(self, newborn: F::Schema) -> LifeRule<F::Schema> {
        self.on_cells(newborn, if self.last_state > 1 { F::INDEX } else { NO_FIELD })
    }

    fn on_cells<T: Schema>(self, newborn: T, state_field: usize) -> LifeRule<T> {
        let Self { birth, survival, last_state, .. } = self;
        let mut rule = LifeRule { birth, survival, last_state, state_field, newborn };
        rule.newborn = rule.newborn_in(1);
        assert!(rule.newborn.is_filled(), "a newborn cell must be filled");
        let is_filled = |state| rule.newborn_in(state).is_filled();
        assert!((2..=last_state).all(is_filled), "a dying cell must be filled");
        rule
    }

    /// What a cell becomes when it is born.
    pub fn newborn(&self) -> S {
        self.newborn
    }

    /// The number of states, from 2 to 256. Only a Generations rule has more than 2.
    pub fn states(&self) -> u16 {
        u16::from(self.last_state) + 1
    }

    /// The state of a cell: 0 if it is not filled, its colour if that is a dying state, and
    /// otherwise 1, which is alive.
    ///
    /// # Examples
    ///
    /// ```
    /// # use {hex_core::*, hex_sim::*};
    /// let rule: LifeRule = "34/2/4H".parse()?;
    /// let states = [0, 1, 2, 3, 200].map(|color| rule.state(Cell { color, height: 0, age: 0 }));
    /// assert_eq!(states, [0, 1, 2, 3, 1]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline(always)]
    pub fn state(&self, cell: S) -> u8 {
        let (filled, stored) = (u8::from(cell.is_filled()), self.swap_state(cell, 0).1);
        let is_dying = stored.wrapping_sub(2) < self.last_state.wrapping_sub(1);
        select_unpredictable(is_dying, stored, 1) & filled.wrapping_neg()
    }

    #[inline(always)]
    fn newborn_in(&self, state: u8) -> S {
        self.swap_state(self.newborn, state).0
    }

    /// The cell with `state` in the field that holds it, and what that field held. It uses masks
    /// and no branch, so that the general stepper can vectorise it.
    #[inline(always)]
    fn swap_state(&self, mut cell: S, state: u8) -> (S, u8) {
        struct Swap<'a, S> {
            field: usize,
            cell: &'a mut S,
            new: u8,
            old: &'a mut u8,
        }
        impl<S: Schema> FieldVisitor<S> for Swap<'_, S> {
            #[inline(always)]
            fn visit<F: Field<Schema = S>>(&mut self) {
                if size_of::<F::Value>() == 1 {
                    let mask = u8::from(F::INDEX == self.field).wrapping_neg();
                    let value = &mut F::of(self.cell).elements_mut()[0];
                    let bits = value.to_bits() as u8;
                    *self.old |= bits & mask;
                    let new = bits & !mask | self.new & mask;
                    *value = FieldValue::from_bits(new.into()).unwrap_or(*value);
                }
            }
        }
        let (field, mut old) = (self.state_field, 0);
        S::visit_fields(Swap { field, cell: &mut cell, new: state, old: &mut old });
        (cell, old)
    }
}

impl<S: Schema> Simulation for LifeRule<S> {
    type State = S;

    #[inline(always)]
    fn next(&self, cell: S, neighbours: &[Neighbour<S>], _: &Context) -> S {
        let mut count = 0u8;
        for other in neighbours {
            count = count.wrapping_add(u8::from(self.state(other.state) == 1));
        }
        let state = self.state(cell);
        let counts = select_unpredictable(state == 0, self.birth, self.survival);
        // Comparing with each count vectorises, where a shift by the count does not.
        let mut lives = false;
        for n in 0..7 {
            lives |= (count == n) & (counts & 1 << n != 0);
        }
        let next = self.newborn_in(state.wrapping_add(1));
        let next = if state == self.last_state { S::EMPTY } else { next };
        if state == u8::from(lives) { cell } else { next }
    }

    fn steady(&self) -> Option<Steady> {
        Some(Steady::of(self))
    }
}
