//! `hexworld demo`

use std::fs;
use std::io::{Write, stdout};
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, ensure};
use hex_world::io::{Extent, Picture, replace_file};
use hex_world::prelude::*;
use hex_world::terrain::Ground;
use hex_world::{CHUNK_CELLS, CHUNK_SIDE, ChunkRef, Generator, Orientation};
use indicatif::HumanBytes;

use crate::format::about;
use crate::output::{check_output, replaced};
use crate::palette::Palette;
use crate::resources::{Resources, World, temporary};
use crate::{progress, report};

const SEED: u64 = 7;
const STEPS: u64 = 60;

/// The base lifetime, the lease for each neighbour, and the window.
const DECAY: [i32; 3] = [200, 40, 0];

const OLDEST: u16 = 450;

const PICTURE_SIDE: u32 = 900;
const CLOSE_UP_CELLS: [i32; 2] = [80, 48];

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The folder for the saved world and the picture
    #[arg(long, value_name = "DIR", default_value = "demo-out")]
    out: PathBuf,
    /// The cells along each side of the world
    #[arg(long, value_name = "N", default_value_t = 4096)]
    #[arg(value_parser = clap::value_parser!(i32).range(128..=8192))]
    size: i32,
}

impl Args {
    pub(crate) fn run(&self, resources: &Resources) -> Result<()> {
        let (size, threads) = (self.size, rayon::current_num_threads());
        let (world_path, picture_path) = (self.out.join("demo.wrld"), self.out.join("demo.png"));
        about(&self.out, fs::create_dir_all(&self.out))?;
        check_output(&world_path).and(check_output(&picture_path))?;
        let terrain = self.aged_terrain()?;
        writeln!(stdout(), "{size}x{size} cells, {STEPS} decay steps, {threads} threads")?;

        writeln!(stdout(), "\nAll in memory")?;
        let mut resident = world_empty();
        self.fill(&mut resident, &terrain)?;
        let views = [Extent::of_world(&resident)?, coast(&resident)];
        let [before, before_close] = views.map(|view| draw(&resident, view));
        self.decay(&mut resident)?;
        let [after, after_close] = views.map(|view| draw(&resident, view));

        let budget = resources.budget.unwrap_or(resident.resident_byte_size() / 16);
        writeln!(stdout(), "\nUnder a budget of {}", HumanBytes(budget as u64))?;
        let mut sparse = World::new(temporary(budget))?;
        self.fill(&mut sparse, &terrain)?;
        self.decay(&mut sparse)?;

        writeln!(stdout(), "\nThrough a file in {}", self.out.display())?;
        let loaded = about(&self.out, self.save_and_load(&sparse))?;

        writeln!(stdout(), "\nContent hashes")?;
        let hashes = [resident.content_hash()?, sparse.content_hash()?, loaded.content_hash()?];
        for (name, hash) in ["in memory", "under budget", "loaded"].into_iter().zip(hashes) {
            writeln!(stdout(), "  {name:<14}{hash:016x}")?;
        }
        ensure!(hashes == [hashes[0]; 3], "the hashes differ");
        writeln!(stdout(), "  The hashes agree.")?;

        let sheet = Picture::sheet(&[&[before?, after?], &[before_close?, after_close?]]);
        // Both files are written before either is replaced.
        let saved = replace_file(&picture_path, |file| {
            about(&picture_path, sheet.write_png(file))?;
            replaced(&world_path, world_save(&loaded, &world_path).map(drop))
        });
        replaced(&self.out, saved)?;
        let (world, picture) = (world_path.display(), picture_path.display());
        report::done(format_args!("\nThe world: {world}\nBefore and after: {picture}"));
        Ok(())
    }

    /// Goes through a temporary file, so that a demo that fails later has replaced nothing.
    fn save_and_load(&self, world: &World) -> Result<AlwaysResidentWorld> {
        let file = tempfile::Builder::new().prefix(".hex_world-").tempfile_in(&self.out)?;
        let (path, mut loaded) = (file.into_temp_path(), world_empty());
        timed("save", world.cell_count(), || Ok(world_save(world, &path)?))?;
        timed("load", world.cell_count(), || Ok(try_world_load(&mut loaded, &path)?))?;
        Ok(loaded)
    }

