//! Comparing and mixing two pages cell by cell, so that their planes stay shared where they can.

use fearless_simd::{Level, dispatch};
use hex_core::__private::{FieldVisitor, Plane};
use hex_core::{Bitboard, Field, FieldSet, FieldType, Page, Schema};

use super::{SharedPage, cells_where};

impl<S: Schema> SharedPage<S> {
    /// Whether every plane is the same one in memory as that of `other`.
    #[inline]
    pub fn shares(&self, other: &Self) -> bool {
        let mut all = true;
        each_field!(<F> pages: [&'a SharedPage<S>; 2] = [self, other], all: &'a mut bool = &mut all => {
            **all &= F::plane(&pages[0].0).shares(F::plane(&pages[1].0));
        });
        all
    }

    /// The cells that are not the same in `other`. Shared planes are not read.
    #[inline]
    pub fn differing_cells(&self, other: &Self) -> Bitboard {
        let mut found = Bitboard::EMPTY;
        each_field!(<F>
            pages: [&'a SharedPage<S>; 2] = [self, other], found: &'a mut Bitboard = &mut found
        => {
            let [own, other] = pages.map(|page| F::plane(&page.0));
            if !own.shares(other) {
                **found = **found | differing(own, other);
            }
        });
        found
    }

    /// A page with this one's cells in `keep`, and those of `other` in `take`. Each other cell may
    /// be of either. A field shares the plane of `other` if it can, and failing that this page's.
    #[must_use]
    #[inline]
    pub fn blend(&self, keep: &Bitboard, other: &Self, take: &Bitboard) -> Self {
        let mut blend = other.clone();
        each_field!(<F>
            own: &'a S::Shared = &self.0, blend: &'a mut S::Shared = &mut blend.0,
            keep: &'a Bitboard = keep, take: &'a Bitboard = take
        => {
            let (own, blend) = (F::plane(own), F::plane_mut(blend));
            if !own.shares(blend) {
                blend_plane(own, keep, blend, take);
            }
        });
        blend
    }

    /// The page after `edit`, which is handed its cells in `scratch`. Fields that it leaves as they
    /// were stay shared.
    #[must_use]
    pub fn edited(&self, scratch: &mut Page<S>, edit: impl FnOnce(&mut Page<S>)) -> Self {
        self.copy_to(scratch, FieldSet::ALL);
        edit(scratch);
        let mut edited = self.clone();
        edited.copy_from(scratch, self.differences_from(scratch, FieldSet::ALL));
        edited
    }
}

fn blend_plane<V: FieldType>(
    own: &Plane<V>,
    keep: &Bitboard,
    blend: &mut Plane<V>,
    take: &Bitboard,
) {
    let differing = differing(own, blend);
    let kept = differing & *keep;
    if kept.is_empty() {
        return;
    } else if (differing & *take).is_empty() {
        return blend.clone_from(own);
    }
    let values = blend.values_mut();
    kept.slots().for_each(|slot| V::write(values, slot, V::read(own.values(), slot)));
}

fn differing<V: FieldType>(a: &Plane<V>, b: &Plane<V>) -> Bitboard {
    let (a, b) = (a.values(), b.values());
    dispatch!(Level::new(), simd => cells_where(simd, #[inline(always)] |at| !V::read(a, at).has_bits_of(V::read(b, at))))
}
