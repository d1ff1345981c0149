//! Refining and coarsening.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use h3o::CellIndex;
use hex_core::Schema;

use crate::changes::Change;
use crate::plan::{Move, Plan, Watch};
use crate::tree::{BLOCK, NodeId, cut, grow};
use crate::{Family, LodSettings, Planet, PlanetError, Viewpoint};

/// A change of leaves that an update has made. Both kinds name the parent.
///
/// # Examples
///
/// ```
/// # use hex_globe::{Planet, PlanetConfig, Transition, Viewpoint};
/// # let mut planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
/// let orbit = [Viewpoint::new(48.9, 2.3, 30_000_000.0)?];
/// for transition in planet.update(&orbit)?.to_vec() {
///     let Transition::Refining(cell) = transition else { panic!("nothing can coarsen yet") };
///     assert!(planet.leaf(cell).is_none());
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Transition {
    /// This leaf gave way to its children.
    Refining(CellIndex),
    /// This cell's children gave way to it.
    Coarsening(CellIndex),
}

impl Transition {
    /// The parent.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_globe::{Planet, PlanetConfig, Transition};
    /// # let planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
    /// # let paris = planet.leaf_at(48.9, 2.3)?.cell;
    /// assert_eq!(Transition::Coarsening(paris).parent(), paris);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn parent(self) -> CellIndex {
        let (Self::Refining(cell) | Self::Coarsening(cell)) = self;
        cell
    }

    /// Its seven children, or a pentagon's six.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_globe::{Planet, PlanetConfig, Viewpoint};
    /// # let mut planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
    /// let orbit = [Viewpoint::new(48.9, 2.3, 30_000_000.0)?];
    /// let first = planet.update(&orbit)?[0];
    /// assert!(first.children().all(|child| planet.leaf(child).is_some()));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn children(self) -> impl Iterator<Item = CellIndex> {
        let parent = self.parent();
        parent.resolution().succ().into_iter().flat_map(move |finer| parent.children(finer))
    }
}

/// Which leaves a planet has. See [`Planet::revision`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Revision {
    lineage: u64,
    transitions: u64,
}

/// A number that no earlier call gave. It is only ever compared, so it reaches no result.
pub(super) fn new_lineage() -> u64 {
    static COUNT: AtomicU64 = AtomicU64::new(0);
    COUNT.fetch_add(1, Ordering::Relaxed)
}

impl<S: Schema> Planet<S> {
    /// Moves the leaves towards the detail that `viewpoints` want, by at most the settings'
    /// `max_transitions`, and returns the transitions in the order made.
    ///
    /// The most remote parents take over first, with up to half of the work. Then the nearest leaves
    /// refine, and what work is left goes to coarsening again. Ties follow the order of
    /// [`CellIndex`]. No leaf that an update makes is replaced in the same update. With no
    /// viewpoint, everything coarsens.
    ///
    /// # Errors
    ///
    /// If kept detail cannot be read or written. The planet is whole and can be updated again, and
    /// [`transitions`](Self::transitions) has those that were made before the failure.
    ///
    /// # Panics
    ///
    /// In a debug build, if the state's [`Subdivide`](crate::Subdivide) breaks its law.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_globe::{Planet, PlanetConfig, Viewpoint};
    /// # let mut planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
    /// let camera = [Viewpoint::new(48.9, 2.3, 1000.0)?];
    /// let made = planet.update(&camera)?.len();
    /// assert_eq!(made, planet.lod().max_transitions);
    /// assert!(!planet.is_settled()); // The next frames go on from here.
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn update(&mut self, viewpoints: &[Viewpoint]) -> Result<&[Transition], PlanetError> {
        self.transitions.clear();
        self.follow(viewpoints, self.lod)?;
        Ok(&self.transitions)
    }

