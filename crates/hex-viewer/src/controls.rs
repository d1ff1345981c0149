//! The keys and gestures that both scenes share.

use bevy::ecs::system::SystemParam;
use bevy::input::mouse::{AccumulatedMouseScroll, MouseScrollUnit};
use bevy::prelude::*;
use bevy::window::WindowCloseRequested;
use hex_bevy::SimulationClock;

/// The steepest that a camera tilts, in degrees from looking straight down.
pub(crate) const MAX_TILT: f64 = 80.0;

/// The lines of the key list that both scenes have.
pub(crate) const KEYS: &str = "\
right drag, WASD  move
wheel, + -        zoom
Q E, R F          turn, tilt
Space, .          play, step
H, Esc            hide text, quit";

pub(crate) fn plugin(app: &mut App) {
    app.add_systems(Update, press_keys);
}

fn press_keys(
    keys: Res<ButtonInput<KeyCode>>,
    window: Single<Entity, With<Window>>,
    mut clock: ResMut<SimulationClock>,
    mut closes: MessageWriter<WindowCloseRequested>,
) {
    if keys.just_pressed(KeyCode::Space) {
        if clock.is_paused() { clock.resume() } else { clock.pause() }
    }
    if keys.just_pressed(KeyCode::Period) {
        clock.step(1);
    }
    if keys.just_pressed(KeyCode::Escape) {
        closes.write(WindowCloseRequested { window: *window });
    }
}

/// Whether Control or Command is down, or was during this frame.
pub(crate) fn is_command(keys: &ButtonInput<KeyCode>) -> bool {
    use KeyCode::{ControlLeft, ControlRight, SuperLeft, SuperRight};
    let commands = [ControlLeft, ControlRight, SuperLeft, SuperRight];
    keys.any_pressed(commands) || keys.any_just_released(commands)
}

/// How the user moved the camera in one frame.
pub(crate) struct Motion {
    /// Rightwards and forwards, as a part of the distance to what the camera looks at.
    pub(crate) pan: Vec2,
    /// What to multiply that distance by.
    pub(crate) zoom: f32,
    /// Degrees clockwise.
    pub(crate) turn: f32,
    /// Degrees towards the horizon.
    pub(crate) tilt: f32,
}

#[derive(SystemParam)]
pub(crate) struct Gestures<'w, 's> {
    keys: Res<'w, ButtonInput<KeyCode>>,
    buttons: Res<'w, ButtonInput<MouseButton>>,
    scroll: Res<'w, AccumulatedMouseScroll>,
    cursor: MessageReader<'w, 's, CursorMoved>,
    window: Single<'w, 's, &'static Window>,
    time: Res<'w, Time>,
}

impl Gestures<'_, '_> {
    pub(crate) fn read(&mut self) -> Motion {
        use KeyCode::*;
        let moved: Vec2 = self.cursor.read().filter_map(|moved| moved.delta).sum();
        let dragging = self.buttons.any_pressed([MouseButton::Right, MouseButton::Middle]);
        let dragged = if dragging { moved / self.window.height() } else { Vec2::ZERO };
        let notches = match self.scroll.unit {
            MouseScrollUnit::Line => self.scroll.delta.y,
            MouseScrollUnit::Pixel => self.scroll.delta.y / 50.0,
        };
        let held = |keys: &[KeyCode]| {
            let down = self.keys.any_pressed(keys.iter().copied()) && !is_command(&self.keys);
            f32::from(down) * self.time.delta_secs()
        };
        let right = held(&[KeyD, ArrowRight]) - held(&[KeyA, ArrowLeft]);
        let forward = held(&[KeyW, ArrowUp]) - held(&[KeyS, ArrowDown]);
        let away = held(&[Minus, NumpadSubtract]) - held(&[Equal, NumpadAdd]);
        Motion {
            pan: Vec2::new(right, forward) + Vec2::new(-dragged.x, dragged.y) * 0.83,
            zoom: ops::exp(1.5 * away - 0.2 * notches),
            turn: 70.0 * (held(&[KeyE]) - held(&[KeyQ])),
            tilt: 45.0 * (held(&[KeyR]) - held(&[KeyF])),
        }
    }
}
