//! The heuristic of a route search, and the line that its ties lean towards.

use std::hint::select_unpredictable;

use fearless_simd::{Level, dispatch};
use hex_core::{Axial, CHUNK_CELLS, CHUNK_SIDE, ChunkKey, Shape};

use crate::search::{Guide, TURNS};
use crate::sweep::{Estimate, Row};

/// With more goals than this, nearby ones share a [`Target`].
const MAX_TARGETS: usize = 8;

/// A disc of cells that holds one goal or more.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Target {
    centre: (i64, i64),
    radius: i64,
}

/// The heuristic of A*: a lower bound on the steps from a cell to a goal. One step changes the
/// bound by at most 1, across a seam too. That makes it consistent, so the first route found is a
/// cheapest one.
pub(crate) struct Compass<'t, H> {
    shape: H,
    targets: &'t [Target],
    /// The centre of the target nearest the start.
    aim: (i64, i64),
    line: Line,
    /// Added to a cell's [`Line::side`], it gives the side of the point midway between the cell's
    /// two steps towards the aim. The search takes the step on the side of the line.
    lean: i64,
    /// Whether the two steps towards the aim are north-east and east. That pair is in clockwise
    /// order only if the six steps are tried from the first of [`TURNS`].
    heads_north_east: bool,
}

/// The straight line from a cell along an offset.
#[derive(Clone, Copy)]
pub(crate) struct Line {
    pub(crate) from: Axial,
    pub(crate) along: (i64, i64),
}

impl Line {
    /// How far an offset leads to the clockwise side, in units of the line's own.
    #[inline(always)]
    pub(crate) fn side(self, (dq, dr): (i64, i64)) -> i64 {
        self.along.0.wrapping_mul(dr).wrapping_sub(self.along.1.wrapping_mul(dq))
    }
}

impl<'t, H: Shape> Compass<'t, H> {
    /// A compass towards `goals`, of which there must be at least one. It keeps its discs in
    /// `targets`.
    pub(crate) fn new(
        shape: H,
        start: Axial,
        goals: &[Axial],
        targets: &'t mut Vec<Target>,
    ) -> Self {
        cover(shape, goals, targets);
        let nearest = targets.iter().min_by_key(|target| length(offset(start, target.centre)));
        let aim = nearest.map_or(start.to_wide(), |target| target.centre);
        let line = Line { from: start, along: offset(start, aim) };
        let detours = detours_to(line.along);
        let turn = (0..6).find(|&turn| detours[turn] == 0 && detours[turn + 1] == 0);
        let side = |turn: usize| line.side(TURNS[turn].offset().to_wide());
        let lean = turn.map_or(0, |turn| (side(turn) + side(turn + 1)) >> 1);
        Self { shape, targets, aim, line, lean, heads_north_east: turn == Some(0) }
    }

    /// The fewest steps that can lead from `position` to a goal.
    #[inline]
    pub(crate) fn steps_left(&self, position: Axial) -> u64 {
        let steps = |target: &Target| length(offset(position, target.centre)) - target.radius;
        self.targets.iter().map(steps).min().unwrap_or(0).max(0) as u64
    }

    /// [`steps_left`](Self::steps_left) from the middle of a chunk.
    pub(crate) fn steps_from(&self, key: ChunkKey) -> u64 {
        self.steps_left(key.position((CHUNK_CELLS + CHUNK_SIDE) / 2))
    }

    /// How many cells lie on the shortest ways over open ground to the nearest target.
    pub(crate) fn tract(&self) -> u64 {
        let (dq, dr) = self.line.along;
        let mut spans = [dq, dr, dq + dr].map(i64::unsigned_abs);
        spans.sort_unstable();
        spans[0].saturating_mul(spans[1])
    }

    /// The same heuristic for a sweep, in which no step costs less than `min_cost`.
    pub(crate) fn at_least(&self, min_cost: u32, level: Level) -> Beeline<'t> {
        Beeline { targets: self.targets, min_cost, level }
    }

    /// [`Guide::detours`] for several targets. Nearly everywhere one target is at least two steps
    /// nearer than the rest, so it stays the nearest after any step, and the others can be ignored.
    #[inline(always)]
    fn detours_to_nearest(&self, position: Axial) -> [u8; 8] {
        let (mut least, mut second, mut nearest) = (i64::MAX, i64::MAX, (0, 0));
        for target in self.targets {
            let offset = offset(position, target.centre);
            let steps = length(offset) - target.radius;
            nearest = select_unpredictable(steps < least, offset, nearest);
            (least, second) = (least.min(steps), second.min(least.max(steps)));
        }
        if least > 0 && second - 2 >= least {
            detours_to(nearest)
        } else {
            self.detours_to_any(position)
        }
    }

    #[inline(never)]
    fn detours_to_any(&self, position: Axial) -> [u8; 8] {
        let (mut here, mut there) = (i64::MAX, [i64::MAX; 8]);
        for target in self.targets {
            let offset = offset(position, target.centre);
            let steps = length(offset) - target.radius;
            if steps - 2 < here {
                here = here.min(steps);
                for (there, detour) in there.iter_mut().zip(detours_to(offset)) {
                    *there = (*there).min(steps + i64::from(detour) - 1);
                }
            }
        }
        there.map(|there| (there.max(0) - here.max(0) + 1) as u8)
    }
}

