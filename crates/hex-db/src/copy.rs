//! Copying a whole world to or from a file in one call.

use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::path::Path;

use hex_core::{Schema, Shape};
use hex_store::engine::{put_in_place, sync_name};
use hex_store::{
    AlwaysResidentWorld, BackingStore, HexWorld, Residency, StoreError, WorldIdentity,
};

use crate::link::Link;
use crate::lock::WriterLock;
use crate::tables::Tables;
use crate::{Database, DbErrorKind, connect, log};

/// A game's own bytes, by name.
pub type Blobs = BTreeMap<String, Vec<u8>>;

/// Stores a copy of any world as it is now, with its blobs, in place of whatever world `path`
/// held. The file shows the old world or the new, even after a crash.
///
/// The world's own store is not committed, and stays its store.
///
/// # Errors
///
/// If `path` has a writer, such as this very world, or holds a planet or no `.hexdb`; or if
/// reading or writing fails. The file is then as it was.
///
/// # Examples
///
/// ```
/// use hex_core::{Cell, Unbounded};
///
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("game.hexdb");
/// let mut world = hex_store::world_empty();
/// world.set_cell((-1, 5), Cell { color: 3, height: 0, age: 0 });
/// hex_db::save_as(&mut world, &path)?;
/// let (loaded, _blobs) = hex_db::load::<_, Cell>(Unbounded, &path)?;
/// assert_eq!(loaded.content_hash(), world.content_hash());
/// # Ok::<(), std::io::Error>(())
/// ```
pub fn save_as<R: Residency, S: Schema>(
    world: &mut HexWorld<R, S>,
    path: impl AsRef<Path>,
) -> Result<(), StoreError> {
    replace(path.as_ref(), &world.identity(), &mut |database| world.save_to(database))
}

/// As [`save_as`], with `blobs` in the same commit. The world itself is not given them.
/// Of two with one name, the one given here is stored.
///
/// # Errors
///
/// As [`save_as`].
pub fn save_with_blobs<R: Residency, S: Schema>(
    world: &mut HexWorld<R, S>,
    path: impl AsRef<Path>,
    blobs: &Blobs,
) -> Result<(), StoreError> {
    let own = blobs.keys().map(|name| world.blob(name)).collect::<Result<Vec<_>, _>>()?;
    let lent = blobs.iter().try_for_each(|(name, blob)| world.set_blob(name, blob));
    let saved = lent.and_then(|()| save_as(world, path));
    for (name, own) in blobs.keys().zip(own) {
        match own {
            Some(blob) => world.set_blob(name, &blob)?,
            None => world.remove_blob(name)?,
        }
    }
    saved
}

/// Reads the last commit of a file into memory, and gives a copy of its blobs beside it. The world
/// keeps no tie to the file.
///
/// # Errors
///
/// As [`Database::open_read_only`]; or if the file holds a world of another shape or schema, or one
/// with a generator, which only a sparse world can open.
///
/// # Examples
///
/// ```
/// # use hex_core::{Cell, Unbounded};
/// # let folder = tempfile::tempdir()?;
/// # let (path, mut world) = (folder.path().join("game.hexdb"), hex_store::world_empty());
/// world.set_cell((0, 0), Cell { color: 3, height: 0, age: 0 });
/// hex_db::save_as(&mut world, &path)?;
/// let (loaded, blobs) = hex_db::load::<_, Cell>(Unbounded, &path)?;
/// assert!(loaded.get_cell((0, 0)).color == 3 && blobs.is_empty());
/// # Ok::<(), hex_store::BoxError>(())
/// ```
pub fn load<H: Shape, S: Schema>(
    shape: H,
    path: impl AsRef<Path>,
) -> Result<(AlwaysResidentWorld<H, S>, Blobs), StoreError> {
    let database = Database::open_read_only(path)?;
    let world = AlwaysResidentWorld::load_from(shape, &database)?;
    let mut blobs = Blobs::new();
    for name in world.blob_names()? {
        blobs.extend(world.blob(&name)?.map(|blob| (name, blob)));
    }
    Ok((world, blobs))
}

/// Has `fill` commit to an empty database, which takes the place of the one at `path`.
///
/// A file that exists is emptied and refilled in one transaction, as renaming another over it
/// would pair the new file with the log of the old one's readers. A new file is built under
/// another name, so that a crash leaves nothing at `path`.
fn replace(
    path: &Path,
    identity: &WorldIdentity,
    fill: &mut dyn FnMut(&Database) -> Result<(), StoreError>,
) -> Result<(), StoreError> {
    let failed = |kind: DbErrorKind| kind.at(path);
    let lock = WriterLock::take(path).map_err(failed)?;
    let target = lock.database();
    let open = |link: Result<Link, DbErrorKind>| {
        link.and_then(Tables::new).map(|tables| Database::new(path, tables, None))
    };
    if target.exists() {
        let database = open(connect::writer(target, true)).map_err(failed)?;
        // Any plane gives way to any other, but a planet does not.
        database
            .identity()
            .filter(WorldIdentity::is_planet)
            .map_or(Ok(()), |it| it.check(identity))?;
        database.clear_world()?;
        database.blob_names()?.iter().try_for_each(|name| database.write_blob(name, None))?;
        return fill(&database);
    }
    let folder = target.parent().unwrap_or(target);
    let draft = tempfile::Builder::new().make_in(folder, |path| File::create_new(path));
    let draft = draft.map_err(|error| failed(error.into()))?.into_temp_path();
    let database = open(connect::drafter(&draft)).map_err(failed)?;
    fill(&database)?;
    finish_draft(database).map_err(failed)?;
    Ok(publish(draft, target).map_err(|error| failed(error.into()))?)
}

fn finish_draft(database: Database) -> Result<(), DbErrorKind> {
    Ok(database.session().tables.connection.execute_batch("ROLLBACK; PRAGMA journal_mode = WAL")?)
}

fn publish(draft: tempfile::TempPath, target: &Path) -> io::Result<()> {
    log::set_aside(target)?;
    put_in_place(draft, target)?;
    // The file is in place, so the save has happened even if the disk does not confirm its name. An
    // error would have the caller do its work a second time.
    let _ = sync_name(target);
    Ok(())
}
