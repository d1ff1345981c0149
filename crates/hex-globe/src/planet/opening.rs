//! Making a planet, or resuming the one in a store.

use hex_core::Schema;
use hex_store::StoreError;

use super::detail::new_lineage;
use crate::archive::Archive;
use crate::snapshot::{Head, Reader};
use crate::subdivide::Laws;
use crate::tree::{BASE_CELLS, Tree};
use crate::{LodSettings, PLANET_RADIUS_M, Planet, PlanetConfig, PlanetError, Subdivide};

impl<S: Subdivide> Planet<S> {
    /// The planet that the configured store holds, or else a new one with every cell of the
    /// settings' `min_resolution`. Its leaves follow its viewpoints.
    ///
    /// # Errors
    ///
    /// If a setting or the radius is out of range, the spill file cannot be made, or the store
    /// cannot be read or holds anything but a planet of this terrain, radius and state.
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
        planet.settled_for = Some(Vec::new());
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
        if archive.world.chunk_count() == 0 {
            let tree = Tree::new(terrain, radius_m.unwrap_or(PLANET_RADIUS_M));
            let mut planet = Self::of_base_cells(tree, archive, lod.unwrap_or_default(), laws);
            planet.settle(&[])?;
            return Ok(planet);
        }
        let snapshot = archive.read_snapshot()?;
        let mut reader = Reader::new(&snapshot);
        let head = Head::read(&mut reader)?;
        let radius_m = radius_m.unwrap_or(head.radius_m);
        head.check(&Head::of::<S>(&*terrain, radius_m, head.lod))?;
        let tree = Tree::new(terrain, radius_m);
        let mut planet = Self::of_base_cells(tree, archive, lod.unwrap_or(head.lod), laws);
        planet.read_content(&mut reader)?;
        reader.finish()?;
        Ok(planet)
    }

    fn of_base_cells(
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
            tree,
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
        }
    }
}
