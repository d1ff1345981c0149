//! Which page leaves memory next.

use crate::PageId;
use crate::id_set::Id;

/// Chooses the page that a sparse world evicts next. No choice can lose a write or change a result.
///
/// # Examples
///
/// First in, first out:
///
/// ```
/// use std::collections::VecDeque;
/// use hex_core::{Cell, Unbounded};
/// use hex_store::{Eviction, HexWorld, PageId, ResidencyConfig, StoreError};
///
/// #[derive(Default)]
/// struct Fifo(VecDeque<PageId>);
///
/// impl Eviction for Fifo {
///     fn admit(&mut self, page: PageId) { self.0.push_back(page) }
///     fn withdraw(&mut self, page: PageId) { self.0.retain(|&other| other != page) }
///     fn victim(&self) -> Option<PageId> { self.0.front().copied() }
/// }
///
/// let config = ResidencyConfig::with_budget(2 * 4096);
/// let mut world = HexWorld::with_eviction(Unbounded, config, Fifo::default())?;
/// for q in [0, 100, 0, 200] {
///     world.set_cell((q, 0), Cell { color: 1, height: 0, age: 0 })?;
/// }
/// assert!(!world.is_resident((0, 0)) && world.is_resident((100, 0)));
/// # Ok::<(), StoreError>(())
/// ```
pub trait Eviction: Send + Sync + 'static {
    /// `page` becomes a candidate: it was loaded, or is no longer pinned.
    fn admit(&mut self, page: PageId);

    /// A candidate was used.
    fn touch(&mut self, page: PageId) {
        let _ = page;
    }

    /// `page` stops being a candidate: it was evicted, removed or pinned.
    fn withdraw(&mut self, page: PageId);

    /// The candidate to evict next. It is asked for only when there is one.
    fn victim(&self) -> Option<PageId>;
}

/// The default [`Eviction`]: the page that has gone unused for longest leaves first.
#[doc(alias = "LRU")]
#[derive(Debug)]
pub struct LeastRecentlyUsed {
    /// A circular list linked through an array: page `i` is node `i + 1`, and node 0 joins the ends.
    nodes: Vec<Node>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Node {
    older: u32,
    newer: u32,
}

impl Default for LeastRecentlyUsed {
    fn default() -> Self {
        Self { nodes: vec![Node::default()] }
    }
}

impl Eviction for LeastRecentlyUsed {
    #[inline]
    fn victim(&self) -> Option<PageId> {
        (self.nodes[0].newer as usize).checked_sub(1).map(PageId::new)
    }

    #[inline]
    fn admit(&mut self, page: PageId) {
        if self.nodes.len() <= page.index() + 1 {
            self.nodes.resize(page.index() + 2, Node::default());
        }
        self.link_newest(page.index() + 1);
    }

    #[inline]
    fn touch(&mut self, page: PageId) {
        if self.nodes[0].older as usize != page.index() + 1 {
            self.withdraw(page);
            self.link_newest(page.index() + 1);
        }
    }

    #[inline]
    fn withdraw(&mut self, page: PageId) {
        let nodes = &mut self.nodes[..];
        let Node { older, newer } = nodes[page.index() + 1];
        nodes[older as usize].newer = newer;
        nodes[newer as usize].older = older;
    }
}

impl LeastRecentlyUsed {
    #[inline]
    fn link_newest(&mut self, node: usize) {
        let nodes = &mut self.nodes[..];
        let older = std::mem::replace(&mut nodes[0].older, node as u32);
        nodes[older as usize].newer = node as u32;
        nodes[node] = Node { older, newer: 0 };
    }
}
