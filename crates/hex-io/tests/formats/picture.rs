//! Pictures of worlds.

use std::io::Cursor;

use hex_core::{Axial, Cell, ChunkKey, Orientation, Page, Planes, Region};
use hex_io::{Extent, Picture, Rgb};
use hex_store::{
    BoxError, Generator, HexWorld, Residency, ResidencyConfig, SparseResidentWorld, world_empty,
};

use crate::support::*;

const WHITE: Rgb = [255; 3];

fn color(cell: Cell) -> Rgb {
    [cell.color, cell.height, 200]
}

fn pattern(at: Axial) -> Cell {
    cell((at.q * 40 + 7) as u8 | 1, (at.r * 40) as u8, 0)
}

fn draw<R: Residency>(world: &HexWorld<R>, orientation: Orientation, side: u32) -> Picture {
    let mut picture = Picture::new(Extent::of_world(world).unwrap(), orientation, side);
    picture.draw_world(world, |_, cell| Some(color(cell))).unwrap();
    picture
}

fn under(picture: &Picture, position: impl Into<Axial>) -> Rgb {
    let [x, y] = picture.layout().to_pixel(position).map(|part| part as usize);
    picture.pixels()[y * picture.size()[0] + x]
}

#[test]
fn pixels_inside_a_hexagon_have_its_colour_and_those_outside_have_none() {
    let centre = Axial::new(i32::MAX - 4, -31);
    let cells = centre.range(3).map(|at| (at, pattern(Axial::new(at.q % 9, at.r)))).collect();
    for orientation in [Orientation::Pointy, Orientation::Flat] {
        let picture = draw(&world_of(&cells), orientation, 300);
        let ([width, _], layout, mut painted) = (picture.size(), picture.layout(), 0);
        for (index, &pixel) in picture.pixels().iter().enumerate() {
            let [x, y] = [index % width, index / width].map(|part| part as f64 + 0.5);
            let near = [[-2.0, -2.0], [2.0, -2.0], [-2.0, 2.0], [2.0, 2.0]]
                .map(|[dx, dy]| layout.to_axial([x + dx, y + dy]));
            if let Some(at) = near[0].filter(|_| near == [near[0]; 4]) {
                assert_eq!(pixel, cells.get(&at).map_or(picture.pixels()[0], |&cell| color(cell)));
                painted += usize::from(cells.contains_key(&at));
            }
        }
        assert!(painted > picture.pixels().len() / 3);
    }
}

#[test]
fn a_large_world_is_averaged_alike_under_every_residency() {
    let (mut dense, mut sparse) = (world_empty(), one_page_world());
    let region = Region::new((-100, -100), (299, 299));
    let stripes = |at: Axial| cell(100, (at.q & 1) as u8 * 200, 0);
    dense.fill_region(region, stripes);
    sparse.fill_region(region, stripes).unwrap();
    let picture = draw(&dense, Orientation::Pointy, 64);
    assert_eq!(picture, draw(&sparse, Orientation::Pointy, 64));
    assert_eq!((picture.size()[0], sparse.resident_byte_size()), (64, 4096));
    let [red, green, blue] = under(&picture, (100, 100));
    assert!((red, blue) == (100, 200) && green.abs_diff(100) < 5, "{red} {green} {blue}");
}

#[test]
fn lone_cells_show_at_the_ends_of_the_range() {
    let corners = [(i32::MIN, i32::MIN), (i32::MAX, i32::MAX), (i32::MIN, i32::MAX)];
    let world = world_of(&cells(&corners.map(|at| (at, cell(255, 255, 0)))));
    let picture = draw(&world, Orientation::Flat, 100);
    assert_eq!(corners.map(|at| under(&picture, at)), [[255, 255, 200]; 3]);
    assert_eq!(draw(&world_empty(), Orientation::Flat, 100).size(), [56, 50]);
}

#[test]
fn scenery_is_drawn_or_refused_and_never_left_out() {
    struct Pattern;
    impl Generator<Cell> for Pattern {
        fn generate(&self, key: ChunkKey, page: &mut Page<Cell>) -> Result<(), BoxError> {
            key.region().positions().for_each(|at| page.set(at.slot(), pattern(at)));
            Ok(())
        }
        fn identity(&self) -> String {
            "pattern".to_owned()
        }
    }
    let config = ResidencyConfig::with_budget(4096).generator(Pattern);
    let (world, mut baked): (SparseResidentWorld, _) =
        (SparseResidentWorld::new(config).unwrap(), world_empty());
    baked.fill_region(Region::around((-200, 90), 160), pattern);
    let view = |radius| Axial::new(-200, 90).ring(radius).collect();
    for orientation in [Orientation::Pointy, Orientation::Flat] {
        let [mut picture, mut expected] =
            [(); 2].map(|()| Picture::new(view(50), orientation, 400));
        picture.draw_world(&world, |_, cell| Some(color(cell))).unwrap();
        expected.draw_world(&baked, |_, cell| Some(color(cell))).unwrap();
        let close = |(a, b): (&u8, &u8)| a.abs_diff(*b) <= 1;
        let [found, expected] = [&picture, &expected].map(|it| it.pixels().as_flattened());
        assert!(found.iter().zip(expected).all(close));
    }
    let mut picture = Picture::new(view(20_000), Orientation::Pointy, 32);
    let error = picture.draw_world(&world, |_, _| Some(WHITE)).unwrap_err();
    assert_has(&error.to_string(), "262144 chunks in a picture of scenery");
}

