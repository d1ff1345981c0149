//! Checks of terrain, and of everything that steps a plane.

use hex_world::prelude::*;
use hex_world::sim::{EcoCell, Ecosystem};

use crate::{Outcome, hash_of};

/// Evens out heights, and now and then takes a neighbour's colour.
struct Weather;

impl Simulation for Weather {
    type State = Cell;

    fn next(&self, cell: Cell, neighbours: &[Neighbour<Cell>], context: &Context) -> Cell {
        let around: f32 = neighbours.iter().map(|other| f32::from(other.state.height)).sum();
        let height = (0.4 * f32::from(cell.height) + 0.1 * around) as u8;
        let model = neighbours.get((context.random(0) % 24) as usize);
        Cell { color: model.map_or(cell.color, |other| other.state.color), height, ..cell }
    }
}

pub(crate) fn terrain<R: Residency>(world: &mut HexWorld<R>) -> Outcome {
    Ok(hash_of((world.content_hash()?, world.survey::<HeightField>().sum()?)))
}

/// Empties about half of the cells, in no pattern.
fn thin_out<R: Residency>(world: &mut HexWorld<R>) -> Outcome<()> {
    let cells: Vec<_> = world.filled_cells().collect::<Result<_, _>>()?;
    for (at, cell) in cells {
        let age = (hash_of(at) % 16) as u16;
        world.set_cell(at, Cell { color: u8::from(age < 8), age, ..cell })?;
    }
    Ok(())
}

pub(crate) fn decay<R: Residency>(world: &mut HexWorld<R>) -> Outcome {
    thin_out(world)?;
    for _ in 0..6 {
        tick_and_decay(world, 6, 4, 2)?;
    }
    fast_forward_decay(world, 30, 9, 0, 40)?;
    assert!(world.cell_count() > 100);
    Ok(world.content_hash()?)
}

pub(crate) fn rules<R: Residency>(world: &mut HexWorld<R>) -> Outcome {
    for _ in 0..5 {
        step_simulation(world, &Weather)?;
    }
    Ok(world.content_hash()?)
}

pub(crate) fn life<R: Residency>(world: &mut HexWorld<R>) -> Outcome {
    thin_out(world)?;
    step_life(world, &"B2/S34H".parse()?, 40)?;
    step_life(world, &"34/2/4H".parse()?, 3)?;
    assert!(world.cell_count() > 100);
    Ok(world.content_hash()?)
}

pub(crate) fn checkpoints<R: Residency>(world: &mut HexWorld<R>) -> Outcome {
    let (start, hash) = (world.checkpoint(), world.content_hash()?);
    let later = rules(world)?;
    let changes = start.changed_cells(world).count() as u64;
    world.restore(&start)?;
    assert_eq!(world.content_hash()?, hash);
    Ok(hash_of((later, changes)))
}

pub(crate) fn ecosystem() -> Outcome {
    let ground = Terrain::new(7).map("ecosystem 1", |_, ground| EcoCell::new(ground.height_mm, 1));
    let mut world = AlwaysResidentWorld::<Unbounded, EcoCell>::new();
    world.fill_from(Region::new((0, 0), (63, 63)), &ground)?;
    for _ in 0..10 {
        step_simulation(&mut world, &Ecosystem::default())?;
    }
    Ok(world.content_hash()?)
}

/// Edits of endless scenery, at coordinates that would overflow a 32-bit index.
pub(crate) fn endless() -> Outcome {
    let config = ResidencyConfig::with_budget(8 * 4096).generator(Terrain::new(7));
    let mut world: SparseResidentWorld = SparseResidentWorld::new(config)?;
    for corner in [(i32::MIN, i32::MIN), (i32::MAX, i32::MAX), (2_000_000_000, -5)] {
        world.set_foci([Focus::new(corner, 10)]);
        while world.stream(8)?.pending > 0 {}
        for at in Axial::from(corner).range(40) {
            *world.field_mut::<AgeField>(at)? = 1;
        }
    }
    tick_and_decay(&mut world, 1, 1, 0)?;
    Ok(world.content_hash()?)
}
