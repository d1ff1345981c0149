//! Edges, vertices and outlines, against what `neighbour` and the pixels imply.

use std::collections::{BTreeMap, BTreeSet};

use hex_core::*;
use proptest::prelude::*;

use crate::shapes::rectangle;

fn is_near(a: [f64; 2], b: [f64; 2]) -> bool {
    (a[0] - b[0]).abs() + (a[1] - b[1]).abs() < 1e-6
}

fn sides_of(cells: impl IntoIterator<Item = Axial>) -> impl Iterator<Item = (Axial, Direction)> {
    cells.into_iter().flat_map(|cell| Direction::ALL.map(|direction| (cell, direction)))
}

fn check_edges(map: Rectangle) {
    let mut seen = BTreeMap::<Edge, BTreeSet<_>>::new();
    for (cell, direction) in sides_of(map.positions()) {
        let edge = map.edge(cell, direction).unwrap();
        assert_eq!(map.edge(cell + direction, -direction), Some(edge));
        let across = map.neighbour(cell, direction);
        assert_eq!(map.edge_between(cell, cell + direction), across.map(|_| edge));
        seen.entry(edge).or_default().insert((cell, direction));
    }
    for (edge, sides) in seen {
        assert_eq!(BTreeSet::from_iter(edge.sides(map)), sides);
        assert!(edge.ends(map).iter().all(|end| end.edges(map).any(|it| it == edge)));
        assert!(edge.neighbours(map).all(|other| other.neighbours(map).any(|it| it == edge)));
    }
}

/// Euler's formula counts the names: a cylinder or a torus gives 0, and a flat map 1.
fn check_vertices(map: Rectangle) {
    let mut seen = BTreeMap::<Vertex, BTreeSet<_>>::new();
    for (cell, direction) in sides_of(map.positions()) {
        seen.entry(map.vertex(cell, direction.index()).unwrap()).or_default().insert(cell);
    }
    let edges: BTreeSet<_> = seen.keys().flat_map(|vertex| vertex.edges(map)).collect();
    let euler = seen.len() + map.positions().count() - edges.len();
    assert_eq!(euler, usize::from(!map.wraps()));
    for (vertex, cells) in seen {
        assert_eq!(vertex.neighbours(map).count(), if cells.len() == 1 { 2 } else { 3 });
        assert_eq!(BTreeSet::from_iter(vertex.cells(map)), cells);
    }
}

fn check_outlines(shape: impl Shape, cells: &BTreeSet<Axial>) {
    let is_border = |&(cell, direction): &(Axial, Direction)| {
        shape.neighbour(cell, direction).is_none_or(|across| !cells.contains(&across))
    };
    let loops = shape.outlines(cells.iter().rev().copied());
    let mut found: Vec<_> = loops.iter().flat_map(Outline::sides).copied().collect();
    found.sort();
    assert_eq!(found, Vec::from_iter(sides_of(cells.iter().copied()).filter(is_border)));
    let order = |&(cell, direction): &(Axial, Direction)| (cell.chunk_key(), cell, direction);
    assert!(loops.is_sorted_by_key(|it| order(&it.sides()[0])));
    for outline in &loops {
        assert_eq!(outline.sides().iter().map(order).min(), Some(order(&outline.sides()[0])));
        let ends = outline.sides().iter().map(|&(cell, way)| shape.vertex(cell, way.index() + 1));
        let starts: Vec<_> = outline.vertices(shape).map(Some).collect();
        assert!(ends.eq(starts[1..].iter().chain(&starts[..1]).copied()));
    }
}

fn check_line(outline: &Outline) {
    let points = outline.to_pixels(&Layout::pointy(1.0));
    assert_eq!(is_near(points[0], points[outline.sides().len()]), !outline.circles_the_map());
    let area: f64 = points.array_windows().map(|[a, b]| a[0] * b[1] - a[1] * b[0]).sum();
    assert!(outline.circles_the_map() || (area < 0.0) == outline.is_hole());
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, ..crate::config() })]

    #[test]
    fn each_edge_and_vertex_has_one_name(map in rectangle().prop_filter("small", |map| map.width() * map.height() < 400)) {
        check_edges(map);
        check_vertices(map);
    }

    #[test]
    fn outlines_are_closed_and_hold_every_border_once(map in rectangle(), seed: u64, percent in 0..=110u64) {
        let hash = |cell: &Axial| (seed ^ (cell.q * 1000 + cell.r) as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32;
        let cells: BTreeSet<_> = map.positions().filter(|cell| hash(cell) % 100 < percent).collect();
        check_outlines(map, &cells);
        check_outlines(Unbounded, &cells);
        map.outlines(cells).iter().for_each(check_line);
    }
}

#[test]
fn belts_circle_the_map_and_a_whole_torus_has_no_outline() {
    let map = Rectangle::new(200, 128).unwrap().wrapping().unwrap();
    let rims = map.outlines(map.positions());
    assert_eq!(Vec::from_iter(rims.iter().map(|it| it.sides().len())), [400, 400]);
    assert!(rims.iter().all(|rim| rim.circles_the_map() && !rim.is_hole()));
    assert_eq!(map.torus().unwrap().outlines(map.positions()), []);

    // Positions past the seam stand for their cells, and those off the map for none.
    let blob = map.outlines(map.position(0, 9).unwrap().range(2).chain([Axial::new(0, -9)]));
    assert_eq!((blob.len(), blob[0].edges(map).count()), (1, 30));
}

#[test]
fn the_ends_of_the_coordinate_range_are_a_rim() {
    for corner in [
        Axial::new(i32::MAX, i32::MAX),
        Axial::new(i32::MIN, i32::MAX),
        Axial::new(i32::MIN, i32::MIN),
    ] {
        check_outlines(Unbounded, &corner.range(2).collect());
        let edges = BTreeSet::from(Direction::ALL.map(|way| Edge::new(corner, way)));
        assert!(
            edges.len() == 6 && edges.iter().all(|it| it.cells(Unbounded).any(|at| at == corner))
        );
    }
}

#[test]
fn names_are_drawn_where_each_cell_sees_them() {
    for layout in [Layout::pointy(3.0), Layout::flat(3.0)] {
        for (cell, direction) in sides_of([Axial::new(4, -7)]) {
            let (corners, i) = (layout.corners(cell), direction.index());
            assert!(is_near(Vertex::new(cell, i).to_pixel(&layout), corners[i]));
            let ends = Edge::new(cell, direction).to_pixels(&layout);
            assert!(
                [i, (i + 1) % 6].iter().all(|&i| ends.iter().any(|&it| is_near(it, corners[i])))
            );
        }
    }
}

#[cfg(feature = "hexx")]
#[test]
fn hexx_means_the_same_edges_and_vertices() {
    let hex = hexx::Hex::new(4, -7);
    let cells = |hexes: &[hexx::Hex]| BTreeSet::from_iter(hexes.iter().map(|&it| Axial::from(it)));
    for theirs in hex.all_edges() {
        let ours = Edge::from(theirs);
        assert_eq!(BTreeSet::from_iter(ours.cells(Unbounded)), cells(&[hex, theirs.destination()]));
        assert!(hexx::GridEdge::from(ours).equivalent(&theirs));
    }
    for theirs in hex.all_vertices() {
        let ours = Vertex::from(theirs);
        assert_eq!(BTreeSet::from_iter(ours.cells(Unbounded)), cells(&theirs.coordinates()));
        assert!(hexx::GridVertex::from(ours).equivalent(&theirs));
    }
}
