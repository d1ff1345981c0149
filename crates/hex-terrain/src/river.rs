//! The course of a river, along the edges between cells.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use ahash::AHashSet;
use hex_core::{Axial, Edge, Shape, Vertex};

/// The most vertices that one river floods before it is given up.
const MAX_FLOODED: usize = 1 << 16;

/// The edges of a river from a corner of the cell `spring` to the sea, or to a river that it joins.
///
/// `height` gives a cell's height in any unit, or `None` for sea, and `is_river` tells where rivers
/// run already. The river always goes on from the lowest point that it has come to, so in a hollow
/// it rises until it can spill out. It keeps off the rim of a map, and crosses seams.
///
/// The course is empty if the spring is on the coast or on a river already, or if flooding 65,536
/// vertices finds no way out. So every river that is given ends in the sea or in another.
///
/// # Examples
///
/// ```
/// use hex_core::{Axial, Unbounded};
///
/// // A slope down to a sea in the east.
/// let height = |at: Axial| Some(20 - 2 * at.q - at.r).filter(|&height| height > 0);
/// let course = hex_terrain::river_course(Unbounded, (0, 0), height, |_| false);
/// let mouth = course.last().unwrap().ends(Unbounded);
/// assert!(mouth.iter().any(|end| end.cells(Unbounded).any(|cell| height(cell).is_none())));
/// ```
#[doc(alias("stream", "drainage"))]
pub fn river_course(
    shape: impl Shape,
    spring: impl Into<Axial>,
    mut height: impl FnMut(Axial) -> Option<i32>,
    mut is_river: impl FnMut(Edge) -> bool,
) -> Vec<Edge> {
    let Some(source) = shape.vertex(spring, 0) else { return Vec::new() };
    // `None`, which comes before every height, is a mouth.
    let mut level = |vertex: Vertex| -> Option<i64> {
        let sum = vertex.cells(shape).map(|cell| height(cell).map(i64::from)).sum::<Option<_>>();
        sum.filter(|_| !vertex.edges(shape).any(&mut is_river))
    };
    // Each vertex reached, with the place in this list and the edge that it was reached by.
    let (mut reached, mut seen) = (vec![(source, None)], AHashSet::from([source]));
    let mut shore = BinaryHeap::from([Reverse((level(source), 0))]);
    while let Some(Reverse((lowest, place))) = shore.pop().filter(|_| reached.len() <= MAX_FLOODED)
    {
        let (vertex, way) = reached[place];
        if lowest.is_none() {
            let back = std::iter::successors(way, |&(before, _): &(usize, Edge)| reached[before].1);
            let mut course: Vec<_> = back.map(|(_, edge)| edge).collect();
            course.reverse();
            return course;
        }
        for (edge, next) in vertex.edges(shape).zip(vertex.neighbours(shape)) {
            if seen.insert(next) && next.cells(shape).count() == 3 {
                shore.push(Reverse((level(next), reached.len())));
                reached.push((next, Some((place, edge))));
            }
        }
    }
    Vec::new()
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use hex_core::{Rectangle, Unbounded};

    use super::*;
    use crate::{Terrain, TerrainSettings};

    #[test]
    fn every_river_runs_unbroken_over_land_to_the_sea_or_to_an_earlier_river() {
        let map = Rectangle::new(60, 40).and_then(Rectangle::wrapping).unwrap();
        let settings = TerrainSettings { scale: 30, sea_level: -10, ..Default::default() };
        let terrain = Terrain::with_settings(3, settings).unwrap().wrapping(map);
        let height =
            |at| Some(terrain.ground(at)).filter(|it| !it.biome.is_sea()).map(|it| it.height_mm);
        let (mut rivers, mut joins) = (BTreeSet::new(), 0);
        for spring in map.positions().step_by(7) {
            let course = river_course(map, spring, height, |edge| rivers.contains(&edge));
            let mut at = map.vertex(spring, 0).unwrap();
            for edge in &course {
                let [a, b] = edge.ends(map);
                assert!([a, b].contains(&at) && edge.cells(map).filter_map(height).count() == 2);
                at = if at == a { b } else { a };
            }
            let has_joined = at.edges(map).any(|edge| rivers.contains(&edge));
            assert!(has_joined || at.cells(map).any(|cell| height(cell).is_none()), "{spring}");
            joins += usize::from(has_joined && !course.is_empty());
            assert!(course.into_iter().all(|edge| rivers.insert(edge)));
        }
        assert!(joins > 5 && rivers.len() > 300);
    }

    #[test]
    fn land_with_no_sea_has_no_river() {
        assert_eq!(river_course(Unbounded, (0, 0), |_| Some(1), |_| false), []);
    }
}
