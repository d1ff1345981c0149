//! What steppers in other crates need of a world, beyond its public methods.

use std::any::Any;

use fearless_simd::Level;
use hex_core::{ChunkKey, Schema};

use super::{BeforeStep, Halt};
use crate::due_chunk::DecayRule;
use crate::frame::Frame;
use crate::view::PageRef;
use crate::{HexWorld, NotResident, Residency, StoreError};

/// The methods of [`HexWorld`] that are for the crates of `hex_world` and not for its users.
pub trait Engine<S: Schema> {
    /// The vector instructions to use.
    fn simd_level(&self) -> Level;

    /// The number of filled cells in a chunk, without I/O. It is 0 unless the chunk exists.
    fn chunk_cell_count(&self, key: ChunkKey) -> u32;

    /// A chunk's cells without I/O, or `None` if it has no page and is known to be empty.
    fn try_page(&self, key: ChunkKey) -> Result<Option<PageRef<'_, S>>, NotResident>;

    /// The count of decay steps, which stored ages lag behind.
    fn decay_steps(&self) -> u64;

    /// Takes `steps` decay steps, jumping over those in which nothing is due. If one was
    /// interrupted under the same rule, finishing it counts as the first.
    fn decay(&mut self, steps: u64, rule: &impl DecayRule<S>) -> Result<(), StoreError>;

    /// Ages every filled cell by `steps` and kills none, as a replica does. The tick stays.
    fn age_by(&mut self, steps: u16) -> Result<(), StoreError>;

    /// Passes unless the world refuses use.
    fn usable(&self) -> Result<(), StoreError>;

    /// Makes a sparse world refuse use until [`resume`](Self::resume) takes `step` back.
    fn suspend(&mut self, step: Box<dyn Any + Send + Sync>);

    /// Makes a suspended world show the counts and chunks from before its step.
    fn hide_step(&mut self, before: BeforeStep);

    /// Takes back the suspended step, if there is one. Fails if the world refuses use for any
    /// other reason than a step of type `T` for which `is_mine` holds.
    fn resume<T: Any>(
        &mut self,
        is_mine: impl Fn(&T) -> bool,
    ) -> Result<Option<Box<T>>, StoreError>;

    /// Takes what [`keep_memo`](Self::keep_memo) left, if it has this type.
    fn take_memo<T: Any>(&mut self) -> Option<Box<T>>;

    /// Keeps one value for the next step. Cloning the world or rolling it back drops the value.
    fn keep_memo(&mut self, memo: Box<dyn Any + Send + Sync>);
}

impl<R: Residency, S: Schema> Engine<S> for HexWorld<R, S> {
    #[inline]
    fn simd_level(&self) -> Level {
        self.vector_level.level
    }

    #[inline]
    fn try_page(&self, key: ChunkKey) -> Result<Option<PageRef<'_, S>>, NotResident> {
        let (frame, now) = (self.resident_frame(key)?, self.ageing.steps);
        // A world that has never decayed need not touch the frame.
        let lag = |frame: &Frame<S>| if now == 0 { 0 } else { frame.lag(now) };
        Ok(frame.map(|frame| PageRef { page: &frame.page, lag: lag(frame) }))
    }

    fn chunk_cell_count(&self, key: ChunkKey) -> u32 {
        self.find_existing(key).map_or(0, |id| self.filled_count(id))
    }

    #[inline]
    fn decay_steps(&self) -> u64 {
        self.ageing.steps
    }

    #[inline]
    fn decay(&mut self, steps: u64, rule: &impl DecayRule<S>) -> Result<(), StoreError> {
        const { assert!(S::HAS_AGE, "only a schema that marks an age can decay") };
        self.run_decay(steps, rule)
    }

    fn age_by(&mut self, steps: u16) -> Result<(), StoreError> {
        self.check_usable()?;
        self.close_view();
        self.add_decay_steps(steps.into());
        Ok(())
    }

    #[inline]
    fn usable(&self) -> Result<(), StoreError> {
        self.check_usable()
    }

    fn suspend(&mut self, step: Box<dyn Any + Send + Sync>) {
        self.halt.get_or_insert(Halt::Step(step));
    }

    fn hide_step(&mut self, before: BeforeStep) {
        self.before_step = Some(before).filter(|_| self.is_halted());
    }

    fn resume<T: Any>(
        &mut self,
        is_mine: impl Fn(&T) -> bool,
    ) -> Result<Option<Box<T>>, StoreError> {
        let mine = |halt: &mut Halt| matches!(halt, Halt::Step(step) if step.downcast_ref().is_some_and(&is_mine));
        match self.halt.take_if(mine) {
            Some(Halt::Step(step)) => {
                self.before_step = None;
                Ok(step.downcast().ok())
            }
            _ => self.check_usable().map(|()| None),
        }
    }

    fn take_memo<T: Any>(&mut self) -> Option<Box<T>> {
        self.memo.take()?.downcast().ok()
    }

    fn keep_memo(&mut self, memo: Box<dyn Any + Send + Sync>) {
        self.memo = Some(memo);
    }
}