    /// Terrain whose low ground is the oldest, so that decay thins the sea and frays the coasts.
    fn aged_terrain(&self) -> Result<impl Generator<Cell>> {
        let (scale, usual) = (self.size as u32 / 6, TerrainSettings::default());
        let settings = TerrainSettings { scale, octaves: 10, roughness: 60, ..usual };
        Ok(Terrain::with_settings(SEED, settings)?.map("aged", |position: Axial, ground| {
            let cell = ground.to_cell();
            let bits = u64::from(position.q as u32) << 32 | u64::from(position.r as u32);
            let mixed = bits.wrapping_mul(0x9E37_79B9_7F4A_7C15);
            let jitter = (mixed ^ mixed >> 29).wrapping_mul(0xBF58_476D_1CE4_E5B9) >> 56;
            let above_sea = u16::from(cell.height.saturating_sub(Ground::CELL_SEA_LEVEL));
            Cell { age: OLDEST.saturating_sub(6 * above_sea + jitter as u16), ..cell }
        }))
    }

    fn fill<R: Residency>(
        &self,
        world: &mut HexWorld<R>,
        terrain: &dyn Generator<Cell>,
    ) -> Result<()> {
        let region = Region::new((0, 0), (self.size - 1, self.size - 1));
        timed("fill", region.cell_count(), || Ok(world.fill_from(region, terrain)?))
    }

    fn decay<R: Residency>(&self, world: &mut HexWorld<R>) -> Result<()> {
        let ([base, lease, window], before) = (DECAY, world.cell_count());
        timed("decay", before * STEPS, || {
            Ok(fast_forward_decay(world, base, lease, window, STEPS)?)
        })?;
        let (left, memory) = (world.cell_count(), HumanBytes(world.resident_byte_size() as u64));
        let evictions = world.stats().evictions;
        writeln!(stdout(), "  {left} of {before} cells are left")?;
        Ok(writeln!(stdout(), "  memory: {memory} of pages, {evictions} evictions")?)
    }
}

/// A close view of the stretch of coast that has the most biomes.
fn coast(world: &AlwaysResidentWorld) -> Extent {
    let variety = |chunk: &ChunkRef<'_, Cell>| {
        let colors = chunk.field_span::<ColorField>();
        let biomes = colors.iter().fold(0_u32, |biomes, color| biomes | 1 << color);
        (biomes >> Biome::Shallows.color() & 1, biomes.count_ones())
    };
    let best = world.chunks().flatten().max_by_key(variety);
    let centre = (CHUNK_CELLS + CHUNK_SIDE) / 2;
    let Axial { q, r } = best.map_or(Axial::ORIGIN, |chunk| chunk.key().position(centre));
    let [width, height] = CLOSE_UP_CELLS;
    let (along, across) = (width / 2 - height / 4, height / 2);
    Extent::from_iter([Axial::new(q - along, r - across), Axial::new(q + along, r + across)])
}

fn draw(world: &AlwaysResidentWorld, view: Extent) -> Result<Picture> {
    let mut picture = Picture::new(view, Orientation::Pointy, PICTURE_SIDE);
    picture.draw_world(world, |_, cell| Palette::Terrain.color(cell))?;
    Ok(picture)
}

/// Does `work`, which handles `cells`, and prints how fast.
fn timed<T>(name: &'static str, cells: u64, work: impl FnOnce() -> Result<T>) -> Result<()> {
    let (spinner, start) = (progress::spinner(name), Instant::now());
    work()?;
    let seconds = start.elapsed().as_secs_f64();
    drop(spinner);
    let rate = cells as f64 / seconds / 1e6;
    Ok(writeln!(stdout(), "  {name:<6}{seconds:>7.3} s {rate:>9.0} million cells per second")?)
}
