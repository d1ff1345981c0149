//! Two armies change sides over two narrow bridges, through a market of idle people.
//!
//! `cargo run --example crowd`

use std::collections::BTreeMap;
use std::sync::Arc;

use hex_world::Rectangle;
use hex_world::path::{Crowd, UnitId};
use hex_world::prelude::*;

/// Each `a` makes for an `A` and each `b` for a `B`. Each `o` is idle, and `~` is water.
const MAP: [&str; 11] = [
    "..aaaa........~~~.........bbbb..",
    "..aaaa........~~~.........bbbb..",
    "..aaaa....................bbbb..",
    "..aaaa...oo...~~~.........bbbb..",
    "B.aaaa...ooo..~~~.........bbbb.A",
    "B.aaaa...ooo..~~~.........bbbb.A",
    "B.aaaa...ooo..~~~.........bbbb.A",
    "..aaaa...oo...~~~.........bbbb..",
    "..aaaa....................bbbb..",
    "..aaaa........~~~.........bbbb..",
    "..aaaa........~~~.........bbbb..",
];
const STEPS_PER_PICTURE: u32 = 20;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let map = Rectangle::new(32, 11)?;
    let signs: BTreeMap<Axial, u8> = map.positions().zip(MAP.concat().bytes()).collect();
    let marked =
        |wanted: u8| signs.iter().filter(move |(_, sign)| **sign == wanted).map(|(at, _)| *at);
    let mut world: AlwaysResidentWorld<Rectangle> = AlwaysResidentWorld::with_shape(map);
    for position in marked(b'~') {
        world.set_cell(position, Cell { color: 1, height: 0, age: 0 })?;
    }

    // Units are no obstacles to the rule: keeping them apart is the crowd's job.
    let on_land = Walkable::new(|_, cell: Cell| cell.color == 0);
    let (mut crowd, mut scratch) = (Crowd::new(map), PathScratch::new());
    let mut letters: BTreeMap<UnitId, char> = BTreeMap::new();
    for army in *b"ab" {
        let gates = FieldRequest::new(marked(army.to_ascii_uppercase()));
        let field = Arc::new(flow_field(&world, &gates, &on_land, &mut scratch)?);
        for position in marked(army) {
            let unit = crowd.join(position)?;
            crowd.follow_field(unit, &field)?;
            letters.insert(unit, army.into());
        }
    }
    for position in marked(b'o') {
        letters.insert(crowd.join(position)?, 'o');
    }

    for step in 0.. {
        let under_way = crowd.iter().filter(|&(unit, _)| crowd.is_under_way(unit)).count();
        if step % STEPS_PER_PICTURE == 0 || under_way == 0 {
            println!("After {step} steps, {under_way} are under way:\n");
            draw(map, |position| match (crowd.unit_at(position), signs[&position]) {
                (Some(unit), _) => letters[&unit],
                (None, sign @ (b'~' | b'A' | b'B')) => sign.into(),
                (None, _) => '.',
            });
        }
        if under_way == 0 {
            break;
        }
        for unit in crowd.step(&world, &on_land)?.arrived {
            crowd.leave(unit)?;
        }
    }
    Ok(())
}

fn draw(map: Rectangle, sign: impl Fn(Axial) -> char) {
    for row in 0..map.height().into() {
        let cells = (0..map.width().into()).filter_map(|column| map.position(column, row));
        let line: String = cells.flat_map(|position| [' ', sign(position)]).collect();
        println!("{}{line}", if row % 2 == 1 { " " } else { "" });
    }
    println!();
}
