//! Writing the leaves as GeoJSON or CSV.

use std::io::{self, BufWriter, Write};

use hex_core::{FieldKind, Schema, StoredSchema};

use crate::archive::encode;
use crate::map_polygon::{map_polygons, rounded};
use crate::vector::Vector;
use crate::{Leaf, Planet};

pub(super) const COLUMNS: [&str; 7] =
    ["h3", "resolution", "lat", "lng", "ground_mm", "biome", "weight"];

impl<S: Schema> Planet<S> {
    /// Writes a header and a row for each leaf, in the order of [`leaves`](Self::leaves).
    ///
    /// The columns are `h3`, `resolution`, `lat` and `lng` of the centre, `ground_mm`, `biome`,
    /// `weight`, and the state's fields. A field with one of those names gets the prefix `state_`.
    /// An array has a column for each element, such as `flow[0]`.
    ///
    /// # Errors
    ///
    /// If the writer fails.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_globe::{Planet, PlanetConfig};
    /// # let planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
    /// let mut csv = Vec::new();
    /// planet.write_csv(&mut csv)?;
    /// let csv = String::from_utf8(csv)?;
    /// assert!(csv.starts_with("h3,resolution,lat,lng,ground_mm,biome,weight,color,height,age\n"));
    /// assert_eq!(csv.lines().count(), 1 + 122);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn write_csv(&self, writer: impl Write) -> io::Result<()> {
        let mut out = BufWriter::new(writer);
        writeln!(out, "{}", columns::<S>().join(","))?;
        for leaf in self.leaves() {
            let texts: Vec<_> = values(&leaf).map(|(Value::Text(v) | Value::Bare(v))| v).collect();
            writeln!(out, "{}", texts.join(","))?;
        }
        out.flush()
    }

    /// Writes an RFC 7946 feature collection with the [`outline`](Self::outline) of each leaf, and
    /// the columns of [`write_csv`](Self::write_csv) as its properties.
    ///
    /// The features cover the map once. One that crosses the antimeridian is cut there, and one
    /// that holds a pole reaches the map's edge. A float that is not finite is written as text.
    ///
    /// # Errors
    ///
    /// If the writer fails.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_globe::{Planet, PlanetConfig};
    /// # let planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
    /// let mut bytes = Vec::new();
    /// planet.write_geojson(&mut bytes)?;
    /// let json: serde_json::Value = serde_json::from_slice(&bytes)?;
    /// assert_eq!(json["features"][0]["properties"]["h3"], "8001fffffffffff");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn write_geojson(&self, writer: impl Write) -> io::Result<()> {
        let (mut out, columns, mut corners) = (BufWriter::new(writer), columns::<S>(), Vec::new());
        write!(out, r#"{{"type":"FeatureCollection","features":["#)?;
        for (comma, id) in separated(self.tree.leaves()) {
            write!(out, "{comma}\n{{\"type\":\"Feature\",\"properties\":{{")?;
            for (comma, (name, value)) in separated(columns.iter().zip(values(&self.leaf_of(id)))) {
                match value {
                    Value::Text(text) => write!(out, r#"{comma}"{name}":"{text}""#)?,
                    Value::Bare(text) => write!(out, r#"{comma}"{name}":{text}"#)?,
                }
            }
            self.tree.outline(id, &mut corners);
            let outline: Vec<_> = corners.iter().map(|corner| corner.direction).collect();
            write!(out, r#"}},"geometry":"#)?;
            write_geometry(&mut out, &map_polygons(&outline))?;
            write!(out, "}}")?;
        }
        writeln!(out, "\n]}}")?;
        out.flush()
    }
}

fn write_geometry(out: &mut impl Write, rings: &[Vec<[f64; 2]>]) -> io::Result<()> {
    let (kind, open, close) =
        if rings.len() == 1 { ("Polygon", "", "") } else { ("MultiPolygon", "[", "]") };
    write!(out, r#"{{"type":"{kind}","coordinates":{open}"#)?;
    for (comma, ring) in separated(rings) {
        write!(out, "{comma}[[")?;
        for (comma, [lng, lat]) in separated(ring.iter().chain(ring.first())) {
            write!(out, "{comma}[{lng},{lat}]")?;
        }
        write!(out, "]]")?;
    }
    write!(out, "{close}}}")
}

fn separated<T>(items: impl IntoIterator<Item = T>) -> impl Iterator<Item = (&'static str, T)> {
    std::iter::once("").chain(std::iter::repeat(",")).zip(items)
}

/// Names are Rust identifiers, some with an index, and values are numbers or words, so nothing needs escaping.
pub(super) fn columns<S: Schema>() -> Vec<String> {
    let prefix = |name: &str| if COLUMNS.contains(&name) { "state_" } else { "" };
    let fields = StoredSchema::of::<S>().columns();
    let fields = fields.iter().map(|name| format!("{}{name}", prefix(name.as_str())));
    COLUMNS.into_iter().map(str::to_owned).chain(fields).collect()
}

enum Value {
    Text(String),
    /// A JSON number or boolean.
    Bare(String),
}

fn values<S: Schema>(leaf: &Leaf<S>) -> impl Iterator<Item = Value> + use<S> {
    let (lat, lng) = Vector::from(leaf.centre).to_degrees();
    let fixed = [
        Value::Text(leaf.cell.to_string()),
        Value::Bare(leaf.resolution().to_string()),
        Value::Bare(rounded(lat).to_string()),
        Value::Bare(rounded(lng).to_string()),
        Value::Bare(leaf.ground.height_mm.to_string()),
        Value::Text(format!("{:?}", leaf.ground.biome)),
        Value::Bare(leaf.weight.to_string()),
    ];
    let mut bytes = Vec::new();
    encode(&leaf.state, &mut bytes);
    let kinds = S::FIELDS.iter().flat_map(|field| std::iter::repeat_n(field.kind, field.length));
    fixed.into_iter().chain(kinds.map(move |kind| {
        let little_endian = bytes.drain(..kind.byte_size());
        field_value(kind, little_endian.rfold(0, |bits, byte| bits << 8 | u64::from(byte)))
    }))
}

fn field_value(kind: FieldKind, bits: u64) -> Value {
    let text = kind.display(bits).to_string();
    if kind.to_f64(bits).is_finite() { Value::Bare(text) } else { Value::Text(text) }
}
