//! An array field behaves as one field for each element would.

use hex_world::Rectangle;
use hex_world::prelude::*;

use crate::support::noise;

schema! {
    struct Node {
        flow: [f32; 3] as Flow,
        seen: [u8; 2] as Seen,
        age: u16 as NodeAge,
    }
    filled = |node| node.seen[1] != 0;
    age = age;
}

schema! {
    struct Spelt {
        a: f32 as A, b: f32 as B, c: f32 as C,
        x: u8 as X, y: u8 as Y,
        age: u16 as SpeltAge,
    }
    filled = |spelt| spelt.y != 0;
    age = age;
}

schema! {
    /// Steps treat a cell of a few bytes in another way.
    struct Pair { both: [u8; 2] as Both }
    filled = |pair| pair.both[0] != 0;
}

fn spelt(Node { flow: [a, b, c], seen: [x, y], age }: Node) -> Spelt {
    Spelt { a, b, c, x, y, age }
}

fn node(at: Axial) -> Node {
    let [a, b, c, x, y, age, ..] = noise(3, at).to_le_bytes();
    Node { flow: [a, b, c].map(f32::from), seen: [x, y % 3], age: u16::from(age % 8) }
}

/// Moves each element its own way, so that a mix-up of layers shows.
struct Drift;

impl Simulation for Drift {
    type State = Node;

    fn next(&self, cell: Node, around: &[Neighbour<Node>], _: &Context) -> Node {
        let flow =
            std::array::from_fn(|i| around[2 * i].state.flow[i] - around[2 * i + 1].state.flow[2]);
        Node { flow, seen: [cell.seen[0], around[4].state.seen[1]], ..cell }
    }
}

#[test]
fn arrays_step_decay_page_hash_and_replicate() -> Result<(), hex_world::Error> {
    let map = Rectangle::new(70, 40)?.torus()?;
    let config = ResidencyConfig::with_budget(2 * Node::PAGE_BYTE_SIZE);
    let mut world = SparseResidentWorld::<_, Node>::with_shape(map, config)?;
    world.fill_region(map.bounds().unwrap(), node)?;
    let mut copy = AlwaysResidentWorld::<_, Node>::with_shape(map);
    let mut publisher = Publisher::new(&world, "arrays")?;
    let mut replica = Replica::join(&mut copy, &publisher.snapshot()?)?;

    step_simulation(&mut world, &Drift)?;
    let mut model = AlwaysResidentWorld::<_, Spelt>::with_shape(map);
    model.fill_region(map.bounds().unwrap(), |at| {
        let around = Direction::ALL
            .map(|way| Neighbour::on_plane(node(map.neighbour(at, way).unwrap()), at, way, false));
        spelt(Drift.next(node(at), &around, &Context::on_plane(0, 0, at)))
    })?;
    model.set_tick(1);
    for round in 0..3 {
        replica.apply(&mut copy, &publisher.delta(&world)?)?;
        assert!(map.positions().all(|at| spelt(copy.get_cell(at)) == model.get_cell(at)));
        assert_eq!([world.content_hash()?, copy.content_hash()?], [model.content_hash()?; 2]);
        let total = world.survey::<Flow>().sum_by(|flow| flow[1])?;
        assert_eq!(total, model.survey::<B>().sum()?);

        tick_and_decay(&mut world, 3, 1, 0)?;
        tick_and_decay(&mut model, 3, 1, 0)?;
        world.field_mut::<Flow>((round, 5))?[2] = 0.5;
        *model.field_mut::<C>((round, 5))? = 0.5;
        world.field_span_mut::<Seen>((0, 0))?[0][40] += 1;
        model.field_span_mut::<X>((0, 0))?[40] += 1;
    }
    Ok(())
}

#[test]
fn a_change_to_one_element_late_in_a_chunk_keeps_the_rest() -> Result<(), hex_world::Error> {
    struct Eastwards;
    impl Simulation for Eastwards {
        type State = Pair;
        fn next(&self, cell: Pair, around: &[Neighbour<Pair>], _: &Context) -> Pair {
            Pair { both: [cell.both[0], cell.both[1].max(around[3].state.both[1] & 8)] }
        }
    }
    let mut world = AlwaysResidentWorld::<Bounded<32, 32>, Pair>::new();
    world.fill_region(Region::new((0, 0), (31, 31)), |_| Pair { both: [1, 2] })?;
    world.field_mut::<Both>((29, 4))?[1] = 8;
    step_simulation(&mut world, &Eastwards)?;
    assert_eq!(world.field::<Both>((30, 4)), [1, 8]);
    assert_eq!(world.survey::<Both>().count(|both| both == [1, 2])?, 1022);
    Ok(())
}
