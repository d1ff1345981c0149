//! A frame with one step of a million cells, beside the same with an entity for each cell.

use ahash::AHashMap;
use bevy_app::App;
use bevy_ecs::prelude::*;
use hex_benches::{Bench, Run, checksum, soup_cell, timed};
use hex_bevy::prelude::*;
use hex_world::prelude::*;

const SIDE: i32 = 1024;
const STEPS: u64 = 4;

pub(crate) fn run(bench: &Bench) {
    compare(bench, "step against entities with a map", 20.0, |app| {
        app.add_systems(SimulationUpdate, (by_map, swap).chain().in_set(SimulationSystems::Step));
    });
    compare(bench, "step against entities with links", 0.0, |app| {
        link(app.world_mut());
        app.add_systems(SimulationUpdate, (by_links, swap).chain().in_set(SimulationSystems::Step));
    });
}

/// Heights are smoothed, and a cell that stands above its surroundings grows older.
#[inline(always)]
fn erode(cell: Cell, heights: impl Iterator<Item = u8>) -> Cell {
    let height = ((2 * u16::from(cell.height) + heights.map(u16::from).sum::<u16>()) / 8) as u8;
    let age = cell.age.saturating_add((cell.height > height).into());
    if cell.color == 0 { cell } else { Cell { height, age, ..cell } }
}

struct Erosion;

impl Simulation for Erosion {
    type State = Cell;

    #[inline]
    fn next(&self, cell: Cell, neighbours: &[Neighbour<Cell>], _: &Context) -> Cell {
        erode(cell, neighbours.iter().map(|other| other.state.height))
    }
}

fn compare(bench: &Bench, name: &str, target: f64, add_systems: fn(&mut App)) {
    if !bench.wants(name) {
        return;
    }
    let (region, start) = (Region::new((0, 0), (SIDE - 1, SIDE - 1)), |at| soup_cell(at, 100, 50));
    let mut ours = crate::app(PlanePlugin::<AlwaysResident>::default());
    let mut world = PlaneWorld::new(world_empty()).with_rule(Erosion);
    world.fill_region(region, start);
    let world = ours.world_mut().spawn(world).id();

    let mut theirs = crate::app(SimulationPlugin);
    let cells = region.positions().map(|at| (Place(at), Now(start(at)), Next(cell_empty())));
    let entities: Vec<_> = theirs.world_mut().spawn_batch(cells).collect();
    theirs.insert_resource(Map(region.positions().zip(entities).collect()));
    add_systems(&mut theirs);

    let our_round = || {
        frames(&mut ours).answering(|()| {
            let world = ours.world().get::<PlaneWorld<AlwaysResident>>(world).expect("spawned");
            checksum(world.filled_cells().map(|Ok(cell)| cell))
        })
    };
    let their_round = || {
        frames(&mut theirs).answering(|()| {
            let mut cells = theirs.world_mut().query::<(&Place, &Now)>();
            checksum(cells.iter(theirs.world()).map(|(place, now)| (place.0, now.0)))
        })
    };
    bench.compare(name, target, (region.cell_count() * STEPS, "cell"), our_round, their_round);
}

fn frames(app: &mut App) -> Run<()> {
    timed(|| {
        for _ in 0..STEPS {
            app.world_mut().resource_mut::<SimulationClock>().step(1);
            app.update();
        }
    })
}

#[derive(Component)]
struct Place(Axial);

#[derive(Component)]
struct Now(Cell);

#[derive(Component)]
struct Next(Cell);

#[derive(Resource)]
struct Map(AHashMap<Axial, Entity>);

/// The neighbours' entities, looked up once. It is faster than the map, for 48 bytes a cell.
#[derive(Component)]
struct Links([Option<Entity>; 6]);

impl Map {
    #[inline]
    fn around(&self, at: Axial) -> [Option<Entity>; 6] {
        Direction::ALL.map(|way| self.0.get(&at.neighbour(way)?).copied())
    }
}

fn link(world: &mut World) {
    let (mut cells, map) = (world.query::<(Entity, &Place)>(), world.resource::<Map>());
    let links = cells.iter(world).map(|(entity, place)| (entity, Links(map.around(place.0))));
    let links: Vec<_> = links.collect();
    world.insert_batch(links);
}

#[inline]
fn eroded(now: &Now, around: [Option<Entity>; 6], cells: &Query<&Now>) -> Cell {
    erode(now.0, around.into_iter().filter_map(|other| Some(cells.get(other?).ok()?.0.height)))
}

fn by_map(mut steps: Query<(&Place, &Now, &mut Next)>, cells: Query<&Now>, map: Res<Map>) {
    steps.par_iter_mut().for_each(|(place, now, mut next)| {
        next.bypass_change_detection().0 = eroded(now, map.around(place.0), &cells);
    });
}

fn by_links(mut steps: Query<(&Links, &Now, &mut Next)>, cells: Query<&Now>) {
    steps.par_iter_mut().for_each(|(links, now, mut next)| {
        next.bypass_change_detection().0 = eroded(now, links.0, &cells);
    });
}

fn swap(mut cells: Query<(&mut Now, &Next)>) {
    cells.par_iter_mut().for_each(|(mut now, next)| now.bypass_change_detection().0 = next.0);
}
