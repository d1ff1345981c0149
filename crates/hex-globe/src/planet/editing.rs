//! Reading and writing cells of any resolution, whatever the leaves are.
//!
//! A cell inside a leaf is reached by working out each family on the way down as refining would,
//! and its change is passed up again as coarsening would. The leaves stay as they are.

use h3o::CellIndex;
use hex_core::Schema;

use crate::archive::{Archive, Cursor, Rewrite};
use crate::subdivide::Laws;
use crate::tree::{BLOCK, Kind, NodeId, Tree, path};
use crate::{Family, Planet, PlanetError};

impl<S: Schema> Planet<S> {
    /// The state of a cell of any resolution: what it would be if the cell were a leaf now.
    ///
    /// # Errors
    ///
    /// If kept detail cannot be read, or the planet is [`fixed`](Self::fixed) and `cell` is not a
    /// leaf.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::Cell;
    /// # use hex_globe::{CellIndex, Planet, PlanetConfig};
    /// # let mut planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
    /// # let city = Cell { color: 3, height: 0, age: 0 };
    /// planet.fill(|_| city);
    /// let garden = CellIndex::try_from(0x8a1fb46622dffff)?; // Deep inside a leaf.
    /// assert_eq!(planet.fetch_cell(garden)?, city);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[doc(alias = "get_cell")]
    pub fn fetch_cell(&self, cell: CellIndex) -> Result<S, PlanetError> {
        let (view, id) = (self.view(), self.tree.descend(cell));
        let (mut state, mut cursor) = (view.state_of(id, cell)?, Cursor::default());
        for coarser in self.tree.kind(id).resolution()..cell.resolution().into() {
            let ancestor = coarser.try_into().ok().and_then(|coarser| cell.parent(coarser));
            let family = self.tree.family_of(ancestor.expect("it is coarser than the cell"));
            let children = &mut [S::EMPTY; BLOCK][..family.len()];
            reveal(view.laws(cell)?, &self.archive, &mut cursor, state, &family, children)?;
            state = children[Kind::of_leaf(family.cell()).place_of(cell)];
        }
        Ok(state)
    }

    /// Replaces the state of a cell of any resolution, with no need of a viewpoint there.
    ///
    /// A cell inside a leaf becomes kept detail, and the leaf is aggregated anew. The leaves inside
    /// a refined cell are reconciled with it.
    ///
    /// # Errors
    ///
    /// As [`fetch_cell`](Self::fetch_cell), or if kept detail cannot be written. The planet is then
    /// as it was.
    ///
    /// # Examples
    ///
    /// ```
    /// use hex_core::Cell;
    /// use hex_globe::{CellIndex, Planet, PlanetConfig};
    ///
    /// let mut planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
    /// let garden = CellIndex::try_from(0x8a1fb46622dffff)?;
    /// planet.set_cell(garden, Cell { color: 3, height: 0, age: 0 })?;
    /// assert_eq!((planet.fetch_cell(garden)?.color, planet.leaf_count()), (3, 122));
    /// # Ok::<(), hex_globe::PlanetError>(())
    /// ```
    pub fn set_cell(&mut self, cell: CellIndex, state: S) -> Result<(), PlanetError> {
        match self.tree.find_leaf(cell) {
            Some(id) => self.write(id, state),
            None => self.edit(&mut Some((cell, state)))?,
        }
        Ok(())
    }

    /// Makes all of the edits, or none.
    pub(super) fn edit(&mut self, edits: &mut impl Edits<S>) -> Result<(), PlanetError> {
        let view = View { tree: &self.tree, states: &self.states, laws: self.laws };
        let rewrite = Rewrite::of_states::<S>(&mut self.archive)?;
        let mut editor =
            Editor { view, edits, rewrite, cursor: Cursor::default(), leaves: Vec::new() };
        while let Some(cell) = editor.edits.next_cell() {
            editor.edit_from(cell)?;
        }
        let Editor { rewrite, leaves, .. } = editor;
        rewrite.finish()?;
        leaves.into_iter().for_each(|(id, state)| self.write(id, state));
        Ok(())
    }

    fn view(&self) -> View<'_, S> {
        View { tree: &self.tree, states: &self.states, laws: self.laws }
    }
}

/// Changes to cells that do not overlap, in the order of [`CellIndex`].
pub(super) trait Edits<S> {
    /// The cell that is to be changed next.
    fn next_cell(&self) -> Option<CellIndex>;

    /// Gives that cell's new state, and moves on to the one after it.
    fn apply(&mut self, old: S) -> Result<S, PlanetError>;
}

impl<S: Copy> Edits<S> for Option<(CellIndex, S)> {
    fn next_cell(&self) -> Option<CellIndex> {
        self.map(|(cell, _)| cell)
    }

