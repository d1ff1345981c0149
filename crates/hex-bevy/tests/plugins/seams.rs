//! Loaders, meshes and picking on maps that wrap, one way or both.

use std::collections::BTreeSet;

use bevy_math::DVec3;
use hex_bevy::ChunkMesh;
use hex_bevy::prelude::*;
use hex_world::prelude::*;
use hex_world::{OffsetLayout, Rectangle};

use crate::plane_meshes::{look, meshed};
use crate::support::*;

type Map = PlaneWorld<SparseResident<Rectangle>>;

fn maps() -> impl Iterator<Item = Rectangle> {
    let layouts = [OffsetLayout::OddR, OffsetLayout::EvenQ];
    let plain = layouts.map(|layout| Rectangle::with_layout(150, 100, layout).unwrap());
    plain.into_iter().flat_map(|map| [map.wrapping().unwrap(), map.torus().unwrap()])
}

#[test]
fn a_loader_loads_and_meshes_across_the_seams_and_each_chunk_lies_in_its_own_place() {
    for map in maps() {
        // A corner, places far past each seam, and more than the whole map.
        for (column, row, radius) in [(0, 0, 20), (-4501, 99, 20), (449, -3, 20), (5, 5, 160)] {
            let mut app = game(PlanePlugin::<SparseResident<Rectangle>>::default());
            let cells = HexWorld::<SparseResident<_>>::with_shape(
                map,
                pages(64).generator(Terrain::new(7)),
            );
            let world = app.spawn((Map::new(cells.unwrap()), look()));
            let centre = map.layout().to_axial(column, row).unwrap();
            app.spawn(ChunkLoader::new(radius).at(centre));
            app.until(|app| app.part::<Map>(world).stream_status().pending == 0);

            let reached = |radius| -> BTreeSet<_> {
                centre.range(radius).filter_map(|at| Some(map.wrap(at)?.chunk_key())).collect()
            };
            let shown = BTreeSet::from_iter(meshed(&mut app, world).0);
            assert!(shown.is_superset(&reached(radius)), "{map:?} {column},{row}: {shown:?}");
            assert!(shown.is_subset(&reached(radius + 32)), "{map:?} {column},{row}: {shown:?}");
            assert_eq!(app.all::<ChunkMesh>().len(), shown.len());
            for (entity, ChunkMesh(key)) in app.all() {
                let own = PlaneLayout::default().centre(key.origin());
                assert_eq!(app.part::<MeshOrigin>(entity).0, own);
            }
        }
    }
}

#[test]
fn a_ray_picks_a_cell_only_where_it_is_drawn() {
    let (look, layout) = (look(), PlaneLayout::default());
    for map in maps() {
        let mut world = AlwaysResidentWorld::<Rectangle>::with_shape(map);
        map.positions().for_each(|at| world.set_cell(at, Cell { height: 5, ..RED }).unwrap());
        for at in Axial::ORIGIN.range(3) {
            let picked = look.pick(&world, &layout, (layout.centre(at).with_y(9.0), -DVec3::Y));
            assert_eq!(picked, map.contains(at).then_some(at));
        }
        let from_the_west = (layout.centre((-9, 0)).with_y(1.0), DVec3::X);
        assert_eq!(look.pick(&world, &layout, from_the_west), Some(Axial::ORIGIN));
    }
}