    /// Updates, with no limit on work, until nothing is left to do. Returns every transition made.
    ///
    /// # Errors
    ///
    /// As [`update`](Self::update).
    ///
    /// # Panics
    ///
    /// As [`update`](Self::update).
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_globe::{Planet, PlanetConfig, Viewpoint};
    /// # let mut planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
    /// let orbit = [Viewpoint::new(48.9, 2.3, 30_000_000.0)?];
    /// planet.settle(&orbit)?;
    /// assert!(planet.is_settled() && planet.update(&orbit)?.is_empty());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn settle(&mut self, viewpoints: &[Viewpoint]) -> Result<Vec<Transition>, PlanetError> {
        self.transitions.clear();
        loop {
            self.follow(viewpoints, LodSettings { max_transitions: usize::MAX, ..self.lod })?;
            if self.is_settled() {
                return Ok(std::mem::take(&mut self.transitions));
            }
        }
    }

    /// The transitions of the last [`update`](Self::update).
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_globe::{Planet, PlanetConfig, Viewpoint};
    /// # let mut planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
    /// let orbit = [Viewpoint::new(48.9, 2.3, 30_000_000.0)?];
    /// let made = planet.update(&orbit)?.len();
    /// assert_eq!(planet.transitions().len(), made);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn transitions(&self) -> &[Transition] {
        &self.transitions
    }

    /// How many transitions were made since the planet was opened. Whoever mirrors the leaves can
    /// tell from it that none was missed.
    ///
    /// # Examples
    ///
    /// ```
    /// use hex_globe::{Planet, PlanetConfig, Viewpoint};
    ///
    /// let mut planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
    /// let made = planet.settle(&[Viewpoint::new(0.0, 0.0, 3e7)?])?;
    /// assert_eq!(planet.transition_count(), made.len() as u64);
    /// # Ok::<(), hex_globe::PlanetError>(())
    /// ```
    pub fn transition_count(&self) -> u64 {
        self.transition_count
    }

    /// Whether the last update found nothing to do.
    pub fn is_settled(&self) -> bool {
        self.settled_for.is_some() || self.is_fixed()
    }

    /// A value that differs once the leaves do, and from that of any other planet. It tells whether
    /// what was derived from the leaves, such as meshes, is still up to date.
    pub fn revision(&self) -> Revision {
        Revision { lineage: self.lineage, transitions: self.transition_count }
    }

    /// Whether the planet was made by [`fixed`](Self::fixed), so that its leaves never change.
    pub fn is_fixed(&self) -> bool {
        self.laws.is_none()
    }

    /// How the planet follows its viewpoints.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_globe::{LodSettings, Planet, PlanetConfig};
    /// # let planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
    /// # let board: Planet = Planet::fixed(PlanetConfig::with_seed(7).resolution(1))?;
    /// assert_eq!((planet.lod(), board.lod()), (LodSettings::default(), LodSettings::uniform(1)));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn lod(&self) -> LodSettings {
        self.lod
    }

    /// Changes the settings. The updates that follow bring the leaves within them.
    ///
    /// # Errors
    ///
    /// As [`LodSettings::check`], or if the planet is [`fixed`](Self::fixed).
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_globe::{LodSettings, Planet, PlanetConfig, Viewpoint};
    /// # let mut planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
    /// planet.set_lod(LodSettings { max_leaves: 200, ..planet.lod() })?;
    /// planet.settle(&[Viewpoint::new(48.9, 2.3, 1000.0)?])?;
    /// assert!(planet.leaf_count() <= 200);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn set_lod(&mut self, lod: LodSettings) -> Result<(), PlanetError> {
        lod.check()?;
        if self.is_fixed() {
            return Err(PlanetError::Fixed);
        }
        (self.lod, self.settled_for, self.watch) = (lod, None, Watch::default());
        Ok(())
    }

    /// Brings a new planet to the settings' `min_resolution`.
    pub(super) fn refine_everywhere(&mut self) -> Result<(), PlanetError> {
        for _ in 0..self.lod.min_resolution {
            let leaves: Vec<_> = self.tree.leaves().collect();
            leaves.iter().try_for_each(|&id| self.refine(id).map(drop))?;
            self.transition_count += leaves.len() as u64;
        }
        self.settled_for = Some(Vec::new());
        Ok(())
    }

    fn follow(&mut self, viewpoints: &[Viewpoint], lod: LodSettings) -> Result<(), PlanetError> {
        if self.is_fixed() || self.settled_for.as_deref() == Some(viewpoints) {
            return Ok(());
        }
        self.settled_for = None;
        let (mut plan, before) =
            (Plan::new(&self.tree, &mut self.watch, lod, viewpoints), self.transitions.len());
        while let Some(next) = plan.next(&self.tree, &self.watch) {
            let transition = match next {
                Move::Refine(id) => self.refine(id)?,
                Move::Coarsen(id) => self.coarsen(id)?,
            };
            self.transitions.push(transition);
            self.transition_count += 1;
        }
        self.settled_for = (self.transitions.len() == before).then(|| viewpoints.to_vec());
        Ok(())
    }

    fn refine(&mut self, id: NodeId) -> Result<Transition, PlanetError> {
        let (family, parent) = (self.tree.family(id), self.states[id as usize]);
        let children = &mut [S::EMPTY; BLOCK][..family.children().len()];
        if let Some(laws) = &self.laws {
            let was_kept = self.archive.take(family.cell(), children)?;
            laws.refine(parent, &family, children, was_kept);
        }
        self.add_children(id, &family).copy_from_slice(children);
        Ok(Transition::Refining(family.parent().cell))
    }

    /// Refines a leaf, and returns its children's states for the caller to fill in.
    pub(super) fn add_children(&mut self, id: NodeId, family: &Family) -> &mut [S] {
        Arc::make_mut(&mut self.tree).refine(id, family);
        self.note_transition(Change::of_node(id));
        self.note_transition(Change::of_siblings(self.tree.children(id).start));
        grow(&mut self.states, self.tree.nodes.len(), S::EMPTY);
        &mut self.states[self.tree.children(id).start as usize..][..family.children().len()]
    }

    fn coarsen(&mut self, id: NodeId) -> Result<Transition, PlanetError> {
        let family = self.tree.family(id);
        let (first, len) = (self.tree.children(id).start as usize, family.children().len());
        let children = &self.states[first..][..len];
        let laws = self.laws.as_ref().expect("a fixed planet never coarsens");
        let parent = (laws.aggregate)(children, &family);
        if laws.is_detail(parent, &family, children) {
            self.archive.put(family.parent().cell, children)?;
        }
        self.remove_children(id);
        self.states[id as usize] = parent;
        Ok(Transition::Coarsening(family.parent().cell))
    }

    /// Makes a leaf of a node whose children are leaves. The caller gives it its state.
    pub(super) fn remove_children(&mut self, id: NodeId) {
        Arc::make_mut(&mut self.tree).coarsen(id);
        self.note_transition(Change::of_node(id));
    }

    fn note_transition(&mut self, change: Change) {
        self.changes.note(change, &self.tree);
        self.watch.touch(change.block);
    }

    /// Puts the blocks back in order, if enough of them are out of it.
    pub(super) fn tidy(&mut self) {
        if self.tree.is_untidy() {
            Arc::make_mut(&mut self.tree).tidy().apply::<BLOCK, _>(&mut self.states);
            cut(&mut self.next_states, self.states.len());
            self.changes.note_all();
            self.watch = Watch::default();
        }
    }
}
