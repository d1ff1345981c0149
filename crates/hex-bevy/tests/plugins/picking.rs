//! The cell that a ray meets, against a march in small steps.

use bevy_math::DVec3;
use hex_bevy::prelude::*;
use hex_world::Layout;
use hex_world::prelude::*;

use crate::plane_meshes::look;
use crate::support::RED;

fn hills() -> AlwaysResidentWorld {
    let mut world = world_empty();
    let height = |at: Axial| (Context::on_plane(1, 0, at).random(0) % 6) as u8;
    world.fill_region(Region::new((-40, -40), (40, 40)), |at| Cell { height: height(at), ..RED });
    world
}

#[test]
fn a_ray_picks_the_first_prism_that_it_enters() {
    let (world, look) = (hills(), look());
    for layout in [Layout::pointy(1.0), Layout::flat(2.0)].map(PlaneLayout) {
        for ray in 0..60 {
            let context = Context::on_plane(ray, 0, Axial::ORIGIN);
            let part = |stream| (context.random(stream) % 2001) as f64 / 1000.0 - 1.0;
            let start = DVec3::new(20.0 * part(0), 8.0, 20.0 * part(1));
            let heading = DVec3::new(part(2), -0.3, part(3));
            let marched = (0..).map(|i| start + heading * f64::from(i) / 500.0).find_map(|point| {
                layout.cell_at(point).filter(|&at| point.y <= world.get_cell(at).height.into())
            });
            assert_eq!(look.pick(&world, &layout, (start, heading)), marched);
        }
    }
}

#[test]
fn a_ray_that_meets_nothing_picks_nothing() {
    let (world, look, layout) = (hills(), look(), PlaneLayout::default());
    let start = layout.centre((3, 4)).with_y(9.0);
    assert_eq!(look.pick(&world, &layout, (start, -DVec3::Y)), Some(Axial::new(3, 4)));
    for heading in [DVec3::Y, DVec3::X, DVec3::ZERO, DVec3::NAN] {
        assert_eq!(look.pick(&world, &layout, (start, heading)), None);
    }
    let bounded = AlwaysResidentWorld::<Bounded<32, 32>>::default();
    assert_eq!(look.pick(&bounded, &layout, (start - DVec3::X * 50.0, -DVec3::Y)), None);
}
