//! Connected areas, against a flood fill of a plain map.

mod examples;

use std::collections::{BTreeMap, BTreeSet};

use hex_core::{Axial, Cell, Direction, InChunk, Region, Shape};
use hex_path::{Components, Movement, PathError, Step};
use hex_store::{HexWorld, Residency, VectorLevel};
use proptest::prelude::*;

use crate::support::{Land, Rule, config, dijkstra, islands, maps_and_tori, mix};

/// A world's cells, and the rule and region whose areas are wanted.
#[derive(Clone)]
struct Model<H> {
    shape: H,
    cells: BTreeMap<Axial, Cell>,
    rule: AnyRule,
    region: Option<Region>,
}

#[derive(Clone, Copy, Debug)]
enum AnyRule {
    Common(Rule),
    /// Most steps are forbidden, each direction by itself.
    Currents,
}

impl Movement<Cell> for AnyRule {
    fn min_cost(&self) -> u32 {
        0
    }

    fn kind(&self) -> hex_path::CostKind {
        if let Self::Common(rule) = self { rule.kind() } else { hex_path::CostKind::PerStep }
    }

    fn cost(&self, step: Step<Cell>) -> Option<u32> {
        let Self::Common(rule) = self else {
            let luck = mix(step.direction as u64 + u64::from(step.from_cell.height), step.from);
            return (step.to_cell.color != 0 && luck % 10 < 3).then_some(1);
        };
        rule.cost(step)
    }
}

fn any_rules() -> impl Strategy<Value = AnyRule> {
    let common = [Rule::Even(1), Rule::Even(1), Rule::Tolls, Rule::Slopes].map(AnyRule::Common);
    prop::sample::select([&common[..], &[AnyRule::Currents]].concat())
}

impl<H: Shape> Model<H> {
    fn around(&self, cell: Axial) -> impl Iterator<Item = Axial> {
        Direction::ALL.into_iter().filter_map(move |way| self.shape.neighbour(cell, way))
    }

    fn allows(&self, from: Axial, to: Axial) -> bool {
        let way =
            Direction::ALL.into_iter().find(|&way| self.shape.neighbour(from, way) == Some(to));
        let with_cell = |at| (at, self.cells.get(&at).copied().unwrap_or_default());
        self.rule.cost(Step::new(with_cell(from), way.unwrap(), with_cell(to))).is_some()
    }

    /// Each area's cells, all in key order and then slot order.
    fn areas(&self) -> Vec<Vec<Axial>> {
        let is_covered = |at: Axial| self.region.is_none_or(|region| self.shape.covers(region, at));
        let is_member = |&at: &Axial| match self.rule {
            AnyRule::Common(Rule::Even(_) | Rule::Tolls) => self.cells[&at].color != 0,
            _ => self.around(at).any(|from| is_covered(from) && self.allows(from, at)),
        };
        let mut left: BTreeSet<_> =
            self.cells.keys().copied().filter(|&at| is_covered(at)).filter(is_member).collect();
        let (order, mut areas) = (|at: &Axial| (at.chunk_key(), at.slot()), Vec::new());
        while let Some(first) = left.pop_first() {
            let (mut area, mut done) = (vec![first], 0);
            while let Some(&here) = area.get(done) {
                let joined = |&other: &Axial| {
                    left.contains(&other) && (self.allows(here, other) || self.allows(other, here))
                };
                let next: Vec<_> = self.around(here).filter(joined).collect();
                area.extend(next.into_iter().filter(|other| left.remove(other)));
                done += 1;
            }
            area.sort_unstable_by_key(order);
            areas.push(area);
        }
        areas.sort_unstable_by_key(|area| order(&area[0]));
        areas
    }

    fn build<R: Residency<Shape = H>>(&self, world: &mut HexWorld<R>) -> Components<H> {
        match self.region {
            Some(region) => Components::within(world, region, &self.rule).unwrap(),
            None => Components::new(world, &self.rule).unwrap(),
        }
    }

    fn assert_matches(&self, expected: &[Vec<Axial>], components: &Components<H>) {
        assert_eq!(components.area_count(), expected.len());
        for (area, cells) in components.iter().zip(expected) {
            assert_eq!((area.label(), area.cell_count()), (cells[0], cells.len() as u64));
            assert!(area.cells().eq(cells.iter().copied()));
            assert!(cells.iter().all(|&cell| components.area(cell) == Some(area)));
        }
        let members = self.cells.keys().filter(|&&cell| components.area(cell).is_some());
        assert_eq!(members.count(), expected.iter().map(Vec::len).sum::<usize>());
    }