impl<H: Shape> Guide for Compass<'_, H> {
    const BACKWARD: bool = false;
    const HAS_GOAL: bool = true;

    #[inline(always)]
    fn detours(&self, position: Axial) -> [u8; 8] {
        if self.targets.len() == 1 {
            detours_to(offset(position, self.aim))
        } else {
            self.detours_to_nearest(position)
        }
    }

    #[inline(always)]
    fn veers_clockwise(&self, position: Axial) -> bool {
        let position = self.shape.nearest_image(self.line.from, position);
        self.line.side(offset(self.line.from, position.to_wide())).wrapping_add(self.lean) < 0
    }

    #[inline(always)]
    fn first_turn(&self) -> usize {
        usize::from(!self.heads_north_east)
    }
}

/// Bounds what is left of a route by the number of steps to the nearest target.
#[derive(Clone, Copy)]
pub(crate) struct Beeline<'t> {
    targets: &'t [Target],
    min_cost: u32,
    level: Level,
}

impl Estimate for Beeline<'_> {
    fn bounds(&self, key: ChunkKey, _gate: usize, slots: &Row) -> [u32; CHUNK_SIDE] {
        // A target beyond this is treated as if it were this far. The result is still a lower
        // bound, and the sums fit 32 bits.
        const FARTHEST: i64 = 1 << 22;
        dispatch!(self.level, _ => {
            let (mut steps, mut least) = ([i32::MAX; CHUNK_SIDE], i64::MAX);
            for target in self.targets {
                let (q, r) = offset(key.origin(), target.centre);
                // Skip a target that is too far from the chunk's origin to be the nearest to any
                // cell of the chunk.
                let from_origin = length((q, r)) - target.radius;
                if from_origin - 4 * CHUNK_SIDE as i64 > least {
                    continue;
                }
                least = least.min(from_origin);
                let [q, r, radius] = [q, r, target.radius].map(|v| v.clamp(-FARTHEST, FARTHEST) as i32);
                let radius = if target.radius > FARTHEST { i32::MAX } else { radius };
                for (steps, &slot) in steps.iter_mut().zip(slots) {
                    let (dq, dr) = (q - i32::from(slot >> 5), r - i32::from(slot & 31));
                    *steps = (*steps).min(dq.abs().max(dr.abs()).max((dq + dr).abs()) - radius);
                }
            }
            steps.map(|steps| (steps.max(0) as u32 + 1) * self.min_cost)
        })
    }
}

/// Covers the goals with a few discs, each centred on the goal farthest from the centres before
/// it. On a wrapping shape every disc is repeated on both sides of each seam.
fn cover(shape: impl Shape, goals: &[Axial], targets: &mut Vec<Target>) {
    let mut centres = [goals[0]; MAX_TARGETS];
    let nearest = |centres: &[Axial], goal: Axial| {
        let distances = centres.iter().map(|&centre| shape.distance(centre, goal));
        distances.zip(0..).min().unwrap_or((0, 0))
    };
    let mut count = 1;
    while count < goals.len().min(MAX_TARGETS) {
        let distances = goals.iter().map(|&goal| (nearest(&centres[..count], goal).0, goal));
        centres[count] = distances.max().map_or(goals[0], |(_, goal)| goal);
        count += 1;
    }
    targets.clear();
    targets.extend(centres[..count].iter().map(|at| Target { centre: at.to_wide(), radius: 0 }));
    for &goal in goals {
        let (distance, index): (u64, usize) = nearest(&centres[..count], goal);
        targets[index].radius = targets[index].radius.max(distance as i64);
    }
    for (dq, dr) in shape.period().into_iter().chain(shape.vertical_period()).map(Axial::to_wide) {
        for index in 0..targets.len() {
            let Target { centre: (q, r), radius } = targets[index];
            targets.extend([-1, 1].map(|k| Target { centre: (q + k * dq, r + k * dr), radius }));
        }
    }
}

#[inline(always)]
pub(crate) fn offset(from: Axial, (q, r): (i64, i64)) -> (i64, i64) {
    (q - i64::from(from.q), r - i64::from(from.r))
}

#[inline(always)]
const fn length((dq, dr): (i64, i64)) -> i64 {
    (dq.abs() + dr.abs() + (dq + dr).abs()) / 2
}

/// The *detour* of a step in each direction of [`TURNS`], for a target at this offset: 0 if the
/// step leads nearer, 1 if it stays as far, and 2 if it leads away. That depends only on the signs
/// of the offset's three cube coordinates, so it comes from a table.
#[inline(always)]
fn detours_to(offset: (i64, i64)) -> [u8; 8] {
    const fn signs((dq, dr): (i64, i64)) -> usize {
        (dq.signum() * 9 + dr.signum() * 3 + (dq + dr).signum() + 13) as usize % 32
    }
    static BY_SIGNS: [[u8; 8]; 32] = {
        let mut table = [[0; 8]; 32];
        let mut case = 0;
        while case < 5 * 5 * 8 {
            let (dq, dr, turn) = (case / 40 - 2, case / 8 % 5 - 2, case as usize % 8);
            let (step_q, step_r) = TURNS[turn].offset().to_wide();
            let detour = 1 + length((dq - step_q, dr - step_r)) - length((dq, dr));
            table[signs((dq, dr))][turn] = detour as u8;
            case += 1;
        }
        table
    };
    BY_SIGNS[signs(offset)]
}
