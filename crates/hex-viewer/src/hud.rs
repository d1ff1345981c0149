//! The text on screen: counts, keys and notices.

use std::fmt::Display;

use bevy::prelude::*;
use hex_bevy::{SimulationClock, WorldError};

use crate::args::Args;

/// What each panel says. The font has ASCII only.
#[derive(Resource, Default)]
pub(crate) struct Hud {
    pub(crate) counts: String,
    pub(crate) keys: String,
    pub(crate) notice: String,
}

/// The node that holds all the panels.
#[derive(Component)]
pub(crate) struct HudRoot;

#[derive(Component)]
struct Panel(fn(&Hud) -> &String);

pub(crate) const PANEL_COLOR: Color = Color::srgba(0.02, 0.03, 0.06, 0.82);

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Hud>()
        .add_systems(PreStartup, spawn)
        .add_systems(Update, (toggle, show_errors, fill).chain());
}

/// The tick, and whether it is moving.
pub(crate) fn tick_line(tick: u64, clock: &SimulationClock) -> String {
    format!("tick    {} {}", grouped(tick), if clock.is_paused() { "paused" } else { "playing" })
}

pub(crate) fn mebibytes(bytes: usize) -> String {
    format!("{:.1} MiB", bytes as f64 / f64::from(1 << 20))
}

/// A whole number with commas between its thousands.
pub(crate) fn grouped(number: impl Display) -> String {
    let mut digits = number.to_string();
    for place in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(place, ',');
    }
    digits
}

fn spawn(args: Res<Args>, mut commands: Commands) {
    let panel = |text: fn(&Hud) -> &String, place: Node| {
        let node = Node {
            position_type: PositionType::Absolute,
            padding: UiRect::axes(px(9), px(6)),
            border_radius: BorderRadius::all(px(5)),
            ..place
        };
        (
            Panel(text),
            Text::default(),
            TextFont::from_font_size(12.0),
            TextLayout::no_wrap(),
            BackgroundColor(PANEL_COLOR),
            node,
        )
    };
    let edge = px(10);
    commands.spawn((
        HudRoot,
        Node { width: percent(100), height: percent(100), ..default() },
        if args.bare { Visibility::Hidden } else { Visibility::Inherited },
        children![
            panel(|hud| &hud.counts, Node { left: edge, top: edge, ..default() }),
            panel(|hud| &hud.keys, Node { left: edge, bottom: edge, ..default() }),
        ],
    ));
    // Not a child, as an error must show even when the rest is hidden.
    let corner = Node { right: edge, bottom: edge, max_width: percent(50), ..default() };
    commands.spawn(panel(|hud| &hud.notice, corner)).insert(TextLayout::default());
}

fn toggle(keys: Res<ButtonInput<KeyCode>>, mut root: Single<&mut Visibility, With<HudRoot>>) {
    if keys.just_pressed(KeyCode::KeyH) {
        root.toggle_inherited_hidden();
    }
}

fn show_errors(mut errors: MessageReader<WorldError>, mut hud: ResMut<Hud>) {
    if let Some(error) = errors.read().last() {
        hud.notice = error.to_string();
    }
}

fn fill(hud: Res<Hud>, mut panels: Query<(&Panel, &mut Text, &mut Visibility)>) {
    for (Panel(text_of), mut text, mut visibility) in &mut panels {
        text.set_if_neq(Text::new(text_of(&hud)));
        visibility.set_if_neq(if text.is_empty() {
            Visibility::Hidden
        } else {
            Visibility::Inherited
        });
    }
}
