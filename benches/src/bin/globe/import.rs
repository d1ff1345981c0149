//! Importing a million H3 rows, in no order, under the default budget of 16 MiB.

use std::fmt::Write;

use ahash::AHashMap;
use hex_benches::{Bench, Rng, timed};
use hex_world::globe::CsvImport;
use hex_world::globe::h3o::{LatLng, Resolution};
use hex_world::prelude::*;

use crate::{Heat, PLACE, settled};

const ROWS: usize = 1_000_000;

pub(super) fn run(bench: &Bench) {
    let near = LatLng::new(PLACE.0, PLACE.1).expect("it is finite").to_cell(Resolution::Zero);
    let region = || near.grid_disk_safe(2).flat_map(|base| base.children(Resolution::Six));
    import(bench, "import/a region", 0.3, region());
    import(bench, "import/a tenth of the cells", 0.3, {
        let mut rng = Rng(1);
        CellIndex::base_cells()
            .flat_map(|base| base.children(Resolution::Six))
            .filter(move |_| rng.below(10) == 0)
    });
    // Each of these rows makes two or three families of its own, where those above share theirs.
    import(bench, "import/far apart", 0.0, {
        let below = |cell: CellIndex| cell.child_at(u64::from(cell) % 29, Resolution::Eight);
        CellIndex::base_cells().flat_map(|base| base.children(Resolution::Five)).filter_map(below)
    });
}

fn import(bench: &Bench, name: &str, target: f64, cells: impl Iterator<Item = CellIndex>) {
    if !bench.wants(name) {
        return;
    }
    let (mut rng, mut table) = (Rng(2), "h3,amount\n".to_owned());
    let mut rows: Vec<_> = cells.take(ROWS).map(|cell| (rng.below(u32::MAX), cell)).collect();
    rows.sort_unstable();
    for (_, cell) in &rows {
        writeln!(table, "{cell},{}", rng.below(100_000)).expect("a string takes any text");
    }
    let samples = || rows.iter().step_by(ROWS / 100).map(|&(_, cell)| cell);
    let ours = || {
        let mut planet: Planet<Heat> = settled(LodSettings::default(), &[]);
        let run = timed(|| {
            planet.read_csv(table.as_bytes(), &CsvImport::new()).expect("the table is sound")
        });
        assert!(planet.stats().kept_byte_size <= 16 << 20);
        let amounts = samples().map(|cell| planet.fetch_cell(cell).expect("the disk works").amount);
        run.answering(|_| {
            (
                planet.leaves().map(|leaf| leaf.state.amount).sum::<u64>(),
                amounts.collect::<Vec<_>>(),
            )
        })
    };
    let plain = || {
        timed(|| parse(&table))
            .answering(|map| (map.values().sum(), samples().map(|cell| map[&cell]).collect()))
    };
    bench.compare(name, target, (rows.len() as u64, "row"), ours, plain);
}

/// The baseline: the `csv` crate with one reused record, into a hash map.
fn parse(table: &str) -> AHashMap<CellIndex, u64> {
    let (mut reader, mut row) =
        (csv::Reader::from_reader(table.as_bytes()), csv::StringRecord::new());
    let mut amounts = AHashMap::with_capacity(ROWS);
    while reader.read_record(&mut row).expect("the table is sound") {
        amounts.insert(row[0].parse().expect("an index"), row[1].parse().expect("a number"));
    }
    amounts
}
