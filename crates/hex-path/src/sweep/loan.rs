//! Handing a sweep's planes to a field without copying them, and taking their memory back.

use std::sync::Arc;

/// Up to this many planes are copied, which leaves their memory for the next sweep.
const FEW: usize = 64;

/// A share in the planes that were last handed to a field. Faulting in new memory takes half as
/// long as a sweep does, so once that field is dropped, the next sweep takes its planes back.
#[derive(Default)]
pub(super) struct Loan<T>(Option<Arc<T>>);

impl<T: Clone + Default> Loan<T> {
    /// Hands over a value that has `len` planes and room for `capacity`.
    pub(super) fn lend(&mut self, value: &mut T, len: usize, capacity: usize) -> Arc<T> {
        if len <= FEW || capacity > 2 * len {
            return Arc::new(value.clone());
        }
        self.0.insert(Arc::new(std::mem::take(value))).clone()
    }

    /// Puts the last value that was taken back in its place, if nothing else holds it by now.
    pub(super) fn recall(&mut self, value: &mut T) {
        if let Some(returned) = self.0.take().and_then(Arc::into_inner) {
            *value = returned;
        }
    }
}