#[test]
fn a_route_and_a_field_cover_their_cells_and_no_others() {
    let blank = Picture::new(Axial::ORIGIN.ring(5).collect(), Orientation::Pointy, 400);
    let (mut picture, background) = (blank.clone(), blank.pixels()[0]);
    picture.draw_route(&[(-4, 0), (-3, 0), (3, 0), (3, 1)].map(Axial::from), WHITE);
    let seen = [(-3, 0), (3, 1), (0, 0)].map(|at| under(&picture, at));
    assert_eq!(seen, [WHITE, WHITE, background]);

    let mut picture = blank;
    picture.draw_field(Axial::ORIGIN.range(4).map(|at| (at, at.distance((0, 0)))), 4);
    let greens = [0, 1, 2, 3, 4].map(|q| under(&picture, (q, 0))[1]);
    assert!(greens.is_sorted_by(|near, far| near > far), "{greens:?}");
    assert_eq!(under(&picture, (5, 0)), background);
}

#[test]
fn a_sheet_holds_each_picture_and_is_written_as_it_is() {
    let world = world_of(&cells(&[((0, 0), cell(9, 9, 0)), ((3, 1), cell(7, 7, 0))]));
    let [small, large] = [40, 90].map(|side| draw(&world, Orientation::Pointy, side));
    let sheet = Picture::sheet(&[&[small.clone(), large.clone()], std::slice::from_ref(&large)]);
    let [width, height] = large.size();
    assert_eq!(sheet.size(), [40 + 8 + width, 2 * height + 8]);
    assert_eq!(under(&sheet, (3, 1)), under(&small, (3, 1)));
    let last_rows = sheet.pixels().chunks(sheet.size()[0]).skip(height + 8);
    assert!(last_rows.flat_map(|row| &row[..width]).eq(large.pixels()));

    let (mut bytes, mut samples) = (Vec::new(), vec![0; 3 * sheet.pixels().len()]);
    sheet.write_png(&mut bytes).unwrap();
    png::Decoder::new(Cursor::new(bytes)).read_info().unwrap().next_frame(&mut samples).unwrap();
    assert_eq!(samples, sheet.pixels().as_flattened());
}

#[test]
fn a_view_past_a_seam_shows_each_cell_once() {
    use hex_core::{OffsetLayout, Rectangle, Shape};

    let color = |at: Axial| [at.q as u8, at.r as u8, 255];
    let plain = OffsetLayout::ALL.map(|layout| Rectangle::with_layout(40, 36, layout).unwrap());
    for map in plain.into_iter().flat_map(|map| [map.wrapping().unwrap(), map.torus().unwrap()]) {
        let mut world = hex_store::AlwaysResidentWorld::<Rectangle>::with_shape(map);
        map.positions().for_each(|at| world.set_cell(at, cell(1, 0, 0)).unwrap());
        // A corner, a place many times around the map, and more than the whole map.
        for (column, row, radius) in [(0, 0, 6), (-4001, 35, 6), (20, 18, 45)] {
            let centre = map.layout().to_axial(column, row).unwrap();
            let extent = centre.ring(radius).collect();
            let mut picture = Picture::new(extent, map.layout().orientation(), 500);
            picture.draw_world(&world, |at, _| Some(color(at))).unwrap();
            for at in centre.range(radius) {
                let [x, y] = picture.layout().to_pixel(at).map(|part| part as usize);
                let shown = map.wrap(at).filter(|&cell| radius < 18 || cell == at);
                let pixel = picture.pixels()[y * picture.size()[0] + x];
                assert_eq!((pixel[2] == 255).then_some(pixel), shown.map(color), "{map:?} {at}");
            }
        }
    }
}

#[test]
fn outlines_lie_inside_their_cells_and_an_edge_shows_on_both_sides_of_a_seam() {
    use hex_core::{Direction, Rectangle, Shape};

    const BLUE: Rgb = [0, 0, 255];
    let map = Rectangle::new(8, 5).unwrap().wrapping().unwrap();
    let mut world = hex_store::AlwaysResidentWorld::with_shape(map);
    world.fill_region(map.bounds().unwrap(), |_| cell(1, 0, 0)).unwrap();
    let mut picture = draw(&world, Orientation::Pointy, 400);
    let [west, east] = [0, 7].map(|column| map.position(column, 2).unwrap());
    picture.draw_outline(&map.outlines([west, east])[0], WHITE);
    // The colour at some part of the way from a cell's centre to that of its neighbour.
    let towards = |picture: &Picture, from: Axial, way: Direction, part: f64| {
        let [from, to] = [from, from + way].map(|at| picture.layout().to_pixel(at));
        let [x, y] = [0, 1].map(|i| (from[i] + (to[i] - from[i]) * part) as usize);
        picture.pixels()[y * picture.size()[0] + x]
    };
    for (at, across) in [(west, Direction::West), (east, Direction::East)] {
        for way in Direction::ALL {
            assert_eq!(towards(&picture, at, way, 0.44) == WHITE, way != across);
            assert_ne!(towards(&picture, at, way, 0.56), WHITE);
        }
    }
    picture.draw_edges(map.edge_between(west, east), BLUE);
    assert_eq!(towards(&picture, west, Direction::West, 0.5), BLUE);
    assert_eq!(towards(&picture, east, Direction::East, 0.5), BLUE);
}
