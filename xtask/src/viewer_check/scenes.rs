//! The checks of what is drawn.

use anyhow::{Result, ensure};

use super::picture::{Picture, is_background, is_land, is_sea};
use super::screen::Screen;

/// The centre of one of H3's twelve pentagons, which this seed puts on land.
const PENTAGON: [f64; 2] = [2.300_882_112, -5.245_390_297];
const SEED: u64 = 7;

fn has_land_and_sea(picture: &Picture) -> bool {
    picture.share(is_land) > 0.03 && picture.share(is_sea) > 0.03
}

pub(super) fn plane(screen: &Screen) -> Result<()> {
    let near = screen.screenshot("plane", "--seed 7 --at 592,392 --distance 40 --tilt 30")?;
    near.check_covered(|_| true)?;
    ensure!(has_land_and_sea(&near), "the picture lacks land or sea");
    let far = "--seed 7 --at 2000000000,-2000000000 --distance 25 --tilt 30";
    screen.screenshot("plane-far-out", far)?.check_covered(|_| true)
}

fn over_pentagon(screen: &Screen, name: &str, north_m: f64, arguments: &str) -> Result<Picture> {
    let [lat, lng] = [PENTAGON[0] + north_m / 111_195.0, PENTAGON[1]];
    screen.screenshot(name, &format!("--planet --seed {SEED} --at {lat},{lng} {arguments}"))
}

pub(super) fn orbit(screen: &Screen) -> Result<()> {
    let wireframe = over_pentagon(screen, "wireframe", 0.0, "--altitude 20000000 --detail 30")?;
    wireframe.check_covered(|(x, y)| x * x + y * y < 115 * 115)?;
    ensure!(is_background(wireframe.at((130, 0))), "the planet is too large");
    let dark = wireframe.share(|pixel| pixel.iter().all(|&level| level < 80));
    ensure!(dark > 0.03, "the wireframe has no dark between its lines");
    ensure!(wireframe.share(is_sea) > 0.02, "the wireframe has no lines");

    let shaded = over_pentagon(screen, "orbit", 0.0, "--altitude 10000000")?;
    ensure!(has_land_and_sea(&shaded), "the planet lacks land or sea");
    shaded.check_covered(|(x, y)| x * x + y * y < 195 * 195)
}

pub(super) fn mid_height(screen: &Screen) -> Result<()> {
    let view = "--altitude 200000 --tilt 45 --detail 16";
    let young = over_pentagon(screen, "mid-height", 0.0, view)?;
    young.check_covered(|_| true)?;
    let grown = over_pentagon(screen, "mid-height-later", 0.0, &format!("{view} --ticks 200"))?;
    ensure!(grown.difference(&young) > 0.1, "the ecosystem changed nothing");
    grown.check_covered(|_| true)
}

/// The view to the horizon crosses every change of resolution.
pub(super) fn ground(screen: &Screen) -> Result<()> {
    let picture = over_pentagon(screen, "ground", 0.0, "--altitude 8 --tilt 72 --detail 16")?;
    ensure!(is_background(picture.at((0, -199))), "there is no sky");
    let skyline = |x| (-200..200).find(|&y| !is_background(picture.at((x, y)))).unwrap_or(0);
    let skylines: Vec<_> = (-320..320).map(skyline).collect();
    ensure!(skylines.iter().all(|&y| y < -60), "the ground ends too soon");
    picture.check_covered(|(x, y)| y > skylines[(x + 320) as usize] + 2)
}

/// An `f32` of the planet's radius moves in steps of half a metre. The camera must do far better.
pub(super) fn steadiness(screen: &Screen) -> Result<()> {
    let at = |millimetres: u32| {
        let (name, north_m) = (format!("moved-{millimetres}-mm"), f64::from(millimetres) / 1000.0);
        over_pentagon(screen, &name, north_m, "--altitude 3 --tilt 0 --detail 8")
    };
    let (start, near, far) = (at(0)?, at(6)?, at(12)?);
    start.check_covered(|_| true)?;
    let [first, second] = [start.difference(&near), near.difference(&far)];
    ensure!(
        first > 0.0 && first < 0.15 && (second / first - 1.0).abs() < 0.25,
        "equal moves changed {first} and {second} of the picture"
    );
    Ok(())
}

pub(super) fn example_game(screen: &Screen) -> Result<()> {
    screen.wait_to_see(&mut screen.game()?, "land and sea", has_land_and_sea)
}
