//! How far a unit gets in a turn, whether a person or the computer leads it.

use hex_world::prelude::*;

use super::{Kind, Piece, Tile, World};

/// The movement points that each turn brings.
pub(crate) fn points(kind: Kind) -> u8 {
    match kind {
        Kind::None | Kind::City => 0,
        Kind::Settler | Kind::Soldier => 3,
        Kind::Ship => 6,
    }
}

/// What each step costs a unit. Crossing a river costs 2 more, and a foe blocks the way.
pub(crate) fn movement(unit: Piece) -> impl Movement<Tile> {
    StepCost::new(1, move |step: Step<Tile>| {
        let tile = Some(step.to_cell).filter(|tile| !tile.has_foe_of(unit.player))?;
        let cost = tile.ground.cost(unit.kind == Kind::Ship)?;
        Some(cost + 2 * u32::from(step.crosses(|tile| tile.rivers)))
    })
}

/// A unit passes friends but cannot stop on them, and its turn ends beside a foe.
pub(crate) fn turn_rules(world: &World, unit: Piece) -> TurnRules<'_, Tile> {
    let is_foe = move |at| world.get_cell(at).has_foe_of(unit.player);
    TurnRules::new(points(unit.kind).into())
        .points_left((points(unit.kind) - unit.spent).into())
        .any_point_allows_a_step(true)
        .can_stop(|_, tile: Tile| tile.side == 0)
        .ends_turn(move |step| world.shape().ring(step.to, 1).any(is_foe))
}
