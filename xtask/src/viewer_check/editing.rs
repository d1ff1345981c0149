//! The checks that use the mouse and the keyboard.

use std::path::Path;

use anyhow::{Result, ensure};
use hex_world::prelude::*;

use super::picture::{Place, Rgb, is_land};
use super::screen::{Running, Screen};

/// The camera looks straight down on this cell, from 12 cells away.
const MIDDLE: Axial = Axial::new(20, 30);

/// The cell three to the east of it, and where that is in the window.
const EAST: (Axial, Place) = (Axial::new(23, 30), (121, 0));

fn open(screen: &Screen, arguments: &str) -> Result<Running> {
    let camera = format!("--at {},{} --distance 12 --tilt 0 --bare", MIDDLE.q, MIDDLE.r);
    let mut viewer = screen.viewer(&format!("{arguments} {camera}"))?;
    viewer.wait_for_line("ready")?;
    // There is no window manager to give it the keyboard.
    screen.input("search --onlyvisible --name hex-viewer windowfocus --sync")?;
    Ok(viewer)
}

fn write_meadow(path: &Path) -> Result<()> {
    let (mut world, color) = (world_empty(), Biome::Grassland.color());
    world.fill_region(Region::new((0, 0), (63, 63)), |_| Cell { color, height: 0, age: 0 });
    world_save(&world, path)?;
    Ok(())
}

fn click_and_see(
    screen: &Screen,
    viewer: &mut Running,
    place: Place,
    is_marked: fn(Rgb) -> bool,
) -> Result<()> {
    screen.click(place)?;
    screen.wait_to_see(viewer, "the click's mark", |picture| is_marked(picture.at(place)))
}

/// Paints a cell and saves, then paints another and quits. `painted` reads the file.
fn paint(screen: &Screen, arguments: &str, painted: impl Fn() -> Result<Vec<Axial>>) -> Result<()> {
    let is_snow = |pixel: Rgb| pixel.iter().all(|&level| level > 200);
    let mut viewer = open(screen, arguments)?;
    screen.input("key 7")?;
    click_and_see(screen, &mut viewer, (0, 0), is_snow)?;
    screen.input("key ctrl+s")?;
    viewer.wait_for_line("saved")?;
    ensure!(painted()? == [MIDDLE], "saving stored {:?}", painted()?);

    click_and_see(screen, &mut viewer, EAST.1, is_snow)?;
    screen.input("key Escape")?;
    viewer.finish()?;
    ensure!(painted()? == [MIDDLE, EAST.0], "closing stored {:?}", painted()?);
    Ok(())
}

/// The snow around the middle.
fn snow<R: Residency>(mut world: HexWorld<R>) -> Result<Vec<Axial>> {
    let mut found = Vec::new();
    for at in MIDDLE.range(8) {
        found.extend((world.fetch_cell(at)?.color == Biome::Snow.color()).then_some(at));
    }
    found.sort_unstable();
    Ok(found)
}

pub(super) fn paint_wrld(screen: &Screen) -> Result<()> {
    let path = screen.folder().join("painted.wrld");
    write_meadow(&path)?;
    paint(screen, "painted.wrld", || {
        let mut world = world_empty();
        ensure!(try_world_load(&mut world, &path)? == 64 * 64, "cells were lost");
        snow(world)
    })
}

pub(super) fn paint_terrain(screen: &Screen) -> Result<()> {
    paint(screen, "--seed 7", || {
        let database = Database::open_read_only(screen.folder().join("terrain-7.hexdb"))?;
        let config = ResidencyConfig::with_budget(1 << 20).generator(Terrain::new(7));
        snow(SparseResidentWorld::<Unbounded>::new(config.store(database))?)
    })?;
    let reopened =
        screen.screenshot("reopened", "terrain-7.hexdb --at 20,30 --distance 12 --tilt 0")?;
    ensure!(reopened.at((0, 0)).iter().all(|&level| level > 200), "the edit is not drawn");
    Ok(())
}

pub(super) fn route(screen: &Screen) -> Result<()> {
    let is_bead = |[red, green, _]: Rgb| red > green + 100;
    let path = screen.folder().join("meadow.wrld");
    write_meadow(&path)?;
    let before = std::fs::read(&path)?;
    let mut viewer = open(screen, "meadow.wrld")?;
    screen.wait_to_see(&mut viewer, "the meadow", |picture| picture.share(is_land) > 0.9)?;
    screen.input("key p")?;
    click_and_see(screen, &mut viewer, (0, 0), is_bead)?;
    click_and_see(screen, &mut viewer, EAST.1, is_bead)?;
    let route = viewer.wait_for_line("route")?;
    ensure!(route == "route: 3 steps, cost 3", "it found the wrong {route}");

    screen.input("key h")?;
    screen.wait_to_see(&mut viewer, "the text and the overlay", |picture| {
        let is_panel = |place| picture.at(place).iter().all(|&level| level < 100);
        [(-306, -180), (-306, 180), (306, -180)].into_iter().all(is_panel)
    })?;
    screen.input("key period key Escape")?;
    viewer.finish()?;
    ensure!(std::fs::read(&path)? == before, "looking and playing changed the file");
    Ok(())
}
