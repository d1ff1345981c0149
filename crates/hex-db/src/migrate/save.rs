//! The file that a migration rewrites.

use std::path::Path;

use hex_core::{ChunkKey, Page, Planes, Schema, Shape, StoredSchema};
use hex_store::{
    BackingStore, BoxError, ChunkSummary, Draft, Generator, ResidencyConfig, SparseResidentWorld,
    StoreError, WorldIdentity,
};

use super::chain::Chain;
use super::step::Step;
use crate::{Database, DbErrorKind};

/// A stored plane of the shape `H`, with its writer's lock held.
pub(super) struct Save<H> {
    target: Database,
    shape: H,
    pub(super) identity: WorldIdentity,
    pub(super) schema: StoredSchema,
}

/// The last commit of a [`Save`], which stays readable while that is rewritten.
struct Source {
    database: Database,
    chunks: Vec<(ChunkKey, ChunkSummary)>,
    decay_steps: u64,
}

impl<H: Shape> Save<H> {
    /// `None` if nothing was ever committed to the file.
    pub(super) fn open(shape: H, path: &Path) -> Result<Option<Self>, StoreError> {
        let target = Database::open(path)?;
        let Some(identity) = target.identity() else { return Ok(None) };
        if identity.is_planet() {
            return Err(refusal(
                &target,
                "the file holds a planet, which `Planet::migrate` serves".to_owned(),
            ));
        }
        identity.check(&WorldIdentity { shape: shape.identity(), ..identity.clone() })?;
        let schema = crate::page::schema_of(&identity).map_err(|kind| target.error(kind))?;
        Ok(Some(Self { target, shape, identity, schema }))
    }

    /// Whether the file was stored under the step's `was_filled`, and not its schema's `filled`.
    /// It reads as far as the first chunk that tells the two apart.
    pub(super) fn has_old_filled(&self, step: Box<dyn Step + '_>) -> Result<bool, StoreError> {
        let refuse = |cause| refusal(&self.target, cause);
        let mut chain = Chain::new(self.schema.clone(), vec![step]).map_err(refuse)?;
        let (source, mut is_unsure) = (self.source()?, false);
        let has_age = self.schema.fields.iter().any(|field| field.is_age);
        for (key, summary) in &source.chunks {
            source.database.read_page(*key, chain.stored_page())?;
            let cells = chain.candidates().map_err(refuse)?;
            let Some(before) = cells.before.filter(|before| *before != cells.now) else { continue };
            match [before, cells.now].map(|cells| summary.describes(&cells, has_age)) {
                [true, true] => is_unsure = true,
                [_, is_current] => return Ok(!is_current),
            }
        }
        // Only summaries of version 1 fit both, and then `was_filled` is all that is known.
        Ok(is_unsure)
    }

    /// Takes every page through `steps`, the last of which has the schema `S`, in one commit.
    pub(super) fn rewrite<S: Schema>(
        self,
        steps: Vec<Box<dyn Step + '_>>,
    ) -> Result<(), StoreError> {
        let Source { database: source, chunks, decay_steps } = self.source()?;
        let refuse = |cause| refusal(&source, cause);
        let mut chain = Chain::new(self.schema, steps).map_err(refuse)?;
        self.target.clear_world()?;
        let mut config = ResidencyConfig::with_budget(S::PAGE_BYTE_SIZE).store(self.target);
        if let Some(identity) = chain.generator().cloned().or(self.identity.generator) {
            config = config.generator(NameOnly(identity));
        }
        let mut world = SparseResidentWorld::with_shape(self.shape, config)?;
        let mut draft = Draft::<S>::new();
        for (key, summary) in chunks {
            source.read_page(key, chain.stored_page())?;
            (chain.convert(key, &summary, summary.lag(decay_steps)))
                .and_then(|page| draft.page_mut().decode(page).map_err(|error| error.to_string()))
                .map_err(|cause| refuse(format!("in chunk {key}, {cause}")))?;
            world.replace_chunk(key, &mut draft)?;
        }
        chain.conclude().map_err(refuse)?;
        world.set_tick(source.tick());
        world.close()
    }

    fn source(&self) -> Result<Source, StoreError> {
        let (database, mut chunks) = (Database::open_read_only(self.target.path())?, Vec::new());
        let state =
            database.open(&self.identity, &mut |key, summary| chunks.push((key, summary)))?;
        Ok(Source { database, chunks, decay_steps: state.decay_steps })
    }
}

fn refusal(database: &Database, cause: String) -> StoreError {
    database.error(DbErrorKind::Migration(cause)).into()
}

/// Stands for the world's generator while whole chunks are written, which needs no scenery.
struct NameOnly(String);

impl<S: Schema> Generator<S> for NameOnly {
    fn generate(&self, _: ChunkKey, _: &mut Page<S>) -> Result<(), BoxError> {
        Err("a migration has no generator".into())
    }

    fn identity(&self) -> String {
        self.0.clone()
    }
}
