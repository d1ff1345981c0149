//! Our preludes glob-import beside the whole of Bevy's. The tests of `hex-bevy` hold the same for
//! `hexx`, which would change the features that Bevy is built with here.

/// Two globs that give one name to different things make it unusable, and this lint finds every
/// such name.
#[deny(ambiguous_glob_reexports)]
pub mod everything {
    pub use bevy::prelude::*;
    pub use hex_bevy::prelude::*;
    pub use hex_world::prelude::*;
}

#[test]
fn a_game_names_bevy_and_our_types_side_by_side() {
    use everything::*;

    let mut world = World::new();
    let entity = world.spawn(PlaneWorld::new(world_empty())).id();
    assert_eq!(world.get::<Transform>(entity), Some(&Transform::IDENTITY));
    assert_eq!(world.get::<Visibility>(entity), Some(&Visibility::Inherited));
}
