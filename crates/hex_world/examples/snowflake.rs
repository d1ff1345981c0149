//! A published float model: Clifford Reiter's snow crystal of 2005. It writes a picture of the
//! crystal, and a plot of its growth.
//!
//! `cargo run --release --example snowflake -- [FOLDER]`

use std::fmt::Write;
use std::path::PathBuf;

use hex_world::Orientation;
use hex_world::io::{Extent, Picture, Rgb};
use hex_world::prelude::*;

/// The vapour in the air far away, and the water that settles on the crystal in each step.
const BACKGROUND: f32 = 0.4;
const DEPOSIT: f32 = 0.001;

/// The kind of event that counts the cells which turn to ice.
const FROZE: usize = 0;

field_enum! {
    enum Phase: u8 { Outside, Air, Receptive }
}

schema! {
    struct Site {
        /// Ice and the cells beside it are receptive: they keep their water.
        phase: Phase as PhaseField,
        /// From 1 on, the cell is ice.
        water: f32 as WaterField,
    }
    filled = |site| site.phase != Phase::Outside;
}

/// Makes the cells beside ice receptive. The model looks two cells away, so it takes two rules.
struct Attach;

impl Simulation for Attach {
    type State = Site;

    fn next(&self, site: Site, neighbours: &[Neighbour<Site>], _: &Context) -> Site {
        let wettest = neighbours.iter().map(|other| other.state.water).fold(site.water, f32::max);
        let attaches = site.phase == Phase::Air && wettest >= 1.0;
        if attaches { Site { phase: Phase::Receptive, ..site } } else { site }
    }
}

/// Moves vapour through the air, and onto the receptive cells.
struct Diffuse;

impl Simulation for Diffuse {
    type State = Site;

    #[inline(always)]
    fn next(&self, site: Site, neighbours: &[Neighbour<Site>], context: &Context) -> Site {
        let vapour = |site: Site| match site.phase {
            Phase::Outside => BACKGROUND,
            Phase::Air => site.water,
            Phase::Receptive => 0.0,
        };
        let around = symmetric_sum(std::array::from_fn(|way| vapour(neighbours[way].state)));
        let water = match site.phase {
            Phase::Outside => 0.0,
            Phase::Air => site.water / 2.0 + around / 12.0,
            Phase::Receptive => site.water + DEPOSIT + around / 12.0,
        };
        context.count(FROZE, u32::from(site.water < 1.0 && water >= 1.0));
        Site { water, ..site }
    }
}

/// A sum that rounds alike however the six are turned or mirrored: opposite pairs first, and then
/// those three from the least to the greatest.
#[inline(always)]
fn symmetric_sum([a, b, c, d, e, f]: [f32; 6]) -> f32 {
    let (x, y, z) = (a + d, b + e, c + f);
    let (low, high) = (x.min(y), x.max(y));
    low.min(z) + low.max(z).min(high) + high.max(z)
}

type Sky = AlwaysResidentWorld<Unbounded, Site>;

/// Grows a crystal until it nears the rim. For each step it gives the cells of ice, and the water in all.
fn grow(radius: u32) -> Result<(Sky, Vec<[f64; 2]>), hex_world::Error> {
    let mut sky = Sky::new();
    for position in Axial::ORIGIN.spiral(radius) {
        sky.set_cell(position, Site { phase: Phase::Air, water: BACKGROUND });
    }
    sky.set_cell((0, 0), Site { phase: Phase::Receptive, water: 1.0 });
    let (systems, mut ice, mut history) =
        (Systems::new().with(Attach).with(Diffuse), 1, Vec::new());
    while sky.field::<WaterField>((radius as i32 * 7 / 8, 0)) < 1.0 {
        ice += systems.step(&mut sky)?[1].map_or(0, |report| report.events[FROZE]);
        history.push([ice as f64, sky.survey::<WaterField>().sum()?]);
    }
    Ok((sky, history))
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = std::env::args_os().nth(1).map_or_else(std::env::temp_dir, PathBuf::from);
    let (sky, history) = grow(200)?;
    let mut picture = Picture::new(Extent::of_world(&sky)?, Orientation::Pointy, 640);
    picture.draw_world(&sky, |_, site| Some(colour(site.water)))?;
    picture.save(folder.join("snowflake.png"))?;
    std::fs::write(folder.join("snowflake.svg"), plot(&history)?)?;
    let ice = sky.survey::<WaterField>().count(|water| water >= 1.0)?;
    println!(
        "{ice} cells of ice after {} steps; wrote snowflake.png and .svg in {}",
        sky.tick(),
        folder.display()
    );
    Ok(())
}

fn colour(water: f32) -> Rgb {
    let (from, to, part) = match water {
        ..1.0 => ([6.0, 10.0, 30.0], [40.0, 70.0, 130.0], water / BACKGROUND),
        _ => ([140.0, 190.0, 240.0], [255.0; 3], (water - 1.0) / 1.5),
    };
    std::array::from_fn(|i| (from[i] + (to[i] - from[i]) * part.min(1.0)) as u8)
}

/// Draws how much each statistic has gained since the first step.
fn plot(history: &[[f64; 2]]) -> Result<String, std::fmt::Error> {
    let gain = |step: usize, which: usize| history[step][which] - history[0][which];
    let (last, mut svg) = (history.len() - 1, String::new());
    let top = (gain(last, 0).max(gain(last, 1)) / 1e4).ceil() * 1e4;
    let place = |step: usize, value: f64| {
        (60.0 + 400.0 * step as f64 / last as f64, 260.0 - 240.0 * value / top)
    };
    svg += "<svg xmlns='http://www.w3.org/2000/svg' width='560' height='300' font-family='sans-serif' font-size='12'>\n";
    svg += "<rect width='560' height='300' fill='white'/><path d='M60 20V260H460' fill='none' stroke='grey'/>\n";
    for value in [0.0, top / 2.0, top] {
        writeln!(
            svg,
            "<text x='54' y='{}' text-anchor='end'>{value}</text>",
            place(0, value).1 + 4.0
        )?;
    }
    writeln!(svg, "<text x='460' y='278' text-anchor='end'>step {}</text>", history.len())?;
    for (which, (name, colour)) in
        [("cells of ice", "#2a6fbb"), ("water gained", "#c2571a")].iter().enumerate()
    {
        write!(svg, "<polyline fill='none' stroke='{colour}' stroke-width='2' points='")?;
        for (x, y) in (0..=100).map(|i| i * last / 100).map(|step| place(step, gain(step, which))) {
            write!(svg, "{x:.0},{y:.1} ")?;
        }
        writeln!(
            svg,
            "'/><text x='466' y='{:.0}' fill='{colour}'>{name}</text>",
            place(last, gain(last, which)).1
        )?;
    }
    Ok(svg + "</svg>\n")
}

#[test]
fn the_crystal_keeps_all_twelve_symmetries_and_the_events_count_its_ice() {
    let (sky, history) = grow(24).unwrap();
    for Axial { q, r } in Axial::ORIGIN.spiral(24) {
        let [own, turned, mirrored] = [(q, r), (-r, q + r), (r, q)].map(|at| sky.get_cell(at));
        assert_eq!((own, own), (turned, mirrored));
    }
    let Ok(ice) = sky.survey::<WaterField>().count(|water| water >= 1.0);
    assert!(ice > 100 && history[history.len() - 1][0] == ice as f64);
}
