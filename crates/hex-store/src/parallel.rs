//! Threads: the one place that knows whether there is a pool, and how locks are taken.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Calls `work` on runs of `items` that together cover it once, on several threads if there are at
/// least two runs of `min_batch` to share. The caller's result must not depend on where the cuts
/// fall.
#[inline]
pub fn for_each_batch<T: Send>(items: &mut [T], min_batch: usize, work: impl Fn(&mut [T]) + Sync) {
    #[cfg(feature = "parallel")]
    if items.len() / 2 >= min_batch.max(1) && thread_count() > 1 {
        use rayon::prelude::*;
        // A few runs for each thread let an idle one take over from a slow one.
        let batch = items.len().div_ceil(4 * thread_count()).max(min_batch);
        return items.par_chunks_mut(batch).for_each(&work);
    }
    let _ = min_batch;
    work(items);
}

/// The threads that [`for_each_batch`] can use.
pub fn thread_count() -> usize {
    #[cfg(feature = "parallel")]
    return rayon::current_num_threads();
    #[cfg(not(feature = "parallel"))]
    1
}

/// Locks a mutex whose data stays sound if a user's store or generator panics under it.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// As [`lock`], at no cost, for a mutex that nothing else can reach.
#[inline(always)]
pub(crate) fn unlocked<T>(mutex: &mut Mutex<T>) -> &mut T {
    mutex.get_mut().unwrap_or_else(PoisonError::into_inner)
}
