//! What the colours of an imported file stand for.

use hex_world::io::Rgb;
use hex_world::prelude::*;

use crate::palette::Palette;
use crate::{loss, report};

/// The most characters of a label that are shown.
const LABEL_CHARS: usize = 40;

/// How a blank looks among labels that are colours.
const BLANK_COLOR: Rgb = [90, 94, 102];

/// The meanings of colours 1, 2 and so on. It is empty for a file that gave the colours themselves.
#[derive(Default)]
pub(crate) struct Legend {
    names: Vec<String>,
    /// How each looks, if the file said so for all of them.
    own_colors: Option<Vec<Rgb>>,
}

impl Legend {
    /// The legend for the values in a table's column.
    pub(crate) fn of_labels(labels: &[String]) -> Self {
        let name = |label: &String| match label.is_empty() {
            true => "blank".to_owned(),
            false => format!("{:?}", label.chars().take(LABEL_CHARS).collect::<String>()),
        };
        let own_colors = labels.iter().map(|label| css_color(label)).collect::<Option<Vec<_>>>();
        Self {
            names: labels.iter().map(name).collect(),
            own_colors: own_colors.filter(|it| !it.is_empty()),
        }
    }

    /// The legend for the global ids of a Tiled map.
    pub(crate) fn of_tiles(ids: &[u32]) -> Self {
        Self { names: ids.iter().map(|id| format!("tile {id}")).collect(), own_colors: None }
    }

    /// The palette that tells its colours apart, unless it is empty.
    pub(crate) fn palette(&self) -> Option<Palette> {
        (!self.names.is_empty()).then_some(Palette::Distinct)
    }

    /// Says which colour stands for what.
    pub(crate) fn tell(&self) {
        let entries = (1..).zip(&self.names).map(|(color, name)| format!("{color} is {name}"));
        if !self.names.is_empty() {
            report::note(format_args!("colour {}", loss::list(&Vec::from_iter(entries))));
        }
    }

    /// Says how each looks in a picture, if the palette tells them apart.
    pub(crate) fn tell_looks(&self, palette: Palette) {
        let entry = |(color, name)| {
            let [red, green, blue] = palette.color(Cell { color, height: 0, age: 0 })?;
            Some(format!("{name} as #{red:02x}{green:02x}{blue:02x}"))
        };
        let entries: Vec<_> = (1..=u8::MAX).zip(&self.names).filter_map(entry).collect();
        if matches!(palette, Palette::Distinct) && !entries.is_empty() {
            report::note(format_args!("the picture shows {}", loss::list(&entries)));
        }
    }

    /// How colours 1, 2 and so on look, if the file gave them as `#336699`, `rgb(…)` or CSS names.
    pub(crate) fn own_colors(&self) -> Option<&[Rgb]> {
        self.own_colors.as_deref()
    }
}

fn css_color(label: &str) -> Option<Rgb> {
    if label.is_empty() {
        return Some(BLANK_COLOR);
    }
    // The parser takes hex digits without a `#`, but `300` or `A12` is more likely an id.
    let is_id = label.len() != 6 && label.bytes().all(|byte| byte.is_ascii_hexdigit());
    let [red, green, blue, _] = csscolorparser::parse(label).ok().filter(|_| !is_id)?.to_rgba8();
    Some([red, green, blue])
}
