//! Golly's notation for rules.

use std::fmt;
use std::str::FromStr;

use hex_core::{Cell, ColorField, Field, Schema};

use super::rule::{LifeRule, NO_FIELD};

/// Text is no [`LifeRule`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct InvalidRule {
    /// How many characters come before the fault.
    pub position: usize,
    problem: Problem,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Problem {
    Mistake(&'static str),
    /// The text is of this family of rules.
    Unsupported(&'static str),
}

impl InvalidRule {
    /// Whether the text is a kind of rule that other programs run, and not a typing mistake.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_sim::*;
    /// let refusal = |text: &str| text.parse::<LifeRule>().unwrap_err();
    /// assert!(refusal("B3/S23").is_unsupported()); // Conway's rule is for squares.
    /// assert!(!refusal("B2/S39H").is_unsupported()); // No hexagon has 9 neighbours.
    /// ```
    pub fn is_unsupported(&self) -> bool {
        matches!(self.problem, Problem::Unsupported(_))
    }
}

impl fmt::Display for InvalidRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.problem {
            Problem::Mistake(cause) => {
                write!(f, "character {} of the rule: {cause}; a rule looks", self.position + 1)
            }
            Problem::Unsupported(family) => write!(f, "{family} not supported; one that is looks"),
        }?;
        f.write_str(" like B2/S34H or 34/2/3H")
    }
}

impl FromStr for LifeRule {
    type Err = InvalidRule;

    fn from_str(text: &str) -> Result<Self, InvalidRule> {
        let symbols = text.chars().map(|symbol| symbol.to_ascii_uppercase()).enumerate();
        let symbols: Vec<_> = symbols.filter(|(_, symbol)| !symbol.is_whitespace()).collect();
        let mut parser = Parser { rest: &symbols, end: text.trim_end().chars().count() };
        parser.rule().map_err(|problem| {
            let bare: String = symbols.iter().map(|&(_, symbol)| symbol).collect();
            let problem = family(&bare).map_or(Problem::Mistake(problem), Problem::Unsupported);
            InvalidRule { position: parser.position(), problem }
        })
    }
}

impl<S> fmt::Display for LifeRule<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [birth, survival] = [self.birth, self.survival].map(|counts| -> String {
            hex_core::set_bits(counts).map(|count| char::from(b'0' + count as u8)).collect()
        });
        match self.last_state {
            1 => write!(f, "B{birth}/S{survival}H"),
            // Golly reads a Generations rule in no other form.
            last => write!(f, "{survival}/{birth}/{}H", u16::from(last) + 1),
        }
    }
}

/// The upper-case symbols still to read, with their positions. After an error, the first is at fault.
struct Parser<'a> {
    rest: &'a [(usize, char)],
    end: usize,
}

impl Parser<'_> {
    fn rule(&mut self) -> Result<LifeRule, &'static str> {
        let (birth, survival);
        if self.take("B") {
            birth = self.counts()?;
            self.take("/_");
            self.expect("S", "expected the survival counts")?;
            survival = self.counts()?;
        } else {
            let is_lettered = self.take("S");
            survival = self.counts()?;
            if is_lettered {
                self.take("/_");
            }
            self.expect(if is_lettered { "B" } else { "/_" }, "expected the birth counts")?;
            birth = self.counts()?;
        }
        let last_state = if self.take("/_") | self.take("CG") { self.last_state()? } else { 1 };
        self.expect("H", "expected a count or the closing H")?;
        if !self.rest.is_empty() {
            return Err("nothing may follow the H");
        }
        let newborn = Cell { color: 1, ..Cell::EMPTY };
        let state_field = if last_state > 1 { ColorField::INDEX } else { NO_FIELD };
        Ok(LifeRule { birth, survival, last_state, state_field, newborn })
    }

    fn counts(&mut self) -> Result<u8, &'static str> {
        let mut counts = 0;
        while let Some(count) = self.rest.first().and_then(|(_, symbol)| symbol.to_digit(10)) {
            if count > 6 {
                return Err("a hexagon has at most 6 neighbours");
            }
            (counts, self.rest) = (counts | 1 << count, &self.rest[1..]);
        }
        Ok(counts)
    }

    fn last_state(&mut self) -> Result<u8, &'static str> {
        let symbols = self.rest.iter().map(|&(_, symbol)| symbol);
        let digits: String = symbols.take_while(char::is_ascii_digit).collect();
        let Ok(states @ 2..=256) = digits.parse::<u16>() else {
            return Err("expected the number of states, from 2 to 256");
        };
        self.rest = &self.rest[digits.len()..];
        Ok((states - 1) as u8)
    }

    /// Skips the next symbol if it is one of `symbols`.
    fn take(&mut self, symbols: &str) -> bool {
        let is_next = self.rest.first().is_some_and(|&(_, next)| symbols.contains(next));
        self.rest = &self.rest[usize::from(is_next)..];
        is_next
    }

    fn expect(&mut self, symbols: &str, problem: &'static str) -> Result<(), &'static str> {
        self.take(symbols).ok_or(problem)
    }

    fn position(&self) -> usize {
        self.rest.first().map_or(self.end, |&(position, _)| position)
    }
}

/// The family of a rule that did not parse, as the subject of a sentence, if it looks like a rule
/// that another program runs. `text` is in upper case, without spaces.
fn family(text: &str) -> Option<&'static str> {
    let (rule, grid) = text.split_once(':').unwrap_or((text, ""));
    let is_counts = |text: &str, letters: &str| {
        let is_known = |c: char| c.is_ascii_digit() || "BSCG/_".contains(c) || letters.contains(c);
        let has_two_parts = text.contains(['/', '_']) || text.contains('B') && text.contains('S');
        has_two_parts && text.chars().all(is_known) && text.contains(|c: char| !c.is_alphabetic())
    };
    let is_numbered = |letter: char| {
        rule.strip_prefix(letter).is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
    };
    let is_name = rule.bytes().take_while(u8::is_ascii_alphabetic).count() >= 3;
    let hexagonal = rule.strip_suffix('H').unwrap_or_default();
    Some(match () {
        () if !grid.is_empty() && rule.parse::<LifeRule>().is_ok() => "Golly's bounded grids are",
        () if rule.starts_with("MAP") => "MAP rules are",
        () if is_numbered('R') && rule.contains(',') => "Larger than Life rules are",
        () if is_numbered('W') => "Wolfram's one-dimensional rules are",
        () if is_counts(hexagonal, "") => return None,
        () if is_counts(hexagonal, "OMP-") => "isotropic non-totalistic rules are",
        () if is_counts(rule, "AEIJKNQRTWYZV-") => {
            "without a closing H it is a rule for squares, and those are"
        }
        () if is_name => "rules that Golly looks up by name are",
        () => return None,
    })
}
