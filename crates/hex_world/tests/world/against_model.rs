//! Random sequences of calls, under every residency and shape, against the plain model.

use hex_world::prelude::*;
use hex_world::{OffsetLayout, Rectangle, VectorLevel};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::model::Model;
use crate::support::*;

/// A cell near one of a scenario's landmarks.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Near(usize, i32, i32);

#[derive(Clone, Debug)]
pub(crate) enum Op {
    Set(Near, Cell),
    SetAll(Vec<(Near, Cell)>),
    SetAge(Near, u16),
    Fill(Near, Near, u64, u16),
    EditSpans(Near, u8),
    Ensure(Near),
    Remove(Near),
    DropEmpty,
    SetTick(u16),
    Decay(u64, Option<[i32; 3]>),
    Stir(Option<Vec<Near>>),
    /// Ticks of two steady systems, maybe only around some places, and maybe spreading.
    Settle(u64, Option<Vec<Near>>, bool),
    Life(u64, bool),
    Stream(Near, u32),
    Probe(Near),
    SaveAndLoad,
}

pub(crate) fn near() -> impl Strategy<Value = Near> {
    (0..12usize, -4..4, -4..4).prop_map(|(landmark, q, r)| Near(landmark, q, r))
}

pub(crate) fn op() -> impl Strategy<Value = Op> {
    let age = || prop_oneof![3 => 0..30u16, 1 => 65500..=65535u16];
    let cell = (0..3u8, 0..2u8, age()).prop_map(|(color, height, age)| Cell { color, height, age });
    let arguments = prop_oneof![
        4 => [5..40, -4..9, -3..3],
        2 => [65490..65540, -9..9, 0..3],
        1 => [select(vec![i32::MIN, -1, 0, 65535, 65536, i32::MAX]), select(vec![i32::MIN, 0, 20000, i32::MAX]), select(vec![0, i32::MAX])],
    ];
    let steps = prop_oneof![12 => 1..6u64, 1 => 65400..70000u64];
    prop_oneof![
        2 => proptest::collection::vec((near(), cell.clone()), 0..12).prop_map(Op::SetAll),
        6 => (near(), cell).prop_map(|(at, cell)| Op::Set(at, cell)),
        1 => (near(), age()).prop_map(|(at, age)| Op::SetAge(at, age)),
        6 => (near(), near(), any::<u64>(), age()).prop_map(|(a, b, seed, age)| Op::Fill(a, Near(a.0, b.1, b.2), seed, age)),
        1 => (near(), 0..3u8).prop_map(|(at, color)| Op::EditSpans(at, color)),
        1 => near().prop_map(Op::Ensure),
        2 => near().prop_map(Op::Remove),
        1 => Just(Op::DropEmpty),
        1 => any::<u16>().prop_map(Op::SetTick),
        12 => (steps, proptest::option::weighted(0.15, arguments)).prop_map(|(steps, new)| Op::Decay(steps, new)),
        2 => proptest::option::of(proptest::collection::vec(near(), 0..4)).prop_map(Op::Stir),
        8 => (1..5u64, proptest::option::weighted(0.3, proptest::collection::vec(near(), 1..4)), proptest::bool::weighted(0.3))
            .prop_map(|(ticks, foci, spreads)| Op::Settle(ticks, foci, spreads)),
        4 => (1..6u64, any::<bool>()).prop_map(|(steps, fast)| Op::Life(steps, fast)),
        1 => (near(), 0..40u32).prop_map(|(at, radius)| Op::Stream(at, radius)),
        2 => near().prop_map(Op::Probe),
        1 => Just(Op::SaveAndLoad),
    ]
}

pub(crate) struct Pair<R: Residency> {
    pub(crate) world: HexWorld<R>,
    pub(crate) model: Model<R::Shape>,
    landmarks: Vec<Axial>,
    pub(crate) arguments: [i32; 3],
}

impl<R: Residency> Clone for Pair<R>
where
    HexWorld<R>: Clone,
{
    fn clone(&self) -> Self {
        let (world, model) = (self.world.clone(), self.model.clone());
        Self { world, model, landmarks: self.landmarks.clone(), arguments: self.arguments }
    }
}

impl<R: Residency> Pair<R> {
    pub(crate) fn new(world: HexWorld<R>, landmarks: Vec<Axial>) -> Self {
        let model = Model::new(*world.shape(), world.generator().is_some());
        Self { world, model, landmarks, arguments: [14, 3, 0] }
    }

