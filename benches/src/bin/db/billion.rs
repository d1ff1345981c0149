//! A world 64 times its budget: generated, decayed and committed. It runs only when named, as it
//! takes minutes and about 9 GB in the folder for temporary files.

use hex_benches::{Bench, DecayLoad, peak_resident_bytes, soup_cell, timed};
use hex_world::prelude::*;

use crate::Outcome;

const NAME: &str = "billion";
const LOAD: DecayLoad = DecayLoad::slow(1 << 15);
const BUDGET: usize = 64 << 20;
const STEPS: i32 = 4;

pub(crate) fn run(bench: &Bench) -> Outcome {
    if !bench.asked_for(NAME) {
        return Ok(());
    }
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("billion.hexdb");
    let open = || -> Outcome<SparseResidentWorld> {
        let config = ResidencyConfig::with_budget(BUDGET).store(Database::open_or_create(&path)?);
        Ok(SparseResidentWorld::new(config)?)
    };
    let mut world = open()?;
    stage("generate", || generate(&mut world, LOAD.region()))?;
    stage("commit", || Ok(world.commit()?))?;
    stage("decay", || decay(&mut world))?;
    let (chunks, cells) = (world.chunk_count(), world.cell_count());
    stage("commit and close", || Ok(world.close()?))?;
    let peak = peak_resident_bytes();
    eprintln!("{NAME}: {cells} cells in a file of {} bytes", path.metadata()?.len());

    let mut world = stage("open", open)?;
    assert_eq!((world.chunk_count(), world.cell_count()), (chunks, cells));
    check_sample(&mut world)?;
    if let Some(peak) = peak {
        let mebibytes = |bytes| bytes as f64 / f64::from(1 << 20);
        let allowed = (BUDGET + 96 * chunks + (32 << 20)) as u64;
        bench.limit(NAME, mebibytes(peak), mebibytes(allowed), "MiB at the peak");
    }
    Ok(())
}

fn stage<T>(name: &str, work: impl FnOnce() -> Outcome<T>) -> Outcome<T> {
    let run = timed(work);
    eprintln!("{NAME}: {name} took {:.1?}", run.time);
    run.answer
}

/// Terrain whose cells have random ages.
fn generate<R: Residency>(world: &mut HexWorld<R>, region: Region) -> Outcome {
    let aged = Terrain::new(7).map("aged", |position, ground| Cell {
        age: soup_cell(position, 100, 27_000).age,
        ..ground.to_cell()
    });
    Ok(world.fill_from(region, &aged)?)
}

fn decay<R: Residency>(world: &mut HexWorld<R>) -> Outcome {
    for [base, lease, window] in (0..STEPS).map(|step| LOAD.arguments(step)) {
        tick_and_decay(world, base, lease, window).map_err(Into::<StoreError>::into)?;
    }
    Ok(())
}

/// Replays a patch in memory. A step reaches one cell, so its middle must come out the same.
fn check_sample(world: &mut SparseResidentWorld) -> Outcome {
    let (centre, radius, mut patch) = ((20_000, 9000), 200, world_empty());
    generate(&mut patch, Region::around(centre, radius + STEPS as u32))?;
    decay(&mut patch)?;
    for position in Region::around(centre, radius).positions() {
        assert_eq!(world.fetch_cell(position)?, patch.get_cell(position));
    }
    Ok(())
}
