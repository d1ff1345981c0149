//! Finding and reading the tilesets that a map's tiles come from.

use std::io::{self, Cursor};
use std::path::Path;

use ahash::AHashSet;

use super::document::{Document, Layer, Source};
use super::mend::Mender;
use crate::FileError;

/// Gives the bytes of a file that a map or a tileset names.
pub(super) type Open<'a> = dyn FnMut(&Path) -> io::Result<Vec<u8>> + 'a;

/// The first global id of each of a map's tilesets, with its content if any tile uses it.
pub(super) struct Tilesets(Vec<(u32, Option<tiled::Tileset>)>);

impl Tilesets {
    /// Reads the tilesets that `layers` use. Paths start from the folder of the map, at `path`.
    pub(super) fn read(
        document: &Document,
        layers: &[&Layer],
        path: &Path,
        open: &mut Open<'_>,
    ) -> Result<Self, FileError> {
        let unread = document.tilesets.iter().map(|&(first_id, _)| Some((first_id?, None)));
        let no_id = || FileError::Invalid("a tileset has no number as its `firstgid`".to_owned());
        let mut all = Self(unread.collect::<Option<_>>().ok_or_else(no_id)?);
        let (mut seen, mut mender) = (AHashSet::from([0]), Mender::default());
        for id in layers.iter().flat_map(|layer| layer.ids()).filter(|&id| seen.insert(id)) {
            if let Some(index) = all.index_of(id).filter(|&index| all.0[index].1.is_none()) {
                let (first_id, source) = (all.0[index].0, &document.tilesets[index].1);
                let tileset = read_tileset(source, path, open, &mut mender);
                all.0[index].1 = Some(tileset.map_err(|error| blame(first_id, source, error))?);
            }
        }
        Ok(all)
    }

    /// What its tileset says about the tile with this global id.
    pub(super) fn tile(&self, id: u32) -> Option<tiled::Tile<'_>> {
        let (first_id, tileset) = &self.0[self.index_of(id)?];
        tileset.as_ref()?.get_tile(id - first_id)
    }

    fn index_of(&self, id: u32) -> Option<usize> {
        self.0.iter().rposition(|&(first_id, _)| first_id <= id)
    }
}

fn read_tileset(
    source: &Source,
    map_path: &Path,
    open: &mut Open<'_>,
    mender: &mut Mender,
) -> Result<tiled::Tileset, FileError> {
    let (path, text) = match source {
        Source::Embedded(text) => (map_path.to_owned(), mender.mend(text.as_bytes())?),
        Source::File(name) => {
            // A map from Windows may have backslashes, and every system takes slashes.
            let folder = map_path.parent().unwrap_or(map_path);
            let path = folder.join(name.replace('\\', "/"));
            let text = mender.mend(&open(&path)?)?;
            (path, text)
        }
    };
    // The tiled crate asks for the tileset first, and then for any templates of its tiles' shapes.
    // It takes only a closure that changes nothing, hence the `RefCell`.
    let state = std::cell::RefCell::new((Some(text), open, mender));
    let read = |path: &Path| -> io::Result<_> {
        let (tileset, open, mender) = &mut *state.borrow_mut();
        tileset.take().map_or_else(|| Ok(mender.mend(&open(path)?)?), Ok).map(Cursor::new)
    };
    let tileset = tiled::Loader::with_reader(read).load_tsx_tileset(path);
    tileset.map_err(|error| FileError::Invalid(error.to_string()))
}

/// Puts the name of a tileset before its fault.
fn blame(first_id: u32, source: &Source, error: FileError) -> FileError {
    let message = match source {
        Source::Embedded(_) => format!("the tileset whose first id is {first_id}: {error}"),
        Source::File(name) => format!("the tileset {name:?}: {error}"),
    };
    match error {
        FileError::Unsupported(_) => FileError::Unsupported(message),
        FileError::TooLarge { .. } => error,
        _ => FileError::Invalid(message),
    }
}
