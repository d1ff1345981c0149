//! The built-in model of water and vegetation on terrain.
//!
//! Water is conserved because both cells of an edge work out the same flow from the same two
//! states. A flow is a depth over the smaller cell's area, and takes at most an eighth of what the
//! giver holds and of the room that the taker has, so no amount goes negative or overflows.

use crate::{Context, Neighbour, Simulation};

/// One edge carries at most one part in this many.
const EDGE_SHARE: i32 = 8;

/// The depth of water in which plants do best, and that which drowns them, in millimetres.
const LUSH_MM: i32 = 512;
const DROWNED_MM: i32 = 4096;

/// Nothing grows above this height, in millimetres.
const TREE_LINE_MM: i32 = 4_000_000;

hex_core::schema! {
    /// A cell of the [`Ecosystem`].
    ///
    /// `water` and `vapour` are *amounts*: millimetres of depth times the cell's weight. When a
    /// cell is split they are shared out, and when cells merge they are added. `height_mm` and
    /// `vegetation` are *per area*: they are copied or made anew, and averaged.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_sim::*;
    /// // The same depth of water is a greater amount on a larger cell.
    /// let small = EcoCell { water: 50, ..EcoCell::new(0, 1) };
    /// let large = EcoCell { water: 350, ..EcoCell::new(0, 7) };
    /// assert_eq!((small.water_depth_mm(1), large.water_depth_mm(7)), (50, 50));
    /// ```
    #[derive(Eq, Hash)]
    pub struct EcoCell {
        /// The amount of water on the ground. On the sea, it is what rivers have brought.
        pub water: u64 as EcoWaterField,
        /// The amount of water in the air.
        pub vapour: u64 as EcoVapourField,
        /// The ground's height above sea level. Where it is negative, the cell is sea.
        pub height_mm: i32 as EcoHeightField,
        /// How much of the ground plants cover, from none at 0 to all at 65535.
        pub vegetation: u16 as EcoVegetationField,
        /// Whether the cell takes part. One that does not, such as the empty cell, is a wall.
        pub is_ground: bool as EcoGroundField,
    }
    filled = |cell| cell.is_ground;
}

impl EcoCell {
    /// Neither water nor vapour gathers deeper than this, which is about a kilometre.
    pub const MAX_DEPTH_MM: u32 = 1 << 20;

    /// Bare, dry ground under moist air. `weight` is the cell's area: 1 on the plane.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_sim::*;
    /// let hill = EcoCell::new(250_000, 1);
    /// assert!(hill.is_ground && hill.vapour > 0);
    /// assert_eq!((hill.water, hill.vegetation), (0, 0));
    /// ```
    pub const fn new(height_mm: i32, weight: u64) -> Self {
        let vapour = weight.saturating_mul(1 << 17);
        Self { water: 0, vapour, height_mm, vegetation: 0, is_ground: true }
    }

    /// Water and vapour together. The sum of this over all cells never changes.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_sim::*;
    /// let before = EcoCell::new(0, 1);
    /// let after_rain = EcoCell { water: 40, vapour: before.vapour - 40, ..before };
    /// assert_eq!(after_rain.total_water(), before.total_water());
    /// ```
    pub const fn total_water(&self) -> u128 {
        self.water as u128 + self.vapour as u128
    }

    /// How deep the water stands on a cell of this weight, up to [`MAX_DEPTH_MM`](Self::MAX_DEPTH_MM).
    pub fn water_depth_mm(&self, weight: u64) -> u32 {
        depth(self.water, weight).cast_unsigned()
    }

