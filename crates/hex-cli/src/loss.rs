//! What a world has that a file will not, in words for the user.

use std::path::Path;

use anyhow::Result;
use hex_world::CHUNK_CELLS;
use hex_world::prelude::*;

use crate::format::Format;
use crate::report;
use crate::resources::World;

/// What only a `.hexdb` holds: the shape and the blobs.
pub(crate) fn beside_cells(world: &World) -> Result<Vec<String>> {
    Ok(shape_and_blobs(world.shape(), &world.blob_names()?))
}

pub(crate) fn shape_and_blobs(shape: &impl Shape, blobs: &[String]) -> Vec<String> {
    let mut lost =
        Vec::from_iter(shape.bounds().map(|_| format!("the shape ({})", shape.identity())));
    match blobs {
        [] => {}
        [name] => lost.push(format!("the blob {name:?}")),
        _ => lost.push(format!("{} blobs", blobs.len())),
    }
    lost
}

/// The bounded grid that a Golly rule names after its colon, if it does.
pub(crate) fn grid(rule: &str) -> Option<String> {
    rule.split_once(':').map(|(_, grid)| format!("Golly's bounded grid (:{grid})"))
}

/// Says what a file that was just written leaves out, if anything.
pub(crate) fn tell(path: &Path, lost: &[String]) {
    if !lost.is_empty() {
        report::note(format_args!("{} leaves out {}", path.display(), list(lost)));
    }
}

/// Joins items as "a, b and c".
pub(crate) fn list(items: &[String]) -> String {
    match items {
        [rest @ .., last] if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => items.concat(),
    }
}

/// The cells and fields of a world that would not come back from a file of some format.
#[derive(Default)]
pub(crate) struct Census {
    /// The cells that are not filled, yet are not all zero.
    pub(crate) unfilled: u64,
    colors: bool,
    heights: bool,
    ages: bool,
}

impl Census {
    /// `rule` is the one that a pattern would name, which decides the colours that it keeps.
    pub(crate) fn of(world: &World, format: Format, rule: &str) -> Result<Self> {
        let mut census = Self::default();
        if matches!(format, Format::Hexdb | Format::Csv) {
            return Ok(census);
        }
        // A pattern's and a heightmap's cells are read back with age 0, and with colour 1 unless
        // theirs is a state of the pattern's rule.
        let is_bare = format != Format::Wrld;
        let colors = if format == Format::Rle { hex_world::io::rle_states(rule) } else { 2 };
        for chunk in world.chunks() {
            let chunk = chunk?;
            let page = chunk.page();
            for cell in (0..CHUNK_CELLS).map(|slot| page.get(slot)) {
                let filled = cell.is_filled();
                census.unfilled += u64::from(!filled & !cell.is_same(&Cell::EMPTY));
                census.colors |= is_bare & (u16::from(cell.color) >= colors);
                census.heights |= (format == Format::Rle) & filled & (cell.height > 0);
                census.ages |= is_bare & filled & (cell.age > 0);
            }
        }
        Ok(census)
    }

    pub(crate) fn lost(&self) -> impl Iterator<Item = String> {
        [
            (self.colors, "colours".to_owned()),
            (self.heights, "heights".to_owned()),
            (self.ages, "ages".to_owned()),
            (self.unfilled > 0, format!("{} cells of colour 0", self.unfilled)),
        ]
        .into_iter()
        .filter_map(|(is_lost, name)| is_lost.then_some(name))
    }
}
