//! The plane looks the same everywhere and in every direction, and never repeats.

use std::collections::BTreeSet;

use hex_core::{Axial, ChunkKey, Region};
use hex_terrain::{Biome, Terrain, TerrainSettings};

const SPAN: i32 = 64 * 97;
const FAR: [(i32, i32); 4] =
    [(0, 0), (i32::MIN, i32::MIN), (i32::MAX - SPAN, i32::MAX - SPAN), (i32::MAX - SPAN, i32::MIN)];

/// 4,096 cells, spread over some hundreds of continents.
fn survey((q, r): (i32, i32)) -> impl Iterator<Item = Axial> {
    (Region::new((0, 0), (63, 63)).positions())
        .map(move |at| Axial::new(q + at.q * 97, r + at.r * 97))
}

fn mean_slope(terrain: &Terrain, cells: impl Iterator<Item = Axial>, offset: (i32, i32)) -> f64 {
    let height = |at: Axial| terrain.ground(at).height_mm;
    let slopes: Vec<_> =
        cells.filter_map(|at| Some(height(at).abs_diff(height(at.checked_add(offset)?)))).collect();
    slopes.iter().copied().map(f64::from).sum::<f64>() / slopes.len() as f64
}

fn assert_near(a: f64, b: f64) {
    assert!((0.87..1.15).contains(&(a / b)), "{a} is far from {b}");
}

#[test]
fn every_corner_of_the_range_has_seas_coasts_and_mountains() {
    for (seed, corner) in [0, 7, u64::from(u32::MAX), u64::MAX].into_iter().zip(FAR) {
        let terrain = Terrain::new(seed);
        let biomes: Vec<_> = survey(corner).map(|at| terrain.ground(at).biome).collect();
        let sea = biomes.iter().filter(|biome| biome.is_sea()).count() * 100 / biomes.len();
        assert!((45..65).contains(&sea), "{sea}% is sea");
        assert_eq!(Vec::from_iter(BTreeSet::from_iter(biomes)), Biome::ALL[..9]);
    }
}

#[test]
fn slopes_are_alike_on_all_three_axes_and_far_away() {
    let terrain = Terrain::new(7);
    let usual = mean_slope(&terrain, survey((0, 0)), (1, 0));
    for corner in FAR {
        for offset in [(1, 0), (0, 1), (1, -1)] {
            assert_near(mean_slope(&terrain, survey(corner), offset), usual);
        }
    }
}

#[test]
fn there_is_no_seam_at_chunk_borders_or_powers_of_two() {
    let terrain = Terrain::new(7);
    let across = |q: i32| (0..3000).map(move |i| Axial::new(q - 1, i * 1009));
    let usual = mean_slope(&terrain, across(1000), (1, 0));
    for q in [0, 32, 1 << 16, 1 << 24, -1 << 30] {
        assert_near(mean_slope(&terrain, across(q), (1, 0)), usual);
    }
}

#[test]
fn nothing_repeats_at_any_power_of_two_or_with_another_seed() {
    // With one octave, no other can hide a repeat.
    let settings = TerrainSettings { scale: 4, octaves: 1, ..TerrainSettings::default() };
    let coast = |seed, q, r| {
        let terrain = Terrain::with_settings(seed, settings).unwrap();
        terrain.chunk(ChunkKey::new(q, r)).map(|ground| ground.biome.is_sea())
    };
    let home = coast(0, 0, 0);
    let moved = (0..=26).flat_map(|bit| [coast(0, -1 << bit, 0), coast(0, 0, -1 << bit)]);
    for other in moved.chain((0..64).map(|bit| coast(1 << bit, 0, 0))) {
        assert!(home.iter().zip(other).filter(|&(&a, b)| a != b).count() > 300);
    }
}

#[test]
fn the_sea_rises_with_its_setting() {
    let sea = |sea_level| {
        let settings = TerrainSettings { sea_level, ..TerrainSettings::default() };
        let terrain = Terrain::with_settings(7, settings).unwrap();
        survey((0, 0)).filter(|&at| terrain.ground(at).biome.is_sea()).count() * 100 / 4096
    };
    assert!(sea(-100) < 5 && (45..55).contains(&sea(0)) && sea(100) > 94);
}
