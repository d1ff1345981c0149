//! The manual's one example that needs the renderer is the example that is built and run.

#[test]
fn the_manual_shows_the_example_game() {
    let (_, code) = include_str!("../../examples/game.rs").split_once("\n\n").unwrap();
    assert!(include_str!("../../../../docs/bevy.md").contains(&format!("ignore\n{code}```")));
}
