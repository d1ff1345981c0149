//! Passing a page through one step after another, in memory.

use hex_core::{Axial, CHUNK_CELLS, ChunkKey, StoredSchema};
use hex_store::ChunkSummary;

use super::ages::{Candidates, Evidence};
use super::convert::Conversion;
use super::step::Step;
use crate::page::{add_lag, fields_in_use};

/// The steps that a file has still to take, of which there is at least one.
pub(super) struct Chain<'a, P = Axial> {
    stored: StoredSchema,
    stored_page: Vec<u8>,
    stages: Vec<Stage<'a, P>>,
    evidence: Evidence,
}

/// A step, matched to the schema before it.
struct Stage<'a, P> {
    step: Box<dyn Step<P> + 'a>,
    conversion: Conversion,
    /// The page as the step leaves it.
    page: Vec<u8>,
}

impl<'a, P> Chain<'a, P> {
    pub(super) fn new(
        stored: StoredSchema,
        steps: Vec<Box<dyn Step<P> + 'a>>,
    ) -> Result<Self, String> {
        let (mut before, mut stages) = (stored.clone(), Vec::new());
        for step in steps {
            let after = step.schema();
            let conversion = Conversion::new(&before, &after, step.renames())?;
            stages.push(Stage { step, conversion, page: vec![0; after.page_byte_size()] });
            before = after;
        }
        let stored_page = vec![0; stored.page_byte_size()];
        Ok(Self { stored, stored_page, stages, evidence: Evidence::default() })
    }

    /// The generator that the last step to name one gives the world.
    pub(super) fn generator(&self) -> Option<&String> {
        self.stages.iter().rev().find_map(|stage| stage.step.generator())
    }

    /// Where to read a stored page into.
    pub(super) fn stored_page(&mut self) -> &mut [u8] {
        &mut self.stored_page
    }

    /// The cells of the stored page that are filled, by the rules of the first step.
    pub(super) fn candidates(&mut self) -> Result<Candidates, String> {
        let Stage { step, conversion, page } = &mut self.stages[0];
        page.fill(0);
        conversion.carry(&self.stored_page, page)?;
        step.candidates(page)
    }

    /// The stored page as the last step leaves it, with its cells at `places`.
    pub(super) fn run(&mut self, places: &[P]) -> Result<&[u8], String> {
        let mut before = &self.stored_page;
        for Stage { step, conversion, page } in &mut self.stages {
            page.fill(0);
            step.convert(conversion, places, before, page)?;
            before = page;
        }
        Ok(before)
    }
}

impl Chain<'_> {
    /// The stored page with its true ages, as the last step leaves it.
    pub(super) fn convert(
        &mut self,
        key: ChunkKey,
        summary: &ChunkSummary,
        lag: u16,
    ) -> Result<&[u8], String> {
        if lag > 0 && summary.cell_count() > 0 && self.stages[0].conversion.keeps_age() {
            let in_use = fields_in_use(&self.stored, &self.stored_page);
            let candidates = self.candidates()?;
            let filled = self.evidence.filled_cells(summary, &in_use, candidates)?;
            add_lag(&self.stored, &mut self.stored_page, filled, lag);
        }
        self.run(&std::array::from_fn::<_, CHUNK_CELLS, _>(|slot| key.position(slot)))
    }

    /// Passes if the pages converted so far can be trusted.
    pub(super) fn conclude(&self) -> Result<(), String> {
        self.evidence.conclude()
    }
}
