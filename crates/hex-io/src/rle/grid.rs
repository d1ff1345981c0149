//! Golly's bounded grids, which a rule names in a suffix such as `:T10,10`.

/// The width and height of a grid that is centred on Golly's origin. A side of 0 has no end.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Grid([i64; 2]);

impl Grid {
    pub(super) const MALFORMED: &str = "the rule's grid must be written as in `B2/S34H:T30,20`";

    /// The grid of a rule, which is endless if it names none, or `None` if the suffix is malformed.
    pub(super) fn of_rule(rule: &str) -> Option<Self> {
        let Some((_, suffix)) = rule.split_once(':').filter(|(_, suffix)| !suffix.is_empty())
        else {
            return Some(Self::default());
        };
        // Plane, torus, Klein bottle, cross-surface or sphere.
        let sides =
            suffix.strip_prefix(|kind: char| "PTKCS".contains(kind.to_ascii_uppercase()))?;
        let (width, height) = sides.split_once(',').unwrap_or((sides, sides));
        // A twist or a shift after a side changes how edges join, but not where cells lie.
        let side = |text: &str| match text.split(['*', '+', '-']).next()? {
            "" => Some(0),
            digits => digits.parse::<u32>().ok().map(i64::from),
        };
        Some(Self([side(width)?, side(height)?]))
    }

    /// Where Golly puts the top left cell of a pattern that has no `Pos`. It centres one whose
    /// header gives a `size` that fits, and starts any other in the grid's corner.
    pub(super) fn place(self, size: [i64; 2]) -> [i64; 2] {
        let fits =
            |axis: usize| size[axis] > 0 && (self.0[axis] == 0 || size[axis] <= self.0[axis]);
        let is_centred = self != Self::default() && fits(0) && fits(1);
        if is_centred { size } else { self.0 }.map(|side| -(side / 2))
    }

    /// Whether Golly's (x, y) is on the grid.
    #[inline]
    pub(super) fn holds(self, point: [i64; 2]) -> bool {
        let within =
            |(side, at): (i64, i64)| side == 0 || (-(side / 2)..side - side / 2).contains(&at);
        self.0.into_iter().zip(point).all(within)
    }
}
