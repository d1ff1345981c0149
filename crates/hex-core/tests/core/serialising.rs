//! The value types through serde.

use hex_core::{
    Axial, Cell, ChunkKey, Direction, Edge, Edges, Layout, OffsetLayout, Rectangle, Region, Vertex,
};
use serde_json::{from_str, from_value, json, to_value};

#[test]
fn values_come_back_equal() {
    let values = (
        Axial::new(i32::MIN, 5),
        ChunkKey::new(-1, 2),
        Region::new((3, -4), (-5, 6)),
        Rectangle::with_layout(84, 54, OffsetLayout::EvenQ).unwrap().wrapping().unwrap(),
        Rectangle::new(84, 54).unwrap().torus().unwrap(),
        Layout::flat(2.5),
        Cell { color: 1, height: 2, age: 3 },
    );
    let text = serde_json::to_string(&values).unwrap();
    assert_eq!(from_str(&text).ok(), Some(values));
    assert_eq!(to_value(Axial::new(1, -2)).unwrap(), json!({ "q": 1, "r": -2 }));
}

#[test]
fn values_that_no_constructor_gives_are_refused() {
    let error = from_value::<ChunkKey>(json!({ "q": i32::MAX, "r": 0 })).unwrap_err();
    assert!(error.to_string().contains("beyond the coordinate range"), "{error}");
    let narrow = json!({ "width": 2, "height": 9, "layout": "OddR", "wraps": true });
    let error = from_value::<Rectangle>(narrow).unwrap_err();
    assert!(error.to_string().contains("at least 3 columns"), "{error}");
}

#[test]
fn edges_and_vertices_come_back_equal() {
    let values = (Edges::WEST, Edge::new((1, 2), Direction::West), Vertex::new((1, 2), 5));
    assert_eq!(from_value(to_value(values).unwrap()).ok(), Some(values));
}

#[test]
fn a_cell_with_an_array_comes_back_equal() {
    hex_core::schema! {
        #[derive(serde::Serialize, serde::Deserialize)]
        struct Node { flow: [f32; 3] as Flow }
        filled = |node| node.flow[0] > 0.0;
    }
    let (node, text) = (Node { flow: [0.5, 0.0, -2.0] }, json!({ "flow": [0.5, 0.0, -2.0] }));
    assert_eq!((to_value(node).ok(), from_value(text.clone()).ok()), (Some(text), Some(node)));
}
