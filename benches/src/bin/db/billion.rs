//! A world 64 times its budget: generated, decayed and committed. It runs only when named, as the
//! larger takes minutes and about 13 GB in the folder for temporary files.

use hex_benches::{Bench, DecayLoad, FlatDecay, Run, peak_resident_bytes, soup_cell, timed};
use hex_world::prelude::*;

use crate::Outcome;

/// The worlds by name, with their sides. The smaller is quick enough to profile.
const WORLDS: [(&str, usize); 2] = [("billion", 1 << 15), ("67 million", 1 << 13)];

/// The same steps on a world that the sweep can be timed on.
const SMALL: DecayLoad = DecayLoad::slow(2048);

/// The first steps kill the cells that start too old, and those that they leave alone. By the last,
/// deaths have come down to their steady rate.
const FIRST_STEPS: i32 = 4;
const STEPS: i32 = 12;

/// The ratios of the first release to a sweep over a file, for the first steps and a steady one.
const FIRST_RELEASE: [f64; 2] = [0.048, 1.55];

pub(crate) fn run(bench: &Bench) -> Outcome {
    let mut named = WORLDS.into_iter().filter(|(name, _)| bench.asked_for(name));
    named.try_for_each(|(name, side)| run_world(bench, name, DecayLoad::slow(side)))
}

fn run_world(bench: &Bench, name: &str, load: DecayLoad) -> Outcome {
    let budget = load.side * load.side * size_of::<Cell>() / 64;
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("billion.hexdb");
    let open = || -> Outcome<SparseResidentWorld> {
        let config = ResidencyConfig::with_budget(budget).store(Database::open_or_create(&path)?);
        Ok(SparseResidentWorld::new(config)?)
    };
    let mut world = open()?;
    stage("generate", || generate(&mut world, load.region()))?;
    stage("commit", || Ok(world.commit()?))?;
    let first = timed(|| decay(&mut world, 0..FIRST_STEPS));
    stage("the next steps", || decay(&mut world, FIRST_STEPS..STEPS - 1))?;
    let steady = timed(|| decay(&mut world, STEPS - 1..STEPS));
    let (chunks, cells) = (world.chunk_count(), world.cell_count());
    stage("commit and close", || Ok(world.close()?))?;
    let peak = peak_resident_bytes();
    eprintln!("{name}: {cells} cells in a file of {} bytes", path.metadata()?.len());

    let mut world = stage("open", open)?;
    assert_eq!((world.chunk_count(), world.cell_count()), (chunks, cells));
    check_sample(&mut world)?;
    let sweep =
        FlatDecay::prepare(SMALL).time_on_file().time.as_secs_f64() / SMALL.count().0 as f64;
    let rows = [("first four steps", first, FIRST_STEPS), ("a steady step", steady, 1)];
    for ((row, Run { answer, time }, steps), before) in rows.into_iter().zip(FIRST_RELEASE) {
        let swept = sweep * load.region().cell_count() as f64 * f64::from(steps);
        answer?;
        bench.report(
            &format!("{name}, {row}"),
            swept / time.as_secs_f64(),
            5.0 * before,
            &format!("{time:.1?}"),
        );
    }
    if let Some(peak) = peak {
        let mebibytes = |bytes| bytes as f64 / f64::from(1 << 20);
        let allowed = (budget + 96 * chunks + (32 << 20)) as u64;
        bench.limit(name, mebibytes(peak), mebibytes(allowed), "MiB at the peak");
    }
    Ok(())
}

fn stage<T>(name: &str, work: impl FnOnce() -> Outcome<T>) -> Outcome<T> {
    let run = timed(work);
    let peak = peak_resident_bytes().unwrap_or_default() >> 20;
    eprintln!("{name} took {:.1?}; the peak is {peak} MiB so far", run.time);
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

fn decay<R: Residency>(world: &mut HexWorld<R>, steps: std::ops::Range<i32>) -> Outcome {
    for [base, lease, window] in steps.map(|step| SMALL.arguments(step)) {
        tick_and_decay(world, base, lease, window).map_err(Into::<StoreError>::into)?;
    }
    Ok(())
}

/// Replays a patch in memory. A step reaches one cell, so its middle must come out the same.
fn check_sample(world: &mut SparseResidentWorld) -> Outcome {
    let (centre, radius, mut patch) = ((5000, 2000), 200, world_empty());
    generate(&mut patch, Region::around(centre, radius + STEPS as u32))?;
    decay(&mut patch, 0..STEPS)?;
    for position in Region::around(centre, radius).positions() {
        assert_eq!(world.fetch_cell(position)?, patch.get_cell(position));
    }
    Ok(())
}
