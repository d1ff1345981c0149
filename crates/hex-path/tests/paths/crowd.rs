//! Crowds: every step is checked against the laws of a step, and every unit must arrive.

mod examples;
mod saving;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use hex_core::{Axial, Cell, Shape};
use hex_path::{
    Crowd, CrowdStep, DistanceField, FieldRequest, PathError, PathRequest, PathScratch, UnitId,
    flow_field,
};
use hex_store::{AlwaysResidentWorld, SparseResidentWorld};
use proptest::prelude::*;

use crate::support::{Land, Rule, config, islands, maps_and_tori, mix, route};

/// Where a crowd's units should be, going by the moves that it reports.
#[derive(Default)]
struct Ledger(BTreeMap<UnitId, Axial>);

impl Ledger {
    /// Takes a step's moves, which must be allowed, and neither share nor swap cells.
    fn take<H: Shape>(
        &mut self,
        crowd: &Crowd<H>,
        step: &CrowdStep,
        allows: impl Fn(Axial, Axial) -> bool,
    ) {
        let edges = BTreeSet::from_iter(step.moves.iter().map(|step| (step.from, step.to)));
        assert_eq!(
            BTreeSet::from_iter(step.moves.iter().map(|step| step.unit)).len(),
            step.moves.len()
        );
        for step in &step.moves {
            assert_eq!(self.0.insert(step.unit, step.to), Some(step.from));
            assert!(allows(step.from, step.to) && !edges.contains(&(step.to, step.from)));
        }
        assert!(crowd.iter().eq(self.0.iter().map(|(&unit, &at)| (unit, at))));
        assert!(self.0.iter().all(|(&unit, &at)| crowd.unit_at(at) == Some(unit)));
        assert_eq!(crowd.len(), self.0.len());
    }
}

/// Sends a unit to `goal` by a field or by a route, and returns whether it can get there.
fn send<H: Shape>(
    world: &AlwaysResidentWorld<H>,
    rule: Rule,
    crowd: &mut Crowd<H>,
    unit: UnitId,
    goal: (Axial, &Arc<DistanceField<H>>),
) -> bool {
    let position = crowd.position(unit).unwrap();
    if !goal.1.contains(position) {
        return false;
    }
    if mix(1, position).is_multiple_of(3) {
        crowd
            .follow_route(unit, &route(world, PathRequest::new(position, goal.0), &rule).path)
            .unwrap();
    } else {
        crowd.follow_field(unit, goal.1).unwrap();
    }
    true
}

/// Steps in a world that is partly in memory. If that fails, the step in the `full` one must not show it.
fn step_or_fall_back<H: Shape>(
    crowd: &mut Crowd<H>,
    partly: &SparseResidentWorld<H>,
    full: &AlwaysResidentWorld<H>,
    rule: Rule,
) -> CrowdStep {
    crowd.step(partly, &rule).unwrap_or_else(|error| {
        assert!(matches!(error, PathError::Indeterminate { .. }));
        crowd.step(full, &rule).unwrap()
    })
}

/// A clone of a crowd. If it `is_reloaded`, the crowd itself goes on from its bytes.
fn copy_of<H: Shape>(crowd: &mut Crowd<H>, shape: H, is_reloaded: bool) -> Crowd<H> {
    if is_reloaded {
        let loaded = Crowd::from_bytes(shape, &crowd.to_bytes()).unwrap();
        return std::mem::replace(crowd, loaded);
    }
    crowd.clone()
}