    /// How a cell of this weight looks on a map, in sRGB: earth, plants and water.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_sim::*;
    /// let [red, green, blue] = EcoCell { vegetation: u16::MAX, ..EcoCell::new(0, 1) }.rgb(1);
    /// assert!(green > red && green > blue);
    /// ```
    pub fn rgb(&self, weight: u64) -> [u8; 3] {
        let blend = |from: [u8; 3], to: [u8; 3], part: i32, whole: i32| {
            let part = i64::from(part.clamp(0, whole));
            let step = |i: usize| (i64::from(to[i]) - i64::from(from[i])) * part / i64::from(whole);
            [0, 1, 2].map(|i| (i64::from(from[i]) + step(i)) as u8)
        };
        if !self.is_ground {
            return [0; 3];
        }
        if self.height_mm < 0 {
            return blend(
                [54, 116, 172],
                [28, 66, 122],
                self.height_mm.saturating_neg(),
                1_000_000,
            );
        }
        let earth = blend([196, 172, 120], [226, 222, 218], self.height_mm, TREE_LINE_MM);
        let land = blend(earth, [30, 104, 44], self.vegetation.into(), u16::MAX.into());
        blend(
            land,
            [48, 120, 204],
            depth(self.water, weight) - 2 * LUSH_MM,
            DROWNED_MM - 2 * LUSH_MM,
        )
    }
}

/// Rain falls, runs downhill, gathers in valleys and evaporates, and plants follow it.
///
/// It conserves [`EcoCell::total_water`] exactly, on the plane and on the planet. Nothing flows to
/// or from a frozen neighbour. Every value of every field is allowed.
///
/// On a graph of your own, keep weights from 1 to 7¹⁵, and let a cell's neighbours weigh at most
/// eight times as much as it does, counting a heavier neighbour as its equal.
///
/// # Examples
///
/// ```
/// use hex_core::Axial;
/// use hex_sim::{Context, EcoCell, Ecosystem, Simulation};
///
/// let dry = EcoCell::new(100_000, 1);
/// let wet = Ecosystem::default().next(dry, &[], &Context::on_plane(0, 0, Axial::ORIGIN));
/// assert!(wet.water > 0);
/// assert_eq!(wet.total_water(), dry.total_water());
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ecosystem {
    /// The part of the vapour over land that falls in a step, in 65536ths. The default is 24.
    pub rain: u8,
    /// The part of the water on land that evaporates in a step, in 1024ths. The default is 16.
    pub evaporation: u8,
    /// How quickly plants grow and wither. The default is 16.
    pub growth: u8,
    /// The steps from one wet season to the next, or 0 for no seasons. The default is 240.
    pub year: u16,
}

impl Default for Ecosystem {
    fn default() -> Self {
        Self { rain: 24, evaporation: 16, growth: 16, year: 240 }
    }
}

impl Simulation for Ecosystem {
    type State = EcoCell;

    #[inline(always)]
    fn next(&self, cell: EcoCell, neighbours: &[Neighbour<EcoCell>], context: &Context) -> EcoCell {
        let (weight, rain) = (context.weight, self.rain_in_season(context.tick));
        let start = Exchange { weight, before: Column::of(&cell, weight), after: cell };
        // Written out, six neighbours leave no inner loop, so a row of cells becomes vector code.
        let Exchange { after, .. } = match neighbours {
            [a, b, c, d, e, f] => start.with(a).with(b).with(c).with(d).with(e).with(f),
            _ => neighbours.iter().fold(start, Exchange::with),
        };
        let flowed = Column::of(&after, weight);
        let fall = self.net_rain(flowed, cell.height_mm < 0, rain);
        let next = EcoCell {
            water: added(after.water, fall, weight),
            vapour: added(after.vapour, -fall, weight),
            vegetation: self.grown(&cell, flowed.water, after.vegetation),
            ..cell
        };
        if cell.is_ground { next } else { cell }
    }
}

impl Ecosystem {
    /// Rain less evaporation, as a depth. The sea gives back quickly what rivers bring.
    #[inline(always)]
    fn net_rain(&self, column: Column, is_sea: bool, rain: i32) -> i32 {
        let (rain, evaporation) = if is_sea { (0, 512) } else { (rain, self.evaporation.into()) };
        let net = ((column.vapour * rain) >> 16) - ((column.water * evaporation + 1023) >> 10);
        net.min(room(column.water)).max(-room(column.vapour))
    }

