//! Endless terrain on screen: the camera flies east, and a click leaves snow.

use bevy::{core_pipeline::tonemapping::Tonemapping, prelude::*};
use hex_bevy::prelude::*;
use hex_world::prelude::*;

fn main() -> Result {
    let config = ResidencyConfig::with_budget(16 << 20).generator(Terrain::new(7));
    let world: PlaneWorld = PlaneWorld::new(SparseResidentWorld::new(config)?);
    let look = PlaneLook::new(|_, cell: Cell| {
        let height = f32::from(cell.height.saturating_sub(127)) * 0.3;
        Some(Tile { color: Biome::from_color(cell.color)?.rgb(), height })
    });
    let eye = Transform::from_xyz(0.0, 90.0, 60.0).looking_at(Vec3::ZERO, Vec3::Y);
    let camera = (Camera3d::default(), Tonemapping::None, eye);

    let mut app = App::new();
    app.add_plugins((DefaultPlugins, PlanePlugin::<SparseResident>::default()));
    app.world_mut().spawn((world, look));
    app.world_mut().spawn((camera, ChunkLoader::new(140), FloatingOrigin::Horizontal));
    app.world_mut().spawn((DirectionalLight { illuminance: 3000.0, ..default() }, eye));
    app.add_systems(Update, (fly, paint)).run();
    Ok(())
}

fn fly(mut camera: Single<&mut Transform, With<Camera>>, time: Res<Time>) {
    camera.translation.x += 20.0 * time.delta_secs();
}

fn paint(
    mut world: Single<(&mut PlaneWorld, &HoveredCell)>,
    mouse: Res<ButtonInput<MouseButton>>,
) -> Result {
    if let Some(cell) = world.1.0.filter(|_| mouse.pressed(MouseButton::Left)) {
        *world.0.field_mut::<ColorField>(cell)? = Biome::Snow.color();
    }
    Ok(())
}
