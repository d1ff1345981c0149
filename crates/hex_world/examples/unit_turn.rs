//! One turn of a unit in a strategy game: where it can go, what it sees, and its way to a town.
//!
//! `cargo run --example unit_turn`

use hex_world::Rectangle;
use hex_world::path::{TurnRules, turn_range, turn_route};
use hex_world::prelude::*;

const MAP: [&str; 11] = [
    "....ff......~~......",
    "...fff......~~..^^..",
    "....f..^^...~~..^...",
    ".......^^...~~......",
    "........^...~~......",
    "............==......",
    "..ff........~~...f..",
    "..fff.......~~..fff.",
    "...f....ff..~~...f..",
    ".......fff..==......",
    "............~~......",
];
const MOVES_PER_TURN: u32 = 4;
const SIGHT_RADIUS: u32 = 7;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let map = Rectangle::new(20, 11)?;
    let at = |column, row| map.position(column, row).ok_or("off the map");
    let mut world: AlwaysResidentWorld<Rectangle> = AlwaysResidentWorld::with_shape(map);
    for (line, row) in MAP.iter().zip(0..) {
        for (color, column) in line.bytes().zip(0..) {
            world.set_cell(at(column, row)?, Cell { color, height: 0, age: 0 })?;
        }
    }
    let (unit, town, enemy) = (at(5, 5)?, at(18, 4)?, at(12, 5)?);

    // The rules see positions too, so units need not be written into the world.
    let on_foot = EntryCost::new(1, |position, cell: Cell| match cell.color {
        _ if position == enemy => None,
        b'.' | b'=' => Some(1),
        b'f' => Some(2),
        _ => None,
    });
    let hides = |_, cell: Cell| matches!(cell.color, b'f' | b'^');
    let draw = |title: String, sign: &dyn Fn(Axial, char) -> char| {
        println!("{title}\n");
        for row in 0..map.height().into() {
            let cells = (0..map.width().into()).filter_map(|column| map.position(column, row));
            let signs = cells.map(|cell| match cell {
                _ if cell == unit => '@',
                _ if cell == enemy => sign(cell, 'E'),
                _ if cell == town => 'T',
                _ => sign(cell, world.get_cell(cell).color.into()),
            });
            let line: String = signs.flat_map(|sign| [' ', sign]).collect();
            println!("{}{line}", if row % 2 == 1 { " " } else { "" });
        }
        println!();
    };

    let mut scratch = PathScratch::new();
    let rules = TurnRules::new(MOVES_PER_TURN).ends_turn(|step| step.to.distance(enemy) == 1);
    let digit = |number: u32| char::from_digit(number, 10).unwrap_or('+');
    let range = turn_range(&world, unit, 1, &on_foot, &rules, &mut scratch)?;
    draw(
        format!(
            "The unit @ can reach {} cells this turn, with these points left:",
            range.cell_count()
        ),
        &|cell, ground| range.arrival(cell).map_or(ground, |arrival| digit(arrival.points_left)),
    );

    let mut view = FieldOfView::new();
    field_of_view(&world, unit, SIGHT_RADIUS, hides, &mut view)?;
    let title =
        format!("It sees {} cells. Enemy in sight: {}", view.cell_count(), view.contains(enemy));
    draw(title, &|cell, ground| if view.contains(cell) { ground } else { ' ' });

    let route = turn_route(&world, PathRequest::new(unit, town), &on_foot, &rules, &mut scratch)?;
    assert_eq!(route.status, PathStatus::Found);
    let title =
        format!("The way to the town T takes {} turns, which end at the digits:", route.turns());
    draw(title, &|cell, ground| match route.legs().zip(1..).find(|(leg, _)| leg.contains(&cell)) {
        Some((leg, turn)) if leg.ends_with(&[cell]) => digit(turn),
        Some(_) => '*',
        None => ground,
    });
    Ok(())
}
