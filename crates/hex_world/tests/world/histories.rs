//! The model test with a past: forks, checkpoints, restores, commits from another thread, replicas,
//! and a store that fails at each of its calls.

use std::collections::BTreeSet;
use std::thread::JoinHandle;

use hex_world::prelude::*;
use hex_world::{CommitJob, Rectangle};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use crate::against_model::{Near, Op, Pair, compare, corners, map, near, op, residency, rim};
use crate::model::Model;
use crate::stores::{Kind, Memory};
use crate::support::*;

#[derive(Clone, Debug)]
enum Event {
    Plain(Op),
    Blob(u8, Option<u8>),
    Hash,
    Checkpoint,
    Forget(Index),
    Fork,
    /// An operation on a fork, which may first go back to one of the world's checkpoints.
    InFork(Index, Option<Index>, Op),
    BeginCommit,
    RunCommit,
    Reopen,
    ToBytesAndBack,
    /// With `true`, the store fails at each of its calls in turn before the action succeeds.
    Act(Action, bool),
}

/// What must happen entirely or not at all.
#[derive(Clone, Debug)]
enum Action {
    Set(Near),
    Remove(Near),
    Decay,
    Stir,
    Life,
    Restore(Index),
    Commit,
    RollBack,
    /// Follows the deltas of a fork that has done these.
    Follow(Vec<Op>),
}

fn event() -> impl Strategy<Value = Event> {
    let index = any::<Index>;
    let action = prop_oneof![
        1 => near().prop_map(Action::Set),
        1 => near().prop_map(Action::Remove),
        2 => Just(Action::Decay),
        1 => Just(Action::Stir),
        1 => Just(Action::Life),
        6 => index().prop_map(Action::Restore),
        3 => Just(Action::Commit),
        1 => Just(Action::RollBack),
        1 => proptest::collection::vec(op(), 0..4).prop_map(Action::Follow),
    ];
    prop_oneof![
        16 => op().prop_map(Event::Plain),
        2 => (0..2u8, proptest::option::of(any::<u8>())).prop_map(|(name, it)| Event::Blob(name, it)),
        5 => Just(Event::Hash),
        5 => Just(Event::Checkpoint),
        1 => index().prop_map(Event::Forget),
        1 => Just(Event::Fork),
        3 => (index(), proptest::option::of(index()), op()).prop_map(|(a, b, op)| Event::InFork(a, b, op)),
        2 => Just(Event::BeginCommit),
        2 => Just(Event::RunCommit),
        1 => Just(Event::Reopen),
        1 => Just(Event::ToBytesAndBack),
        12 => (action, any::<bool>()).prop_map(|(action, fails)| Event::Act(action, fails)),
    ]
}

type Open<'a, R> = &'a dyn Fn(Memory) -> HexWorld<R>;

enum Job {
    Waiting(CommitJob),
    Running(JoinHandle<Result<(), StoreError>>),
}

/// A checkpoint, and what the world held when it was taken.
type Past<H> = (Checkpoint<H>, Model<H>);

struct Game<'a, R: Residency> {
    now: Pair<R>,
    store: Memory,
    open: Open<'a, R>,
    committed: Model<R::Shape>,
    job: Option<(Job, Model<R::Shape>)>,
    checkpoints: Vec<Past<R::Shape>>,
    forks: Vec<Pair<R>>,
}

