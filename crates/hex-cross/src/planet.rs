//! Checks of the planet.

use std::fmt::Write;

use hex_world::globe::CsvImport;
use hex_world::globe::h3o::Resolution;
use hex_world::globe::path::{PathRequest, PathScratch, Walkable, astar_path};
use hex_world::prelude::*;
use hex_world::sim::{EcoCell, Ecosystem};

use crate::{Outcome, hash_of};

/// A descent and a return to orbit, with the ecosystem stepping and detail leaving memory.
pub(crate) fn flight() -> Outcome {
    let mut planet = Planet::<EcoCell>::new(PlanetConfig::with_seed(7).byte_budget(8192))?;
    for (nth, metres) in [8e6, 1e6, 1e5, 3e6].into_iter().enumerate() {
        planet.settle(&[Viewpoint::new(35.0, 139.0 + 5.0 * nth as f64, metres)?])?;
        planet.fill(|leaf| EcoCell::new(leaf.ground.height_mm, leaf.weight));
        planet.step(&Ecosystem::default());
    }
    Ok(planet.content_hash())
}

pub(crate) fn routes() -> Outcome {
    let planet: Planet = Planet::fixed(PlanetConfig::with_seed(7).resolution(2))?;
    let is_sea = |leaf: Leaf<Cell>| leaf.ground.height_mm < 0;
    let ports: Vec<_> = planet.leaves().filter(|&leaf| is_sea(leaf)).collect();
    let request = PathRequest::new(ports[500].cell, ports[3000].cell);
    let sail = Walkable::new(is_sea).by_distance();
    let route = astar_path(&planet, request, &sail, &mut PathScratch::new())?.clone();
    assert_eq!(route.status, PathStatus::Found);
    Ok(hash_of((route.cost, route.path.into_iter().map(u64::from).collect::<Vec<_>>())))
}

/// A table that is too long to sort within the budget.
pub(crate) fn import() -> Outcome {
    let mut table = "h3,color\n".to_owned();
    for cell in CellIndex::base_cells().take(50).flat_map(|cell| cell.children(Resolution::Three)) {
        writeln!(table, "{cell},{}", 1 + u64::from(cell) % 7)?;
    }
    let mut planet: Planet = Planet::new(PlanetConfig::with_seed(7).byte_budget(8192))?;
    planet.read_csv(table.as_bytes(), &CsvImport::new())?;
    planet.settle(&[Viewpoint::new(70.0, 20.0, 5e5)?])?;
    Ok(planet.content_hash())
}
