//! The baseline for rules: flat arrays with cached neighbour indexes.

use ahash::AHashMap;
use hex_world::prelude::*;

/// Which leaves touch which, by their places in the order of H3's indexes.
///
/// Six links for every leaf let the loop be unrolled, which beats lists of varying length.
pub(super) struct Links {
    /// A leaf with five neighbours is its own sixth.
    pub(super) six: Vec<[u32; 6]>,
    /// A leaf and a neighbour of it past the sixth.
    pub(super) more: Vec<[u32; 2]>,
}

impl Links {
    pub(super) fn of<S: Schema>(planet: &Planet<S>) -> Self {
        let numbers: AHashMap<_, u32> = planet.leaves().map(|leaf| leaf.cell).zip(0..).collect();
        let mut links = Self { six: Vec::new(), more: Vec::new() };
        for (leaf, number) in planet.leaves().zip(0..) {
            let others = planet.neighbours(leaf.cell).expect("it is a leaf");
            let mut others = others.map(|other| numbers[&other.cell]).fuse();
            links.six.push([(); 6].map(|()| others.next().unwrap_or(number)));
            links.more.extend(others.map(|other| [number, other]));
        }
        links
    }

    /// One step in which each leaf takes half of the greatest heat in it or beside it.
    pub(super) fn smoulder(&self, now: &[u64], next: &mut [u64]) {
        for ((next, &own), others) in next.iter_mut().zip(now).zip(&self.six) {
            *next = others.iter().fold(own, |most, &other| most.max(now[other as usize])) / 2;
        }
        for [own, other] in self.more.iter().map(|link| link.map(|end| end as usize)) {
            next[own] = next[own].max(now[other] / 2);
        }
    }

    /// One step of diffusion, from `now` into `next`.
    pub(super) fn diffuse(&self, now: &[u64], next: &mut [u64]) {
        for ((next, &own), others) in next.iter_mut().zip(now).zip(&self.six) {
            let taken: u64 = others.iter().map(|&other| now[other as usize] / 16).sum();
            *next = own - 6 * (own / 16) + taken;
        }
        for [own, other] in self.more.iter().map(|link| link.map(|end| end as usize)) {
            next[own] = next[own] + now[other] / 16 - now[own] / 16;
        }
    }
}