impl<R: Residency> Game<'_, R>
where
    HexWorld<R>: Clone,
{
    fn happen(&mut self, event: &Event) {
        let Pair { world, model, .. } = &mut self.now;
        match event {
            Event::Plain(op) => self.now.apply(op),
            Event::Blob(name, Some(byte)) => {
                world.set_blob(&name.to_string(), &[*byte]).unwrap();
                model.blobs.insert(name.to_string(), vec![*byte]);
            }
            Event::Blob(name, None) => {
                world.remove_blob(&name.to_string()).unwrap();
                model.blobs.remove(&name.to_string());
            }
            Event::Hash => assert_eq!(world.content_hash().unwrap(), model.hash()),
            Event::Checkpoint => self.checkpoints.push((world.checkpoint(), model.clone())),
            Event::Forget(_) | Event::InFork(..) => self.happen_to_the_past(event),
            Event::Fork => self.forks.push(self.now.clone()),
            Event::BeginCommit if world.is_durable() => {
                let begun = (Job::Waiting(world.begin_commit().unwrap()), model.clone());
                self.end_job();
                self.job = Some(begun);
            }
            Event::RunCommit => {
                self.job = self.job.take().map(|(job, model)| match job {
                    Job::Waiting(job) => (Job::Running(std::thread::spawn(|| job.run())), model),
                    running => (running, model),
                });
            }
            Event::Reopen if world.is_durable() => {
                *world = (self.open)(Memory::new(Kind::Durable));
                self.end_job();
                assert!(!self.store.is_open(), "forks and checkpoints keep the store open");
                self.now.world = (self.open)(self.store.clone());
                self.now.model = self.committed.clone();
            }
            Event::ToBytesAndBack => {
                let mut loaded = (self.open)(Memory::new(self.store.1));
                world_from_bytes(&mut loaded, &world_to_bytes(world).unwrap()[..]).unwrap();
                compare(&loaded, model);
            }
            Event::Act(action, fails) => self.act(action, *fails),
            Event::BeginCommit | Event::Reopen => {}
        }
    }

    fn happen_to_the_past(&mut self, event: &Event) {
        match event {
            Event::Forget(which) if !self.checkpoints.is_empty() => {
                self.checkpoints.swap_remove(which.index(self.checkpoints.len()));
            }
            Event::InFork(which, past, op) if !self.forks.is_empty() => {
                let fork = which.get_mut(&mut self.forks);
                if let Some(past) = past.filter(|_| !self.checkpoints.is_empty()) {
                    let (checkpoint, model) = past.get(&self.checkpoints);
                    fork.world.restore(checkpoint).unwrap();
                    fork.model = model.clone();
                }
                fork.apply(op);
                compare(&fork.world, &fork.model);
            }
            _ => {}
        }
    }

    /// Runs or joins the job. Unless the world overtook it, the store then has exactly its state.
    fn end_job(&mut self) {
        let Some((job, model)) = self.job.take() else { return };
        let outcome = match job {
            Job::Waiting(job) => job.run(),
            Job::Running(thread) => thread.join().unwrap(),
        };
        match outcome {
            Err(StoreError::CommitOvertaken) => {}
            outcome => self.committed = outcome.map(|()| model).unwrap(),
        }
        compare(&(self.open)(self.store.last_commit()), &self.committed);
    }

    fn act(&mut self, action: &Action, fails: bool) {
        if fails || matches!(action, Action::Commit | Action::RollBack) {
            self.end_job();
        }
        for calls in 0.. {
            self.store.fail_after(fails.then_some(calls));
            let outcome = self.try_to(action);
            let is_unspent = self.store.take_fuse().is_some();
            if outcome.is_ok() {
                return;
            }
            assert!(fails && !is_unspent, "{outcome:?}");
            compare(&self.now.world, &self.now.model);
            compare(&(self.open)(self.store.last_commit()), &self.committed);
        }
    }

    /// The model changes only if the world's call succeeds.
    fn try_to(&mut self, action: &Action) -> Result<(), hex_world::Error> {
        let at = if let Action::Set(near) | Action::Remove(near) = *action {
            self.now.at(near)
        } else {
            Axial::ORIGIN
        };
        let Pair { world, model, arguments, .. } = &mut self.now;
        let widen = |error: R::Error| -> StoreError { error.into() };
        match action {
            Action::Set(_) if model.shape.contains(at) => {
                world.set_cell(at, colored(2)).map_err(widen)?;
                model.set(at, colored(2));
            }
            Action::Remove(_) => {
                assert_eq!(world.remove_chunk(at).map_err(widen)?, model.remove(at.chunk_key()))
            }
            Action::Decay => {
                tick_and_decay(world, arguments[0], arguments[1], arguments[2]).map_err(widen)?;
                model.decay(1, *arguments);
            }
            Action::Stir => step_simulation(world, &Stir).map(|_| _ = model.step(&Stir, None))?,
            Action::Life => {
                let (rule, tick): (LifeRule, _) = ("B2/S345H".parse()?, world.tick());
                let outcome = step_life(world, &rule, 2);
                (tick..world.tick()).for_each(|_| _ = model.step(&rule, None));
                outcome?;
            }
            Action::Restore(which) if !self.checkpoints.is_empty() => self.restore(*which)?,
            Action::Commit if world.is_durable() => {
                world.commit()?;
                self.committed = model.clone();
            }
            Action::RollBack if world.is_durable() => {
                world.roll_back()?;
                *model = self.committed.clone();
            }
            Action::Follow(ops) => self.follow(ops)?,
            _ => {}
        }
        Ok(())
    }

    fn restore(&mut self, which: Index) -> Result<(), StoreError> {
        let ((checkpoint, then), Pair { world, model, .. }) =
            (which.get(&self.checkpoints), &mut self.now);
        let (mut cursor, is_listed) = (world.change_cursor(), which.index(3) == 0);
        let listed =
            is_listed.then(|| checkpoint.changed_cells(world).collect::<Result<Vec<_>, _>>());
        let listed = listed.transpose()?;
        world.restore(checkpoint)?;
        let changes = world.changes(&mut cursor).unwrap();
        let keys: BTreeSet<_> = then.chunks.union(&model.chunks).copied().collect();
        let cells = || keys.iter().flat_map(|key| key.region().positions());
        let differing: Vec<_> = cells().filter(|&at| then.get(at) != model.get(at)).collect();
        // Where ageing is undone too, a cell whose age alone differs may have merely aged.
        let is_sure = |at: &&Axial| {
            !changes.aged || Cell { age: 0, ..then.get(**at) } != Cell { age: 0, ..model.get(**at) }
        };
        let named = |cells: Vec<&Axial>| -> BTreeSet<_> {
            let came_or_went = then.chunks.symmetric_difference(&model.chunks).copied();
            cells.into_iter().map(|at| at.chunk_key()).chain(came_or_went).collect()
        };
        let changed: BTreeSet<_> = changes.changed.iter().copied().collect();
        assert!(named(differing.iter().filter(is_sure).collect()).is_subset(&changed));
        assert!(changes.aged || named(differing.iter().collect()) == changed);
        if let Some(listed) = listed {
            assert!(
                listed
                    .iter()
                    .all(|it| (it.then, it.now) == (then.get(it.position), model.get(it.position)))
            );
            let listed: Vec<_> = listed.iter().map(|it| it.position).collect();
            assert!(differing.iter().filter(is_sure).all(|at| listed.contains(at)));
            assert!(listed.iter().all(|at| differing.contains(at)));
        }
        *model = then.clone();
        Ok(())
    }

    fn follow(&mut self, ops: &[Op]) -> Result<(), hex_world::Error> {
        // Only the follower is to fail, though both read the store.
        let fuse = self.store.take_fuse();
        let mut leader = self.now.clone();
        let mut publisher = Publisher::new(&leader.world, "leader")?;
        let mut replica =
            Replica::join(&mut (self.open)(Memory::new(self.store.1)), &publisher.snapshot()?)?;
        ops.iter().for_each(|op| leader.apply(op));
        let delta = publisher.delta(&leader.world)?;
        self.store.fail_after(fuse);
        replica.apply(&mut self.now.world, &delta)?;
        self.now.model = leader.model;
        Ok(())
    }
}

