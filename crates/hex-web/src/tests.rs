//! The person's side of the game, played as the page plays it.

use serde_json::{Value, json};

use crate::rules::{Ground, Kind, PLAYERS, Piece, has_room_for_city, moves};
use crate::*;

fn start() -> Table {
    Table::start(7).unwrap()
}

fn order(table: &mut Table, order: Value) -> Answer<Value> {
    table.order(&order.to_string()).map(|events| events.parse().unwrap())
}

fn end_turn(table: &mut Table) -> Value {
    order(table, json!({"do": "end-turn"})).unwrap()
}

fn send(table: &mut Table, unit: Piece, to: Axial) -> Answer<Value> {
    order(table, json!({"do": "move", "unit": number(unit.at), "to": number(to)}))
}

fn first(table: &Table, kind: Kind) -> Piece {
    orders::own_pieces(&table.game).into_iter().find(|it| it.kind == kind).unwrap()
}

fn is_free_land(tile: Tile) -> bool {
    tile.ground.is_open() && tile.side == 0
}

/// Puts a piece of player 3, a foe, on free land beside a unit.
fn foe_beside(table: &mut Table, unit: Piece, kind: Kind, strength: u8) -> Axial {
    let board = &mut table.game.board;
    let at = map().ring(unit.at, 1).find(|&at| is_free_land(board.world.get_cell(at))).unwrap();
    board.put(Piece { strength, ..Piece::new(3, kind, at) }).unwrap();
    table.game.take_stock().unwrap();
    at
}

#[test]
fn the_computer_moves_every_player_but_the_person() {
    let mut table = start();
    let before: Vec<_> = table.game.board.pieces().collect();
    end_turn(&mut table);
    for player in PLAYERS {
        let mut own = before.iter().filter(|it| it.player == player);
        let has_stayed =
            own.all(|it| table.game.board.piece(it.at).is_some_and(|now| now.goal == it.at));
        assert_eq!(has_stayed, player == PERSON, "player {player}");
    }
}

#[test]
fn a_unit_reaches_each_cell_of_its_range_and_undo_takes_that_back() {
    let mut table = start();
    let before = table.save().unwrap();
    for kind in [Kind::Soldier, Kind::Ship] {
        let unit = first(&table, kind);
        let range = planning::range(&table.game.board.world, unit, 1).unwrap();
        assert!(range.cell_count() > 3);
        for (at, arrival) in range.iter() {
            send(&mut table, unit, at).unwrap();
            let moved = table.game.board.piece(at).unwrap();
            let points_left = u32::from(moves::points(kind) - moved.spent);
            assert_eq!((moved.kind, points_left), (kind, arrival.points_left));
            order(&mut table, json!({"do": "undo"})).unwrap();
            assert_eq!(table.save().unwrap(), before);
        }
    }
}

#[test]
fn a_settler_marches_on_by_its_route_and_founds_a_city() {
    let mut table = start();
    let (settler, game) = (first(&table, Kind::Settler), &table.game);
    let known = game.fog.knowledge(&game.board.world, PERSON).unwrap();
    let sites =
        known.cells().map(|(at, ..)| at).filter(|&at| has_room_for_city(&game.board.world, at));
    let routes = sites.filter_map(|at| planning::route(game, settler, at).unwrap());
    let route = routes.filter(|route| route.turns() > 1).min_by_key(|route| route.cost).unwrap();
    let site = route.goal.unwrap();

    assert!(order(&mut table, json!({"do": "settle", "unit": number(settler.at)})).is_err());
    send(&mut table, settler, site).unwrap();
    for _ in 1..route.turns() {
        assert_eq!(table.game.board.piece(site), None);
        end_turn(&mut table);
    }
    order(&mut table, json!({"do": "settle", "unit": number(site)})).unwrap();
    let tile = table.game.board.world.get_cell(site);
    assert_eq!((tile.piece, tile.side, tile.owner), (Kind::City, PERSON, PERSON));
}

#[test]
fn a_soldier_attacks_once_a_turn_and_takes_a_beaten_city() {
    let mut table = start();
    let soldier = first(&table, Kind::Soldier);
    let [city, guard] = [(Kind::City, 1), (Kind::Soldier, 10)]
        .map(|(kind, strength)| foe_beside(&mut table, soldier, kind, strength));
    let attack = |foe| json!({"do": "attack", "unit": number(soldier.at), "foe": number(foe)});

    let events = order(&mut table, attack(city)).unwrap();
    let gain = json!({"what": "gained", "at": number(city), "kind": Kind::City as u8});
    assert!(events.as_array().unwrap().contains(&gain), "{events}");
    assert_eq!(table.game.board.world.get_cell(city).side, PERSON);
    assert!(order(&mut table, attack(guard)).is_err());
    let board = &table.game.board;
    let range = planning::range(&board.world, board.piece(soldier.at).unwrap(), 1).unwrap();
    assert_eq!(range.cell_count(), 1);
}