    /// Swings evenly between a half and one and a half of [`rain`](Self::rain).
    #[inline(always)]
    fn rain_in_season(&self, tick: u64) -> i32 {
        let (rain, year) = (i32::from(self.rain), i32::from(self.year.max(1)));
        let day = (tick % year as u64) as i32;
        if year == 1 { rain } else { rain / 2 + rain * (2 * day - year).abs() / year }
    }

    /// Plants tend to the cover that the water can feed, sooner where there are `seeds` nearby.
    #[inline(always)]
    fn grown(&self, cell: &EcoCell, water: i32, seeds: u16) -> u16 {
        let habitable = (0..TREE_LINE_MM).contains(&cell.height_mm) & (water < DROWNED_MM);
        let fed = (water.min(LUSH_MM) * water.min(LUSH_MM) / 4).min(u16::MAX.into());
        let gap = if habitable { fed } else { 0 } - i32::from(cell.vegetation);
        let pace = i32::from(self.growth) * if gap > 0 { 1 + i32::from(seeds >> 13) } else { 4 };
        // Rounding away from zero lets the last plants die.
        (i32::from(cell.vegetation) + gap.signum() * ((gap.abs() * pace + 2047) >> 11)) as u16
    }
}

/// A cell as it trades with one neighbour after another.
#[derive(Clone, Copy)]
struct Exchange {
    weight: u64,
    before: Column,
    /// Its vegetation is the densest seen so far.
    after: EcoCell,
}

impl Exchange {
    #[inline(always)]
    fn with(mut self, neighbour: &Neighbour<EcoCell>) -> Self {
        let Neighbour { state, weight, frozen, .. } = *neighbour;
        let (here, there, cell) = (self.before, Column::of(&state, weight), &mut self.after);
        // All ones if anything flows, so that a mask takes the place of a branch.
        let open = -i32::from(!frozen & state.is_ground);
        let (runoff, drift) = (here.runoff_from(there), there.vapour - here.vapour);
        let smaller = weight.min(self.weight);
        cell.water = added(cell.water, (open & runoff) / EDGE_SHARE, smaller);
        cell.vapour = added(cell.vapour, (open & drift) / EDGE_SHARE, smaller);
        cell.vegetation = cell.vegetation.max(open as u16 & state.vegetation);
        self
    }
}

/// A cell per unit of area, in millimetres.
#[derive(Clone, Copy)]
struct Column {
    /// What water rests on: the ground, or the sea's surface.
    floor: i32,
    water: i32,
    vapour: i32,
}

impl Column {
    #[inline(always)]
    fn of(cell: &EcoCell, weight: u64) -> Self {
        Self {
            floor: cell.height_mm.clamp(0, 1 << 30),
            water: depth(cell.water, weight),
            vapour: depth(cell.vapour, weight),
        }
    }

    /// How much higher the surface of `other` is, as far as the higher has water and the lower room.
    #[inline(always)]
    fn runoff_from(self, other: Self) -> i32 {
        let drop = (other.floor + other.water) - (self.floor + self.water);
        drop.min(other.water.min(room(self.water))).max(-self.water.min(room(other.water)))
    }
}

#[inline(always)]
fn depth(amount: u64, weight: u64) -> i32 {
    (amount / weight.max(1)).min(EcoCell::MAX_DEPTH_MM.into()) as i32
}

#[inline(always)]
fn room(depth: i32) -> i32 {
    EcoCell::MAX_DEPTH_MM.cast_signed() - depth
}

/// `amount` plus a depth over an area. The total of a cell's flows is always in range, but a
/// running sum need not be, so this wraps.
#[inline(always)]
fn added(amount: u64, depth: i32, area: u64) -> u64 {
    amount.wrapping_add_signed(i64::from(depth).wrapping_mul(area.cast_signed()))
}

#[cfg(test)]
mod tests;