fn check<R: Residency>(open: Open<'_, R>, kind: Kind, landmarks: Vec<Axial>, events: &[Event])
where
    HexWorld<R>: Clone,
{
    let store = Memory::new(kind);
    let now = Pair::new(open(store.clone()), landmarks);
    let committed = now.model.clone();
    let mut game =
        Game { now, store, open, committed, job: None, checkpoints: vec![], forks: vec![] };
    for event in events {
        game.happen(event);
        compare(&game.now.world, &game.now.model);
    }
    game.end_job();
    let Game { now, checkpoints, forks, .. } = game;
    drop(now);
    for (checkpoint, model) in checkpoints {
        let copy = checkpoint.to_world().unwrap();
        compare(&copy, &model);
        assert_eq!(copy.content_hash().unwrap(), model.hash());
    }
    for fork in forks {
        compare(&fork.world, &fork.model);
        assert_eq!(fork.world.content_hash().unwrap(), fork.model.hash());
    }
}

fn check_sparse<H: Shape>(
    shape: H,
    (config, kind): ((usize, bool), Option<Kind>),
    landmarks: Vec<Axial>,
    events: &[Event],
) {
    let open = |store| {
        let config =
            if kind.is_some() { residency(config).store(store) } else { residency(config) };
        SparseResidentWorld::with_shape(shape, config).unwrap()
    };
    check(&open, kind.unwrap_or(Kind::Temporary), landmarks, events);
}

fn check_in_memory<H: Shape>(shape: H, landmarks: Vec<Axial>, events: &[Event]) {
    let open = |store| AlwaysResidentWorld::with_store(shape, store).unwrap();
    check(&open, Kind::Durable, landmarks, events);
}

fn config() -> impl Strategy<Value = ((usize, bool), Option<Kind>)> {
    let kinds = [Kind::Temporary, Kind::Durable, Kind::DurableWithSnapshots].map(Some);
    (
        (select(vec![1, 2, 5, 9, 64]), proptest::bool::weighted(0.3)),
        select([&kinds[..], &[None]].concat()),
    )
}

fn events() -> impl Strategy<Value = Vec<Event>> {
    proptest::collection::vec(event(), 1..60)
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(3),
        failure_persistence: None,
        cases: ProptestConfig::default().cases / 8,
        ..ProptestConfig::default()
    })]

    #[test]
    fn always_resident_unbounded(events in events()) {
        check_in_memory(Unbounded, corners(), &events);
    }

    #[test]
    fn always_resident_bounded(events in events()) {
        check_in_memory(Bounded::<64, 32>::new(), corners(), &events);
    }

    #[test]
    fn always_resident_rectangle(map in map(), events in events()) {
        check_in_memory::<Rectangle>(map, rim(map), &events);
    }

    #[test]
    fn sparse_unbounded(config in config(), events in events()) {
        check_sparse(Unbounded, config, corners(), &events);
    }

    #[test]
    fn sparse_rectangle(map in map(), config in config(), events in events()) {
        check_sparse(map, config, rim(map), &events);
    }
}