#[test]
fn the_game_is_won_when_no_foe_has_a_city_and_lost_with_the_last_piece() {
    let outcome = |is_gone: fn(&Piece) -> bool| {
        let mut table = start();
        for piece in table.game.board.pieces().filter(is_gone).collect::<Vec<_>>() {
            table.game.board.put(Piece { strength: 0, ..piece }).unwrap();
        }
        table.view().unwrap().parse::<Value>().unwrap()["outcome"].take()
    };
    assert_eq!(outcome(|it| it.player > 2 && it.kind == Kind::City), "won");
    assert_eq!(outcome(|it| it.player > 3), Value::Null);
    assert_eq!(outcome(|it| it.player == PERSON), "lost");
    assert_eq!(outcome(|it| it.player == PERSON && it.kind == Kind::City), Value::Null);
}

#[test]
fn a_city_that_falls_is_known_to_have_fallen() {
    let mut table = start();
    let capital = first(&table, Kind::City);
    for piece in orders::own_pieces(&table.game) {
        table.game.board.put(Piece { strength: (piece == capital).into(), ..piece }).unwrap();
    }
    while map().ring(capital.at, 1).any(|at| is_free_land(table.game.board.world.get_cell(at))) {
        foe_beside(&mut table, capital, Kind::Soldier, 10);
    }
    let loss = json!({"what": "lost", "at": number(capital.at), "kind": Kind::City as u8});
    assert!((0..5).any(|_| end_turn(&mut table).as_array().unwrap().contains(&loss)));
    let known = table.game.fog.knowledge(&table.game.board.world, PERSON).unwrap();
    assert_eq!(known.cell(capital.at).map(|tile| (tile.side, tile.owner)), Some((3, 3)));
}

#[test]
fn a_refused_order_changes_nothing() {
    let mut table = start();
    let (before, unit) = (table.save().unwrap(), number(first(&table, Kind::Soldier).at));
    let (ship, city) = (number(first(&table, Kind::Ship).at), number(first(&table, Kind::City).at));
    let other =
        number(table.game.board.pieces().find(|it| it.player == 3 && it.is_armed()).unwrap().at);
    for (refused, reason) in [
        (json!({"do": "undo"}), "nothing to undo"),
        (json!({"do": "fly"}), "unknown variant"),
        (json!({"do": "move", "unit": unit, "to": u32::MAX}), "no cell"),
        (json!({"do": "move", "unit": unit, "to": ship}), "no way"),
        (json!({"do": "move", "unit": city, "to": unit}), "no unit"),
        (json!({"do": "move", "unit": other, "to": unit}), "no unit"),
        (json!({"do": "attack", "unit": unit, "foe": other}), "cannot attack"),
        (json!({"do": "settle", "unit": unit}), "needs a settler"),
    ] {
        let error = order(&mut table, refused).unwrap_err();
        assert!(error.contains(reason), "{error}");
        assert_eq!(table.save().unwrap(), before);
    }
}

#[test]
fn the_page_is_told_nothing_of_the_unknown() {
    let (table, mut flooded) = (start(), start());
    let known = table.game.fog.knowledge(&table.game.board.world, PERSON).unwrap();
    let unknown: Vec<_> = map().positions().filter(|&at| known.cell(at).is_none()).collect();
    for &at in &unknown {
        let world = &mut flooded.game.board.world;
        world.set_cell(at, Tile { ground: Ground::Sea, ..world.get_cell(at) }).unwrap();
    }
    let told = |table: &Table| {
        let unit = number(first(table, Kind::Settler).at);
        let routes = unknown.iter().step_by(200).map(|&to| table.route(unit, number(to)));
        [table.view(), table.choices(unit)].into_iter().chain(routes).collect::<Vec<_>>()
    };
    assert_ne!(table.hash(), flooded.hash());
    assert_eq!(told(&table), told(&flooded));
}

#[test]
fn a_game_goes_on_alike_after_a_load_in_mid_turn() {
    let mut table = start();
    for turn in 0..25 {
        for unit in orders::own_pieces(&table.game) {
            let to = cell((number(unit.at) * 31 + turn) % (WIDTH * HEIGHT)).unwrap();
            _ = send(&mut table, unit, to); // A city cannot go, nor a soldier to sea.
        }
        let mut loaded = Table::load(&table.save().unwrap()).unwrap();
        assert_eq!(end_turn(&mut loaded), end_turn(&mut table));
        assert_eq!(loaded.save(), table.save());
    }
}

#[test]
fn a_damaged_save_is_refused() {
    let save = start().save().unwrap();
    for place in (0..save.len()).step_by(save.len() / 40) {
        let mut flipped = save.clone();
        flipped[place] ^= 4;
        assert!(Table::load(&flipped).is_err() && Table::load(&save[..place]).is_err(), "{place}");
    }
}

#[test]
fn a_save_that_a_browser_wrote_still_opens() {
    let mut table = Table::load(include_bytes!("../samples/turn-8.save")).unwrap();
    let view: Value = table.view().unwrap().parse().unwrap();
    assert_eq!([&view["seed"], &view["turn"]], [62, 8]);
    let own = orders::own_pieces(&table.game);
    assert_eq!(own.iter().filter(|it| it.kind == Kind::City).count(), 2);
    assert!(first(&table, Kind::Ship).has_fought);

    let before = Table::load(&table.save().unwrap()).unwrap();
    assert!(table.game.state().unwrap() == before.game.state().unwrap());
    end_turn(&mut table);
    assert!(table.game.state().unwrap() != before.game.state().unwrap());
}
