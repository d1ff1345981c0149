//! A birth and survival rule, and its notation.

use std::fmt;
use std::str::FromStr;

use hex_core::{Cell, Schema};

use crate::{Context, Neighbour, Simulation, Steady};

/// A rule in which a filled cell is alive, and the count of live neighbours decides birth and
/// survival. Run it with [`step_life`](crate::step_life).
///
/// A survivor keeps all its fields, a cell that dies becomes empty, and one that is born becomes
/// the [`newborn`](Self::newborn), which has colour 1 unless set.
///
/// It is written as in Golly: `B2/S34H` is birth on 2 and survival on 3 or 4, on hexagons. Letter
/// case and spaces do not matter, and `B2S34H`, `S34/B2H` and `34/2H` are the same rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LifeRule<S = Cell> {
    /// Bit `n` is set if a cell is born, or survives, with `n` neighbours.
    birth: u8,
    survival: u8,
    newborn: S,
}

/// Text is no [`LifeRule`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("character {} of the rule: {problem}; a rule looks like B2/S34H", position + 1)]
pub struct InvalidRule {
    /// How many characters come before the fault.
    pub position: usize,
    problem: &'static str,
}

impl<S: Schema> LifeRule<S> {
    /// The same rule with another newborn cell, which may be of any schema.
    ///
    /// # Panics
    ///
    /// If `newborn` is not filled.
    pub fn with_newborn<T: Schema>(self, newborn: T) -> LifeRule<T> {
        assert!(newborn.is_filled(), "a newborn cell must be filled");
        LifeRule { birth: self.birth, survival: self.survival, newborn }
    }

    /// What a cell becomes when it is born.
    pub fn newborn(&self) -> S {
        self.newborn
    }

    pub(super) fn is_born(&self, neighbours: usize) -> bool {
        self.birth >> neighbours & 1 != 0
    }

    /// For each count of neighbours: whether a dead cell, and whether a live one, is alive next.
    pub(super) fn table(&self) -> [[bool; 2]; 7] {
        std::array::from_fn(|count| [self.birth, self.survival].map(|set| set >> count & 1 != 0))
    }
}

impl<S: Schema> Simulation for LifeRule<S> {
    type State = S;

    #[inline(always)]
    fn next(&self, cell: S, neighbours: &[Neighbour<S>], _: &Context) -> S {
        let count =
            neighbours.iter().fold(0u8, |n, other| n.wrapping_add(other.state.is_filled().into()));
        let counts = if cell.is_filled() { self.survival } else { self.birth };
        // Comparing with each count vectorises, where a shift by the count does not.
        let lives = (0..7).fold(false, |lives, n| lives | (count == n) & (counts & 1 << n != 0));
        match (cell.is_filled(), lives) {
            (false, true) => self.newborn,
            (true, false) => S::EMPTY,
            _ => cell,
        }
    }

    fn steady(&self) -> Option<Steady> {
        Some(Steady::of(self))
    }
}

impl FromStr for LifeRule {
    type Err = InvalidRule;

    fn from_str(text: &str) -> Result<Self, InvalidRule> {
        const BIRTH: usize = 0;
        const SURVIVAL: usize = 1;
        let end = text.trim_end().chars().count();
        let mut symbols = (text.chars().map(|symbol| symbol.to_ascii_uppercase()).enumerate())
            .filter(|(_, symbol)| !symbol.is_whitespace())
            .peekable();
        let next_position = |next: Option<&(usize, char)>| next.map_or(end, |&(at, _)| at);
        let fault = |position, problem| Err(InvalidRule { position, problem });

        let (mut counts, mut order) = ([0; 2], [SURVIVAL, BIRTH]);
        let lettered = symbols.peek().is_some_and(|(_, symbol)| "BS".contains(*symbol));
        if symbols.peek().is_some_and(|&(_, symbol)| symbol == 'B') {
            order.reverse();
        }
        for (index, part) in order.into_iter().enumerate() {
            let slash = index == 0 || symbols.next_if(|&(_, symbol)| symbol == '/').is_some();
            let letter = symbols.next_if(|&(_, symbol)| lettered && symbol == ['B', 'S'][part]);
            if letter.is_none() && (lettered || !slash) {
                let problem = ["expected the birth counts", "expected the survival counts"][part];
                return fault(next_position(symbols.peek()), problem);
            }
            while let Some((position, digit)) =
                symbols.next_if(|(_, symbol)| symbol.is_ascii_digit())
            {
                if digit > '6' {
                    return fault(position, "a hexagon has at most 6 neighbours");
                }
                counts[part] |= 1 << (digit as u8 - b'0');
            }
        }
        match (symbols.next(), symbols.next()) {
            (Some((_, 'H')), None) => {
                let newborn = Cell { color: 1, ..Cell::EMPTY };
                Ok(Self { birth: counts[BIRTH], survival: counts[SURVIVAL], newborn })
            }
            (Some((_, 'H')), Some((position, _))) => fault(position, "nothing may follow the H"),
            (Some((position, _)), _) => fault(position, "expected a count or the closing H"),
            (None, _) => fault(end, "without a closing H it is a rule for squares"),
        }
    }
}

impl<S> fmt::Display for LifeRule<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = |counts: u8| -> String {
            hex_core::set_bits(counts).map(|count| char::from(b'0' + count as u8)).collect()
        };
        write!(f, "B{}/S{}H", digits(self.birth), digits(self.survival))
    }
}
