//! Bringing a saved planet to a new state, with the migrations that planes use.

use hex_core::Schema;
use hex_db::{Converter, Migration, Upgrade};

use crate::archive::{Archive, RawRecord, cell_byte_size};
use crate::snapshot::{Head, Snapshot};
use crate::tree::Tree;
use crate::{Planet, PlanetConfig, PlanetError, Site};

/// A [`Migration`] for a planet. Its `adjust` and `update` are given a cell's [`Site`].
///
/// # Examples
///
/// ```
/// # use hex_core::Cell;
/// # use hex_db::Database;
/// # use hex_globe::{Planet, PlanetConfig, PlanetMigration};
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("planet.hexdb");
/// # hex_core::schema! {
/// #     pub struct Tile { pub owner: u8 as OwnerField }
/// #     filled = |tile| tile.owner != 0;
/// # }
/// # let saved = || Database::open_or_create(&path).map(|it| PlanetConfig::with_seed(7).store(it));
/// # Planet::<Cell>::fixed(saved()?)?.close()?;
/// // The save has `Cell`s, and a `Tile` has only an `owner`.
/// let migration = PlanetMigration::<Tile>::new().rename("color", "owner").discard("height");
/// assert!(Planet::migrate(saved()?, migration.discard("age"))?);
/// assert_eq!(Planet::<Tile>::fixed(saved()?)?.leaf_count(), 122);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub type PlanetMigration<'a, S> = Migration<'a, S, Site>;

impl<S: Schema> Planet<S> {
    /// Brings the planet in the configured store to the state `S`, in one commit, by a
    /// [`PlanetMigration`] or by [`Releases`](hex_db::Releases) of them. Every leaf is converted, and
    /// all of the kept detail.
    ///
    /// Returns whether there was anything to do. A store that is empty or up to date is left alone,
    /// so a game can run this whenever it starts.
    ///
    /// # Errors
    ///
    /// [`PlanetError::Migration`] if data would be lost, or as [`new`](Self::new) and
    /// [`commit`](Self::commit). The store then keeps its last commit.
    ///
    /// # Examples
    ///
    /// ```
    /// use hex_db::Database;
    /// use hex_globe::{Planet, PlanetConfig, PlanetMigration};
    ///
    /// hex_core::schema! {
    ///     pub struct Tile { pub color: u8 as TileColor, pub fish: u32 as TileFish }
    ///     filled = |tile| tile.color != 0;
    /// }
    ///
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("planet.hexdb");
    /// let saved = || Database::open_or_create(&path).map(|file| PlanetConfig::with_seed(7).store(file));
    /// Planet::<hex_core::Cell>::fixed(saved()?.resolution(1))?.close()?;
    ///
    /// let migration = PlanetMigration::<Tile>::new()
    ///     .discard("height")
    ///     .discard("age")
    ///     .adjust(|site, tile| tile.fish = if site.ground.biome.is_sea() { 100 } else { 0 });
    /// assert!(Planet::migrate(saved()?, migration)?);
    /// assert!(Planet::<Tile>::fixed(saved()?)?.leaves().any(|leaf| leaf.state.fish == 100));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn migrate<'a>(
        config: PlanetConfig,
        migration: impl Upgrade<'a, S, Site>,
    ) -> Result<bool, PlanetError> {
        config.check()?;
        let (terrain, radius_m) = (config.terrain.clone(), config.radius_m);
        let archive = Archive::open(config.into_residency())?;
        if archive.world.chunk_count() == 0 {
            return Ok(false);
        }
        let snapshot = Snapshot::parse(&archive.read_snapshot()?)?;
        let stored = &snapshot.head;
        let given = Head::of::<S>(&*terrain, radius_m.unwrap_or(stored.radius_m), stored.lod);
        stored.check(&Head { schema: stored.schema.clone(), ..given })?;
        let Some(mut converter) = migration
            .converter(&stored.stored_schema()?, &|cause| PlanetError::Migration(cause))?
        else {
            return Ok(false);
        };
        let mut planet = Self::of_cells(&snapshot, terrain, archive)?;
        let tree = planet.tree.clone();
        let leaves = tree.by_resolution().filter(|&id| tree.kind(id).is_leaf());
        let states = converter.convert(leaves.map(|id| tree.site(id)), &snapshot.states);
        planet.read_states(&states.map_err(PlanetError::Migration)?)?;
        planet
            .archive
            .convert::<S>(&snapshot, |records| convert_kept::<S>(&mut converter, &tree, records))?;
        planet.close().map(|()| true)
    }
}

fn convert_kept<S: Schema>(
    converter: &mut Converter<Site>,
    tree: &Tree,
    records: &[RawRecord],
) -> Result<Vec<RawRecord>, PlanetError> {
    let families: Vec<_> = records.iter().map(|&(cell, _)| tree.family_of(cell)).collect();
    let old: Vec<_> = records.iter().flat_map(|(_, bytes)| bytes.iter().copied()).collect();
    let sites = families.iter().flat_map(|family| family.children().iter().copied());
    let mut new = converter.convert(sites, &old).map_err(PlanetError::Migration)?.into_iter();
    let record = |family: &crate::Family| {
        (family.cell(), new.by_ref().take(family.len() * cell_byte_size::<S>()).collect())
    };
    Ok(families.iter().map(record).collect())
}
