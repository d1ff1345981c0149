//! Making a planet, or resuming the one in a store.

use std::collections::VecDeque;
use std::sync::Arc;

use hex_core::Schema;
use hex_store::StoreError;
use hex_terrain::SphereTerrain;

use super::detail::new_lineage;
use crate::archive::{Archive, cell_byte_size, decode};
use crate::changes::Changes;
use crate::snapshot::{Head, Snapshot, damaged};
use crate::subdivide::Laws;
use crate::tree::{BASE_CELLS, NodeId, Tree};
use crate::{LodSettings, PLANET_RADIUS_M, Planet, PlanetConfig, PlanetError, Subdivide};

impl<S: Subdivide> Planet<S> {
    /// The planet that the configured store holds, or else a new one with every cell of the
    /// settings' `min_resolution`. Its leaves follow its viewpoints.
    ///
    /// # Errors
    ///
    /// If a setting or the radius is out of range, the spill file cannot be made, or the store
    /// cannot be read or holds anything but a planet of this terrain, radius and state.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_globe::{Planet, PlanetConfig, Viewpoint};
    /// let mut planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
    /// planet.settle(&[Viewpoint::new(48.9, 2.3, 30_000_000.0)?])?;
    /// assert_eq!(planet.leaf_at(48.9, 2.3)?.resolution(), 1);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[doc(alias("open", "load"))]
    pub fn new(config: PlanetConfig) -> Result<Self, PlanetError> {
        Self::open(config, Some(Laws::OF_STATE))
    }
}

impl<S: Schema> Planet<S> {
    /// A planet whose leaves never change, so that its state needs no [`Subdivide`]. It is the one
    /// that the configured store holds, or else a new one of the configured
    /// [`resolution`](PlanetConfig::resolution), with every state empty.
    ///
    /// # Errors
    ///
    /// As [`new`](Self::new), or if the settings are not those of one resolution, or the stored
    /// leaves are not of the resolution that is given.
    ///
    /// # Examples
    ///
    /// ```
    /// use hex_globe::{Planet, PlanetConfig};
    ///
    /// hex_core::schema! {
    ///     pub struct Tile { pub owner: u8 as OwnerField }
    ///     filled = |tile| tile.owner != 0;
    /// }
    ///
    /// let mut board = Planet::<Tile>::fixed(PlanetConfig::with_seed(7).resolution(2))?;
    /// board.set_state(board.leaf_at(48.9, 2.3)?.cell, Tile { owner: 1 })?;
    /// assert_eq!(board.leaf_count(), 5882);
    /// # Ok::<(), hex_globe::PlanetError>(())
    /// ```
    #[doc(alias = "uniform")]
    pub fn fixed(config: PlanetConfig) -> Result<Self, PlanetError> {
        let given = config.lod;
        if given.is_some_and(|lod| lod.min_resolution != lod.max_resolution) {
            return Err(PlanetError::Fixed);
        }
        let mut planet = Self::open(config, None)?;
        let counts = planet.stats().leaves_by_resolution;
        let mut present = (0..16).filter(|&resolution| counts[usize::from(resolution)] > 0);
        let coarsest = present.next().unwrap_or(0);
        let stored = match present.next_back() {
            Some(finest) => format!("{coarsest} to {finest}"),
            None => {
                planet.lod = LodSettings::uniform(coarsest);
                coarsest.to_string()
            }
        };
        match given.map(|lod| lod.min_resolution.to_string()).filter(|given| *given != stored) {
            Some(given) => Err(StoreError::Mismatch { part: "resolution", stored, given }.into()),
            None => Ok(planet),
        }
    }

    fn open(config: PlanetConfig, laws: Option<Laws<S>>) -> Result<Self, PlanetError> {
        config.check()?;
        let (terrain, radius_m, lod) = (config.terrain.clone(), config.radius_m, config.lod);
        let archive = Archive::open(config.into_residency())?;
        let mut planet = if archive.world.chunk_count() == 0 {
            let tree = Tree::new(terrain, radius_m.unwrap_or(PLANET_RADIUS_M));
            let mut planet = Self::of_base_cells(tree, archive, lod.unwrap_or_default(), laws);
            planet.refine_everywhere()?;
            planet
        } else {
            let snapshot = Snapshot::parse(&archive.read_snapshot()?)?;
            let Head { radius_m: stored_radius_m, lod: stored_lod, .. } = snapshot.head;
            snapshot.head.check(&Head::of::<S>(
                &*terrain,
                radius_m.unwrap_or(stored_radius_m),
                stored_lod,
            ))?;
            Self {
                laws,
                lod: lod.unwrap_or(stored_lod),
                ..Self::resume(&snapshot, terrain, archive)?
            }
        };
        planet.tidy();
        Ok(planet)
    }

    /// The fixed planet of a snapshot whose states are of `S`.
    pub(super) fn resume(
        snapshot: &Snapshot,
        terrain: Arc<dyn SphereTerrain>,
        archive: Archive,
    ) -> Result<Self, PlanetError> {
        let mut planet = Self::of_cells(snapshot, terrain, archive)?;
        planet.read_states(&snapshot.states)?;
        planet.archive.totals = snapshot.kept;
        if snapshot.version == 1 {
            planet.archive.convert::<S>(snapshot, |records| Ok(records.to_vec()))?;
        }
        Ok(planet)
    }

    /// A fixed planet with the leaves of a snapshot, and every state empty.
    pub(super) fn of_cells(
        snapshot: &Snapshot,
        terrain: Arc<dyn SphereTerrain>,
        archive: Archive,
    ) -> Result<Self, PlanetError> {
        let tree = Tree::new(terrain, snapshot.head.radius_m);
        let mut planet = Self::of_base_cells(tree, archive, snapshot.head.lod, None);
        let mut queue: VecDeque<_> = (0..BASE_CELLS as NodeId).collect();
        for &is_refined in &snapshot.is_refined {
            let id = queue.pop_front().filter(|&id| !is_refined || planet.tree.can_refine(id));
            let id = id.ok_or_else(|| damaged("its cells do not fit together"))?;
            if is_refined {
                planet.add_children(id, &planet.tree.family(id));
                queue.extend(planet.tree.children(id));
            }
        }
        planet.tick = snapshot.tick;
        Ok(planet)
    }

    /// Gives the leaves their states, from bytes in the order of a snapshot.
    pub(super) fn read_states(&mut self, bytes: &[u8]) -> Result<(), PlanetError> {
        let leaves = self.tree.by_resolution().filter(|&id| self.tree.kind(id).is_leaf());
        for (id, bytes) in leaves.zip(bytes.chunks(cell_byte_size::<S>())) {
            self.states[id as usize] = decode(bytes)?;
        }
        Ok(())
    }

    pub(super) fn of_base_cells(
        tree: Tree,
        archive: Archive,
        lod: LodSettings,
        laws: Option<Laws<S>>,
    ) -> Self {
        let mut states = vec![S::EMPTY; tree.nodes.len()];
        for (id, state) in (0..).zip(&mut states[..BASE_CELLS]) {
            *state = laws.map_or(S::EMPTY, |laws| (laws.initial)(&tree.site(id)));
        }
        Self {
            tree: Arc::new(tree),
            states,
            next_states: Vec::new(),
            laws,
            archive,
            lod,
            tick: 0,
            transitions: Vec::new(),
            transition_count: 0,
            lineage: new_lineage(),
            settled_for: None,
            changes: Changes::default(),
            stepper: Default::default(),
            watch: Default::default(),
            last_checkpoint: Default::default(),
        }
    }
}
