//! A store that fails at each of its operations in turn.

use hex_core::Unbounded;
use hex_db::{Database, DbErrorKind};
use hex_store::{AlwaysResidentWorld, StoreError};

use crate::faulty::Faulty;
use crate::script::{Call, Soup, script};
use crate::support::*;

/// What a caller does once a call has failed.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Response {
    Retry,
    RollBack,
    /// The failure ends the transaction.
    Reopen,
}

type State = (Content, Option<Vec<u8>>);

fn state(world: &World) -> State {
    (content(world), world.blob("units").unwrap())
}

/// A script, and the state after each number of its calls when nothing fails or is evicted.
struct Run {
    calls: Vec<Call>,
    states: Vec<State>,
    pages: usize,
    scenery: bool,
}

impl Run {
    fn new(calls: Vec<Call>, pages: usize, scenery: bool) -> Self {
        let mut run = Self { calls, states: Vec::new(), pages: 1000, scenery };
        let mut world = run.open(Faulty::default());
        run.states.push(state(&world));
        for call in &run.calls {
            call.make(&mut world).unwrap();
            run.states.push(state(&world));
        }
        Self { pages, ..run }
    }

    fn open(&self, store: Faulty) -> World {
        let config = pages(self.pages).store(store);
        World::new(if self.scenery { config.generator(Soup) } else { config }).unwrap()
    }

    /// Runs the script with the `nth` operation failing. Returns whether there are that many.
    fn survives(&self, nth: usize, response: Response) -> bool {
        let store = Faulty::default();
        let mut world = self.open(store.clone());
        store.fail_in(nth);
        store.inner().fatal = response == Response::Reopen;
        let (mut done, mut committed, mut failed) = (0, 0, false);
        while let Some(&call) = self.calls.get(done) {
            let context = format!("operation {nth}, in call {done}: {call:?}, then {response:?}");
            let outcome = call.make(&mut world);
            // A call can succeed although a read failed, if it then had no need of that page.
            assert!(outcome.is_ok() || store.has_failed() && !failed, "{context}: {outcome:?}");
            if outcome.is_ok() {
                done += 1;
                committed = if call == Call::Commit { done } else { committed };
                continue;
            }
            failed = true;
            if !matches!(call, Call::DropEmpty | Call::FastForward(_)) {
                assert_eq!(state(&world), self.states[done], "{context}");
            }
            assert_eq!(state(&self.open(store.survivor())), self.states[committed], "{context}");
            match (response, call) {
                (Response::Retry, Call::FastForward(steps)) => {
                    let taken = world.tick() - self.tick_after(done);
                    Call::FastForward(steps - taken).make(&mut world).unwrap();
                    done += 1;
                }
                (Response::Retry, _) => {}
                (Response::RollBack, _) => (done, ()) = (committed, world.roll_back().unwrap()),
                (Response::Reopen, _) => (done, world) = (committed, self.open(store.survivor())),
            }
        }
        let has_failed = store.has_failed();
        store.inner().fail_at = 0;
        assert_eq!(&state(&world), self.states.last().unwrap(), "operation {nth}, {response:?}");
        if response != Response::Reopen {
            assert_eq!(state(&self.open(store.survivor())), state(&world));
        }
        has_failed
    }

    fn tick_after(&self, calls: usize) -> u64 {
        let mut world = self.open(Faulty::default());
        self.calls[..calls].iter().for_each(|call| call.make(&mut world).unwrap());
        world.tick()
    }
}

/// A seeded script that has every kind of step, and a roll-back.
fn every_step() -> Vec<Call> {
    let steps = [Call::Decay { base: 6 }, Call::Erode, Call::Commit, Call::Life, Call::RollBack];
    let more = [Call::FastForward(2), Call::Blob(1), Call::DropEmpty, Call::Life, Call::Commit];
    [script(1, 14), steps.into(), more.into()].concat()
}

