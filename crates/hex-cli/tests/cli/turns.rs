//! Routes by turns.

use hex_world::prelude::*;
use serde_json::json;

use crate::support::{Folder, colored};

/// From (0, 0) to (3, 0): three cells of colour 3, or a way round over four of colours 2 and 3.
fn fork() -> Folder {
    let (folder, mut world) = (Folder::new(), world_empty());
    world.fill_region(Region::new((0, 0), (3, 0)), |_| colored(3));
    world.fill_region(Region::new((0, 1), (2, 1)), |_| colored(2));
    folder.save("a", &mut world);
    folder
}

#[test]
fn leftover_points_are_lost() {
    let folder = fork();
    for file in ["a.wrld", "a.hexdb"] {
        let path = |options: &str| folder.json(&format!("path {file} --from 0,0 {options}"));
        let straight = path("--to 3,0 --costs 3=3 --moves 4");
        assert_eq!((&straight["turns"], &straight["turn_ends"]), (&json!(3), &json!([1, 2, 3])));
        assert_eq!(path("--to 3,0 --costs 3=3 --moves 9")["turns"], 1);
        assert_eq!(path("--to 0,0 --moves 1")["turns"], 1);
        assert_eq!(path("--to 3,0 --costs 3=3").get("turns"), None);
        let none = json!({ "status": "no_path", "cost": null, "turns": null, "turn_ends": [], "path": [] });
        assert_eq!(path("--to 3,0 --costs 3=3 --moves 2"), none);
    }
}

#[test]
fn a_dearer_route_wins_if_it_arrives_sooner() {
    let (folder, line) = (fork(), "path a.wrld --from 0,0 --to 3,0 --costs 3=6,2=5");
    assert_eq!(folder.json(line)["cost"], 18);
    let printed = folder.ok(&format!("{line} --moves 11"));
    let steps = "0,0\n0,1\n1,1 end of turn 1\n2,1\n3,0 end of turn 2\n";
    assert_eq!(printed, format!("found: cost 21, 4 steps, 2 turns\n{steps}"));
}

#[test]
fn a_turn_needs_a_point() {
    let refusal = fork().run("path a.wrld --from 0,0 --to 3,0 --moves 0");
    assert!(
        !refusal.status.success() && String::from_utf8_lossy(&refusal.stderr).contains("--moves")
    );
}
