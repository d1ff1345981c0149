//! Draws territories and rivers on a wrapping map: `cargo run --example borders -- OUT.png`.

use hex_world::io::{Extent, Picture, Rgb};
use hex_world::prelude::*;
use hex_world::{Orientation, Rectangle};

schema! {
    struct Tile {
        height: u8 as Height,
        owner: u8 as Owner,
        rivers: Edges as Rivers,
    }
    filled = |tile| tile.height > 0;
}

type World = AlwaysResidentWorld<Rectangle, Tile>;

const SEA_LEVEL: u8 = 100;
const BANNERS: [Rgb; 3] = [[240, 110, 90], [248, 210, 70], [200, 150, 250]];

fn main() -> Result<(), hex_world::Error> {
    let map = Rectangle::new(36, 16)?.wrapping()?;
    let place = |column, row| map.position(column, row).expect("it is on the map");
    let (peaks, capitals) =
        ([place(9, 7), place(33, 8)], [place(6, 6), place(13, 8), place(34, 7)]);
    let mut world = World::with_shape(map);
    for at in map.positions() {
        let from_peak = peaks.iter().map(|&peak| map.distance(at, peak)).min().unwrap_or(0);
        let roughness = Context::on_plane(4, 0, at).random(0) % 16;
        let height = (190 + roughness).saturating_sub(15 * from_peak).max(1) as u8;
        let nearest = (1..).zip(capitals).map(|(owner, it)| (map.distance(at, it), owner)).min();
        let owner = nearest.filter(|&(steps, _)| steps <= 4).map_or(0, |(_, owner)| owner);
        let is_wild = height < SEA_LEVEL || at == place(0, 8);
        world
            .set_cell(at, Tile { height, owner: if is_wild { 0 } else { owner }, ..Tile::EMPTY })?;
    }

    let mut rivers = Vec::new();
    for spring in [map.vertex(place(9, 8), 2), map.vertex(place(32, 8), 3)].into_iter().flatten() {
        rivers.extend(flow_downhill(&world, spring));
    }
    rivers.iter().try_for_each(|&edge| world.set_edge::<Rivers>(edge, true))?;

    let mut picture = Picture::new(Extent::of_world(&world)?, Orientation::Pointy, 900);
    picture.draw_world(&world, |_, Tile { height, .. }| {
        Some(if height < SEA_LEVEL {
            [24, 44, 70 + height / 2]
        } else {
            [height / 3, height / 2, 50]
        })
    })?;
    picture.draw_edges(rivers, [110, 190, 255]);
    for (owner, outline) in world.survey::<Owner>().outlines()? {
        picture.draw_outline(&outline, BANNERS[usize::from(owner) - 1]);
    }
    let path = std::env::args().nth(1).unwrap_or_else(|| "borders.png".to_owned());
    picture.save(&path)?;
    println!("wrote {path}");
    Ok(())
}

/// The edges from a spring to the sea, or to the hollow in which the water stops.
fn flow_downhill(world: &World, mut at: Vertex) -> Vec<Edge> {
    let map = *world.shape();
    let heights = |vertex: Vertex| vertex.cells(map).map(|cell| world.field::<Height>(cell));
    let level = |vertex| heights(vertex).map(u32::from).sum::<u32>();
    let mut river = Vec::new();
    while heights(at).all(|height| height >= SEA_LEVEL)
        && let Some((edge, next)) =
            at.edges(map).zip(at.neighbours(map)).min_by_key(|it| level(it.1))
        && level(next) < level(at)
    {
        river.push(edge);
        at = next;
    }
    river
}