fn check(response: Response) {
    for (pages, scenery) in [(1, false), (3, true)] {
        let run = Run::new(every_step(), pages, scenery);
        let operations = (1..).take_while(|&nth| run.survives(nth, response)).count();
        assert!(operations > 25, "{operations}");
    }
}

#[test]
fn a_failed_call_can_be_repeated() {
    check(Response::Retry);
}

#[test]
fn a_failed_call_can_be_rolled_back() {
    check(Response::RollBack);
}

#[test]
fn a_lost_transaction_leaves_the_last_commit() {
    check(Response::Reopen);
}

#[test]
#[ignore = "takes minutes"]
fn many_scripts_survive_every_failure() {
    for seed in 0..24 {
        let run = Run::new(script(seed, 40), 1 + seed as usize % 4, seed % 3 == 0);
        for response in [Response::Retry, Response::RollBack, Response::Reopen] {
            assert!((1..).take_while(|&nth| run.survives(nth, response)).count() > 0);
        }
    }
}

#[test]
fn a_failed_copy_leaves_the_target_as_it_was() -> Outcome {
    let (source, target) = (Faulty::default(), Faulty::default());
    let mut old = on(target.clone())?;
    fill(&mut old, 4, 1)?;
    old.commit()?;
    let (before, mut world) = (state(&old), on(source.clone())?);
    fill(&mut world, 3, 2)?;
    world.set_blob("units", b"3 archers")?;
    for fails_source in [true, false] {
        for nth in 1.. {
            let target = target.survivor();
            let failing = if fails_source { &source } else { &target };
            failing.fail_in(nth);
            let outcome = world.save_to(&target);
            assert_eq!(outcome.is_err(), failing.has_failed());
            failing.inner().fail_at = 0;
            let expected = if outcome.is_ok() { state(&world) } else { before.clone() };
            assert_eq!(state(&on(target)?), expected);
            if outcome.is_ok() {
                break;
            }
        }
    }
    Ok(())
}

#[test]
fn a_failed_open_or_load_is_reported() -> Outcome {
    let store = Faulty::default();
    let mut world = on(store.clone())?;
    fill(&mut world, 3, 1)?;
    world.close()?;
    store.fail_in(1);
    assert!(on(store.clone()).is_err());
    for nth in 1..=6 {
        store.fail_in(nth);
        let loaded = <AlwaysResidentWorld>::load_from(Unbounded, &store);
        assert_eq!(loaded.is_ok(), nth == 6);
    }
    Ok(())
}

/// The size limit is SQLite's `max_page_count`. Each limit is met at another write.
#[test]
fn a_full_disk_fails_the_commit_and_loses_nothing() -> Outcome {
    let (_folder, path) = place();
    let mut world = writer(&path)?;
    fill(&mut world, 3, 1)?;
    let committed = content(&world);
    world.close()?;
    for spare_pages in 0..12 {
        let limit = path.metadata()?.len() + spare_pages * 4096;
        let mut world = on(Database::open(&path)?.size_limit(limit)?)?;
        fill(&mut world, 8, 2)?;
        let units: Vec<_> = (0..9999).flat_map(|i| random(0, i).to_le_bytes()).collect();
        world.set_blob("units", &units)?;
        let (changed, outcome) = (state(&world), world.commit());
        assert!(matches!(outcome, Err(StoreError::TransactionLost { .. })));
        assert_fails(outcome, |kind| matches!(kind, DbErrorKind::DiskFull));

        let (_other_folder, elsewhere) = place();
        hex_db::save_as(&mut world, &elsewhere)?;
        assert_eq!(state(&reader(&elsewhere)?), changed);
        assert_eq!(content(&reader(&path)?), committed);
        if spare_pages % 2 == 0 {
            world.roll_back()?;
        } else {
            drop(world);
            world = writer(&path)?;
        }
        assert_eq!(content(&world), committed);
    }
    Ok(())
}
