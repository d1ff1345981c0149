//! Maps and views.

use hex_globe::{Camera, LodSettings, Planet, PlanetPicture, Viewpoint};

use crate::paths::boards;
use crate::support::planet;

const WHITE: [u8; 3] = [255; 3];

#[test]
fn a_map_has_no_hole_and_each_leaf_is_where_it_belongs() {
    for planet in boards().take(6) {
        let color = |color: u8| [0, 1, 2].map(|part| if color % 3 == part { 255 } else { 0 });
        let map = PlanetPicture::map(&planet, 360, |leaf| color(leaf.state.color)).unwrap();
        assert_eq!(map.size(), [360, 180]);
        // An outline takes a sixth off the brightness, and one missing sample would take a quarter.
        assert!(map.pixels().iter().all(|pixel| pixel.map(u32::from).iter().sum::<u32>() > 210));
        let samples = (0..).zip(map.pixels()).step_by(97);
        let whole: Vec<_> = samples.filter(|(_, pixel)| pixel.contains(&255)).collect();
        let is_right = |&&(i, pixel): &&(u32, &[u8; 3])| {
            let (lat, lng) = (89.5 - f64::from(i / 360), f64::from(i % 360) - 179.5);
            *pixel == color(planet.leaf_at(lat, lng).unwrap().state.color)
        };
        // The map joins corners with straight lines, which stray from the sides of base cells.
        assert!(
            whole.len() > 100 && whole.iter().filter(is_right).count() * 100 > whole.len() * 98
        );
    }
}

#[test]
fn a_route_goes_through_the_edges_of_a_map_and_behind_the_planet() {
    let planet: Planet = planet(LodSettings::uniform(1));
    let route = [150.0, -150.0].map(|lng| planet.leaf_at(10.0, lng).unwrap().cell);
    let mut map = PlanetPicture::map(&planet, 360, |_| [0; 3]).unwrap();
    map.draw_route(&planet, &route, WHITE).unwrap();
    let has_route = |x: usize| map.pixels()[x..].iter().step_by(360).any(|&pixel| pixel == WHITE);
    assert!((0..25).chain(335..360).all(has_route) && !(40..320).any(has_route));

    for (lng, is_seen) in [(180.0, true), (0.0, false)] {
        let camera = Camera::new(Viewpoint::new(0.0, lng, 1e7).unwrap());
        let mut view = PlanetPicture::view(&planet, camera, 80, |_| [0; 3]).unwrap();
        view.draw_route(&planet, &route, WHITE).unwrap();
        assert_eq!(view.pixels().contains(&WHITE), is_seen);
    }
    assert!(PlanetPicture::map(&planet, 4097, |_| WHITE).is_err());
}
