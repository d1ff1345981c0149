//! Saving on request, and closing without losing an edit.

use std::path::{Path, PathBuf};
use std::time::Duration;

use bevy::ecs::component::Mutable;
use bevy::prelude::*;
use bevy::window::WindowCloseRequested;
use hex_world::BoxError;
use hex_world::prelude::*;

use crate::console;
use crate::controls::is_command;
use crate::hud::Hud;

/// A plane or a planet, as far as saving goes.
pub(crate) trait Saved: Component<Mutability = Mutable> {
    fn save(&mut self) -> Result<(), BoxError>;
    fn is_unsaved(&self) -> bool;
    fn set_autosave(&mut self, period: Option<Duration>);
    /// Writes a copy to a `.hexdb`.
    fn copy_to(&mut self, path: &Path) -> anyhow::Result<()>;
}

/// The methods of [`Saved`] that both kinds of world have already.
macro_rules! own_methods {
    () => {
        fn save(&mut self) -> Result<(), BoxError> {
            Self::save(self)
        }

        fn is_unsaved(&self) -> bool {
            Self::is_unsaved(self)
        }

        fn set_autosave(&mut self, period: Option<Duration>) {
            Self::set_autosave(self, period);
        }
    };
}

impl<R: Residency, S: Schema> Saved for hex_bevy::PlaneWorld<R, S> {
    own_methods!();

    fn copy_to(&mut self, path: &Path) -> anyhow::Result<()> {
        Ok(hex_world::db::save_as(self, path)?)
    }
}

impl<S: Schema> Saved for hex_bevy::PlanetWorld<S> {
    own_methods!();

    fn copy_to(&mut self, path: &Path) -> anyhow::Result<()> {
        Ok(self.save_to(&Database::open_or_create(path)?)?)
    }
}

/// Saves a world that has no file yet. Once made, the file is held, so that no other program's edits
/// are ever written over.
pub(crate) fn to_new_file<W, E: Into<BoxError>>(
    path: PathBuf,
    save_to: fn(&mut W, &Database) -> Result<(), E>,
) -> impl FnMut(&mut W) -> Result<(), BoxError> {
    let mut held = None;
    move |world| {
        let database = held.take().map_or_else(|| Database::create(&path), Ok)?;
        save_to(world, held.insert(database)).map_err(Into::into)
    }
}

#[derive(Resource)]
pub(crate) struct Saving {
    path: PathBuf,
    /// Whether the user has painted or dug, and so means to change the file.
    edited: bool,
    /// Whether the user was told that closing would lose edits.
    warned: bool,
}

impl Saving {
    pub(crate) fn to(path: PathBuf) -> Self {
        Self { path, edited: false, warned: false }
    }

    pub(crate) fn note_edit(&mut self, world: &mut impl Saved) {
        (self.edited, self.warned) = (true, false);
        world.set_autosave(Some(Duration::from_secs(10)));
    }
}

pub(crate) fn plugin<W: Saved>(app: &mut App) {
    app.add_systems(Last, (save_on_key::<W>, close::<W>).chain());
}

fn save_on_key<W: Saved>(
    keys: Res<ButtonInput<KeyCode>>,
    mut world: Single<&mut W>,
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
fn close<W: Saved>(
    mut requests: MessageReader<WindowCloseRequested>,
    mut world: Single<&mut W>,
    mut saving: ResMut<Saving>,
    mut hud: ResMut<Hud>,
    mut exits: ResMut<Messages<AppExit>>,
) {
    if requests.read().count() == 0 && exits.is_empty() {
        return;
    }
    if !(saving.edited && world.is_unsaved()) {
        exits.write(AppExit::Success);
        return;
    }
    let Err(error) = world.save() else {
        console::say(format_args!("saved {}", saving.path.display()));
        exits.write(AppExit::Success);
        return;
    };
    console::complain(format_args!("error: cannot save: {error}"));
    match rescue(&mut **world) {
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
fn rescue<W: Saved>(world: &mut W) -> anyhow::Result<PathBuf> {
    let copy = tempfile::Builder::new().prefix("hex-viewer-").suffix(".hexdb").tempfile()?;
    let copy = copy.into_temp_path();
    world.copy_to(&copy)?;
    Ok(copy.keep()?)
}
