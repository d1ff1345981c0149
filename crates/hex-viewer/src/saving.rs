//! Saving on request, and closing without losing an edit.

use std::path::PathBuf;
use std::time::Duration;

use bevy::prelude::*;
use bevy::window::WindowCloseRequested;
use hex_world::prelude::*;

use super::Plane;
use crate::console;
use crate::controls::is_command;
use crate::hud::Hud;

#[derive(Resource)]
pub(super) struct Saving {
    path: PathBuf,
    /// Whether the user has painted, and so means to change the file.
    painted: bool,
    /// Whether the user was told that closing would lose edits.
    warned: bool,
}

impl Saving {
    pub(super) fn to(path: PathBuf) -> Self {
        Self { path, painted: false, warned: false }
    }

    pub(super) fn note_painting<H: Shape>(&mut self, world: &mut Plane<H>) {
        (self.painted, self.warned) = (true, false);
        world.set_autosave(Some(Duration::from_secs(10)));
    }
}

pub(super) fn plugin<H: Shape>(app: &mut App) {
    app.add_systems(Last, (save_on_key::<H>, close::<H>).chain());
}

fn save_on_key<H: Shape>(
    keys: Res<ButtonInput<KeyCode>>,
    mut world: Single<&mut Plane<H>>,
    saving: Res<Saving>,
    mut hud: ResMut<Hud>,
) {
    if keys.just_pressed(KeyCode::KeyS) && is_command(&keys) {
        hud.notice = match world.save() {
            Ok(()) => format!("saved {}", saving.path.display()),
            Err(error) => format!("cannot save: {error}"),
        };
        console::say(&hud.notice);
    }
}

/// Edits that their own file refuses go to another, and failing that the window stays open.
fn close<H: Shape>(
    mut requests: MessageReader<WindowCloseRequested>,
    mut world: Single<&mut Plane<H>>,
    mut saving: ResMut<Saving>,
    mut hud: ResMut<Hud>,
    mut exits: ResMut<Messages<AppExit>>,
) {
    if requests.read().count() == 0 && exits.is_empty() {
        return;
    }
    if !(saving.painted && world.is_unsaved()) {
        exits.write(AppExit::Success);
        return;
    }
    let Err(error) = world.save() else {
        console::say(format_args!("saved {}", saving.path.display()));
        exits.write(AppExit::Success);
        return;
    };
    console::complain(format_args!("error: cannot save: {error}"));
    match rescue(&mut world) {
        Ok(copy) => console::complain(format_args!("Your edits are in {}.", copy.display())),
        Err(_) if saving.warned => console::complain("The edits since the last save are lost."),
        Err(_) => {
            hud.notice = format!("cannot save: {error}\nClose again to quit without saving.");
            saving.warned = true;
            return;
        }
    }
    world.set_autosave(None);
    exits.write(AppExit::error());
}

/// Writes a copy under a new name in the folder for temporary files.
fn rescue<H: Shape>(world: &mut Plane<H>) -> anyhow::Result<PathBuf> {
    let copy = tempfile::Builder::new().prefix("hex-viewer-").suffix(".hexdb").tempfile()?;
    let copy = copy.into_temp_path();
    hex_world::db::save_as(world, &copy)?;
    Ok(copy.keep()?)
}
