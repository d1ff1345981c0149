//! The neighbours of leaves that are not hexagons among six equal hexagons.

use h3o::CellIndex;

use super::tidy::Moves;
use super::{BLOCK, NONE, NodeId, Tree, allocated, digit, grow};

/// A leaf touches at most two children of each of six neighbours.
pub(crate) const MAX_NEIGHBOURS: usize = 12;

/// A node's resolution, whether it is a pentagon, and whether it is a leaf.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Kind(u8);

impl Kind {
    pub(crate) const FINEST: u8 = 15;
    const PENTAGON: u8 = 16;
    const REFINED: u8 = 32;

    /// The weight of each kind: by resolution, for hexagons and then for pentagons.
    const WEIGHTS: [u64; 32] = {
        let (mut weights, mut resolution) = ([0; 32], 0);
        while resolution < 16 {
            weights[resolution] = 7_u64.pow(15 - resolution as u32);
            weights[16 + resolution] = 1 + (weights[resolution] - 1) / 6 * 5;
            resolution += 1;
        }
        weights
    };

    pub(crate) fn of_leaf(cell: CellIndex) -> Self {
        Self(u8::from(cell.resolution()) | if cell.is_pentagon() { Self::PENTAGON } else { 0 })
    }

    pub(super) fn with_leaf(self, is_leaf: bool) -> Self {
        Self(if is_leaf { self.0 & !Self::REFINED } else { self.0 | Self::REFINED })
    }

    #[inline]
    pub(crate) fn resolution(self) -> u8 {
        self.0 & 15
    }

    #[inline]
    pub(crate) fn is_pentagon(self) -> bool {
        self.0 & Self::PENTAGON != 0
    }

    #[inline]
    pub(crate) fn is_leaf(self) -> bool {
        self.0 & Self::REFINED == 0
    }

    #[inline]
    pub(crate) fn side_count(self) -> usize {
        6 - usize::from(self.is_pentagon())
    }

    /// The place, among the children of a cell of this kind, of the one that holds `cell`.
    #[inline]
    pub(crate) fn place_of(self, cell: CellIndex) -> usize {
        let digit = digit(cell, self.resolution() + 1);
        // A pentagon has no child 1.
        digit - usize::from(self.is_pentagon() && digit > 0)
    }

    /// How many cells of the finest resolution it holds.
    #[inline]
    pub(crate) fn weight(self) -> u64 {
        Self::WEIGHTS[usize::from(self.0 & 31)]
    }

    /// The weight of a hexagon.
    #[inline(always)]
    pub(crate) const fn weight_at(resolution: u8) -> u64 {
        Self::WEIGHTS[resolution as usize]
    }
}

/// The leaves that touch one leaf, anticlockwise.
#[derive(Clone, Copy, Debug, Default)]
struct Border {
    nodes: [NodeId; MAX_NEIGHBOURS],
    len: u8,
}

/// A [`Border`] for each base cell, and each leaf whose ring does not already list six leaves of its own weight.
#[derive(Clone, Debug, Default)]
pub(crate) struct Borders {
    /// By node, an index into `lists`.
    places: Vec<u32>,
    lists: Vec<Border>,
    free: Vec<u32>,
}

impl Borders {
    pub(super) fn cover(&mut self, node_count: usize) {
        grow(&mut self.places, node_count, NONE);
    }

    pub(super) fn reorder(&mut self, moves: &Moves) {
        moves.apply::<BLOCK, _>(&mut self.places);
        let mut lists = Vec::with_capacity(self.lists.len() - self.free.len());
        for place in self.places.iter_mut().filter(|place| **place != NONE) {
            let mut border = self.lists[*place as usize];
            moves.relink(&mut border.nodes[..border.len.into()]);
            *place = lists.len() as u32;
            lists.push(border);
        }
        (self.lists, self.free) = (lists, Vec::new());
    }

    pub(super) fn byte_size(&self) -> usize {
        allocated(&self.places) + allocated(&self.lists) + allocated(&self.free)
    }
}

