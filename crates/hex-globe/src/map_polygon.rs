//! From an outline on the sphere to polygons on a flat map of longitude and latitude.

use crate::vector::Vector;

/// Longitude and latitude, in degrees.
type Position = [f64; 2];

/// A map joins positions with straight lines, which near a pole stray far from the great circle.
/// So a side is halved until it spans no more longitude than this.
const WIDEST_SIDE: f64 = 15.0;

/// The rings, anticlockwise and not closed, that an anticlockwise `outline` covers on the map.
pub(crate) fn map_polygons(outline: &[Vector]) -> Vec<Vec<Position>> {
    let mut ring = Vec::new();
    let ends: Vec<_> = outline.iter().map(|&corner| (corner, position(corner))).collect();
    for (&from, &to) in ends.iter().zip(ends.iter().cycle().skip(1)) {
        add_side(&mut ring, from, to, 24);
    }
    let mut chains = cut(&ring);
    if chains.is_empty() {
        return vec![ring];
    }
    let mut rings = Vec::new();
    while let Some(mut ring) = chains.pop() {
        join(&mut ring, &mut chains);
        ring.dedup();
        rings.push(ring);
    }
    rings
}

/// To about a tenth of a millimetre, which also makes neighbours agree on their shared corners.
pub(crate) fn rounded(degrees: f64) -> f64 {
    (degrees * 1e9).round() / 1e9
}

fn position(point: Vector) -> Position {
    let (lat, lng) = point.to_degrees();
    [rounded(lng), rounded(lat)]
}

fn add_side(ring: &mut Vec<Position>, from: (Vector, Position), to: (Vector, Position), depth: u8) {
    let span = (from.1[0] - to.1[0]).abs();
    if depth == 0 || span.min(360.0 - span) <= WIDEST_SIDE {
        return ring.push(from.1);
    }
    let middle = (from.0 + to.0).unit();
    let middle = (middle, position(middle));
    add_side(ring, from, middle, depth - 1);
    add_side(ring, middle, to, depth - 1);
}

/// The parts of a ring between crossings of the antimeridian. Each starts and ends on it.
fn cut(ring: &[Position]) -> Vec<Vec<Position>> {
    let (mut chains, mut chain) = (Vec::new(), Vec::new());
    for (&from, &to) in ring.iter().zip(ring.iter().cycle().skip(1)) {
        chain.push(from);
        if (from[0] - to[0]).abs() > 180.0 {
            let (east, west) = if from[0] > 0.0 { (from, to) } else { (to, from) };
            let part = (180.0 - east[0]) / (west[0] + 360.0 - east[0]).max(f64::MIN_POSITIVE);
            let lat = rounded(east[1] + (west[1] - east[1]) * part);
            chain.push([180_f64.copysign(from[0]), lat]);
            chains.push(std::mem::replace(&mut chain, vec![[180_f64.copysign(to[0]), lat]]));
        }
    }
    if let Some(first) = chains.first_mut() {
        first.splice(..0, chain);
    }
    chains
}

/// Follows the map's border anticlockwise from the end of `ring`, taking in each chain that starts
/// on the way, until it comes to its own start.
fn join(ring: &mut Vec<Position>, chains: &mut Vec<Vec<Position>>) {
    // Up the east side from 0 to 180, and down the west side from 180 to 360.
    let along = |[lng, lat]: Position| if lng > 0.0 { 90.0 + lat } else { 270.0 - lat };
    loop {
        let end = ring[ring.len() - 1];
        let gap = |start: Position| (along(start) - along(end)).rem_euclid(360.0);
        let nearer = (0..chains.len()).filter(|&i| gap(chains[i][0]) < gap(ring[0]));
        let next = nearer.min_by(|&a, &b| gap(chains[a][0]).total_cmp(&gap(chains[b][0])));
        if next.map_or(ring[0], |next| chains[next][0])[0] != end[0] {
            let pole = 90_f64.copysign(end[0]);
            ring.extend([[end[0], pole], [-end[0], pole]]);
        }
        let Some(next) = next else { return };
        ring.extend(chains.swap_remove(next));
    }
}
