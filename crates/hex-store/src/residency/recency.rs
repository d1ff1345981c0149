//! Pages in order of last use.

use crate::PageId;

/// A circular list linked through an array: page `i` is node `i + 1`, and node 0 joins the ends.
#[derive(Debug)]
pub(super) struct Recency {
    nodes: Vec<Node>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Node {
    older: u32,
    newer: u32,
}

impl Recency {
    pub(super) fn new() -> Self {
        Self { nodes: vec![Node::default()] }
    }

    pub(super) fn oldest(&self) -> Option<PageId> {
        (self.nodes[0].newer as usize).checked_sub(1).map(PageId::new)
    }

    #[inline]
    pub(super) fn insert(&mut self, page: PageId) {
        if self.nodes.len() <= page.index() + 1 {
            self.nodes.resize(page.index() + 2, Node::default());
        }
        self.link_newest(page.index() + 1);
    }

    #[inline]
    pub(super) fn touch(&mut self, page: PageId) {
        if self.nodes[0].older as usize != page.index() + 1 {
            self.remove(page);
            self.link_newest(page.index() + 1);
        }
    }

    #[inline]
    pub(super) fn remove(&mut self, page: PageId) {
        let nodes = &mut self.nodes[..];
        let Node { older, newer } = nodes[page.index() + 1];
        nodes[older as usize].newer = newer;
        nodes[newer as usize].older = older;
    }

    #[inline]
    fn link_newest(&mut self, node: usize) {
        let nodes = &mut self.nodes[..];
        let older = std::mem::replace(&mut nodes[0].older, node as u32);
        nodes[older as usize].newer = node as u32;
        nodes[node] = Node { older, newer: 0 };
    }
}