    pub(crate) fn at(&self, Near(landmark, q, r): Near) -> Axial {
        let landmark = self.landmarks[landmark % self.landmarks.len()];
        Axial::new(landmark.q.saturating_add(q), landmark.r.saturating_add(r))
    }

    pub(crate) fn apply(&mut self, op: &Op) {
        let (Op::Set(near, _)
        | Op::SetAge(near, _)
        | Op::Fill(near, ..)
        | Op::EditSpans(near, _)
        | Op::Ensure(near)
        | Op::Remove(near)
        | Op::Stream(near, _)
        | Op::Probe(near)) = *op
        else {
            return self.apply_to_all(op);
        };
        let corner =
            if let Op::Fill(_, corner, ..) = *op { self.at(corner) } else { Axial::ORIGIN };
        let (at, Self { world, model, .. }) = (self.at(near), self);
        let (key, inside) = (at.chunk_key(), model.shape.contains(at));
        match *op {
            Op::Set(_, cell) => {
                assert_eq!(world.set_cell(at, cell).is_ok(), inside);
                model.set(at, cell);
            }
            Op::SetAge(_, age) => {
                assert_eq!(
                    world.field_mut::<AgeField>(at).map(|mut field| *field = age).is_ok(),
                    inside
                );
                model.set(at, Cell { age, ..model.get(at) });
            }
            Op::Fill(_, _, seed, age) => {
                let cell = |at| Cell {
                    age: soup(seed, 12, at).age.saturating_add(age),
                    ..soup(seed, 1, at)
                };
                world.fill_region(Region::new(at, corner), cell).unwrap();
                let shape = model.shape;
                let cells = Region::new(at, corner).positions().filter_map(|at| shape.wrap(at));
                cells.for_each(|at| model.set(at, cell(at)));
            }
            Op::EditSpans(_, color) if inside => {
                world.field_span_mut::<ColorField>(at).unwrap()[at.slot() ^ 1] = color;
                world.field_span_mut::<AgeField>(at).unwrap().iter_mut().for_each(|age| *age /= 2);
                let beside = key.position(at.slot() ^ 1);
                model.set(beside, Cell { color, ..model.get(beside) });
                key.region().positions().for_each(|at| {
                    model.set(at, Cell { age: model.get(at).age / 2, ..model.get(at) })
                });
            }
            Op::Ensure(_) => {
                assert_eq!(world.ensure_chunk(at).is_ok(), model.shape.touches(key));
                key.region().positions().for_each(|at| model.set(at, model.get(at)));
            }
            Op::Remove(_) => assert_eq!(world.remove_chunk(at).unwrap(), model.remove(key)),
            Op::Stream(_, radius) => {
                world.set_foci([Focus::new(at, radius)]);
                world.stream(3).unwrap();
            }
            _ => {
                if let Ok(count) = R::into_result(neighbour_count(world, at)) {
                    assert_eq!(count, model.neighbour_count(at));
                }
                assert!(world.try_get_cell(at).ok().is_none_or(|cell| cell == model.get(at)));
                assert_eq!(world.fetch_cell(at).unwrap(), model.get(at));
                assert_eq!(R::into_result(world.field::<AgeField>(at)), Ok(model.get(at).age));
                if let Ok(cells) = R::into_result(world.neighbour_cells(at)) {
                    let beside = |way| model.shape.neighbour(at, way).map(|at| model.get(at));
                    assert_eq!(cells, Direction::ALL.map(|way| beside(way).unwrap_or_default()));
                }
                for radius in [0, 2, 40] {
                    let mut seen = Vec::new();
                    let visited =
                        world.for_each_in_range(at, radius, |at, cell| seen.push((at, cell)));
                    let is_whole = R::into_result(visited).is_ok();
                    let cells = model.shape.range(at, radius).take_while(|_| is_whole);
                    let mut cells: Vec<_> = cells.map(|at| (at, model.get(at))).collect();
                    cells.sort_by_key(|(at, _)| (at.chunk_key(), at.slot()));
                    assert_eq!(cells, seen);
                }
                let region = Region::around(at, 3);
                let mut cells = vec![colored(9); region.cell_count() as usize];
                world.read_region(region, &mut cells).unwrap();
                let first = |at| {
                    let is_first =
                        |&cell: &Axial| model.shape.images(cell, region).next() == Some(at);
                    model.shape.wrap(at).filter(is_first).map_or(cell_empty(), |at| model.get(at))
                };
                assert!(region.positions().map(first).eq(cells));
            }
        }
    }

