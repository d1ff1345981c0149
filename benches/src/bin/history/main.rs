//! Checkpoints, forks, the hash and autosave, beside one flat copy of the cells.

mod map;
mod nearby;

use std::time::Duration;

use hex_benches::{Bench, Rng, Run, resident_bytes, timed, with_threads};
use hex_world::prelude::*;

use crate::map::{Editor, Flat, SIDE, Tile, filled, square};

type Resident = AlwaysResidentWorld<Unbounded, Tile>;

/// A flat copy's time over that of a commit of 500 edits in the first release.
const FIRST_COMMIT_RATIO: f64 = 0.2;

/// One piece of work on a world, with its target against a flat copy.
#[derive(Clone, Copy)]
enum Work {
    Undo,
    Fork,
    HashEdits,
    HashDecay,
    Rollback,
}

const WORKS: [(Work, &str, f64); 5] = [
    (Work::Undo, "checkpoint, 100 edits, restore", 15.0),
    (Work::Fork, "clone, 20 edits, drop", 5.0),
    (Work::HashEdits, "hash after 20 edits", 20.0),
    (Work::HashDecay, "hash after a decay step", 20.0),
    (Work::Rollback, "rollback frame", 5.0),
];

fn main() {
    with_threads(1, || {
        let (bench, mut flat) = (Bench::from_args("history"), Flat::new());
        rollback_memory(&bench);
        for (work, name, target) in WORKS {
            against_a_copy(&bench, &mut flat, (work, name, target));
        }
        autosave(&bench, &mut flat);
        if [
            "six neighbours, one field",
            "six neighbours, whole cells",
            "range 5, one field",
            "range 5, whole cells",
        ]
        .iter()
        .any(|name| bench.wants(name))
        {
            nearby::run(&bench, &filled(Resident::new(), SIDE), &flat);
        }
    });
}

fn against_a_copy(bench: &Bench, flat: &mut Flat, (work, name, target): (Work, &str, f64)) {
    let [sparse_name, large_name] =
        ["a quarter resident", "on 16 times the map"].map(|it| format!("{name}, {it}"));
    if !bench.wants(&sparse_name) && !bench.wants(&large_name) {
        return;
    }
    let mut game = Game::new(filled(Resident::new(), SIDE), SIDE);
    bench.compare(name, target, (1, "time"), || game.time(work), || flat.copy());
    if bench.wants(&sparse_name) {
        let config = ResidencyConfig::with_budget((SIDE * SIDE) as usize * size_of::<Tile>() / 4);
        let mut world =
            filled(SparseResidentWorld::<Unbounded, _>::new(config).expect("a spill file"), SIDE);
        world.ensure_region(square(SIDE / 2)).expect("the quarter fits");
        let mut sparse = Game::new(world, SIDE / 2);
        bench.compare(&sparse_name, 0.5, (1, "time"), || sparse.time(work), || game.time(work));
    }
    if matches!(work, Work::Undo) && bench.wants(&large_name) {
        let mut large = Game::new(filled(Resident::new(), 4 * SIDE), 4 * SIDE);
        bench.compare(&large_name, 0.5, (1, "time"), || large.time(work), || game.time(work));
    }
}

/// A world that is being played.
struct Game<R: Residency> {
    world: HexWorld<R, Tile>,
    editor: Editor,
    /// The checkpoints of the last rollback frame.
    frames: Vec<Checkpoint<R::Shape, Tile>>,
}

impl<R: Residency> Game<R>
where
    HexWorld<R, Tile>: Clone,
{
    fn new(world: HexWorld<R, Tile>, side: u32) -> Self {
        Self { world, editor: Editor { rng: Rng(1), side }, frames: Vec::new() }
    }

    /// The mean time of a piece of work, once it has been done before.
    fn time(&mut self, work: Work) -> Run<()> {
        const TIMES: u32 = 20;
        self.once(work);
        Run { answer: (), time: (0..TIMES).map(|_| self.once(work)).sum::<Duration>() / TIMES }
    }

    fn once(&mut self, work: Work) -> Duration {
        let Self { world, editor, .. } = self;
        match work {
            Work::Undo => {
                let cells = world.cell_count();
                let run = timed(|| {
                    let checkpoint = world.checkpoint();
                    editor.edit(world, 100);
                    world.restore(&checkpoint).expect("the world works");
                });
                assert_eq!(world.cell_count(), cells);
                run.time
            }
            Work::Fork => timed(|| editor.edit(&mut world.clone(), 20)).time,
            Work::HashEdits => {
                editor.edit(world, 20);
                timed(|| world.content_hash().expect("the world works")).time
            }
            Work::HashDecay => {
                // About twenty cells die in each step.
                editor.edit(world, 20);
                world.content_hash().expect("the world works");
                for _ in 0..20 {
                    let at = editor.rng.position(editor.side);
                    *world.field_mut::<map::TileAgeField>(at).expect("the world works") = 60_000;
                }
                let (cells, _) = (world.cell_count(), world.content_hash());
                tick_and_decay(world, 60_000, 0, 0).expect("the world works");
                assert!((15..=20).contains(&(cells - world.cell_count())));
                timed(|| world.content_hash().expect("the world works")).time
            }
            Work::Rollback => timed(|| self.roll_back()).time,
        }
    }

    /// Goes back eight frames and plays them again, as rollback netcode does.
    fn roll_back(&mut self) {
        if let Some(first) = self.frames.first() {
            self.world.restore(first).expect("the world works");
        }
        self.frames.clear();
        for _ in 0..8 {
            self.editor.edit(&mut self.world, 20);
            self.frames.push(self.world.checkpoint());
            std::hint::black_box(self.world.content_hash().expect("the world works"));
        }
    }
}

/// The growth of memory over many frames, against the 160 pages that a frame touches, twice.
fn rollback_memory(bench: &Bench) {
    let name = "rollback frame, memory";
    if bench.wants(name) {
        let mut game = Game::new(filled(Resident::new(), SIDE), SIDE);
        let _ = (game.world.checkpoint(), game.world.content_hash());
        let Some(before) = resident_bytes() else { return };
        (0..200).for_each(|_| game.roll_back());
        let grown = resident_bytes().unwrap_or_default().saturating_sub(before);
        bench.limit(
            name,
            grown as f64 / 1024.0,
            (2 * 160 * Tile::PAGE_BYTE_SIZE / 1024) as f64,
            "KiB",
        );
    }
}

/// The time on the game's thread. The commit itself then runs to its end, and is checked.
fn autosave(bench: &Bench, flat: &mut Flat) {
    let name = "autosave after 500 edits";
    if bench.wants(name) {
        let folder = tempfile::tempdir().expect("a temporary folder");
        let path = folder.path().join("a.hexdb");
        let world = Resident::with_store(Unbounded, Database::create(&path).expect("a new file"));
        let mut game = Game::new(filled(world.expect("an empty world"), SIDE), SIDE);
        game.world.commit().expect("the file works");
        let ours = || {
            game.editor.edit(&mut game.world, 500);
            timed(|| game.world.begin_commit()).answering(|job| {
                job.and_then(|job| job.run()).expect("the file works");
                let (saved, _) =
                    hex_world::db::load::<_, Tile>(Unbounded, &path).expect("it loads");
                assert_eq!(saved.content_hash(), game.world.content_hash());
            })
        };
        bench.compare(name, 20.0 * FIRST_COMMIT_RATIO, (1, "time"), ours, || flat.copy());
    }
}
