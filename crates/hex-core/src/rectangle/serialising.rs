//! A map as `serde` sees it.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Rectangle;
use crate::OffsetLayout;

#[derive(Serialize, Deserialize)]
#[serde(rename = "Rectangle")]
struct Fields {
    width: u32,
    height: u32,
    layout: Layout,
    wraps: bool,
}

/// A torus is a kind of layout here, because formats that name no fields could not take a fifth
/// field and still read the maps that users have stored.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename = "OffsetLayout")]
enum Layout {
    OddR,
    EvenR,
    OddQ,
    EvenQ,
    OddRTorus,
    EvenRTorus,
    OddQTorus,
    EvenQTorus,
}

impl Serialize for Rectangle {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        use Layout::*;
        let Self { width, height, layout, wraps, torus } = *self;
        let layouts = [[OddR, EvenR, OddQ, EvenQ], [OddRTorus, EvenRTorus, OddQTorus, EvenQTorus]];
        let layout = layouts[usize::from(torus)][layout as usize];
        Fields { width, height, layout, wraps }.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Rectangle {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Fields { width, height, layout, wraps } = Fields::deserialize(deserializer)?;
        let map = Self::with_layout(width, height, OffsetLayout::ALL[layout as usize % 4]);
        let map = match (wraps, layout as usize >= 4) {
            (_, true) => map.and_then(Self::torus),
            (true, _) => map.and_then(Self::wrapping),
            _ => map,
        };
        map.map_err(serde::de::Error::custom)
    }
}
