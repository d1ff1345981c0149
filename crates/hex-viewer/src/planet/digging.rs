//! Digging and building with the mouse.

use bevy::prelude::*;
use hex_bevy::prelude::*;
use hex_world::sim::EcoCell;

use super::Globe;
use crate::saving::Saving;

pub(super) const KEYS: &str = "\
click             dig; with Shift, build
Ctrl S            save";

/// How far a click moves a leaf, as a part of its edge's length.
const DEPTH: f64 = 0.5;

/// The furthest that a click moves a leaf.
const MAX_DEPTH_MM: f64 = 2e6;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Update, dig);
}

fn dig(
    (buttons, keys): (Res<ButtonInput<MouseButton>>, Res<ButtonInput<KeyCode>>),
    scene: Single<(&mut Globe, &HoveredLeaf)>,
    mut saving: ResMut<Saving>,
) -> Result {
    let (mut planet, HoveredLeaf(hovered)) = scene.into_inner();
    let clicked = hovered.filter(|_| buttons.just_pressed(MouseButton::Left));
    let Some(leaf) = clicked.and_then(|cell| planet.leaf(cell)) else { return Ok(()) };
    let edge_mm = leaf.cell.resolution().edge_length_rads() * planet.radius_m() * 1000.0;
    let sign = if keys.any_pressed([KeyCode::ShiftLeft, KeyCode::ShiftRight]) { 1 } else { -1 };
    let rise_mm = sign * (DEPTH * edge_mm).min(MAX_DEPTH_MM) as i32;
    let height_mm = leaf.state.height_mm.saturating_add(rise_mm);
    planet.set_state(leaf.cell, EcoCell { height_mm, ..leaf.state })?;
    saving.note_edit(&mut *planet);
    Ok(())
}