    /// No route is ever ruled out, and on a whole world under a two-way rule all else is.
    fn assert_rules_out<R: Residency<Shape = H>>(
        &self,
        world: &HexWorld<R>,
        components: &Components<H>,
        start: Axial,
    ) {
        let reached = dijkstra(self.shape, &[start], |from, to| self.allows(from, to).then_some(1));
        let is_exact = self.region.is_none() && self.rule.kind() != hex_path::CostKind::PerStep;
        for &goal in self.cells.keys() {
            let (is_ruled_out, is_reached) =
                (components.rules_out(world, start, goal), reached.contains_key(&goal));
            assert!(
                if is_reached { !is_ruled_out } else { is_ruled_out || !is_exact },
                "{start} to {goal}"
            );
        }
    }
}

/// Edits of one kind: a few cells anywhere, many, or a line that is cleared or walled up.
fn edits<H: Shape>(land: &Land<H>, all: &[Axial], round: i32) -> Vec<(Axial, Cell)> {
    let luck = |i: i32| mix(land.seed, Axial::new(round, i));
    let pick = |i| all[luck(i) as usize % all.len()];
    let cell = |i| Cell { color: luck(i) as u8 % 2, height: (luck(i) >> 8) as u8, age: 0 };
    match luck(-1) % 4 {
        0 => land.shape.line(pick(0), pick(1)).map(|at| (at, cell(2))).collect(),
        kind => (0..[1, 6, 60][kind as usize - 1]).map(|i| (pick(i), cell(i + 100))).collect(),
    }
}

fn check<H: Shape>(land: &Land<H>, rule: AnyRule, radius: Option<u32>, pages: usize) {
    let (all, picks) = (land.positions(), land.pick(3));
    let cells = all.iter().map(|&at| (at, land.cell(at))).collect();
    let region = radius.map(|radius| Region::around(picks[0], radius));
    let mut model = Model { shape: land.shape, cells, rule, region };
    let (mut full, mut sparse) = (land.world(), land.sparse(pages));
    let levels: Vec<_> = VectorLevel::all().collect();
    full.set_vector_level(levels[land.seed as usize % levels.len()]);
    let (mut kept, mut loading) = (model.build(&mut full), model.build(&mut sparse));
    let (mut patient, mut patient_expects) = (loading.clone(), model.areas());
    model.assert_matches(&patient_expects, &kept);
    let mut saved = Vec::new();
    for round in 0..8 {
        saved.push((model.cells.clone(), full.checkpoint(), sparse.checkpoint()));
        if round % 3 == 2 {
            let earlier = &saved[mix(land.seed, Axial::new(round, -2)) as usize % saved.len()];
            model.cells.clone_from(&earlier.0);
            full.restore(&earlier.1).unwrap();
            sparse.restore(&earlier.2).unwrap();
        }
        for (at, cell) in edits(land, &all, round).into_iter().filter(|_| round != 2) {
            model.cells.insert(at, cell);
            full.set_cell(at, cell).unwrap();
            sparse.set_cell(at, cell).unwrap();
        }
        let expected = model.areas();
        match patient.update(&sparse, &rule) {
            Ok(()) => patient_expects.clone_from(&expected),
            Err(error) => assert!(
                matches!(error, PathError::Indeterminate { .. }) && patient.is_stale(&sparse)
            ),
        }
        assert!(
            patient
                .iter()
                .map(|area| area.cell_count())
                .eq(patient_expects.iter().map(|area| area.len() as u64))
        );
        kept.update(&full, &rule).unwrap();
        loading.update(&mut sparse, &rule).unwrap();
        assert!(!kept.is_stale(&full) && !loading.is_stale(&sparse));
        model.assert_matches(&expected, &kept);
        assert!(loading.iter().eq(kept.iter()));
    }
    picks.into_iter().for_each(|start| model.assert_rules_out(&full, &kept, start));
}

proptest! {
    #![proptest_config(config(32))]

    #[test]
    fn areas_in_a_region_follow_edits_and_restores(land in islands(), rule in any_rules(), radius in 0..60u32, pages in 1..12usize) {
        check(&land, rule, Some(radius), pages);
    }

    #[test]
    fn areas_follow_edits_across_seams(
        land in maps_and_tori(),
        rule in any_rules(),
        radius in prop::option::of(0..50u32),
        pages in 1..12usize,
    ) {
        check(&land, rule, radius, pages);
    }
}
