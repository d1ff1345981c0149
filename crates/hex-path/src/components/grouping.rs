//! What is known of each area, and how all pieces are grouped into areas at once.

use std::ops::{Index, IndexMut};

use super::graph::Graph;
use super::pieces::Piece;

/// An area's place in [`Areas`]. It depends on history, so it never reaches a result.
pub(super) type AreaId = u32;

/// The sums over an area's pieces.
#[derive(Clone, Copy)]
pub(super) struct Totals {
    /// The number of cells, which is 0 for a place that is free.
    pub(super) size: u64,
    /// The chunk and slot of the area's first cell. Removing a piece does not update it, so during
    /// mending it is only a lower bound.
    pub(super) first: (u32, u16),
    /// How many of the area's pieces touch the region's rim, where a route could leave the region.
    pub(super) rim_pieces: u32,
}

impl Totals {
    pub(super) const NONE: Self = Self { size: 0, first: (u32::MAX, 0), rim_pieces: 0 };

    #[inline]
    pub(super) fn add(&mut self, chunk: u32, piece: &Piece) {
        self.size += u64::from(piece.size);
        self.first = self.first.min((chunk, piece.first_slot));
        self.rim_pieces += u32::from(piece.is_on_rim);
    }
}

/// The totals of each area, by id. The id of an area that has ended is used again.
#[derive(Clone, Default)]
pub(super) struct Areas {
    totals: Vec<Totals>,
    free: Vec<AreaId>,
}

impl Areas {
    pub(super) fn count(&self) -> usize {
        self.totals.len() - self.free.len()
    }

    pub(super) fn in_order(&self) -> Vec<AreaId> {
        let mut ids: Vec<_> =
            (0..self.totals.len() as AreaId).filter(|&id| self[id].size > 0).collect();
        ids.sort_unstable_by_key(|&id| self[id].first);
        ids
    }

    /// An area that has yet to be given a piece.
    #[inline]
    pub(super) fn create(&mut self) -> AreaId {
        self.free.pop().unwrap_or_else(|| {
            self.totals.push(Totals::NONE);
            self.totals.len() as AreaId - 1
        })
    }

    /// Makes a piece that is in no area one by itself.
    #[inline]
    pub(super) fn create_for(&mut self, chunk: u32, piece: &mut Piece) {
        piece.area = self.create();
        self[piece.area].add(chunk, piece);
    }

    /// Takes a piece off its area's totals. An area ends with its last piece.
    #[inline]
    pub(super) fn subtract(&mut self, piece: &Piece) {
        let totals = &mut self[piece.area];
        totals.size -= u64::from(piece.size);
        totals.rim_pieces -= u32::from(piece.is_on_rim);
        if totals.size == 0 {
            *totals = Totals::NONE;
            self.free.push(piece.area);
        }
    }
}

impl Index<AreaId> for Areas {
    type Output = Totals;
    #[inline]
    fn index(&self, id: AreaId) -> &Totals {
        &self.totals[id as usize]
    }
}

impl IndexMut<AreaId> for Areas {
    #[inline]
    fn index_mut(&mut self, id: AreaId) -> &mut Totals {
        &mut self.totals[id as usize]
    }
}

/// Disjoint sets of numbers. A set's root is its least.
#[derive(Clone, Default)]
pub(super) struct UnionFind(Vec<u32>);

impl UnionFind {
    /// Puts each number below `count` in a set of its own.
    pub(super) fn reset(&mut self, count: u32) {
        self.0.clear();
        self.0.extend(0..count);
    }

    #[inline]
    pub(super) fn root(&mut self, mut member: u32) -> u32 {
        while self.0[member as usize] != member {
            let grandparent = self.0[self.0[member as usize] as usize];
            self.0[member as usize] = grandparent;
            member = grandparent;
        }
        member
    }

    /// Joins the sets of two numbers. If they were apart, returns the root kept and the one lost.
    #[inline]
    pub(super) fn join(&mut self, a: u32, b: u32) -> Option<(u32, u32)> {
        let (a, b) = (self.root(a), self.root(b));
        self.0[a.max(b) as usize] = a.min(b);
        (a != b).then_some((a.min(b), a.max(b)))
    }
}

impl Graph {
    /// Works out all areas from the pieces alone.
    pub(super) fn regroup(&mut self) {
        // All pieces are numbered in one row, chunk after chunk.
        let (mut starts, mut count) = (Vec::with_capacity(self.chunks.len()), 0);
        for chunk in &self.chunks {
            starts.push(count);
            count += chunk.pieces.list.len() as u32;
        }
        let mut sets = UnionFind::default();
        sets.reset(count);
        for ((chunk, number), start) in self.chunks.iter().zip(0..).zip(&starts) {
            self.for_each_edge::<3>(number, 0..chunk.pieces.list.len(), |own, other| {
                sets.join(start + own as u32, starts[other.chunk as usize] + other.piece as u32);
            });
        }
        self.areas = Areas::default();
        let mut area_of: Vec<AreaId> = Vec::with_capacity(count as usize);
        for (chunk, number) in self.chunks.iter_mut().zip(0..) {
            for piece in &mut chunk.pieces.list {
                let root = sets.root(area_of.len() as u32);
                piece.area =
                    area_of.get(root as usize).copied().unwrap_or_else(|| self.areas.create());
                area_of.push(piece.area);
                self.areas[piece.area].add(number, piece);
            }
        }
    }
}
