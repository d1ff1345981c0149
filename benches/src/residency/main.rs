//! Times typical workloads under each residency and budget: `cargo xtask bench-residency`.

mod plot;
mod workloads;

use std::error::Error;
use std::path::PathBuf;
use std::time::Duration;

use clap::Parser;
use hex_world::prelude::*;

use self::workloads::Workload;

/// Times typical workloads with everything in memory, and under budgets of 100%, 25%, 5% and one page.
#[derive(Parser)]
#[command(bin_name = "cargo xtask bench-residency")]
struct Args {
    /// The cells along each side of the world.
    #[arg(long, default_value_t = 2048, value_parser = clap::value_parser!(u32).range(64..=32768))]
    size: u32,
    /// One more budget to try, such as 64MiB. It can be repeated.
    #[arg(long, value_parser = |text: &str| parse_size::parse_size(text))]
    budget: Vec<u64>,
    /// Where to write the plot.
    #[arg(long, default_value = "target/residency.svg")]
    out: PathBuf,
}

/// The results of every workload under one residency.
struct Column {
    label: String,
    results: Vec<Outcome>,
}

struct Outcome {
    time: Duration,
    /// The share of uses that found their page in memory.
    hit_rate: f64,
    evictions: u64,
    page_bytes: usize,
    /// How much the process has grown since it started, where the system tells.
    process_bytes: Option<u64>,
    hash: u64,
}

fn main() -> Result<(), Box<dyn Error>> {
    let Args { size, budget, out } = Args::parse();
    let whole = (size.div_ceil(32) as usize).pow(2) * Cell::PAGE_BYTE_SIZE;
    let share = |percent: usize| (whole * percent / 100).max(Cell::PAGE_BYTE_SIZE);
    let mut budgets = vec![(Cell::PAGE_BYTE_SIZE, "one page".to_owned())];
    budgets.extend([5, 25, 100].map(|percent| (share(percent), format!("{percent}%"))));
    budgets.extend(budget.iter().map(|&bytes| (bytes as usize, byte_size(bytes))));
    // Each run then needs more memory than the last, so the size of the process speaks of it.
    budgets.sort();

    let before = hex_benches::resident_bytes();
    let mut columns = Vec::new();
    for (bytes, label) in budgets {
        let world = || SparseResidentWorld::<Unbounded>::new(ResidencyConfig::with_budget(bytes));
        let run = |workload: Workload| workload.run(world()?, size, before);
        let results = Workload::ALL.into_iter().map(run).collect::<Result<_, _>>();
        columns.push(Column { label, results: results.map_err(|error| error.to_string())? });
    }
    let run = |workload: Workload| workload.run(world_empty(), size, before);
    let results = Workload::ALL.into_iter().map(run).collect::<Result<_, _>>()?;
    columns.push(Column { label: "always resident".to_owned(), results });
    columns.reverse();

    let title = format!("{size} x {size} cells, {}", byte_size(whole as u64));
    println!("{title}");
    print_table(&columns);
    if let Some(folder) = out.parent() {
        std::fs::create_dir_all(folder)?;
    }
    std::fs::write(&out, plot::svg(&title, &columns))?;
    println!("\nwrote {}", out.display());
    Ok(())
}

fn print_table(columns: &[Column]) {
    let row = |[label, time, hits, evictions, pages, process]: [&str; 6]| {
        println!("  {label:<16}{time:>11}{hits:>10}{evictions:>11}{pages:>13}{process:>13}");
    };
    for (index, workload) in Workload::ALL.into_iter().enumerate() {
        println!("\n{}", workload.description());
        row(["budget", "time", "hit rate", "evictions", "pages", "process"]);
        for Column { label, results } in columns {
            let outcome = &results[index];
            assert_eq!(outcome.hash, columns[0].results[index].hash, "the worlds differ");
            row([
                label,
                &milliseconds(outcome.time),
                &format!("{:.1}%", outcome.hit_rate * 100.0),
                &outcome.evictions.to_string(),
                &byte_size(outcome.page_bytes as u64),
                &outcome.process_bytes.map_or("-".to_owned(), byte_size),
            ]);
        }
    }
}

fn milliseconds(time: Duration) -> String {
    format!("{:.1} ms", time.as_secs_f64() * 1e3)
}

fn byte_size(bytes: u64) -> String {
    match bytes {
        ..0x10_0000 => format!("{} KiB", bytes >> 10),
        _ => format!("{:.1} MiB", bytes as f64 / f64::from(1 << 20)),
    }
}
