//! Walls on edges, in a world's own field.

use hex_world::Rectangle;
use hex_world::prelude::*;

schema! {
    struct Tile { walls: Edges as Walls }
    filled = |tile| !tile.walls.is_empty();
}

#[test]
fn a_wall_across_a_seam_is_undone_copied_and_walked_around() -> Result<(), hex_world::Error> {
    let map = Rectangle::new(84, 54)?.wrapping()?;
    let config = ResidencyConfig::with_budget(Tile::PAGE_BYTE_SIZE);
    let mut world = SparseResidentWorld::<_, Tile>::with_shape(map, config)?;
    let (west, east) = (map.position(0, 10).unwrap(), map.position(83, 10).unwrap());
    let (wall, rim) =
        (map.edge_between(west, east).unwrap(), Edge::new((5, 0), Direction::NorthWest));
    world.set_edge::<Walls>(wall, true)?;
    world.set_edge::<Walls>(rim, true)?;
    assert!(world.set_edge::<Walls>(Edge::new((5, -4), Direction::East), true).is_err());
    let built = world.checkpoint();
    world.set_edge::<Walls>(wall, false)?;
    assert_eq!(world.cell_count(), 1);
    world.restore(&built)?;

    let mut copy = AlwaysResidentWorld::<_, Tile>::with_shape(map);
    world_from_bytes(&mut copy, &world_to_bytes(&world)?[..])?;
    assert_eq!([west, east].map(|at| copy.get_cell(at).walls), [Edges::WEST, Edges::EAST]);
    assert!(copy.has_edge::<Walls>(map.edge((5, 0), Direction::NorthWest).unwrap()));

    // One cell's mark is enough, from either side.
    copy.set_cell(east, Tile::EMPTY)?;
    assert!(
        copy.has_edge::<Walls>(wall) && !wall.neighbours(map).any(|it| copy.has_edge::<Walls>(it))
    );
    let walker = StepCost::new(1, |step: Step<Tile>| {
        assert_eq!(Some(step.edge()), map.edge_between(step.from, step.to));
        (!step.crosses(|tile| tile.walls)).then_some(1)
    });
    let mut scratch = PathScratch::new();
    for (from, to) in [(west, east), (east, west)] {
        let route = astar_path(&copy, PathRequest::new(from, to), &walker, &mut scratch)?;
        assert_eq!(route.path.len(), 3);
    }
    Ok(())
}