    fn settle(&mut self, ticks: u64, places: Option<&[Near]>, spreads: bool) {
        let foci: Vec<_> =
            places.iter().copied().flatten().map(|&near| Focus::new(self.at(near), 2)).collect();
        let keys: Vec<_> = foci
            .iter()
            .flat_map(|focus| focus.chunks(self.model.shape))
            .map(|(key, _)| key)
            .collect();
        let options =
            if places.is_some() { StepOptions::new().around(foci) } else { StepOptions::new() };
        let options = if spreads { options.spreading_into_scenery() } else { options };
        let systems = Systems::new().with(Settling::Warmth).with_every(2, Settling::Paint);
        let Self { world, model, .. } = self;
        for _ in 0..ticks {
            let only = places.map(|_| &keys[..]);
            let warmth = model.run(&Settling::Warmth, only, spreads);
            let paint = (model.tick % 2 == 0).then(|| model.run(&Settling::Paint, only, spreads));
            model.tick += 1;
            assert_eq!(systems.step_with(world, &options).unwrap(), [Some(warmth), paint]);
        }
    }

    /// The cells all go by the first one's landmark, so that they come in runs.
    fn set_all(&mut self, cells: &[(Near, Cell)]) {
        let at = |Near(_, q, r)| self.at(Near(cells[0].0.0, q, r));
        let cells: Vec<_> = cells.iter().map(|&(near, cell)| (at(near), cell)).collect();
        let inside = cells.iter().take_while(|&&(at, _)| self.model.shape.contains(at)).count();
        cells[..inside].iter().for_each(|&(at, cell)| self.model.set(at, cell));
        assert_eq!(self.world.set_cells(cells.iter().copied()).is_ok(), inside == cells.len());
    }

    fn apply_to_all(&mut self, op: &Op) {
        if let Op::SetAll(cells) = op {
            return self.set_all(cells);
        }
        if let Op::Settle(ticks, places, spreads) = op {
            return self.settle(*ticks, places.as_deref(), *spreads);
        }
        let keys: Option<Vec<_>> = match op {
            Op::Stir(Some(chunks)) => {
                Some(chunks.iter().map(|&near| self.at(near).chunk_key()).collect())
            }
            _ => None,
        };
        let Self { world, model, arguments, .. } = self;
        match *op {
            Op::DropEmpty => {
                world.drop_empty_chunks().unwrap();
                model.drop_empty_chunks();
            }
            Op::SetTick(tick) => {
                world.set_tick(tick.into());
                model.tick = tick.into();
            }
            Op::Decay(steps, new) => {
                *arguments = new.unwrap_or(*arguments);
                let [base, lease, window] = *arguments;
                if steps == 2 {
                    (0..steps).for_each(|_| tick_and_decay(world, base, lease, window).unwrap());
                } else {
                    fast_forward_decay(world, base, lease, window, steps).unwrap();
                }
                model.decay(steps, *arguments);
            }
            Op::Stir(_) => {
                let report = match &keys {
                    Some(keys) => step_chunks(world, &Stir, keys.iter().copied()),
                    None => step_simulation(world, &Stir),
                };
                assert_eq!(report.unwrap(), model.step(&Stir, keys.as_deref()));
            }
            Op::Life(steps, fast) => {
                let rule: LifeRule = "B2/S345H".parse().unwrap();
                if fast {
                    step_life(world, &rule, steps).unwrap();
                } else {
                    (0..steps).for_each(|_| _ = step_simulation(world, &rule).unwrap());
                }
                (0..steps).for_each(|_| _ = model.step(&rule, None));
            }
            _ if model.has_scenery => {}
            _ => {
                let mut bytes = Vec::new();
                world_write(world, &mut bytes).unwrap();
                for key in world.chunk_keys() {
                    world.remove_chunk(key).unwrap();
                }
                world_read(world, &*bytes).unwrap();
                model.cells.retain(|_, cell| cell.color != 0);
                model.drop_empty_chunks();
            }
        }
    }
}

