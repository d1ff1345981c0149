//! What `info` and `verify` make of a database.

use std::fs;

use hex_world::BackingStore;
use hex_world::prelude::*;
use serde_json::json;

use crate::support::*;

#[test]
fn info_tells_a_planet_from_a_plane() {
    let folder = Folder::new();
    folder.save("flat", &mut soup());
    let database = Database::create(folder.path("round.hexdb")).unwrap();
    Planet::<Cell>::new(PlanetConfig::with_seed(7).store(database)).unwrap().close().unwrap();
    assert!(folder.ok("info flat.hexdb").contains("kind      plane\n"));
    assert!(folder.ok("info round.hexdb").contains("kind      planet\n"));
    assert_eq!(folder.json("info flat.wrld")["kind"], "plane");
    let info = folder.json("info round.hexdb");
    assert_eq!(
        (&info["kind"], &info["schema"]),
        (&json!("planet"), &json!(hex_world::StoredSchema::of::<Cell>().to_string()))
    );
    folder.ok("verify round.hexdb");
}

#[test]
fn verify_fails_where_info_does() {
    let folder = Folder::new();
    folder.save("a", &mut soup());
    let database = Database::open(folder.path("a.hexdb")).unwrap();
    let state = BackingStore::open(&database, &soup().identity(), &mut |_, _| ()).unwrap();
    database.write_page(ChunkKey::new(0, 0), &[1; 4096]).unwrap();
    database.commit(&state, &mut std::iter::empty()).unwrap();
    drop(database);
    for line in ["info a.hexdb", "verify a.hexdb"] {
        folder.assert_refuses(line, "chunk (0, 0) is damaged");
    }
}

#[test]
fn a_log_that_is_not_the_backups_is_named_and_kept() {
    let folder = Folder::new();
    folder.save("a", &mut soup());
    let (backup, database) = (folder.read("a.hexdb"), Database::open(folder.path("a.hexdb")));
    let config = ResidencyConfig::with_budget(1 << 20).store(database.unwrap());
    let mut game: SparseResidentWorld = SparseResidentWorld::new(config).unwrap();
    game.set_cell((0, 0), colored(9)).unwrap();
    game.commit().unwrap();
    let log = folder.read("a.hexdb-wal");
    drop(game);
    folder.write("a.hexdb-wal", log);
    folder.write("a.hexdb", backup);
    for line in ["info a.hexdb", "verify a.hexdb", "tick a.hexdb --base 0"] {
        folder.assert_refuses(line, "a.hexdb-wal");
    }
    fs::remove_file(folder.path("a.hexdb-wal")).unwrap();
    folder.assert_holds("a.hexdb", &soup());
}