/// Runs a crowd of which a quarter stands idle. Units leave on arrival, and for a while others
/// join, leave and change their goals. Returns how many were still under way at the end.
fn run<H: Shape>(land: &Land<H>, rule: Rule, percent: usize, pages: usize) -> usize {
    let (full, partly, mut loading) = (land.world(), land.sparse(pages), land.sparse(pages + 3));
    let is_open = |at: &Axial| land.cell(*at) != Cell::default();
    let field = |goal| {
        Arc::new(
            flow_field(&full, &FieldRequest::new([goal]), &rule, &mut PathScratch::new()).unwrap(),
        )
    };
    let goals: Vec<_> = land.pick(4).into_iter().map(|goal| (goal, field(goal))).collect();
    let count = (land.positions().len() * percent / 100).min(150);
    let mut starts = land.pick(count + 30).into_iter().filter(is_open);
    let (mut crowd, mut ledger, mut bound_for) =
        (Crowd::new(land.shape), Ledger::default(), BTreeMap::new());
    for time in 0..1500 {
        let luck = mix(land.seed, Axial::new(time, 0)) as usize;
        let joining = starts.by_ref().take(if time == 0 { count } else { 1 });
        let mut ordered: Vec<_> = joining.filter_map(|at| crowd.join(at).ok()).collect();
        ledger.0.extend(ordered.iter().map(|&unit| (unit, crowd.position(unit).unwrap())));
        ordered.retain(|unit| !mix(2, ledger.0[unit]).is_multiple_of(4));
        ordered.extend(ledger.0.keys().nth(luck % 100).filter(|_| time < 30));
        for unit in ordered {
            let (goal, field) = &goals[(luck + mix(3, ledger.0[&unit]) as usize) % goals.len()];
            bound_for.extend(
                send(&full, rule, &mut crowd, unit, (*goal, field)).then_some((unit, *goal)),
            );
        }
        let before = (time < 40).then(|| copy_of(&mut crowd, land.shape, time % 8 == 3));
        let step = crowd.step(&full, &rule).unwrap();
        if let Some(mut twin) = before {
            assert_eq!(twin.clone().step(&mut loading, &rule).unwrap(), step);
            assert_eq!(step_or_fall_back(&mut twin, &partly, &full, rule), step);
        }
        ledger.take(&crowd, &step, |from, to| land.step(rule, from, to).is_some());
        assert_eq!(step.blocked, []);
        let deserter = ledger
            .0
            .keys()
            .nth(luck % 300)
            .copied()
            .filter(|unit| time < 30 && !step.arrived.contains(unit));
        step.arrived.iter().for_each(|unit| assert_eq!(ledger.0[unit], bound_for[unit]));
        for unit in step.arrived.into_iter().chain(deserter) {
            assert_eq!(crowd.leave(unit).ok(), ledger.0.remove(&unit));
            bound_for.remove(&unit);
        }
        assert!(
            ledger.0.keys().all(|unit| crowd.is_under_way(*unit) == bound_for.contains_key(unit))
        );
        if bound_for.is_empty() && time > 30 {
            break;
        }
    }
    bound_for.len()
}

fn check<H: Shape>(land: &Land<H>, rule: Rule, percent: usize, pages: usize) {
    let unfinished = run(land, rule, percent, pages);
    // Among many walls or one-way steps, a pocket can be too small for two units to pass in.
    let all = land.positions();
    let walls = all.iter().filter(|&&at| land.cell(at) == Cell::default()).count();
    let is_narrow =
        all.iter().any(|&at| land.shape.range(at, 1).count() < 3 + usize::from(walls > 0));
    if walls * 10 < all.len() && !is_narrow && !matches!(rule, Rule::Slopes) {
        assert_eq!(unfinished, 0);
    }
}

fn crowd_rules() -> impl Strategy<Value = Rule> {
    prop::sample::select(vec![
        Rule::Even(1),
        Rule::Even(0),
        Rule::Entry { min: 1, scale: 2 },
        Rule::Slopes,
    ])
}

proptest! {
    #![proptest_config(config(40))]

    #[test]
    fn units_arrive_without_colliding(land in islands(), rule in crowd_rules(), percent in 1..70usize, pages in 1..10usize) {
        check(&land, rule, percent, pages);
    }

    #[test]
    fn units_cross_seams(land in maps_and_tori(), rule in crowd_rules(), percent in 1..70usize, pages in 1..10usize) {
        check(&land, rule, percent, pages);
    }
}