    fn apply(&mut self, old: S) -> Result<S, PlanetError> {
        Ok(self.take().map_or(old, |(_, state)| state))
    }
}

/// The leaves before an edit.
#[derive(Clone, Copy)]
struct View<'a, S> {
    tree: &'a Tree,
    states: &'a [S],
    laws: Option<Laws<S>>,
}

impl<S: Schema> View<'_, S> {
    /// The methods for refining and coarsening, without which `cell`, not being a leaf, cannot be
    /// reached. A fixed planet has none.
    fn laws(&self, cell: CellIndex) -> Result<&Laws<S>, PlanetError> {
        self.laws.as_ref().ok_or(PlanetError::NotALeaf(cell))
    }

    /// The state of a leaf, or the aggregate of a refined node, on the way to `cell`.
    fn state_of(&self, id: NodeId, cell: CellIndex) -> Result<S, PlanetError> {
        if self.tree.kind(id).is_leaf() {
            return Ok(self.states[id as usize]);
        }
        let (laws, family) = (self.laws(cell)?, self.tree.family(id));
        Ok((laws.aggregate)(&self.children_of(id, cell)?[..family.len()], &family))
    }

    fn children_of(&self, id: NodeId, cell: CellIndex) -> Result<[S; BLOCK], PlanetError> {
        let mut children = [S::EMPTY; BLOCK];
        for (state, child) in children.iter_mut().zip(self.tree.children(id)) {
            *state = self.state_of(child, cell)?;
        }
        Ok(children)
    }
}

/// Fills in the children that refining `parent` would give, and returns whether they were kept.
#[inline]
fn reveal<S: Schema>(
    laws: &Laws<S>,
    archive: &Archive,
    cursor: &mut Cursor,
    parent: S,
    family: &Family,
    children: &mut [S],
) -> Result<bool, PlanetError> {
    let were_kept = cursor.get(archive, family.cell(), children)?;
    laws.refine(parent, family, children, were_kept);
    Ok(were_kept)
}

struct Editor<'a, S, E> {
    view: View<'a, S>,
    edits: &'a mut E,
    rewrite: Rewrite<'a>,
    cursor: Cursor,
    /// The new states of leaves, which are written once nothing can fail.
    leaves: Vec<(NodeId, S)>,
}

impl<S: Schema, E: Edits<S>> Editor<'_, S, E> {
    /// Makes the edit of `cell`, and if that is inside a leaf, all the others in the leaf.
    fn edit_from(&mut self, cell: CellIndex) -> Result<(), PlanetError> {
        let id = self.view.tree.descend(cell);
        let (old, holder) = (self.view.state_of(id, cell)?, self.view.tree.node(id).cell);
        let new = if holder == cell {
            self.edits.apply(old)?
        } else {
            self.edit_inside(holder, old, cell)?
        };
        self.assign(id, new, cell)
    }

    /// Gives a node a state, which a refined one passes on to its leaves.
    fn assign(&mut self, id: NodeId, state: S, cell: CellIndex) -> Result<(), PlanetError> {
        let view = self.view;
        if view.tree.kind(id).is_leaf() {
            self.leaves.push((id, state));
            return Ok(());
        }
        let (family, mut children) = (view.tree.family(id), view.children_of(id, cell)?);
        view.laws(cell)?.refine(state, &family, &mut children[..family.len()], true);
        view.tree
            .children(id)
            .zip(children)
            .try_for_each(|(child, state)| self.assign(child, state, cell))
    }

    /// Makes every edit inside `parent`, of which `first` is the next, and returns its new state.
    fn edit_inside(
        &mut self,
        parent: CellIndex,
        state: S,
        first: CellIndex,
    ) -> Result<S, PlanetError> {
        let (laws, family) = (*self.view.laws(first)?, self.view.tree.family_of(parent));
        let (kind, children) = (Kind::of_leaf(parent), &mut [S::EMPTY; BLOCK][..family.len()]);
        let were_kept =
            reveal(&laws, self.rewrite.before(), &mut self.cursor, state, &family, children)?;
        let is_inside =
            |cell: &CellIndex| path(*cell, kind.resolution()) == path(parent, kind.resolution());
        let finer = parent.resolution().succ().expect("the first edit is finer");
        while let Some(cell) = self.edits.next_cell().filter(is_inside) {
            let child = &mut children[kind.place_of(cell)];
            *child = match cell.parent(finer).filter(|&holder| holder != cell) {
                Some(holder) => self.edit_inside(holder, *child, cell)?,
                None => self.edits.apply(*child)?,
            };
        }
        let state = (laws.aggregate)(children, &family);
        let is_detail = laws.is_detail(state, &family, children);
        if is_detail || were_kept {
            self.rewrite.set(parent, is_detail.then_some(children))?;
        }
        Ok(state)
    }
}