pub(crate) fn compare<R: Residency>(world: &HexWorld<R>, model: &Model<R::Shape>) {
    let filled = model.filled();
    assert_eq!(world.filled_cells().map(Result::unwrap).collect::<Vec<_>>(), filled);
    assert_eq!(world.chunk_keys(), Vec::from_iter(model.chunks.iter().copied()));
    let counts = (model.tick, filled.len() as u64, model.chunks.len());
    assert_eq!((world.tick(), world.cell_count(), world.chunk_count()), counts);
    let blob = |name: String| (name.clone(), world.blob(&name).unwrap().unwrap());
    assert!(world.blob_names().unwrap().into_iter().map(blob).eq(model.blobs.clone()));
    assert!(world.resident_chunk_keys().len() <= world.residency().page_capacity());
}

fn check<R: Residency>(
    mut world: HexWorld<R>,
    landmarks: Vec<Axial>,
    level: VectorLevel,
    ops: &[Op],
) {
    world.set_vector_level(level);
    let mut pair = Pair::new(world, landmarks);
    for op in ops {
        pair.apply(op);
        compare(&pair.world, &pair.model);
    }
    assert_eq!(pair.world.content_hash().unwrap(), pair.model.hash());
}

pub(crate) fn corners() -> Vec<Axial> {
    [(0, 0), (0, 0), (32, 0), (0, 16), (64, 32), (i32::MAX, i32::MIN)].map(Axial::from).to_vec()
}

/// Places along the seam and the rim of a map.
pub(crate) fn rim(map: Rectangle) -> Vec<Axial> {
    let (east, south) = (i64::from(map.width()) - 1, i64::from(map.height()) - 1);
    [0, 31.min(south), south]
        .iter()
        .flat_map(|&row| [0, east].map(|column| map.position(column, row).unwrap()))
        .collect()
}

pub(crate) fn map() -> impl Strategy<Value = Rectangle> {
    use OffsetLayout::*;
    (select(vec![3, 4, 10, 32, 37, 48, 64]), 1..40u32, select(vec![OddR, EvenR, OddQ, EvenQ]), 0..5)
        .prop_map(|(width, height, layout, wraps)| {
            let map = Rectangle::with_layout(width, height, layout).unwrap();
            let torus = map.torus().ok().filter(|_| wraps > 2);
            torus.or(map.wrapping().ok().filter(|_| wraps > 0)).unwrap_or(map)
        })
}

fn config() -> impl Strategy<Value = (usize, bool)> {
    (select(vec![1, 2, 5, 64]), proptest::bool::weighted(0.4))
}

pub(crate) fn residency((pages, has_scenery): (usize, bool)) -> ResidencyConfig {
    let config = ResidencyConfig::with_budget(pages * PAGE);
    if has_scenery { config.generator(Corners) } else { config }
}

fn ops() -> impl Strategy<Value = Vec<Op>> {
    proptest::collection::vec(op(), 1..50)
}

fn level() -> impl Strategy<Value = VectorLevel> {
    select(VectorLevel::all().collect::<Vec<_>>())
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(2),
        failure_persistence: None,
        cases: ProptestConfig::default().cases / 4,
        ..ProptestConfig::default()
    })]

    #[test]
    fn always_resident_unbounded(level in level(), threads in 1..=2usize, ops in ops()) {
        with_threads(threads, || check(world_empty(), corners(), level, &ops));
    }

    #[test]
    fn sparse_unbounded(config in config(), level in level(), threads in 1..=2usize, ops in ops()) {
        let world: SparseResidentWorld = SparseResidentWorld::new(residency(config)).unwrap();
        with_threads(threads, || check(world, corners(), level, &ops));
    }

    #[test]
    fn always_resident_bounded(level in level(), ops in ops()) {
        check(AlwaysResidentWorld::<Bounded<64, 32>>::new(), corners(), level, &ops);
    }

    #[test]
    fn always_resident_rectangle(map in map(), level in level(), ops in ops()) {
        check(AlwaysResidentWorld::with_shape(map), rim(map), level, &ops);
    }

    #[test]
    fn sparse_rectangle(map in map(), config in config(), level in level(), ops in ops()) {
        check(SparseResidentWorld::with_shape(map, residency(config)).unwrap(), rim(map), level, &ops);
    }
}
