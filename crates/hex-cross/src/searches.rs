//! Checks of routes, fields, areas and sight on a plane.

use hex_world::Rectangle;
use hex_world::prelude::*;

use crate::{Outcome, hash_of};

pub(crate) fn routes<R: Residency<Shape = Rectangle>>(world: &mut HexWorld<R>) -> Outcome {
    let cost = |cell: Cell| (!cell.height.is_multiple_of(7)).then_some(1 + u32::from(cell.color));
    let (walk, mut scratch) = (EntryCost::new(1, |_, cell| cost(cell)), PathScratch::new());
    let at = |column, row| world.shape().position(column, row).ok_or("off the map");
    let (start, goals) = (at(3, 4)?, [at(9, 9)?, at(80, 50)?, at(140, 90)?]);
    let index = RouteIndex::new(&mut *world, &walk)?;

    let mut found = Vec::new();
    for goal in goals {
        let request = PathRequest::new(start, goal);
        let route = fetch_path(world, request, &walk, &mut scratch)?.clone();
        let indexed = fetch_path(world, request.index(&index), &walk, &mut scratch)?;
        assert_eq!(indexed.path, route.path);
        let turns = turn_route(&mut *world, request, &walk, &TurnRules::new(20), &mut scratch)?;
        found.push((route.cost, route.path, turns.path.clone()));
    }
    assert!(found.iter().any(|(_, path, _)| path.len() > 50));

    let field = fetch_flow_field(world, &FieldRequest::new(goals), &walk, &mut scratch)?;
    let flow: Vec<_> = start.range(60).map(|at| (field.cost(at), field.next(at))).collect();
    let areas = Components::new(&mut *world, &walk)?;
    let areas: Vec<_> = areas.iter().map(|area| (area.label(), area.cell_count())).collect();
    Ok(hash_of((found, flow, areas)))
}

pub(crate) fn fog<R: Residency>(world: &mut HexWorld<R>) -> Outcome {
    let mut fog = Fog::over_heights(world, |_, cell| cell.height.into(), 1);
    for q in 0..10 {
        fog.set_eye(1, Eye::new(0, (5 * q, 10), 12).raised(9))?;
        fog.update(world)?;
    }
    let known = fog.knowledge(world, 0)?;
    let around = Axial::new(20, 10).range(40);
    Ok(hash_of(around.map(|at| (known.visibility(at), known.cell(at))).collect::<Vec<_>>()))
}