/// A stretch of a leaf's outline along which it touches one other leaf. It is one whole side of the
/// finer of the two.
#[derive(Clone, Copy, Debug)]
pub(super) struct Contact {
    /// The leaf whose side it is: the finer of the two, or else the one that was asked about.
    pub(super) owner: NodeId,
    pub(super) side: usize,
    pub(super) across: NodeId,
}

impl Tree {
    /// The leaves that touch a leaf, anticlockwise.
    #[inline]
    pub(crate) fn neighbours(&self, id: NodeId) -> &[NodeId] {
        if self.blocks[id as usize / BLOCK].bordering == 0 {
            return &self.rings[id as usize];
        }
        match self.borders.lists.get(self.borders.places[id as usize] as usize) {
            Some(border) => &border.nodes[..border.len.into()],
            None => &self.rings[id as usize],
        }
    }

    /// Goes anticlockwise round a leaf. Towards a refined neighbour, one side becomes three sides
    /// of two of that neighbour's children.
    pub(super) fn for_each_contact(&self, id: NodeId, mut each: impl FnMut(Contact)) {
        for (side, &across) in self.ring(id).iter().enumerate() {
            if self.kind(across).is_leaf() {
                each(Contact { owner: id, side, across });
                continue;
            }
            let siblings = self.children(across);
            let mut pair = [(NONE, 0); 2];
            // The middle child touches only its siblings, and the others are hexagons.
            for child in siblings.clone().skip(1) {
                let ring = &self.rings[child as usize];
                if let Some(last) = (0..6).find(|&i| ring[i] == id && ring[(i + 1) % 6] != id) {
                    pair[usize::from(siblings.contains(&ring[(last + 1) % 6]))] = (child, last);
                }
            }
            for (child, last) in pair {
                for side in [last, (last + 5) % 6] {
                    if self.rings[child as usize][side] == id {
                        each(Contact { owner: child, side, across: child });
                    }
                }
            }
        }
    }

    /// Brings up to date every list that the refining or coarsening of `id` has changed.
    pub(super) fn refresh_borders_around(&mut self, id: NodeId) {
        if self.kind(id).is_leaf() {
            self.refresh_border(id);
        } else {
            self.drop_border(id);
            self.children(id).for_each(|child| self.refresh_border(child));
        }
        let changed = if self.kind(id).is_leaf() { id..id + 1 } else { self.children(id) };
        for side in 0..self.kind(id).side_count() {
            let other = self.rings[id as usize][side];
            if self.kind(other).is_leaf() {
                self.refresh_border(other);
            }
            for child in self.children(other) {
                if self.rings[child as usize].iter().any(|link| changed.contains(link)) {
                    self.refresh_border(child);
                }
            }
        }
    }

    pub(super) fn refresh_border(&mut self, id: NodeId) {
        let kind = self.kind(id);
        let is_among_equals = self.ring(id).iter().all(|&other| self.kind(other) == kind);
        if is_among_equals && !kind.is_pentagon() && kind.resolution() > 0 {
            self.refresh_halo(id);
            return self.drop_border(id);
        }
        let mut border = Border::default();
        self.for_each_contact(id, |Contact { across, .. }| {
            if !border.nodes[..border.len.into()].contains(&across) {
                border.nodes[usize::from(border.len)] = across;
                border.len += 1;
            }
        });
        let Borders { places, lists, free } = &mut self.borders;
        let place = &mut places[id as usize];
        if *place == NONE {
            *place = free.pop().unwrap_or(lists.len() as u32);
            grow(lists, *place as usize + 1, border);
        }
        lists[*place as usize] = border;
        self.blocks[id as usize / BLOCK].bordering |= 1 << (id as usize % BLOCK);
    }

    pub(super) fn drop_border(&mut self, id: NodeId) {
        let place = std::mem::replace(&mut self.borders.places[id as usize], NONE);
        if place != NONE {
            self.borders.free.push(place);
            self.blocks[id as usize / BLOCK].bordering &= !(1 << (id as usize % BLOCK));
        }
    }
}
